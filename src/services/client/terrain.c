#include <dt/fluid.h>
#include <dt/terrain.h>

#include "dtdb/edits.h"
#include "services/channel/ground_protocol.h"
#include "services/channel/update_codec.h"
#include "services/client/connection.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

#include <stdlib.h>

/* Saving or replacing a large ground takes longer than anything else that is asked. */
#define WHOLE_GROUND_TIMEOUT_MS 300000

struct dt_terrain {
    dt_client *client;
    dtdb *ground;
    uint64_t request_ids; /* the state of a generator */

    /* The query that was asserted last. */
    dtdb_output *outputs;
    size_t output_count, output_capacity;
    uint64_t samples;
    bool asserted;
};

static const dt_service_name terrain_service = {"terrainServ", "terrain service", "tserv.cfg",
                                                "TSERV_CONFIG_FILE", DT_TERRAIN_KEY};

static const dt_service_name fluid_service = {"fluidServ", "fluid service", "fserv.cfg",
                                              "FSERV_CONFIG_FILE", DT_FLUID_KEY};

static void abandon_ground(void *ground)
{
    dtdb_abandon(ground);
}

static dt_status log_on(const dt_logon *logon, const dt_service_name *service, dt_terrain **terrain,
                        dt_error *error)
{
    dt_terrain *made = calloc(1, sizeof *made);
    *terrain = NULL;
    if (!made)
        return dt_fail_memory(error);
    dt_status status = dt_connection_open(logon, service, &made->client, error);
    if (status == DT_OK) {
        size_t bytes = 0;
        const void *memory = dt_connection_shared(made->client, &bytes);
        status = dtdb_attach(memory, bytes, &made->ground, error);
    }
    if (status != DT_OK) {
        dt_terrain_log_off(made);
        return status;
    }
    dt_connection_on_gone(made->client, abandon_ground, made->ground);
    made->request_ids = dt_random_id();
    *terrain = made;
    return DT_OK;
}

dt_status dt_terrain_log_on(const dt_logon *logon, dt_terrain **terrain, dt_error *error)
{
    return log_on(logon, &terrain_service, terrain, error);
}

dt_status dt_fluid_log_on(const dt_logon *logon, dt_terrain **fluid, dt_error *error)
{
    return log_on(logon, &fluid_service, fluid, error);
}

void dt_terrain_log_off(dt_terrain *terrain)
{
    if (!terrain)
        return;
    dt_connection_close(terrain->client);
    dtdb_close(terrain->ground);
    free(terrain->outputs);
    free(terrain);
}

dt_client *dt_terrain_client(dt_terrain *terrain)
{
    return terrain ? terrain->client : NULL;
}

const dtdb *dt_terrain_ground(const dt_terrain *terrain)
{
    return terrain->ground;
}

dt_status dt_terrain_query_assert(dt_terrain *terrain, const dtdb_area *area,
                                  const dtdb_output *outputs, size_t output_count, dt_error *error)
{
    terrain->asserted = false;
    dt_buffer body;
    DT_TRY(dt_connection_begin(terrain->client, DT_QUERY, &body, error));
    dtdb_output *kept =
        dt_array_grow(terrain->outputs, &terrain->output_capacity, output_count, sizeof *kept);
    if (!kept)
        return dt_fail_memory(error);
    terrain->outputs = kept;
    terrain->output_count = output_count;
    terrain->samples = (uint64_t)area->rows * area->columns;

    dt_put(&body, &(dt_query_head){*area, output_count}, sizeof(dt_query_head));
    for (size_t i = 0; i < output_count; i++) {
        kept[i] = outputs[i];
        dt_query_output wanted = {kept[i].layer, kept[i].part, 0, kept[i].origin};
        size_t stride;
        for (unsigned plane = 0; plane < DT_OUTPUT_PLANES; plane++)
            wanted.planes |= (uint64_t)(*dt_output_plane(&kept[i], plane, &stride) != NULL)
                             << plane;
        dt_put(&body, &wanted, sizeof wanted);
    }
    DT_TRY(dt_connection_send(terrain->client, DT_QUERY, DT_ASK_QUERY, &body, error));
    terrain->asserted = true;
    return DT_OK;
}

dt_status dt_terrain_query_wait(dt_terrain *terrain, dt_error *error)
{
    return dt_connection_wait(terrain->client, DT_QUERY, 0, error);
}

static void spread(float *to, size_t stride, const float *plane, size_t samples)
{
    if (stride <= 1)
        memcpy(to, plane, samples * sizeof *to);
    else
        for (size_t i = 0; i < samples; i++)
            to[i * stride] = plane[i];
}

dt_status dt_terrain_query_read(dt_terrain *terrain, dt_error *error)
{
    if (!terrain->asserted)
        return dt_fail(error, DT_INVALID, "there is no query to read; assert one first");
    dt_reader reply;
    dt_status status = dt_connection_read(terrain->client, DT_QUERY, &reply, error);
    if (status != DT_OK && status != DT_OUTSIDE)
        return status;
    for (size_t i = 0; i < terrain->output_count; i++) {
        for (unsigned plane = 0; plane < DT_OUTPUT_PLANES; plane++) {
            size_t stride;
            float *to = *dt_output_plane(&terrain->outputs[i], plane, &stride);
            const void *from = to ? dt_get(&reply, terrain->samples * sizeof *to) : NULL;
            if (from)
                spread(to, stride, from, terrain->samples);
        }
    }
    return reply.failed ? dt_fail(error, DT_DAMAGED, "the service's answer is too short") : status;
}

