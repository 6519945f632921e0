/* The daemon's two threads. */
#include "services/skeleton/internal.h"

#include "util/clock.h"
#include "util/os_sem.h"
#include "util/thread.h"

/* How soon a dead client's slot and roles come back. */
#define TEND_PERIOD_NS (250 * DT_MS)

/* Returns whether anyone had rung. */
static bool serve_pending(dt_service *service)
{
    bool any = false;
    for (unsigned word = 0; word < DT_MAX_CLIENTS / 64; word++) {
        _Atomic uint64_t *pending = &service->control->pending[word];
        uint64_t bits = *pending ? atomic_exchange(pending, 0) : 0;
        for (; bits; bits &= bits - 1) {
            pthread_mutex_lock(&service->lock);
            dt_slot_serve(service, 64 * word + (unsigned)__builtin_ctzll(bits));
            dt_sessions_wake(service);
            pthread_mutex_unlock(&service->lock);
            any = true;
        }
    }
    return any;
}

static bool anyone_pending(const dt_control *control)
{
    for (unsigned word = 0; word < DT_MAX_CLIENTS / 64; word++)
        if (control->pending[word])
            return true;
    return false;
}

static void *serve_clients(void *context)
{
    dt_service *service = context;
    dt_control *control = service->control;
    while (!service->stopping) {
        if (serve_pending(service))
            continue;
        control->asleep = 1;
        if (!anyone_pending(control) &&
            dt_bell_wait(service->keys.semaphores_id, DT_SEM_DAEMON_BELL,
                         dt_clock_ns() + 60 * DT_SECOND) == DT_GONE)
            service->stopping = true;
        control->asleep = 0;
    }
    dt_waker_wake(&service->waker);
    return NULL;
}

/* Sleeps without the lock until there is something to do. */
static void sleep_until(dt_service *service, int64_t deadline_ns)
{
    service->asleep_until_ns = deadline_ns;
    dt_sessions_wake(service);
    pthread_mutex_unlock(&service->lock);
    if (service->rest_ns > 0)
        dt_clock_sleep(service->rest_ns);
    service->rest_ns = 0;
    if (poll(service->polled, service->polled_count, dt_clock_ms_until(deadline_ns)) < 0)
        for (size_t i = 0; i < service->polled_count; i++)
            service->polled[i].revents = 0;
    if (service->polled[DT_POLLED_WAKER].revents)
        dt_waker_quiet(&service->waker);
    pthread_mutex_lock(&service->lock);
    service->asleep_until_ns = 0;
}

static void serve_sockets_and_time(dt_service *service)
{
    const dt_service_kind *kind = service->kind;
    int64_t tend_due_ns = 0;
    pthread_mutex_lock(&service->lock);
    while (!service->stopping && !dt_stop_requested()) {
        int64_t now_ns = dt_clock_ns();
        for (size_t i = DT_POLLED_FIRST_WATCHED; i < service->polled_count; i++)
            if (service->polled[i].revents)
                kind->readable(kind->state, service->polled[i].fd, now_ns);
        if (now_ns >= tend_due_ns) {
            dt_sessions_tend(service);
            tend_due_ns = now_ns + TEND_PERIOD_NS;
        }
        if (now_ns >= service->tick_due_ns) {
            service->tick_due_ns = DT_NEVER;
            if (kind->tick)
                dt_service_tick_by(service, kind->tick(kind->state, now_ns));
        }
        sleep_until(service, dt_earlier(service->tick_due_ns,
                                        service->session_count ? tend_due_ns : DT_NEVER));
    }
    dt_sessions_wake(service);
    pthread_mutex_unlock(&service->lock);
}

dt_status dt_service_run(dt_service *service, dt_error *error)
{
    int stop_fd, set = service->keys.semaphores_id;
    DT_TRY(dt_stop_signals_catch(&stop_fd, error));
    service->polled[DT_POLLED_STOP] = (struct pollfd){.fd = stop_fd, .events = POLLIN};
    service->polled[DT_POLLED_WAKER] = (struct pollfd){.fd = service->waker.fd, .events = POLLIN};
    for (int slot = 0; slot < service->max_clients; slot++)
        if (!dt_bell_ring_at_exit(set, DT_SEM_ANSWER_BELL(slot)) ||
            !dt_bell_ring_at_exit(set, DT_SEM_NEWS_BELL(slot)))
            return dt_fail_errno(error, "cannot set up the semaphores");

    pthread_t thread;
    DT_TRY(dt_thread_start(&thread, serve_clients, service, error));
    service->control->max_clients = (uint32_t)service->max_clients;
    service->control->ready = 1;
    serve_sockets_and_time(service);

    service->control->ready = 0;
    service->stopping = true;
    dt_bell_ring(set, DT_SEM_DAEMON_BELL);
    pthread_join(thread, NULL);
    if (dt_stop_requested())
        return DT_OK;
    return dt_fail(error, DT_GONE,
                   "someone removed the semaphores under key 0x%x; if it was systemd at a logout, "
                   "set RemoveIPC=no in logind.conf, or run as a system user",
                   (unsigned)service->keys.control_key);
}

dt_status dt_service_watch(dt_service *service, int fd, dt_error *error)
{
    if (service->polled_count == DT_COUNT(service->polled))
        return dt_fail(error, DT_FULL, "a service has at most %d sockets", DT_MAX_WATCHED);
    service->polled[service->polled_count++] = (struct pollfd){.fd = fd, .events = POLLIN};
    return DT_OK;
}

void dt_service_tick_by(dt_service *service, int64_t deadline_ns)
{
    service->tick_due_ns = dt_earlier(service->tick_due_ns, deadline_ns);
    if (deadline_ns < service->asleep_until_ns) {
        service->asleep_until_ns = 0;
        dt_waker_wake(&service->waker);
    }
}

void dt_service_rest(dt_service *service, int64_t duration_ns)
{
    service->rest_ns = duration_ns;
}
