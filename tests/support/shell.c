#include "support/shell.h"

#include "util/file.h"

#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char command[16384];

#define FORMAT_COMMAND(format)                                                                     \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        int length = vsnprintf(command, sizeof command, format, values);                           \
        va_end(values);                                                                            \
        CHECK(length < (int)sizeof command);                                                       \
    } while (0)

static pid_t start(const char *script, FILE *out, FILE *err)
{
    fflush(NULL);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) {
        if (out && (dup2(fileno(out), STDOUT_FILENO) < 0 || dup2(fileno(err), STDERR_FILENO) < 0))
            _exit(127);
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    return pid;
}

int stop(pid_t pid, int signal_number)
{
    CHECK(pid > 0);
    if (signal_number)
        kill(pid, signal_number);
    int status;
    while (waitpid(pid, &status, 0) < 0)
        CHECK(errno == EINTR);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *collect(FILE *stream, dt_buffer *text)
{
    dt_buffer_clear(text);
    rewind(stream);
    char block[4096];
    for (size_t got; (got = fread(block, 1, sizeof block, stream)) > 0;)
        dt_put(text, block, got);
    dt_put_u8(text, 0);
    fclose(stream);
    CHECK(!text->failed);
    return (const char *)text->data;
}

const shell_result *shell(const char *format, ...)
{
    static shell_result result;
    static dt_buffer out_text, err_text;
    FORMAT_COMMAND(format);
    FILE *out = tmpfile(), *err = tmpfile();
    CHECK(out && err);
    result.status = stop(start(command, out, err), 0);
    result.out = collect(out, &out_text);
    result.err = collect(err, &err_text);
    return &result;
}

const char *check_command(const char *file, int line, const shell_result *result, int status,
                          const char *words)
{
    if (result->status != status || !strstr(result->err, words))
        test_fail(file, line, "`%s` should end with %d and \"%s\", and ended with %d:\n%s%s",
                  command, status, words, result->status, result->out, result->err);
    return result->out;
}

pid_t spawn(const char *format, ...)
{
    FORMAT_COMMAND(format);
    char script[sizeof command + 8];
    snprintf(script, sizeof script, "exec %s", command);
    return start(script, NULL, NULL);
}

void afterwards(const char *format, ...)
{
    FORMAT_COMMAND(format);
    char path[DT_PATH_BYTES];
    const char *folder = getenv("DT_TEST_FOLDER");
    CHECK(folder);
    CHECK_OK(dt_path_join(path, folder, "afterwards", &test_error));
    FILE *script = fopen(path, "a");
    CHECK(script);
    fprintf(script, "%s\n", command);
    fclose(script);
}

void clean_afterwards(const char *program, const char *config)
{
    /* It has been sent SIGKILL by then, but may hold its key a moment longer. */
    afterwards("for i in 1 2 3 4 5; do %s --clean %s && break; sleep 1; done", program, config);
}

void write_text(const char *path, const char *format, ...)
{
    FILE *file = fopen(path, "w");
    CHECK(file);
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    CHECK(fclose(file) == 0);
}

const char *read_text(const char *path)
{
    static dt_buffer text;
    dt_buffer_clear(&text);
    CHECK_OK(dt_file_read(path, SIZE_MAX, &text, &test_error));
    return (const char *)text.data;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Binds a loopback socket, and returns it or -1. */
static int hold_port(int type, int port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int held = socket(AF_INET, type, 0);
    CHECK(held >= 0);
    if (bind(held, (struct sockaddr *)&address, sizeof address) == 0)
        return held;
    close(held);
    return -1;
}

/* Tests keep out of each other's way by holding the TCP port of the same number until they end.
 * The range lies below the ports that the kernel hands out. */
int free_port(void)
{
    enum {
        FIRST = 12000,
        PAIRS = 10000
    };
    for (int attempt = 0; attempt < PAIRS; attempt++) {
        int port = FIRST + 2 * ((getpid() * 37 + attempt) % PAIRS);
        int probe = hold_port(SOCK_STREAM, port) >= 0 ? hold_port(SOCK_DGRAM, port) : -1;
        if (probe >= 0) {
            close(probe);
            return port;
        }
    }
    FAIL("no free port");
}
