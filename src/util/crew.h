/* A few threads that share out the items of a loop. It is made for loops of well under a
 * millisecond that follow one another closely. */
#ifndef DT_UTIL_CREW_H
#define DT_UTIL_CREW_H

#include <dt/status.h>

#include <stddef.h>
#include <stdint.h>

typedef struct dt_crew dt_crew;

/* `thread` is 0 for the caller's own, and less than the crew's size. */
typedef void dt_crew_job(void *context, size_t item, uint32_t thread);

/* The size counts the caller's thread. The others take no signals, and sleep when idle. */
dt_status dt_crew_create(uint32_t size, dt_crew **crew, dt_error *error);
void dt_crew_free(dt_crew *crew);

/* Does the job for each item below `count`, which is under 2^31, and returns when all are done. */
void dt_crew_run(dt_crew *crew, size_t count, dt_crew_job *job, void *context);

#endif
