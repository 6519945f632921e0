#include "util/geojson.h"

#include "util/epsg.h"
#include "util/file.h"
#include "util/placement.h"
#include "util/rect.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_FILE_BYTES ((size_t)256 << 20)
#define FARTHEST 1e10

typedef struct reading {
    dt_geojson *file;
    dt_error *error;
    double unit_m;  /* of the positions, unless they are degrees */
    dt_shape shape; /* the one in hand */
    dt_buffer shapes, points, ring_sizes;
    size_t empty_features;
    dt_rect bounds;
} reading;

/* ---- Geometry ---- */

static bool is_array(const dt_json *value)
{
    return value && value->kind == DT_JSON_ARRAY;
}

static dt_status read_position(reading *r, const dt_json *position, dt_point *point)
{
    const dt_json *x = is_array(position) ? dt_json_first(position) : NULL, *y = x ? x->next : NULL;
    r->shape.line = position->line;
    if (!y || x->kind != DT_JSON_NUMBER || y->kind != DT_JSON_NUMBER)
        return dt_fail(
            r->error, DT_DAMAGED,
            "a position must be [x, y] or [x, y, z]; do the brackets fit the geometry's type?");
    if (fabs(x->number) > FARTHEST || fabs(y->number) > FARTHEST)
        return dt_fail(r->error, DT_DAMAGED, "the position %g, %g is out of range", x->number,
                       y->number);
    *point = (dt_point){x->number * r->unit_m, y->number * r->unit_m};
    r->bounds = dt_rect_union(r->bounds, dt_rect_around(*point, 0));
    return DT_OK;
}

static dt_status read_ring(reading *r, const dt_json *ring)
{
    static const size_t fewest[] = {[DT_SHAPE_POINT] = 1, [DT_SHAPE_LINE] = 2, [DT_SHAPE_AREA] = 3};
    bool single = r->shape.kind == DT_SHAPE_POINT;
    size_t size = 0;
    dt_point first = {0, 0}, point;
    for (const dt_json *at = single ? ring : dt_json_first(ring); at;
         at = single ? NULL : at->next) {
        DT_TRY(read_position(r, at, &point));
        first = size == 0 ? point : first;
        if (r->shape.kind == DT_SHAPE_AREA && size > 0 && !at->next && point.x == first.x &&
            point.y == first.y)
            break;
        dt_put(&r->points, &point, sizeof point);
        size++;
    }
    if (size < fewest[r->shape.kind])
        return dt_fail(r->error, DT_DAMAGED, "%s needs at least %zu positions",
                       r->shape.kind == DT_SHAPE_LINE ? "a line" : "a polygon's ring",
                       fewest[r->shape.kind]);
    dt_put(&r->ring_sizes, &size, sizeof size);
    r->shape.ring_count++;
    return DT_OK;
}

static dt_status read_part(reading *r, const dt_json *part)
{
    if (!is_array(part))
        return dt_fail(r->error, DT_DAMAGED, "its coordinates are missing, or do not fit its type");
    if (part->count == 0)
        return DT_OK;
    r->shape.ring_count = 0;
    if (r->shape.kind != DT_SHAPE_AREA)
        DT_TRY(read_ring(r, part));
    else
        DT_JSON_EACH (ring, part)
            DT_TRY(read_ring(r, ring));
    r->shape.line = part->line;
    dt_put(&r->shapes, &r->shape, sizeof r->shape);
    return DT_OK;
}

static const char *type_of(const dt_json *object)
{
    return dt_json_text(dt_json_member(object, "type"), "");
}

