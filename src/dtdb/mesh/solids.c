/* Walls and bridges, added to a mesh of the ground. */
#include "dtdb/mesh/mesh.h"

#include <dt/solid.h>

typedef struct adding {
    dtdb_mesh *mesh;
    dt_point origin;
    dt_status status;
    dt_error *error;
} adding;

/* Each has corners of its own, so that edges are shaded sharp. */
static bool add_triangle(void *context, const dt_solid_triangle *triangle)
{
    adding *a = context;
    uint32_t first = (uint32_t)a->mesh->vertex_count;
    for (int i = 0; i < 3 && a->status == DT_OK; i++) {
        dt_vector corner = triangle->corners[i];
        dt_vector vertex = {corner.x - a->origin.x, corner.y - a->origin.y, corner.z};
        a->status = dtdb_mesh_add_vertex(a->mesh, vertex, a->error);
    }
    if (a->status == DT_OK)
        a->status =
            dtdb_mesh_add_face(a->mesh, (uint32_t[]){first, first + 1, first + 2}, 3, a->error);
    return a->status == DT_OK;
}

static bool add_solid(void *context, const dt_holed_solid *holed)
{
    return dt_solid_triangles(holed, add_triangle, context);
}

dt_status dtdb_mesh_add_solids(dtdb_mesh *mesh, const dtdb *db, dt_rect extent, dt_error *error)
{
    adding a = {mesh, {extent.x0, extent.y0}, DT_OK, error};
    size_t before = mesh->triangle_count;
    dt_status status = dt_solids_near(db, extent, add_solid, &a);
    mesh->solid_triangles = mesh->triangle_count - before;
    if (status != DT_OK)
        return dt_fail_to_read(error, status, "the walls");
    return a.status;
}
