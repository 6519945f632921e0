#include "dtr/track/canvas.h"

#include <math.h>
#include <stdlib.h>

/* As the database's tiles, so that a sheet costs one of those for each layer. */
enum {
    SIDE = 16,
    POSTS = SIDE * SIDE
};

typedef struct dt_canvas_sheet {
    dtdb_window window;
    bool moved, packed, warmed;
    float offsets_m[POSTS], packed_m[POSTS];
    float ambient_k[POSTS], heat_k[POSTS];
    uint8_t packed_mask[POSTS], warmed_mask[POSTS];
} sheet;

/* The layer, if it has the elevation's posts. */
static dtdb_layer_id if_on_grid(const dt_canvas *canvas, dtdb_layer_id layer,
                                const dt_observer *observer)
{
    if (layer == DT_NO_LAYER || dt_layer_spacing_m(canvas->ground, layer) == canvas->grid.spacing_m)
        return layer;
    dt_warn(observer, "ruts leave the layer %s alone; give it the elevation's detail_spacing, %g m",
            dtdb_describe(canvas->ground)->layers[layer].name, canvas->grid.spacing_m);
    return DT_NO_LAYER;
}

static void start_afresh(dt_canvas *canvas)
{
    canvas->sheet_count = 0;
    dt_key_index_clear(&canvas->index);
    dt_buffer_clear(&canvas->records);
}

void dt_canvas_bind(dt_canvas *canvas, const dtdb *ground, const dt_observer *observer)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    dtdb_window all = dtdb_window_within(ground, DTDB_ELEVATION, spec->extent);
    canvas->ground = ground;
    canvas->grid = (dt_grid){{spec->extent.x0, spec->extent.y0},
                             spec->layers[DTDB_ELEVATION].detail_spacing_m,
                             all.columns,
                             all.rows};
    canvas->soil = dt_soil_layer(ground);
    canvas->compaction = if_on_grid(canvas, dt_layer_named(ground, "compaction", NULL), observer);
    canvas->temperature = if_on_grid(canvas, dt_temperature_layer(ground), observer);
    start_afresh(canvas);
}

void dt_canvas_free(dt_canvas *canvas)
{
    free(canvas->sheets);
    free(canvas->posts);
    dt_key_index_free(&canvas->index);
    dt_buffer_free(&canvas->patches);
    dt_buffer_free(&canvas->records);
    *canvas = (dt_canvas){0};
}

/* Where there is no compaction layer, `packed_m` holds the elevation's change. */
static dt_status load(const dt_canvas *canvas, sheet *s, dt_error *error)
{
    const dtdb_window_output reads[] = {
        canvas->compaction != DT_NO_LAYER
            ? (dtdb_window_output){canvas->compaction, DTDB_VALUE, s->window, s->packed_m}
            : (dtdb_window_output){DTDB_ELEVATION, DTDB_CHANGE, s->window, s->packed_m},
        {canvas->temperature, DTDB_BASE, s->window, s->ambient_k},
        {canvas->temperature, DTDB_VALUE, s->window, s->heat_k},
    };
    return dtdb_window_read(canvas->ground, reads, canvas->temperature != DT_NO_LAYER ? 3 : 1, NULL,
                            error);
}

static uint64_t key_of(const dt_rut_post *post)
{
    return (uint64_t)(post->row / SIDE) << 32 | post->column / SIDE;
}

static size_t place_in_sheet(const dt_rut_post *post)
{
    return post->row % SIDE * SIDE + post->column % SIDE;
}

