#include "dtr/mobility/block.h"

#include "dtr/mobility/relief.h"
#include "util/hash.h"
#include "util/layers.h"

#include <dt/fluid.h>

/* The steps in which a footing is taken, so that its going need seldom be worked out. */
#define COMPACTION_STEP_M 0.002
#define LOOSE_STEP_M 0.02
#define SOAKING_STEP_M 0.02
#define MOST_SOAKING_STEPS 15

/* The arrays of a block: its inputs, and then these. */
enum {
    SPANNED = DT_INPUTS,
    SPARE,
    FOUND,
    PLANES
};

/* Samples lie a whole number of spacings from the extent's corner, and so on the ground's posts. */
typedef struct side {
    double low, high;           /* of the block */
    double edge_low, edge_high; /* of the terrain */
    int64_t first, count;       /* of the block's own samples */
    int64_t last_inside;        /* the last sample of all that is on the terrain */
} side;

typedef struct block {
    dt_chart *chart;
    dt_block_memory *memory;
    double spacing_m;
    unsigned changed;
    side x, y;
    int64_t margin;
    float *planes[PLANES];
    dt_relief relief;
} block;

static int64_t within(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static side side_of(double low, double high, double edge_low, double edge_high, double spacing_m)
{
    int64_t last_inside = (int64_t)((edge_high - edge_low) / spacing_m + 1e-6);
    int64_t first = within(llround((low - edge_low) / spacing_m), 0, last_inside);
    int64_t last = within(llround((high - edge_low) / spacing_m), 0, last_inside);
    return (side){low, high, edge_low, edge_high, first, last - first + 1, last_inside};
}

/* ---- Reading ---- */

dtdb_layer_id dt_input_layer(const dt_vehicle_world *world, dt_input input, const dtdb **db)
{
    const dtdb_layer_id layers[] = {DTDB_ELEVATION, world->soil, world->compaction, world->loose,
                                    DT_WATER_DEPTH};
    *db = input == DT_INPUT_WATER        ? world->water
          : layers[input] == DT_NO_LAYER ? NULL
                                         : world->ground;
    return layers[input];
}

/* The samples of `window` are all on the terrain. */
static dt_status read_samples(const block *b, dt_input input, dtdb_window window, float *values)
{
    const dtdb *db;
    dtdb_layer_id id = dt_input_layer(b->chart->world, input, &db);
    const dtdb_layer *layer = db ? &dtdb_describe(db)->layers[id] : &(dtdb_layer){.constant = 0};
    dtdb_part part = b->changed >> input & 1 ? DTDB_VALUE : DTDB_BASE;
    if (!db || (part == DTDB_BASE && !layer->posts)) {
        for (size_t i = 0; i < (size_t)window.columns * window.rows; i++)
            values[i] = layer->constant;
        return DT_OK;
    }
    if (layer->detail_spacing_m == b->spacing_m)
        return dtdb_window_read(db, &(dtdb_window_output){id, part, window, values}, 1, NULL, NULL);
    dt_rect rect = {b->x.edge_low + window.column * b->spacing_m,
                    b->y.edge_low + window.row * b->spacing_m};
    rect.x1 = fmin(rect.x0 + (window.columns - 1) * b->spacing_m, b->x.edge_high);
    rect.y1 = fmin(rect.y0 + (window.rows - 1) * b->spacing_m, b->y.edge_high);
    rect.x0 = fmin(rect.x0, rect.x1);
    rect.y0 = fmin(rect.y0, rect.y1);
    const dtdb_area area = dtdb_area_upright(rect, window.columns, window.rows);
    return dtdb_query(db, &area, &(dtdb_output){id, part, .z = values}, 1, NULL);
}

/* The block's samples, and `margin` more all round. Past the extent, the edge's value goes on. */
static dt_status read_plane(block *b, dt_input input, int64_t margin)
{
    float *values = b->planes[input], *inner = b->planes[SPARE];
    int64_t columns = b->x.count + 2 * margin, rows = b->y.count + 2 * margin;
    int64_t west = b->x.first - margin, south = b->y.first - margin;
    int64_t x0 = within(west, 0, b->x.first), x1 = within(west + columns - 1, 0, b->x.last_inside);
    int64_t y0 = within(south, 0, b->y.first), y1 = within(south + rows - 1, 0, b->y.last_inside);
    const dtdb_window inside = {(int32_t)x0, (int32_t)y0, (uint32_t)(x1 - x0 + 1),
                                (uint32_t)(y1 - y0 + 1)};
    bool whole = inside.columns == columns && inside.rows == rows;
    dt_status status = read_samples(b, input, inside, whole ? values : inner);
    for (int64_t row = 0; !whole && row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            *values++ = inner[(within(south + row, y0, y1) - y0) * inside.columns +
                              within(west + column, x0, x1) - x0];
    return status == DT_OUTSIDE ? DT_OK : status;
}

static dt_status read_block(block *b)
{
    uint32_t columns = (uint32_t)(b->x.count + 2 * b->margin);
    uint32_t rows = (uint32_t)(b->y.count + 2 * b->margin);
    size_t count = (size_t)columns * rows;
    dt_buffer_clear(&b->memory->arrays);
    float *all = dt_buffer_extend(&b->memory->arrays, PLANES * count * sizeof *all);
    if (!all)
        return DT_NO_MEMORY;
    for (size_t i = 0; i < PLANES; i++)
        b->planes[i] = all + i * count;
    b->relief = (dt_relief){columns,
                            rows,
                            b->spacing_m,
                            b->planes[DT_INPUT_HEIGHT],
                            b->planes[SPANNED],
                            b->planes[SPARE],
                            (void *)b->planes[FOUND]};
    for (dt_input input = 0; input < DT_INPUTS; input++)
        DT_TRY(read_plane(b, input, input == DT_INPUT_HEIGHT ? b->margin : 0));
    return DT_OK;
}

/* ---- Judging ---- */

static uint32_t steps_in(float value, double step, uint32_t most)
{
    float steps = value * (float)(1 / step) + 0.5F;
    return steps >= (float)most ? most : steps > 0 ? (uint32_t)steps : 0;
}

static const struct dt_known_footing *footing_at(const block *b, size_t own, float water_m)
{
    uint32_t soil = steps_in(b->planes[DT_INPUT_SOIL][own], 1, DT_SOIL_MAX_NUMBER);
    uint32_t packed = steps_in(b->planes[DT_INPUT_COMPACTION][own], COMPACTION_STEP_M, UINT8_MAX);
    uint32_t loose = steps_in(b->planes[DT_INPUT_LOOSE][own], LOOSE_STEP_M, UINT8_MAX);
    uint32_t soaked = steps_in(water_m, SOAKING_STEP_M, MOST_SOAKING_STEPS);
    uint32_t key = 1U << 31 | soaked << 24 | loose << 16 | packed << 8 | soil;
    struct dt_known_footing *known = &b->memory->known[(key * DT_GOLDEN >> 32) % DT_KNOWN_FOOTINGS];
    if (known->key == key)
        return known;
    const dt_vehicle_spec *spec = b->chart->spec;
    const dt_footing footing = {dt_soils_get(b->chart->world->soils, (float)soil),
                                packed * COMPACTION_STEP_M, loose * LOOSE_STEP_M,
                                soaked * SOAKING_STEP_M};
    dt_going going = dt_vehicle_going(spec, &footing);
    *known = (struct dt_known_footing){key, dt_finding_of_soil(spec, &going),
                                       (float)dt_vehicle_steepest_grade(spec, &going)};
    return known;
}

/* Over a gap that it spans, the water is that much further beneath it. */
static dt_finding judge_sample(const block *b, size_t own, size_t i, size_t arm)
{
    const dt_vehicle_spec *spec = b->chart->spec;
    const dt_relief *relief = &b->relief;
    float water_m = b->planes[DT_INPUT_WATER][own] - (relief->spanned[i] - relief->z[i]);
    const struct dt_known_footing *footing = footing_at(b, own, water_m);
    dt_mobility_post shape = relief->found[i];
    dt_finding worst = footing->soil;
    double limit = shape.cause == DT_RATED_BY_GAP    ? spec->trench_m
                   : shape.cause == DT_RATED_BY_STEP ? spec->step_m
                                                     : spec->side_grade;
    worst = dt_finding_worse(worst, (dt_finding){shape.rating, shape.cause, .limit = limit});
    if (footing->soil.rating != DT_RATING_NO_GO)
        worst = dt_finding_worse(
            dt_finding_of(DT_RATED_BY_SLOPE, dt_relief_grade(relief, i, arm), footing->steepest),
            worst);
    return dt_finding_worse(worst, dt_finding_of(DT_RATED_BY_WATER, water_m, spec->fording_m));
}

/* A sample stands for half a spacing either way; one at the terrain's edge, for the rest of the
 * cell that holds the edge too. */
static dt_post_range posts_of(const block *b, bool in_x, int64_t own)
{
    const side *s = in_x ? &b->x : &b->y;
    double half_cell = (in_x ? b->chart->spacing_m.x : b->chart->spacing_m.y) * 0.5001;
    double at = s->edge_low + (double)(s->first + own) * b->spacing_m;
    double low = fmax(at - b->spacing_m / 2, s->low);
    double high = own == s->count - 1 ? s->high : at + b->spacing_m / 2;
    return (in_x ? dt_chart_columns : dt_chart_rows)(b->chart,
                                                     low - (low <= s->edge_low) * half_cell,
                                                     high + (high >= s->edge_high) * half_cell);
}

static void judge_row(const block *b, int64_t y, size_t arm)
{
    dt_post_range rows = posts_of(b, false, y);
    size_t own = (size_t)(y * b->x.count);
    size_t i = (size_t)((y + b->margin) * b->relief.columns + b->margin);
    for (int64_t x = 0; x < b->x.count; x++, own++, i++) {
        dt_finding finding = judge_sample(b, own, i, arm);
        if (finding.rating == DT_RATING_GO)
            continue;
        dt_post_range columns = posts_of(b, true, x);
        for (uint32_t row = rows.first; row < rows.end; row++)
            for (uint32_t column = columns.first; column < columns.end; column++)
                dt_chart_mark(b->chart, column, row, finding);
    }
}

dt_status dt_block_judge(dt_chart *chart, dt_block_memory *memory, dt_rect rect, double spacing_m,
                         unsigned changed)
{
    dt_rect extent = dtdb_describe(chart->world->ground)->extent;
    block b = {chart,
               memory,
               spacing_m,
               changed,
               side_of(rect.x0, rect.x1, extent.x0, extent.x1, spacing_m),
               side_of(rect.y0, rect.y1, extent.y0, extent.y1, spacing_m),
               .margin = dt_relief_margin(chart->spec, spacing_m)};
    DT_TRY(read_block(&b));
    dt_relief_examine(chart->spec, &b.relief);
    size_t arm = (size_t)fmax(1, round(chart->spec->contact_m / 2 / spacing_m));
    for (int64_t y = 0; y < b.y.count; y++)
        judge_row(&b, y, arm);
    return DT_OK;
}
