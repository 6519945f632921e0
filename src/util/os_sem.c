#if defined(__linux__) && !defined(DT_PORTABLE)
#define _GNU_SOURCE
#define HAVE_SEMTIMEDOP
#endif

#include "util/os_sem.h"

#include "util/clock.h"

#include <errno.h>
#include <time.h>

union semun {
    int val;
    struct semid_ds *buf;
    unsigned short *array;
};

static struct sembuf step(unsigned semaphore, short amount, short flags)
{
    return (struct sembuf){.sem_num = semaphore, .sem_op = amount, .sem_flg = flags};
}

dt_status dt_token_take(int set, unsigned token)
{
    struct sembuf steps[] = {step(token, 0, IPC_NOWAIT), step(token, 1, SEM_UNDO)};
    if (semop(set, steps, 2) == 0)
        return DT_OK;
    if (errno == EAGAIN)
        return DT_CONFLICT;
    return errno == EIDRM || errno == EINVAL ? DT_GONE : DT_SYSTEM;
}

void dt_token_give(int set, unsigned token)
{
    struct sembuf give = step(token, -1, SEM_UNDO | IPC_NOWAIT);
    semop(set, &give, 1);
}

bool dt_token_is_held(int set, unsigned token)
{
    return semctl(set, (int)token, GETVAL) > 0;
}

/* It fails only if the set is gone or the count is at its ceiling, and then no one needs it. */
void dt_bell_ring(int set, unsigned bell)
{
    struct sembuf ring = step(bell, 1, IPC_NOWAIT);
    semop(set, &ring, 1);
}

/* The two steps cancel, but the kernel is left owing the undoing of the second. */
bool dt_bell_ring_at_exit(int set, unsigned bell)
{
    struct sembuf steps[] = {step(bell, 1, 0), step(bell, -1, SEM_UNDO)};
    return semop(set, steps, 2) == 0;
}

#ifdef HAVE_SEMTIMEDOP

static int take_within(int set, unsigned bell, int64_t left_ns, int64_t waited_ns)
{
    (void)waited_ns;
    struct sembuf take = step(bell, -1, 0);
    return semtimedop(set, &take, 1, &(struct timespec){left_ns / DT_SECOND, left_ns % DT_SECOND});
}

#else

/* POSIX has no timed wait. This looks, and naps for an eighth of the time waited so far. */
static int take_within(int set, unsigned bell, int64_t left_ns, int64_t waited_ns)
{
    struct sembuf take = step(bell, -1, IPC_NOWAIT);
    if (semop(set, &take, 1) == 0)
        return 0;
    if (errno == EAGAIN) {
        dt_clock_sleep(dt_earlier(left_ns, dt_earlier(waited_ns / 8 + 20 * DT_US, 10 * DT_MS)));
        errno = EAGAIN;
    }
    return -1;
}

#endif

dt_status dt_bell_wait(int set, unsigned bell, int64_t deadline_ns)
{
    int64_t start_ns = dt_clock_ns();
    for (int64_t now_ns = start_ns; now_ns < deadline_ns; now_ns = dt_clock_ns()) {
        if (take_within(set, bell, deadline_ns - now_ns, now_ns - start_ns) == 0)
            return DT_OK;
        /* EINTR comes even with SA_RESTART, and after SIGSTOP and SIGCONT with no handler. */
        if (errno != EINTR && errno != EAGAIN)
            return DT_GONE;
    }
    return DT_TIMEOUT;
}

bool dt_sem_stat(int set, struct semid_ds *status)
{
    return semctl(set, 0, IPC_STAT, (union semun){.buf = status}) == 0;
}

bool dt_sem_set_access(int set, gid_t group, unsigned mode)
{
    struct semid_ds status = {0};
    if (!dt_sem_stat(set, &status))
        return false;
    status.sem_perm.gid = group;
    status.sem_perm.mode = mode;
    return semctl(set, 0, IPC_SET, (union semun){.buf = &status}) == 0;
}

bool dt_sem_values(int set, unsigned short *values)
{
    return semctl(set, 0, GETALL, (union semun){.array = values}) == 0;
}
