/* Seen from the side, each track is flat along contact_m, and curls up a little to its tips, which
 * lie trench_m from the middle. Beyond them the hull's nose and tail stand step_m high. The hull
 * rests on the lowest plane that lets no ground through that outline. So it spans a gap while a tip
 * reaches the far side before its middle leaves the near one, and falls into a wider one. */
#include "dtr/vehicle/stance.h"

#include "dtr/vehicle/going.h"
#include "dtr/vehicle/powertrain.h"
#include "util/error.h"
#include "util/layers.h"
#include "util/rect.h"

#include <dt/fluid.h>
#include <dt/solid.h>

#define SPACING_M 0.2
#define MOST_STATIONS 40 /* from the middle to one end */
#define TIP_PER_STEP 0.2 /* the height of a track's tip */
#define MOST_BLUR 0.1    /* of trench_m */
#define TOUCHING_M 0.005
#define BEARING_M 0.3 /* ground further below a track than this carries none of it */
#define STEEPEST_REST 4.0
#define HALVINGS 22

/* The ground along one track. Station 0 is at the tail. */
typedef struct track {
    dt_point at[2 * MOST_STATIONS + 1];
    double lift[2 * MOST_STATIONS + 1]; /* the surface, less the height of the outline */
    bool on_deck[2 * MOST_STATIONS + 1];
    const dt_soil *soil;
    double z; /* of its middle, once it rests */
} track;

typedef struct survey {
    const dt_vehicle_spec *spec;
    const dt_vehicle_world *world;
    int middle;       /* the station there, and so how many lie each side of it */
    int tip, contact; /* stations from the middle */
    double spacing_m;
    bool near_deck, near_wall;
    track tracks[2]; /* left, right */
    dt_status status;
} survey;

dt_vehicle_world dt_vehicle_world_default(const dtdb *ground, const dtdb *water,
                                          const dt_soils *soils)
{
    return (dt_vehicle_world){ground,
                              water,
                              soils,
                              dt_soil_layer(ground),
                              dt_layer_named(ground, "compaction", NULL),
                              dt_layer_named(ground, "loose", NULL)};
}

static void note(survey *s, dt_status status)
{
    if (status != DT_OK && status != DT_OUTSIDE)
        s->status = status;
}

static double layer_at(survey *s, dtdb_layer_id layer, dt_point at)
{
    float value = 0;
    if (layer != DT_NO_LAYER && s->status == DT_OK)
        note(s, dtdb_point(s->world->ground, layer, at.x, at.y, &value));
    return value;
}

static dt_fluid_sample water_at(const survey *s, dt_point at)
{
    dt_fluid_sample water;
    if (s->world->water &&
        dt_fluid_point(s->world->water, s->world->ground, at.x, at.y, &water) == DT_OK)
        return water;
    return (dt_fluid_sample){0};
}

static bool notice_solid(void *context, const dt_holed_solid *holed)
{
    survey *s = context;
    *(holed->solid.use == DT_SOLID_DECK ? &s->near_deck : &s->near_wall) = true;
    return !(s->near_deck && s->near_wall);
}

static double ahead_m(const survey *s, int station)
{
    return (station - s->middle) * s->spacing_m;
}

static double outline_m(const survey *s, int station)
{
    int out = station < s->middle ? s->middle - station : station - s->middle;
    if (out > s->tip)
        return s->spec->step_m;
    if (out <= s->contact)
        return 0;
    return TIP_PER_STEP * s->spec->step_m * (out - s->contact) / (s->tip - s->contact);
}

/* The surface is the ground as the track will have pressed it. So the hull lies the same whether
 * trackDTR has laid its rut yet or not. Past the extent, the edge's height goes on. */
static void read_track(survey *s, track *t, dt_pose pose, double right_m, dt_rest before)
{
    const dt_vehicle_world *world = s->world;
    dt_rect extent = dtdb_describe(world->ground)->extent;
    dt_point middle = dt_pose_to_map(pose, (dt_point){right_m, 0});
    dt_point along = {sin(pose.heading_rad), cos(pose.heading_rad)};
    for (int i = 0; i <= 2 * s->middle; i++)
        t->at[i] = dt_rect_nearest(extent, dt_point_plus(middle, ahead_m(s, i), along));
    t->soil = dt_soils_get(world->soils, (float)layer_at(s, world->soil, t->at[s->middle]));
    double own_rut_m = dt_vehicle_rut_m(s->spec, t->soil);

    for (int i = 0; i <= 2 * s->middle; i++) {
        double z = 0;
        uint64_t deck = 0;
        if (s->near_deck) {
            double ceiling = before.z + fmax(0, before.grade * ahead_m(s, i)) + s->spec->step_m;
            note(s, dt_standing_surface(world->ground, t->at[i], ceiling, &z, &deck));
        }
        if (!deck) {
            double rut_m = fmax(0, layer_at(s, world->compaction, t->at[i])) / t->soil->packs;
            z = layer_at(s, DTDB_ELEVATION, t->at[i]) - fmax(0, own_rut_m - rut_m);
        }
        t->on_deck[i] = deck != 0;
        t->lift[i] = z - outline_m(s, i);
    }
}

/* Lowers a track of that grade until it touches. Returns the station that does. */
static int lower(const survey *s, track *t, double grade)
{
    int touching = 0;
    t->z = -INFINITY;
    for (int i = 0; i <= 2 * s->middle; i++) {
        double z = t->lift[i] - grade * ahead_m(s, i);
        if (z > t->z) {
            t->z = z;
            touching = i;
        }
    }
    return touching;
}

