/* It works inside the site's folder and by relative paths, so the folder can be moved meanwhile. */
#include "supervisor.h"

#include "programs.h"
#include "roster.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHORTEST_PAUSE_NS (50 * DT_MS) /* from one start of a program to the next */
#define LONGEST_PAUSE_NS (5 * DT_SECOND)
#define STEADY_NS (10 * DT_SECOND) /* a program that ran this long is not failing at its start */
#define LAST_PATIENCE_NS (10 * DT_SECOND)
/* No signal tells that an earlier supervisor's child has ended, or that the folder has gone. */
#define ORPHAN_LOOK_NS (200 * DT_MS)
#define FOLDER_LOOK_NS DT_SECOND
#define MAX_LOG_BYTES (16 << 20)
#define MAX_INHERITED_FILES 4096

typedef struct child {
    char name[PROGRAM_NAME_BYTES];
    pid_t pid; /* 0 when it is not running, or not ours */
    int64_t started_ns, pause_ns;
} child;

typedef struct family {
    child children[MAX_PROGRAMS];
    size_t count;
} family;

static const int heeded_signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
static volatile sig_atomic_t stopping;

static void note_signal(int signal_number)
{
    if (signal_number == SIGINT || signal_number == SIGTERM)
        stopping = 1;
}

/* They stay blocked but for the sleep, so none comes between a look and the sleep after it. */
static void heed_signals(bool heed)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; heed && i < DT_COUNT(heeded_signals); i++)
        sigaddset(&blocked, heeded_signals[i]);
    struct sigaction action = {.sa_handler = heed ? note_signal : SIG_DFL};
    for (size_t i = 0; i < DT_COUNT(heeded_signals); i++)
        sigaction(heeded_signals[i], &action, NULL);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void sleep_until(int64_t deadline_ns)
{
    sigset_t none;
    sigemptyset(&none);
    int left_ms = dt_clock_ms_until(deadline_ns);
    struct timespec left = {left_ms / 1000, left_ms % 1000 * DT_MS};
    pselect(0, NULL, NULL, NULL, &left, &none);
}

/* A long log moves to NAME.log.old. It is copied and emptied, not renamed, because its program has
 * it open; so a line written between the last read and the emptying is lost. */
static void trim_log(const char *name)
{
    char path[PROGRAM_NAME_BYTES + 16], older[sizeof path + 8];
    snprintf(path, sizeof path, "log/%s.log", name);
    snprintf(older, sizeof older, "%s.old", path);
    struct stat found;
    if (stat(path, &found) != 0 || found.st_size <= MAX_LOG_BYTES)
        return;
    size_t room = MAX_LOG_BYTES + MAX_LOG_BYTES / 8, size = 0; /* and what comes meanwhile */
    char *text = malloc(room);
    FILE *log = fopen(path, "r");
    if (text && log && fseeko(log, -MAX_LOG_BYTES, SEEK_END) == 0)
        size = fread(text, 1, room, log);
    if (truncate(path, 0) == 0 && size > 0)
        dt_file_write(older, text, size, NULL); /* on a full disk, the room matters more */
    if (log)
        fclose(log);
    free(text);
}

static dt_status write_to_log(const char *name, dt_error *error)
{
    char path[PROGRAM_NAME_BYTES + 16];
    snprintf(path, sizeof path, "log/%s.log", name);
    DT_TRY(dt_folder_make("log", error));
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (log < 0)
        return dt_fail_errno(error, "cannot write %s", path);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (log > STDERR_FILENO)
        close(log);
    return DT_OK;
}

static _Noreturn void become(const char *name)
{
    setpgid(0, 0);
    heed_signals(false);
    dt_error error;
    if (roster_enlist(".", name, &error) != DT_OK)
        _exit(dt_log_failure(&error));
    if (write_to_log(name, &error) != DT_OK)
        dt_log("%s; %s logs here instead", error.message, name);

    char path[PROGRAM_NAME_BYTES + 8];
    snprintf(path, sizeof path, "run/%s", name);
    if (program_is_service(name))
        execl(path, name, program_named(name)->config, (char *)NULL);
    else
        execl(path, name, "--site", ".", "--wait", "86400", (char *)NULL);
    dt_error_set_errno(&error, "cannot run %s", name);
    _exit(dt_log_failure(&error));
}

static void start(child *c)
{
    c->started_ns = dt_clock_ns();
    pid_t pid = fork();
    if (pid == 0)
        become(c->name);
    if (pid < 0)
        dt_log("cannot start %s: %s", c->name, strerror(errno));
    else
        dt_log("started %s as process %ld", c->name, (long)pid);
    c->pid = pid < 0 ? 0 : pid;
}

/* A program that keeps failing by itself is started less and less often. */
static void note_end(child *c, int wait_status)
{
    bool killed = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;
    bool failing = wait_status != 0 && !killed && dt_clock_ns() - c->started_ns < STEADY_NS;
    c->pause_ns = failing ? dt_earlier(2 * c->pause_ns, LONGEST_PAUSE_NS) : SHORTEST_PAUSE_NS;
    c->pid = 0;

    char how[96], link[PROGRAM_NAME_BYTES + 8];
    program_describe_end(wait_status, how, sizeof how);
    snprintf(link, sizeof link, "run/%s", c->name);
    struct stat found;
    dt_log("%s %s%s", c->name, how, lstat(link, &found) == 0 ? SUPERVISOR_SAW_AN_END : "");
}