static dt_status read_geometry(reading *r, const dt_json *geometry)
{
    static const char *const names[][2] = {[DT_SHAPE_POINT] = {"Point", "MultiPoint"},
                                           [DT_SHAPE_LINE] = {"LineString", "MultiLineString"},
                                           [DT_SHAPE_AREA] = {"Polygon", "MultiPolygon"}};
    const dt_json *coordinates = dt_json_member(geometry, "coordinates");
    if (dt_name_equal(type_of(geometry), "GeometryCollection")) {
        DT_JSON_EACH (member, dt_json_member(geometry, "geometries"))
            DT_TRY(read_geometry(r, member));
        return DT_OK;
    }
    for (size_t kind = 0; kind < DT_COUNT(names); kind++) {
        r->shape.kind = (dt_shape_kind)kind;
        bool many = dt_name_equal(type_of(geometry), names[kind][1]);
        if (dt_name_equal(type_of(geometry), names[kind][0]) || (many && !is_array(coordinates)))
            return read_part(r, coordinates);
        if (!many)
            continue;
        DT_JSON_EACH (part, coordinates)
            DT_TRY(read_part(r, part));
        return DT_OK;
    }
    return dt_fail(r->error, DT_DAMAGED, "\"%.40s\" is no type of GeoJSON geometry",
                   type_of(geometry));
}

/* A bare geometry counts as a feature with no properties. */
static dt_status read_feature(reading *r, const dt_json *feature)
{
    const dt_json *geometry = dt_json_member(feature, "geometry");
    if (!geometry && !dt_name_equal(type_of(feature), "Feature"))
        geometry = feature;
    r->shape = (dt_shape){.feature = r->shape.feature + 1,
                          .line = feature->line,
                          .properties = dt_json_member(feature, "properties")};
    size_t before = r->shapes.size;
    dt_status status =
        geometry && geometry->kind != DT_JSON_NULL ? read_geometry(r, geometry) : DT_OK;
    r->empty_features += r->shapes.size == before;
    return status == DT_OK ? DT_OK : dt_shape_blame(r->file, &r->shape, status, r->error);
}

/* The file holds one collection; or else features, such as one to a line. */
static dt_status read_features(reading *r)
{
    const dt_json *all = r->file->document.root, *first = dt_json_first(all);
    const dt_json *features = dt_json_member(first, "features");
    if (!is_array(features) &&
        (!*type_of(first) || dt_name_equal(type_of(first), "FeatureCollection")))
        return dt_fail(r->error, DT_DAMAGED, "%s: it is JSON, but has no GeoJSON features",
                       r->file->path);
    if (is_array(features) && first->next)
        return dt_fail(r->error, DT_DAMAGED,
                       "%s:%u: more follows the FeatureCollection; put all the features in one",
                       r->file->path, first->next->line);
    DT_JSON_EACH (feature, is_array(features) ? features : all)
        DT_TRY(read_feature(r, feature));
    return r->shapes.failed || r->points.failed || r->ring_sizes.failed ? dt_fail_memory(r->error)
                                                                        : DT_OK;
}

/* ---- Coordinate systems ---- */

/* The EPSG code that the file names, or 0. A compound system names its horizontal part first, as
 * in "urn:ogc:def:crs,crs:EPSG::32633,crs:EPSG::5773". */
static int32_t named_system(const dt_geojson *file)
{
    const dt_json *crs = dt_json_member(dt_json_first(file->document.root), "crs");
    const char *name = dt_json_text(dt_json_member(dt_json_member(crs, "properties"), "name"), "");
    if (strstr(name, "CRS84"))
        return DT_EPSG_WGS84;
    const char *part = strstr(name, "EPSG");
    if (!part)
        return 0;
    const char *end = part + strcspn(part, ",+"), *digits = end;
    while (isdigit((unsigned char)digits[-1]) && end - digits < 9)
        digits--;
    return digits < end ? (int32_t)strtol(digits, NULL, 10) : 0;
}

static dt_lat_lon on_globe(const dt_epsg *system, dt_point at)
{
    if (system->web_mercator)
        return (dt_lat_lon){atan(sinh(at.y / DT_WGS84_A)) / DT_DEGREE,
                            at.x / DT_WGS84_A / DT_DEGREE};
    return system->in_degrees ? (dt_lat_lon){at.y, at.x}
                              : dt_placement_unproject(&system->placement, at);
}

static bool could_be_degrees(dt_rect bounds)
{
    return bounds.x0 >= -180 && bounds.x1 <= 180 && bounds.y0 >= -90 && bounds.y1 <= 90;
}

