#include <dt/dtr.h>

#include "util/clock.h"
#include "util/file.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define RETRY_NS (10 * DT_MS)
#define SLOW_RETRY_NS (250 * DT_MS)      /* once a service has been away for a while */
#define LONGEST_SLEEP_MS 1000            /* a signal may come just before the sleep */
#define REPEAT_PAUSE_NS (10 * DT_SECOND) /* between warnings of one kind */
#define BATCH 64                         /* of one service's news, before the other has a turn */

typedef struct loop {
    dt_dtr dtr;
    const dt_dtr_spec *spec;
    const dt_dtr_options *options;
    bool acting;        /* it holds its role, or needs none */
    bool held_before;   /* it held its role when it last asked, through whichever log-on */
    bool start_due;     /* `start` has not been called since the log-on or the takeover */
    bool role_in_doubt; /* the service said that a role came or went */
    bool event_in_hand; /* `event` has been read, and not dealt with */
    dt_event event;
    double clock_s; /* what the source of the time last read */
    double last_tick_s;
    int64_t look_at_ns, fluid_look_at_ns; /* for an optional Entity or Fluid Service */
    dt_status warned_of;
    int64_t warned_at_ns;
} loop;

void dt_dtr_count(dt_dtr *dtr, const char *name, uint64_t amount)
{
    if (dtr->terrain)
        dt_client_count(dt_terrain_client(dtr->terrain), name, amount, NULL);
}

static bool is_stopped(const loop *l)
{
    return l->options->should_stop && l->options->should_stop(l->dtr.state);
}

static dt_dtr_need need_of_entities(const dt_dtr_spec *spec)
{
    if (spec->entities != DT_DTR_IMPLIED)
        return spec->entities;
    return spec->events ? DT_DTR_NEEDED : DT_DTR_OPTIONAL;
}

static bool has_fluid_role(const dt_dtr_spec *spec)
{
    return spec->role && strcmp(spec->role, DT_FLUID_ROLE) == 0;
}

static dt_dtr_need need_of_fluid(const dt_dtr_spec *spec)
{
    if (has_fluid_role(spec))
        return DT_DTR_NEEDED;
    if (spec->fluid != DT_DTR_IMPLIED)
        return spec->fluid;
    return spec->fluid_hey_you ? DT_DTR_NEEDED : DT_DTR_UNUSED;
}

static bool is_interruption(dt_status status)
{
    return status == DT_GONE || status == DT_TIMEOUT;
}

static void warn_sparingly(loop *l, dt_status status, const dt_error *error)
{
    int64_t now_ns = dt_clock_ns();
    if (status == l->warned_of && now_ns < l->warned_at_ns + REPEAT_PAUSE_NS)
        return;
    l->warned_of = status;
    l->warned_at_ns = now_ns;
    dt_warn(l->dtr.observer, "%s", *error->message ? error->message : dt_status_text(status));
}

/* ---- The time ---- */

static dt_exercise_time read_clock(const loop *l)
{
    if (l->dtr.entities && !l->spec->ignores_freezes)
        return dt_entities_time(l->dtr.entities);
    return (dt_exercise_time){(double)dt_clock_ns() / DT_SECOND, false};
}

static void advance_time(loop *l)
{
    dt_exercise_time now = read_clock(l);
    l->dtr.seconds += fmax(0, now.seconds - l->clock_s);
    l->dtr.frozen = now.frozen;
    l->clock_s = now.seconds;
    if (!(l->dtr.tick_s > 0) || !l->acting)
        l->last_tick_s = l->dtr.seconds;
}

/* ---- Logging on and off ---- */

static dt_logon logon_under(const loop *l, int32_t key)
{
    dt_logon logon = dt_logon_default(l->spec->name);
    logon.site = key ? NULL : l->options->site;
    logon.key = key;
    return logon;
}

static void leave_terrain(loop *l)
{
    dt_terrain_log_off(l->dtr.terrain);
    l->dtr.terrain = NULL;
    l->dtr.ground = NULL;
    l->acting = false;
}

static void leave_fluid(loop *l)
{
    dt_terrain_log_off(l->dtr.fluid);
    l->dtr.fluid = NULL;
    l->dtr.water = NULL;
    l->acting = false;
}

