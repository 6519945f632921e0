#include "dtr/soil/piece.h"

#include <math.h>

#define FRINGE 2     /* posts whose neighbours are not all in the piece */
#define MIN_MARGIN 6 /* room for the soil to spread into */
#define MAX_MARGIN 192
#define MAX_RELIEF_M 120 /* so that each offset is a float that is a whole number of units */
#define UNHURRIED_RELIEF_M 3.0
#define MAX_EXACT_UNITS (1 << 24)
#define MAX_POST_SECONDS 5e6 /* times the spacing squared: a step stays well under a second */

dt_status dt_slump_ground_open(dt_slump_ground *ground, const dtdb *db,
                               const dt_slump_settings *settings, dt_error *error)
{
    dt_slump_ground_close(ground);
    dtdb_spec spec = *dtdb_describe(db);
    *ground = (dt_slump_ground){
        .db = db,
        .settings = settings,
        .whole = dt_box_of(dtdb_window_within(db, DTDB_ELEVATION, spec.extent)),
        .spacing_m = dt_layer_spacing_m(db, DTDB_ELEVATION),
        .soil = dt_soil_layer(db),
        .loose = dt_layer_named(db, "loose", NULL),
        .cohesion = dt_layer_named(db, "cohesion", "cohesion_of_soil"),
        .friction = dt_layer_named(db, "friction", "angle_of_internal_friction"),
        .weight = dt_layer_named(db, "weight", "unit_weight_of_soil"),
    };
    for (int number = 0; number <= DT_SOIL_MAX_NUMBER; number++)
        ground->strengths[number] =
            dt_strength_from_soil(dt_soils_get(settings->soils, (float)number));
    if (dt_layer_spacing_m(db, ground->loose) == ground->spacing_m)
        return DT_OK;
    ground->loose = DT_NO_LAYER;
    spec.layers = &(dtdb_layer){"loose", .detail_spacing_m = ground->spacing_m};
    spec.layer_count = 1;
    spec.wall_count = 0;
    return dtdb_create(&spec, NULL, 0, &ground->own_loose, error);
}

void dt_slump_ground_close(dt_slump_ground *ground)
{
    dtdb_close(ground->own_loose);
    ground->own_loose = NULL;
}

bool dt_slump_ground_heeds(const dt_slump_ground *ground, dtdb_layer_id layer)
{
    return layer == DTDB_ELEVATION || layer == ground->loose || layer == ground->soil ||
           layer == ground->cohesion || layer == ground->friction || layer == ground->weight;
}

/* ---- Reading ---- */

typedef struct arrays {
    dtdb_window window;
    size_t posts;
    float *change_m, *base_m, *loose_m, *spare;
    int32_t *heights, *base, *loose;
    dt_strength *soils;
} arrays;

static dt_status lay_out(arrays *a, dt_buffer *memory, dt_box box, dt_error *error)
{
    size_t n = dt_box_posts(box);
    dt_buffer_clear(memory);
    float *floats = dt_buffer_extend(
        memory, n * (4 * sizeof(float) + 3 * sizeof(int32_t) + sizeof(dt_strength)));
    if (!floats)
        return dt_fail_memory(error);
    int32_t *units = (int32_t *)(floats + 4 * n);
    *a = (arrays){
        dt_box_window(box), n,     floats,    floats + n,    floats + 2 * n,
        floats + 3 * n,     units, units + n, units + 2 * n, (dt_strength *)(units + 3 * n)};
    return DT_OK;
}

/* Loose soil in the base counts as ground that nothing has disturbed. */
static dt_status read_windows(const arrays *a, const dt_slump_ground *ground, uint64_t *version,
                              dt_error *error)
{
    const dtdb_window_output reads[] = {
        {DTDB_ELEVATION, DTDB_CHANGE, a->window, a->change_m},
        {DTDB_ELEVATION, DTDB_BASE, a->window, a->base_m},
        {ground->own_loose ? 0 : ground->loose, DTDB_CHANGE, a->window, a->loose_m}};
    if (ground->own_loose)
        DT_TRY(dtdb_window_read(ground->own_loose, &reads[2], 1, NULL, error));
    return dtdb_window_read(ground->db, reads, ground->own_loose ? 2 : 3, version, error);
}

