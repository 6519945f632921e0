/* What a detonation does to the walls near it. */
#include "dtr/breach/damage.h"

#include "util/hash.h"
#include "util/rect.h"
#include "util/words.h"

#define REFERENCE_THICKNESS_M 0.2
#define CONTACT_M 0.5 /* a burst this near a face is on it: no two simulators' walls match */
#define SMALLEST_HOLE_M 0.2
#define SMALLEST_DING_M 0.05
#define DING_REACH 2      /* in diameters of the hole that it would make on contact */
#define DING_SQUARE_M 0.1 /* each such square of a face keeps its latest ding */
#define DING_STORE_SHARE 0.5
#define FARTHEST_M 200
#define FOOT_M 0.5 /* a burst on a wall, no higher than this, is on the ground too */

/* On contact, d = f W^(1/3) (t0 / t)^(1/3), in metres and kilograms of TNT. On the reference wall
 * that is the d = W^(1/3) of ARL-TR-2962, section 3.2. */
static double hole_diameter_m(double tnt_kg, double thickness_m, dt_masonry material)
{
    return material.factor * cbrt(tnt_kg * REFERENCE_THICKNESS_M / thickness_m);
}

typedef struct burst {
    dt_point at;
    double z;
    uint64_t event_key;
} burst;

static burst burst_of(const dt_detonation *detonation)
{
    dt_vector at = detonation->position;
    return (burst){{at.x, at.y}, at.z, detonation->event_key};
}

/* From the wall's foot up to the burst. One that another simulator's terrain put lower is at the
 * foot. */
static dt_span lift_of(const burst *b, const dt_solid *wall)
{
    double along_m = fmax(0, fmin(dt_solid_length_m(wall), dt_solid_to_local(wall, b->at).x));
    double foot_z = dt_solid_slice(wall, along_m).bottom_z;
    return (dt_span){foot_z, fmax(foot_z, b->z)};
}

static uint64_t hole_key(const burst *b, const dt_solid *wall)
{
    return dt_hash_add(b->event_key, wall->key);
}

static bool has_holed(const dtdb *ground, const burst *b, const dt_solid *wall)
{
    dtdb_record record;
    return dtdb_record_get(ground, DT_HOLE_KIND, hole_key(b, wall), &record) == DT_OK;
}

/* The place on what stands of the wall, in the slice that is nearest to the burst. */
typedef struct approach {
    double along_m, z, distance_m;
    bool left;
} approach;

static approach approach_of(const burst *b, const dt_holed_solid *holed)
{
    dt_point local = dt_solid_to_local(&holed->solid, b->at);
    approach a = {fmax(0, fmin(dt_solid_length_m(&holed->solid), local.x)), 0, INFINITY,
                  local.y > 0};
    double level_m = hypot(local.x - a.along_m, fmax(0, fabs(local.y) - holed->solid.width_m / 2));
    double burst_z = lift_of(b, &holed->solid).top_z;
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
    for (size_t i = 0, count = dt_solid_spans(holed, a.along_m, spans); i < count; i++) {
        double z = fmax(spans[i].bottom_z, fmin(spans[i].top_z, burst_z));
        if (hypot(level_m, z - burst_z) < a.distance_m)
            a = (approach){a.along_m, z, hypot(level_m, z - burst_z), a.left};
    }
    return a;
}

/* ---- Holes and dings ---- */

typedef struct striking {
    dt_wall_damage *damage;
    const dtdb *ground;
    const dt_masonry *materials;
    const dt_detonation *detonation;
    burst burst;
    double tnt_kg;
    /* The nearest wall in reach. It is dinged unless it is holed. */
    dt_solid nearest;
    approach approach;
    double ding_m;
    dt_status status;
    dt_error *error;
} striking;

static dt_status add(striking *s, const dt_solid *wall, dt_breach breach, uint64_t key)
{
    breach.key = key;
    breach.munition = s->detonation->descriptor.type;
    breach.shooter = s->detonation->shooter;
    return dt_wall_damage_add_breach(s->damage, wall, &breach, s->error);
}

/* The hole is where a ball of that diameter, about the burst, cuts the wall's face. */
static bool pierce(striking *s, const dt_holed_solid *holed, double diameter_m)
{
    const dt_solid *wall = &holed->solid;
    if (has_holed(s->ground, &s->burst, wall))
        return true;
    dt_point local = dt_solid_to_local(wall, s->burst.at);
    double gap_m = fmax(0, fabs(local.y) - wall->width_m / 2 - CONTACT_M);
    double size_m = sqrt(fmax(0, diameter_m * diameter_m - 4 * gap_m * gap_m));
    const dt_hole hole = {local.x, lift_of(&s->burst, wall).top_z, size_m, size_m, true};
    if (size_m < fmax(wall->width_m, SMALLEST_HOLE_M) || !dt_hole_bites(holed, &hole))
        return false;
    s->status = add(s, wall, dt_breach_on(wall, DT_BREACH_HOLE, hole, local.y > 0),
                    hole_key(&s->burst, wall));
    return true;
}

