/* Taking the water over, and keeping its books. */
#include "dtr/fluid/holder.h"

#include "dtr/common/records.h"
#include "dtr/water/model.h"
#include "util/json_reader.h"
#include "util/layers.h"
#include "util/rect.h"

#include <stdlib.h>

#define TILE_CELLS (DT_WATER_TILE * DT_WATER_TILE)
#define FORMAT 1

/* fluidServ's room for each wet tile: three layers, each with three neighbours for its borders. */
#define STORED_TILES_A_TILE 12

#define MOST_CORRECTION 0.25 /* of the moving water, at a takeover */

/* ---- The service ---- */

dt_status dt_holder_ask_standing(dt_fluid_holder *holder, dt_fluid_standing *standing,
                                 dt_error *error)
{
    char *text;
    DT_TRY(dt_client_status(dt_terrain_client(holder->dtr->fluid), &text, error));
    dt_json_document json;
    dt_status status = dt_json_parse(&json, text, strlen(text), "the service's status", error);
    free(text);
    DT_TRY(status);
    *standing = (dt_fluid_standing){dt_json_number(dt_json_member(json.root, "epoch"), 0), true};
    DT_JSON_EACH (peer, dt_json_member(json.root, "peers")) {
        const char *state = dt_json_text(dt_json_member(peer, "state"), "");
        standing->in_step &= strcmp(state, "ahead") != 0 && strcmp(state, "behind") != 0 &&
                             strcmp(state, "catching up") != 0;
    }
    dt_json_free(&json);
    return DT_OK;
}

dt_status dt_holder_write(dt_fluid_holder *holder, dtdb_update update, dt_error *error)
{
    if (update.patch_count > 0)
        update.unchanged_since = dtdb_usage_now(holder->dtr->water).version;
    dt_fluid_standing standing;
    DT_TRY(dt_holder_ask_standing(holder, &standing, error));
    if (standing.epoch != holder->epoch)
        return dt_fail(error, DT_CONFLICT, "the water has been reset");
    return dt_terrain_write(holder->dtr->fluid, &update, &(dt_write){.cause = "flow"}, error);
}

/* ---- The model ---- */

static void read_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                        float *infiltration_m_s)
{
    dt_fluid_holder *holder = context;
    const dt_fluid_settings *settings = holder->settings;
    const dt_dtr *dtr = holder->dtr;
    size_t count = (size_t)window.columns * window.rows;
    float classes[TILE_CELLS] = {0};
    window.column += holder->cells.column;
    window.row += holder->cells.row;
    if (dt_fluid_bed(dtr->water, dtr->ground, DTDB_ELEVATION, window, bed_m, NULL) != DT_OK) {
        memset(bed_m, 0, count * sizeof *bed_m);
        holder->misread = true;
    }
    if (holder->soil_layer != DT_NO_LAYER)
        dt_fluid_bed(dtr->water, dtr->ground, holder->soil_layer, window, classes, NULL);
    for (size_t i = 0; i < count; i++) {
        const dt_soil *soil = dt_soils_get(settings->soils, classes[i]);
        manning_n[i] = (float)(settings->manning_n < 0 ? soil->manning_n : settings->manning_n);
        infiltration_m_s[i] = settings->infiltration ? (float)(soil->infiltration_mm_h / 3.6e6) : 0;
    }
}

