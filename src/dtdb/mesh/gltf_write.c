/* Writing glTF. Floats cannot hold map coordinates, so the vertices count from the south-west post,
 * and the node's translation puts that in its place. */
#include "dtdb/formats/crs.h"
#include "dtdb/mesh/gltf.h"
#include "util/json_writer.h"

#include <math.h>
#include <stdlib.h>

/* The arrays of the one buffer, in order. Each has a view and an accessor of its number. */
enum {
    POSITIONS,
    NORMALS,
    TEXTURES,
    INDICES,
    ARRAYS
};

/* The ground and the solids are two primitives over the same vertices. */
#define PRIMITIVE(indices, material)                                                               \
    "{\"attributes\":{\"POSITION\":0,\"NORMAL\":1,\"TEXCOORD_0\":2},\"indices\":" #indices         \
    ",\"material\":" #material "}"
#define GROUND PRIMITIVE(3, 0)
#define SOLIDS PRIMITIVE(4, 1)
#define MATERIAL(name, colour)                                                                     \
    "{\"name\":\"" name "\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[" colour                \
    ",1],\"metallicFactor\":0}}"
#define EARTH MATERIAL("ground", "0.42,0.36,0.26")
#define MASONRY MATERIAL("solids", "0.62,0.6,0.57")

typedef struct model {
    const dtdb_raster *raster;
    dtdb_mesh mesh;
    dt_buffer bytes;
    size_t starts[ARRAYS + 1];
    double low[3], high[3]; /* of the positions, as floats */
    dt_json_writer json;
} model;

/* ---- The buffer ---- */

static void put_floats(model *m, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dt_put_le(&m->bytes, dt_float_bits((float)values[i]), 4);
}

static void put_positions(model *m)
{
    for (size_t i = 0; i < m->mesh.vertex_count; i++) {
        dt_vector v = m->mesh.vertices[i];
        double position[3] = {(float)v.x, (float)v.z, (float)(0 - v.y)};
        put_floats(m, position, 3);
        for (int k = 0; k < 3; k++) {
            m->low[k] = i == 0 || position[k] < m->low[k] ? position[k] : m->low[k];
            m->high[k] = i == 0 || position[k] > m->high[k] ? position[k] : m->high[k];
        }
    }
}

/* Weighted by area, so that the rim of a crater does not shade the wide, flat triangles by it. */
static void put_normals(model *m)
{
    dt_vector *sums = calloc(m->mesh.vertex_count, sizeof *sums);
    m->bytes.failed |= !sums;
    for (size_t i = 0; sums && i < m->mesh.triangle_count; i++) {
        dt_vector n = dtdb_mesh_normal(&m->mesh, m->mesh.triangles[i]);
        for (int k = 0; k < 3; k++) {
            dt_vector *sum = &sums[m->mesh.triangles[i][k]];
            *sum = (dt_vector){sum->x + n.x, sum->y + n.y, sum->z + n.z};
        }
    }
    for (size_t i = 0; sums && i < m->mesh.vertex_count; i++) {
        dt_vector n = sums[i];
        double length = sqrt(n.x * n.x + n.y * n.y + n.z * n.z);
        put_floats(m, (double[]){n.x / length, n.z / length, -n.y / length}, 3);
    }
    free(sums);
}

/* A picture of the terrain, north up, drapes over it once. */
static void put_textures(model *m)
{
    double width = (m->raster->columns - 1) * m->raster->spacing_x;
    double height = (m->raster->rows - 1) * m->raster->spacing_y;
    for (size_t i = 0; i < m->mesh.vertex_count; i++)
        put_floats(m, (double[]){m->mesh.vertices[i].x / width, 1 - m->mesh.vertices[i].y / height},
                   2);
}

static void put_indices(model *m)
{
    for (size_t i = 0; i < m->mesh.triangle_count; i++)
        for (int k = 0; k < 3; k++)
            dt_put_le(&m->bytes, m->mesh.triangles[i][k], 4);
}

static void fill_buffer(model *m)
{
    static void (*const fill[ARRAYS])(model *) = {put_positions, put_normals, put_textures,
                                                  put_indices};
    for (int array = 0; array < ARRAYS; array++) {
        fill[array](m);
        m->starts[array + 1] = m->bytes.size;
    }
}

/* ---- The description ---- */

static void put_numbers(dt_json_writer *json, const char *name, const double *values, size_t count)
{
    dt_json_begin_array(json, name);
    for (size_t i = 0; i < count; i++)
        dt_json_put_real(json, NULL, values[i]);
    dt_json_end_array(json);
}

static void describe_asset(model *m)
{
    dt_json_writer *json = &m->json;
    const dt_placement *p = &m->raster->placement;
    dt_json_begin_object(json, "asset");
    dt_json_put_text(json, "version", "2.0");
    dt_json_put_text(json, "generator", "Dynamic Terrain " DT_VERSION);
    dt_json_begin_object(json, "extras");
    dt_json_begin_object(json, GLTF_OURS);
    dt_json_put_count(json, "format", DTDB_MESH_FORMAT);
    dt_json_put_real(json, "error_m", m->mesh.error_m);
    put_numbers(json, "spacing_m", (double[]){m->mesh.spacing.x, m->mesh.spacing.y}, 2);
    if (dtdb_crs_code(m->raster) > 0)
        dt_json_put_count(json, "epsg", (uint64_t)dtdb_crs_code(m->raster));
    if (dt_placement_is_set(p))
        put_numbers(
            json, "transverse_mercator",
            (double[]){p->origin.lat, p->origin.lon, p->at.x, p->at.y, p->scale, p->geoid_offset_m},
            6);
    dt_json_end_object(json);
    dt_json_end_object(json);
    dt_json_end_object(json);
}