/* The height of the middle is convex in the grade, and falls as the end that touches is raised.
 * Where it balances, on a crest or across a diagonal, it stays as it was; or, if it is being
 * placed, leans as the ground under it does. */
static dt_rest settle(survey *s, dt_rest before)
{
    track *left = &s->tracks[0], *right = &s->tracks[1];
    int fore = s->middle + s->contact, aft = s->middle - s->contact;
    double lean = (left->lift[fore] + right->lift[fore] - left->lift[aft] - right->lift[aft]) /
                  (4 * ahead_m(s, fore));
    if (isfinite(before.z))
        lean = before.grade;
    double low = -STEEPEST_REST, high = STEEPEST_REST, grade = 0;
    for (int i = 0; i < HALVINGS; i++) {
        grade = (low + high) / 2;
        int forward = lower(s, left, grade) + lower(s, right, grade) - 2 * s->middle;
        *(forward > 0 || (forward == 0 && grade < lean) ? &low : &high) = grade;
    }
    return (dt_rest){(left->z + right->z) / 2, grade, (left->z - right->z) / s->spec->gauge_m};
}

static double gap_m(const survey *s, const track *t, int station, double grade)
{
    return t->z + grade * ahead_m(s, station) - t->lift[station];
}

static bool is_aground(const survey *s, int way, double grade)
{
    for (int out = s->tip + 1; out <= s->middle; out++)
        for (int side = 0; side < 2; side++)
            if (gap_m(s, &s->tracks[side], s->middle + way * out, grade) < TOUCHING_M)
                return true;
    return false;
}

static dt_going going_at(survey *s, const track *t, int station)
{
    dt_point at = t->at[station];
    dt_footing footing = {0};
    if (!t->on_deck[station])
        footing =
            (dt_footing){dt_soils_get(s->world->soils, (float)layer_at(s, s->world->soil, at)),
                         layer_at(s, s->world->compaction, at), layer_at(s, s->world->loose, at),
                         water_at(s, at).depth_m};
    return dt_vehicle_going(s->spec, &footing);
}

/* The mean over the leading half, which its own rut has not reached. Where a track hangs over a
 * hollow, the place that it rests on counts instead. */
static dt_going going_under(survey *s, int way, double grade)
{
    dt_going mean = {0};
    for (int i = 0; i < 4; i++) {
        track *t = &s->tracks[i % 2];
        int station = s->middle + way * (i < 2 ? s->contact : (s->contact + 2) / 3);
        if (gap_m(s, t, station, grade) > BEARING_M)
            station = lower(s, t, grade);
        dt_going each = going_at(s, t, station);
        mean.cone_psi += each.cone_psi / 4;
        mean.needed_psi += each.needed_psi / 4;
        mean.pull += each.pull / 4;
        mean.resistance += each.resistance / 4;
        mean.sinkage_m += each.sinkage_m / 4;
    }
    return mean;
}

/* One station lies at each tip, and at least two beyond it. The grid draws a sheer wall as a slope
 * one spacing wide, and so widens a trench at the top; the tips reach that much further. */
static void lay_stations(survey *s)
{
    const dt_vehicle_spec *spec = s->spec;
    double blur_m = dt_layer_spacing_m(s->world->ground, DTDB_ELEVATION);
    double tip_m = spec->trench_m + fmin(blur_m, MOST_BLUR * spec->trench_m);
    double half_m = fmax(spec->length_m / 2, tip_m);
    s->tip =
        (int)dt_clamped(ceil(tip_m / SPACING_M), 1, fmax(1, (MOST_STATIONS - 2) * tip_m / half_m));
    s->spacing_m = tip_m / s->tip;
    s->middle = (int)dt_clamped(half_m / s->spacing_m, s->tip + 2, MOST_STATIONS);
    s->contact = (int)dt_clamped(round(spec->contact_m / 2 / s->spacing_m), 1, s->tip);
}

dt_status dt_stance_at(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_pose pose,
                       dt_rest before, int way, dt_stance *stance, dt_error *error)
{
    survey s = {spec, world, .status = DT_OK};
    lay_stations(&s);

    double reach_m = (spec->length_m + spec->width_m) / 2;
    note(&s, dt_solids_near(world->ground, dt_rect_around(pose.at, reach_m), notice_solid, &s));
    read_track(&s, &s.tracks[0], pose, -spec->gauge_m / 2, before);
    read_track(&s, &s.tracks[1], pose, spec->gauge_m / 2, before);

    dt_rest rest = settle(&s, before);
    dt_fluid_sample water = water_at(&s, pose.at);
    *stance = (dt_stance){
        .rest = rest,
        .nose_aground = is_aground(&s, 1, rest.grade),
        .tail_aground = is_aground(&s, -1, rest.grade),
        .on_deck = s.tracks[0].on_deck[s.middle] || s.tracks[1].on_deck[s.middle],
        .near_wall = s.near_wall,
        .going = going_under(&s, way, rest.grade),
        .water_m = water.depth_m > 0 ? fmax(0, water.surface_m - rest.z) : 0,
    };
    if (s.status != DT_OK)
        return dt_fail(error, s.status, "cannot read the ground under the %s: %s", spec->name,
                       dt_status_text(s.status));
    return DT_OK;
}
