/* From files as they stand to ready terrain: joining tiles, resampling, and filling voids. */
#include "dtdb/import/import.h"

#include "dtdb/import/warp.h"
#include "util/rect.h"

#include <stdlib.h>

/* ---- Tiles of one grid ---- */

static bool is_whole(double cells)
{
    return fabs(cells - round(cells)) < 1e-3;
}

static bool shares_grid(const dtdb_raster *first, const dtdb_raster *other)
{
    return dtdb_mapping_between(first, other).same &&
           fabs(other->spacing_x / first->spacing_x - 1) * other->columns < 1e-3 &&
           fabs(other->spacing_y / first->spacing_y - 1) * other->rows < 1e-3 &&
           is_whole((other->south_west.x - first->south_west.x) / first->spacing_x) &&
           is_whole((other->south_west.y - first->south_west.y) / first->spacing_y);
}

/* Makes one source of them, post for post, so that resampling sees no seam. */
static dt_status join_tiles(dtdb_import_job *job, dt_error *error)
{
    dtdb_raster whole = job->sources[0];
    dt_rect extent = DT_NO_RECT;
    for (size_t i = 0; i < job->count; i++) {
        if (!shares_grid(&whole, &job->sources[i]))
            return DT_OK;
        extent = dt_rect_union(extent, dtdb_raster_extent(&job->sources[i]));
        if (!dtdb_is_on_globe(&whole)) {
            whole.placement = job->sources[i].placement;
            whole.epsg = job->sources[i].epsg;
        }
    }
    double columns = round((extent.x1 - extent.x0) / whole.spacing_x) + 1;
    double rows = round((extent.y1 - extent.y0) / whole.spacing_y) + 1;
    if (job->count == 1 || dtdb_raster_allocate(&whole, columns, rows, NULL) != DT_OK)
        return DT_OK; /* a crop of them may yet fit */

    whole.south_west = (dt_point){extent.x0, extent.y0};
    dt_status status =
        dtdb_warp_onto(&whole, job->sources, job->count,
                       &(dtdb_warp){.nearest = true, .observer = job->observer}, error);
    while (job->count > 0)
        dtdb_raster_free(&job->sources[--job->count]);
    job->sources[job->count++] = whole;
    return status;
}

/* ---- The whole ---- */

static dt_status resample(dtdb_import_job *job, dtdb_raster *target, dt_error *error)
{
    dtdb_raster *first = job->sources;
    bool same_grid = job->count == 1 && shares_grid(first, target);
    if (same_grid && first->columns == target->columns && first->rows == target->rows &&
        fabs(first->south_west.x - target->south_west.x) < first->spacing_x / 2 &&
        fabs(first->south_west.y - target->south_west.y) < first->spacing_y / 2) {
        free(target->posts);
        target->posts = first->posts;
        first->posts = NULL;
        return DT_OK;
    }
    dtdb_warp warp = {.nearest = same_grid || job->import->content == DTDB_CLASSES,
                      .observer = job->observer};
    /* A bitmap layer's post stands for the cell to its north-east, so it takes that cell's class.
     */
    if (job->import->content == DTDB_CLASSES && job->import->onto && !same_grid)
        warp.shift = (dt_point){target->spacing_x / 2, target->spacing_y / 2};
    DT_TRY(dtdb_warp_onto(target, job->sources, job->count, &warp, error));
    for (uint32_t row = 0; warp.shift.x > 0 && row < target->rows; row++) {
        float *posts = dtdb_raster_row(target, row);
        if (row + 1 == target->rows)
            memcpy(posts, posts - target->columns, target->columns * sizeof *posts);
        posts[target->columns - 1] = posts[target->columns - 2];
    }
    return DT_OK;
}

static dt_status fill(const dtdb_import_job *job, dtdb_raster *raster, dt_error *error)
{
    unsigned long long voids = dtdb_raster_voids(raster), count = dtdb_raster_count(raster);
    if (voids == count)
        return dt_fail(error, DT_INVALID, "all %llu posts are voids", count);
    if (voids == 0 || job->import->keep_voids)
        return DT_OK;
    DT_TRY(dtdb_fill_voids(raster, job->import->content, job->observer, error));
    double percent = 100.0 * (double)voids / (double)count;
    if (voids == job->voids)
        dt_warn(job->observer, "%s: filled %llu void%s (%.2g%% of the posts)", job->name, voids,
                voids == 1 ? "" : "s", percent);
    else if (job->voids == 0)
        dt_warn(job->observer, "%s: filled %llu posts (%.2g%%) that lie beyond the data's edges",
                job->name, voids, percent);
    else
        dt_warn(job->observer,
                "%s: has %llu voids; filled %llu posts of the result (%.2g%%), in those or beyond "
                "the data's edges",
                job->name, (unsigned long long)job->voids, voids, percent);
    return DT_OK;
}