static float greatest(const float *values, size_t count)
{
    float most = 0;
    for (size_t i = 0; i < count; i++)
        most = fabsf(values[i]) > most ? fabsf(values[i]) : most;
    return most;
}

/* A bank is tested from its foot to where its wedge ends, so the margin grows with the relief. */
static dt_status read_piece(dt_slump_piece *piece, const dt_slump_ground *ground, dt_box posts,
                            arrays *a, dt_error *error)
{
    for (int margin = MIN_MARGIN;;) {
        dt_box box = dt_box_intersection(dt_box_grown(posts, margin), ground->whole);
        DT_TRY(lay_out(a, &piece->memory, box, error));
        DT_TRY(read_windows(a, ground, &piece->update.unchanged_since, error));
        double relief_m = greatest(a->change_m, a->posts);
        piece->too_high = relief_m > MAX_RELIEF_M;
        int needed = (int)fmin(2 * FRINGE + 2 * relief_m / ground->spacing_m, MAX_MARGIN);
        if (needed <= margin || piece->too_high)
            return DT_OK;
        margin = needed;
    }
}

static int32_t units_of(double metres, double low, double high)
{
    double units = metres / DTDB_UNIT;
    return (int32_t)(units < low ? low : units > high ? high : units);
}

static int32_t loose_of(const arrays *a, size_t i)
{
    return units_of(a->loose_m[i], 0, DT_SLUMP_MAX_UNITS);
}

static int32_t change_of(const arrays *a, size_t i)
{
    return (int32_t)(a->change_m[i] / DTDB_UNIT);
}

/* The datum is a whole number and heights are rounded down, so every piece sees the same slopes. */
static void take_units(const arrays *a)
{
    const double most = DT_SLUMP_MAX_UNITS - MAX_EXACT_UNITS;
    double datum_m = floorf(a->base_m[0]);
    for (size_t i = 0; i < a->posts; i++) {
        a->base[i] =
            units_of(a->base_m[i] - datum_m + most * DTDB_UNIT, 0, 2 * most) - (int32_t)most;
        a->heights[i] = a->base[i] + change_of(a, i);
        a->loose[i] = loose_of(a, i);
    }
}

static dt_status read_spare(const arrays *a, const dt_slump_ground *ground, dtdb_layer_id layer,
                            dt_error *error)
{
    return dt_layer_read_under(ground->db, layer, DTDB_ELEVATION, a->window, a->spare, error);
}

/* The report's three layers each overrule the class. Its one angle is the repose too. */
static dt_status read_strength_layers(const arrays *a, const dt_slump_ground *ground,
                                      dt_error *error)
{
    if (ground->cohesion != DT_NO_LAYER) {
        DT_TRY(read_spare(a, ground, ground->cohesion, error));
        for (size_t i = 0; i < a->posts; i++)
            a->soils[i].cohesion_kpa = fmaxf(a->spare[i], 0);
    }
    if (ground->weight != DT_NO_LAYER) {
        DT_TRY(read_spare(a, ground, ground->weight, error));
        for (size_t i = 0; i < a->posts; i++)
            a->soils[i].weight_kn_m3 = a->spare[i] > 0 ? a->spare[i] : a->soils[i].weight_kn_m3;
    }
    if (ground->friction != DT_NO_LAYER) {
        DT_TRY(read_spare(a, ground, ground->friction, error));
        double degree = M_PI / 180, unit = ground->settings->in_radians ? 1 : degree;
        for (size_t i = 0; i < a->posts; i++) {
            double angle = fmin(a->spare[i] * unit, 80 * degree);
            a->soils[i].tan_friction = (float)tan(fmax(angle, 0));
            if (angle >= degree)
                a->soils[i].tan_repose = a->soils[i].tan_friction;
        }
    }
    return DT_OK;
}

static const dt_strength *strength_of(const dt_slump_ground *ground, float value)
{
    return &ground->strengths[dt_soils_get(ground->settings->soils, value)->number];
}

static dt_status read_soils(const arrays *a, const dt_slump_ground *ground, bool *varies,
                            dt_error *error)
{
    DT_TRY(read_spare(a, ground, ground->soil, error));
    *varies = ground->cohesion != DT_NO_LAYER || ground->friction != DT_NO_LAYER ||
              ground->weight != DT_NO_LAYER ||
              memcmp(a->spare, a->spare + 1, (a->posts - 1) * sizeof *a->spare) != 0;
    for (size_t i = 0; i < (*varies ? a->posts : 1); i++)
        a->soils[i] = *strength_of(ground, a->spare[i]);
    return read_strength_layers(a, ground, error);
}

