/* A daemon from its command line to its exit. */
#include "services/skeleton/internal.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/options.h"
#include "util/site_identity.h"

#include <grp.h>
#include <signal.h>
#include <unistd.h>

static dt_status parse_group(void *context, char *name, dt_error *error)
{
    dt_keys *keys = context;
    const struct group *group = getgrnam(name);
    if (!group)
        return dt_fail(error, DT_INVALID, "this machine has no group named \"%s\"", name);
    keys->group = group->gr_gid;
    keys->group_may_use = true;
    return DT_OK;
}

typedef enum purpose {
    RUN,
    CHECK,
    CLEAN
} purpose;

static dt_status read_settings(dt_service *service, purpose why, dt_error *error)
{
    const dt_service_kind *kind = service->kind;
    dt_keys *keys = &service->keys;
    dt_field fields[DT_MAX_FIELDS] = {
        {kind->hz_setting, .also = "dbservHz", .real = &service->hz, .min = 0.1, .max = 1000},
        {"maxClients", .integer = &service->max_clients, .min = 1, .max = DT_MAX_CLIENTS},
        {"controlShmkey", .parse = dt_config_parse_key, .context = &keys->control_key},
        {"nextShmkey", .parse = dt_config_parse_key, .context = &keys->next_key},
        {"deltaShmkey", .parse = dt_config_parse_key, .context = &keys->delta_key},
        {"ipcGroup", .parse = parse_group, .context = keys},
    };
    /* Clearing up needs only the keys, so no other fault in the file stands in its way. */
    if (why != CLEAN)
        dt_fields_append(fields, kind->settings);

    dt_config config = {.path = service->config_path,
                        .heading = kind->heading,
                        .fields = fields,
                        .observer = why == CHECK ? dt_log_checker() : dt_log_observer(),
                        .skip_unknown = why == CLEAN};
    if (kind->before_reading)
        kind->before_reading(kind->state, &config);
    dt_status status = dt_config_read(&config, error);
    if (status != DT_OK && (config.faults == 0 || config.line == 0))
        return status; /* it is not a file of ours at all */
    if (kind->check && why != CLEAN)
        kind->check(kind->state, &config, why == CHECK);
    return dt_config_verdict(&config, error);
}

static dt_status serve(dt_service *service, dt_error *error)
{
    const dt_service_kind *kind = service->kind;
    DT_TRY(dt_waker_open(&service->waker, error));
    dt_status status = kind->start ? kind->start(kind->state, service, error) : DT_OK;
    if (status == DT_OK) {
        dt_log("ready under key 0x%x", (unsigned)service->keys.control_key);
        status = dt_service_run(service, error);
    }
    dt_sessions_close(service);
    if (kind->stop)
        kind->stop(kind->state);
    dt_segment_remove(&service->shared);
    dt_buffer_free(&service->request_copy);
    dt_waker_close(&service->waker);
    return status;
}

static dt_status run(dt_service *service, purpose why, dt_error *error)
{
    DT_TRY(read_settings(service, why, error));
    if (why == CHECK)
        return DT_OK;

    /* A stop during a long start must still clear up. A closed log or a file at its size limit
     * must be an error to report, not a death. */
    DT_TRY(dt_stop_signals_catch(NULL, error));
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    DT_TRY(dt_keys_take(&service->keys, service->kind->program, error));
    service->control = service->keys.control.memory;
    char folder[DT_PATH_BYTES];
    if (dt_path_beside(folder, service->config_path, ".", NULL) == DT_OK)
        service->control->folder = dt_folder_number(folder);
    dt_status status = why == RUN ? serve(service, error) : DT_OK;
    dt_keys_give_up(&service->keys);
    return status;
}

int dt_service_main(const dt_service_kind *kind, int argc, char **argv)
{
    bool check = false, clean = false;
    const dt_field options[] = {
        {"check", .flag = &check, .help = "report every fault in the file, and stop"},
        {"clean", .flag = &clean, .help = "remove the IPC objects of a dead daemon, and stop"},
        {0},
    };
    const dt_usage usage = {
        .name = kind->program,
        .operands = "FILE.cfg",
        .summary = kind->summary,
        .details = "It runs in the foreground until SIGINT or SIGTERM.",
        .options = options,
        .min_operands = 1,
        .max_operands = 1,
    };
    dt_options_parse(&usage, argc, argv);
    dt_log_stamp_lines();

    dt_service service = {
        .kind = kind,
        .config_path = argv[0],
        .hz = 40,
        .max_clients = 96,
        .keys = {kind->control_key, kind->next_key, .delta_key = 0x10, .group = getegid()},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .polled_count = DT_POLLED_FIRST_WATCHED,
    };
    dt_error error;
    purpose why = check ? CHECK : clean ? CLEAN : RUN;
    return run(&service, why, &error) == DT_OK ? 0 : dt_log_failure(&error);
}

int64_t dt_service_period_ns(const dt_service *service)
{
    return (int64_t)((double)DT_SECOND / service->hz);
}

const char *dt_service_config_path(const dt_service *service)
{
    return service->config_path;
}

dt_status dt_service_share(dt_service *service, size_t bytes, void **memory, dt_error *error)
{
    DT_TRY(dt_keys_make_segment(&service->keys, 0, sizeof(dt_stamp) + bytes, false,
                                &service->shared, error));
    service->control->shared_id = service->shared.id;
    *memory = (dt_stamp *)service->shared.memory + 1;
    return DT_OK;
}
