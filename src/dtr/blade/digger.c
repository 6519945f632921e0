/* A blade on the shared ground: read a window, push, and write the offsets. */
#include "dtr/blade/push.h"
#include "util/error.h"
#include "util/layers.h"
#include "util/rect.h"

#include <stdlib.h>

#define UPDATE_M 0.5
#define ATTEMPTS 4        /* the last does not ask that the ground be unchanged */
#define MAX_RELIEF_M 8000 /* from the blade, so that heights fit */

struct dt_digger {
    const dt_blade *blade;
    const dt_soils *soils;
    dt_buffer arrays, posts, mines;
};

/* The ground within reach of one update. */
typedef struct plot {
    const dtdb *ground;
    dtdb_layer_id loose_layer;
    dtdb_window window;
    uint64_t version;
    dt_blade_grid grid;
    float *change_m, *base_m, *loose_m;
    int32_t *base;
} plot;

dt_status dt_digger_create(const dt_blade *blade, const dt_soils *soils, dt_digger **digger,
                           dt_error *error)
{
    *digger = malloc(sizeof **digger);
    if (!*digger)
        return dt_fail_memory(error);
    **digger = (dt_digger){blade, soils};
    return DT_OK;
}

void dt_digger_free(dt_digger *digger)
{
    if (!digger)
        return;
    dt_buffer_free(&digger->arrays);
    dt_buffer_free(&digger->posts);
    dt_buffer_free(&digger->mines);
    free(digger);
}

/* ---- Reading ---- */

static int32_t units_of(double metres)
{
    return (int32_t)((metres < -MAX_RELIEF_M  ? -MAX_RELIEF_M
                      : metres > MAX_RELIEF_M ? MAX_RELIEF_M
                                              : metres) /
                     DTDB_UNIT);
}

static dt_status survey(const dt_digger *digger, const dtdb *ground, dt_blade_pose from,
                        dt_blade_pose to, plot *p)
{
    double spacing_m = dt_layer_spacing_m(ground, DTDB_ELEVATION);
    dtdb_layer_id soil_layer = dt_soil_layer(ground), loose = dt_layer_named(ground, "loose", NULL);
    dt_point at = dt_rect_nearest(dtdb_describe(ground)->extent, (dt_point){to.at.x, to.at.y});
    float number = 0;
    if (soil_layer != DT_NO_LAYER)
        DT_TRY(dtdb_point(ground, soil_layer, at.x, at.y, &number));
    const dt_soil *soil = dt_soils_get(digger->soils, number);
    dtdb_window window =
        dtdb_window_within(ground, DTDB_ELEVATION,
                           dt_rect_union(dt_push_reach(digger->blade, soil, spacing_m, from),
                                         dt_push_reach(digger->blade, soil, spacing_m, to)));
    dt_rect rect = dtdb_window_rect(ground, DTDB_ELEVATION, window);
    *p =
        (plot){ground, dt_layer_spacing_m(ground, loose) == spacing_m ? loose : DT_NO_LAYER, window,
               .grid = {{rect.x0, rect.y0, floor(to.at.z)},
                        spacing_m,
                        window.columns,
                        window.rows,
                        .soil = soil}};
    return DT_OK;
}

/* With no layer for it, whatever lies above the base is taken for spoil. */
static dt_status read_plot(dt_digger *digger, plot *p, dt_error *error)
{
    size_t n = (size_t)p->window.columns * p->window.rows;
    dt_buffer_clear(&digger->arrays);
    float *floats = dt_buffer_extend(&digger->arrays, 3 * n * (sizeof(float) + sizeof(int32_t)));
    if (!floats)
        return dt_fail_memory(error);
    p->change_m = floats;
    p->base_m = floats + n;
    p->loose_m = floats + 2 * n;
    p->grid.base = p->base = (int32_t *)(floats + 3 * n);
    p->grid.heights = p->base + n;
    p->grid.loose = p->base + 2 * n;
    const dtdb_window_output reads[] = {
        {DTDB_ELEVATION, DTDB_CHANGE, p->window, p->change_m},
        {DTDB_ELEVATION, DTDB_BASE, p->window, p->base_m},
        {p->loose_layer == DT_NO_LAYER ? DTDB_ELEVATION : p->loose_layer, DTDB_CHANGE, p->window,
         p->loose_m}};
    DT_TRY(dtdb_window_read(p->ground, reads, DT_COUNT(reads), &p->version, error));
    for (size_t i = 0; i < n; i++) {
        p->base[i] = units_of(p->base_m[i] - p->grid.origin.z);
        p->grid.heights[i] = p->base[i] + units_of(p->change_m[i]);
        p->grid.loose[i] = units_of(p->loose_m[i]);
    }
    return DT_OK;
}

