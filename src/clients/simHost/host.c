#include "host.h"

#include "blast.h"
#include "itinerary.h"
#include "pace.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/rotation.h"
#include "util/wake.h"

#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_TICK_S 0.005
#define LONGEST_TICK_S 0.1
#define MOST_ARREARS_S 0.25   /* of real time: a host that falls further behind lets it go */
#define BURST_NS (20 * DT_MS) /* of stepping, between two publications */
#define LINGER_S 0.2          /* at the start and the end, for the DTRs to see the vehicles there */
#define MINE_WAIT_S 2.0       /* for minefieldDTR to set off a mine that was struck */
#define MINE_NEWS_S 0.1       /* from a mine's removal to its detonation */
#define OUTAGE_NS (15 * DT_SECOND) /* of a service, that a route outlasts */

typedef struct berth {
    unit unit;
    itinerary itinerary;
    recent_path path;
    uint64_t mine; /* the last that it struck */
    double mine_until_s;
    double remote_until_s; /* 0 unless remote controls are in force */
} berth;

typedef struct host {
    const host_settings *settings;
    const mission *mission;
    const host_console *console;
    const dt_observer *observer;
    dt_soils *soils;
    dt_munitions *munitions;

    dt_dtr *dtr; /* NULL until the vehicles are placed */
    dt_vehicle_world world;

    berth *berths;
    dt_entity *entities;
    size_t count;
    signals signals;

    uint64_t steps;
    double owed_s;       /* of the simulation, to the clock */
    double held_until_s; /* of the exercise */
    bool hurrying;       /* at the time scale, and not dropped to real time */
    bool ending, ended;
    int64_t lost_ns; /* when a service went; or 0 */
    dt_status status;
    dt_error error;
} host;

static double simulated_s(const host *h)
{
    return (double)h->steps * DT_VEHICLE_STEP_S;
}

static bool has_route(const berth *b)
{
    return b->unit.plan->count > 0 && !itinerary_is_over(&b->itinerary);
}

/* ---- The portals ---- */

static carrier open_portals(host *h, const dt_dtr *dtr)
{
    h->world = dt_vehicle_world_default(dtr->ground, dtr->water, h->soils);
    return (carrier){.seconds = simulated_s(h),
                     .world = &h->world,
                     .terrain = dtr->terrain,
                     .entities = dtr->entities,
                     .observer = h->observer};
}

/* Velocities are by the exercise's clock. A hurried vehicle is not dead-reckoned: it would be
 * carried far past a stop, or into a mine, by the least delay. While the clock is held it is
 * shown as frozen, which makes the service tell the other sites just where it is. */
static dt_status publish(host *h, const carrier *portals, bool held, dt_error *error)
{
    double scale = h->settings->time_scale;
    for (size_t i = 0; i < h->count; i++) {
        dt_entity *entity = &h->entities[i];
        *entity = unit_describe(&h->berths[i].unit);
        entity->motion.velocity = dt_scaled(entity->motion.velocity, scale);
        entity->motion.angular_velocity = dt_scaled(entity->motion.angular_velocity, scale);
        if (scale > 1) {
            entity->algorithm = DT_RECKON_STATIC;
            entity->appearance |= held ? DT_APPEARANCE_FROZEN : 0;
        }
        if (h->settings->remote && !has_route(&h->berths[i]))
            entity->capabilities |= DT_CAPABILITY_REMOTE;
    }
    dt_status status = dt_entities_write_states(portals->entities, h->entities, h->count, error);
    for (size_t i = 0; i < h->count; i++)
        h->berths[i].unit.id = h->entities[i].id;
    return status;
}

static dt_status flush(host *h, const carrier *portals, bool last, dt_error *error)
{
    for (size_t i = 0; i < h->count; i++)
        DT_TRY(unit_flush(&h->berths[i].unit, portals, last, error));
    return DT_OK;
}

