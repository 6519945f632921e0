/* Finding a service, logging on, and logging off. */
#include "services/client/connection_state.h"

#include "util/clock.h"
#include "util/config.h"
#include "util/hash.h"
#include "util/os_sem.h"
#include "util/site_identity.h"
#include "util/text.h"
#include "util/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <unistd.h>

dt_logon dt_logon_default(const char *name)
{
    return (dt_logon){.name = name, .timeout_ms = 10000, .channel_bytes = (size_t)16 << 20};
}

static dt_status find_key(const dt_logon *logon, const dt_service_name *service, int32_t *key,
                          dt_error *error)
{
    *key = logon->key && !logon->site ? logon->key : service->usual_key;
    if (!logon->site)
        return DT_OK;
    char path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, logon->site, service->config_file, error));
    const dt_field fields[] = {{"controlShmkey", .parse = dt_config_parse_key, .context = key},
                               {0}};
    dt_config config = {
        .path = path, .heading = service->heading, .fields = fields, .skip_unknown = true};
    dt_status status = dt_config_read(&config, error);
    if (status == DT_NOT_FOUND)
        return dt_fail(error, status, "%s is not a site: it has no %s; `dtctl init` makes one",
                       logon->site, service->config_file);
    return status;
}

/* Returns DT_GONE, with no message, unless a daemon is ready under the key. */
static dt_status attach_control(dt_client *client, dt_error *error)
{
    const char *title = client->service->title;
    unsigned key = (unsigned)client->key;
    int id = shmget(client->key, 0, 0);
    dt_status status = id < 0 ? DT_GONE : dt_segment_attach(&client->control, id, false, error);
    if (status == DT_SYSTEM && errno == EACCES)
        return dt_fail(error, status,
                       "the %s under key 0x%x is another user's; run as that user, or join the "
                       "group that its ipcGroup setting names",
                       title, key);
    DT_TRY(status);
    if (!dt_segment_is_stamped(&client->control, client->key))
        return DT_GONE;

    const dt_control *control = client->control.memory;
    if (control->stamp.format != DT_CHANNEL_FORMAT)
        return dt_fail(error, DT_UNSUPPORTED,
                       "the %s under key 0x%x has channels of format %u, and this program of "
                       "format %d; use the library of the service's own release",
                       title, key, (unsigned)control->stamp.format, DT_CHANNEL_FORMAT);
    if (client->control.bytes < sizeof *control || control->ready != 1)
        return DT_GONE;
    client->semaphores_id = control->semaphores_id;
    if (semget(client->key, 0, 0) != client->semaphores_id ||
        !dt_token_is_held(client->semaphores_id, DT_SEM_DAEMON_TOKEN))
        return DT_GONE;
    if (strncmp(control->program, client->service->program, sizeof control->program) != 0)
        return dt_fail(error, DT_INVALID, "key 0x%x is that of %.31s, not of the %s", key,
                       control->program, title);
    return DT_OK;
}

/* A copy of a site has its original's keys. Returns DT_GONE if the daemon under them was not
 * started in the copy itself. */
static dt_status check_site(const dt_client *client, const char *site, dt_error *error)
{
    dt_site_identity identity;
    DT_TRY(dt_site_identity_read(site, &identity, error));
    const dt_control *control = client->control.memory;
    return identity.is_elsewhere && control->folder != dt_folder_number(site) ? DT_GONE : DT_OK;
}

static dt_status take_slot(dt_client *client, dt_error *error)
{
    const dt_control *control = client->control.memory;
    unsigned short held[DT_SEM_COUNT] = {0}; /* one call, in place of a try at each that is held */
    dt_sem_values(client->semaphores_id, held);
    for (unsigned slot = 0; slot < control->max_clients && slot < DT_MAX_CLIENTS; slot++) {
        if (held[DT_SEM_SLOT_TOKEN(slot)])
            continue;
        dt_status status = dt_token_take(client->semaphores_id, DT_SEM_SLOT_TOKEN(slot));
        if (status == DT_OK)
            client->slot = (int)slot;
        if (status == DT_SYSTEM)
            return dt_fail_errno(error, "cannot use the %s's semaphores", client->service->title);
        if (status != DT_CONFLICT)
            return status;
    }
    return dt_fail(error, DT_FULL, "the %s has %u clients already; raise maxClients in %s",
                   client->service->title, (unsigned)control->max_clients,
                   client->service->config_file);
}

static dt_slot *slot_of(const dt_client *client)
{
    return &((dt_control *)client->control.memory)->slots[client->slot];
}

static dt_status ask_to_log_on(dt_client *client, const dt_logon *logon, dt_error *error)
{
    dt_slot *slot = slot_of(client);
    dt_text_copy(slot->name, sizeof slot->name, logon->name ? logon->name : "client");
    slot->pid = getpid();
    slot->channel_bytes = logon->channel_bytes;
    uint64_t ticket = dt_random_id();
    slot->ticket = ticket;
    dt_connection_ring(client);
    DT_TRY(dt_connection_await(client, &slot->answered, ticket, client->timeout_ms, error));
    if (slot->status != DT_OK)
        return dt_fail(error, (dt_status)slot->status, "the %s refused the log-on: %.279s",
                       client->service->title, slot->refusal);
    return DT_OK;
}

