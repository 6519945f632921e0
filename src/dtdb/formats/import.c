/* From files as they stand to ready terrain: units, joining tiles, choosing the grid, voids. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/warp.h"
#include "util/rect.h"

#include <stdlib.h>

#define WIDEST_DEGREES 40 /* of longitude, on one grid */

typedef struct import_job {
    const dtdb_import *import;
    const dt_observer *observer;
    char name[300]; /* of the files, for messages */
    dtdb_raster *sources;
    size_t count;
    uint64_t voids; /* in the files */
} import_job;

/* The crop by latitude and longitude, as x and y. */
static dt_rect bounds_of(const dtdb_import *import)
{
    dt_lat_lon low = import->crop_south_west, high = import->crop_north_east;
    return (dt_rect){low.lon, low.lat, high.lon < low.lon ? high.lon + 360 : high.lon, high.lat};
}

static bool is_on_globe(const dtdb_raster *raster)
{
    return raster->axes != DTDB_MAP || dt_placement_is_set(&raster->placement);
}

/* ---- Each file by itself ---- */

/* Markers that files often use without saying so. */
static void find_unmarked_voids(const import_job *job, const char *path, dtdb_raster *raster)
{
    size_t found = 0;
    float marker = 0;
    for (size_t i = 0, count = dtdb_raster_count(raster); i < count; i++) {
        float z = raster->posts[i];
        if (z <= -9999 &&
            (z == -9999 || z == -32767 || z == -32768 || z == -99999 || z <= -999999)) {
            raster->posts[i] = NAN;
            marker = z;
            found++;
        }
    }
    if (found > 0)
        dt_warn(job->observer, "%s: %.9g is taken to mark a void, though the file does not say so",
                path, marker);
}

static void convert_values(const import_job *job, const char *path, dtdb_raster *raster)
{
    const dtdb_import *import = job->import;
    bool heights = import->content == DTDB_HEIGHTS;
    if (heights && strcmp(raster->format, "DT grid") != 0)
        find_unmarked_voids(job, path, raster);

    double scale = import->z_scale != 0 ? import->z_scale : heights ? raster->z_unit_m : 1;
    if (scale == 0) {
        bool feet = fabs(raster->xy_unit_m - DTDB_FOOT_M) < 1e-5;
        scale = feet ? raster->xy_unit_m : 1;
        if (feet)
            dt_warn(job->observer,
                    "%s: its x and y are in feet, so its heights are taken as feet too "
                    "(`--z-scale 1` takes them as metres)",
                    path);
        else if (raster->axes == DTDB_PIXELS)
            dt_warn(job->observer, "%s: its numbers are taken as metres; --z-scale says otherwise",
                    path);
    }
    bool changes = scale != 1 || import->z_offset != 0;
    for (size_t i = 0, count = dtdb_raster_count(raster); changes && i < count; i++) {
        double value = import->z_offset + scale * raster->posts[i];
        raster->posts[i] = fabs(value) < 1e30 ? (float)value : NAN;
    }
    raster->z_unit_m = 1;
}

static void stretch(dtdb_raster *raster, dt_rect over)
{
    raster->south_west = (dt_point){over.x0, over.y0};
    raster->spacing_x = (over.x1 - over.x0) / fmax(raster->columns - 1, 1);
    raster->spacing_y = (over.y1 - over.y0) / fmax(raster->rows - 1, 1);
}

static dt_status place_pixels(const import_job *job, const char *path, dtdb_raster *raster,
                              dt_error *error)
{
    const dtdb_import *import = job->import;
    if (job->count > 1)
        return dt_fail(error, DT_INVALID,
                       "%s: it gives no position, so it cannot be joined to other files; put a "
                       "world file beside it",
                       path);
    raster->axes = DTDB_MAP;
    if (import->onto) {
        stretch(raster, dtdb_raster_extent(import->onto));
    } else if (import->file_spacing_m > 0) {
        raster->spacing_x = raster->spacing_y = import->file_spacing_m;
    } else {
        /* With nothing to resample from, the spacing that is asked for can only be its own. */
        raster->spacing_x = raster->spacing_y = import->spacing_m > 0 ? import->spacing_m : 1;
        if (import->spacing_m == 0)
            dt_warn(job->observer,
                    "%s: it gives no spacing, so its pixels are taken as 1 m apart; --pixel-size "
                    "says otherwise",
                    path);
    }
    return DT_OK;
}