static dt_status start(dt_dtr *dtr, dt_error *error)
{
    host *h = dtr->state;
    carrier portals = open_portals(h, dtr);
    if (h->dtr)
        return DT_OK;
    int exercise = dt_entities_exercise(dtr->entities)->number;
    if (h->settings->exercise && h->settings->exercise != exercise)
        dt_warn(h->observer,
                "exerciseID is %d, but the entity service is in exercise %d, which counts",
                h->settings->exercise, exercise);
    DT_TRY(mission_check_places(h->mission, &h->world, error));
    for (size_t i = 0; i < h->count; i++)
        DT_TRY(unit_place(&h->berths[i].unit, &portals, error));
    DT_TRY(publish(h, &portals, false, error)); /* which gives them their ids */
    for (size_t i = 0; i < h->count; i++)
        DT_TRY(unit_step(&h->berths[i].unit, &portals, 0, error));
    h->dtr = dtr;
    h->held_until_s = dtr->seconds + LINGER_S;
    return publish(h, &portals, false, error);
}

static dt_status hear(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    (void)error;
    host *h = dtr->state;
    dt_remote remote;
    bool controls = h->settings->remote && dt_remote_read(dtr->entities, event, &remote);
    carrier portals = open_portals(h, dtr);
    for (berth *b = h->berths; b < h->berths + h->count; b++) {
        if (event->kind == DT_EVENT_DETONATION)
            blast_strike(&b->unit, &event->detonation, h->munitions, dtr->ground, h->observer);
        else
            unit_hear(&b->unit, &portals, event);
        if (controls && dt_dis_id_key(remote.vehicle) == dt_dis_id_key(b->unit.id) &&
            !has_route(b)) {
            b->unit.controls = remote.controls;
            if (remote.order != DT_ORDER_NONE)
                b->unit.order = remote.order;
            b->remote_until_s = event->seconds + DT_REMOTE_TIMEOUT_S;
        }
    }
    return DT_OK;
}

/* ---- One step of every vehicle ---- */

static dt_status work_controls(host *h, berth *b, double exercise_s, dt_error *error)
{
    unit *u = &b->unit;
    if (has_route(b))
        return itinerary_step(&b->itinerary, u, &h->signals, simulated_s(h), error);
    if (b->remote_until_s > 0 && exercise_s > b->remote_until_s) {
        b->remote_until_s = 0;
        unit_brake(u);
    }
    if (*u->report.failure.message)
        dt_warn(h->observer, "%s: %s", unit_name(u), u->report.failure.message);
    *u->report.failure.message = '\0';
    return DT_OK;
}

/* Returns whether any is still on its route. */
static bool end_hopeless_waits(host *h, size_t signals_before)
{
    size_t awaiting = 0, others = 0;
    for (const berth *b = h->berths; b < h->berths + h->count; b++)
        if (has_route(b))
            ++*(b->itinerary.state == ITINERARY_AWAITING ? &awaiting : &others);
    if (others > 0 || h->signals.count > signals_before)
        return awaiting + others > 0;
    for (berth *b = h->berths; b < h->berths + h->count; b++)
        if (has_route(b))
            itinerary_give_up(&b->itinerary, &b->unit, simulated_s(h));
    return false;
}

/* A mine's detonation comes from minefieldDTR, in real time. So a hurried clock waits for it. */
static bool awaits_mine(host *h, berth *b)
{
    uint64_t mine = dt_vehicle_mine_struck(b->unit.plan->spec, &b->unit.vehicle, h->world.ground);
    if (mine && mine != b->mine) {
        b->mine = mine;
        b->mine_until_s = h->dtr->seconds + MINE_WAIT_S;
    } else if (!mine) {
        b->mine_until_s = fmin(b->mine_until_s, h->dtr->seconds + MINE_NEWS_S);
    }
    return h->dtr->seconds < b->mine_until_s;
}