dt_status dt_terrain_query(dt_terrain *terrain, const dtdb_area *area, const dtdb_output *outputs,
                           size_t output_count, dt_error *error)
{
    DT_TRY(dt_terrain_query_assert(terrain, area, outputs, output_count, error));
    DT_TRY(dt_terrain_query_wait(terrain, error));
    return dt_terrain_query_read(terrain, error);
}

dt_status dt_terrain_write(dt_terrain *terrain, const dtdb_update *update, dt_write *write,
                           dt_error *error)
{
    dt_write plain = {0};
    if (!write)
        write = &plain;
    while (write->request_id == 0)
        write->request_id = dt_random(&terrain->request_ids);
    write->repeated = false;
    char cause[DT_NAME_BYTES];
    dt_text_copy(cause, sizeof cause, write->cause ? write->cause : "");

    dt_buffer body;
    DT_TRY(dt_connection_begin(terrain->client, DT_UPDATE, &body, error));
    dt_put_u64(&body, write->request_id);
    dt_put_u64(&body, write->event_key);
    dt_put_u64(&body, update->unchanged_since);
    dt_put_string(&body, cause);
    dt_update_put(&body, update, false);
    dt_reader reply;
    DT_TRY(dt_connection_finish(terrain->client, DT_UPDATE, DT_ASK_WRITE, &body, &reply, error));
    write->repeated = dt_get_u8(&reply);
    return DT_OK;
}

dt_status dt_terrain_subscribe(dt_terrain *terrain, bool on, dt_error *error)
{
    return dt_connection_call(terrain->client, DT_CONTROL, DT_ASK_SUBSCRIBE, &(uint8_t){on}, 1,
                              NULL, error);
}

dt_status dt_terrain_hey_you(dt_terrain *terrain, dt_hey_you *hey_you, dt_error *error)
{
    dt_hey_you_news news = {0};
    uint32_t type;
    size_t size = sizeof news;
    DT_TRY(dt_connection_news(terrain->client, &type, &news, &size, error));
    *hey_you = (dt_hey_you){.kind = (dt_hey_you_kind)news.kind,
                            .layer = news.layer,
                            .area = news.area,
                            .record_kind = news.record_kind,
                            .record_key = news.record_key,
                            .own = news.own};
    return DT_OK;
}

static dt_status ask_about_role(dt_terrain *terrain, uint32_t type, const char *role,
                                dt_reader *reply, dt_error *error)
{
    dt_buffer body;
    DT_TRY(dt_connection_begin(terrain->client, DT_CONTROL, &body, error));
    dt_put_string(&body, role);
    return dt_connection_finish(terrain->client, DT_CONTROL, type, &body, reply, error);
}

dt_status dt_terrain_role_claim(dt_terrain *terrain, const char *role, bool *held, dt_error *error)
{
    *held = false;
    dt_reader reply;
    DT_TRY(ask_about_role(terrain, DT_ASK_ROLE_CLAIM, role, &reply, error));
    *held = dt_get_u8(&reply);
    return DT_OK;
}

dt_status dt_terrain_role_release(dt_terrain *terrain, const char *role, dt_error *error)
{
    return ask_about_role(terrain, DT_ASK_ROLE_RELEASE, role, NULL, error);
}

/* The body is the file's absolute path; or, with no file, `keep`. */
static dt_status ask_of_whole_ground(dt_terrain *terrain, uint32_t type, const char *file,
                                     bool keep, dt_error *error)
{
    dt_buffer body;
    DT_TRY(dt_connection_begin(terrain->client, DT_CONTROL, &body, error));
    if (file) {
        char path[DT_PATH_BYTES];
        DT_TRY(dt_path_absolute(path, file, error));
        dt_put_string(&body, path);
    } else {
        dt_put_u8(&body, keep);
    }
    DT_TRY(dt_connection_send(terrain->client, DT_CONTROL, type, &body, error));
    DT_TRY(dt_connection_wait(terrain->client, DT_CONTROL, WHOLE_GROUND_TIMEOUT_MS, error));
    return dt_connection_read(terrain->client, DT_CONTROL, NULL, error);
}

dt_status dt_terrain_reset(dt_terrain *terrain, bool keep, dt_error *error)
{
    return ask_of_whole_ground(terrain, DT_ASK_RESET, NULL, keep, error);
}

dt_status dt_terrain_save(dt_terrain *terrain, const char *path, dt_error *error)
{
    return ask_of_whole_ground(terrain, DT_ASK_SAVE, path, false, error);
}

dt_status dt_terrain_restore(dt_terrain *terrain, const char *path, dt_error *error)
{
    return ask_of_whole_ground(terrain, DT_ASK_RESTORE, path, false, error);
}
