/* What clients ask of a ground service: each is checked, then handled. */
#include "services/ground/internal.h"

#include "util/text.h"

#include <sys/stat.h>

#define MAX_SAVED_BYTES ((size_t)1 << 36)

static dt_status malformed(dt_request *request)
{
    return dt_fail(&request->error, DT_INVALID, "the request is malformed");
}

/* The samples go straight into the client's mailbox. */
static dt_status query(dt_ground *ground, dt_request *request)
{
    const dt_query_head *head = (const void *)dt_get(&request->body, sizeof *head);
    if (!head || request->body.left % sizeof(dt_query_output) != 0 ||
        request->body.left / sizeof(dt_query_output) != head->output_count)
        return malformed(request);
    const dt_query_output *wanted = (const void *)request->body.at;
    uint64_t samples = (uint64_t)head->area.rows * head->area.columns;
    if (samples > request->reply.capacity / sizeof(float)) {
        request->reply.failed = true;
        return DT_OK;
    }

    dt_buffer_clear(&ground->outputs);
    for (size_t i = 0; i < head->output_count; i++) {
        dtdb_output output = {.layer = wanted[i].layer, .part = wanted[i].part};
        output.origin = wanted[i].origin;
        size_t stride;
        for (unsigned plane = 0; plane < DT_OUTPUT_PLANES; plane++)
            if (wanted[i].planes >> plane & 1)
                *dt_output_plane(&output, plane, &stride) =
                    dt_buffer_extend(&request->reply, samples * sizeof(float));
        if (wanted[i].planes != 0)
            dt_put(&ground->outputs, &output, sizeof output);
    }
    if (ground->outputs.failed)
        return dt_fail_memory(&request->error);
    if (request->reply.failed)
        return DT_OK;
    return dtdb_query(ground->db, &head->area, (const void *)ground->outputs.data,
                      ground->outputs.size / sizeof(dtdb_output), &request->error);
}

static dt_status write_update(dt_ground *ground, dt_request *request)
{
    dt_reader *body = &request->body;
    dt_author author = {.request_id = dt_get_u64(body), .asker = request->session};
    author.event_key = dt_get_u64(body);
    uint64_t unchanged_since = dt_get_u64(body);
    dt_get_string(body, author.cause, sizeof author.cause);
    dt_text_copy(author.program, sizeof author.program, dt_session_name(request->session));
    if (body->failed || author.request_id == 0 || request->channel != DT_UPDATE)
        return malformed(request);
    DT_TRY(dt_update_get(body, false, &ground->decoded, &request->error));
    ground->decoded.update.unchanged_since = unchanged_since;
    const char *role = ground->kind->writing_role;
    if (role && ground->decoded.update.patch_count > 0 &&
        !dt_claims_holds(ground, request->session, role))
        return dt_fail(&request->error, DT_CONFLICT,
                       "only the holder of the role \"%s\" may write these layers", role);

    dt_outcome outcome;
    DT_TRY(dt_replica_write(ground->replica, dt_moment_now(), &ground->decoded.update, &author,
                            &outcome, &request->error));
    request->deferred = outcome == DT_FORWARDED;
    dt_put_u8(&request->reply, outcome == DT_REPEATED);
    return DT_OK;
}

void dt_ground_answered(void *ground, void *session, dt_status status, bool repeated,
                        const dt_error *error)
{
    (void)ground;
    dt_session_answer(session, DT_UPDATE, status, &(uint8_t){repeated}, 1, error);
}

static dt_status claim_or_release(dt_ground *ground, dt_request *request)
{
    char role[DT_LABEL_BYTES];
    dt_get_string(&request->body, role, sizeof role);
    if (!dt_reader_done(&request->body) || role[0] == '\0')
        return dt_fail(&request->error, DT_INVALID, "a role's name has 1 to %d bytes",
                       DT_LABEL_BYTES - 1);
    bool held = false;
    if (request->type == DT_ASK_ROLE_CLAIM)
        DT_TRY(dt_claims_add(ground, request->session, role, &held, &request->error));
    else
        dt_claims_release(ground, request->session, role);
    dt_put_u8(&request->reply, held);
    return DT_OK;
}

static dt_status reset(dt_ground *ground, bool keep, dt_buffer *file, dt_error *error)
{
    if (keep)
        DT_TRY(dt_replica_save(ground->replica, file, error));
    return dt_replica_restart(ground->replica, dt_moment_now(), keep ? file : NULL, error);
}

static dt_status save(dt_ground *ground, const char *path, dt_buffer *file, dt_error *error)
{
    DT_TRY(dt_replica_save(ground->replica, file, error));
    dt_outfile out;
    DT_TRY(dt_outfile_open(&out, path, error));
    fwrite(file->data, 1, file->size, out.stream);
    return dt_outfile_close_durably(&out, DT_OK, error);
}

static dt_status restore(dt_ground *ground, const char *path, dt_buffer *file, dt_error *error)
{
    DT_TRY(dt_file_read(path, MAX_SAVED_BYTES, file, error));
    dt_status status = dt_replica_restart(ground->replica, dt_moment_now(), file, error);
    if (status != DT_OK)
        dt_error_prefix(error, "cannot restore %s: ", path);
    return status;
}

/* A pipe or a device could hold the whole service up. */
static dt_status get_path(dt_request *request, char path[DT_PATH_BYTES])
{
    dt_get_string(&request->body, path, DT_PATH_BYTES);
    if (!dt_reader_done(&request->body) || path[0] != '/')
        return malformed(request);
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return dt_fail(&request->error, DT_INVALID, "%s is not a plain file", path);
    return DT_OK;
}

static dt_status handle_whole_ground(dt_ground *ground, dt_request *request, dt_buffer *file)
{
    if (request->type == DT_ASK_RESET) {
        bool keep = dt_get_u8(&request->body);
        return dt_reader_done(&request->body) ? reset(ground, keep, file, &request->error)
                                              : malformed(request);
    }
    char path[DT_PATH_BYTES];
    DT_TRY(get_path(request, path));
    return (request->type == DT_ASK_SAVE ? save : restore)(ground, path, file, &request->error);
}

static dt_status dispatch(dt_ground *ground, dt_request *request)
{
    switch (request->type) {
    case DT_ASK_QUERY:
        return query(ground, request);
    case DT_ASK_WRITE:
        return write_update(ground, request);
    case DT_ASK_SUBSCRIBE:
        return dt_hey_yous_subscribe(ground, request->session, dt_get_u8(&request->body),
                                     &request->error);
    case DT_ASK_ROLE_CLAIM:
    case DT_ASK_ROLE_RELEASE:
        return claim_or_release(ground, request);
    case DT_ASK_RESET:
    case DT_ASK_SAVE:
    case DT_ASK_RESTORE: {
        dt_buffer file = {0};
        dt_status status = handle_whole_ground(ground, request, &file);
        dt_buffer_free(&file);
        return status;
    }
    default:
        return malformed(request);
    }
}

dt_status dt_ground_request(void *context, dt_request *request)
{
    dt_ground *ground = context;
    dt_status status = dispatch(ground, request);
    dt_service_tick_by(ground->service, dt_replica_due_ns(ground->replica));
    return status;
}
