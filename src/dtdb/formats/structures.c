/* Walls from GeoJSON, stood on a spec's base elevation; see docs/models/buildings.md. */
#include "dtdb/solids/walls.h"
#include "dtdb/surface.h"
#include "util/field.h"
#include "util/geojson.h"
#include "util/rect.h"
#include "util/words.h"

#include <stdlib.h>

#define PANEL_M 25.0    /* the longest wall; a longer side is cut into several */
#define SHORTEST_M 0.01 /* a shorter side is a repeated corner */
#define STRAY_M 0.25    /* how far the ground may be from a wall's straight foot */
#define SHORT_PANEL_M 2 /* which is not halved for that */
#define GROUND_SAMPLES 16

typedef struct builder {
    const dtdb_spec *spec;
    dt_buffer walls;
    size_t points, outside; /* shapes that were passed over */
    dt_solid pattern;       /* the width and the material of the shape in hand */
    double height_m;
} builder;

/* So that two machines whose sines differ in the last bit still agree on the walls. */
static double to_millimetres(double value_m)
{
    return round(value_m * 1000) / 1000;
}

static dtdb_spot spot_of(double value, double low, double high, uint32_t posts)
{
    return dtdb_spot_at(fmax(0, fmin(1, (value - low) / (high - low))) * (posts - 1));
}

static double ground_z(const dtdb_spec *spec, dt_point at)
{
    const dtdb_layer *base = &spec->layers[DTDB_ELEVATION];
    if (!base->posts)
        return base->constant;
    dt_rect extent = spec->extent;
    return dtdb_grid_value(&(dtdb_grid){base->posts, base->columns, base->rows, base->surface},
                           spot_of(at.x, extent.x0, extent.x1, base->columns),
                           spot_of(at.y, extent.y0, extent.y1, base->rows));
}

static dt_point between(dt_point a, dt_point b, double share)
{
    return (dt_point){to_millimetres(a.x + share * (b.x - a.x)),
                      to_millimetres(a.y + share * (b.y - a.y))};
}

/* Its foot is straight, and sunk until no light shows under it. */
static void add_panel(builder *b, dt_point from, dt_point to)
{
    double z[2] = {ground_z(b->spec, from), ground_z(b->spec, to)}, dip_m = 0, hump_m = 0;
    for (int i = 1; i < GROUND_SAMPLES; i++) {
        double share = (double)i / GROUND_SAMPLES;
        double off_m = ground_z(b->spec, between(from, to, share)) - z[0] - share * (z[1] - z[0]);
        dip_m = fmax(dip_m, -off_m);
        hump_m = fmax(hump_m, off_m);
    }
    dt_solid wall = b->pattern;
    wall.ends[0].at = from;
    wall.ends[1].at = to;
    if (fmax(dip_m, hump_m) > STRAY_M && dt_solid_length_m(&wall) > SHORT_PANEL_M) {
        add_panel(b, from, between(from, to, 0.5));
        add_panel(b, between(from, to, 0.5), to);
        return;
    }
    for (int end = 0; end < 2; end++) {
        wall.ends[end].bottom_z = to_millimetres(z[end] - dip_m);
        wall.ends[end].top_z = to_millimetres(z[end] + b->height_m);
    }
    dt_put(&b->walls, &wall, sizeof wall);
}

static size_t wall_count(const builder *b)
{
    return b->walls.size / sizeof(dt_solid);
}

/* As much of it as is over the terrain. */
static void add_side(builder *b, dt_point from, dt_point to)
{
    dt_rect extent = b->spec->extent;
    dt_point way = {to.x - from.x, to.y - from.y};
    dtdb_stretch in = {0, 1};
    dtdb_stretch_clip(&in, extent.x0 - from.x, -way.x);
    dtdb_stretch_clip(&in, from.x - extent.x1, way.x);
    dtdb_stretch_clip(&in, extent.y0 - from.y, -way.y);
    dtdb_stretch_clip(&in, from.y - extent.y1, way.y);
    double share = in.leave - in.enter, length_m = share * sqrt(way.x * way.x + way.y * way.y);
    if (!(length_m >= SHORTEST_M))
        return;
    int panels = (int)fmin(DTDB_MAX_WALLS, ceil((length_m - SHORTEST_M / 2) / PANEL_M));
    for (int i = 0; i < panels && wall_count(b) <= DTDB_MAX_WALLS; i++)
        add_panel(b, between(from, to, in.enter + share * i / panels),
                  between(from, to, in.enter + share * (i + 1) / panels));
}

