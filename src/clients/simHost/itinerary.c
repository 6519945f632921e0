#include "itinerary.h"

#include "util/log.h"
#include "util/placement.h"
#include "util/text.h"

#define STRAIGHT_RAD (2 * DT_DEGREE) /* a bend that is taken at any speed */
#define BEND_RAD (20 * DT_DEGREE)    /* at a sharper one it stops, and pivots */
#define BEND_M_S 3.0
#define GENTLE_BRAKING 0.25 /* of the most */
#define LINE_BYTES 1536

/* ---- Telling how it ended ---- */

static void describe_end(char text[LINE_BYTES], const unit *u, const char *verb, const char *why,
                         double now_s)
{
    const dt_vehicle *v = &u->vehicle;
    char name[64], work[256] = "";
    dt_text_printable(name, sizeof name, unit_name(u));
    if (u->plan->equipment && u->plan->equipment->sum_up)
        u->plan->equipment->sum_up(u->equipment, work, sizeof work);
    snprintf(text, LINE_BYTES, "%s %s at %.1f,%.1f after %.2f s and %.1f m%s%s%s%s", name, verb,
             v->motion.position.x, v->motion.position.y, now_s, v->odometer_m, *why ? ": " : "",
             why, *work ? "; " : "", work);
}

static void tell(const unit *u, const char *verb, const char *why, double now_s)
{
    char text[LINE_BYTES];
    describe_end(text, u, verb, why, now_s);
    dt_progress(dt_log_observer(), "", 1); /* which clears its line */
    puts(text);
    fflush(stdout);
}

static void fail(itinerary *it, unit *u, const char *verb, const char *why, double now_s)
{
    char text[LINE_BYTES];
    describe_end(text, u, verb, why, now_s);
    dt_log("%s", text);
    it->state = ITINERARY_FAILED;
    unit_brake(u);
}

/* The hindrance, with the figures that bear on it. */
static dt_error explain(const unit *u, dt_hindrance hindrance)
{
    const dt_vehicle *v = &u->vehicle;
    const dt_vehicle_spec *spec = u->plan->spec;
    dt_error why = {""};
    if (hindrance == DT_HINDERED_BY_SOIL)
        dt_error_set(&why, " (its cone index is %.0f psi, and the vehicle needs over %.0f)",
                     v->going.cone_psi, v->going.needed_psi);
    else if (hindrance == DT_HINDERED_BY_GRADE)
        dt_error_set(&why, " (it climbs %.0f%% on this soil)",
                     100 * dt_vehicle_steepest_grade(spec, &v->going));
    else if (hindrance == DT_HINDERED_BY_SIDE_GRADE)
        dt_error_set(&why, " (it takes %.0f%%)", 100 * spec->side_grade);
    else if (hindrance == DT_HINDERED_BY_STEP)
        dt_error_set(&why, " (it mounts %g m)", spec->step_m);
    else if (hindrance == DT_HINDERED_BY_TRENCH)
        dt_error_set(&why, " (it spans %g m)", spec->trench_m);
    else if (hindrance == DT_HINDERED_BY_WATER)
        dt_error_set(&why, " (it is %.1f m deep, and the vehicle fords %g m)", v->water_m,
                     spec->fording_m);
    else if (hindrance == DT_HINDERED_BY_LOAD)
        dt_error_set(&why, " (%.0f kN; cut less deep)", u->report.burden.drag_n / 1000);
    dt_error_prefix(&why, "%s", dt_hindrance_text(hindrance));
    return why;
}

/* ---- Legs ---- */

static double bearing_rad(dt_point from, dt_point to)
{
    return atan2(to.x - from.x, to.y - from.y);
}

/* It drives on through the end of a leg if the next goes the same way, and nearly straight on. */
static double end_speed_m_s(const itinerary *it, const plan *p)
{
    const action *a = &p->actions[it->next], *after = a + 1;
    if (it->next + 1 == p->count || !action_is_leg(after) ||
        (a->kind == BACK_TO) != (after->kind == BACK_TO))
        return 0;
    double bend_rad = fabs(remainder(
        bearing_rad(a->place, after->place) - bearing_rad(it->leg.from, a->place), 2 * DT_PI));
    double length_m = hypot(after->place.x - a->place.x, after->place.y - a->place.y);
    double stoppable_m_s = sqrt(2 * GENTLE_BRAKING * p->spec->brake_m_s2 * length_m);
    return bend_rad > BEND_RAD       ? 0
           : bend_rad > STRAIGHT_RAD ? fmin(BEND_M_S, stoppable_m_s)
                                     : stoppable_m_s;
}

/* To face a way is to line up on a leg that goes that way. */
static void begin_leg(itinerary *it, const unit *u, const action *a)
{
    dt_point here = {u->vehicle.motion.position.x, u->vehicle.motion.position.y};
    if (a->kind == FACE) {
        dt_turn way = dt_turn_of(a->amount * DT_DEGREE);
        it->leg = (dt_leg){here, .to = {here.x + way.sin, here.y + way.cos}};
    } else {
        it->leg =
            (dt_leg){it->on_route ? it->leg.to : here, a->place, .backwards = a->kind == BACK_TO};
        it->leg.end_speed_m_s = end_speed_m_s(it, u->plan);
    }
    it->on_route = false;
}

