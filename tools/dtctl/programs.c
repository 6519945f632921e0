#include "programs.h"

#include "site.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const program known_programs[] = {
    {"terrainServ", "tserv.cfg", "TSERV_CONFIG_FILE", true},
    {"entityServ", "eserv.cfg", "ESERV_CONFIG_FILE", true},
    {"fluidServ", "fserv.cfg", "FSERV_CONFIG_FILE", true},
    {"craterDTR", "crater.cfg", "CRATER_CONFIG_FILE", false},
    {"breachDTR", "breach.cfg", "BREACH_CONFIG_FILE", false},
    {"arrivalDTR", "arrival.cfg", "ARRIVAL_CONFIG_FILE", false},
    {"soilDTR", "soil.cfg", "SOIL_CONFIG_FILE", false},
    {"thermalDTR", "thermal.cfg", "THERMAL_CONFIG_FILE", false},
    {"trackDTR", "track.cfg", "TRACK_CONFIG_FILE", false},
    {"bladeDTR", "blade.cfg", "BLADE_CONFIG_FILE", false},
    {"minefieldDTR", "mines.dat", "MINEFIELD_DATA_FILE", false},
    {"bridgeDTR", "bridge.cfg", "BRIDGE_CONFIG_FILE", false},
    {"objectDTR", "object.cfg", "OBJECT_CONFIG_FILE", false},
    {"fluidDTR", "fluid.cfg", "FLUID_DTR_CONFIG_FILE", false},
    {0},
};

static char own_path[DT_PATH_BYTES];

const program *program_named(const char *name)
{
    for (const program *each = known_programs; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

bool program_is_service(const char *name)
{
    const program *known = program_named(name);
    return known && known->is_service;
}

bool program_suits(const program *known, const char *site)
{
    return strncmp(known->name, "fluid", strlen("fluid")) != 0 || site_has_water(site);
}

/* Leaves the absolute path in `path` if it is. */
static bool is_program(const char *folder, const char *name, char path[DT_PATH_BYTES])
{
    struct stat found;
    return dt_path_join(path, folder, name, NULL) == DT_OK && stat(path, &found) == 0 &&
           S_ISREG(found.st_mode) && access(path, X_OK) == 0 &&
           dt_path_absolute(path, path, NULL) == DT_OK;
}

static bool find_as_a_shell_would(const char *name, char path[DT_PATH_BYTES])
{
    if (strchr(name, '/'))
        return is_program("", name, path);
    for (const char *rest = getenv("PATH"); rest;) {
        char folder[DT_PATH_BYTES];
        size_t length = strcspn(rest, ":");
        snprintf(folder, sizeof folder, "%.*s", (int)length, rest);
        if (is_program(folder, name, path))
            return true;
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return false;
}

void programs_remember_own_path(const char *argv0)
{
    char called[DT_PATH_BYTES];
    if (!argv0 || !find_as_a_shell_would(argv0, called) || !realpath(called, own_path))
        own_path[0] = '\0';
}

char *program_of_dtr(const char *word, char name[DT_PATH_BYTES])
{
    bool whole = strchr(word, '/') || strstr(word, "DTR");
    snprintf(name, DT_PATH_BYTES, "%s%s", word, whole ? "" : "DTR");
    return name;
}

void programs_share_own_path(void)
{
    const char *slash = strrchr(own_path, '/'), *rest = getenv("PATH");
    dt_buffer path = {0};
    if (slash)
        dt_put_format(&path, "%.*s:%s", (int)(slash - own_path), own_path,
                      rest ? rest : "/usr/bin:/bin");
    if (path.size > 0 && !path.failed)
        setenv("PATH", (const char *)path.data, 1);
    dt_buffer_free(&path);
}

dt_status program_find(const char *name, char path[DT_PATH_BYTES], dt_error *error)
{
    char folder[DT_PATH_BYTES];
    bool bare = !strchr(name, '/');
    if (bare && *own_path && dt_path_beside(folder, own_path, "", NULL) == DT_OK &&
        is_program(folder, name, path))
        return DT_OK;
    if (find_as_a_shell_would(name, path))
        return DT_OK;
    return dt_fail(error, DT_NOT_FOUND, "there is no program %s%s", name,
                   bare ? " beside dtctl or on the PATH" : "");
}

void program_describe_end(int wait_status, char *text, size_t size)
{
    if (WIFSIGNALED(wait_status))
        snprintf(text, size, "was ended by signal %d (%s)", WTERMSIG(wait_status),
                 strsignal(WTERMSIG(wait_status)));
    else
        snprintf(text, size, "ended with status %d", WEXITSTATUS(wait_status));
}

static void collect(int from, dt_buffer *messages)
{
    char block[4096];
    for (ssize_t got; (got = read(from, block, sizeof block)) != 0;) {
        if (got < 0 && errno != EINTR)
            break;
        dt_put_format(messages, "%.*s", got < 0 ? 0 : (int)got, block);
    }
}

dt_status program_start(const char *const *arguments, int stream, int to, pid_t *pid,
                        dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(program_find(arguments[0], path, error));
    signal(SIGCHLD, SIG_DFL); /* whoever started us may have had it ignored */
    fflush(NULL);
    *pid = fork();
    if (*pid != 0)
        return *pid > 0 ? DT_OK : dt_fail_errno(error, "cannot run %s", path);
    if (to >= 0) {
        dup2(to, stream);
        close(to);
    }
    char *words[32] = {path};
    for (size_t i = 1; arguments[i] && i + 1 < DT_COUNT(words); i++)
        words[i] = (char *)arguments[i];
    execv(path, words);
    perror(path);
    _exit(127);
}

dt_status program_await(const char *name, pid_t pid, dt_error *error)
{
    int ended = 0;
    while (waitpid(pid, &ended, 0) < 0 && errno == EINTR)
        continue;
    char how[96];
    program_describe_end(ended, how, sizeof how);
    return ended == 0 ? DT_OK : dt_fail(error, DT_INVALID, "%s %s", name, how);
}

dt_status program_run(const char *const *arguments, dt_buffer *messages, dt_error *error)
{
    int ends[2] = {-1, -1};
    if (messages && (pipe(ends) != 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) != 0))
        return dt_fail_errno(error, "cannot run %s", arguments[0]);
    pid_t pid;
    dt_status status = program_start(arguments, STDERR_FILENO, ends[1], &pid, error);
    if (messages) {
        close(ends[1]);
        collect(ends[0], messages);
        close(ends[0]);
    }
    return status == DT_OK ? program_await(arguments[0], pid, error) : status;
}
