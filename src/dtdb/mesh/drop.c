/* Dropping posts onto a mesh from above, as the report's formatter does. */
#include "dtdb/mesh/mesh.h"

#include "util/order.h"
#include "util/rect.h"

#include <stdlib.h>

#define FARTHEST_M 1e10

/* Posts along the longer side, when the spacing is ours to choose. */
#define FEWEST_CELLS 256
#define MOST_CELLS 4096

/* ---- Where the posts go ---- */

static dt_status find_bounds(const dtdb_mesh *mesh, dt_rect *bounds, dt_error *error)
{
    *bounds = DT_NO_RECT;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++) {
            dt_vector v = mesh->vertices[mesh->triangles[i][k]];
            if (!(fabs(v.x) + fabs(v.y) + fabs(v.z) < FARTHEST_M))
                return dt_fail(error, DT_DAMAGED, "a vertex lies at %g, %g, %g", v.x, v.y, v.z);
            *bounds = dt_rect_union(*bounds, (dt_rect){v.x, v.y, v.x, v.y});
        }
    if (mesh->triangle_count == 0)
        return dt_fail(error, DT_DAMAGED, "it has no faces to drop posts onto");
    if (!(bounds->x1 - bounds->x0 > 1e-6 && bounds->y1 - bounds->y0 > 1e-6))
        return dt_fail(error, DT_DAMAGED, "seen from above, its faces cover no ground");
    return DT_OK;
}

/* The median, over some of the triangles, of the shortest edge from above. For a mesh made from a
 * grid that is the grid's spacing. */
static double typical_edge(const dtdb_mesh *mesh, double otherwise)
{
    double lengths[1001];
    size_t count = 0, step = 1 + mesh->triangle_count / DT_COUNT(lengths);
    for (size_t i = 0; i < mesh->triangle_count; i += step) {
        double shortest = INFINITY;
        for (int k = 0; k < 3; k++) {
            dt_vector a = mesh->vertices[mesh->triangles[i][k]];
            dt_vector b = mesh->vertices[mesh->triangles[i][(k + 1) % 3]];
            shortest = fmin(shortest, hypot(a.x - b.x, a.y - b.y));
        }
        if (shortest > 1e-6)
            lengths[count++] = shortest;
    }
    qsort(lengths, count, sizeof *lengths, dt_order_double);
    return count > 0 ? lengths[count / 2] : otherwise;
}

/* The nearest spacing that puts posts on both ends. */
static double fitted(double spacing, double length)
{
    return length / fmax(round(length / spacing), 1);
}

static dt_point choose_spacing(const dtdb_source *source, const dtdb_mesh *mesh, dt_rect bounds)
{
    double width = bounds.x1 - bounds.x0, height = bounds.y1 - bounds.y0;
    double longer = fmax(width, height), spacing = typical_edge(mesh, longer);
    while (spacing * FEWEST_CELLS > longer)
        spacing /= 2;
    while (spacing * MOST_CELLS < longer)
        spacing *= 2;
    dt_point chosen = {fitted(spacing, width), fitted(spacing, height)};
    dt_warn(source->observer,
            "%s: posts are dropped onto it %.4g m apart; --spacing says otherwise", source->path,
            fmax(chosen.x, chosen.y));
    return chosen;
}

static dt_status lay_out(const dtdb_source *source, const dtdb_mesh *mesh, dt_rect bounds,
                         double slack, dtdb_raster *raster, dt_error *error)
{
    const dtdb_import *import = source->import;
    dtdb_lattice on = {{bounds.x0, bounds.y0}, {import->spacing_m, import->spacing_m}};
    if (import->spacing_m == 0)
        on.spacing = mesh->spacing.x > 0 && mesh->spacing.y > 0
                         ? mesh->spacing
                         : choose_spacing(source, mesh, bounds);
    dt_rect area = dt_rect_grown(bounds, fmin(slack, fmin(on.spacing.x, on.spacing.y) / 2));
    dt_rect crop = dt_rect_intersection(bounds, import->crop);
    if (import->spacing_m > 0 && dtdb_rect_is_given(import->crop) && !dt_rect_is_empty(crop)) {
        on.anchor = (dt_point){crop.x0, crop.y0};
        area = dt_rect_intersection(area, import->crop);
    }
    return dtdb_raster_lay_out(raster, on, area, 2, error);
}

/* ---- Dropping them ---- */