static bool is_held(host *h)
{
    bool held = h->dtr->seconds < h->held_until_s;
    for (size_t i = 0; i < h->count && h->settings->time_scale > 1; i++)
        held |= awaits_mine(h, &h->berths[i]);
    return held;
}

static dt_status step(host *h, carrier *portals, dt_error *error)
{
    double exercise_s = dt_entities_time(portals->entities).seconds;
    size_t signals_before = h->signals.count;
    for (size_t i = 0; i < h->count; i++)
        DT_TRY(work_controls(h, &h->berths[i], exercise_s, error));
    if (!end_hopeless_waits(h, signals_before) && !h->settings->stay) {
        h->ending = true;
        h->held_until_s = h->dtr->seconds + LINGER_S;
        return DT_OK;
    }

    h->steps++;
    portals->seconds = simulated_s(h);
    h->hurrying = true;
    for (berth *b = h->berths; b < h->berths + h->count; b++) {
        DT_TRY(unit_step(&b->unit, portals, DT_VEHICLE_STEP_S, error));
        if (h->settings->time_scale > 1)
            h->hurrying &= path_follow(&b->path, b->unit.plan->spec, &b->unit.vehicle, exercise_s);
    }
    return DT_OK;
}

/* ---- The clock ---- */

static double pace(const host *h)
{
    return h->hurrying ? h->settings->time_scale : 1;
}

static void show_progress(const host *h)
{
    double driven_m = 0, left_m = 0;
    for (const berth *b = h->berths; b < h->berths + h->count; b++) {
        driven_m += b->unit.vehicle.odometer_m;
        left_m += has_route(b) ? itinerary_left_m(&b->itinerary, &b->unit) : 0;
    }
    dt_progress(h->observer, "driving", left_m > 0 ? driven_m / (driven_m + left_m) : 1);
}

static dt_status advance(host *h, dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    carrier portals = open_portals(h, dtr);
    uint64_t before = h->steps;
    int64_t deadline_ns = dt_clock_ns() + BURST_NS;
    double most_s = MOST_ARREARS_S * pace(h) + DT_VEHICLE_STEP_S;
    h->owed_s = is_held(h) ? 0 : fmin(h->owed_s + elapsed_s * pace(h), most_s);
    while (h->owed_s >= DT_VEHICLE_STEP_S && dt_clock_ns() < deadline_ns) {
        double old_pace = pace(h);
        h->owed_s -= DT_VEHICLE_STEP_S;
        DT_TRY(step(h, &portals, error));
        if (pace(h) < old_pace || is_held(h))
            h->owed_s = 0;
    }
    double due_s = (DT_VEHICLE_STEP_S - h->owed_s) / pace(h);
    dtr->tick_s = fmax(SHORTEST_TICK_S, fmin(due_s, LONGEST_TICK_S));
    if (h->steps == before && !h->ending)
        return DT_OK;
    show_progress(h);
    DT_TRY(flush(h, &portals, false, error));
    return publish(h, &portals, is_held(h), error);
}

/* The loop would go on after a failure, as a DTR should. A simulator should not. */
static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    host *h = dtr->state;
    if (h->ending) {
        h->ended |= dtr->seconds >= h->held_until_s;
        return DT_OK;
    }
    dt_status status = advance(h, dtr, elapsed_s, error);
    if (status == DT_GONE || status == DT_TIMEOUT)
        return status;
    if (status != DT_OK) {
        h->status = status;
        h->error = *error;
        h->ended = true;
    }
    return DT_OK;
}

/* ---- Ending ---- */

static bool is_logged_on(const host *h)
{
    return h->dtr && h->dtr->terrain && h->dtr->entities;
}

static void watch_outage(host *h)
{
    if (!h->dtr || is_logged_on(h)) {
        h->lost_ns = 0;
    } else if (h->lost_ns == 0) {
        h->lost_ns = dt_clock_ns();
    } else if (!h->settings->stay && dt_clock_ns() > h->lost_ns + OUTAGE_NS) {
        h->status =
            dt_fail(&h->error, DT_GONE, "the service has not come back; the route is given up");
        h->ended = true;
    }
}

