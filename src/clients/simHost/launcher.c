/* An AVLB's launcher. It unfolds a scissors bridge ahead of the hull, and asks bridgeDTR to make it
 * part of the ground; or has one taken out of the ground, and folds it. */
#include "equipment.h"

#include "util/config.h"
#include "util/hash.h"
#include "util/pose.h"

#include <dt/attach.h>
#include <dt/bridge.h>

#include <math.h>
#include <stdlib.h>

#define TONGUE_M 1.0   /* from the hull to the bridge's near end */
#define STILL_M_S 0.3  /* it works only at a halt */
#define ASK_AGAIN_S 1  /* of the exercise's time, which --time-scale does not hurry */
#define PATIENCE_S 8   /* the same */
#define EMPTY_HASTE 10 /* how much faster it folds with no bridge */

/* SISO-REF-010's classes of articulated part. */
enum {
    CLASS_LAUNCHER = 3296,
    CLASS_SECTION_1 = 3328,
    CLASS_SECTION_2 = 3360
};

typedef enum phase {
    IDLE,
    UNFOLDING,
    ASKING,
    FOLDING
} phase;

typedef struct launcher {
    double cycle_s, bridge_kg;
    bool carries;

    phase phase;
    double unfolded;   /* from 0, stowed, to 1, on the ground */
    dt_attach request; /* and then its answer */
    double ask_at_s, give_up_at_s;
    dt_error failure; /* for the next report */
    unsigned launched, recovered;
} launcher;

static dt_status open_launcher(const dt_vehicle_spec *spec, const dt_observer *observer,
                               void **self, dt_error *error)
{
    launcher fresh = {.cycle_s = 60, .bridge_kg = 13300, .carries = true};
    const dt_field fields[] = {{"seconds", .real = &fresh.cycle_s, .min = 1, .max = 3600},
                               {"bridge_kg", .real = &fresh.bridge_kg, .min = 1, .max = 1e6},
                               {"carries", .flag = &fresh.carries},
                               {0}};
    if (*spec->equipment_path)
        DT_TRY(dt_config_read(&(dt_config){spec->equipment_path, "LAUNCHER_CONFIG_FILE", fields,
                                           .observer = observer},
                              error));
    if (fresh.bridge_kg > spec->mass_kg / 2)
        return dt_fail(error, DT_INVALID, "a bridge of %g kg is over half of the vehicle's mass",
                       fresh.bridge_kg);
    fresh.request.number = (uint16_t)dt_random_id(); /* a restart may have the same DIS id */
    *self = malloc(sizeof fresh);
    if (!*self)
        return dt_fail_memory(error);
    *(launcher *)*self = fresh;
    return DT_OK;
}

/* ---- Orders ---- */

/* On the level, so that the hull's pitch does not shorten the bridge. */
static dt_vector ahead_of(const carrier *on, double beyond_m)
{
    const dt_motion *motion = &on->vehicle->motion;
    dt_point at =
        dt_pose_to_map(dt_pose_of(motion), (dt_point){0, on->spec->length_m / 2 + beyond_m});
    return (dt_vector){at.x, at.y, motion->position.z};
}

static bool is_dead(const carrier *on)
{
    return on->vehicle->drowned || on->vehicle->damage == DT_DAMAGE_DESTROYED;
}

static void prepare_request(launcher *l, const carrier *on, dt_attach_action action)
{
    l->request = (dt_attach){on->id, (uint16_t)(l->request.number + 1), action,
                             .from = ahead_of(on, TONGUE_M),
                             .to = ahead_of(on, TONGUE_M + DT_BRIDGE_SPAN_M)};
}

static void start_asking(launcher *l, const carrier *on)
{
    l->phase = ASKING;
    l->ask_at_s = dt_entities_time(on->entities).seconds;
    l->give_up_at_s = l->ask_at_s + PATIENCE_S;
}

static const char *hitch_in(const launcher *l, const carrier *on, bool launching)
{
    if (is_dead(on))
        return "it is out of action";
    if (l->phase != IDLE)
        return "the launcher is at work";
    if (fabs(on->vehicle->speed_m_s) > STILL_M_S)
        return "stop first";
    if (launching != l->carries)
        return launching ? "it carries no bridge" : "it carries a bridge already";
    return NULL;
}

static dt_status take_order(void *self, const carrier *on, dt_order order, dt_error *error)
{
    launcher *l = self;
    bool launching = order == DT_ORDER_LAUNCH;
    const char *hitch = hitch_in(l, on, launching);
    if (hitch)
        return dt_fail(error, DT_INVALID, "cannot %s: %s", launching ? "launch" : "recover", hitch);
    prepare_request(l, on, launching ? DT_ATTACH_LAUNCH : DT_ATTACH_RECOVER);
    if (!launching) {
        start_asking(l, on);
        return DT_OK;
    }
    /* The crew look before they unfold. */
    dt_vector from = l->request.from, to = l->request.to;
    dt_bridge span = {.ends = {{from.x, from.y}, {to.x, to.y}}};
    dt_status status = dt_bridge_fit(on->world->ground, on->world->water, &span, error);
    if (status == DT_OK)
        l->phase = UNFOLDING;
    else
        dt_error_prefix(error, "cannot launch: ");
    return status;
}

