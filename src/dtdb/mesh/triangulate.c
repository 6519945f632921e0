/* Greedy insertion (Garland and Heckbert, 1995): start with two triangles, and keep adding the post
 * that lies furthest from the mesh, with flips that keep it Delaunay, until none is too far.
 * Vertices are posts, so every test of position is exact in whole numbers. */
#include "dtdb/mesh/mesh.h"

#include <math.h>
#include <stdlib.h>

#define NONE UINT32_MAX
#define DEFAULT_ERROR_CELLS 0.05

typedef struct post {
    int32_t x, y;
} post;

/* Edge 3 t + k runs from corner k of triangle t to its next corner, anticlockwise. */
typedef struct triangle {
    uint32_t corners[3];
    uint32_t twins[3]; /* the same edge in the next triangle; NONE on the border */
    post worst;
    float stray; /* of `worst` */
    uint32_t heap_at;
    bool is_pending;
} triangle;

typedef struct list {
    uint32_t *items;
    size_t count, capacity;
} list;

typedef struct tin {
    const dtdb_raster *raster;
    double error_m;
    dtdb_mesh *mesh; /* its vertices are in posts until the end */
    triangle *triangles;
    size_t count, capacity;
    list heap;    /* those that stray too far, the worst first */
    list pending; /* changed, and not yet scanned */
    list suspect; /* edges that may need a flip */
    bool out_of_memory;
} tin;

static void push(tin *t, list *l, uint32_t item)
{
    uint32_t *items = dt_array_grow(l->items, &l->capacity, l->count + 1, sizeof item);
    t->out_of_memory |= !items;
    if (items) {
        l->items = items;
        items[l->count++] = item;
    }
}

static post post_of(const tin *t, uint32_t vertex)
{
    return (post){(int32_t)t->mesh->vertices[vertex].x, (int32_t)t->mesh->vertices[vertex].y};
}

