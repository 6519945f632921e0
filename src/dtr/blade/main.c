/* bladeDTR: digs with the blades of other simulators' vehicles. Every site follows each one that it
 * hears, as trackDTR does, and the holder of its simulator's role digs. */
#include "dtr/blade/fittings.h"
#include "dtr/common/checklist.h"
#include "dtr/common/counting.h"
#include "dtr/traffic/trail.h"
#include "dtr/traffic/watch.h"
#include "util/config.h"

#include <dt/bridge.h>

#include <stdlib.h>

#define LOOK_S 0.1
#define IDLE_LOOK_S 0.5 /* while no vehicle has a blade */
#define STROKE_M 0.25
#define STOWED_M 0.5 /* a blade that is held so high touches nothing */

typedef struct ploughman {
    dt_watch watch; /* first, for its callbacks */
    dt_soils *soils;
    dt_fittings *fittings;
    dt_held_blade held; /* by the entity in hand */
    double dug_m;       /* that has not been counted yet */
} ploughman;

static bool has_blade(dt_dtr *dtr, const dt_entity *entity)
{
    ploughman *self = dtr->state;
    return !(entity->capabilities & DT_CAPABILITY_DIGS) &&
           dt_fittings_find(self->fittings, entity, &self->held);
}

/* ---- Digging ---- */

/* The other simulator's ground is not ours, and has no cut for its vehicle to sink into. So the
 * edge's height over the tracks is taken as its height over our firm ground. */
static dt_status place(const dtdb *ground, const dt_held_blade *held, dt_pose hull,
                       dt_blade_pose *pose)
{
    dt_point at = dt_pose_to_map(hull, (dt_point){0, held->ahead_m});
    *pose = (dt_blade_pose){{at.x, at.y}, {hull.heading_rad / DT_DEGREE}, held->slew_deg};
    DT_TRY(dt_blade_feel(held->blade, ground, 0, pose));
    pose->at.z += fmax(held->lift_m, -dt_blade_size_m(held->blade).z);
    pose->angles.roll += held->tilt_deg;
    return DT_OK;
}

/* From the stop that is laid to the next. The stop moves along, in case the service goes. */
static dt_status dig_stretch(dt_dtr *dtr, const dt_mover *mover, dt_error *error)
{
    ploughman *self = dtr->state;
    dt_trail_stop *stop = &mover->trail->stops[mover->trail->laid];
    dt_pose start = stop->pose, end = stop[1].pose;
    int strokes = (int)ceil(dt_pose_travel(start, end, fabs(self->held.ahead_m)) / STROKE_M);
    for (int i = 1; i <= strokes; i++) {
        dt_pose next = dt_pose_between(start, end, (double)i / strokes);
        dt_blade_pose from, to;
        dt_blade_work work;
        DT_TRY(place(dtr->ground, &self->held, stop->pose, &from));
        DT_TRY(place(dtr->ground, &self->held, next, &to));
        DT_TRY(dt_digger_push(self->held.digger, dtr->terrain, mover->id, from, to, &work, error));
        self->dug_m += work.cut_m3 > 0 ? dt_pose_travel(stop->pose, next, 0) : 0;
        stop->pose = next;
    }
    return DT_OK;
}

static dt_status write_record(dt_dtr *dtr, const dtdb_record *record, dt_error *error)
{
    const dtdb_update update = {.records = record, .record_count = 1};
    return dt_terrain_write(dtr->terrain, &update, &(dt_write){.cause = "blade cut"}, error);
}

/* A stretch that the ground refuses, as when its store is full, is passed over. */
static dt_status dig(dt_dtr *dtr, const dt_mover *mover, dt_error *error)
{
    dt_trail *trail = mover->trail;
    for (; trail->laid + 1 < trail->count; trail->laid++) {
        dt_status status =
            trail->stops[trail->laid + 1].driven ? dig_stretch(dtr, mover, error) : DT_OK;
        if (status == DT_GONE || status == DT_TIMEOUT)
            return status;
        if (status != DT_OK) {
            trail->laid = trail->count - 1;
            return status;
        }
    }
    dtdb_record bookmark = dt_trail_bookmark(trail, DT_CUT_END_KIND, mover->id);
    return write_record(dtr, &bookmark, error);
}