static dt_status make_model(dt_fluid_holder *holder, dt_error *error)
{
    const dt_dtr *dtr = holder->dtr;
    const dt_fluid_settings *settings = holder->settings;
    const dtdb_spec *spec = dtdb_describe(dtr->water);
    dt_rect ours = spec->extent, theirs = dtdb_describe(dtr->ground)->extent;
    if (ours.x0 != theirs.x0 || ours.y0 != theirs.y0 || ours.x1 != theirs.x1 ||
        ours.y1 != theirs.y1)
        return dt_fail(error, DT_INVALID,
                       "the fluid and terrain services have different extents; give both the same "
                       "dtdbConfigFilename");
    holder->spacing_m = spec->layers[DT_WATER_DEPTH].detail_spacing_m;
    holder->cells =
        dtdb_window_within(dtr->water, DT_WATER_DEPTH,
                           dt_rect_is_empty(settings->extent) ? spec->extent : settings->extent);
    if (holder->cells.columns == 0)
        return dt_fail(error, DT_INVALID, "the corners in fluidModel.cfg lie outside the terrain");
    if (settings->spacing_m.x != 0 && settings->spacing_m.x != holder->spacing_m)
        dt_warn(dtr->observer,
                "the model runs on the service's cells of %g m; to have the %g m of "
                "fluidModel.cfg, set fluid_spacing in fserv.cfg",
                holder->spacing_m, settings->spacing_m.x);
    holder->soil_layer = dt_soil_layer(dtr->ground);

    dt_rect rect = dtdb_window_rect(dtr->water, DT_WATER_DEPTH, holder->cells);
    dt_water_options options = settings->options;
    options.south_west = (dt_point){rect.x0, rect.y0};
    options.spacing_x_m = options.spacing_y_m = holder->spacing_m;
    options.columns = holder->cells.columns;
    options.rows = holder->cells.rows;
    options.max_cells = (uint64_t)(spec->max_tiles / STORED_TILES_A_TILE) * (uint64_t)TILE_CELLS;
    options.ground = read_ground;
    options.context = holder;
    return dt_water_create(&options, &holder->model, error);
}

/* ---- Taking over ---- */

typedef struct intake {
    dt_fluid_holder *holder;
    double all_m3, moving_m3;
    double stretch; /* of the moving water's depth; 0 to measure, and no more */
    dt_status status;
    dt_error *error;
} intake;

static bool take_tile(void *context, dtdb_window tile)
{
    intake *in = context;
    const dt_fluid_holder *holder = in->holder;
    float depth_m[TILE_CELLS], east_m_s[TILE_CELLS], north_m_s[TILE_CELLS];
    tile = dt_water_overlap(tile, holder->cells);
    const dtdb_window_output outputs[] = {{DT_WATER_DEPTH, DTDB_VALUE, tile, depth_m},
                                          {DT_WATER_U, DTDB_VALUE, tile, east_m_s},
                                          {DT_WATER_V, DTDB_VALUE, tile, north_m_s}};
    in->status = dtdb_window_read(holder->dtr->water, outputs, DT_COUNT(outputs), NULL, in->error);
    if (in->status != DT_OK)
        return false;
    for (uint32_t i = 0; i < tile.columns * tile.rows; i++) {
        bool moving = fabsf(east_m_s[i]) + fabsf(north_m_s[i]) > 0.01F;
        double volume_m3 = depth_m[i] * holder->spacing_m * holder->spacing_m;
        in->all_m3 += volume_m3;
        in->moving_m3 += moving ? volume_m3 : 0;
        depth_m[i] = (float)(depth_m[i] * (moving ? in->stretch : 1));
    }
    tile.column -= holder->cells.column;
    tile.row -= holder->cells.row;
    dt_error refusal;
    if (in->stretch > 0 &&
        dt_water_write(holder->model, tile, depth_m, east_m_s, north_m_s, &refusal) == DT_INVALID)
        dt_warn(holder->dtr->observer, "left out a tile of the stored water: %s", refusal.message);
    return true;
}

static dt_status take_tiles(intake *in)
{
    DT_TRY(dtdb_tiles(in->holder->dtr->water, DT_WATER_DEPTH, take_tile, in));
    return in->status;
}

/* The tiles were written at different moments, so they add up to a little more or less than the
 * balance says. The difference goes into the water that is moving, and never into a pond at rest.
 * What that cannot bear is entered in the books, as added or as drained. */
static dt_status take_water(dt_fluid_holder *holder, dt_error *error)
{
    dt_fluid_balance *books = &holder->inherited;
    bool has_books = dt_fluid_balance_get(holder->dtr->water, books) == DT_OK;
    intake in = {.holder = holder, .error = error};
    DT_TRY(take_tiles(&in));
    double missing_m3 = books->stored_m3 - in.all_m3;
    bool bearable = has_books && fabs(missing_m3) < MOST_CORRECTION * in.moving_m3;
    in.stretch = bearable ? 1 + missing_m3 / in.moving_m3 : 1;
    DT_TRY(take_tiles(&in));

    dt_water_balance taken = dt_water_measure(holder->model);
    missing_m3 = books->stored_m3 - taken.stored_m3;
    if (fabs(missing_m3) > 1e-6 * taken.stored_m3)
        *(missing_m3 > 0 ? &books->drained_m3 : &books->added_m3) += fabs(missing_m3);
    if (fabs(missing_m3) > 1e-3 * taken.stored_m3)
        dt_warn(holder->dtr->observer, "took over %.6g cubic metres where the balance had %.6g",
                taken.stored_m3, books->stored_m3);
    books->added_m3 -= taken.added_m3;
    return DT_OK;
}

