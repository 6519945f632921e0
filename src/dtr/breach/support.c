/* What falls. Holes that overlap, and stretches where the ground has been dug from under the wall,
 * join into openings. If the wall cannot bridge an opening, all that is above it falls.
 *
 * A fall's key and shape come from the one gap beneath it, and more gaps never bring fewer falls.
 * So sites that hear of the holes in any order end with the same wall. */
#include "dtr/breach/damage.h"

#include "util/hash.h"

#include <math.h>

#define FOOTING_M 0.5 /* the ground holds a wall up until it is dug deeper than this */
#define PROBE_M 0.5   /* between the places where that is looked at */
#define MAX_GAPS 128

typedef struct gap {
    dt_hole hole;
    dt_breach cause;
    size_t opening; /* the number of the first gap of its opening */
} gap;

typedef struct gaps {
    const dt_solid *wall;
    size_t count;
    gap each[MAX_GAPS];
} gaps;

static bool add_hole(void *context, const dtdb_record *record)
{
    gaps *g = context;
    gap it = {.cause.key = record->key};
    uint64_t wall;
    if (!dt_hole_from_record(record, &wall, &it.hole) || wall != g->wall->key)
        return true;
    dt_breach_from_record(record, &it.cause);
    g->each[g->count++] = it;
    return g->count < MAX_GAPS;
}

static void add_trench(gaps *g, int first, int last, double probe_m)
{
    const dt_solid_end *ends = g->wall->ends;
    double low_z = fmin(ends[0].bottom_z, ends[1].bottom_z) - FOOTING_M;
    double along_m = (first + last) * probe_m / 2;
    double high_z = dt_solid_slice(g->wall, along_m).bottom_z;
    uint64_t key = dt_hash_add(dt_hash_mix(g->wall->key), (uint64_t)first << 32 | (uint32_t)last);
    if (last > first && g->count < MAX_GAPS)
        g->each[g->count++] = (gap){
            {along_m, low_z, (last - first) * probe_m, 2 * (high_z - low_z)}, .cause.key = key};
}

static dt_status add_trenches(gaps *g, const dtdb *ground)
{
    double length_m = dt_solid_length_m(g->wall);
    int probes = (int)ceil(length_m / PROBE_M), first = 0;
    double probe_m = length_m / probes;
    for (int i = 0; i < probes; i++) {
        dt_solid_end slice = dt_solid_slice(g->wall, (i + 0.5) * probe_m);
        float z;
        dt_status status = dtdb_point(ground, DTDB_ELEVATION, slice.at.x, slice.at.y, &z);
        if (status != DT_OK && status != DT_OUTSIDE)
            return status;
        if (status == DT_OUTSIDE || z >= slice.bottom_z - FOOTING_M) {
            add_trench(g, first, i, probe_m);
            first = i + 1;
        }
    }
    add_trench(g, first, probes, probe_m);
    return DT_OK;
}

/* Each is a rectangle, or a point, grown by a radius. */
static bool overlap(const dt_hole *a, const dt_hole *b)
{
    double x = fabs(a->along_m - b->along_m), z = fabs(a->z - b->z), radii = 1e-6;
    for (const dt_hole *hole = a; hole; hole = hole == b ? NULL : b) {
        radii += hole->round ? hole->width_m / 2 : 0;
        x -= hole->round ? 0 : hole->width_m / 2;
        z -= hole->round ? 0 : hole->height_m / 2;
    }
    return hypot(fmax(0, x), fmax(0, z)) <= radii;
}

static void join(gaps *g)
{
    for (size_t i = 0; i < g->count; i++) {
        g->each[i].opening = i;
        for (size_t j = 0; j < i; j++) {
            size_t from = g->each[i].opening, to = g->each[j].opening;
            if (from == to || !overlap(&g->each[i].hole, &g->each[j].hole))
                continue;
            for (size_t k = 0; k <= i; k++)
                if (g->each[k].opening == from)
                    g->each[k].opening = to;
        }
    }
}