/* Twice the area; above 0 if anticlockwise. */
static int64_t area_of(post a, post b, post c)
{
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

/* ---- The heap ---- */

static float stray_at(const tin *t, size_t at)
{
    return t->triangles[t->heap.items[at]].stray;
}

/* Puts a triangle in the heap's hole at `at`, or above or below it. */
static void heap_settle(tin *t, size_t at, uint32_t index)
{
    uint32_t *heap = t->heap.items;
    float stray = t->triangles[index].stray;
    for (;;) {
        size_t from = 2 * at + 1;
        from += from + 1 < t->heap.count && stray_at(t, from + 1) > stray_at(t, from);
        if (at > 0 && stray_at(t, (at - 1) / 2) < stray)
            from = (at - 1) / 2;
        else if (from >= t->heap.count || stray_at(t, from) <= stray)
            break;
        heap[at] = heap[from];
        t->triangles[heap[at]].heap_at = (uint32_t)at;
        at = from;
    }
    heap[at] = index;
    t->triangles[index].heap_at = (uint32_t)at;
}

static void heap_remove(tin *t, uint32_t index)
{
    size_t at = t->triangles[index].heap_at;
    if (at == NONE)
        return;
    t->triangles[index].heap_at = NONE;
    uint32_t last = t->heap.items[--t->heap.count];
    if (last != index)
        heap_settle(t, at, last);
}

/* ---- Finding a triangle's worst post ---- */

static int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/* Narrows a row's columns to those on or left of the edge from a to b. */
static void keep_left_of(post a, post b, int32_t row, int64_t *first, int64_t *last)
{
    int64_t rise = b.y - a.y, reach = (int64_t)(b.x - a.x) * (row - a.y);
    if (rise > 0 && a.x + divide_down(reach, rise) < *last)
        *last = a.x + divide_down(reach, rise);
    if (rise < 0 && a.x - divide_down(reach, -rise) > *first)
        *first = a.x - divide_down(reach, -rise);
}

static void scan(tin *t, uint32_t index)
{
    triangle *it = &t->triangles[index];
    post p[3];
    int32_t south = INT32_MAX, north = 0;
    for (int k = 0; k < 3; k++) {
        p[k] = post_of(t, it->corners[k]);
        south = p[k].y < south ? p[k].y : south;
        north = p[k].y > north ? p[k].y : north;
    }
    it->is_pending = false;
    if (area_of(p[0], p[1], p[2]) == 1) /* by Pick's theorem it holds no post but its corners */
        return;

    dt_vector normal = dtdb_mesh_normal(t->mesh, it->corners);
    double east = -normal.x / normal.z, up = -normal.y / normal.z;
    double z = t->mesh->vertices[it->corners[0]].z, most = t->error_m;
    for (int32_t row = south; row <= north; row++) {
        int64_t first = 0, last = t->raster->columns - 1;
        for (int k = 0; k < 3; k++)
            keep_left_of(p[k], p[(k + 1) % 3], row, &first, &last);
        const float *posts = dtdb_raster_row(t->raster, (size_t)row);
        double z_in_row = z + up * (row - p[0].y);
        for (int64_t x = first; x <= last; x++) {
            double stray = fabs(z_in_row + east * (double)(x - p[0].x) - posts[x]);
            if (stray > most) {
                most = stray;
                it->worst = (post){(int32_t)x, row};
            }
        }
    }
    if (most == t->error_m)
        return;
    it->stray = (float)most;
    push(t, &t->heap, index);
    if (!t->out_of_memory)
        heap_settle(t, t->heap.count - 1, index);
}

/* ---- Changing the triangles ---- */

static uint32_t edge_after(uint32_t edge, uint32_t steps)
{
    return edge - edge % 3 + (edge + steps) % 3;
}

static uint32_t start_of(const tin *t, uint32_t edge)
{
    return t->triangles[edge / 3].corners[edge % 3];
}

static uint32_t twin_of(const tin *t, uint32_t edge)
{
    return t->triangles[edge / 3].twins[edge % 3];
}

static void join(tin *t, uint32_t edge, uint32_t twin)
{
    t->triangles[edge / 3].twins[edge % 3] = twin;
    if (twin != NONE)
        t->triangles[twin / 3].twins[twin % 3] = edge;
}

/* There must be room. */
static uint32_t new_triangle(tin *t)
{
    t->triangles[t->count] = (triangle){.heap_at = NONE};
    return (uint32_t)t->count++;
}

static void set_corners(tin *t, uint32_t index, uint32_t a, uint32_t b, uint32_t c)
{
    triangle *it = &t->triangles[index];
    heap_remove(t, index);
    memcpy(it->corners, (uint32_t[]){a, b, c}, sizeof it->corners);
    it->twins[0] = it->twins[1] = it->twins[2] = NONE;
    if (!it->is_pending)
        push(t, &t->pending, index);
    it->is_pending = true;
}

/* An edge of the hole that a new vertex fills. */
typedef struct side {
    uint32_t from, to, twin;
} side;

static side side_of(const tin *t, uint32_t edge)
{
    return (side){start_of(t, edge), start_of(t, edge_after(edge, 1)), twin_of(t, edge)};
}

/* Makes a triangle from each side to the apex. Edge 0 of each is its side, and may need a flip. */
static void make_fan(tin *t, const side *sides, const uint32_t *indices, size_t count,
                     uint32_t apex)
{
    for (size_t i = 0; i < count; i++) {
        set_corners(t, indices[i], sides[i].from, sides[i].to, apex);
        join(t, 3 * indices[i], sides[i].twin);
        push(t, &t->suspect, 3 * indices[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (sides[i].to == sides[(i + 1) % count].from)
            join(t, 3 * indices[i] + 1, 3 * indices[(i + 1) % count] + 2);
}

/* Rounding can only keep a flip from being made, and the mesh is sound without it. */
static bool is_in_circle(post a, post b, post c, post d)
{
    post corners[3] = {a, b, c};
    double sum = 0, size = 0;
    for (int k = 0; k < 3; k++) {
        double x = corners[k].x - d.x, y = corners[k].y - d.y;
        double term =
            (x * x + y * y) * (double)area_of(d, corners[(k + 1) % 3], corners[(k + 2) % 3]);
        sum += term;
        size += fabs(term);
    }
    return sum > 1e-15 * size;
}

static void flip_if_needed(tin *t, uint32_t edge, uint32_t apex)
{
    uint32_t twin = twin_of(t, edge);
    if (twin == NONE)
        return;
    side sides[2] = {side_of(t, edge_after(twin, 1)), side_of(t, edge_after(twin, 2))};
    if (!is_in_circle(post_of(t, sides[0].from), post_of(t, sides[1].to), post_of(t, apex),
                      post_of(t, sides[0].to)))
        return;
    uint32_t to_apex = twin_of(t, edge + 1), from_apex = twin_of(t, edge + 2);
    uint32_t indices[2] = {edge / 3, twin / 3};
    make_fan(t, sides, indices, 2, apex);
    join(t, 3 * indices[0] + 2, from_apex);
    join(t, 3 * indices[1] + 1, to_apex);
}

/* The vertex lies within the triangle, or on one of its edges. */
static void insert(tin *t, uint32_t index, uint32_t vertex)
{
    uint32_t on = NONE;
    for (uint32_t edge = 3 * index; edge < 3 * index + 3; edge++) {
        side s = side_of(t, edge);
        if (area_of(post_of(t, s.from), post_of(t, s.to), post_of(t, vertex)) == 0)
            on = edge;
    }
    uint32_t last = on == NONE ? 3 * index : on;
    side sides[4] = {side_of(t, edge_after(last, 1)), side_of(t, edge_after(last, 2))};
    uint32_t indices[4] = {index, new_triangle(t)}, twin = twin_of(t, last);
    size_t count = 2;
    if (on == NONE) {
        sides[count] = side_of(t, last);
        indices[count++] = new_triangle(t);
    } else if (twin != NONE) {
        sides[count] = side_of(t, edge_after(twin, 1));
        indices[count++] = twin / 3;
        sides[count] = side_of(t, edge_after(twin, 2));
        indices[count++] = new_triangle(t);
    }
    make_fan(t, sides, indices, count, vertex);
    while (t->suspect.count > 0)
        flip_if_needed(t, t->suspect.items[--t->suspect.count], vertex);
}

/* ---- The whole ---- */

static dt_status add_post(tin *t, post at, dt_error *error)
{
    if (t->mesh->vertex_count == DTDB_MAX_VERTICES / 4)
        return dt_fail(error, DT_FULL,
                       "a mesh within %g m would need more than %u vertices; allow a larger "
                       "--mesh-error, or take a smaller part",
                       t->error_m, DTDB_MAX_VERTICES / 4);
    triangle *triangles =
        dt_array_grow(t->triangles, &t->capacity, t->count + 2, sizeof *triangles);
    if (!triangles)
        return dt_fail_memory(error);
    t->triangles = triangles;
    return dtdb_mesh_add_vertex(
        t->mesh, (dt_vector){at.x, at.y, dtdb_raster_row(t->raster, (size_t)at.y)[at.x]}, error);
}

static dt_status refine(tin *t, const dt_observer *observer, dt_error *error)
{
    int32_t east = (int32_t)t->raster->columns - 1, north = (int32_t)t->raster->rows - 1;
    const post corners[4] = {{0, 0}, {east, 0}, {east, north}, {0, north}};
    for (int i = 0; i < 4; i++)
        DT_TRY(add_post(t, corners[i], error));
    set_corners(t, new_triangle(t), 2, 0, 1);
    set_corners(t, new_triangle(t), 0, 2, 3);
    join(t, 0, 3);

    for (;;) {
        while (t->pending.count > 0)
            scan(t, t->pending.items[--t->pending.count]);
        if (t->out_of_memory)
            return dt_fail_memory(error);
        if (t->heap.count == 0)
            return DT_OK;
        uint32_t worst = t->heap.items[0], vertex = (uint32_t)t->mesh->vertex_count;
        if (vertex % 4096 == 0) /* the stray falls about as the vertices rise */
            dt_progress(observer, "triangulating", 0.99 * t->error_m / stray_at(t, 0));
        DT_TRY(add_post(t, t->triangles[worst].worst, error));
        insert(t, worst, vertex);
    }
}

static dt_status check_raster(const dtdb_raster *raster, double error_m, dt_error *error)
{
    dtdb_statistics statistics = dtdb_raster_statistics(raster);
    double highest = fmax(fabs(statistics.min), fabs(statistics.max));
    if (raster->columns < 2 || raster->rows < 2)
        return dt_fail(error, DT_INVALID, "a mesh needs at least 2 posts each way");
    if (statistics.voids > 0 || !isfinite(highest))
        return dt_fail(error, DT_INVALID, "a mesh cannot have voids; let them be filled");
    if (raster->axes == DTDB_DEGREES)
        return dt_fail(error, DT_INVALID, "a mesh cannot be in degrees; import the terrain first");
    /* Below this, rounding could make a triangle's own corner seem to stray from it. */
    if (!(error_m >= 1e-12 * highest && error_m > 0 && isfinite(error_m)))
        return dt_fail(error, DT_INVALID, "a mesh error of %g m is out of range", error_m);
    return DT_OK;
}

dt_status dtdb_triangulate(const dtdb_sink *sink, dtdb_mesh *mesh, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    *mesh = (dtdb_mesh){.spacing = {raster->spacing_x, raster->spacing_y},
                        .error_m = sink->options->mesh_error_m};
    if (mesh->error_m == 0)
        mesh->error_m = DEFAULT_ERROR_CELLS * fmin(raster->spacing_x, raster->spacing_y);
    DT_TRY(check_raster(raster, mesh->error_m, error));

    tin t = {.raster = raster, .error_m = mesh->error_m, .mesh = mesh};
    dt_status status = refine(&t, sink->observer, error);
    dt_progress(sink->observer, "triangulating", 1);
    for (size_t i = 0; i < t.count && status == DT_OK; i++)
        status = dtdb_mesh_add_face(mesh, t.triangles[i].corners, 3, error);
    free(t.triangles);
    free(t.heap.items);
    free(t.pending.items);
    free(t.suspect.items);
    dtdb_mesh_transform(mesh, 0,
                        (double[16]){[0] = raster->spacing_x, [5] = raster->spacing_y, [10] = 1});
    if (status == DT_OK && sink->options->solids)
        status =
            dtdb_mesh_add_solids(mesh, sink->options->solids, dtdb_raster_extent(raster), error);
    if (status != DT_OK)
        dtdb_mesh_free(mesh);
    return status;
}
