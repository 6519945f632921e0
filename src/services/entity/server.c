/* entityServ, the Entity Service: its settings, its start and stop, and its housekeeping. */
#include "services/entity/server.h"

#include "util/hash.h"
#include "util/log.h"

#include <dt/dtdb.h>

/* A look for silent entities goes through them all. */
#define LEAST_EXPIRY_WAIT_S 0.25

static struct {
    dt_dis_addresses addresses;
    int exercise, site, application, version;
    char terrain[DT_PATH_BYTES];
    dt_ghost_rules ghosts;
    dt_sending_rules sending;
} settings = {
    .addresses = {.address = DT_HOST_LOOPBACK_BROADCAST,
                  .port = 3000,
                  .multicast_hops = 1,
                  .receive_bytes = 16 << 20},
    .exercise = 1,
    .site = 1,
    .application = 1995,
    .version = 6,
    .ghosts = {DT_HERMITE, .max_entities = 100000, .timeout_s = 12, .stationary_timeout_s = 144},
    .sending = {.position_threshold_m = 1, .angle_threshold_deg = 3, .heartbeat_s = 5},
};

static dt_status parse_address(void *host, char *text, dt_error *error)
{
    DT_TRY(dt_host_resolve(text, host, error));
    if (*(uint32_t *)host == DT_HOST_ANY)
        return dt_fail(error, DT_INVALID,
                       "nothing can be sent to 0.0.0.0; give the network's broadcast address, a "
                       "multicast group or a host");
    return DT_OK;
}

static dt_status parse_listen(void *context, char *text, dt_error *error)
{
    dt_dis_addresses *addresses = context;
    if (addresses->listen_count == DT_MAX_LISTENS)
        return dt_fail(error, DT_INVALID, "there may be at most %d of these", DT_MAX_LISTENS);
    return dt_host_resolve(text, &addresses->listens[addresses->listen_count++], error);
}

static const char *const smoothings[] = {"snapping", "linear", "hermite", NULL};

static const dt_field fields[] = {
    {"address", .parse = parse_address, .context = &settings.addresses.address},
    {"port", .integer = &settings.addresses.port, .min = 1, .max = 65535},
    {"interface", .parse = dt_field_parse_host, .context = &settings.addresses.interface},
    {"listen", .parse = parse_listen, .context = &settings.addresses, .repeats = true},
    {"multicastHops", .integer = &settings.addresses.multicast_hops, .min = 1, .max = 255},
    {"receiveBufferBytes", .integer = &settings.addresses.receive_bytes, .min = 4096, .max = 1e9},
    {"exercise", .integer = &settings.exercise, .min = 0, .max = 255},
    {"siteId", .integer = &settings.site, .min = 1, .max = 65534},
    {"applicationId", .integer = &settings.application, .min = 1, .max = 65534},
    {"disVersion", .integer = &settings.version, .min = 5, .max = 7},
    {"dtdbConfigFilename", .also = "dtddbConfigFilename", .path = settings.terrain},
    {"smoothing", .integer = &settings.ghosts.smoothing, .choices = smoothings},
    {"maxEntities", .integer = &settings.ghosts.max_entities, .min = 1, .max = 1e7},
    {"timeout", .real = &settings.ghosts.timeout_s, .min = 0.1, .max = 1e6},
    {"stationaryTimeout", .real = &settings.ghosts.stationary_timeout_s, .min = 0.1, .max = 1e6},
    {"positionThreshold", .real = &settings.sending.position_threshold_m, .min = 0, .max = 1e6},
    {"angleThreshold", .real = &settings.sending.angle_threshold_deg, .min = 0, .max = 180},
    {"heartbeat", .real = &settings.sending.heartbeat_s, .min = 0.01, .max = 3600},
    {0},
};

static dt_status learn_terrain(dt_exercise *exercise, dt_error *error)
{
    if (!settings.terrain[0])
        return DT_OK;
    dtdb_spec *spec;
    DT_TRY(dtdb_spec_load(settings.terrain, NULL, &spec, error));
    exercise->has_terrain = true;
    exercise->extent = spec->extent;
    exercise->placement = spec->placement;
    dtdb_spec_free(spec);
    return DT_OK;
}

static void check(void *state, dt_config *config, bool thorough)
{
    (void)state;
    dt_error error;
    if (thorough && learn_terrain(&(dt_exercise){0}, &error) != DT_OK)
        dt_config_fault(config, 0, "dtdbConfigFilename: %s", error.message);
}