/* Whether the shapes, taken as degrees, come within a kilometre or so of the terrain. */
static bool is_near_in_degrees(dt_rect bounds, dt_rect extent, const dt_placement *placement)
{
    dt_rect terrain = DT_NO_RECT;
    for (int i = 0; i < 4; i++) {
        dt_point corner = {i % 2 ? extent.x1 : extent.x0, i / 2 ? extent.y1 : extent.y0};
        dt_lat_lon at = dt_placement_unproject(placement, corner);
        terrain = dt_rect_union(terrain, (dt_rect){at.lon, at.lat, at.lon, at.lat});
    }
    return dt_rects_meet(bounds, dt_rect_grown(terrain, 0.01));
}

/* The system to convert from, or 0 for the terrain's own. A terrain that was given an origin keeps
 * its file's coordinates, so projected ones that lie on it are left alone, whatever they are
 * called. */
static int32_t choose_system(const reading *r, dt_rect extent, const dt_placement *placement)
{
    int32_t code = named_system(r->file);
    dt_epsg named = dt_epsg_of(code);
    bool lies_on_it = dt_rects_meet(r->bounds, extent);
    bool tiny = r->bounds.x1 - r->bounds.x0 < 1 && r->bounds.y1 - r->bounds.y0 < 1;
    if (code != 0 && !named.modern) {
        bool known = named.web_mercator || dt_placement_is_set(&named.placement);
        return known && !lies_on_it && dt_placement_is_set(placement) ? code : 0;
    }
    if (!could_be_degrees(r->bounds))
        return 0;
    if (!dt_placement_is_set(placement))
        return lies_on_it && (code == 0 || !tiny) ? 0 : DT_EPSG_WGS84;
    bool near = tiny && is_near_in_degrees(r->bounds, extent, placement);
    return !lies_on_it || near ? DT_EPSG_WGS84 : 0;
}

static dt_status place(reading *r, dt_rect extent, const dt_placement *placement,
                       const dt_observer *observer)
{
    dt_geojson *file = r->file;
    int32_t code = choose_system(r, extent, placement);
    if (code == 0)
        return DT_OK;
    if (!dt_placement_is_set(placement))
        return dt_fail(r->error, DT_INVALID,
                       "%s: it seems to be in longitude and latitude, and the terrain is not tied "
                       "to the globe; give the terrain an --origin",
                       file->path);
    if (named_system(file) == 0 && dt_rects_meet(r->bounds, extent))
        dt_warn(observer, "%s: its positions are taken as longitude and latitude", file->path);

    dt_epsg system = dt_epsg_of(code);
    dt_projection projection = dt_projection_of(placement);
    r->bounds = DT_NO_RECT;
    for (dt_point *at = file->points; at < file->points + r->points.size / sizeof *at; at++) {
        dt_lat_lon where = on_globe(&system, *at);
        if (!(fabs(remainder(where.lon - placement->origin.lon, 360)) <= 60))
            return dt_fail(r->error, DT_INVALID,
                           "%s: the position %.10g, %.10g is far round the globe from the terrain; "
                           "put longitude first, or for a terrain that --origin has moved, use the "
                           "terrain's own coordinates",
                           file->path, at->x, at->y);
        *at = dt_projection_forward(&projection, where);
        r->bounds = dt_rect_union(r->bounds, dt_rect_around(*at, 0));
    }
    return DT_OK;
}

/* ---- The file ---- */

static void point_into_arrays(dt_geojson *file)
{
    const dt_point *points = file->points;
    const size_t *sizes = file->ring_sizes;
    for (dt_shape *shape = file->shapes; shape < file->shapes + file->shape_count; shape++) {
        shape->points = points;
        shape->ring_sizes = sizes;
        for (size_t ring = 0; ring < shape->ring_count; ring++)
            points += *sizes++;
    }
}

