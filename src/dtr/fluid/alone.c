#include "dtr/fluid/alone.h"

#include "util/error.h"

#include <dt/raster.h>

#include <math.h>
#include <stdlib.h>

#define STEPS_BETWEEN_REPORTS 64

typedef struct scene {
    const dt_water_errand *errand;
    dtdb_raster terrain, depth;
    dt_water *water;
} scene;

static size_t post_count(const dtdb_raster *raster)
{
    return (size_t)raster->columns * raster->rows;
}

static dtdb_window every_post(const dtdb_raster *raster)
{
    return (dtdb_window){0, 0, raster->columns, raster->rows};
}

/* A channel of one row or column is no terrain, but water runs in it well enough. */
static dt_status load(const char *path, const dtdb_import *import, const dt_observer *observer,
                      dtdb_raster *raster, dt_error *error)
{
    dt_status status = dtdb_raster_import(&path, 1, import, observer, raster, error);
    if (status == DT_OK || dtdb_raster_read(path, NULL, raster, NULL) != DT_OK)
        return status;
    bool channel = raster->columns == 1 || raster->rows == 1;
    bool in_metres = raster->axes == DTDB_MAP && raster->xy_unit_m == 1 &&
                     (raster->z_unit_m == 0 || raster->z_unit_m == 1);
    return channel && in_metres ? DT_OK : status;
}

static dt_status check_posts(const scene *self, dt_error *error)
{
    const dtdb_raster *terrain = &self->terrain, *depth = &self->depth;
    dt_rect ground = dtdb_raster_extent(terrain), water = dtdb_raster_extent(depth);
    double slack_m = fmin(terrain->spacing_x, terrain->spacing_y) / 2;
    if (depth->columns == terrain->columns && depth->rows == terrain->rows &&
        hypot(water.x0 - ground.x0, water.y0 - ground.y0) <= slack_m &&
        hypot(water.x1 - ground.x1, water.y1 - ground.y1) <= slack_m)
        return DT_OK;
    return dt_fail(error, DT_INVALID,
                   "%s has %u by %u posts from (%.10g, %.10g) to (%.10g, %.10g), but %s has %u by "
                   "%u from (%.10g, %.10g) to (%.10g, %.10g); give a depth for each post of the "
                   "terrain",
                   self->errand->depth_path, depth->columns, depth->rows, water.x0, water.y0,
                   water.x1, water.y1, self->errand->terrain_path, terrain->columns, terrain->rows,
                   ground.x0, ground.y0, ground.x1, ground.y1);
}

static void give_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                        float *infiltration_m_s)
{
    const scene *self = context;
    (void)infiltration_m_s;
    for (size_t y = 0, i = 0; y < window.rows; y++)
        for (size_t x = 0; x < window.columns; x++, i++) {
            bed_m[i] =
                self->terrain.posts[(window.row + y) * self->terrain.columns + window.column + x];
            manning_n[i] = (float)self->errand->manning_n;
        }
}

static dt_status set_up(scene *self, const dt_observer *observer, dt_error *error)
{
    const dtdb_import depths = {DTDB_QUANTITIES, .keep_voids = true};
    DT_TRY(load(self->errand->terrain_path, NULL, observer, &self->terrain, error));
    DT_TRY(load(self->errand->depth_path, &depths, observer, &self->depth, error));
    DT_TRY(check_posts(self, error));
    for (size_t i = 0; i < post_count(&self->depth); i++)
        if (isnan(self->depth.posts[i]))
            self->depth.posts[i] = 0;

    const dtdb_raster *terrain = &self->terrain;
    const dt_water_options options = {
        .south_west = terrain->south_west,
        .spacing_x_m = terrain->spacing_x,
        .spacing_y_m = terrain->spacing_y,
        .columns = terrain->columns,
        .rows = terrain->rows,
        .ground = give_ground,
        .context = self,
        .max_cells = UINT64_MAX,
        .threads = self->errand->threads,
    };
    DT_TRY(dt_water_create(&options, &self->water, error));
    dt_status status =
        dt_water_write(self->water, every_post(terrain), self->depth.posts, NULL, NULL, error);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", self->errand->depth_path);
    return status;
}

static dt_status flow(scene *self, const dt_observer *observer, dt_error *error)
{
    double seconds = self->errand->seconds;
    for (double left_s = seconds; left_s > 0;) {
        left_s -= dt_water_advance(self->water, left_s, STEPS_BETWEEN_REPORTS);
        dt_progress(observer, "flowing", 1 - left_s / seconds);
    }
    return dt_water_measure(self->water).held_back ? dt_fail_memory(error) : DT_OK;
}

/* The terrain's raster lends its place on the globe, and the depth's its memory. */
static dt_status write_results(scene *self, const dt_observer *observer, dt_error *error)
{
    const dt_water_errand *errand = self->errand;
    dtdb_raster result = self->terrain;
    result.posts = self->depth.posts;
    dt_water_read(self->water, every_post(&result), result.posts, NULL, NULL);
    DT_TRY(dtdb_raster_write(&result, errand->out_path,
                             &(dtdb_export){DTDB_QUANTITIES, .title = "depth (m)"}, observer,
                             error));
    if (!errand->speed_path)
        return DT_OK;
    float *north = self->terrain.posts;
    dt_water_read(self->water, every_post(&result), NULL, result.posts, north);
    for (size_t i = 0; i < post_count(&result); i++)
        result.posts[i] = hypotf(result.posts[i], north[i]);
    return dtdb_raster_write(&result, errand->speed_path,
                             &(dtdb_export){DTDB_QUANTITIES, .title = "speed (m/s)"}, observer,
                             error);
}

dt_status dt_water_run_files(const dt_water_errand *errand, const dt_observer *observer,
                             dt_error *error)
{
    DT_TRY(dtdb_export_check_path(errand->out_path, error));
    if (errand->speed_path)
        DT_TRY(dtdb_export_check_path(errand->speed_path, error));
    scene self = {.errand = errand};
    dt_status status = set_up(&self, observer, error);
    if (status == DT_OK)
        status = flow(&self, observer, error);
    if (status == DT_OK)
        status = write_results(&self, observer, error);
    dt_water_free(self.water);
    dtdb_raster_free(&self.terrain);
    dtdb_raster_free(&self.depth);
    return status;
}