static dt_status join_network(dt_entity_server *server, dt_error *error)
{
    dt_exercise *exercise = &server->exercise;
    dt_host_format(exercise->address, settings.addresses.address);
    dt_status status = dt_dis_network_open(&server->network, &settings.addresses, error);
    if (status != DT_OK) {
        dt_error_prefix(error,
                        "%s: cannot join DIS on %s:%u: ", dt_service_config_path(server->service),
                        exercise->address, exercise->port);
        return status;
    }
    if (settings.addresses.address % 256 == 255 && strcmp(server->network.delivery, "unicast") == 0)
        dt_log("%s is not the broadcast address of any of this machine's networks, so no broadcast "
               "will be heard; `ip address` shows them after \"brd\"",
               exercise->address);
    dt_host_format(exercise->interface, server->network.out.local.host);
    for (size_t i = 0; i < server->network.ear_count; i++)
        DT_TRY(dt_service_watch(server->service, server->network.ears[i].fd, error));
    server->inbox = dt_udp_inbox_create(DT_ENTITY_BATCH, DT_UDP_MAX_BYTES);
    return server->inbox ? DT_OK : dt_fail_memory(error);
}

static dt_status start(void *state, dt_service *service, dt_error *error)
{
    dt_entity_server *server = state;
    dt_exercise *exercise = &server->exercise;
    *exercise = (dt_exercise){.number = (uint8_t)settings.exercise,
                              .dis_version = (uint8_t)settings.version,
                              .site = (uint16_t)settings.site,
                              .application = (uint16_t)settings.application,
                              .port = (uint16_t)settings.addresses.port};
    server->service = service;
    server->order.at_ns = DT_NEVER;
    server->ghosts = (dt_ghosts){settings.ghosts, dt_entity_notice, server, .seed = dt_random_id()};
    server->owners = (dt_owners){.ghosts = &server->ghosts,
                                 .rules = settings.sending,
                                 .last_id = {exercise->site, exercise->application, 0},
                                 .send = dt_entity_send_state,
                                 .context = server};

    /* The network first, so that what comes while a large terrain loads waits in the socket. */
    DT_TRY(join_network(server, error));
    DT_TRY(learn_terrain(exercise, error));
    if (exercise->has_terrain)
        DT_TRY(dt_survey_open(&server->survey, exercise->extent, exercise->placement, error));

    void *board;
    DT_TRY(dt_service_share(service, sizeof *server->board, &board, error));
    server->board = board;
    server->board->format = DT_ENTITY_FORMAT;
    server->board->exercise = *exercise;
    server->board->clock = dt_clock_ns();
    dt_log("exercise %u by %s on %s:%u, as %u:%u", exercise->number, server->network.delivery,
           exercise->address, exercise->port, exercise->site, exercise->application);
    return DT_OK;
}

static void stop(void *state)
{
    dt_entity_server *server = state;
    dt_owners_finish(&server->owners, server->now);
    dt_ghosts_free(&server->ghosts);
    dt_survey_close(&server->survey);
    dt_udp_inbox_free(server->inbox);
    dt_dis_network_close(&server->network);
}

static int64_t tick(void *state, int64_t now_ns)
{
    dt_entity_server *server = state;
    dt_entity_set_time(server, now_ns);
    dt_entity_obey(server);
    if (now_ns >= server->expire_ns || server->expire_ns == DT_NEVER) {
        double now_s = server->now.exercise.seconds;
        double wait_s = fmax(dt_ghosts_expire(&server->ghosts, now_s) - now_s, LEAST_EXPIRY_WAIT_S);
        server->expire_ns = server->ghosts.count > 0 ? now_ns + (int64_t)(wait_s * 1e9) : DT_NEVER;
    }
    int64_t sweep_ns = dt_owners_sweep(&server->owners, server->now);
    int64_t period_ns = dt_service_period_ns(server->service);
    if (sweep_ns > server->now.real_ns && sweep_ns < now_ns + period_ns)
        sweep_ns = now_ns + period_ns;
    return dt_earlier(dt_earlier(sweep_ns, server->expire_ns),
                      dt_earlier(server->order.at_ns, dt_entity_tell_losses(server)));
}

int dt_entity_main(int argc, char **argv)
{
    static dt_entity_server server;
    const dt_service_kind kind = {
        .program = "entityServ",
        .summary = "The Entity Service: joins a DIS exercise on behalf of this machine's clients.",
        .heading = "ESERV_CONFIG_FILE",
        .hz_setting = "eservHz",
        .settings = fields,
        .control_key = DT_ENTITY_KEY,
        .next_key = 0x8000,
        .news_bytes = DT_ENTITY_NEWS_BYTES,
        .session_bytes = sizeof(dt_subscriber),
        .state = &server,
        .check = check,
        .start = start,
        .stop = stop,
        .request = dt_entity_request,
        .logged_off = dt_entity_logged_off,
        .readable = dt_entity_readable,
        .tick = tick,
        .status = dt_entity_status,
    };
    return dt_service_main(&kind, argc, argv);
}