static bool note_mine(void *mines, const dt_mine *mine)
{
    dt_put(mines, mine, sizeof *mine);
    return true;
}

/* ---- Writing ---- */

/* The offsets of the posts that changed take the place of the arrays that were read. */
static dt_status write_plot(dt_terrain *terrain, const plot *p, dt_box changed, const char *cause,
                            dt_error *error)
{
    dtdb_window window = dt_box_window(changed);
    for (size_t row = 0, to = 0; row < window.rows; row++) {
        size_t i = (window.row + row) * p->window.columns + window.column;
        for (size_t end = to + window.columns; to < end; to++, i++) {
            int32_t lift = p->grid.heights[i] - p->base[i] - units_of(p->change_m[i]);
            p->change_m[to] = (float)dt_units_m(lift);
            p->loose_m[to] = (float)dt_units_m(p->grid.loose[i] - units_of(p->loose_m[i]));
        }
    }
    window.column += p->window.column;
    window.row += p->window.row;
    const dtdb_patch patches[] = {{DTDB_ELEVATION, DTDB_ADD, window, .values = p->change_m},
                                  {p->loose_layer, DTDB_ADD, window, .values = p->loose_m}};
    const dtdb_update update = {patches, p->loose_layer == DT_NO_LAYER ? 1 : 2,
                                .unchanged_since = p->version};
    return dt_terrain_write(terrain, &update, &(dt_write){.cause = cause}, error);
}

/* One that has gone off or been cleared meanwhile is not laid again. */
static dt_status write_mines(dt_terrain *terrain, dt_push *push, const char *cause, dt_error *error)
{
    const dtdb *ground = dt_terrain_ground(terrain);
    uint32_t moved = 0;
    for (size_t i = 0; i < push->mine_count; i++) {
        dt_mine was, is = push->mines[i];
        if (dt_mine_get(ground, is.key, &was) == DT_OK &&
            (was.at.x != is.at.x || was.at.y != is.at.y)) {
            is.at = dt_rect_nearest(dtdb_describe(ground)->extent, is.at);
            push->mines[moved++] = is;
        }
    }
    push->work.mines = moved;
    return moved ? dt_mines_lay(terrain, push->mines, moved, &(dt_write){.cause = cause}, error)
                 : DT_OK;
}

static dt_status try_update(dt_digger *digger, dt_terrain *terrain, dt_push *push, bool insist,
                            const char *cause, dt_error *error)
{
    plot p;
    push->work = (dt_blade_work){0};
    DT_TRY(survey(digger, dt_terrain_ground(terrain), push->from, push->to, &p));
    if (p.window.columns == 0 || p.window.rows == 0)
        return DT_OK;
    DT_TRY(read_plot(digger, &p, error));
    dt_buffer_clear(&digger->mines);
    DT_TRY(dt_mines_near(p.ground, dtdb_window_rect(p.ground, DTDB_ELEVATION, p.window), note_mine,
                         &digger->mines));
    if (digger->mines.failed)
        return dt_fail_memory(error);
    dt_push run = {digger->blade,
                   &p.grid,
                   push->from,
                   push->to,
                   (void *)digger->mines.data,
                   digger->mines.size / sizeof(dt_mine),
                   &digger->posts};
    DT_TRY(dt_push_run(&run, error));
    p.version = insist ? 0 : p.version;
    if (!dt_box_is_empty(run.changed))
        DT_TRY(write_plot(terrain, &p, run.changed, cause, error));
    DT_TRY(write_mines(terrain, &run, cause, error));
    push->work = run.work;
    return DT_OK;
}

dt_status dt_digger_push(dt_digger *digger, dt_terrain *terrain, dt_dis_id by, dt_blade_pose from,
                         dt_blade_pose to, dt_blade_work *work, dt_error *error)
{
    *work = (dt_blade_work){0};
    DT_TRY(dt_push_check(from, to, error));
    char id[DT_DIS_TEXT_BYTES], cause[2 * DT_DIS_TEXT_BYTES] = "blade cut";
    if (dt_dis_id_key(by) != 0)
        snprintf(cause, sizeof cause, "blade cut by %s", dt_dis_id_format(id, by));
    int updates = (int)fmax(1, ceil(dt_push_length_m(digger->blade, from, to) / UPDATE_M));
    dt_push push = {.to = from};
    for (int i = 1; i <= updates; i++) {
        push.from = push.to;
        push.to = dt_push_between(from, to, (double)i / updates);
        dt_status status = DT_CONFLICT;
        for (int attempt = 1; attempt <= ATTEMPTS && status == DT_CONFLICT; attempt++)
            status = try_update(digger, terrain, &push, attempt == ATTEMPTS, cause, error);
        DT_TRY(status);
        push.work.cut_m3 += work->cut_m3;
        push.work.mines += work->mines;
        *work = push.work;
    }
    return DT_OK;
}
