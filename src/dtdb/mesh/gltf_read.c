/* Reading the triangles of a glTF 2.0 scene, in its text or binary form. */
#include "dtdb/formats/crs.h"
#include "dtdb/mesh/gltf.h"
#include "util/json_reader.h"

#include <stdlib.h>

#define MAX_BUFFERS 64
#define MAX_DEPTH 64
#define TRIANGLES 4 /* a primitive's mode; strips and fans are the next two */

typedef struct scene {
    dtdb_source *source;
    dt_error *error;
    dt_buffer file;
    dt_reader binary_chunk;
    dt_json_document json;
    dt_buffer buffers[MAX_BUFFERS]; /* each is loaded when it is first needed */
    size_t visits_left;             /* nodes form trees, so none is visited twice */
    dtdb_mesh mesh;
} scene;

bool dtdb_is_gltf(const dtdb_source *source)
{
    static const char *const members[] = {"\"asset\"", "\"accessors\"", "\"bufferViews\"",
                                          "\"scenes\""};
    const char *text = source->text + strspn(source->text, " \t\r\n");
    for (size_t i = 0; i < DT_COUNT(members) && *text == '{'; i++)
        if (strstr(text, members[i]))
            return true;
    return dt_load_le32(source->head) == GLB_MAGIC;
}

/* ---- Members ---- */

#define NOT_A_COUNT ((uint64_t)1 << 32)

static uint64_t count_in(const dt_json *value, uint64_t otherwise)
{
    double number = dt_json_number(value, -1);
    if (!value)
        return otherwise;
    return number >= 0 && number < (double)NOT_A_COUNT ? (uint64_t)number : NOT_A_COUNT;
}

static uint64_t count_of(const dt_json *object, const char *name, uint64_t otherwise)
{
    return count_in(dt_json_member(object, name), otherwise);
}

static dt_status look_up(const scene *s, const char *list, uint64_t index, const dt_json **item)
{
    *item = dt_json_first(dt_json_member(s->json.root, list));
    for (; *item && index > 0; index--)
        *item = (*item)->next;
    if (!*item)
        return dt_fail(s->error, DT_DAMAGED, "it refers to one of its %s that is not there", list);
    return DT_OK;
}

/* Leaves the values as they are where the array has none. */
static void numbers_of(const dt_json *object, const char *name, double *values, size_t count)
{
    const dt_json *item = dt_json_first(dt_json_member(object, name));
    for (size_t i = 0; item && i < count; i++, item = item->next)
        values[i] = dt_json_number(item, values[i]);
}

/* ---- Buffers and accessors ---- */

static dt_status decode_base64(const scene *s, const char *text, dt_buffer *bytes)
{
    uint8_t digits[256] = {0}; /* one more than each one's value */
    for (uint8_t i = 0; i < 64; i++)
        digits[(uint8_t)GLTF_BASE64[i]] = i + 1;
    uint32_t bits = 0;
    for (unsigned held = 0; *text && *text != '='; text++) {
        if (digits[(uint8_t)*text] == 0)
            return dt_fail(s->error, DT_DAMAGED, "a buffer is not in base 64");
        bits = bits << 6 | (digits[(uint8_t)*text] - 1U);
        held += 6;
        if (held >= 8) {
            held -= 8;
            dt_put_u8(bytes, (uint8_t)(bits >> held));
        }
    }
    return bytes->failed ? dt_fail_memory(s->error) : DT_OK;
}

/* The name is a URI, with %20 for a space. */
static dt_status load_beside(const scene *s, const char *uri, dt_buffer *bytes)
{
    char name[DT_PATH_BYTES], path[DT_PATH_BYTES];
    size_t length = 0;
    for (; *uri && length + 1 < sizeof name; uri++) {
        bool escaped = *uri == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2;
        name[length++] = (char)(escaped ? strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri);
        uri += escaped ? 2 : 0;
    }
    name[length] = '\0';
    DT_TRY(dt_path_beside(path, s->source->path, name, s->error));
    dtdb_source file;
    DT_TRY(dtdb_source_open(&file, path, s->error));
    dt_status status = dtdb_mesh_load(&file, bytes, s->error);
    dtdb_source_close(&file);
    return status;
}

static dt_status open_buffer(scene *s, uint64_t index, dt_reader *bytes)
{
    const dt_json *buffer;
    DT_TRY(look_up(s, "buffers", index, &buffer));
    if (index >= MAX_BUFFERS)
        return dt_fail(s->error, DT_FULL, "it has more than %d buffers; save it as .glb",
                       MAX_BUFFERS);
    const char *uri = dt_json_text(dt_json_member(buffer, "uri"), NULL);
    dt_buffer *loaded = &s->buffers[index];
    if (uri && !loaded->data) {
        const char *data = strncmp(uri, "data:", 5) == 0 ? strchr(uri, ',') : NULL;
        DT_TRY(data ? decode_base64(s, data + 1, loaded) : load_beside(s, uri, loaded));
    }
    *bytes = uri ? dt_reader_over(loaded->data, loaded->size) : s->binary_chunk;
    return DT_OK;
}

