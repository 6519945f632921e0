/* Clients: logging on and off, their mailboxes, and their news. */
#include "services/skeleton/internal.h"

#include "util/log.h"
#include "util/os_sem.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define PAGE 4096

/* A request's copy that grew past this gives its memory back. */
#define KEPT_COPY_BYTES ((size_t)1 << 20)

static dt_channels *channels_of(const dt_session *session)
{
    return session->segment.memory;
}

static void wake_asker(dt_service *service, unsigned slot)
{
    if (atomic_exchange(&service->control->slots[slot].asleep, 0))
        dt_bell_ring(service->keys.semaphores_id, DT_SEM_ANSWER_BELL(slot));
}

static void close_session(dt_service *service, unsigned slot)
{
    dt_session *session = service->sessions[slot];
    if (!session)
        return;
    service->sessions[slot] = NULL;
    service->session_count--;
    if (service->kind->logged_off)
        service->kind->logged_off(service->kind->state, session);
    dt_segment_remove(&session->segment);
    free(session);
}

static void lay_out(dt_session *session, size_t channel_bytes, size_t news_bytes)
{
    dt_channels *channels = channels_of(session);
    uint8_t *start = session->segment.memory;
    channels->news_offset = PAGE;
    channels->news_capacity = news_bytes;
    channels->news.asleep = 1;
    session->news = (dt_ring){&channels->news, start + PAGE, news_bytes, 0};

    size_t offset = PAGE + news_bytes;
    for (int i = 0; i < DT_CHANNELS; i++) {
        size_t capacity = i == DT_CONTROL ? DT_CONTROL_BYTES : channel_bytes;
        channels->mailboxes[i].offset = offset;
        channels->mailboxes[i].capacity = capacity;
        session->inboxes[i] = (dt_inbox){.body = start + offset, .capacity = capacity};
        offset += capacity;
    }
}

static dt_status open_session(dt_service *service, unsigned slot, dt_error *error)
{
    dt_slot *asking = &service->control->slots[slot];
    uint64_t wanted = *(volatile uint64_t *)&asking->channel_bytes;
    if (wanted < DT_MIN_CHANNEL_BYTES || wanted > DT_MAX_CHANNEL_BYTES)
        return dt_fail(error, DT_INVALID, "channel_bytes is %" PRIu64 "; it runs from %zu to %zu",
                       wanted, DT_MIN_CHANNEL_BYTES, DT_MAX_CHANNEL_BYTES);
    size_t channel_bytes = (wanted + PAGE - 1) / PAGE * PAGE;

    dt_session *session = calloc(1, sizeof *session + service->kind->session_bytes);
    if (!session)
        return dt_fail_memory(error);
    size_t bytes = PAGE + service->kind->news_bytes + DT_CONTROL_BYTES + 2 * channel_bytes;
    dt_status status =
        dt_keys_make_segment(&service->keys, 1 + slot, bytes, true, &session->segment, error);
    if (status != DT_OK) {
        free(session);
        return status;
    }
    session->service = service;
    session->slot = slot;
    session->pid = asking->pid;
    memcpy(session->name, asking->name, sizeof session->name - 1);
    lay_out(session, channel_bytes, service->kind->news_bytes);
    asking->channel_id = session->segment.id;

    service->sessions[slot] = session;
    service->counts.log_ons++;
    if (service->session_count++ == 0)
        dt_waker_wake(&service->waker); /* there is now someone to tend */
    return DT_OK;
}

static void follow_ticket(dt_service *service, unsigned slot)
{
    dt_slot *asking = &service->control->slots[slot];
    uint64_t ticket = asking->ticket;
    if (ticket == service->tickets[slot])
        return;
    service->tickets[slot] = ticket;
    close_session(service, slot);
    if (ticket == 0)
        return;

    dt_error error;
    dt_status status = open_session(service, slot, &error);
    if (status != DT_OK)
        dt_text_copy(asking->refusal, sizeof asking->refusal, error.message);
    asking->status = status;
    asking->answered = ticket;
    wake_asker(service, slot);
}

static void finish_answer(dt_session *session, dt_channel channel, dt_status status, size_t size,
                          const dt_error *error)
{
    dt_mailbox *mailbox = &channels_of(session)->mailboxes[channel];
    if (status != DT_OK)
        dt_text_copy(mailbox->error.message, sizeof mailbox->error.message, error->message);
    mailbox->status = status;
    mailbox->size = size;
    mailbox->answered = session->inboxes[channel].taken;
    session->inboxes[channel].deferred = false;
    session->service->counts.served++;
    session->service->counts.refused += status > DT_END;
    wake_asker(session->service, session->slot);
}

void dt_session_answer(dt_session *session, dt_channel channel, dt_status status, const void *reply,
                       size_t size, const dt_error *error)
{
    assert(session->inboxes[channel].deferred && size <= DT_MIN_CHANNEL_BYTES);
    if (size > 0)
        memcpy(session->inboxes[channel].body, reply, size);
    finish_answer(session, channel, status, size, error);
}