static void reap(family *ours)
{
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (size_t i = 0; i < ours->count; i++)
            if (ours->children[i].pid == pid)
                note_end(&ours->children[i], wait_status);
}

/* A full table gives up the place of a program that is not running. */
static child *child_named(family *ours, const char *name)
{
    child *place = ours->count < MAX_PROGRAMS ? &ours->children[ours->count] : NULL;
    for (child *c = ours->children; c < ours->children + ours->count; c++) {
        if (strcmp(c->name, name) == 0)
            return c;
        if (!place && c->pid == 0)
            place = c;
    }
    if (place) {
        *place = (child){.started_ns = -SHORTEST_PAUSE_NS, .pause_ns = SHORTEST_PAUSE_NS};
        dt_text_copy(place->name, sizeof place->name, name);
        ours->count += ours->count < MAX_PROGRAMS;
    }
    return place;
}

/* Starts what is due, keeps the logs short, and returns when to look again. */
static int64_t tend(family *ours)
{
    int64_t next_ns = dt_clock_ns() + FOLDER_LOOK_NS;
    trim_log(SUPERVISOR);
    roster all = roster_read(".");
    for (const roster_entry *entry = all.entries; entry < all.entries + all.count; entry++) {
        trim_log(entry->name);
        child *c = entry->wanted ? child_named(ours, entry->name) : NULL;
        if (!c || c->pid)
            continue;
        if (!entry->pid && dt_clock_ns() >= c->started_ns + c->pause_ns)
            start(c);
        if (!c->pid)
            next_ns = dt_earlier(next_ns, entry->pid ? dt_clock_ns() + ORPHAN_LOOK_NS
                                                     : c->started_ns + c->pause_ns);
    }
    return next_ns;
}

static void see_out(pid_t pid, int64_t deadline_ns)
{
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (dt_clock_ns() > deadline_ns)
            kill(pid, SIGKILL);
        dt_clock_sleep(DT_MS);
    }
}

/* The roster misses a child that has not taken its lock yet, and all of them once it is removed. */
static int stop_site(const family *ours)
{
    const child *end = ours->children + ours->count;
    for (const child *c = ours->children; c < end; c++)
        if (c->pid && !roster_pid(".", c->name))
            kill(getpgid(c->pid) == c->pid ? -c->pid : c->pid, SIGTERM);
    dt_error error;
    if (roster_stop_all(".", &error) != DT_OK)
        dt_log_failure(&error);
    int64_t deadline_ns = dt_clock_ns() + LAST_PATIENCE_NS;
    for (const child *c = ours->children; c < end; c++)
        if (c->pid)
            see_out(c->pid, deadline_ns);
    dt_log("stopped the site");
    return 0;
}

/* No `dtctl down` could reach a site whose folder has been removed, so it stops by itself. */
static int supervise(void)
{
    family ours = {0};
    while (!stopping && access("run/" SUPERVISOR ".lock", F_OK) == 0) {
        reap(&ours);
        sleep_until(tend(&ours));
    }
    return stop_site(&ours);
}

/* Whoever ran `dtctl up` may be waiting for a pipe to close, so none of its files is kept. */
static dt_status detach(const char *site, int report, dt_error *error)
{
    for (int file = STDERR_FILENO + 1; file < MAX_INHERITED_FILES; file++)
        if (file != report)
            close(file);
    if (chdir(site) != 0 || !freopen("/dev/null", "r", stdin) || setenv("DT_LOG_TIME", "1", 1) != 0)
        return dt_fail_errno(error, "cannot work in %s", site);
    programs_share_own_path();
    heed_signals(true);
    dt_log_open(SUPERVISOR);
    dt_log_stamp_lines();
    DT_TRY(write_to_log(SUPERVISOR, error));
    return roster_enlist(".", SUPERVISOR, error);
}

/* It closes `report` once it is under way, and writes to it if it cannot start. */
static _Noreturn void run_detached(const char *site, int report)
{
    dt_error error;
    pid_t pid = fork(); /* a second time, so that it is nobody's child to wait for */
    if (pid > 0)
        _exit(0);
    if (pid < 0 || setsid() < 0) {
        dt_error_set_errno(&error, "cannot start the supervisor");
    } else if (detach(site, report, &error) == DT_OK) {
        close(report);
        _exit(supervise());
    }
    _exit(write(report, error.message, strlen(error.message) + 1) < 0 ? 2 : 1);
}

dt_status supervisor_start(const char *site, dt_error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return dt_fail_errno(error, "cannot start the supervisor");
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0)
        run_detached(site, ends[1]);
    dt_status status = pid < 0 ? dt_fail_errno(error, "cannot start the supervisor") : DT_OK;
    close(ends[1]);
    dt_error report = {""};
    if (read(ends[0], report.message, sizeof report.message - 1) > 0)
        status = dt_fail(error, DT_SYSTEM, "%s", report.message);
    close(ends[0]);
    if (pid > 0)
        waitpid(pid, NULL, 0);
    return status;
}
