#include "util/crew.h"

#include "util/error.h"
#include "util/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    LEAST_BATCH = 4,
    PATIENCE = 400 /* yields before a sleep: waking costs as much as a short loop */
};

typedef struct member {
    dt_crew *crew;
    pthread_t thread;
    atomic_size_t untaken; /* of its share of the items */
} member;

/* The caller waits for the items and never for a thread, so one that is slow to wake costs nothing.
 * Whoever has taken items may read the job, which stands until they are finished. */
struct dt_crew {
    atomic_size_t unfinished;
    atomic_bool ending;
    dt_crew_job *job;
    void *context;
    size_t count;

    pthread_mutex_t lock;
    pthread_cond_t work_came, work_done;
    uint32_t size, started;
    member members[];
};

static void announce(dt_crew *crew, pthread_cond_t *news)
{
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(news);
    pthread_mutex_unlock(&crew->lock);
}

static void await(dt_crew *crew, pthread_cond_t *news, bool (*holds)(dt_crew *))
{
    for (int i = 0; i < PATIENCE; i++) {
        if (holds(crew))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&crew->lock);
    while (!holds(crew))
        pthread_cond_wait(news, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static bool has_work(dt_crew *crew)
{
    for (uint32_t i = 0; i < crew->size; i++)
        if (crew->members[i].untaken > 0)
            return true;
    return crew->ending;
}

static bool is_done(dt_crew *crew)
{
    return crew->unfinished == 0;
}

static size_t share_start(const dt_crew *crew, uint32_t owner)
{
    return (size_t)((uint64_t)crew->count * owner / crew->size);
}

/* Batches shrink as the items run out, so that all of the threads end together. */
static void work_on_share(dt_crew *crew, uint32_t owner, uint32_t thread)
{
    atomic_size_t *untaken = &crew->members[owner].untaken;
    for (size_t left = *untaken; left > 0; left = *untaken) {
        size_t batch = left / 4 + LEAST_BATCH;
        batch = batch < left ? batch : left;
        if (!atomic_compare_exchange_weak(untaken, &left, left - batch))
            continue;
        for (size_t i = 0, first = share_start(crew, owner + 1) - left; i < batch; i++)
            crew->job(crew->context, first + i, thread);
        if (atomic_fetch_sub(&crew->unfinished, batch) == batch && thread > 0)
            announce(crew, &crew->work_done);
    }
}

/* Its own share first, which its caches may still hold from the last loop; then the others'. */
static void work(dt_crew *crew, uint32_t thread)
{
    for (uint32_t i = 0; i < crew->size; i++)
        work_on_share(crew, (thread + i) % crew->size, thread);
}

static void *serve(void *argument)
{
    member *self = argument;
    dt_crew *crew = self->crew;
    while (!crew->ending) {
        work(crew, (uint32_t)(self - crew->members));
        await(crew, &crew->work_came, has_work);
    }
    return NULL;
}

void dt_crew_run(dt_crew *crew, size_t count, dt_crew_job *job, void *context)
{
    if (crew->size == 1 || count <= LEAST_BATCH) {
        for (size_t item = 0; item < count; item++)
            job(context, item, 0);
        return;
    }
    crew->job = job;
    crew->context = context;
    crew->count = count;
    crew->unfinished = count;
    for (uint32_t i = 0; i < crew->size; i++)
        crew->members[i].untaken = share_start(crew, i + 1) - share_start(crew, i);
    announce(crew, &crew->work_came);
    work(crew, 0);
    await(crew, &crew->work_done, is_done);
}

static dt_status start_members(dt_crew *crew, dt_error *error)
{
    for (; crew->started < crew->size; crew->started++) {
        member *next = &crew->members[crew->started];
        next->crew = crew;
        DT_TRY(dt_thread_start(&next->thread, serve, next, error));
    }
    return DT_OK;
}

dt_status dt_crew_create(uint32_t size, dt_crew **crew, dt_error *error)
{
    dt_crew *made = calloc(1, sizeof *made + size * sizeof(member));
    if (!made)
        return dt_fail_memory(error);
    made->size = size;
    made->started = 1;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->work_came, NULL);
    pthread_cond_init(&made->work_done, NULL);
    dt_status status = start_members(made, error);
    if (status == DT_OK)
        *crew = made;
    else
        dt_crew_free(made);
    return status;
}

void dt_crew_free(dt_crew *crew)
{
    if (!crew)
        return;
    crew->ending = true;
    announce(crew, &crew->work_came);
    for (uint32_t i = 1; i < crew->started; i++)
        pthread_join(crew->members[i].thread, NULL);
    pthread_cond_destroy(&crew->work_came);
    pthread_cond_destroy(&crew->work_done);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}