/* In the piece's own posts. A side that is the terrain's edge has no fringe. */
static dtdb_window inner_of(dtdb_window window, dt_box whole)
{
    dt_box box = dt_box_of(window), clear = dt_box_grown(box, -FRINGE);
    dtdb_window inner = dt_box_window(
        (dt_box){box.x0 == whole.x0 ? box.x0 : clear.x0, box.y0 == whole.y0 ? box.y0 : clear.y0,
                 box.x1 == whole.x1 ? box.x1 : clear.x1, box.y1 == whole.y1 ? box.y1 : clear.y1});
    inner.column -= window.column;
    inner.row -= window.row;
    return inner;
}

/* ---- Writing ---- */

/* The offsets take the place of arrays that have been used. A post whose `loose` was below 0, as
 * after two holders moved the same soil, is mended when it next changes. */
static void make_patches(dt_slump_piece *piece, const dt_slump_ground *ground, const arrays *a,
                         dtdb_window moved)
{
    float *lifts_m = a->base_m, *loosened_m = a->spare;
    for (size_t row = 0, to = 0; row < moved.rows; row++) {
        size_t i = (moved.row + row) * a->window.columns + moved.column;
        for (size_t end = to + moved.columns; to < end; to++, i++) {
            int32_t lift = a->heights[i] - a->base[i] - change_of(a, i);
            piece->too_high |= lift > MAX_EXACT_UNITS || lift < -MAX_EXACT_UNITS;
            lifts_m[to] = (float)(lift * DTDB_UNIT);
            loosened_m[to] = a->loose[i] == loose_of(a, i)
                                 ? 0
                                 : (float)(a->loose[i] * DTDB_UNIT - a->loose_m[i]);
        }
    }
    moved.column += a->window.column;
    moved.row += a->window.row;
    piece->patches[0] = (dtdb_patch){DTDB_ELEVATION, DTDB_ADD, moved, .values = lifts_m};
    piece->patches[1] =
        (dtdb_patch){ground->own_loose ? 0 : ground->loose, DTDB_ADD, moved, .values = loosened_m};
    piece->update.patches = piece->patches;
    piece->update.patch_count = ground->own_loose ? 1 : 2;
    piece->changed = piece->too_high ? DT_NO_BOX : dt_box_of(moved);
}

/* The model's time grows with the square of a slide's size, and a real one's with the square root.
 * So a great slide is hurried, as far as the CPU allows. */
static double model_seconds(const arrays *a, double spacing_m, double seconds)
{
    double size = fmax(1, greatest(a->change_m, a->posts) / UNHURRIED_RELIEF_M);
    return fmin(seconds * size * sqrt(size),
                MAX_POST_SECONDS * spacing_m * spacing_m / (double)a->posts);
}

dt_status dt_slump_piece_step(dt_slump_piece *piece, const dt_slump_ground *ground, dt_box posts,
                              double seconds, dt_error *error)
{
    piece->changed = DT_NO_BOX;
    arrays a;
    DT_TRY(read_piece(piece, ground, posts, &a, error));
    if (piece->too_high)
        return DT_OK;
    take_units(&a);
    double spacing_m = ground->spacing_m;
    dt_slump_grid grid = {
        a.window.columns, a.window.rows, spacing_m,
        spacing_m,        a.heights,     a.loose,
        a.base,           a.soils,       .inner = inner_of(a.window, ground->whole)};
    DT_TRY(read_soils(&a, ground, &grid.soil_varies, error));
    dtdb_window moved = grid.inner;
    DT_TRY(dt_slump_step(&grid, model_seconds(&a, spacing_m, seconds), &moved, error));
    make_patches(piece, ground, &a, moved);
    return DT_OK;
}

dt_status dt_slump_piece_applied(const dt_slump_piece *piece, dt_slump_ground *ground,
                                 dt_error *error)
{
    const dtdb_update loosening = {.patches = &piece->patches[1], .patch_count = 1};
    return ground->own_loose ? dtdb_apply(ground->own_loose, &loosening, error) : DT_OK;
}
