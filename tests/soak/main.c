/* `make soak`. The soak runs in a child, so that its sites are taken down however it ends. */
#include "soak/havoc.h"
#include "soak/range.h"
#include "soak/soak.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Past the longest, the craters outnumber the records that a site keeps for them. */
#define SHORTEST_S 10
#define LONGEST_S 7200

static volatile sig_atomic_t child, interrupted;

_Noreturn void test_end_in_failure(void)
{
    _exit(1);
}

static void end_child(int signal_number)
{
    interrupted = signal_number;
    if (child > 0)
        kill(child, SIGKILL);
}

static void on_interrupt(void (*handler)(int))
{
    const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < DT_COUNT(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
}

static void choose_seed(void)
{
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, dt_random_id() % 1000000);
    CHECK(setenv("DT_SEED", seed, 0) == 0);
}

static bool soak_in_child(double run_s)
{
    on_interrupt(end_child);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) {
        setpgid(0, 0); /* with the links' processes, which go when it does */
        on_interrupt(SIG_DFL);
        exit(soak(run_s) ? 0 : 1);
    }
    child = pid;
    int status = stop(pid, interrupted ? SIGKILL : 0);
    child = 0;
    on_interrupt(SIG_IGN);
    kill(-pid, SIGKILL);
    shell("sh afterwards");
    return status == 0;
}

int main(int argc, char **argv)
{
    int64_t run_s;
    if (argc != 2 || !dt_parse_integer(argv[1], &run_s) || run_s < SHORTEST_S ||
        run_s > LONGEST_S) {
        fprintf(stderr, "soak: give the seconds to run, from %d to %d\n", SHORTEST_S, LONGEST_S);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    choose_seed();
    char name[DT_PATH_BYTES], folder[DT_PATH_BYTES];
    const char *temporary = getenv("TMPDIR");
    CHECK_OK(dt_path_join(name, temporary ? temporary : "/tmp", "dt-soak-XXXXXX", &test_error));
    CHECK_OK(dt_path_absolute(folder, name, &test_error));
    CHECK(mkdtemp(folder) && chdir(folder) == 0 && setenv("DT_TEST_FOLDER", folder, 1) == 0);
    printf("A soak of %" PRId64 " s with DT_SEED=%" PRIu64 ", in %s; site %s is never killed\n",
           run_s, test_seed(), folder, site_names[havoc_spared_site()]);

    bool passed = soak_in_child((double)run_s);
    if (passed || interrupted)
        shell("rm -rf \"$DT_TEST_FOLDER\"");
    else
        printf("The sites and their logs are kept in %s\n", folder);
    printf("The soak with DT_SEED=%" PRIu64 " %s\n", test_seed(),
           passed        ? "passed"
           : interrupted ? "was interrupted"
                         : "FAILED");
    return !passed;
}
