/* run [--skip LIST] [WORD...]
 * Runs the tests whose name or file holds one of the words, or all of them, a few at a time.
 * Those that hold a line of the file LIST are counted as skipped, unless a later line, that starts
 * with +, takes them back. */
#include "support/check.h"
#include "support/shell.h"

#include "util/lines.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_TESTS = 4096,
    JOBS = 5, /* most tests wait more than they work */
    TIMEOUT_S = 240,
    SLOW_S = 5
};

typedef enum state {
    UNCHOSEN,
    SKIPPED,
    WAITING,
    PASSED,
    FAILED
} state;

typedef struct test {
    const char *file, *name;
    void (*run)(void);
    state state;
} test;

typedef struct job {
    test *test; /* NULL when idle */
    pid_t pid;
    int64_t started_ns;
    char folder[256];
} job;

static test tests[MAX_TESTS];
static size_t test_count;
static volatile sig_atomic_t interrupted;

void test_register(const char *file, const char *name, void (*run)(void))
{
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count++] = (test){file, name, run, UNCHOSEN};
}

_Noreturn void test_end_in_failure(void)
{
    _exit(1);
}

static void note_interrupt(int signal_number)
{
    interrupted = signal_number;
}

static _Noreturn void run_in_child(const job *started)
{
    /* A group of its own lets the runner end whatever the test leaves running. */
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    CHECK(chdir(started->folder) == 0 && setenv("DT_TEST_FOLDER", started->folder, 1) == 0);
    int output = open("output", O_WRONLY | O_CREAT | O_APPEND, 0600);
    CHECK(dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0);
    close(output);
    CHECK(freopen("/dev/null", "r", stdin) && mkdir("work", 0755) == 0 && chdir("work") == 0);
    alarm(TIMEOUT_S);
    started->test->run();
    exit(0);
}

static void start(job *idle, test *next)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(idle->folder, sizeof idle->folder, "%s/dt-test-XXXXXX",
             temporary ? temporary : "/tmp");
    CHECK(mkdtemp(idle->folder));
    idle->test = next;
    idle->started_ns = dt_clock_ns();
    fflush(stdout);
    idle->pid = fork();
    CHECK(idle->pid >= 0);
    if (idle->pid == 0)
        run_in_child(idle);
}

static void show_failure(const job *ended, int status)
{
    printf("FAILED %s (%s)\n", ended->test->name, ended->test->file);
    if (WIFSIGNALED(status))
        printf("%s\n", WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)));
    printf("%s\n", shell("tail -n 60 '%s/output'", ended->folder)->out);
}

static void finish(job *ended, int status)
{
    kill(-ended->pid, SIGKILL);
    double seconds = (double)(dt_clock_ns() - ended->started_ns) / 1e9;
    bool passed = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    if (!passed)
        show_failure(ended, status);
    else if (seconds >= SLOW_S)
        printf("ok %s (%.0f s)\n", ended->test->name, seconds);
    else
        printf("ok %s\n", ended->test->name);
    shell("cd '%s/work' && test -f ../afterwards && sh ../afterwards", ended->folder);
    shell("chmod -R u+rwX '%s'; rm -rf '%s'", ended->folder, ended->folder);
    ended->test->state = passed ? PASSED : FAILED;
    ended->test = NULL;
}

/* Moves the tests whose name or file holds the word from one state to another. */
static void move_matching(const char *word, state from, state to)
{
    for (test *each = tests; each < tests + test_count; each++)
        if (each->state == from && (strstr(each->name, word) || strstr(each->file, word)))
            each->state = to;
}

static void choose(char **words, const char *skip_list)
{
    if (!*words)
        move_matching("", UNCHOSEN, WAITING);
    for (; *words; words++)
        move_matching(*words, UNCHOSEN, WAITING);
    if (!skip_list)
        return;
    dt_lines lines;
    CHECK_OK(dt_lines_open(&lines, skip_list, &test_error));
    for (const char *line; (line = dt_lines_next(&lines));)
        if (*line == '+')
            move_matching(line + 1, SKIPPED, WAITING);
        else
            move_matching(line, WAITING, SKIPPED);
    dt_lines_close(&lines);
}

static void run_chosen(void)
{
    job jobs[JOBS] = {{0}};
    size_t next = 0, running = 0;
    for (;;) {
        for (job *slot = jobs; slot < jobs + JOBS; slot++) {
            while (next < test_count && tests[next].state != WAITING)
                next++;
            if (interrupted && slot->test) {
                kill(slot->pid, SIGKILL);
            } else if (!interrupted && !slot->test && next < test_count) {
                start(slot, &tests[next++]);
                running++;
            }
        }
        if (running == 0)
            return;
        int status;
        pid_t pid = wait(&status);
        for (job *slot = jobs; slot < jobs + JOBS; slot++) {
            if (slot->test && slot->pid == pid) {
                finish(slot, status);
                running--;
            }
        }
    }
}

static size_t count_of(state wanted, const char *listed_as)
{
    size_t count = 0;
    for (const test *each = tests; each < tests + test_count; each++) {
        count += each->state == wanted;
        if (each->state == wanted && listed_as)
            printf("%s %s (%s)\n", listed_as, each->name, each->file);
    }
    return count;
}

int main(int argc, char **argv)
{
    struct sigaction on_interrupt = {.sa_handler = note_interrupt};
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGTERM, &on_interrupt, NULL);

    const char *skip_list = argc > 2 && strcmp(argv[1], "--skip") == 0 ? argv[2] : NULL;
    choose(argv + (skip_list ? 3 : 1), skip_list);
    run_chosen();

    size_t passed = count_of(PASSED, NULL), skipped = count_of(SKIPPED, "skipped");
    size_t failed = count_of(FAILED, "failed");
    printf("%zu passed, %zu failed", passed, failed);
    if (skip_list)
        printf(", %zu skipped by %s", skipped, skip_list);
    printf("\n");
    return failed > 0 || passed == 0 || interrupted;
}
