#include "viewer.h"

#include "util/clock.h"
#include "util/log.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#define MAX_BACKLOG_BYTES (1 << 20)
#define READ_BYTES (64 << 10)
#define PARTING_NS DT_SECOND

static bool has_room(const viewer *v)
{
    return v->outbox.bytes.size < MAX_BACKLOG_BYTES;
}

/* Serves at least one message, and more for a few milliseconds. `more` is whether any may be left.
 * Returns DT_END when the page has said goodbye. */
static dt_status serve_requests(viewer *v, bool *more, dt_error *error)
{
    for (int64_t end_ns = dt_clock_ns() + 5 * DT_MS; *more && has_room(v);) {
        websocket_message message;
        dt_status status = websocket_take(&v->inbox, &message, error);
        *more = status == DT_OK;
        if (status != DT_OK)
            return status == DT_END ? DT_OK : status;
        if (message.kind == WEBSOCKET_CLOSE)
            return DT_END;
        if (message.kind == WEBSOCKET_PING)
            websocket_put(&v->outbox.bytes, WEBSOCKET_PONG, &message.payload);
        if (message.kind == WEBSOCKET_TEXT)
            DT_TRY(request_serve(v, &message.payload, error));
        if (dt_clock_ns() > end_ns)
            break;
    }
    return DT_OK;
}

/* Returns DT_GONE when the page has gone, and DT_END when dtvis is stopping. */
static dt_status await_work(viewer *v, int stop_fd, bool *has_requests)
{
    bool sending = v->outbox.bytes.size > 0;
    struct pollfd ready[2 + SERVICES] = {
        {stop_fd, POLLIN}, {v->socket, (sending ? POLLOUT : 0) | (*has_requests ? 0 : POLLIN)}};
    const logons *l = &v->logons;
    int64_t now_ns = dt_clock_ns();
    int64_t due_ns = dt_earlier(logons_due_ns(l), sending ? DT_NEVER : news_due_ns(v));
    for (service i = TERRAIN; i < SERVICES; i++) {
        const dt_client *client = logons_client(l, i);
        bool listening = client && now_ns >= v->listen_ns[i];
        ready[2 + i] = (struct pollfd){listening ? dt_client_fd(client) : -1, POLLIN};
        due_ns = client && !listening ? dt_earlier(due_ns, v->listen_ns[i]) : due_ns;
    }
    poll(ready, DT_COUNT(ready), *has_requests && has_room(v) ? 0 : dt_clock_ms_until(due_ns));
    if (ready[0].revents)
        return DT_END;
    if (ready[1].revents & (POLLERR | POLLHUP))
        return DT_GONE;
    if (ready[1].revents & POLLIN) {
        *has_requests = true;
        return tcp_receive(v->socket, &v->inbox.bytes, READ_BYTES) ? DT_OK : DT_GONE;
    }
    return DT_OK;
}

static dt_status converse(viewer *v, int stop_fd, dt_error *error)
{
    news_greet(v);
    for (bool has_requests = false;;) {
        DT_TRY(news_gather(v, error));
        DT_TRY(serve_requests(v, &has_requests, error));
        if (!tcp_send(v->socket, &v->outbox))
            return DT_GONE;
        if (v->outbox.bytes.size == 0)
            news_tell(v);
        if (!tcp_send(v->socket, &v->outbox))
            return DT_GONE;
        DT_TRY(await_work(v, stop_fd, &has_requests));
    }
}

/* Reads on for a while: to close with bytes unread would reset the connection, and the page
 * would lose the reason. */
static void say_goodbye(viewer *v, dt_status why, const char *reason)
{
    websocket_put_close(&v->outbox.bytes, why, reason);
    for (int64_t end_ns = dt_clock_ns() + PARTING_NS; tcp_send(v->socket, &v->outbox);) {
        bool sending = v->outbox.bytes.size > 0;
        if (!sending)
            shutdown(v->socket, SHUT_WR);
        struct pollfd ready = {v->socket, POLLIN | (sending ? POLLOUT : 0)};
        dt_buffer_clear(&v->inbox.bytes);
        if (dt_clock_ns() > end_ns || poll(&ready, 1, dt_clock_ms_until(end_ns)) <= 0 ||
            !tcp_receive(v->socket, &v->inbox.bytes, READ_BYTES))
            return;
    }
}

void viewer_run(const settings *chosen, board *b, int socket, dt_buffer greeting, int stop_fd)
{
    viewer v = {.settings = chosen,
                .socket = socket,
                .outbox.bytes = greeting,
                .told_services = -1,
                .scene.settings = chosen,
                .board = b};
    dt_error error;
    dt_status status = converse(&v, stop_fd, &error);
    if (status != DT_GONE && status != DT_END)
        dt_log("a viewer was cut off: %s", error.message);
    if (status != DT_GONE)
        say_goodbye(&v, status == DT_END ? DT_OK : status,
                    status == DT_END ? "dtvis has stopped" : error.message);
    logons_drop_ground(&v.logons, &v.logons.terrain);
    logons_drop_ground(&v.logons, &v.logons.fluid);
    review_end(&v.review);
    nearby_free(&v.nearby);
    patches_free(&v.patches);
    scene_free(&v.scene);
    websocket_inbox_free(&v.inbox);
    dt_buffer_free(&v.outbox.bytes);
}
