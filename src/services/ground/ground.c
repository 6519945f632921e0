/* A ground service's settings, start and stop, and its ties to the skeleton and the replica. */
#include "services/ground/ground.h"

#include "services/ground/internal.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/log.h"
#include "util/text.h"

#include <stdlib.h>

#define LEAST_HISTORY_BYTES 65536
#define MOST_HISTORY_BYTES 1e11

dt_moment dt_moment_now(void)
{
    return (dt_moment){dt_clock_ns(), dt_clock_wall_ns()};
}

static void before_reading(void *context, const dt_config *config)
{
    dt_ground *ground = context;
    ground->links.config = config;
    dt_path_beside(ground->state_path, config->path, ground->kind->state_folder, NULL);
}

static dt_status parse_state_folder(void *context, char *value, dt_error *error)
{
    dt_ground *ground = context;
    ground->state_path[0] = '\0';
    if (strcmp(value, "none") == 0)
        return DT_OK;
    return dt_path_beside(ground->state_path, ground->links.config->path, value, error);
}

static dt_status parse_history_bytes(void *bytes, char *value, dt_error *error)
{
    double *number = bytes;
    if (dt_parse_real(value, number) &&
        (*number == 0 || (*number >= LEAST_HISTORY_BYTES && *number <= MOST_HISTORY_BYTES)))
        return DT_OK;
    return dt_fail(error, DT_INVALID, "\"%.60s\" is not a number from %d to %g, or 0 to keep none",
                   value, LEAST_HISTORY_BYTES, MOST_HISTORY_BYTES);
}

static dtdb_spec shaped(dt_ground *ground, const dtdb_spec *terrain)
{
    dtdb_spec spec = *terrain;
    if (ground->kind->shape)
        ground->kind->shape(ground->kind->context, &spec, &ground->options);
    return spec;
}

static void check(void *context, dt_config *config, bool thorough)
{
    dt_ground *ground = context;
    dt_links_check(&ground->links, config);
    if (!thorough || !ground->dtdb_path[0])
        return;
    dtdb_spec *spec = NULL;
    size_t bytes;
    dt_error error;
    dt_status status = dtdb_spec_load(ground->dtdb_path, config->observer, &spec, &error);
    if (status == DT_OK) {
        dtdb_spec ours = shaped(ground, spec);
        status = dtdb_spec_size(&ours, &bytes, &error);
    }
    if (status != DT_OK)
        dt_config_fault(config, 0, "dtdbConfigFilename: %s", error.message);
    dtdb_spec_free(spec);
}

static dt_status share_database(dt_ground *ground, const dtdb_spec *terrain, dt_error *error)
{
    dtdb_spec spec = shaped(ground, terrain);
    size_t bytes;
    void *memory;
    DT_TRY(dtdb_spec_size(&spec, &bytes, error));
    DT_TRY(dt_service_share(ground->service, bytes, &memory, error));
    return dtdb_create(&spec, memory, bytes, &ground->db, error);
}

static void send_datagram(void *ground, dt_address to, const uint8_t *datagram, size_t size)
{
    dt_links_send(&((dt_ground *)ground)->links, to, datagram, size);
}

static void note(void *ground, const char *message)
{
    (void)ground;
    dt_log("%s", message);
}

static void committing(void *context, const dt_step *step)
{
    dt_ground *ground = context;
    dt_recorder_step(ground->recorder, step);
    dt_service_tick_by(ground->service, dt_recorder_due_ns(ground->recorder));
}

static void replaced(void *context)
{
    dt_ground *ground = context;
    if (ground->recorder) {
        dt_recorder_replaced(ground->recorder, dt_moment_now());
        dt_service_tick_by(ground->service, dt_recorder_due_ns(ground->recorder));
    }
    dt_hey_yous_replaced(ground);
}

static bool keeps_history(const dt_ground *ground)
{
    return ground->kind->keeps_history && ground->state_path[0] && ground->history_bytes > 0;
}

static dt_status open_recorder(dt_ground *ground, dt_error *error)
{
    const dt_recorder_options options = {ground->state_path, ground->db, ground->replica,
                                         (size_t)ground->history_bytes, dt_log_observer()};
    return dt_recorder_open(&options, dt_moment_now(), &ground->recorder, error);
}

static dt_status open_replica(dt_ground *ground, dt_error *error)
{
    dt_replica_options *options = &ground->options;
    if (ground->state_path[0]) {
        DT_TRY(dt_disk_open(&ground->disk, ground->state_path, error));
        options->disk = &ground->disk;
    }
    options->db = ground->db;
    options->writer = dt_random_id();
    options->mode = (dt_mode)ground->links.mode;
    options->links = ground->links.links;
    options->link_count = ground->links.count;
    options->up_link = ground->links.up_link;
    options->period_ns = dt_service_period_ns(ground->service);
    options->role_timeout_ns = (int64_t)(ground->role_timeout_s * 1e9);
    options->journal_bytes = (size_t)ground->journal_bytes;
    options->most_labels = (size_t)ground->history_entries;
    options->host = (dt_replica_host){.context = ground,
                                      .send = send_datagram,
                                      .committing = keeps_history(ground) ? committing : NULL,
                                      .changed = dt_hey_yous_changed,
                                      .replaced = replaced,
                                      .answered = dt_ground_answered,
                                      .role_changed = dt_claims_role_changed,
                                      .note = note};
    return dt_replica_open(options, dt_moment_now(), &ground->replica, error);
}