/* The posts from `low` to `high`, counted in posts: the first, and one past the last. */
static void posts_between(double low, double high, uint32_t count, uint32_t *first, uint32_t *end)
{
    *first = (uint32_t)fmin(fmax(ceil(low), 0), count);
    *end = (uint32_t)fmin(fmax(floor(high) + 1, 0), count);
}

/* Where a row meets the triangle's outline, furthest west and east. */
static void cross_row(const dt_vector v[3], double y, dt_vector *west, dt_vector *east)
{
    *west = (dt_vector){.x = INFINITY};
    *east = (dt_vector){.x = -INFINITY};
    for (int k = 0; k < 3; k++) {
        dt_vector a = v[k], b = v[(k + 1) % 3];
        if ((a.y < y && b.y < y) || (a.y > y && b.y > y))
            continue;
        double t = a.y == b.y ? 0 : (y - a.y) / (b.y - a.y);
        dt_vector at = {a.x + t * (b.x - a.x), y, a.z + t * (b.z - a.z)};
        *west = at.x < west->x ? at : *west;
        *east = at.x > east->x ? at : *east;
    }
}

/* A post up to `reach` posts outside the triangle takes the height of its outline. */
static void drop_on_triangle(const dt_vector v[3], double reach, bool voids_only,
                             dtdb_raster *raster)
{
    double south = fmin(v[0].y, fmin(v[1].y, v[2].y)), north = fmax(v[0].y, fmax(v[1].y, v[2].y));
    uint32_t row, end_row, column, end_column;
    posts_between(south - reach, north + reach, raster->rows, &row, &end_row);
    for (; row < end_row; row++) {
        dt_vector west, east;
        cross_row(v, fmin(fmax(row, south), north), &west, &east);
        posts_between(west.x - reach, east.x + reach, raster->columns, &column, &end_column);
        double slope = east.x > west.x ? (east.z - west.z) / (east.x - west.x) : 0;
        float *posts = dtdb_raster_row(raster, row);
        for (; column < end_column; column++) {
            double x = column < west.x ? west.x : column > east.x ? east.x : column;
            float z = (float)(west.z + slope * (x - west.x));
            if (isnan(posts[column]) || (z > posts[column] && !voids_only))
                posts[column] = z;
        }
    }
}

/* Counted in posts. A vertex that misses a row or column by rounding is put on it: else the row
 * along an edge of the mesh could meet the triangles there at a corner alone. */
static double in_posts(double offset_m, double spacing_m, double reach)
{
    double posts = offset_m / spacing_m;
    return fabs(posts - rint(posts)) <= reach ? rint(posts) : posts;
}

static void drop_on_mesh(const dtdb_source *source, const dtdb_mesh *mesh, double reach,
                         bool voids_only, dtdb_raster *raster)
{
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        dt_vector v[3];
        for (int k = 0; k < 3; k++) {
            v[k] = mesh->vertices[mesh->triangles[i][k]];
            v[k].x = in_posts(v[k].x - raster->south_west.x, raster->spacing_x, reach);
            v[k].y = in_posts(v[k].y - raster->south_west.y, raster->spacing_y, reach);
        }
        if (fabs(dtdb_mesh_normal(mesh, mesh->triangles[i]).z) > 0) /* not a wall */
            drop_on_triangle(v, voids_only ? reach : 1e-9, voids_only, raster);
        if (i % 4096 == 0)
            dt_progress(source->observer, "reading",
                        (voids_only + (double)i / (double)mesh->triangle_count) / 2);
    }
}

dt_status dtdb_mesh_drop(const dtdb_source *source, const dtdb_mesh *mesh, dtdb_raster *raster,
                         dt_error *error)
{
    dt_rect bounds;
    DT_TRY(find_bounds(mesh, &bounds, error));
    /* Most meshes have been through floats, or text of as few digits. */
    double slack_m = 1e-6 * fmax(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0);
    DT_TRY(lay_out(source, mesh, bounds, slack_m, raster, error));
    for (size_t i = 0, count = dtdb_raster_count(raster); i < count; i++)
        raster->posts[i] = NAN;

    double reach = fmin(slack_m / fmin(raster->spacing_x, raster->spacing_y), 0.05);
    drop_on_mesh(source, mesh, reach, false, raster);
    if (dtdb_raster_voids(raster) > 0)
        drop_on_mesh(source, mesh, reach, true, raster);
    return DT_OK;
}