static dt_status attach_channels(dt_client *client, dt_error *error)
{
    const dt_control *control = client->control.memory;
    DT_TRY(dt_segment_attach(&client->channels, slot_of(client)->channel_id, false, error));
    if (control->shared_id >= 0)
        DT_TRY(dt_segment_attach(&client->shared, control->shared_id, true, error));
    if (!dt_segment_is_stamped(&client->channels, client->key) ||
        (client->shared.memory && !dt_segment_is_stamped(&client->shared, client->key)))
        return DT_GONE; /* the ids have been used again */

    dt_channels *channels = client->channels.memory;
    client->news = (dt_ring){&channels->news, (uint8_t *)channels + channels->news_offset,
                             channels->news_capacity, 0};
    return DT_OK;
}

static void *listen_for_news(void *context)
{
    dt_client *client = context;
    while (!client->closing && !dt_connection_check_gone(client))
        if (dt_bell_wait(client->semaphores_id, DT_SEM_NEWS_BELL(client->slot),
                         dt_clock_ns() + 60 * DT_SECOND) == DT_OK)
            dt_waker_wake(&client->waker);
    return NULL;
}

static dt_status connect_once(dt_client *client, const dt_logon *logon, dt_error *error)
{
    DT_TRY(attach_control(client, error));
    if (logon->site)
        DT_TRY(check_site(client, logon->site, error));
    DT_TRY(dt_waker_open(&client->waker, error));
    DT_TRY(take_slot(client, error));
    DT_TRY(ask_to_log_on(client, logon, error));
    DT_TRY(attach_channels(client, error));
    DT_TRY(dt_thread_start(&client->listener, listen_for_news, client, error));
    client->listening = true;
    return DT_OK;
}

static void disconnect(dt_client *client)
{
    if (client->listening) {
        client->closing = true;
        dt_bell_ring(client->semaphores_id, DT_SEM_NEWS_BELL(client->slot));
        pthread_join(client->listener, NULL);
    }
    if (client->slot >= 0) {
        slot_of(client)->ticket = 0;
        dt_connection_ring(client);
        dt_token_give(client->semaphores_id, DT_SEM_SLOT_TOKEN(client->slot));
    }
    dt_waker_close(&client->waker);
    dt_segment_detach(&client->shared);
    dt_segment_detach(&client->channels);
    dt_segment_detach(&client->control);
}

static dt_status not_running(const dt_logon *logon, const dt_client *client, dt_error *error)
{
    if (logon->site)
        return dt_fail(error, DT_GONE, "the %s of %s is not running; start it with `dtctl up %s`",
                       client->service->title, logon->site, logon->site);
    return dt_fail(error, DT_GONE, "no %s under key 0x%x; start %s first, or pass --site",
                   client->service->title, (unsigned)client->key, client->service->program);
}

dt_status dt_connection_open(const dt_logon *logon, const dt_service_name *service,
                             dt_client **client, dt_error *error)
{
    *client = NULL;
    if (logon->timeout_ms <= 0)
        return dt_fail(error, DT_INVALID,
                       "timeout_ms must be above 0; start from dt_logon_default");
    int32_t key;
    DT_TRY(find_key(logon, service, &key, error));
    dt_client *made = malloc(sizeof *made);
    if (!made)
        return dt_fail_memory(error);

    int64_t deadline_ns = dt_clock_ns() + logon->start_wait_ms * DT_MS;
    dt_error failure;
    dt_status status;
    for (;; dt_clock_sleep(5 * DT_MS)) {
        *made = (dt_client){.service = service,
                            .key = key,
                            .timeout_ms = logon->timeout_ms,
                            .slot = -1,
                            .waker = DT_NO_WAKER};
        status = connect_once(made, logon, &failure);
        if (status == DT_OK) {
            *client = made;
            return DT_OK;
        }
        disconnect(made);
        if (status != DT_GONE || dt_clock_ns() >= deadline_ns)
            break;
    }
    status = status == DT_GONE ? not_running(logon, made, error)
                               : dt_fail(error, status, "%s", failure.message);
    free(made);
    return status;
}

void dt_connection_close(dt_client *client)
{
    if (client)
        disconnect(client);
    free(client);
}

const void *dt_connection_shared(const dt_client *client, size_t *bytes)
{
    if (!client->shared.memory)
        return NULL;
    *bytes = client->shared.bytes - sizeof(dt_stamp);
    return (const dt_stamp *)client->shared.memory + 1;
}

void dt_connection_on_gone(dt_client *client, void (*gone)(void *), void *context)
{
    client->on_gone_context = context;
    client->on_gone = gone;
    if (client->gone)
        gone(context);
}

bool dt_connection_check_gone(dt_client *client)
{
    if (dt_token_is_held(client->semaphores_id, DT_SEM_DAEMON_TOKEN))
        return false;
    client->gone = true;
    void (*gone)(void *) = client->on_gone;
    if (gone)
        gone(client->on_gone_context);
    dt_waker_wake(&client->waker);
    /* The death's own ring may have been taken for that of the daemon's last answer. */
    dt_bell_ring(client->semaphores_id, DT_SEM_ANSWER_BELL(client->slot));
    return true;
}
