#include "dtdb/import/warp.h"

#include "dtdb/formats/crs.h"
#include "util/rect.h"

#include <stdlib.h>

/* Along a row, points are mapped exactly this far apart, and those between are taken to lie on a
 * straight line. They stray from it by 5 mm times the tangent of the latitude. */
#define STRAIGHT_M 500.0

/* A sample this near a post, in cells, is that post. Tiles' corners are often given to 9 digits. */
#define ON_POST 1e-5

dtdb_mapping dtdb_mapping_between(const dtdb_raster *from, const dtdb_raster *to)
{
    dtdb_mapping mapping = {.from_axes = from->axes, .to_axes = to->axes};
    bool from_placed = dt_placement_is_set(&from->placement);
    bool to_placed = dt_placement_is_set(&to->placement);
    mapping.same =
        from->axes == to->axes &&
        (!from_placed || !to_placed || dtdb_placements_equal(&from->placement, &to->placement));
    if (from_placed)
        mapping.from = dt_projection_of(&from->placement);
    if (to_placed)
        mapping.to = dt_projection_of(&to->placement);
    mapping.to_middle_x = to->south_west.x + to->spacing_x * (to->columns - 1.0) / 2;
    return mapping;
}

dt_point dtdb_mapping_apply(const dtdb_mapping *mapping, dt_point point)
{
    if (mapping->same)
        return point;
    dt_lat_lon place = {point.y, point.x};
    if (mapping->from_axes == DTDB_MAP)
        place = dt_projection_inverse(&mapping->from, point);
    if (mapping->from_axes == DTDB_WEB_MERCATOR)
        place = (dt_lat_lon){atan(sinh(point.y / DT_WGS84_A)) / DT_DEGREE,
                             point.x / DT_WGS84_A / DT_DEGREE};
    if (mapping->to_axes == DTDB_MAP)
        return dt_projection_forward(&mapping->to, place);

    bool degrees = mapping->to_axes == DTDB_DEGREES;
    double x_a_degree = degrees ? 1 : DT_WGS84_A * DT_DEGREE, middle = mapping->to_middle_x;
    return (dt_point){middle + remainder(place.lon * x_a_degree - middle, 360 * x_a_degree),
                      degrees ? place.lat : DT_WGS84_A * asinh(tan(place.lat * DT_DEGREE))};
}

dt_rect dtdb_mapping_bounds(const dtdb_mapping *mapping, dt_rect rect)
{
    enum {
        STEPS = 64
    };
    if (mapping->same)
        return rect;
    dt_rect bounds = DT_NO_RECT;
    for (int i = 0; i <= STEPS; i++) {
        double x = rect.x0 + (rect.x1 - rect.x0) * i / STEPS;
        double y = rect.y0 + (rect.y1 - rect.y0) * i / STEPS;
        const dt_point edges[] = {{x, rect.y0}, {x, rect.y1}, {rect.x0, y}, {rect.x1, y}};
        for (size_t edge = 0; edge < DT_COUNT(edges); edge++) {
            dt_point at = dtdb_mapping_apply(mapping, edges[edge]);
            bounds = dt_rect_union(bounds, dt_rect_around(at, 0));
        }
    }
    return bounds;
}

bool dtdb_raster_locate(const dtdb_raster *raster, dt_point point, dt_lat_lon *place)
{
    if (raster->axes == DTDB_PIXELS ||
        (raster->axes == DTDB_MAP && !dt_placement_is_set(&raster->placement)))
        return false;
    dtdb_mapping mapping = dtdb_mapping_between(raster, &(dtdb_raster){.axes = DTDB_DEGREES});
    double unit_m = raster->axes == DTDB_MAP ? raster->xy_unit_m : 1;
    point = dtdb_mapping_apply(&mapping, (dt_point){point.x * unit_m, point.y * unit_m});
    *place = (dt_lat_lon){point.y, remainder(point.x, 360)};
    return true;
}

/* One source, as the target's rows pass over it. */
typedef struct warp_layer {
    dtdb_raster *source;
    dtdb_mapping mapping; /* from the target */
    dt_rect reach;        /* in the target's coordinates; it may be too large */
    bool recedes;         /* a row further south in the target is further south in it too */
    uint32_t rows_held;   /* the rows north of these have been freed */
} warp_layer;

/* Between which two posts a position lies. Returns its share of the second. */
static inline float locate(double at, uint32_t count, uint32_t *first, uint32_t *second)
{
    at = at < 0 ? 0 : at > count - 1 ? count - 1 : at;
    *first = (uint32_t)(at + ON_POST);
    double share = at - *first;
    *second = *first + (share > ON_POST);
    return share > ON_POST ? (float)share : 0;
}

/* Beside a void, the posts that are known share its weight. */
static float blend_known(const float corners[4], float east, float north)
{
    float sum = 0, total = 0;
    for (int i = 0; i < 4; i++) {
        float weight = (i % 2 ? east : 1 - east) * (i / 2 ? north : 1 - north);
        sum += isnan(corners[i]) ? 0 : weight * corners[i];
        total += isnan(corners[i]) ? 0 : weight;
    }
    return sum / total;
}