static dt_status handle(dt_service *service, dt_request *request, uint64_t size)
{
    dt_buffer *copy = &service->request_copy;
    if (size > request->reply.capacity)
        return dt_fail(&request->error, DT_INVALID, "the request is larger than its channel");
    dt_buffer_clear(copy);
    if (!dt_buffer_reserve(copy, size))
        return dt_fail_memory(&request->error);
    dt_put(copy, request->reply.data, size);
    request->body = dt_reader_over(copy->data, size);

    dt_status status = request->type < DT_ASK_SERVICE
                           ? dt_common_request(service, request)
                           : service->kind->request(service->kind->state, request);
    if (copy->capacity > KEPT_COPY_BYTES)
        dt_buffer_free(copy);
    if (request->reply.failed && status <= DT_END)
        return dt_fail(&request->error, DT_FULL,
                       "the answer is larger than the channel's %zu bytes; ask for less, or log on "
                       "with more channel_bytes",
                       request->reply.capacity);
    return status;
}

static void serve_mailbox(dt_session *session, dt_channel channel)
{
    dt_mailbox *mailbox = &channels_of(session)->mailboxes[channel];
    dt_inbox *inbox = &session->inboxes[channel];
    uint64_t asked = mailbox->asked;
    if (asked == inbox->taken || inbox->deferred)
        return;
    inbox->taken = asked;

    dt_request request; /* no initialiser: it would clear the whole message */
    request.session = session;
    request.channel = channel;
    request.type = *(volatile uint32_t *)&mailbox->type;
    request.reply = dt_buffer_over(inbox->body, inbox->capacity);
    request.error.message[0] = '\0';
    request.deferred = false;
    dt_status status = handle(session->service, &request, *(volatile uint64_t *)&mailbox->size);
    if (request.deferred)
        inbox->deferred = true;
    else
        finish_answer(session, channel, status, request.reply.size, &request.error);
}

static void feed_if_starved(dt_session *session)
{
    const dt_service_kind *kind = session->service->kind;
    if (!session->starved || dt_session_room(session) < session->news.capacity / 2)
        return;
    session->starved = false;
    if (kind->caught_up)
        kind->caught_up(kind->state, session);
}

void dt_slot_serve(dt_service *service, unsigned slot)
{
    if (slot >= (unsigned)service->max_clients)
        return;
    follow_ticket(service, slot);
    dt_session *session = service->sessions[slot];
    if (!session)
        return;
    for (dt_channel channel = 0; channel < DT_CHANNELS; channel++)
        serve_mailbox(session, channel);
    feed_if_starved(session);
}

void dt_sessions_tend(dt_service *service)
{
    unsigned short values[DT_SEM_COUNT] = {0};
    if (!dt_sem_values(service->keys.semaphores_id, values))
        return;
    for (dt_session *s = dt_service_next_session(service, NULL), *next; s; s = next) {
        next = dt_service_next_session(service, s);
        if (values[DT_SEM_SLOT_TOKEN(s->slot)] > 0) {
            feed_if_starved(s);
            continue;
        }
        if (service->control->slots[s->slot].ticket != 0) {
            dt_log("%s (process %ld) ended without logging off", s->name, (long)s->pid);
            service->counts.clients_died++;
        }
        close_session(service, s->slot);
    }
}

void dt_sessions_close(dt_service *service)
{
    for (unsigned slot = 0; slot < DT_MAX_CLIENTS; slot++)
        close_session(service, slot);
}

dt_session *dt_service_next_session(dt_service *service, dt_session *after)
{
    for (int slot = after ? (int)after->slot + 1 : 0; slot < service->max_clients; slot++)
        if (service->sessions[slot])
            return service->sessions[slot];
    return NULL;
}

void *dt_session_data(dt_session *session)
{
    return session->data;
}

const char *dt_session_name(const dt_session *session)
{
    return session->name;
}

size_t dt_session_room(const dt_session *session)
{
    return dt_ring_room(&session->news);
}

bool dt_session_post(dt_session *session, uint32_t type, const void *news, size_t size)
{
    dt_ring_state *ring = session->news.state;
    if (!dt_ring_put(&session->news, type, news, size)) {
        session->starved = true;
        ring->starved = 1;
        return false;
    }
    if (ring->asleep && atomic_exchange(&ring->asleep, 0))
        session->service->to_wake[session->slot / 64] |= UINT64_C(1) << session->slot % 64;
    return true;
}

void dt_sessions_wake(dt_service *service)
{
    for (unsigned word = 0; word < DT_MAX_CLIENTS / 64; word++)
        for (uint64_t *bits = &service->to_wake[word]; *bits; *bits &= *bits - 1)
            dt_bell_ring(service->keys.semaphores_id,
                         DT_SEM_NEWS_BELL(64 * word + (unsigned)__builtin_ctzll(*bits)));
}