static dt_status add_sheet(dt_canvas *canvas, const dt_rut_post *post, dt_error *error)
{
    sheet *grown = dt_array_grow(canvas->sheets, &canvas->sheet_capacity, canvas->sheet_count + 1,
                                 sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    canvas->sheets = grown;
    sheet *added = &grown[canvas->sheet_count];
    *added = (sheet){.window = {(int32_t)(post->column / SIDE * SIDE),
                                (int32_t)(post->row / SIDE * SIDE), SIDE, SIDE}};
    DT_TRY(load(canvas, added, error));
    if (!dt_key_index_put(&canvas->index, key_of(post), canvas->sheet_count))
        return dt_fail_memory(error);
    canvas->sheet_count++;
    return DT_OK;
}

static dt_status gather(dt_canvas *canvas, const dt_rut *rut, size_t count, dt_error *error)
{
    for (dt_rut_post *post = canvas->posts; post < canvas->posts + count; post++) {
        size_t found = dt_key_index_find(&canvas->index, key_of(post));
        if (found == DT_NO_PLACE) {
            found = canvas->sheet_count;
            DT_TRY(add_sheet(canvas, post, error));
        }
        const sheet *s = &canvas->sheets[found];
        size_t i = place_in_sheet(post);
        post->packed_m = canvas->compaction != DT_NO_LAYER
                             ? s->packed_m[i]
                             : (float)(-(s->packed_m[i] + s->offsets_m[i]) * rut->packs);
    }
    return DT_OK;
}

/* Heat is in whole kelvins over the base, and cools nothing that is hotter already. */
static bool scatter(dt_canvas *canvas, double heat_k, size_t count)
{
    bool marked = false;
    for (const dt_rut_post *post = canvas->posts; post < canvas->posts + count; post++) {
        sheet *s = &canvas->sheets[dt_key_index_find(&canvas->index, key_of(post))];
        size_t i = place_in_sheet(post);
        if (post->offset_m != 0) {
            s->offsets_m[i] += post->offset_m;
            s->moved = marked = true;
        }
        if (canvas->compaction != DT_NO_LAYER && post->packed_m != s->packed_m[i]) {
            s->packed_m[i] = post->packed_m;
            s->packed_mask[i] = s->packed = marked = true;
        }
        float excess_k = (float)(int32_t)(heat_k * post->cover + 0.5);
        if (canvas->temperature != DT_NO_LAYER && excess_k > 0 &&
            s->ambient_k[i] + excess_k > s->heat_k[i]) {
            s->heat_k[i] = s->ambient_k[i] + excess_k;
            s->warmed_mask[i] = s->warmed = marked = true;
        }
    }
    return marked;
}

dt_status dt_canvas_stroke(dt_canvas *canvas, const dt_rut *rut, double heat_k,
                           const dt_rut_stroke *stroke, bool *marked, dt_error *error)
{
    size_t count = dt_rut_cover(rut, stroke, &canvas->grid, canvas->posts, canvas->post_capacity);
    if (count == 0)
        return DT_OK;
    if (count > canvas->post_capacity) {
        dt_rut_post *grown =
            dt_array_grow(canvas->posts, &canvas->post_capacity, count, sizeof *grown);
        if (!grown)
            return dt_fail_memory(error);
        canvas->posts = grown;
        dt_rut_cover(rut, stroke, &canvas->grid, grown, count);
    }
    DT_TRY(gather(canvas, rut, count, error));
    dt_rut_press(rut, canvas->posts, count);
    *marked |= scatter(canvas, heat_k, count);
    return DT_OK;
}

void dt_canvas_add_record(dt_canvas *canvas, const dtdb_record *record)
{
    dt_put(&canvas->records, record, sizeof *record);
}

static void add_patch(dt_canvas *canvas, dtdb_patch patch)
{
    dt_put(&canvas->patches, &patch, sizeof patch);
}

/* A layer at a time, so that the hey-yous of neighbouring tiles merge. */
dt_status dt_canvas_take(dt_canvas *canvas, dtdb_update *update, dt_error *error)
{
    const sheet *sheets = canvas->sheets;
    dt_buffer_clear(&canvas->patches);
    for (size_t i = 0; i < canvas->sheet_count; i++)
        if (sheets[i].moved)
            add_patch(canvas, (dtdb_patch){DTDB_ELEVATION, DTDB_ADD, sheets[i].window,
                                           .values = sheets[i].offsets_m});
    for (size_t i = 0; i < canvas->sheet_count; i++)
        if (sheets[i].packed)
            add_patch(canvas,
                      (dtdb_patch){canvas->compaction, DTDB_SET, sheets[i].window,
                                   .values = sheets[i].packed_m, .mask = sheets[i].packed_mask});
    for (size_t i = 0; i < canvas->sheet_count; i++)
        if (sheets[i].warmed)
            add_patch(canvas,
                      (dtdb_patch){canvas->temperature, DTDB_SET, sheets[i].window,
                                   .values = sheets[i].heat_k, .mask = sheets[i].warmed_mask});
    *update = (dtdb_update){.patches = (const void *)canvas->patches.data,
                            .patch_count = canvas->patches.size / sizeof(dtdb_patch),
                            .records = (const void *)canvas->records.data,
                            .record_count = canvas->records.size / sizeof(dtdb_record)};
    bool failed = canvas->patches.failed || canvas->records.failed;
    start_afresh(canvas);
    return failed ? dt_fail_memory(error) : DT_OK;
}
