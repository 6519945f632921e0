#include "roster.h"

#include "programs.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TURN ".turn"

/* A service may have a checkpoint to write, and the supervisor waits for everything else. */
#define DTR_PATIENCE_NS (3 * DT_SECOND)
#define SERVICE_PATIENCE_NS (20 * DT_SECOND)
#define SUPERVISOR_PATIENCE_NS (60 * DT_SECOND)

static dt_status path_of(char path[DT_PATH_BYTES], const char *site, const char *name,
                         const char *ending, dt_error *error)
{
    char within[PROGRAM_NAME_BYTES + 16];
    snprintf(within, sizeof within, "run/%s%s", name, ending);
    return dt_path_join(path, site, within, error);
}

pid_t roster_pid(const char *site, const char *name)
{
    char path[DT_PATH_BYTES];
    int file = path_of(path, site, name, ".lock", NULL) == DT_OK ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return 0;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    bool held = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return held && lock.l_pid > 1 ? lock.l_pid : 0;
}

static dt_status take_lock(const char *site, const char *name, int command, int flags,
                           dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, site, "run", error));
    DT_TRY(dt_folder_make(path, error));
    DT_TRY(path_of(path, site, name, ".lock", error));
    int file = open(path, O_RDWR | O_CREAT | flags, 0666);
    if (file < 0)
        return dt_fail_errno(error, "cannot write %s", path);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file, command, &lock) == 0)
        return DT_OK;
    dt_status status = errno == EACCES || errno == EAGAIN
                           ? dt_fail(error, DT_CONFLICT, "the site's %s is running already", name)
                           : dt_fail_errno(error, "cannot lock %s", path);
    close(file);
    return status;
}

dt_status roster_enlist(const char *site, const char *name, dt_error *error)
{
    return take_lock(site, name, F_SETLK, 0, error);
}

dt_status roster_take_turn(const char *site, dt_error *error)
{
    return take_lock(site, TURN, F_SETLKW, O_CLOEXEC, error);
}

/* Closing any descriptor of a file drops the process's locks on it. */
void roster_end_turn(const char *site)
{
    roster_pid(site, TURN);
}

dt_status roster_check_name(const char *name, dt_error *error)
{
    if (strlen(name) >= PROGRAM_NAME_BYTES || name[0] == '\0' || name[0] == '.' ||
        strstr(name, ".lock") || strcmp(name, SUPERVISOR) == 0)
        return dt_fail(error, DT_INVALID, "a DTR cannot be named \"%s\"; rename it", name);
    return DT_OK;
}

bool roster_wanted(const char *site, const char *name, char path[DT_PATH_BYTES])
{
    char link[DT_PATH_BYTES];
    ssize_t length =
        path_of(link, site, name, "", NULL) == DT_OK ? readlink(link, path, DT_PATH_BYTES - 1) : 0;
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

dt_status roster_dismiss(const char *site, const char *name, dt_error *error)
{
    DT_TRY(roster_want(site, name, NULL, error));
    return roster_stop(site, name, error);
}

/* The link is replaced in one step, so the supervisor never finds it missing. */
dt_status roster_want(const char *site, const char *name, const char *path, dt_error *error)
{
    char link[DT_PATH_BYTES], fresh[DT_PATH_BYTES];
    DT_TRY(path_of(link, site, name, "", error));
    DT_TRY(path_of(fresh, site, ".new", "", error));
    if (!path)
        return unlink(link) == 0 || errno == ENOENT
                   ? DT_OK
                   : dt_fail_errno(error, "cannot remove %s", link);
    unlink(fresh);
    if (symlink(path, fresh) != 0 || rename(fresh, link) != 0)
        return dt_fail_errno(error, "cannot make the link %s", link);
    return DT_OK;
}

static void add_entry(roster *found, const char *site, const char *file)
{
    roster_entry entry = {0};
    const char *dot = strrchr(file, '.');
    size_t length = dot && strcmp(dot, ".lock") == 0 ? (size_t)(dot - file) : strlen(file);
    if (file[0] == '.' || length >= sizeof entry.name || found->count == MAX_PROGRAMS)
        return;
    memcpy(entry.name, file, length);
    if (strcmp(entry.name, SUPERVISOR) == 0)
        return;
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->entries[i].name, entry.name) == 0)
            return;

    char link[DT_PATH_BYTES];
    struct stat seen;
    entry.wanted = path_of(link, site, entry.name, "", NULL) == DT_OK && lstat(link, &seen) == 0 &&
                   S_ISLNK(seen.st_mode);
    entry.pid = roster_pid(site, entry.name);
    if (entry.wanted || entry.pid)
        found->entries[found->count++] = entry;
}