/* The event in hand loses what it held in the log-on's memory. */
static void leave_entities(loop *l)
{
    dt_entities_log_off(l->dtr.entities);
    l->dtr.entities = NULL;
    if (l->event.kind == DT_EVENT_DETONATION)
        l->event.detonation.part_count = 0;
    if (l->event.kind & (DT_EVENT_PDU | DT_EVENT_OTHER_PDU))
        l->event_in_hand = false;
}

static dt_status join_terrain(loop *l, dt_error *error)
{
    bool chosen = l->options->terrain_key || l->options->site;
    dt_logon logon = logon_under(l, chosen ? l->options->terrain_key : l->dtr.terrain_key);
    dt_terrain *terrain;
    DT_TRY(dt_terrain_log_on(&logon, &terrain, error));
    l->dtr.terrain = terrain;
    l->dtr.ground = dt_terrain_ground(terrain);
    dt_status status = l->spec->hey_you ? dt_terrain_subscribe(terrain, true, error) : DT_OK;
    if (status != DT_OK)
        leave_terrain(l);
    return status;
}

static dt_status join_fluid(loop *l, dt_error *error)
{
    dt_logon logon = logon_under(l, l->options->fluid_key);
    DT_TRY(dt_fluid_log_on(&logon, &l->dtr.fluid, error));
    l->dtr.water = dt_terrain_ground(l->dtr.fluid);
    dt_status status =
        l->spec->fluid_hey_you ? dt_terrain_subscribe(l->dtr.fluid, true, error) : DT_OK;
    if (status != DT_OK)
        leave_fluid(l);
    return status;
}

static dt_status join_entities(loop *l, dt_error *error)
{
    dt_logon logon = logon_under(l, l->options->entity_key);
    dt_entities *entities;
    l->look_at_ns = dt_clock_ns() + DT_SECOND;
    DT_TRY(dt_entities_log_on(&logon, &entities, error));
    l->dtr.entities = entities;
    uint32_t kinds = l->spec->events | DT_EVENT_FREEZE | DT_EVENT_RESUME;
    dt_status status = dt_entities_subscribe(entities, kinds, error);
    if (status != DT_OK)
        leave_entities(l);
    return status;
}

static dt_status share_frame(loop *l, dt_error *error)
{
    const dtdb_spec *ground = dtdb_describe(l->dtr.ground);
    dt_frame_spec frame = dt_entities_frame_spec(l->dtr.entities, DT_FRAME_TERRAIN);
    frame.extent = ground->extent;
    frame.placement = ground->placement;
    return dt_entities_set_frame(l->dtr.entities, &frame, error);
}

static bool is_gone(dt_client *client)
{
    return dt_client_wait(&client, 1, 0, NULL) == DT_GONE;
}

/* Returns whether there was one. */
static bool leave_what_is_gone(loop *l)
{
    bool terrain = l->dtr.terrain && is_gone(dt_terrain_client(l->dtr.terrain));
    bool entities = l->dtr.entities && is_gone(dt_entities_client(l->dtr.entities));
    bool fluid = l->dtr.fluid && is_gone(dt_terrain_client(l->dtr.fluid));
    if (terrain) {
        dt_warn(l->dtr.observer, "the terrain service has stopped; waiting for it to return");
        leave_terrain(l);
    }
    if (entities) {
        dt_warn(l->dtr.observer, "the entity service has stopped; waiting for it to return");
        leave_entities(l);
    }
    if (fluid) {
        dt_warn(l->dtr.observer, "the fluid service has stopped; waiting for it to return");
        leave_fluid(l);
    }
    return terrain || entities || fluid;
}

/* Each log-on is made and kept whether or not the other can be, so that events queue up while the
 * Terrain Service is away. */
static dt_status try_to_join(loop *l, dt_error *error)
{
    leave_what_is_gone(l);
    dt_dtr_need need = need_of_entities(l->spec);
    dt_status entities = DT_OK;
    if (!l->dtr.entities && need != DT_DTR_UNUSED)
        entities = join_entities(l, need == DT_DTR_NEEDED ? error : NULL);
    if (!l->dtr.terrain)
        DT_TRY(join_terrain(l, error));
    if (!l->dtr.fluid && need_of_fluid(l->spec) == DT_DTR_NEEDED)
        DT_TRY(join_fluid(l, error));
    if (need == DT_DTR_NEEDED)
        DT_TRY(entities);
    return l->dtr.entities ? share_frame(l, error) : DT_OK;
}

