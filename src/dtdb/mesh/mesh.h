/* Triangle meshes. Going out, a raster is triangulated and then written. Coming in, a file is read
 * into a mesh and posts are dropped onto it. */
#ifndef DTDB_MESH_H
#define DTDB_MESH_H

#include "dtdb/formats/formats.h"

#define DTDB_MAX_VERTICES (UINT32_C(1) << 25)
#define DTDB_MAX_TRIANGLES (UINT32_C(1) << 26)
#define DTDB_MAX_CORNERS 2048 /* of one face */

/* Of the facts that our own meshes carry beside their triangles. */
#define DTDB_MESH_FORMAT 1

/* Start from all zero. */
typedef struct dtdb_mesh {
    dt_vector *vertices;
    uint32_t (*triangles)[3]; /* anticlockwise from above, in those that we make */
    size_t vertex_count, vertex_capacity, triangle_count, triangle_capacity;
    size_t solid_triangles; /* the last so many are of walls and bridges */
    dt_point spacing;       /* of the posts that it was made from; 0 if that is not known */
    double error_m;         /* the most that it strays from them */
} dtdb_mesh;

void dtdb_mesh_free(dtdb_mesh *mesh);

/* Each of these refuses what is past a limit, is not finite, or names no vertex. */
dt_status dtdb_mesh_add_vertex(dtdb_mesh *mesh, dt_vector vertex, dt_error *error);

/* A flat face, which may be concave. One with fewer than three corners adds nothing. */
dt_status dtdb_mesh_add_face(dtdb_mesh *mesh, const uint32_t *corners, size_t count,
                             dt_error *error);

/* Moves the vertices from `first` on. As in glTF and OpenFlight, elements 0 to 2 of the matrix are
 * what becomes of the x axis, and 12 to 14 are the translation. */
void dtdb_mesh_transform(dtdb_mesh *mesh, size_t first, const double matrix[16]);

/* From y up and z south, to z up and y north. */
void dtdb_mesh_stand_up(dtdb_mesh *mesh);

/* Twice the triangle's area, as a vector along its normal. */
dt_vector dtdb_mesh_normal(const dtdb_mesh *mesh, const uint32_t triangle[3]);

/* A mesh within options->mesh_error_m of every post, with x and y counted from the south-west one.
 * The options' solids follow it.
 */
dt_status dtdb_triangulate(const dtdb_sink *sink, dtdb_mesh *mesh, dt_error *error);

/* Adds each solid that meets the extent, whole, counting from the extent's south-west corner. */
dt_status dtdb_mesh_add_solids(dtdb_mesh *mesh, const dtdb *db, dt_rect extent, dt_error *error);

/* Gives each post the height of the highest triangle over it, or leaves it void. */
dt_status dtdb_mesh_drop(const dtdb_source *source, const dtdb_mesh *mesh, dtdb_raster *raster,
                         dt_error *error);

/* The whole of a binary model's file, into an empty buffer. */
dt_status dtdb_mesh_load(const dtdb_source *source, dt_buffer *bytes, dt_error *error);

dtdb_recogniser dtdb_is_obj, dtdb_is_gltf, dtdb_is_openflight;
dtdb_reader dtdb_read_obj, dtdb_read_gltf, dtdb_read_openflight;
dtdb_writer dtdb_write_obj, dtdb_write_gltf, dtdb_write_glb;

#endif
