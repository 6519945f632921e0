#include "dtdb/mesh/mesh.h"

#include <math.h>
#include <stdlib.h>

void dtdb_mesh_free(dtdb_mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    *mesh = (dtdb_mesh){0};
}

dt_status dtdb_mesh_add_vertex(dtdb_mesh *mesh, dt_vector vertex, dt_error *error)
{
    if (!isfinite(vertex.x + vertex.y + vertex.z))
        return dt_fail(error, DT_DAMAGED, "a vertex is not finite");
    if (mesh->vertex_count == DTDB_MAX_VERTICES)
        return dt_fail(error, DT_FULL, "the mesh is past the limit of %u vertices; split it up",
                       DTDB_MAX_VERTICES);
    dt_vector *vertices = dt_array_grow(mesh->vertices, &mesh->vertex_capacity,
                                        mesh->vertex_count + 1, sizeof *vertices);
    if (!vertices)
        return dt_fail_memory(error);
    mesh->vertices = vertices;
    vertices[mesh->vertex_count++] = vertex;
    return DT_OK;
}

static dt_status add_triangle(dtdb_mesh *mesh, const uint32_t corners[3], dt_error *error)
{
    if (mesh->triangle_count == DTDB_MAX_TRIANGLES)
        return dt_fail(error, DT_FULL, "the mesh is past the limit of %u triangles; split it up",
                       DTDB_MAX_TRIANGLES);
    uint32_t(*triangles)[3] = dt_array_grow(mesh->triangles, &mesh->triangle_capacity,
                                            mesh->triangle_count + 1, sizeof *triangles);
    if (!triangles)
        return dt_fail_memory(error);
    mesh->triangles = triangles;
    memcpy(triangles[mesh->triangle_count++], corners, sizeof *triangles);
    return DT_OK;
}

dt_vector dtdb_mesh_normal(const dtdb_mesh *mesh, const uint32_t triangle[3])
{
    dt_vector a = mesh->vertices[triangle[0]];
    dt_vector b = mesh->vertices[triangle[1]], c = mesh->vertices[triangle[2]];
    b = (dt_vector){b.x - a.x, b.y - a.y, b.z - a.z};
    c = (dt_vector){c.x - a.x, c.y - a.y, c.z - a.z};
    return (dt_vector){b.y * c.z - b.z * c.y, b.z * c.x - b.x * c.z, b.x * c.y - b.y * c.x};
}

/* ---- Faces, by cutting off ears ---- */

typedef struct face {
    const dtdb_mesh *mesh;
    dt_vector normal;
    size_t count;
    uint32_t *corners;
} face;

/* Above 0 where a, b, c turn the way that the face does. */
static double turn(const face *f, uint32_t a, uint32_t b, uint32_t c)
{
    dt_vector n = dtdb_mesh_normal(f->mesh, (uint32_t[]){a, b, c});
    return n.x * f->normal.x + n.y * f->normal.y + n.z * f->normal.z;
}

static bool same_place(const face *f, uint32_t a, uint32_t b)
{
    dt_vector p = f->mesh->vertices[a], q = f->mesh->vertices[b];
    return p.x == q.x && p.y == q.y && p.z == q.z;
}

static bool is_ear(const face *f, const uint32_t ear[3])
{
    if (turn(f, ear[0], ear[1], ear[2]) < 0)
        return false;
    for (size_t i = 0; i < f->count; i++) {
        uint32_t other = f->corners[i];
        if (turn(f, ear[0], ear[1], other) >= 0 && turn(f, ear[1], ear[2], other) >= 0 &&
            turn(f, ear[2], ear[0], other) >= 0 && !same_place(f, other, ear[0]) &&
            !same_place(f, other, ear[1]) && !same_place(f, other, ear[2]))
            return false;
    }
    return true;
}

static dt_status cut_ears(dtdb_mesh *mesh, const uint32_t *corners, size_t count, dt_error *error)
{
    uint32_t left[DTDB_MAX_CORNERS];
    memcpy(left, corners, count * sizeof *left);
    face f = {mesh, .count = count, .corners = left};
    for (size_t i = 2; i < count; i++) {
        dt_vector n = dtdb_mesh_normal(mesh, (uint32_t[]){left[0], left[i - 1], left[i]});
        f.normal = (dt_vector){f.normal.x + n.x, f.normal.y + n.y, f.normal.z + n.z};
    }
    /* A face that crosses itself runs out of ears, and the rest of it becomes a fan. */
    for (size_t at = 1, failures = 0; f.count > 3;) {
        at %= f.count;
        uint32_t ear[3] = {left[(at + f.count - 1) % f.count], left[at], left[(at + 1) % f.count]};
        if (failures < f.count && !is_ear(&f, ear)) {
            at++;
            failures++;
            continue;
        }
        DT_TRY(add_triangle(mesh, ear, error));
        memmove(left + at, left + at + 1, (f.count - at - 1) * sizeof *left);
        failures = failures < f.count ? 0 : failures;
        f.count--;
    }
    return add_triangle(mesh, left, error);
}

dt_status dtdb_mesh_add_face(dtdb_mesh *mesh, const uint32_t *corners, size_t count,
                             dt_error *error)
{
    if (count > DTDB_MAX_CORNERS)
        return dt_fail(error, DT_FULL, "a face has more than %d corners; triangulate the mesh",
                       DTDB_MAX_CORNERS);
    for (size_t i = 0; i < count; i++)
        if (corners[i] >= mesh->vertex_count)
            return dt_fail(error, DT_DAMAGED, "a face names a vertex that is not there");
    if (count < 3)
        return DT_OK;
    return count == 3 ? add_triangle(mesh, corners, error) : cut_ears(mesh, corners, count, error);
}

void dtdb_mesh_transform(dtdb_mesh *mesh, size_t first, const double matrix[16])
{
    const double *m = matrix;
    for (size_t i = first; i < mesh->vertex_count; i++) {
        dt_vector v = mesh->vertices[i];
        mesh->vertices[i] = (dt_vector){v.x * m[0] + v.y * m[4] + v.z * m[8] + m[12],
                                        v.x * m[1] + v.y * m[5] + v.z * m[9] + m[13],
                                        v.x * m[2] + v.y * m[6] + v.z * m[10] + m[14]};
    }
}

void dtdb_mesh_stand_up(dtdb_mesh *mesh)
{
    dtdb_mesh_transform(mesh, 0, (double[16]){[0] = 1, [6] = 1, [9] = -1});
}

dt_status dtdb_mesh_load(const dtdb_source *source, dt_buffer *bytes, dt_error *error)
{
    if (source->size > INT32_MAX)
        return dt_fail(error, DT_FULL, "it is past the limit of 2 GiB for a model; split it up");
    void *room = dt_buffer_extend(bytes, (size_t)source->size);
    return room ? dtdb_source_read(source, 0, room, bytes->size, error) : dt_fail_memory(error);
}
