/* Requests, answers and news on a connection, and the calls of client.h that need no more. */
#include "services/client/connection_state.h"

#include "util/clock.h"
#include "util/os_sem.h"
#include "util/text.h"

#include <poll.h>
#include <stdlib.h>

#define MAX_WAITED_CLIENTS 64

static dt_status service_gone(const dt_client *client, dt_error *error)
{
    return dt_fail(error, DT_GONE, "service gone: the %s under key 0x%x has stopped",
                   client->service->title, (unsigned)client->key);
}

static dt_mailbox *mailbox_of(const dt_client *client, dt_channel channel)
{
    return &((dt_channels *)client->channels.memory)->mailboxes[channel];
}

static uint8_t *body_of(const dt_client *client, dt_channel channel)
{
    return (uint8_t *)client->channels.memory + mailbox_of(client, channel)->offset;
}

void dt_connection_ring(dt_client *client)
{
    dt_control *control = client->control.memory;
    control->pending[client->slot / 64] |= UINT64_C(1) << client->slot % 64;
    if (control->asleep)
        dt_bell_ring(client->semaphores_id, DT_SEM_DAEMON_BELL);
}

dt_status dt_connection_await(dt_client *client, const _Atomic uint64_t *word, uint64_t value,
                              int timeout_ms, dt_error *error)
{
    if (*word == value)
        return DT_OK;
    dt_slot *slot = &((dt_control *)client->control.memory)->slots[client->slot];
    int64_t deadline_ns = dt_clock_ns() + timeout_ms * DT_MS;
    while (!client->gone) {
        slot->asleep = 1;
        if (*word == value)
            return DT_OK;
        dt_status woken =
            dt_bell_wait(client->semaphores_id, DT_SEM_ANSWER_BELL(client->slot), deadline_ns);
        if (*word == value)
            return DT_OK;
        if (!dt_connection_check_gone(client) && woken != DT_OK)
            return dt_fail(error, DT_TIMEOUT, "the %s did not answer within %d ms",
                           client->service->title, timeout_ms);
    }
    return service_gone(client, error);
}

dt_status dt_connection_wait(dt_client *client, dt_channel channel, int at_least_ms,
                             dt_error *error)
{
    const dt_mailbox *mailbox = mailbox_of(client, channel);
    int timeout_ms = at_least_ms > client->timeout_ms ? at_least_ms : client->timeout_ms;
    return dt_connection_await(client, &mailbox->answered, mailbox->asked, timeout_ms, error);
}

dt_status dt_connection_begin(dt_client *client, dt_channel channel, dt_buffer *body,
                              dt_error *error)
{
    if (client->gone)
        return service_gone(client, error);
    DT_TRY(dt_connection_wait(client, channel, 0, error));
    *body = dt_buffer_over(body_of(client, channel), mailbox_of(client, channel)->capacity);
    return DT_OK;
}

dt_status dt_connection_send(dt_client *client, dt_channel channel, uint32_t type,
                             const dt_buffer *body, dt_error *error)
{
    if (body->failed)
        return dt_fail(error, DT_FULL,
                       "the request is larger than the channel's %zu bytes; send less at a time, "
                       "or log on with more channel_bytes",
                       body->capacity);
    dt_mailbox *mailbox = mailbox_of(client, channel);
    mailbox->type = type;
    mailbox->size = body->size;
    mailbox->asked++;
    dt_connection_ring(client);
    return DT_OK;
}

dt_status dt_connection_read(dt_client *client, dt_channel channel, dt_reader *reply,
                             dt_error *error)
{
    const dt_mailbox *mailbox = mailbox_of(client, channel);
    if (mailbox->answered != mailbox->asked)
        return dt_fail(error, DT_INVALID, "the answer has not come yet; wait before you read");
    if (reply)
        *reply = dt_reader_over(body_of(client, channel), mailbox->size);
    if (mailbox->status != DT_OK && error)
        dt_text_copy(error->message, sizeof error->message, mailbox->error.message);
    return (dt_status)mailbox->status;
}