static void describe_scene(model *m)
{
    dt_json_writer *json = &m->json;
    dt_point origin = m->raster->south_west;
    dt_json_put_count(json, "scene", 0);
    dt_json_put_raw(json, "scenes", "[{\"nodes\":[0]}]");
    dt_json_begin_array(json, "nodes");
    dt_json_begin_object(json, NULL);
    dt_json_put_text(json, "name", "terrain");
    dt_json_put_count(json, "mesh", 0);
    put_numbers(json, "translation", (double[]){origin.x, 0, 0 - origin.y}, 3);
    dt_json_end_object(json);
    dt_json_end_array(json);
    bool has_solids = m->mesh.solid_triangles > 0;
    dt_json_put_raw(json, "meshes",
                    has_solids ? "[{\"primitives\":[" GROUND "," SOLIDS "]}]"
                               : "[{\"primitives\":[" GROUND "]}]");
    dt_json_put_raw(json, "materials", has_solids ? "[" EARTH "," MASONRY "]" : "[" EARTH "]");
}

static void describe_arrays(model *m)
{
    static const char *const types[ARRAYS] = {"VEC3", "VEC3", "VEC2", "SCALAR"};
    dt_json_writer *json = &m->json;
    size_t of_solids = 3 * m->mesh.solid_triangles,
           of_ground = 3 * m->mesh.triangle_count - of_solids;
    dt_json_begin_array(json, "accessors");
    for (unsigned accessor = 0; accessor < ARRAYS + (of_solids > 0); accessor++) {
        unsigned array = accessor < ARRAYS ? accessor : INDICES;
        dt_json_begin_object(json, NULL);
        if (accessor == ARRAYS)
            dt_json_put_count(json, "byteOffset", of_ground * sizeof(uint32_t));
        dt_json_put_count(json, "bufferView", array);
        dt_json_put_count(json, "componentType", array == INDICES ? GLTF_INT : GLTF_FLOAT);
        dt_json_put_count(json, "count",
                          accessor == ARRAYS ? of_solids
                          : array == INDICES ? of_ground
                                             : m->mesh.vertex_count);
        dt_json_put_text(json, "type", types[array]);
        if (array == POSITIONS) {
            put_numbers(json, "min", m->low, 3);
            put_numbers(json, "max", m->high, 3);
        }
        dt_json_end_object(json);
    }
    dt_json_end_array(json);

    dt_json_begin_array(json, "bufferViews");
    for (unsigned array = 0; array < ARRAYS; array++) {
        dt_json_begin_object(json, NULL);
        dt_json_put_count(json, "buffer", 0);
        dt_json_put_count(json, "byteOffset", m->starts[array]);
        dt_json_put_count(json, "byteLength", m->starts[array + 1] - m->starts[array]);
        dt_json_put_count(json, "target", array == INDICES ? 34963 : 34962);
        dt_json_end_object(json);
    }
    dt_json_end_array(json);
}

/* It stops within the buffer's object, which the two forms end differently. */
static void describe(model *m)
{
    dt_json_begin_object(&m->json, NULL);
    describe_asset(m);
    describe_scene(m);
    describe_arrays(m);
    dt_json_begin_array(&m->json, "buffers");
    dt_json_begin_object(&m->json, NULL);
    dt_json_put_count(&m->json, "byteLength", m->bytes.size);
}

/* ---- The two forms ---- */

static void write_as_text(const model *m, FILE *stream)
{
    fprintf(stream, "%s,\"uri\":\"data:application/octet-stream;base64,",
            (char *)m->json.text.data);
    for (size_t at = 0; at < m->bytes.size; at += 3) {
        size_t count = m->bytes.size - at < 3 ? m->bytes.size - at : 3;
        uint8_t group[4] = {0};
        memcpy(group, m->bytes.data + at, count);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(i <= count ? GLTF_BASE64[dt_load_be32(group) >> (26 - 6 * i) & 63] : '=',
                          stream);
    }
    fputs("\"}]}\n", stream);
}

static void write_word(FILE *stream, size_t value)
{
    uint8_t bytes[4];
    dt_store_le(bytes, value, sizeof bytes);
    fwrite(bytes, sizeof bytes, 1, stream);
}

static void write_as_binary(const model *m, FILE *stream)
{
    size_t json_size = (m->json.text.size + strlen("}]}") + 3) / 4 * 4;
    write_word(stream, GLB_MAGIC);
    write_word(stream, 2);
    write_word(stream, 12 + 8 + json_size + 8 + m->bytes.size);
    write_word(stream, json_size);
    write_word(stream, GLB_JSON);
    fprintf(stream, "%s%-*s", (char *)m->json.text.data, (int)(json_size - m->json.text.size),
            "}]}");
    write_word(stream, m->bytes.size);
    write_word(stream, GLB_BINARY);
    fwrite(m->bytes.data, m->bytes.size, 1, stream);
}

static dt_status write_model(const dtdb_sink *sink, void (*write)(const model *, FILE *),
                             dt_error *error)
{
    model m = {.raster = sink->raster};
    DT_TRY(dtdb_triangulate(sink, &m.mesh, error));
    fill_buffer(&m);
    describe(&m);
    bool failed = m.bytes.failed || m.json.text.failed;
    if (!failed)
        write(&m, sink->stream);
    dtdb_mesh_free(&m.mesh);
    dt_buffer_free(&m.bytes);
    dt_buffer_free(&m.json.text);
    return failed ? dt_fail_memory(error) : DT_OK;
}

dt_status dtdb_write_gltf(const dtdb_sink *sink, dt_error *error)
{
    return write_model(sink, write_as_text, error);
}

dt_status dtdb_write_glb(const dtdb_sink *sink, dt_error *error)
{
    return write_model(sink, write_as_binary, error);
}