static int compare_entries(const void *a, const void *b)
{
    const char *left = ((const roster_entry *)a)->name, *right = ((const roster_entry *)b)->name;
    int by_kind = program_is_service(right) - program_is_service(left);
    return by_kind ? by_kind : strcmp(left, right);
}

roster roster_read(const char *site)
{
    roster found = {0};
    char path[DT_PATH_BYTES];
    DIR *folder = dt_path_join(path, site, "run", NULL) == DT_OK ? opendir(path) : NULL;
    if (!folder)
        return found;
    for (const struct dirent *file; (file = readdir(folder));)
        add_entry(&found, site, file->d_name);
    closedir(folder);
    qsort(found.entries, found.count, sizeof *found.entries, compare_entries);
    return found;
}

/* A program leads a process group, so that what a script has started goes with it. */
static void send_signal(const char *site, const char *name, int signal_number)
{
    pid_t pid = roster_pid(site, name);
    if (pid)
        kill(getpgid(pid) == pid ? -pid : pid, signal_number);
}

/* One that was paused must run, to hear it. */
static void ask_to_end(const char *site, const char *name)
{
    send_signal(site, name, SIGCONT);
    send_signal(site, name, SIGTERM);
}

static bool ends_by(const char *site, const char *name, int64_t deadline_ns)
{
    while (roster_pid(site, name)) {
        if (dt_clock_ns() > deadline_ns)
            return false;
        dt_clock_sleep(2 * DT_MS);
    }
    return true;
}

static dt_status see_out(const char *site, const char *name, int64_t asked_ns, dt_error *error)
{
    int64_t patience_ns = strcmp(name, SUPERVISOR) == 0 ? SUPERVISOR_PATIENCE_NS
                          : program_is_service(name)    ? SERVICE_PATIENCE_NS
                                                        : DTR_PATIENCE_NS;
    if (ends_by(site, name, asked_ns + patience_ns))
        return DT_OK;
    dt_log("%s did not stop when asked, so it is being killed", name);
    send_signal(site, name, SIGKILL);
    if (ends_by(site, name, dt_clock_ns() + 5 * DT_SECOND))
        return DT_OK;
    return dt_fail(error, DT_TIMEOUT, "%s (process %ld) will not stop; is it another user's?", name,
                   (long)roster_pid(site, name));
}

dt_status roster_stop(const char *site, const char *name, dt_error *error)
{
    ask_to_end(site, name);
    return see_out(site, name, dt_clock_ns(), error);
}

static dt_status stop_kind(const char *site, const roster *all, bool services, dt_error *error)
{
    for (size_t i = 0; i < all->count; i++)
        if (program_is_service(all->entries[i].name) == services)
            ask_to_end(site, all->entries[i].name);
    int64_t asked_ns = dt_clock_ns();
    for (size_t i = 0; i < all->count; i++)
        if (program_is_service(all->entries[i].name) == services)
            DT_TRY(see_out(site, all->entries[i].name, asked_ns, error));
    return DT_OK;
}

static dt_status clean_up_after(const char *site, const program *service, dt_error *error)
{
    if (!program_suits(service, site))
        return DT_OK;
    char config[DT_PATH_BYTES];
    DT_TRY(dt_path_join(config, site, service->config, error));
    dt_buffer said = {0};
    const char *const arguments[] = {service->name, "--clean", "--", config, NULL};
    dt_status status = program_run(arguments, &said, error);
    if (status != DT_OK && said.size > 0)
        dt_error_set(error, "cannot clear up after %.*s", (int)strcspn((char *)said.data, "\n"),
                     (char *)said.data);
    dt_buffer_free(&said);
    return status;
}

dt_status roster_stop_all(const char *site, dt_error *error)
{
    roster all = roster_read(site);
    DT_TRY(stop_kind(site, &all, false, error));
    DT_TRY(stop_kind(site, &all, true, error));
    dt_status first = DT_OK;
    for (const program *each = known_programs; each->name && each->is_service; each++) {
        dt_status status = clean_up_after(site, each, first == DT_OK ? error : NULL);
        first = first == DT_OK ? status : first;
    }
    for (size_t i = 0; i < all.count; i++)
        roster_want(site, all.entries[i].name, NULL, NULL);
    return first;
}
