/* Where the posts of an import's result lie. */
#include "dtdb/formats/crs.h"
#include "dtdb/import/import.h"
#include "dtdb/import/warp.h"
#include "util/rect.h"

#define WIDEST_DEGREES 40 /* of longitude, on one grid */
#define FEW_POSTS (1 << 22)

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

static dt_status choose_zone(const dtdb_import_job *job, dtdb_raster *frame, dt_error *error)
{
    dt_rect area = in_degrees(&job->sources[0]);
    for (size_t i = 1; i < job->count; i++)
        area = dt_rect_union(area, in_degrees(&job->sources[i]));
    if (dtdb_rect_is_given(dtdb_import_bounds(job->import)))
        area = dtdb_import_bounds(job->import);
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
           dt_rects_meet(dtdb_raster_extent(terrain), dtdb_raster_extent(layer));
}

dt_status dtdb_import_choose_frame(dtdb_import_job *job, dtdb_raster *frame, dt_error *error)
{
    const dtdb_raster *onto = job->import->onto, *model = NULL;
    for (size_t i = 0; i < job->count; i++) {
        dtdb_raster *source = &job->sources[i];
        if (onto && was_moved(onto, source))
            source->placement = onto->placement;
        bool other_code = source->epsg && job->sources->epsg && source->epsg != job->sources->epsg;
        if (dtdb_is_on_globe(source) != dtdb_is_on_globe(job->sources) ||
            (!dtdb_is_on_globe(source) && other_code))
            return dt_fail(error, DT_INVALID,
                           "the files are in different coordinate systems, of which one is not "
                           "tied to the globe; bring them into one with gdalwarp, or give --epsg");
        if (!model && source->axes == DTDB_MAP)
            model = source;
    }
    if (onto && dtdb_is_on_globe(onto))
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

static dtdb_lattice finest_lattice(const dtdb_import_job *job, const dtdb_raster *frame,
                                   dt_rect area)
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
static dt_rect coverage(const dtdb_import_job *job, const dtdb_raster *frame)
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

static dt_status choose_area(const dtdb_import_job *job, const dtdb_raster *frame, dt_rect *area,
                             dt_error *error)
{
    dt_rect covered = coverage(job, frame), bounds = dtdb_import_bounds(job->import);
    *area = dtdb_rect_is_given(job->import->crop) ? dt_rect_intersection(covered, job->import->crop)
                                                  : covered;
    if (dtdb_rect_is_given(bounds)) {
        if (!dtdb_is_on_globe(frame))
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
static dt_status lay_out(const dtdb_import_job *job, dtdb_raster *target, dt_error *error)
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

/* A class holds over a whole cell, whose edges a layer can follow only as closely as its own posts
 * lie. So a coarse map gets finer posts, as long as they stay few. Our own formats hold a layer's
 * posts already. */
static double refinement(const dtdb_import_job *job, double posts)
{
    const char *format = job->sources->format;
    if (job->import->content != DTDB_CLASSES || job->import->spacing_m > 0 ||
        strcmp(format, DTDB_NATIVE_NAME) == 0 || strcmp(format, DTDB_DATA_NAME) == 0)
        return 1;
    double factor = 16;
    while (factor > 1 && factor * factor * posts > FEW_POSTS)
        factor /= 2;
    return factor;
}

/* Gives the target the terrain's extent, and about the sources' spacing. */
static dt_status lay_over(const dtdb_import_job *job, dtdb_raster *target, dt_error *error)
{
    dt_rect area = dtdb_raster_extent(job->import->onto), covered = coverage(job, target);
    if (!dt_rects_meet(dt_rect_grown(covered, job->sources->spacing_x), area))
        return dt_fail(error, DT_INVALID,
                       "it covers %.10g,%.10g,%.10g,%.10g, which is outside the terrain's extent, "
                       "%.10g,%.10g,%.10g,%.10g",
                       covered.x0, covered.y0, covered.x1, covered.y1, area.x0, area.y0, area.x1,
                       area.y1);
    dtdb_lattice on = finest_lattice(job, target, area);
    if (job->import->spacing_m > 0)
        on.spacing.x = on.spacing.y = job->import->spacing_m;
    double across = fmax(ceil((area.x1 - area.x0) / on.spacing.x - 1e-3), 1);
    double up = fmax(ceil((area.y1 - area.y0) / on.spacing.y - 1e-3), 1);
    double factor = refinement(job, across * up);
    DT_TRY(dtdb_raster_allocate(target, factor * across + 1, factor * up + 1, error));
    dtdb_raster_stretch(target, area);
    return DT_OK;
}

dt_status dtdb_import_choose_grid(const dtdb_import_job *job, dtdb_raster *target, dt_error *error)
{
    return job->import->onto ? lay_over(job, target, error) : lay_out(job, target, error);
}