static bool strike_wall(void *context, const dt_holed_solid *holed)
{
    striking *s = context;
    const dt_solid *wall = &holed->solid;
    if (wall->use != DT_SOLID_WALL)
        return true;
    double diameter_m = fmin(
        2 * FARTHEST_M, hole_diameter_m(s->tnt_kg, wall->width_m, s->materials[wall->material]));
    bool holes = pierce(s, holed, diameter_m);
    approach a = approach_of(&s->burst, holed);
    if (a.distance_m <= CONTACT_M + DING_REACH * diameter_m &&
        (a.distance_m < s->approach.distance_m ||
         (a.distance_m == s->approach.distance_m && wall->key < s->nearest.key))) {
        s->nearest = *wall;
        s->approach = a;
        s->ding_m = holes ? 0 : fmax(SMALLEST_DING_M, fmin(diameter_m, wall->width_m));
    }
    return s->status == DT_OK;
}

static dt_status ding(striking *s)
{
    approach a = s->approach;
    uint64_t key = dt_hash_add(dt_hash_mix(s->nearest.key), a.left);
    key = dt_hash_add(key, (uint64_t)(int64_t)floor(a.along_m / DING_SQUARE_M));
    key = dt_hash_add(key, (uint64_t)(int64_t)floor(a.z / DING_SQUARE_M));
    const dt_hole shape = {a.along_m, a.z, s->ding_m, s->ding_m};
    return add(s, &s->nearest, dt_breach_on(&s->nearest, DT_BREACH_DING, shape, a.left), key);
}

/* How far the charge could reach, were the walls as frail as any can be. */
static double reach_of(double tnt_kg, const dt_masonry *materials)
{
    double widest_m = 0;
    for (int i = 0; i < DT_MATERIAL_COUNT; i++)
        widest_m = fmax(widest_m, hole_diameter_m(tnt_kg, 0.01, materials[i]));
    return CONTACT_M + fmin(FARTHEST_M, DING_REACH * widest_m);
}

dt_status dt_wall_damage_of_strike(dt_wall_damage *damage, const dtdb *ground,
                                   const dt_masonry *materials, const dt_detonation *detonation,
                                   double tnt_kg, dt_error *error)
{
    dt_wall_damage_clear(damage);
    damage->event_key = dt_hash_add(detonation->event_key, DT_HOLE_KIND); /* not the crater's */
    striking s = {damage,        ground,           materials,
                  detonation,    .tnt_kg = tnt_kg, .approach.distance_m = INFINITY,
                  .error = error};
    s.burst = burst_of(detonation);
    DT_TRY(dt_solids_near(ground, dt_rect_around(s.burst.at, reach_of(tnt_kg, materials)),
                          strike_wall, &s));
    DT_TRY(s.status);
    bool has_room =
        dtdb_usage_now(ground).records < DING_STORE_SHARE * dtdb_describe(ground)->max_records;
    return s.ding_m > 0 && has_room ? ding(&s) : DT_OK;
}

/* ---- What is left for the ground ---- */

typedef struct touching {
    const dtdb *ground;
    burst burst;
    double *share;
} touching;

/* The holes were read before the record is looked for, so one made in between is not missed. */
static bool note_touch(void *context, const dt_holed_solid *holed)
{
    touching *t = context;
    const dt_holed_solid whole = {holed->solid};
    const dt_holed_solid *before = has_holed(t->ground, &t->burst, &holed->solid) ? &whole : holed;
    dt_span lift = lift_of(&t->burst, &holed->solid);
    if (holed->solid.use == DT_SOLID_WALL && approach_of(&t->burst, before).distance_m <= CONTACT_M)
        *t->share = fmin(*t->share, lift.top_z - lift.bottom_z <= FOOT_M ? 0.5 : 0);
    return true;
}

dt_status dt_share_past_walls(const dtdb *ground, const dt_detonation *detonation, double *share)
{
    *share = 1;
    touching t = {ground, burst_of(detonation), share};
    return dt_solids_near(ground, dt_rect_around(t.burst.at, CONTACT_M), note_touch, &t);
}