/* ---- Following ---- */

/* With what another DTR has dug, but never back to before the blade was lowered. */
static void catch_up(const dt_dtr *dtr, const dt_mover *mover)
{
    size_t lowered = mover->trail->laid;
    dt_trail_catch_up(dtr->ground, DT_CUT_END_KIND, mover);
    if (mover->trail->laid < lowered)
        mover->trail->laid = lowered;
}

static dt_status moved(dt_dtr *dtr, dt_mover *mover, dt_error *error)
{
    ploughman *self = dtr->state;
    if (!mover->trail) {
        mover->trail = calloc(1, sizeof *mover->trail);
        if (!mover->trail)
            return dt_fail_memory(error);
    }
    dt_trail *trail = mover->trail;
    dt_trail_extend(trail, mover, STROKE_M / 2);
    bool acting = dt_watch_acts_for(&self->watch, mover->id);
    if (acting && !trail->acting)
        catch_up(dtr, mover);
    trail->acting = acting;
    if (self->held.lift_m >= STOWED_M || dt_bridge_carries(dtr->ground, mover->to.at, mover->z))
        trail->laid = trail->count - 1;
    return acting && trail->laid + 1 < trail->count ? dig(dtr, mover, error) : DT_OK;
}

static void leaving(void *context, dt_mover *mover)
{
    dt_dtr *dtr = context;
    dtdb_record removal;
    if (dtr->terrain && mover->trail && mover->trail->acting &&
        dt_trail_unmark(dtr->ground, DT_CUT_END_KIND, mover, &removal))
        write_record(dtr, &removal, NULL);
    free(mover->trail);
}

/* ---- The DTR ---- */

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    ploughman *self = dtr->state;
    DT_TRY(dt_watch_look(&self->watch, dtr, error));
    if (dtr->tick_s > 0 && self->watch.fleet.count == 0)
        dtr->tick_s = IDLE_LOOK_S;
    dt_count_whole(dtr, "metres dug", &self->dug_m);
    return DT_OK;
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    ploughman *self = dtr->state;
    char blades[DT_PATH_BYTES] = "", soils[DT_PATH_BYTES] = "";
    const dt_field fields[] = {{"blades", .path = blades}, {"soils", .path = soils}, {0}};
    dt_config config = {path, "BLADE_CONFIG_FILE", fields, .observer = dtr->observer};
    dt_checklist list = {dtr->observer, error};
    if (path)
        dt_checklist_note(&list, dt_config_read(&config, &list.fault));
    dt_checklist_note(&list, dt_soils_load(soils, dtr->observer, &self->soils, &list.fault));
    dt_checklist_note(
        &list, dt_fittings_load(blades, self->soils, dtr->observer, &self->fittings, &list.fault));
    return list.status;
}

static dt_status start(dt_dtr *dtr, dt_error *error)
{
    ploughman *self = dtr->state;
    dt_watch_rouse(&self->watch, dtr, true);
    return dt_terrain_subscribe(dtr->terrain, false, error); /* it wants news of roles alone */
}

static void finish(dt_dtr *dtr)
{
    ploughman *self = dtr->state;
    dt_watch_free(&self->watch, dtr);
    dt_fittings_free(self->fittings);
    dt_soils_free(self->soils);
}

int main(int argc, char **argv)
{
    ploughman self = {.watch = {"blade", 1 << DT_KIND_PLATFORM, LOOK_S, moved, leaving, has_blade}};
    const dt_dtr_spec spec = {
        .name = "bladeDTR",
        .summary = "Digs with the blades of other simulators' vehicles.",
        .config_name = "blade.cfg",
        .events = DT_EVENT_CAME,
        .state = &self,
        .configure = configure,
        .start = start,
        .event = dt_watch_hear_arrival,
        .hey_you = dt_watch_hear_hey_you,
        .tick = tick,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