/* What a GIS may have saved in its place; or NULL. */
static const char *other_format(const dt_buffer *file)
{
    static const char *const formats[][2] = {{"\0\0\x27\x0A", "a shapefile"},
                                             {"SQLi", "a GeoPackage"},
                                             {"PK\3\4", "a zip archive"},
                                             {"<?xm", "KML or GML"}};
    for (size_t i = 0; i < DT_COUNT(formats) && file->size >= 4; i++)
        if (memcmp(file->data, formats[i][0], 4) == 0)
            return formats[i][1];
    return NULL;
}

static dt_status parse(dt_geojson *file, dt_error *error)
{
    dt_buffer text = {0};
    dt_status status = dt_file_read(file->path, MAX_FILE_BYTES, &text, error);
    if (status == DT_OK && other_format(&text))
        status = dt_fail(error, DT_UNSUPPORTED,
                         "%s: cannot read %s; convert it with: ogr2ogr -f GeoJSON "
                         "shapes.geojson FILE",
                         file->path, other_format(&text));
    if (status == DT_OK)
        status = dt_json_parse_sequence(&file->document, (const char *)text.data, text.size,
                                        file->path, error);
    dt_buffer_free(&text);
    return status;
}

dt_status dt_geojson_read(dt_geojson *file, const char *path, dt_rect extent,
                          const dt_placement *placement, const dt_observer *observer,
                          dt_error *error)
{
    *file = (dt_geojson){.path = path};
    DT_TRY(parse(file, error));
    reading r = {file, error, dt_epsg_of(named_system(file)).unit_m, .bounds = DT_NO_RECT};
    dt_status status = read_features(&r);
    file->shapes = (dt_shape *)r.shapes.data;
    file->shape_count = r.shapes.size / sizeof *file->shapes;
    file->points = (dt_point *)r.points.data;
    file->ring_sizes = (size_t *)r.ring_sizes.data;
    if (status == DT_OK && file->shape_count > 0) {
        point_into_arrays(file);
        status = place(&r, extent, placement, observer);
    }
    if (status != DT_OK) {
        dt_geojson_free(file);
        return status;
    }

    if (r.empty_features > 0)
        dt_warn(observer, "%s: features with no geometry, passed over: %zu", path,
                r.empty_features);
    if (file->shape_count > 0 && !dt_rects_meet(r.bounds, extent))
        dt_warn(observer,
                "%s: its shapes lie in %.10g,%.10g,%.10g,%.10g, off the terrain, which covers "
                "%.10g,%.10g,%.10g,%.10g; for another coordinate system, convert them with: "
                "ogr2ogr -t_srs EPSG:4326",
                path, r.bounds.x0, r.bounds.y0, r.bounds.x1, r.bounds.y1, extent.x0, extent.y0,
                extent.x1, extent.y1);
    return DT_OK;
}

void dt_geojson_free(dt_geojson *file)
{
    dt_json_free(&file->document);
    free(file->shapes);
    free(file->points);
    free(file->ring_sizes);
    *file = (dt_geojson){0};
}

/* ---- Properties ---- */

const dt_json *dt_shape_property(const dt_shape *shape, const char *name)
{
    DT_JSON_EACH (property, shape->properties)
        if (property->name && dt_name_equal(property->name, name) &&
            property->kind != DT_JSON_NULL && *dt_json_text(property, "?"))
            return property;
    return NULL;
}

dt_status dt_shape_number(const dt_shape *shape, const char *name, double *value, dt_error *error)
{
    const dt_json *property = dt_shape_property(shape, name);
    if (!property)
        return DT_OK;
    double number = property->kind == DT_JSON_NUMBER ? property->number : NAN;
    if (isnan(number) && !dt_parse_real(dt_json_text(property, ""), &number))
        return dt_fail(error, DT_INVALID, "its %s, \"%.40s\", is not a number", name,
                       dt_json_text(property, "..."));
    *value = number;
    return DT_OK;
}

dt_status dt_shape_blame(const dt_geojson *file, const dt_shape *shape, dt_status status,
                         dt_error *error)
{
    dt_error_prefix(error, "%s:%u: feature %zu: ", file->path, shape->line, shape->feature);
    return status;
}