/* Held at one end, a wall bridges half as far. */
static bool is_bridged(const gaps *g, size_t opening, double span_m)
{
    double length_m = dt_solid_length_m(g->wall), from_m = INFINITY, to_m = -INFINITY;
    for (const gap *it = g->each; it < g->each + g->count; it++)
        if (it->opening == opening) {
            from_m = fmin(from_m, it->hole.along_m - it->hole.width_m / 2);
            to_m = fmax(to_m, it->hole.along_m + it->hole.width_m / 2);
        }
    int held_ends = (from_m > 1e-6) + (to_m < length_m - 1e-6);
    return fmin(to_m, length_m) - fmax(from_m, 0) <= span_m * held_ends / 2;
}

static dt_status drop_above(dt_wall_damage *damage, const dtdb *ground, const dt_holed_solid *holed,
                            const gap *beneath, dt_error *error)
{
    const dt_solid *wall = &holed->solid;
    double rise_m = fmax(wall->ends[0].top_z, wall->ends[1].top_z) + 0.01 - beneath->hole.z;
    const dt_hole above = {beneath->hole.along_m, beneath->hole.z + rise_m / 2,
                           beneath->hole.width_m, rise_m};
    uint64_t key = dt_hash_add(beneath->cause.key, DT_BREACH_FALL);
    dtdb_record fallen;
    if (beneath->cause.effect == DT_BREACH_FALL || rise_m <= 0 ||
        dtdb_record_get(ground, DT_HOLE_KIND, key, &fallen) == DT_OK ||
        !dt_hole_bites(holed, &above))
        return DT_OK;
    dt_point struck = {beneath->cause.at.x, beneath->cause.at.y};
    dt_breach fall = dt_breach_on(wall, DT_BREACH_FALL, above,
                                  beneath->cause.wall && dt_solid_to_local(wall, struck).y > 0);
    fall.key = key;
    fall.munition = beneath->cause.munition;
    fall.shooter = beneath->cause.shooter;
    return dt_wall_damage_add_breach(damage, wall, &fall, error);
}

typedef struct wiping {
    dt_wall_damage *damage;
    const dt_holed_solid *holed;
} wiping;

static bool wipe_if_adrift(void *context, const dtdb_record *record)
{
    const wiping *w = context;
    dt_breach ding;
    if (!dt_breach_from_record(record, &ding) || ding.wall != w->holed->solid.key)
        return true;
    double along_m = dt_solid_to_local(&w->holed->solid, (dt_point){ding.at.x, ding.at.y}).x;
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
    for (size_t i = 0, count = dt_solid_spans(w->holed, along_m, spans); i < count; i++)
        if (ding.at.z > spans[i].bottom_z - 1e-3 && ding.at.z < spans[i].top_z + 1e-3)
            return true;
    return dt_wall_damage_add_record(
               w->damage, &(dtdb_record){DT_DING_KIND, ding.key, .deleted = true}, NULL) == DT_OK;
}

dt_status dt_wall_damage_of_falls(dt_wall_damage *damage, const dtdb *ground,
                                  const dt_masonry *materials, const dt_holed_solid *holed,
                                  dt_error *error)
{
    dt_wall_damage_clear(damage);
    const dt_solid *wall = &holed->solid;
    gaps g;
    g.wall = wall;
    g.count = 0;
    if (holed->hole_count > 0) {
        DT_TRY(dtdb_records(ground, DT_HOLE_KIND, dt_solid_box(wall), add_hole, &g));
        DT_TRY(dtdb_records(ground, DT_DING_KIND, dt_solid_box(wall), wipe_if_adrift,
                            &(wiping){damage, holed}));
    }
    DT_TRY(add_trenches(&g, ground));
    join(&g);
    for (const gap *it = g.each; it < g.each + g.count; it++)
        if (!is_bridged(&g, it->opening, materials[wall->material].span_m))
            DT_TRY(drop_above(damage, ground, holed, it, error));
    return damage->records.failed ? dt_fail_memory(error) : DT_OK;
}