/* A building's top is level, at its height above its highest corner. */
static void level_tops(builder *b, size_t first)
{
    dt_solid *walls = (void *)b->walls.data;
    double top_z = -INFINITY;
    for (size_t i = first; i < wall_count(b); i++)
        top_z = fmax(top_z, fmax(walls[i].ends[0].top_z, walls[i].ends[1].top_z));
    for (size_t i = first; i < wall_count(b); i++)
        walls[i].ends[0].top_z = walls[i].ends[1].top_z = top_z;
}

static dt_status read_size(const dt_shape *shape, const char *name, double most_m, double *size_m,
                           dt_error *error)
{
    DT_TRY(dt_shape_number(shape, name, size_m, error));
    if (!(*size_m >= SHORTEST_M && *size_m <= most_m))
        return dt_fail(error, DT_INVALID, "its %s is %g; give from %g to %g metres, or null", name,
                       *size_m, SHORTEST_M, most_m);
    return DT_OK;
}

static dt_status read_properties(builder *b, const dt_shape *shape, dt_error *error)
{
    b->height_m = 3;
    b->pattern = (dt_solid){.width_m = 0.2};
    DT_TRY(read_size(shape, "height", 1000, &b->height_m, error));
    DT_TRY(read_size(shape, "thickness", 20, &b->pattern.width_m, error));
    const dt_json *named = dt_shape_property(shape, "material");
    if (named && named->kind != DT_JSON_TEXT)
        return dt_fail(error, DT_INVALID, "its material must be text, such as \"brick\"");
    char name[64];
    snprintf(name, sizeof name, "%s", dt_json_text(named, "concrete"));
    int material;
    if (dt_field_store(&(dt_field){.integer = &material, .choices = dt_material_names}, name,
                       error) != DT_OK) {
        dt_error_prefix(error, "material: ");
        return DT_INVALID;
    }
    b->pattern.material = (dt_material)material;
    return DT_OK;
}

static dt_status add_shape(builder *b, const dt_shape *shape, dt_error *error)
{
    if (shape->kind == DT_SHAPE_POINT) {
        b->points++;
        return DT_OK;
    }
    DT_TRY(read_properties(b, shape, error));
    size_t first = wall_count(b);
    bool closed = shape->kind == DT_SHAPE_AREA;
    const dt_point *ring = shape->points;
    for (const size_t *size = shape->ring_sizes; size < shape->ring_sizes + shape->ring_count;
         ring += *size++)
        for (size_t i = 0; i + !closed < *size; i++)
            add_side(b, ring[i], ring[(i + 1) % *size]);
    if (closed)
        level_tops(b, first);
    b->outside += wall_count(b) == first;
    if (wall_count(b) > DTDB_MAX_WALLS)
        return dt_fail(error, DT_FULL, "the limit is %u walls", DTDB_MAX_WALLS);
    return b->walls.failed ? dt_fail_memory(error) : DT_OK;
}

static dt_status add_shapes(builder *b, const dt_geojson *file, const dt_observer *observer,
                            dt_error *error)
{
    for (const dt_shape *shape = file->shapes; shape < file->shapes + file->shape_count; shape++) {
        dt_status status = add_shape(b, shape, error);
        if (status != DT_OK)
            return dt_shape_blame(file, shape, status, error);
    }
    if (wall_count(b) == 0)
        return dt_fail(error, DT_INVALID, "%s: it has no line or polygon on the terrain",
                       file->path);
    if (b->points > 0)
        dt_warn(observer, "%s: points, which make no wall, passed over: %zu", file->path,
                b->points);
    if (b->outside > 0)
        dt_warn(observer, "%s: shapes off the terrain, or under 1 cm long, passed over: %zu",
                file->path, b->outside);
    return DT_OK;
}

dt_status dt_walls_read(const char *path, const dtdb_spec *spec, const dt_observer *observer,
                        dt_solid **walls, uint32_t *count, dt_error *error)
{
    *walls = NULL;
    *count = 0;
    dt_geojson file;
    DT_TRY(dt_geojson_read(&file, path, spec->extent, &spec->placement, observer, error));
    builder b = {spec};
    dt_status status = add_shapes(&b, &file, observer, error);
    dt_geojson_free(&file);
    if (status != DT_OK) {
        dt_buffer_free(&b.walls);
        return status;
    }
    *walls = (void *)b.walls.data;
    *count = (uint32_t)wall_count(&b);
    return DT_OK;
}
