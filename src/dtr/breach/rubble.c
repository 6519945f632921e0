/* Rubble. A wall is taken in bays, and each bay's heaps must hold what the bay has lost. The heaps'
 * records are the books: a shortfall gets a new heap. A surplus, left when two sites that were cut
 * off both laid rubble for one piece of wall, is taken back a whole heap at a time.
 *
 * A heap's key names the state of the books, and is its event key too, so it counts once however
 * many sites lay it. A heap that is taken back leaves a mark, so that no state comes round again.
 */
#include "dtr/breach/damage.h"

#include "util/hash.h"
#include "util/layers.h"
#include "util/placement.h"
#include "util/rect.h"

#define MARK_FORMAT 1
#define BAY_M 2.0
#define SMALLEST_RADIUS_M 1.5
#define STEEPNESS 0.15 /* a heap's height over its radius, which leaves it well under repose */
#define LARGEST_RADIUS_M 50
#define MAX_RADIUS_POSTS 256

/* ---- A heap on the ground: h (1 - r^2 / R^2)^2, which holds pi R^2 h / 3 ---- */

static double radius_of(const dtdb *ground, double volume_m3)
{
    double spacing_m = dt_layer_spacing_m(ground, DTDB_ELEVATION);
    double radius_m = fmax(SMALLEST_RADIUS_M, cbrt(3 * volume_m3 / (DT_PI * STEEPNESS)));
    radius_m = fmin(radius_m, fmin(LARGEST_RADIUS_M, MAX_RADIUS_POSTS * spacing_m));
    return ceil(radius_m * 16) / 16;
}

static double weight_at(const dt_rubble *heap, double radius_m, double x, double y)
{
    double east = (x - heap->at.x) / radius_m, north = (y - heap->at.y) / radius_m;
    double inside = fmax(0, 1 - east * east - north * north);
    return inside * inside;
}

/* Each post gets whole units, and passes what rounding leaves on to the next. */
static dt_status spread(dt_wall_damage *damage, const dtdb *ground, dtdb_layer_id layer,
                        const dt_rubble *heap, int sign, dt_error *error)
{
    double spacing_m = dt_layer_spacing_m(ground, layer),
           radius_m = fmax(heap->radius_m, spacing_m);
    dt_rect reach = dt_rect_around(heap->at, radius_m);
    dtdb_window window = dtdb_window_within(ground, layer, reach);
    dt_rect rect = dtdb_window_rect(ground, layer, window);
    size_t posts = (size_t)window.columns * window.rows;
    if (posts == 0)
        return DT_OK;
    float *values = dt_buffer_extend(&damage->values, posts * sizeof *values);
    dt_put(&damage->patches, &(dtdb_patch){layer, DTDB_ADD, window}, sizeof(dtdb_patch));
    if (!values || damage->patches.failed)
        return dt_fail_memory(error);

    double total = 0, owed = 0, units = heap->volume_m3 / (spacing_m * spacing_m * DTDB_UNIT);
    for (uint32_t row = 0, i = 0; row < window.rows; row++)
        for (uint32_t column = 0; column < window.columns; column++, i++) {
            values[i] = (float)weight_at(heap, radius_m, rect.x0 + column * spacing_m,
                                         rect.y0 + row * spacing_m);
            total += values[i];
        }
    for (size_t i = 0; i < posts && total > 0; i++) {
        owed += values[i] / total * units;
        double given = values[i] > 0 ? round(owed) : 0;
        values[i] = (float)(sign * given * DTDB_UNIT);
        owed -= given;
    }
    return DT_OK;
}