/* The loop logs off as soon as this says so, so the equipment's last writes are made here. */
static bool should_stop(void *state)
{
    host *h = state;
    watch_outage(h);
    if (h->console && h->dtr && !h->ended) {
        const char *note = !is_logged_on(h) ? "waiting for a service to return"
                           : h->dtr->frozen ? "the exercise is frozen"
                                            : NULL;
        h->ended = !h->console->attend(h->console->context, &h->berths[0].unit, note);
    }
    h->ended |= dt_stop_requested();
    if (h->ended && is_logged_on(h) && h->status == DT_OK) {
        carrier portals = open_portals(h, h->dtr);
        h->status = flush(h, &portals, true, &h->error);
    }
    if (h->ended)
        h->dtr = NULL;
    return h->ended;
}

/* The site's copy of a table, or "" for the built-in one. */
static dt_status find_table(char path[DT_PATH_BYTES], const char *site, const char *name,
                            dt_error *error)
{
    if (site)
        DT_TRY(dt_path_join(path, site, name, error));
    if (!site || access(path, F_OK) != 0)
        *path = '\0';
    return DT_OK;
}

static dt_status open_host(host *h, dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(find_table(path, h->settings->site, "soils.txt", error));
    DT_TRY(dt_soils_load(path, h->observer, &h->soils, error));
    DT_TRY(find_table(path, h->settings->site, "munitions.txt", error));
    DT_TRY(dt_munitions_load(path, h->observer, &h->munitions, error));
    h->berths = calloc(h->mission->count, sizeof *h->berths);
    h->entities = calloc(h->mission->count, sizeof *h->entities);
    if (!h->berths || !h->entities)
        return dt_fail_memory(error);
    for (; h->count < h->mission->count; h->count++)
        DT_TRY(unit_open(&h->berths[h->count].unit, &h->mission->plans[h->count], dt_log_checker(),
                         error));
    return dt_stop_signals_catch(NULL, error);
}

static void close_host(host *h)
{
    for (size_t i = 0; i < h->count; i++)
        unit_close(&h->berths[i].unit);
    free(h->signals.names);
    free(h->entities);
    free(h->berths);
    dt_munitions_free(h->munitions);
    dt_soils_free(h->soils);
}

static bool all_arrived(const host *h)
{
    bool all = true;
    for (size_t i = 0; i < h->count; i++) {
        const plan *p = &h->mission->plans[i];
        const itinerary *it = &h->berths[i].itinerary;
        all &= p->count == 0 || it->state == ITINERARY_DONE;
        if (p->count > 0 && !itinerary_is_over(it))
            dt_log("%s was interrupted on its route", p->entity.marking);
    }
    return all;
}

dt_status host_run(const host_settings *settings, const mission *m, const host_console *console,
                   bool *arrived, dt_error *error)
{
    host h = {settings, m, console, console ? console->observer : dt_log_observer(),
              .hurrying = true};
    const dt_dtr_spec spec = {
        .name = "simHost",
        .events = DT_EVENT_DETONATION | DT_EVENT_OTHER_PDU,
        .tick_s = SHORTEST_TICK_S,
        .state = &h,
        .start = start,
        .event = hear,
        .tick = tick,
        .fluid = DT_DTR_OPTIONAL,
    };
    const dt_dtr_options options = {settings->site,         settings->terrain_key,
                                    settings->entity_key,   settings->fluid_key,
                                    .observer = h.observer, .should_stop = should_stop};
    dt_status status = open_host(&h, error);
    if (status == DT_OK)
        status = dt_dtr_run(&spec, &options, error);
    if (status == DT_OK && h.status != DT_OK)
        status = dt_fail(error, h.status, "%s", h.error.message);

    *arrived = status == DT_OK && all_arrived(&h);
    close_host(&h);
    return status;
}