static void begin_anew(loop *l)
{
    l->clock_s = read_clock(l).seconds;
    l->role_in_doubt = true;
    l->start_due = true;
}

/* With DT_NEVER, it outlasts any refusal. */
static dt_status join(loop *l, int64_t deadline_ns, dt_error *error)
{
    int64_t began_ns = dt_clock_ns();
    for (dt_status status; !is_stopped(l) && (status = try_to_join(l, error)) != DT_OK;) {
        int64_t now_ns = dt_clock_ns();
        if (now_ns >= deadline_ns || (!is_interruption(status) && deadline_ns != DT_NEVER))
            return status;
        if (status != DT_GONE)
            warn_sparingly(l, status, error);
        dt_clock_sleep(now_ns - began_ns < 3 * DT_SECOND ? RETRY_NS : SLOW_RETRY_NS);
    }
    begin_anew(l);
    return DT_OK;
}

static dt_status look_for_entities(loop *l, dt_error *error)
{
    if (l->dtr.entities || need_of_entities(l->spec) == DT_DTR_UNUSED ||
        dt_clock_ns() < l->look_at_ns || join_entities(l, NULL) != DT_OK)
        return DT_OK;
    begin_anew(l);
    return share_frame(l, error);
}

static void look_for_fluid(loop *l)
{
    if (l->dtr.fluid || need_of_fluid(l->spec) != DT_DTR_OPTIONAL ||
        dt_clock_ns() < l->fluid_look_at_ns)
        return;
    l->fluid_look_at_ns = dt_clock_ns() + DT_SECOND;
    if (join_fluid(l, NULL) == DT_OK)
        l->start_due = true;
    l->role_in_doubt |= !l->acting;
}

/* ---- Calling back ---- */

/* What is left of a callback's outcome once a failure has been reported. */
static dt_status absorb(loop *l, dt_status status, dt_error *error)
{
    if (is_interruption(status))
        return status;
    if (status != DT_OK && status != DT_OUTSIDE && status != DT_END) {
        char name[64];
        snprintf(name, sizeof name, "failed: %s", dt_status_text(status));
        dt_dtr_count(&l->dtr, name, 1);
        warn_sparingly(l, status, error);
    }
    *error->message = '\0';
    return DT_OK;
}

static dt_status take_up_work(loop *l, dt_error *error)
{
    if (l->role_in_doubt) {
        bool held = true;
        dt_terrain *service = has_fluid_role(l->spec) ? l->dtr.fluid : l->dtr.terrain;
        if (l->spec->role)
            DT_TRY(dt_terrain_role_claim(service, l->spec->role, &held, error));
        if (!held && l->held_before && l->spec->stand_down)
            l->spec->stand_down(&l->dtr);
        l->held_before = held;
        l->start_due |= held && !l->acting;
        l->acting = held;
        l->role_in_doubt = false;
    }
    if (!l->start_due)
        return DT_OK;
    if (l->acting && l->spec->start)
        DT_TRY(l->spec->start(&l->dtr, error));
    l->start_due = false;
    /* `dtctl up` takes either as the sign that a DTR is ready. */
    dt_dtr_count(&l->dtr, l->acting ? "started" : "stood by", 1);
    return DT_OK;
}

static dt_status hand_over_hey_yous(loop *l, dt_terrain *service,
                                    dt_status (*call)(dt_dtr *, const dt_hey_you *, dt_error *),
                                    dt_error *error)
{
    for (int i = 0; i < BATCH && service; i++) {
        dt_hey_you hey_you;
        dt_status status = dt_terrain_hey_you(service, &hey_you, error);
        if (status != DT_OK)
            return status == DT_END ? DT_OK : status;
        if (hey_you.kind == DT_HEY_ROLE) {
            l->role_in_doubt = true;
            DT_TRY(take_up_work(l, error));
        }
        if (l->acting && call)
            DT_TRY(absorb(l, call(&l->dtr, &hey_you, error), error));
    }
    return DT_OK;
}

