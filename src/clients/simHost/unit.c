#include "unit.h"

#include "util/placement.h"
#include "util/rect.h"

#define USUAL_DEPTH_M 0.2

dt_status unit_open(unit *u, const plan *p, const dt_observer *observer, dt_error *error)
{
    *u = (unit){p, .controls = {.brake = 1,
                                .range = DT_RANGE_DRIVE,
                                .auto_depth = true,
                                .blade_depth_m = USUAL_DEPTH_M}};
    if (p->equipment && p->equipment->open)
        return p->equipment->open(p->spec, observer, &u->equipment, error);
    return DT_OK;
}

void unit_close(unit *u)
{
    if (u->equipment && u->plan->equipment->close)
        u->plan->equipment->close(u->equipment);
}

static carrier carrier_of(const unit *u, const carrier *portals)
{
    carrier on = *portals;
    on.spec = u->plan->spec;
    on.vehicle = &u->vehicle;
    on.controls = &u->controls;
    on.id = u->id;
    on.marking = unit_name(u);
    return on;
}

/* Unless it is told, it faces so as to drive its first leg. */
static double first_heading_deg(const plan *p)
{
    for (size_t i = 0; i < p->count && !p->has_heading; i++) {
        const action *a = &p->actions[i];
        double east = a->place.x - p->start.x, north = a->place.y - p->start.y;
        if (action_is_leg(a) && (east != 0 || north != 0))
            return atan2(east, north) / DT_DEGREE + (a->kind == BACK_TO ? 180 : 0);
    }
    return p->heading_deg;
}

dt_status unit_place(unit *u, const carrier *portals, dt_error *error)
{
    const plan *p = u->plan;
    u->id = p->entity.id;
    if (u->id.number != 0 && u->id.site == 0 && u->id.application == 0) {
        const dt_exercise *exercise = dt_entities_exercise(portals->entities);
        u->id = (dt_dis_id){exercise->site, exercise->application, u->id.number};
    }
    dt_rect all = dtdb_describe(portals->world->ground)->extent;
    dt_point at = p->has_start ? p->start : dt_rect_centre(all);
    return p->model->place(p->spec, portals->world, at, first_heading_deg(p), &u->vehicle, error);
}

/* A refusal is left in the report, like any other order that comes to nothing. */
static dt_status pass_order(unit *u, const carrier *on, dt_error *error)
{
    const equipment_kind *kind = u->plan->equipment;
    dt_error why = {"it carries no bridge"};
    dt_status status = DT_UNSUPPORTED;
    if (u->vehicle.drowned || u->vehicle.damage == DT_DAMAGE_DESTROYED)
        dt_error_set(&why, "its engine is dead");
    else if (kind && kind->order)
        status = kind->order(u->equipment, on, u->order, &why);
    if (status == DT_GONE || status == DT_TIMEOUT)
        return dt_fail(error, status, "%s", why.message);
    if (status != DT_OK)
        u->report.failure = why;
    u->order = DT_ORDER_NONE;
    return DT_OK;
}

dt_status unit_step(unit *u, const carrier *portals, double seconds, dt_error *error)
{
    const plan *p = u->plan;
    dt_vehicle_controls controls =
        u->report.busy ? (dt_vehicle_controls){.parking_brake = true} : u->controls;
    if (seconds > 0)
        DT_TRY(p->model->step(p->spec, portals->world, &controls, &u->report.burden, seconds,
                              &u->vehicle, error));
    carrier on = carrier_of(u, portals);
    if (u->order != DT_ORDER_NONE)
        DT_TRY(pass_order(u, &on, error));
    return p->equipment ? p->equipment->step(u->equipment, &on, seconds, &u->report, error) : DT_OK;
}

dt_status unit_flush(unit *u, const carrier *portals, bool last, dt_error *error)
{
    const equipment_kind *kind = u->plan->equipment;
    carrier on = carrier_of(u, portals);
    return kind && kind->flush ? kind->flush(u->equipment, &on, last, error) : DT_OK;
}

void unit_hear(unit *u, const carrier *portals, const dt_event *event)
{
    const equipment_kind *kind = u->plan->equipment;
    carrier on = carrier_of(u, portals);
    if (kind && kind->hear)
        kind->hear(u->equipment, &on, event);
}

static uint32_t appearance_of(const dt_vehicle *v)
{
    bool destroyed = v->damage == DT_DAMAGE_DESTROYED;
    return (uint32_t)v->damage << 3 | (destroyed ? DT_APPEARANCE_FLAMING : 0) |
           (v->drowned || v->damage >= DT_DAMAGE_IMMOBILE ? DT_APPEARANCE_IMMOBILE : 0) |
           (v->drowned || destroyed ? 0 : DT_APPEARANCE_ENGINE_ON);
}

dt_entity unit_describe(unit *u)
{
    uint32_t count = u->report.part_count;
    memcpy(u->parts, u->report.parts, count * sizeof *u->parts);
    if (u->plan->spec->turret) {
        u->parts[count++] = (dt_part){.parameter = DT_CLASS_TURRET + DT_METRIC_AZIMUTH};
        u->parts[count] =
            (dt_part){.parent = (uint16_t)count, .parameter = DT_CLASS_GUN + DT_METRIC_ELEVATION};
        count++;
    }
    dt_entity entity = u->plan->entity;
    entity.id = u->id;
    entity.appearance |= appearance_of(&u->vehicle);
    entity.capabilities |= u->report.capabilities;
    entity.motion = u->vehicle.motion;
    entity.parts = u->parts;
    entity.part_count = count;
    return entity;
}

void unit_brake(unit *u)
{
    u->controls.throttle = u->controls.steer = 0;
    u->controls.brake = 1;
}
