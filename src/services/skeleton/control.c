/* The control channel's requests that are the same for every service: status and counters. */
#include "services/skeleton/internal.h"

#include "util/text.h"

#include <unistd.h>

static dt_counter *counter_named(dt_session *session, const char *name)
{
    for (size_t i = 0; i < session->counter_count; i++)
        if (strcmp(session->counters[i].name, name) == 0)
            return &session->counters[i];
    if (session->counter_count > DT_MAX_COUNTERS)
        return &session->counters[DT_MAX_COUNTERS];
    dt_counter *added = &session->counters[session->counter_count++];
    dt_text_copy(added->name, sizeof added->name,
                 session->counter_count > DT_MAX_COUNTERS ? "others" : name);
    return added;
}

static dt_status count(dt_request *request)
{
    char name[DT_NAME_BYTES];
    dt_get_string(&request->body, name, sizeof name);
    uint64_t amount = dt_get_u64(&request->body);
    if (!dt_reader_done(&request->body) || name[0] == '\0')
        return dt_fail(&request->error, DT_INVALID, "a counter's name has 1 to %d bytes",
                       DT_NAME_BYTES - 1);
    counter_named(request->session, name)->count += amount;
    return DT_OK;
}

static void put_client(dt_json_writer *json, const dt_session *session)
{
    dt_json_begin_object(json, NULL);
    dt_json_put_text(json, "name", session->name);
    dt_json_put_real(json, "pid", session->pid);
    dt_json_put_bool(json, "behind", session->starved);
    dt_json_begin_object(json, "counters");
    for (size_t i = 0; i < session->counter_count; i++)
        dt_json_put_count(json, session->counters[i].name, session->counters[i].count);
    dt_json_end_object(json);
    dt_json_end_object(json);
}

static dt_status report_status(dt_service *service, dt_request *request)
{
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "service", service->kind->program);
    dt_json_put_real(&json, "pid", getpid());
    dt_json_put_real(&json, "key", service->keys.control_key);
    dt_json_begin_object(&json, "requests");
    dt_json_put_count(&json, "served", service->counts.served);
    dt_json_put_count(&json, "refused", service->counts.refused);
    dt_json_put_count(&json, "log_ons", service->counts.log_ons);
    dt_json_put_count(&json, "clients_died", service->counts.clients_died);
    dt_json_end_object(&json);
    dt_json_begin_array(&json, "clients");
    for (dt_session *s = NULL; (s = dt_service_next_session(service, s));)
        put_client(&json, s);
    dt_json_end_array(&json);
    if (service->kind->status)
        service->kind->status(service->kind->state, &json);
    dt_json_end_object(&json);

    dt_status status = json.text.failed ? dt_fail_memory(&request->error) : DT_OK;
    dt_put(&request->reply, json.text.data, json.text.size);
    dt_buffer_free(&json.text);
    return status;
}

dt_status dt_common_request(dt_service *service, dt_request *request)
{
    switch (request->type) {
    case DT_ASK_STATUS:
        return report_status(service, request);
    case DT_ASK_COUNT:
        return count(request);
    default:
        return dt_fail(&request->error, DT_INVALID, "there is no request of type %u",
                       (unsigned)request->type);
    }
}