static dt_status hand_over_events(loop *l, dt_error *error)
{
    for (int i = 0; i < BATCH && l->dtr.entities; i++) {
        if (!l->event_in_hand) {
            dt_status status = dt_entities_event(l->dtr.entities, &l->event, error);
            if (status != DT_OK)
                return status == DT_END ? DT_OK : status;
            l->event_in_hand = true;
        }
        if (l->event.kind == DT_EVENT_DROPPED)
            dt_dtr_count(&l->dtr, "events lost by reading too slowly", l->event.dropped);
        if (l->acting && l->spec->event && (l->event.kind & l->spec->events))
            DT_TRY(absorb(l, l->spec->event(&l->dtr, &l->event, error), error));
        l->event_in_hand = false;
    }
    return DT_OK;
}

static double seconds_to_tick(const loop *l)
{
    if (!l->spec->tick || !(l->dtr.tick_s > 0) || !l->acting || l->dtr.frozen)
        return INFINITY;
    return l->last_tick_s + l->dtr.tick_s - l->dtr.seconds;
}

static dt_status tick_if_due(loop *l, dt_error *error)
{
    if (seconds_to_tick(l) > 0)
        return DT_OK;
    DT_TRY(absorb(l, l->spec->tick(&l->dtr, l->dtr.seconds - l->last_tick_s, error), error));
    l->last_tick_s = l->dtr.seconds;
    return DT_OK;
}

static dt_status sleep_until_news(loop *l, dt_error *error)
{
    dt_client *clients[] = {dt_terrain_client(l->dtr.terrain), dt_entities_client(l->dtr.entities),
                            dt_terrain_client(l->dtr.fluid)};
    int timeout_ms = (int)ceil(fmax(0, fmin(1000 * seconds_to_tick(l), LONGEST_SLEEP_MS)));
    dt_status status = dt_client_wait(clients, DT_COUNT(clients), timeout_ms, error);
    return status == DT_TIMEOUT ? DT_OK : status;
}

static dt_status turn(loop *l, dt_error *error)
{
    *error->message = '\0';
    DT_TRY(look_for_entities(l, error));
    look_for_fluid(l);
    advance_time(l);
    DT_TRY(take_up_work(l, error));
    DT_TRY(hand_over_hey_yous(l, l->dtr.terrain, l->spec->hey_you, error));
    DT_TRY(hand_over_hey_yous(l, l->dtr.fluid, l->spec->fluid_hey_you, error));
    DT_TRY(hand_over_events(l, error));
    DT_TRY(tick_if_due(l, error));
    advance_time(l);
    return is_stopped(l) ? DT_OK : sleep_until_news(l, error);
}

static dt_status serve(loop *l, dt_error *error)
{
    DT_TRY(join(l, dt_clock_ns() + l->options->start_wait_ms * DT_MS, error));
    while (!is_stopped(l)) {
        dt_status status = turn(l, error);
        if (!is_interruption(status)) {
            DT_TRY(status);
        } else if (leave_what_is_gone(l)) {
            DT_TRY(join(l, DT_NEVER, error));
        } else {
            warn_sparingly(l, status, error);
            dt_clock_sleep(RETRY_NS);
        }
    }
    return DT_OK;
}

static dt_status configure(loop *l, dt_error *error)
{
    const char *path = l->options->config_path;
    char in_site[DT_PATH_BYTES];
    if (!path && l->options->site && l->spec->config_name) {
        DT_TRY(dt_path_join(in_site, l->options->site, l->spec->config_name, error));
        path = access(in_site, F_OK) == 0 ? in_site : NULL;
    }
    return l->spec->configure ? l->spec->configure(&l->dtr, path, error) : DT_OK;
}

dt_status dt_dtr_run(const dt_dtr_spec *spec, const dt_dtr_options *options, dt_error *error)
{
    loop l = {.dtr = {spec->state, spec->tick_s, .observer = options->observer}, spec, options};
    dt_error failure = {""};
    dt_status status = configure(&l, &failure);
    if (status == DT_OK && !options->check)
        status = serve(&l, &failure);
    leave_entities(&l);
    leave_fluid(&l);
    leave_terrain(&l);
    if (spec->finish)
        spec->finish(&l.dtr);
    if (status != DT_OK)
        dt_error_set(error, "%s", *failure.message ? failure.message : dt_status_text(status));
    return status;
}