typedef struct accessor {
    const uint8_t *first;
    uint64_t count, stride, type;
} accessor;

static dt_status open_accessor(scene *s, uint64_t index, unsigned components, accessor *a)
{
    const dt_json *json, *view;
    DT_TRY(look_up(s, "accessors", index, &json));
    if (dt_json_member(json, "sparse"))
        return dt_fail(s->error, DT_UNSUPPORTED, "cannot read a sparse accessor; export it as OBJ");
    DT_TRY(look_up(s, "bufferViews", count_of(json, "bufferView", NOT_A_COUNT), &view));
    dt_reader bytes;
    DT_TRY(open_buffer(s, count_of(view, "buffer", NOT_A_COUNT), &bytes));

    a->type = count_of(json, "componentType", 0);
    a->count = count_of(json, "count", 0);
    uint64_t size = components * (a->type == GLTF_BYTE ? 1ULL : a->type == GLTF_SHORT ? 2 : 4);
    a->stride = count_of(view, "byteStride", size);
    uint64_t start = count_of(view, "byteOffset", 0) + count_of(json, "byteOffset", 0);
    if (a->count == 0 || a->stride < size || a->stride > 252 || !bytes.at ||
        start + (a->count - 1) * a->stride + size > bytes.left)
        return dt_fail(s->error, DT_DAMAGED,
                       "cut short: an accessor claims more than its buffer holds");
    a->first = bytes.at + start;
    return DT_OK;
}

/* ---- The scene ---- */

static dt_status add_positions(scene *s, uint64_t index)
{
    accessor a;
    DT_TRY(open_accessor(s, index, 3, &a));
    if (a.type != GLTF_FLOAT)
        return dt_fail(s->error, DT_DAMAGED, "its positions are not floats");
    for (const uint8_t *at = a.first; a.count > 0; at += --a.count ? a.stride : 0) {
        dt_vector v = {dt_bits_float(dt_load_le32(at)), dt_bits_float(dt_load_le32(at + 4)),
                       dt_bits_float(dt_load_le32(at + 8))};
        DT_TRY(dtdb_mesh_add_vertex(&s->mesh, v, s->error));
    }
    return DT_OK;
}

static uint64_t index_at(const accessor *indices, uint64_t i)
{
    if (!indices->first)
        return i;
    const uint8_t *at = indices->first + i * indices->stride;
    return indices->type == GLTF_BYTE    ? *at
           : indices->type == GLTF_SHORT ? dt_load_le16(at)
                                         : dt_load_le32(at);
}

static dt_status add_primitive(scene *s, const dt_json *primitive)
{
    uint64_t mode = count_of(primitive, "mode", TRIANGLES), first = s->mesh.vertex_count;
    if (mode < TRIANGLES)
        return DT_OK;
    DT_TRY(add_positions(
        s, count_of(dt_json_member(primitive, "attributes"), "POSITION", NOT_A_COUNT)));
    accessor indices = {.count = s->mesh.vertex_count - first};
    if (dt_json_member(primitive, "indices"))
        DT_TRY(open_accessor(s, count_of(primitive, "indices", 0), 1, &indices));
    for (uint64_t i = 2; i < indices.count; i += mode == TRIANGLES ? 3 : 1) {
        uint32_t corners[3];
        for (uint64_t k = 0; k < 3; k++) {
            uint64_t vertex =
                first + index_at(&indices, mode == TRIANGLES + 2 && k == 0 ? 0 : i - 2 + k);
            corners[k] = vertex < UINT32_MAX ? (uint32_t)vertex : UINT32_MAX;
        }
        DT_TRY(dtdb_mesh_add_face(&s->mesh, corners, 3, s->error));
    }
    return DT_OK;
}

/* A node has a matrix, or a scale, then a turn by a unit quaternion, then a translation. */
static void matrix_of(const dt_json *node, double m[16])
{
    double scale[3] = {1, 1, 1}, q[4] = {0, 0, 0, 1};
    numbers_of(node, "scale", scale, 3);
    numbers_of(node, "rotation", q, 4);
    memset(m, 0, 16 * sizeof *m);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        m[4 * i + i] = scale[i] * (1 - 2 * (q[j] * q[j] + q[k] * q[k]));
        m[4 * i + j] = scale[i] * 2 * (q[i] * q[j] + q[k] * q[3]);
        m[4 * i + k] = scale[i] * 2 * (q[i] * q[k] - q[j] * q[3]);
    }
    numbers_of(node, "translation", m + 12, 3);
    numbers_of(node, "matrix", m, 16);
}