dt_status dt_holder_take_over(dt_fluid_holder *holder, double epoch, dt_error *error)
{
    holder->epoch = epoch;
    holder->pace = 1;
    dt_status status = make_model(holder, error);
    if (status == DT_OK)
        status = take_water(holder, error);
    if (status != DT_OK)
        dt_holder_let_go(holder);
    return status;
}

void dt_holder_let_go(dt_fluid_holder *holder)
{
    for (size_t i = 0; i < holder->task_count; i++)
        dt_holder_withdraw_raft(holder, &holder->tasks[i]);
    free(holder->tasks);
    dt_water_free(holder->model);
    dt_sparse_clear(&holder->unpublished);
    dt_buffer_free(&holder->batch);
    dt_buffer_free(&holder->records);
    *holder = (dt_fluid_holder){holder->dtr, holder->settings, .id = holder->id};
}

/* ---- The books ---- */

static dtdb_record signature_of(const dt_fluid_holder *holder)
{
    dtdb_record record = {DT_FLUID_HOLDER_RECORD, .box = dtdb_describe(holder->dtr->water)->extent};
    dt_buffer data = dt_record_writer(&record, FORMAT);
    dt_put_u64(&data, holder->id);
    record.size = (uint32_t)data.size;
    return record;
}

static bool is_stored(const dt_fluid_holder *holder, const dtdb_record *record)
{
    dtdb_record stored;
    if (dtdb_record_get(holder->dtr->water, record->kind, record->key, &stored) != DT_OK)
        return record->deleted;
    return !record->deleted && stored.size == record->size &&
           memcmp(stored.data, record->data, record->size) == 0;
}

bool dt_holder_is_latest(const dt_fluid_holder *holder)
{
    const dtdb_record signature = signature_of(holder);
    return is_stored(holder, &signature);
}

void dt_holder_book(dt_fluid_holder *holder, const dtdb_record *record)
{
    if (!is_stored(holder, record))
        dt_put(&holder->records, record, sizeof *record);
}

/* The sum of the cells wavers in its last digits, which is not worth a write. */
static double steadied(double now, double stored)
{
    return fabs(now - stored) <= 1e-7 * fabs(now) ? stored : now;
}

dt_status dt_holder_write_books(dt_fluid_holder *holder, dt_error *error)
{
    dt_water_balance counted = dt_water_measure(holder->model);
    dt_fluid_balance now = holder->inherited, stored;
    bool has_books = dt_fluid_balance_get(holder->dtr->water, &stored) == DT_OK;
    now.stored_m3 = steadied(counted.stored_m3, stored.stored_m3);
    now.added_m3 += counted.added_m3;
    now.drained_m3 += counted.drained_m3;
    now.infiltrated_m3 += counted.infiltrated_m3;
    now.outflow_m3 += counted.outflow_m3;
    now.refused_m3 += counted.refused_m3;
    now.held_back = counted.held_back;
    now.pace = holder->pace;

    dt_buffer_clear(&holder->records);
    dt_holder_book_progress(holder);
    if (has_books || holder->records.size > 0 || now.stored_m3 > 0 || now.refused_m3 > 0) {
        const dtdb_record balance = dt_fluid_balance_to_record(holder->dtr->water, &now);
        const dtdb_record signature = signature_of(holder);
        dt_holder_book(holder, &balance);
        dt_holder_book(holder, &signature);
    }
    if (holder->records.failed)
        return dt_fail_memory(error);
    const dtdb_update update = {.records = (const void *)holder->records.data,
                                .record_count = holder->records.size / sizeof(dtdb_record)};
    return update.record_count > 0 ? dt_holder_write(holder, update, error) : DT_OK;
}