static dt_status combine(dtdb_import_job *job, dtdb_raster *raster, dt_error *error)
{
    DT_TRY(dtdb_import_choose_frame(job, raster, error));
    DT_TRY(join_tiles(job, error));
    DT_TRY(dtdb_import_choose_grid(job, raster, error));
    DT_TRY(resample(job, raster, error));
    while (job->count > 0)
        dtdb_raster_free(&job->sources[--job->count]);
    return fill(job, raster, error);
}

static dt_status check(const dtdb_import *import, size_t path_count, dt_error *error)
{
    dt_rect crop = import->crop, bounds = dtdb_import_bounds(import);
    if (path_count == 0)
        return dt_fail(error, DT_INVALID, "there is no file to import");
    if (!(import->spacing_m >= 0 && import->file_spacing_m >= 0) ||
        !isfinite(import->spacing_m + import->file_spacing_m + import->z_scale + import->z_offset))
        return dt_fail(error, DT_INVALID, "a spacing must be above 0, and a scale must be finite");
    if (dt_rect_is_empty(crop) || dt_rect_is_empty(bounds) || bounds.y0 < -90 || bounds.y1 > 90 ||
        !isfinite(bounds.x0 + bounds.x1))
        return dt_fail(error, DT_INVALID,
                       "the part to keep must run from south-west to north-east");
    if (import->has_origin && !(fabs(import->origin.lat) < 90 && fabs(import->origin.lon) <= 180))
        return dt_fail(error, DT_INVALID, "the origin %g,%g is not on the globe",
                       import->origin.lat, import->origin.lon);
    return DT_OK;
}

static dt_status import_files(const char *const *paths, size_t path_count,
                              const dtdb_import *import, const dt_observer *observer,
                              dtdb_raster *raster, dt_error *error)
{
    *raster = (dtdb_raster){0};
    dtdb_import_job job = {.import = import, .observer = observer, .count = path_count};
    DT_TRY(check(job.import, path_count, error));
    job.sources = calloc(path_count, sizeof *job.sources);
    if (!job.sources)
        return dt_fail_memory(error);
    snprintf(job.name, sizeof job.name, path_count == 1 ? "%.256s" : "%.256s and %zu more",
             paths[0], path_count - 1);

    dt_status status = DT_OK;
    for (size_t i = 0; i < path_count && status == DT_OK; i++)
        status = dtdb_import_load(&job, paths[i], &job.sources[i], error);
    if (status == DT_OK) {
        status = combine(&job, raster, error);
        if (status != DT_OK)
            dt_error_prefix(error, "%s: ", job.name);
    }
    for (size_t i = 0; i < path_count; i++)
        dtdb_raster_free(&job.sources[i]);
    free(job.sources);
    if (status != DT_OK)
        dtdb_raster_free(raster);
    return status;
}

dt_status dtdb_import_layer(const char *path, const dtdb_import *import,
                            const dt_observer *observer, dtdb_raster *raster, dt_error *error)
{
    return import_files(&path, 1, import, observer, raster, error);
}

dt_status dtdb_raster_import(const char *const *paths, size_t path_count, const dtdb_import *import,
                             const dt_observer *observer, dtdb_raster *raster, dt_error *error)
{
    static const dtdb_import plain;
    import = import ? import : &plain;
    DT_TRY(import_files(paths, path_count, import, observer, raster, error));
    if (import->has_origin) {
        raster->placement = dt_placement_origin(import->origin, raster->south_west);
        raster->epsg = 0;
    } else if (!dtdb_is_on_globe(raster) && !import->onto && import->epsg != DTDB_EPSG_LOCAL) {
        char code[32] = "";
        if (raster->epsg)
            snprintf(code, sizeof code, " (EPSG:%d)", raster->epsg);
        dt_warn(observer,
                "%s: loaded in its own coordinates%s, not tied to the globe; --origin LAT,LON "
                "puts its south-west post there",
                paths[0], code);
    }
    return DT_OK;
}