dt_status dt_connection_finish(dt_client *client, dt_channel channel, uint32_t type,
                               const dt_buffer *body, dt_reader *reply, dt_error *error)
{
    DT_TRY(dt_connection_send(client, channel, type, body, error));
    DT_TRY(dt_connection_wait(client, channel, 0, error));
    return dt_connection_read(client, channel, reply, error);
}

dt_status dt_connection_call(dt_client *client, dt_channel channel, uint32_t type, const void *body,
                             size_t size, dt_reader *reply, dt_error *error)
{
    dt_buffer request;
    DT_TRY(dt_connection_begin(client, channel, &request, error));
    dt_put(&request, body, size);
    return dt_connection_finish(client, channel, type, &request, reply, error);
}

dt_status dt_connection_news(dt_client *client, uint32_t *type, void *news, size_t *size,
                             dt_error *error)
{
    dt_ring *ring = &client->news;
    if (!dt_ring_has_news(ring)) {
        dt_waker_quiet(&client->waker);
        ring->state->asleep = 1;
        if (atomic_exchange(&ring->state->starved, 0))
            dt_connection_ring(client);
        /* News that came before `asleep` was set rang no bell, and a death must stay in sight. */
        if (client->gone || dt_ring_has_news(ring))
            dt_waker_wake(&client->waker);
    }
    dt_status status = dt_ring_take(ring, type, news, size);
    if (status == DT_DAMAGED)
        return dt_fail(error, status, "the %s's news is damaged; log on again",
                       client->service->title);
    return status == DT_END && client->gone ? service_gone(client, error) : status;
}

int dt_client_fd(const dt_client *client)
{
    return client->waker.fd;
}

dt_status dt_client_wait(dt_client *const *clients, size_t count, int timeout_ms, dt_error *error)
{
    if (count > MAX_WAITED_CLIENTS || timeout_ms < 0)
        return dt_fail(error, DT_INVALID, "wait on at most %d clients, for 0 ms or more",
                       MAX_WAITED_CLIENTS);
    struct pollfd polled[MAX_WAITED_CLIENTS];
    for (size_t i = 0; i < count; i++) {
        if (clients[i] && dt_ring_has_news(&clients[i]->news))
            timeout_ms = 0;
        polled[i] = (struct pollfd){.fd = clients[i] ? clients[i]->waker.fd : -1, .events = POLLIN};
    }
    bool news = poll(polled, count, timeout_ms) > 0;
    for (size_t i = 0; i < count; i++) {
        /* A bell with no news behind it may be the service's death, not yet looked into. */
        if (clients[i] && polled[i].revents && !dt_ring_has_news(&clients[i]->news))
            dt_connection_check_gone(clients[i]);
        if (clients[i] && clients[i]->gone)
            return service_gone(clients[i], error);
        news |= clients[i] && dt_ring_has_news(&clients[i]->news);
    }
    return news ? DT_OK : dt_fail(error, DT_TIMEOUT, "no news came in time");
}

dt_status dt_client_status(dt_client *client, char **json, dt_error *error)
{
    dt_reader reply;
    DT_TRY(dt_connection_call(client, DT_CONTROL, DT_ASK_STATUS, NULL, 0, &reply, error));
    *json = strndup((const char *)reply.at, reply.left);
    return *json ? DT_OK : dt_fail_memory(error);
}

dt_status dt_client_count(dt_client *client, const char *name, uint64_t amount, dt_error *error)
{
    dt_buffer body;
    DT_TRY(dt_connection_begin(client, DT_CONTROL, &body, error));
    dt_put_string(&body, name);
    dt_put_u64(&body, amount);
    return dt_connection_finish(client, DT_CONTROL, DT_ASK_COUNT, &body, NULL, error);
}