/* `at` is in the source's columns and rows. */
static inline float sample(const warp_layer *layer, dt_point at, bool nearest)
{
    const dtdb_raster *source = layer->source;
    double margin = 0.5 + ON_POST;
    if (!(at.x >= -margin && at.x <= source->columns - 1 + margin && at.y >= -margin &&
          at.y <= layer->rows_held - 1 + margin))
        return NAN;
    uint32_t column[2], row[2];
    float east = locate(at.x, source->columns, &column[0], &column[1]);
    float north = locate(at.y, layer->rows_held, &row[0], &row[1]);
    const float *south_row = dtdb_raster_row(source, row[0]);
    const float *north_row = dtdb_raster_row(source, row[1]);
    const float z[4] = {south_row[column[0]], south_row[column[1]], north_row[column[0]],
                        north_row[column[1]]};

    float closest = z[(east > margin) + 2 * (north > margin)];
    if (nearest || isnan(closest))
        return closest;
    double low = z[0] + ((double)z[1] - z[0]) * east, high = z[2] + ((double)z[3] - z[2]) * east;
    double value = low + (high - low) * north;
    return isnan(value) ? blend_known(z, east, north) : (float)value;
}

static dt_point cell_at(const warp_layer *layer, double x, double y)
{
    const dtdb_raster *source = layer->source;
    dt_point at = dtdb_mapping_apply(&layer->mapping, (dt_point){x, y});
    return (dt_point){(at.x - source->south_west.x) / source->spacing_x,
                      (at.y - source->south_west.y) / source->spacing_y};
}

/* Frees the rows that the target's rows, which go southward, have left behind. */
static void release_above(warp_layer *layer, double row)
{
    dtdb_raster *source = layer->source;
    double needed = fmax(row + 3, 1);
    if (needed + 16 + source->rows / 64.0 > layer->rows_held)
        return;
    layer->rows_held = (uint32_t)needed;
    float *posts = realloc(source->posts, sizeof(float) * layer->rows_held * source->columns);
    source->posts = posts ? posts : source->posts;
}

static void paint_row(warp_layer *layer, const dtdb_raster *target, uint32_t row,
                      const dtdb_warp *warp)
{
    double x0 = target->south_west.x + warp->shift.x, step = target->spacing_x;
    double y = target->south_west.y + warp->shift.y + row * target->spacing_y;
    double west = fmax(floor((layer->reach.x0 - x0) / step), 0);
    double east = fmin(ceil((layer->reach.x1 - x0) / step) + 1, target->columns);
    if (!(y >= layer->reach.y0 && y <= layer->reach.y1 && west < east))
        return;

    float *posts = dtdb_raster_row(target, row);
    uint32_t run = layer->mapping.same ? 4096 : (uint32_t)fmin(fmax(STRAIGHT_M / step, 1), 256);
    dt_point to = cell_at(layer, x0 + west * step, y);
    double highest = to.y;
    for (uint32_t first = (uint32_t)west, end = (uint32_t)east; first < end; first += run) {
        dt_point from = to;
        to = cell_at(layer, x0 + (first + run) * step, y);
        highest = fmax(highest, to.y);
        dt_point stride = {(to.x - from.x) / run, (to.y - from.y) / run};
        /* Across the seam of a map of the whole world, no line joins the two. */
        bool seam = !layer->mapping.same && stride.x < -(double)layer->source->columns / (2 * run);
        for (uint32_t i = 0; i < run && first + i < end; i++) {
            dt_point at = seam ? cell_at(layer, x0 + (first + i) * step, y)
                               : (dt_point){from.x + i * stride.x, from.y + i * stride.y};
            float value = sample(layer, at, warp->nearest);
            if (!isnan(value))
                posts[first + i] = value;
        }
    }
    if (layer->recedes)
        release_above(layer, highest);
}

static warp_layer prepare(dtdb_raster *source, const dtdb_raster *target)
{
    warp_layer layer = {.source = source,
                        .mapping = dtdb_mapping_between(target, source),
                        .reach = {-INFINITY, -INFINITY, INFINITY, INFINITY},
                        .rows_held = source->rows};
    /* Only within 1,000 km of a pole can that fail. */
    dt_rect extent = dtdb_raster_extent(target);
    double equator = layer.mapping.from.equator.y;
    layer.recedes = layer.mapping.same || fmax(extent.y1 - equator, equator - extent.y0) < 9e6;
    if (layer.mapping.same)
        layer.reach =
            dt_rect_grown(dtdb_raster_extent(source), fmax(source->spacing_x, source->spacing_y));
    return layer;
}

dt_status dtdb_warp_onto(dtdb_raster *target, dtdb_raster *sources, size_t source_count,
                         const dtdb_warp *warp, dt_error *error)
{
    warp_layer *layers = calloc(source_count, sizeof *layers);
    if (!layers)
        return dt_fail_memory(error);
    for (size_t i = 0; i < source_count; i++)
        layers[i] = prepare(&sources[i], target);

    for (uint32_t row = target->rows; row-- > 0;) {
        float *posts = dtdb_raster_row(target, row);
        for (uint32_t column = 0; column < target->columns; column++)
            posts[column] = NAN;
        for (size_t i = 0; i < source_count; i++)
            paint_row(&layers[i], target, row, warp);
        dt_progress(warp->observer, "resampling", 1 - (double)row / target->rows);
    }
    free(layers);
    return DT_OK;
}