/* ---- The exchange with bridgeDTR ---- */

static void hear(void *self, const carrier *on, const dt_event *event)
{
    launcher *l = self;
    dt_attach answer;
    if (l->phase == ASKING &&
        dt_attach_read(event, dt_entities_frame(on->entities), &answer) == DT_OK &&
        dt_dis_id_key(answer.launcher) == dt_dis_id_key(l->request.launcher) &&
        answer.number == l->request.number && answer.action == l->request.action &&
        answer.outcome != DT_ATTACH_ASKED)
        l->request = answer;
}

static void take_answer(launcher *l, const char *refusal)
{
    bool launching = l->request.action == DT_ATTACH_LAUNCH;
    l->phase = FOLDING;
    if (refusal) {
        dt_error_set(&l->failure, "cannot %s: %s", launching ? "launch" : "recover", refusal);
        return;
    }
    l->carries = !launching;
    l->unfolded = 1;
    ++*(launching ? &l->launched : &l->recovered);
}

static dt_status ask(launcher *l, const carrier *on, dt_error *error)
{
    double now_s = dt_entities_time(on->entities).seconds;
    if (l->request.outcome != DT_ATTACH_ASKED) {
        take_answer(l, l->request.outcome == DT_ATTACH_REFUSED ? l->request.reason : NULL);
    } else if (now_s >= l->give_up_at_s) {
        take_answer(l, "no bridgeDTR answers; start it with `dtctl dtr DIR start bridge`");
    } else if (now_s >= l->ask_at_s || now_s < l->ask_at_s - ASK_AGAIN_S) {
        DT_TRY(dt_attach_send(on->entities, &l->request, error));
        l->ask_at_s = now_s + ASK_AGAIN_S;
    }
    return DT_OK;
}

/* ---- A step ---- */

/* Each angle is 0 when stowed. The launcher tips the folded bridge upright in the first third of
 * the cycle. Then the near half goes on down to the ground, while the far half opens from it. */
static void describe(const launcher *l, equipment_report *report)
{
    double tipped = fmin(1, 3 * l->unfolded), opened = fmax(0, 1.5 * l->unfolded - 0.5);
    report->part_count = 0;
    equipment_add_part(report, 0, CLASS_LAUNCHER + DT_METRIC_ELEVATION, -tipped * DT_PI / 2);
    if (l->carries) {
        equipment_add_part(report, 1, CLASS_SECTION_1 + DT_METRIC_ELEVATION, -opened * DT_PI / 2);
        equipment_add_part(report, 2, CLASS_SECTION_2 + DT_METRIC_ELEVATION, opened * DT_PI);
    }
    report->busy = l->phase != IDLE;
    report->doing = !report->busy                           ? l->carries ? "bridge stowed" : "empty"
                    : l->request.action == DT_ATTACH_LAUNCH ? "launching"
                                                            : "recovering";
    report->burden.mass_kg = l->carries ? 0 : -l->bridge_kg;
    report->gauges[0] = (gauge){"unfolded", "%", 100 * l->unfolded};
    report->gauge_count = 1;
}

static dt_status step(void *self, const carrier *on, double seconds, equipment_report *report,
                      dt_error *error)
{
    launcher *l = self;
    double share = seconds / l->cycle_s;
    if (is_dead(on) && (l->phase == UNFOLDING || l->phase == FOLDING)) {
        l->phase = IDLE;
        dt_error_set(&l->failure, "it was put out of action with its launcher at work");
    }
    if (l->phase == UNFOLDING && (l->unfolded = fmin(1, l->unfolded + share)) == 1)
        start_asking(l, on);
    if (l->phase == FOLDING) {
        l->unfolded = fmax(0, l->unfolded - share * (l->carries ? 1 : EMPTY_HASTE));
        l->phase = l->unfolded > 0 ? FOLDING : IDLE;
    }
    if (*l->failure.message) {
        report->failure = l->failure;
        *l->failure.message = '\0';
    }
    describe(l, report);
    return l->phase == ASKING ? ask(l, on, error) : DT_OK;
}

static void sum_up(const void *self, char *text, size_t size)
{
    const launcher *l = self;
    snprintf(text, size, "launched %u, recovered %u", l->launched, l->recovered);
}

const equipment_kind launcher_equipment = {
    .name = "launcher",
    .open = open_launcher,
    .step = step,
    .order = take_order,
    .hear = hear,
    .sum_up = sum_up,
    .close = free,
};