static bool drive_leg(itinerary *it, unit *u, const action *a, double now_s)
{
    if (!it->begun)
        begin_leg(it, u, a);
    double most_m_s = u->report.most_m_s;
    it->leg.speed_m_s =
        most_m_s > 0 && !(it->speed_m_s > 0 && it->speed_m_s < most_m_s) ? most_m_s : it->speed_m_s;
    dt_leg_outcome outcome =
        dt_leg_drive(&it->leg, u->plan->spec, &u->vehicle, DT_VEHICLE_STEP_S, &u->controls);
    if (action_is_leg(a))
        it->fell_short = outcome == DT_LEG_STUCK;
    if (outcome == DT_LEG_STUCK) {
        dt_error why = explain(u, it->leg.hindrance);
        if (a->kind == TRY_TO)
            tell(u, "was stopped", why.message, now_s);
        else
            fail(it, u, "is stuck", why.message, now_s);
        return a->kind == TRY_TO;
    }
    it->on_route = outcome == DT_LEG_ARRIVED;
    return outcome == DT_LEG_ARRIVED || (a->kind == FACE && it->leg.lined_up);
}

/* ---- The other actions ---- */

/* A vehicle's third `await` of a name waits for the third time that it is given. */
static bool is_signalled(const itinerary *it, const plan *p, const signals *given)
{
    const char *name = p->actions[it->next].signal;
    long owed = 0;
    for (size_t i = 0; i <= it->next; i++)
        owed += p->actions[i].kind == AWAIT && dt_name_equal(p->actions[i].signal, name);
    for (size_t i = 0; i < given->count; i++)
        owed -= dt_name_equal(given->names[i], name);
    return owed <= 0;
}

static dt_status give_signal(signals *given, const char *name, dt_error *error)
{
    const char **grown =
        dt_array_grow(given->names, &given->capacity, given->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    given->names = grown;
    grown[given->count++] = name;
    return DT_OK;
}

/* Returns whether the action is done. */
static bool carry_out(itinerary *it, unit *u, const signals *given, double now_s)
{
    const action *a = &u->plan->actions[it->next];
    switch (a->kind) {
    case SET_SPEED:
        it->speed_m_s = a->amount;
        return true;
    case SET_BLADE:
        u->controls.blade_depth_m = a->amount;
        u->controls.blade_down = u->controls.auto_depth = true;
        return true;
    case STOW_BLADE:
        u->controls.blade_down = false;
        return true;
    case WAIT:
        if (!it->begun)
            it->until_s = now_s + a->amount - DT_VEHICLE_STEP_S / 2;
        return now_s >= it->until_s;
    case GIVE_ORDER:
        if (!it->begun)
            u->order = a->order;
        return u->order == DT_ORDER_NONE;
    case SIGNAL:
        return true;
    case AWAIT:
        it->state = is_signalled(it, u->plan, given) ? ITINERARY_UNDER_WAY : ITINERARY_AWAITING;
        return it->state == ITINERARY_UNDER_WAY;
    default:
        return drive_leg(it, u, a, now_s);
    }
}

dt_status itinerary_step(itinerary *it, unit *u, signals *given, double now_s, dt_error *error)
{
    if (*u->report.failure.message) {
        fail(it, u, "gave up", u->report.failure.message, now_s);
        *u->report.failure.message = '\0';
        return DT_OK;
    }
    unit_brake(u);
    if (u->report.busy)
        return DT_OK;
    for (; it->next < u->plan->count; it->next++) {
        it->begun = !carry_out(it, u, given, now_s);
        if (it->begun)
            return DT_OK;
        unit_brake(u);
        if (u->plan->actions[it->next].kind == SIGNAL)
            DT_TRY(give_signal(given, u->plan->actions[it->next].signal, error));
    }
    it->state = ITINERARY_DONE;
    tell(u, it->fell_short ? "ended" : "arrived", "", now_s);
    return DT_OK;
}

double itinerary_left_m(const itinerary *it, const unit *u)
{
    dt_point from = {u->vehicle.motion.position.x, u->vehicle.motion.position.y};
    double left_m = 0;
    for (size_t i = it->next; i < u->plan->count; i++) {
        const action *a = &u->plan->actions[i];
        if (action_is_leg(a)) {
            left_m += hypot(a->place.x - from.x, a->place.y - from.y);
            from = a->place;
        }
    }
    return left_m;
}

void itinerary_give_up(itinerary *it, unit *u, double now_s)
{
    dt_error why;
    dt_error_set(&why, "the signal \"%s\" can no longer come", u->plan->actions[it->next].signal);
    fail(it, u, "gave up", why.message, now_s);
}