/* A sign of 1 lays it, and -1 takes it back. */
static dt_status move_heap(dt_wall_damage *damage, const dtdb *ground, const dt_rubble *heap,
                           int sign, dt_error *error)
{
    dtdb_layer_id loose = dt_layer_named(ground, "loose", NULL);
    DT_TRY(spread(damage, ground, DTDB_ELEVATION, heap, sign, error));
    if (loose != DT_NO_LAYER)
        DT_TRY(spread(damage, ground, loose, heap, sign, error));
    dtdb_record record;
    DT_TRY(dt_rubble_to_record(heap, &record, error));
    record.deleted = sign < 0;
    damage->heaps += sign > 0;
    damage->event_key = dt_hash_add(damage->event_key, heap->key + record.deleted);
    DT_TRY(dt_wall_damage_add_record(damage, &record, error));
    const dtdb_record mark = {DT_NO_RUBBLE_KIND, heap->key, .box = dt_rect_around(heap->at, 0),
                              .size = 1, .data = {MARK_FORMAT}};
    return sign < 0 ? dt_wall_damage_add_record(damage, &mark, error) : DT_OK;
}

/* ---- The books of one bay ---- */

typedef struct bay {
    const dt_solid *wall;
    double from_m, to_m;
    double laid_m3;
    uint64_t laid_keys; /* a sum over the heaps and the marks */
    dt_rubble last;     /* the one of the highest key */
} bay;

static bool count_heap(void *context, const dt_rubble *heap)
{
    bay *b = context;
    double along_m = dt_solid_to_local(b->wall, heap->at).x;
    if (heap->wall != b->wall->key || along_m < b->from_m || along_m >= b->to_m)
        return true;
    b->laid_m3 += heap->volume_m3;
    b->laid_keys += heap->key;
    if (heap->key >= b->last.key)
        b->last = *heap;
    return true;
}

static bool count_mark(void *context, const dtdb_record *mark)
{
    bay *b = context;
    b->laid_keys += dt_hash_mix(mark->key);
    return true;
}

static double lost_m3(const dt_holed_solid *holed, const bay *b)
{
    dt_holed_solid part = *holed;
    part.solid.ends[0] = dt_solid_slice(&holed->solid, b->from_m);
    part.solid.ends[1] = dt_solid_slice(&holed->solid, b->to_m);
    for (size_t i = 0; i < part.hole_count; i++)
        part.holes[i].along_m -= b->from_m;
    double left_m3 = dt_solid_volume_m3(&part);
    part.hole_count = 0;
    return dt_solid_volume_m3(&part) - left_m3;
}

static dt_status balance(dt_wall_damage *damage, const dtdb *ground, const dt_holed_solid *holed,
                         bay *b, dt_error *error)
{
    dt_point at = dt_solid_slice(b->wall, (b->from_m + b->to_m) / 2).at;
    DT_TRY(dt_rubble_near(ground, dt_rect_around(at, 0), count_heap, b));
    DT_TRY(dtdb_records(ground, DT_NO_RUBBLE_KIND, dt_rect_around(at, 0), count_mark, b));
    double lost = lost_m3(holed, b), owed_m3 = lost - b->laid_m3;
    if (owed_m3 < -DT_CRUMB_M3)
        return move_heap(damage, ground, &b->last, -1, error);
    if (owed_m3 <= DT_CRUMB_M3)
        return DT_OK;
    uint64_t key = dt_hash_add(dt_hash_mix(b->wall->key), dt_double_bits(b->from_m));
    key = dt_hash_add(dt_hash_add(key, b->laid_keys), (uint64_t)(lost / DT_CRUMB_M3));
    const dt_rubble heap = {key,    b->wall->key, b->wall->material, at, radius_of(ground, owed_m3),
                            owed_m3};
    return move_heap(damage, ground, &heap, 1, error);
}

/* One bay to an update, so that two sites that owe the same heap lay it under the same key. */
dt_status dt_wall_damage_of_rubble(dt_wall_damage *damage, const dtdb *ground,
                                   const dt_holed_solid *holed, dt_error *error)
{
    dt_wall_damage_clear(damage);
    double length_m = dt_solid_length_m(&holed->solid);
    int bays = holed->hole_count > 0 ? (int)ceil(length_m / BAY_M) : 0;
    for (int i = 0; i < bays && damage->records.size == 0; i++) {
        bay b = {&holed->solid, length_m * i / bays, length_m * (i + 1) / bays};
        DT_TRY(balance(damage, ground, holed, &b, error));
    }
    return DT_OK;
}