static dt_status load(import_job *job, const char *path, dtdb_raster *raster, dt_error *error)
{
    DT_TRY(dtdb_read_file(path, job->import, job->observer, raster, error));
    convert_values(job, path, raster);
    job->voids += dtdb_raster_voids(raster);
    if (raster->axes == DTDB_PIXELS)
        return place_pixels(job, path, raster, error);
    if (job->import->file_spacing_m > 0)
        dt_warn(job->observer, "%s: it has a spacing of its own, so --pixel-size is not used",
                path);

    double unit_m = raster->xy_unit_m;
    if (raster->axes == DTDB_MAP && unit_m != 1) {
        raster->south_west.x *= unit_m;
        raster->south_west.y *= unit_m;
        raster->spacing_x *= unit_m;
        raster->spacing_y *= unit_m;
        raster->epsg = 0; /* that code is of a system in feet */
    }
    raster->xy_unit_m = 1;
    if (raster->axes == DTDB_DEGREES && job->sources->axes == DTDB_DEGREES)
        raster->south_west.x -=
            360 * round((raster->south_west.x - job->sources->south_west.x) / 360);
    return DT_OK;
}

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
static dt_status join_tiles(import_job *job, dt_error *error)
{
    dtdb_raster whole = job->sources[0];
    dt_rect extent = DT_NO_RECT;
    for (size_t i = 0; i < job->count; i++) {
        if (!shares_grid(&whole, &job->sources[i]))
            return DT_OK;
        extent = dt_rect_union(extent, dtdb_raster_extent(&job->sources[i]));
        if (!is_on_globe(&whole)) {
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

/* ---- The result's coordinate system ---- */

static dt_rect in_degrees(const dtdb_raster *source)
{
    dtdb_raster globe = {.axes = DTDB_DEGREES, .south_west.x = source->placement.origin.lon};
    if (source->axes == DTDB_WEB_MERCATOR)
        globe.south_west.x =
            (dtdb_raster_extent(source).x1 + source->south_west.x) / 2 / (DT_WGS84_A * DT_DEGREE);
    dtdb_mapping mapping = dtdb_mapping_between(source, &globe);
    return dtdb_mapping_bounds(&mapping, dtdb_raster_extent(source));
}

static dt_status choose_zone(const import_job *job, dtdb_raster *frame, dt_error *error)
{
    dt_rect area = in_degrees(&job->sources[0]);
    for (size_t i = 1; i < job->count; i++)
        area = dt_rect_union(area, in_degrees(&job->sources[i]));
    if (dtdb_rect_is_given(bounds_of(job->import)))
        area = bounds_of(job->import);
    if (!(area.x1 - area.x0 <= WIDEST_DEGREES))
        return dt_fail(error, DT_FULL,
                       "it spans %.0f degrees of longitude, and the limit for one grid is %d; keep "
                       "a part with --bounds",
                       area.x1 - area.x0, WIDEST_DEGREES);
    int zone = dt_utm_zone((area.x0 + area.x1) / 2);
    dtdb_crs_from_epsg(frame, (area.y0 + area.y1 < 0 ? 32700 : 32600) + zone);
    return DT_OK;
}

/* A terrain that was given an origin keeps its file's coordinates, and so do its layers. */
static bool was_moved(const dtdb_raster *terrain, const dtdb_raster *layer)
{
    return terrain->placement.scale == 1 && terrain->epsg == 0 && layer->axes == DTDB_MAP &&
           !dt_rect_is_empty(
               dt_rect_intersection(dtdb_raster_extent(terrain), dtdb_raster_extent(layer)));
}

static dt_status choose_frame(import_job *job, dtdb_raster *frame, dt_error *error)
{
    const dtdb_raster *onto = job->import->onto, *model = NULL;
    for (size_t i = 0; i < job->count; i++) {
        dtdb_raster *source = &job->sources[i];
        if (onto && was_moved(onto, source))
            source->placement = onto->placement;
        bool other_code = source->epsg && job->sources->epsg && source->epsg != job->sources->epsg;
        if (is_on_globe(source) != is_on_globe(job->sources) ||
            (!is_on_globe(source) && other_code))
            return dt_fail(error, DT_INVALID,
                           "the files are in different coordinate systems, of which one is not "
                           "tied to the globe; bring them into one with gdalwarp, or give --epsg");
        if (!model && source->axes == DTDB_MAP)
            model = source;
    }
    if (onto && is_on_globe(onto))
        model = onto;
    *frame = (dtdb_raster){.xy_unit_m = 1, .z_unit_m = 1, .format = job->sources->format};
    if (!model)
        return choose_zone(job, frame, error);
    frame->placement = model->placement;
    frame->epsg = model->epsg;
    return DT_OK;
}

/* ---- The result's grid ---- */

/* A source's own, if it is in the frame. Otherwise square cells of about its cells' area at
 * `middle`, to two digits, on the multiples of their side. */
static dtdb_lattice lattice_of(const dtdb_raster *source, const dtdb_raster *frame, dt_point middle)
{
    dtdb_mapping to_source = dtdb_mapping_between(frame, source);
    if (to_source.same)
        return (dtdb_lattice){source->south_west, {source->spacing_x, source->spacing_y}};
    dt_point at = dtdb_mapping_apply(&to_source, middle);
    dt_point east = dtdb_mapping_apply(&to_source, (dt_point){middle.x + 1, middle.y});
    dt_point north = dtdb_mapping_apply(&to_source, (dt_point){middle.x, middle.y + 1});
    double square_metre =
        fabs((east.x - at.x) * (north.y - at.y) - (east.y - at.y) * (north.x - at.x));
    double side = sqrt(source->spacing_x * source->spacing_y / square_metre);
    double scale = pow(10, 1 - floor(log10(side)));
    side = scale >= 1 ? round(side * scale) / scale : round(side * scale) * round(1 / scale);
    return (dtdb_lattice){{0, 0}, {side, side}};
}

static dtdb_lattice finest_lattice(const import_job *job, const dtdb_raster *frame, dt_rect area)
{
    dt_point middle = {(area.x0 + area.x1) / 2, (area.y0 + area.y1) / 2};
    dtdb_lattice finest = lattice_of(&job->sources[0], frame, middle);
    for (size_t i = 1; i < job->count; i++) {
        dtdb_lattice other = lattice_of(&job->sources[i], frame, middle);
        if (other.spacing.x * other.spacing.y < 0.99 * finest.spacing.x * finest.spacing.y)
            finest = other;
    }
    return finest;
}

/* What the sources cover of the frame. A map far wider than a grid can be is not measured. */
static dt_rect coverage(const import_job *job, const dtdb_raster *frame)
{
    dt_rect covered = DT_NO_RECT;
    for (size_t i = 0; i < job->count; i++) {
        const dtdb_raster *source = &job->sources[i];
        dtdb_mapping mapping = dtdb_mapping_between(source, frame);
        dt_rect degrees = mapping.same ? (dt_rect){0} : in_degrees(source);
        if (degrees.x1 - degrees.x0 > 2 * WIDEST_DEGREES)
            return (dt_rect){-1e8, -1e8, 1e8, 1e8};
        covered = dt_rect_union(covered, dtdb_mapping_bounds(&mapping, dtdb_raster_extent(source)));
    }
    return covered;
}

static dt_status choose_area(const import_job *job, const dtdb_raster *frame, dt_rect *area,
                             dt_error *error)
{
    dt_rect covered = coverage(job, frame), bounds = bounds_of(job->import);
    *area = dtdb_rect_is_given(job->import->crop) ? dt_rect_intersection(covered, job->import->crop)
                                                  : covered;
    if (dtdb_rect_is_given(bounds)) {
        if (!is_on_globe(frame))
            return dt_fail(error, DT_INVALID,
                           "it is not tied to the globe, so it cannot be cropped by latitude and "
                           "longitude; use --rect");
        dtdb_mapping mapping = dtdb_mapping_between(&(dtdb_raster){.axes = DTDB_DEGREES}, frame);
        *area = dt_rect_intersection(*area, dtdb_mapping_bounds(&mapping, bounds));
    }
    if (!dt_rect_is_empty(*area))
        return DT_OK;
    char globe[128] = "";
    if (dtdb_rect_is_given(bounds)) {
        dt_rect degrees = in_degrees(job->sources);
        snprintf(globe, sizeof globe, " (latitude %.6g to %.6g, longitude %.6g to %.6g)",
                 degrees.y0, degrees.y1, degrees.x0, degrees.x1);
    }
    return dt_fail(
        error, DT_INVALID,
        "the part to keep lies outside the terrain, which covers %.10g,%.10g,%.10g,%.10g%s",
        covered.x0, covered.y0, covered.x1, covered.y1, globe);
}

/* Gives the target the posts of its lattice that lie in the area. */
static dt_status lay_out(const import_job *job, dtdb_raster *target, dt_error *error)
{
    dt_rect area;
    DT_TRY(choose_area(job, target, &area, error));
    dtdb_lattice on = finest_lattice(job, target, area);
    if (job->import->spacing_m > 0) {
        if (dtdb_mapping_between(job->sources, target).same ||
            dtdb_rect_is_given(job->import->crop))
            on.anchor = (dt_point){area.x0, area.y0};
        on.spacing.x = on.spacing.y = job->import->spacing_m;
    }
    return dtdb_raster_lay_out(target, on, area, 2, error);
}

/* Gives the target the terrain's extent, and about the sources' spacing. */
static dt_status lay_over(const import_job *job, dtdb_raster *target, dt_error *error)
{
    dt_rect area = dtdb_raster_extent(job->import->onto), covered = coverage(job, target);
    if (dt_rect_is_empty(
            dt_rect_intersection(dt_rect_grown(covered, job->sources->spacing_x), area)))
        return dt_fail(error, DT_INVALID,
                       "it covers %.10g,%.10g,%.10g,%.10g, which is outside the terrain's extent, "
                       "%.10g,%.10g,%.10g,%.10g",
                       covered.x0, covered.y0, covered.x1, covered.y1, area.x0, area.y0, area.x1,
                       area.y1);
    dtdb_lattice on = finest_lattice(job, target, area);
    if (job->import->spacing_m > 0)
        on.spacing.x = on.spacing.y = job->import->spacing_m;
    double columns = fmax(ceil((area.x1 - area.x0) / on.spacing.x - 1e-3), 1) + 1;
    double rows = fmax(ceil((area.y1 - area.y0) / on.spacing.y - 1e-3), 1) + 1;
    DT_TRY(dtdb_raster_allocate(target, columns, rows, error));
    stretch(target, area);
    return DT_OK;
}

static dt_status resample(import_job *job, dtdb_raster *target, dt_error *error)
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

/* ---- The whole ---- */

static dt_status fill(const import_job *job, dtdb_raster *raster, dt_error *error)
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

static dt_status combine(import_job *job, dtdb_raster *raster, dt_error *error)
{
    DT_TRY(choose_frame(job, raster, error));
    DT_TRY(join_tiles(job, error));
    DT_TRY(job->import->onto ? lay_over(job, raster, error) : lay_out(job, raster, error));
    DT_TRY(resample(job, raster, error));
    while (job->count > 0)
        dtdb_raster_free(&job->sources[--job->count]);
    return fill(job, raster, error);
}

static dt_status check(const dtdb_import *import, size_t path_count, dt_error *error)
{
    dt_rect crop = import->crop, bounds = bounds_of(import);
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
    import_job job = {.import = import, .observer = observer, .count = path_count};
    DT_TRY(check(job.import, path_count, error));
    job.sources = calloc(path_count, sizeof *job.sources);
    if (!job.sources)
        return dt_fail_memory(error);
    snprintf(job.name, sizeof job.name, path_count == 1 ? "%.256s" : "%.256s and %zu more",
             paths[0], path_count - 1);

    dt_status status = DT_OK;
    for (size_t i = 0; i < path_count && status == DT_OK; i++)
        status = load(&job, paths[i], &job.sources[i], error);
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
    } else if (!is_on_globe(raster) && !import->onto && import->epsg != DTDB_EPSG_LOCAL) {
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