static dt_status add_nodes(scene *s, const dt_json *numbers, unsigned depth)
{
    DT_JSON_EACH (number, numbers) {
        const dt_json *node, *mesh = NULL;
        DT_TRY(look_up(s, "nodes", count_in(number, 0), &node));
        if (depth == MAX_DEPTH || s->visits_left-- == 0)
            return dt_fail(s->error, DT_DAMAGED, "its nodes run in a circle, or nest too deep");
        size_t first = s->mesh.vertex_count;
        if (dt_json_member(node, "mesh"))
            DT_TRY(look_up(s, "meshes", count_of(node, "mesh", 0), &mesh));
        DT_JSON_EACH (primitive, dt_json_member(mesh, "primitives"))
            DT_TRY(add_primitive(s, primitive));
        DT_TRY(add_nodes(s, dt_json_member(node, "children"), depth + 1));
        double matrix[16];
        matrix_of(node, matrix);
        dtdb_mesh_transform(&s->mesh, first, matrix);
    }
    return DT_OK;
}

/* ---- The file ---- */

static dt_reader take_chunk(dt_reader *file, uint32_t type)
{
    const uint8_t *head = dt_get(file, 8);
    const uint8_t *bytes =
        head && dt_load_le32(head + 4) == type ? dt_get(file, dt_load_le32(head)) : NULL;
    return dt_reader_over(bytes, bytes ? dt_load_le32(head) : 0);
}

static dt_status parse(scene *s)
{
    DT_TRY(dtdb_mesh_load(s->source, &s->file, s->error));
    dt_reader text = dt_reader_over(s->file.data, s->file.size);
    if (dt_load_le32(s->source->head) == GLB_MAGIC) {
        dt_reader file = text;
        dt_get(&file, 12);
        text = take_chunk(&file, GLB_JSON);
        s->binary_chunk = take_chunk(&file, GLB_BINARY);
        if (!text.at)
            return dt_fail(s->error, DT_DAMAGED, "cut short, or not of glTF 2.0");
    }
    DT_TRY(dt_json_parse(&s->json, (const char *)text.at, text.left, "its JSON", s->error));

    const dt_json *root = s->json.root;
    const char *version =
        dt_json_text(dt_json_member(dt_json_member(root, "asset"), "version"), "");
    if (strncmp(version, "2.", 2) != 0)
        return dt_fail(s->error, DT_UNSUPPORTED, "it is not glTF 2; export it as that, or as OBJ");
    DT_JSON_EACH (extension, dt_json_member(root, "extensionsRequired")) {
        const char *name = dt_json_text(extension, "");
        if (!strstr(name, "_texture_") && !strstr(name, "_materials_"))
            return dt_fail(s->error, DT_UNSUPPORTED,
                           "cannot read %.60s; export it without compression, or as OBJ", name);
    }
    return DT_OK;
}

static dt_status take_our_facts(scene *s, dtdb_raster *raster)
{
    const dt_json *extras = dt_json_member(dt_json_member(s->json.root, "asset"), "extras");
    const dt_json *ours = dt_json_member(extras, GLTF_OURS);
    if (count_of(ours, "format", DTDB_MESH_FORMAT) != DTDB_MESH_FORMAT)
        return dt_fail(s->error, DT_UNSUPPORTED, "it is a mesh of a later release's format");
    double spacing[2] = {0}, grid[6] = {0};
    numbers_of(ours, "spacing_m", spacing, 2);
    numbers_of(ours, "transverse_mercator", grid, 6);
    s->mesh.spacing = (dt_point){spacing[0], spacing[1]};
    dt_placement placement = {{grid[0], grid[1]}, {grid[2], grid[3]}, grid[4], grid[5]};
    if (dtdb_placement_is_sound(&placement))
        raster->placement = placement;
    raster->epsg = (int32_t)(count_of(ours, "epsg", 0) & INT32_MAX);
    raster->xy_unit_m = raster->z_unit_m = 1;
    return DT_OK;
}

static dt_status read_scene(scene *s, dtdb_raster *raster)
{
    DT_TRY(parse(s));
    DT_TRY(take_our_facts(s, raster));
    const dt_json *chosen, *nodes = dt_json_member(s->json.root, "nodes");
    DT_TRY(look_up(s, "scenes", count_of(s->json.root, "scene", 0), &chosen));
    s->visits_left = nodes ? nodes->count : 0;
    DT_TRY(add_nodes(s, dt_json_member(chosen, "nodes"), 0));
    dtdb_mesh_stand_up(&s->mesh);
    return dtdb_mesh_drop(s->source, &s->mesh, raster, s->error);
}

dt_status dtdb_read_gltf(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    scene s = {.source = source, .error = error};
    dt_status status = read_scene(&s, raster);
    for (size_t i = 0; i < MAX_BUFFERS; i++)
        dt_buffer_free(&s.buffers[i]);
    dt_buffer_free(&s.file);
    dt_json_free(&s.json);
    dtdb_mesh_free(&s.mesh);
    return status;
}
