/* One point through the query channel, beside a bare round trip on two semaphores. */
#include "support/bench.h"
#include "support/sites.h"

#include <sys/sem.h>
#include <unistd.h>

enum {
    TRIPS = 500,
    ROUNDS = 101
};

typedef struct ends {
    dt_terrain *terrain;
    int semaphores;
} ends;

static bool step(int set, unsigned short semaphore, short amount)
{
    return semop(set, &(struct sembuf){.sem_num = semaphore, .sem_op = amount}, 1) == 0;
}

static void ask_semaphores(void *context)
{
    int set = ((ends *)context)->semaphores;
    for (int i = 0; i < TRIPS; i++)
        if (!step(set, 0, 1) || !step(set, 1, -1))
            bench_must(dt_fail_errno(&bench_error, "the semaphores failed"));
}

static void ask_service(void *context)
{
    float height;
    for (int i = 0; i < TRIPS; i++) {
        dtdb_area point = dtdb_area_upright((dt_rect){i, i, i, i}, 1, 1);
        bench_must(dt_terrain_query(((ends *)context)->terrain, &point,
                                    &(dtdb_output){.z = &height}, 1, &bench_error));
    }
}

static void race(ends *both, const char *what)
{
    double ours_s, bare_s;
    bench_pair(ask_service, ask_semaphores, both, ROUNDS, &ours_s, &bare_s);
    bench_ratio(what, ours_s / TRIPS * 1e6, bare_s / TRIPS * 1e6, "us", 1.5);
}

int main(void)
{
    bench_begin("The query channel");
    ends both = {.semaphores = semget(IPC_PRIVATE, 2, 0600)};
    bench_afterwards("ipcrm -s %d", both.semaphores);
    pid_t answerer = fork();
    if (answerer == 0) {
        while (step(both.semaphores, 0, -1) && step(both.semaphores, 1, 1))
            continue;
        _exit(0); /* when the set is removed */
    }
    bench_site_init("site", "--flat 1000x1000");
    both.terrain = bench_terrain_up("site");

    race(&both, "one point; a bare semaphore round trip");
    bench_confine(answerer);
    bench_confine(bench_service_pid(both.terrain));
    bench_confine(getpid());
    race(&both, "  the same, all on one core");
    dt_terrain_log_off(both.terrain);
    return 0;
}
