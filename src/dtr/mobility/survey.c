/* Cuts a chart into blocks, each sampled as finely as its ground needs: at the detail spacing where
 * there are tiles, and elsewhere at the base's. So the work follows the ground, and the chart's own
 * spacing can lose nothing. */
#include "dtr/mobility/block.h"
#include "util/layers.h"
#include "util/rect.h"

#define FINEST_M 0.25
#define FINE_BASE_M 4.0 /* such a base may hold steps and gaps, and is read each metre */
#define STRIP_SAMPLES 16
#define BLOCK_SAMPLES 192 /* along a side */

/* Ground that a tile bears on. */
typedef struct change {
    dt_rect rect;
    double spacing_m;
    dt_input input;
} change;

typedef struct survey {
    dt_chart *chart;
    dt_rect area;
    double base_spacing_m, done_m2;
    dt_buffer changes;
    dt_block_memory memory;

    dt_input input; /* whose tiles are being listed */
} survey;

static double area_m2(dt_rect rect)
{
    return (rect.x1 - rect.x0) * (rect.y1 - rect.y0);
}

static double posts_apart_m(const dtdb *ground, dtdb_layer_id id)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    if (id == DT_NO_LAYER || !spec->layers[id].posts)
        return INFINITY;
    return fmin((spec->extent.x1 - spec->extent.x0) / (spec->layers[id].columns - 1),
                (spec->extent.y1 - spec->extent.y0) / (spec->layers[id].rows - 1));
}

static double base_spacing_m(const dt_chart *chart)
{
    const dt_vehicle_world *world = chart->world;
    double posts_m = fmin(posts_apart_m(world->ground, DTDB_ELEVATION),
                          posts_apart_m(world->ground, world->soil));
    if (posts_m <= FINE_BASE_M)
        return fmax(FINEST_M, fmin(posts_m, 1));
    return fmax(1, fmin(posts_m / 2, fmin(chart->spacing_m.x, chart->spacing_m.y)));
}

/* ---- Where the ground has changed ---- */

static bool note_tile(void *context, dtdb_window tile)
{
    survey *s = context;
    const dtdb *db;
    dtdb_layer_id layer = dt_input_layer(s->chart->world, s->input, &db);
    double spacing_m = dt_layer_spacing_m(db, layer);
    double reach_m = s->input == DT_INPUT_HEIGHT ? s->chart->spec->length_m / 2 : 0;
    const change found = {dt_rect_grown(dtdb_window_rect(db, layer, tile), reach_m + spacing_m),
                          fmin(fmax(FINEST_M, spacing_m), s->base_spacing_m), s->input};
    if (dt_rects_meet(found.rect, s->area))
        dt_put(&s->changes, &found, sizeof found);
    return true;
}

static dt_status find_changes(survey *s)
{
    for (s->input = 0; s->input < DT_INPUTS; s->input++) {
        const dtdb *db;
        dtdb_layer_id layer = dt_input_layer(s->chart->world, s->input, &db);
        if (db)
            DT_TRY(dtdb_tiles(db, layer, note_tile, s));
    }
    return s->changes.failed ? DT_NO_MEMORY : DT_OK;
}

/* Moves those that overlap the rectangle to the front, and returns how many they are. */
static size_t gather(change *changes, size_t count, dt_rect rect)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        dt_rect other = changes[i].rect;
        if (other.x0 >= rect.x1 || other.x1 <= rect.x0 || other.y0 >= rect.y1 ||
            other.y1 <= rect.y0)
            continue;
        change swapped = changes[kept];
        changes[kept++] = changes[i];
        changes[i] = swapped;
    }
    return kept;
}

/* ---- Blocks ---- */

/* Parts a rectangle that is too large for a block in the middle; or else takes off the largest
 * strip that lies beside what has changed, if that is worth a block of its own. */
static bool part(dt_rect rect, dt_rect changed, double spacing_m, dt_rect parts[2])
{
    double width_m = rect.x1 - rect.x0, height_m = rect.y1 - rect.y0;
    double west = changed.x0 - rect.x0, east = rect.x1 - changed.x1;
    double south = changed.y0 - rect.y0, north = rect.y1 - changed.y1;
    bool in_x = width_m > height_m;
    dt_point cut = dt_rect_centre(rect);
    if (fmax(width_m, height_m) <= BLOCK_SAMPLES * spacing_m) {
        double widest_m = fmax(fmax(west, east), fmax(south, north));
        if (dt_rect_is_empty(changed) || widest_m < STRIP_SAMPLES * spacing_m)
            return false;
        in_x = widest_m == west || widest_m == east;
        cut = (dt_point){west > east ? changed.x0 : changed.x1,
                         south > north ? changed.y0 : changed.y1};
    }
    parts[0] = parts[1] = rect;
    if (in_x)
        parts[0].x1 = parts[1].x0 = cut.x;
    else
        parts[0].y1 = parts[1].y0 = cut.y;
    return true;
}

static dt_status cover(survey *s, dt_rect rect, size_t candidates)
{
    change *changes = (void *)s->changes.data;
    size_t count = gather(changes, candidates, rect);
    double spacing_m = s->base_spacing_m;
    unsigned inputs = 0;
    dt_rect changed = DT_NO_RECT, parts[2];
    for (size_t i = 0; i < count; i++) {
        spacing_m = fmin(spacing_m, changes[i].spacing_m);
        inputs |= 1U << changes[i].input;
        changed = dt_rect_union(changed, changes[i].rect);
    }
    if (part(rect, changed, spacing_m, parts)) {
        DT_TRY(cover(s, parts[0], count));
        return cover(s, parts[1], count);
    }
    DT_TRY(dt_block_judge(s->chart, &s->memory, rect, spacing_m, inputs));
    s->done_m2 += area_m2(rect);
    if (s->done_m2 < area_m2(s->area))
        dt_progress(s->chart->observer, "judging the ground", s->done_m2 / area_m2(s->area));
    return DT_OK;
}

dt_status dt_chart_survey(dt_chart *chart)
{
    survey s = {chart, dt_chart_area(chart), .base_spacing_m = base_spacing_m(chart)};
    dt_status status = find_changes(&s);
    if (status == DT_OK)
        status = cover(&s, s.area, s.changes.size / sizeof(change));
    dt_buffer_free(&s.changes);
    dt_buffer_free(&s.memory.arrays);
    return status;
}