static dt_status start(void *context, dt_service *service, dt_error *error)
{
    dt_ground *ground = context;
    ground->service = service;
    DT_TRY(dt_links_open(&ground->links, service, error));
    dtdb_spec *spec;
    DT_TRY(dtdb_spec_load(ground->dtdb_path, dt_log_observer(), &spec, error));
    dt_status status = share_database(ground, spec, error);
    dtdb_spec_free(spec);
    DT_TRY(status);
    DT_TRY(open_replica(ground, error));
    ground->pager = dt_pager_start(ground->db);
    return keeps_history(ground) ? open_recorder(ground, error) : DT_OK;
}

static void stop(void *context)
{
    dt_ground *ground = context;
    if (ground->replica)
        dt_replica_checkpoint(ground->replica, dt_moment_now(), NULL); /* it logs a failure */
    dt_recorder_close(ground->recorder);
    dt_replica_close(ground->replica);
    dt_disk_close(&ground->disk);
    dt_links_close(&ground->links);
    dt_pager_stop(ground->pager);
    dtdb_close(ground->db);
    dt_decoded_update_free(&ground->decoded);
    dt_buffer_free(&ground->outputs);
    free(ground->claims);
}

static void logged_off(void *context, dt_session *session)
{
    dt_ground *ground = context;
    dt_replica_forget_asker(ground->replica, session);
    dt_claims_release(ground, session, NULL);
    free(((dt_listener *)dt_session_data(session))->owed);
    dt_service_tick_by(ground->service, dt_replica_due_ns(ground->replica));
}

static void readable(void *context, int fd, int64_t now_ns)
{
    (void)now_ns;
    dt_ground *ground = context;
    const dt_datagram *datagrams;
    size_t count = dt_links_receive(&ground->links, fd, &datagrams);
    for (size_t i = 0; i < count; i++)
        dt_replica_receive(ground->replica, dt_moment_now(), datagrams[i].from, datagrams[i].bytes,
                           datagrams[i].size);
    dt_service_tick_by(ground->service, dt_replica_due_ns(ground->replica));
}

static int64_t tick(void *context, int64_t now_ns)
{
    (void)now_ns;
    dt_ground *ground = context;
    dt_replica_tick(ground->replica, dt_moment_now());
    if (!ground->recorder)
        return dt_replica_due_ns(ground->replica);
    dt_recorder_tick(ground->recorder, dt_moment_now());
    return dt_earlier(dt_replica_due_ns(ground->replica), dt_recorder_due_ns(ground->recorder));
}

static void report_status(void *context, dt_json_writer *json)
{
    dt_ground *ground = context;
    const dtdb_spec *spec = dtdb_describe(ground->db);
    dtdb_usage usage = dtdb_usage_now(ground->db);
    dt_json_begin_object(json, "ground");
    dt_json_put_count(json, "tiles", usage.tiles);
    dt_json_put_count(json, "max_tiles", spec->max_tiles);
    dt_json_put_count(json, "records", usage.records);
    dt_json_put_count(json, "max_records", spec->max_records);
    dt_json_end_object(json);
    if (ground->recorder)
        dt_recorder_status(ground->recorder, json);
    dt_links_status(&ground->links, json);
    dt_replica_status(ground->replica, dt_moment_now(), json);
}

int dt_ground_main(const dt_ground_kind *ground_kind, int argc, char **argv)
{
    dt_ground ground = {.kind = ground_kind, .options = dt_replica_options_default()};
    ground.options.repair_bytes_per_second = ground_kind->bytes_per_second;
    ground.options.service = ground_kind->wire_service;
    ground.role_timeout_s = (double)ground.options.role_timeout_ns / 1e9;
    ground.journal_bytes = (int)ground.options.journal_bytes;
    ground.history_entries = (int)ground.options.most_labels;
    ground.history_bytes = 512 << 20;
    dt_field settings[DT_MAX_FIELDS] = {
        {"dtdbConfigFilename", .also = "dtddbConfigFilename dfdbConfigFilename",
         .path = ground.dtdb_path, .required = true},
        {"stateFolder", .parse = parse_state_folder, .context = &ground},
        {"journalBytes", .integer = &ground.journal_bytes, .min = 4096, .max = 1 << 30},
        {ground_kind->pace_setting, .real = &ground.options.repair_bytes_per_second, .min = 1e4,
         .max = 1e10},
        {"roleTimeout", .real = &ground.role_timeout_s, .min = 1, .max = 3600},
        {"historyEntries", .integer = &ground.history_entries, .min = 1000, .max = 1e8},
    };
    const dt_field of_history[] = {
        {"historyBytes", .parse = parse_history_bytes, .context = &ground.history_bytes}, {0}};
    dt_fields_append(settings, ground_kind->keeps_history ? of_history : NULL);
    dt_links_add_settings(&ground.links, settings);

    dt_service_kind kind = ground_kind->service;
    dt_fields_append(settings, kind.settings);
    kind.settings = settings;
    kind.news_bytes = (size_t)256 << 10;
    kind.session_bytes = sizeof(dt_listener);
    kind.state = &ground;
    kind.before_reading = before_reading;
    kind.check = check;
    kind.start = start;
    kind.stop = stop;
    kind.request = dt_ground_request;
    kind.logged_off = logged_off;
    kind.caught_up = dt_hey_yous_caught_up;
    kind.readable = readable;
    kind.tick = tick;
    kind.status = report_status;
    return dt_service_main(&kind, argc, argv);
}
