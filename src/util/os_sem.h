/* System V semaphores: the few operations that the channels need. */
#ifndef DT_UTIL_OS_SEM_H
#define DT_UTIL_OS_SEM_H

#include <dt/status.h>

#include <stdbool.h>
#include <stdint.h>
#include <sys/sem.h>

/* A token is 1 while a process holds it. The kernel gives it back when that process dies, so unlike
 * a process id it never names the wrong one. Returns DT_CONFLICT if it is held, and DT_GONE if the
 * set has been removed. */
dt_status dt_token_take(int set, unsigned token);
void dt_token_give(int set, unsigned token);

/* False too if the set has been removed. */
bool dt_token_is_held(int set, unsigned token);

/* A bell says only "look again": whoever wakes checks shared memory for the reason. */
void dt_bell_ring(int set, unsigned bell);

/* Has the kernel ring the bell once when this process ends, however it ends. */
bool dt_bell_ring_at_exit(int set, unsigned bell);

/* Returns DT_OK when rung, DT_TIMEOUT at the deadline, or DT_GONE. Signals do not end it. */
dt_status dt_bell_wait(int set, unsigned bell, int64_t deadline_ns);

/* semctl, without the union that POSIX leaves to each program to declare. */
bool dt_sem_stat(int set, struct semid_ds *status);
bool dt_sem_set_access(int set, gid_t group, unsigned mode);
bool dt_sem_values(int set, unsigned short *values);

#endif
