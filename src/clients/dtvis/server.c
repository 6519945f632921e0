#include "server.h"

#include "audience.h"
#include "page_files.h"
#include "tcp.h"
#include "websocket.h"

#include "util/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_VISITS 128
#define VISIT_NS (10 * DT_SECOND) /* for the request and its answer together */
#define ACCEPTS_A_TURN 16         /* so that a newcomer is heard before a crowd pushes it out */

/* One connection, until it is answered or becomes a viewer. */
typedef struct visit {
    int socket; /* -1 once it is over */
    uint32_t reached;
    int64_t deadline_ns;
    dt_buffer head;
    tcp_outbox answer;
    bool answered;
} visit;

typedef struct server {
    const settings *settings;
    const guard *guard;
    audience audience;
    visit visits[MAX_VISITS]; /* oldest first */
    size_t count;
} server;

static void end_visit(visit *v)
{
    if (v->socket >= 0)
        close(v->socket);
    dt_buffer_free(&v->head);
    dt_buffer_free(&v->answer.bytes);
    v->socket = -1;
}

static void forget_ended(server *s)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++)
        if (s->visits[i].socket >= 0)
            s->visits[kept++] = s->visits[i];
    s->count = kept;
}

static void refuse(visit *v, http_status status, const char *why)
{
    http_put_answer(&v->answer.bytes, &(http_answer){status, .body = why});
}

static void become_viewer(server *s, visit *v, const http_request *request)
{
    dt_error error;
    if (!websocket_accept(request, &v->answer.bytes)) {
        refuse(v, HTTP_MALFORMED, "This address is for a WebSocket, of version 13.\n");
    } else if (audience_admit(&s->audience, v->socket, &v->answer.bytes, &error) != DT_OK) {
        /* A page learns why a WebSocket was closed, but never why one was refused. */
        websocket_put_close(&v->answer.bytes, DT_FULL, error.message);
    } else {
        v->socket = -1;
        end_visit(v);
    }
}

static void answer(server *s, visit *v, const http_request *request)
{
    const char *rest, *refusal = guard_check(s->guard, request, v->reached, &rest);
    char home[TOKEN_DIGITS + 3];
    snprintf(home, sizeof home, "/%s/", s->guard->token);
    if (refusal)
        refuse(v, HTTP_FORBIDDEN, refusal);
    else if (*rest == '\0')
        http_put_answer(&v->answer.bytes, &(http_answer){HTTP_MOVED, .location = home});
    else if (strcmp(rest, "/live") == 0)
        become_viewer(s, v, request);
    else
        page_put_file(&v->answer.bytes, rest[1] ? rest + 1 : "index.html", s->settings->page_folder,
                      request->head_only);
}

/* What comes after the head is read and dropped: to close with it unread would reset the
 * connection, and could lose the answer. */
static bool hear(server *s, visit *v)
{
    if (v->answered)
        dt_buffer_clear(&v->head);
    if (!tcp_receive(v->socket, &v->head, HTTP_MAX_HEAD_BYTES - v->head.size))
        return false;
    if (v->answered)
        return true;
    http_request request;
    http_status status = http_parse((char *)v->head.data, v->head.size, &request);
    v->answered = status != HTTP_UNFINISHED;
    if (status == HTTP_OK)
        answer(s, v, &request);
    else if (v->answered)
        refuse(v, status, NULL);
    return v->socket >= 0;
}

static bool speak(visit *v)
{
    if (!tcp_send(v->socket, &v->answer))
        return false;
    if (v->answered && v->answer.bytes.size == 0)
        shutdown(v->socket, SHUT_WR);
    return true;
}

static void dismiss(visit *v)
{
    if (!v->answered)
        refuse(v, HTTP_TOO_SLOW, NULL);
    speak(v);
    end_visit(v);
}

static void attend(server *s, visit *v, bool ready)
{
    bool speaking = v->answer.bytes.size > 0;
    if (ready && !((speaking || hear(s, v)) && speak(v)))
        end_visit(v);
    else if (dt_clock_ns() >= v->deadline_ns)
        dismiss(v);
}

/* When there is no room the oldest goes, so connections that say nothing keep no one out. */
static void welcome(server *s, int listener)
{
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        visit v = {.deadline_ns = dt_clock_ns() + VISIT_NS};
        dt_status status = tcp_accept(listener, &v.socket, &v.reached);
        if (status == DT_END)
            return;
        if (s->count == MAX_VISITS || (status != DT_OK && s->count > 0)) {
            dismiss(&s->visits[0]);
            forget_ended(s);
        }
        if (status != DT_OK) {
            dt_clock_sleep(10 * DT_MS); /* out of descriptors */
            return;
        }
        s->visits[s->count++] = v;
    }
}

/* Returns DT_END when it is time to stop. */
static dt_status take_turn(server *s, int listener, int stop_fd, dt_error *error)
{
    struct pollfd ready[2 + MAX_VISITS] = {{stop_fd, POLLIN}, {listener, POLLIN}};
    for (size_t i = 0; i < s->count; i++)
        ready[2 + i] = (struct pollfd){s->visits[i].socket,
                                       s->visits[i].answer.bytes.size > 0 ? POLLOUT : POLLIN};
    int timeout_ms = s->count > 0 ? dt_clock_ms_until(s->visits[0].deadline_ns) : -1;
    if (poll(ready, 2 + s->count, timeout_ms) < 0 && errno != EINTR)
        return dt_fail_errno(error, "cannot wait for connections");
    for (size_t i = 0; i < s->count; i++)
        attend(s, &s->visits[i], ready[2 + i].revents != 0);
    forget_ended(s);
    if (ready[1].revents)
        welcome(s, listener);
    return ready[0].revents ? DT_END : DT_OK;
}

dt_status server_run(const settings *chosen, const guard *g, int listener, int stop_fd,
                     dt_error *error)
{
    server s = {chosen, g, {chosen, stop_fd, {PTHREAD_MUTEX_INITIALIZER}}};
    dt_status status;
    while ((status = take_turn(&s, listener, stop_fd, error)) == DT_OK)
        continue;
    for (size_t i = 0; i < s.count; i++)
        end_visit(&s.visits[i]);
    if (status != DT_END)
        raise(SIGTERM); /* the viewers' threads end when a stop is asked for */
    audience_dismiss(&s.audience);
    return status == DT_END ? DT_OK : status;
}
