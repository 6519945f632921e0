/* Reading the faces of an OpenFlight model: its finest level of detail, in metres.
 *
 * A file is a run of big-endian records. A node's record is followed by those that qualify it, such
 * as a matrix, and then by its children between a push and a pop. Each face gets vertices of its
 * own, so that a node's matrix can be applied to all that was added since the node began. */
#include "dtdb/mesh/mesh.h"

#include <math.h>
#include <stdlib.h>

#define MAX_DEPTH 100 /* of nodes and files together */
#define MAX_FILES 65536
#define MAX_FILE_DEPTH 8

enum opcode {
    HEADER = 1,
    FACE = 5,
    PUSH = 10,
    POP = 11,
    PUSH_SUBFACE = 19, /* each of these three pushes has its pop next in number */
    PUSH_EXTENSION = 21,
    PUSH_ATTRIBUTE = 122,
    CONTINUATION = 23,
    MATRIX = 49,
    INSTANCE = 61,
    DEFINITION = 62,
    EXTERNAL = 63,
    PALETTE = 67,
    FIRST_VERTEX = 68,
    LAST_VERTEX = 71,
    VERTEX_LIST = 72,
    LEVEL_OF_DETAIL = 73,
    MESH = 84,
    POOL = 85,
    PRIMITIVE = 86,
    MORPH_LIST = 89
};

/* What the files of one model share. */
typedef struct model {
    dtdb_mesh mesh;
    unsigned files, file_depth;
    dt_error *error;
} model;

typedef struct definition {
    uint16_t number;
    dtdb_mesh mesh;
} definition;

typedef struct flight {
    model *model;
    const char *path;
    dt_buffer file;
    dt_reader rest;
    double unit_m;
    size_t palette;         /* its offset, or 0 */
    dt_buffer record, pool; /* with their continuations */
    dtdb_mesh *mesh;        /* where faces go: the model's, or a definition's */
    definition *definitions;
    size_t definition_count, definition_capacity;
} flight;

typedef struct node {
    uint16_t opcode; /* 0 for none */
    bool hidden, has_matrix;
    uint16_t number; /* of a definition */
    size_t first_vertex;
    double matrix[16];
} node;

bool dtdb_is_openflight(const dtdb_source *source)
{
    uint32_t length = dt_load_be16(source->head + 2), version = dt_load_be32(source->head + 12);
    return dt_load_be16(source->head) == HEADER && length >= 64 && length <= 1024 &&
           ((version >= 11 && version <= 16) || (version >= 1100 && version < 2000));
}

/* ---- Records ---- */

static dt_status fail_at(const flight *f, const char *what)
{
    return dt_fail(f->model->error, DT_DAMAGED, "%s, before byte %zu", what,
                   f->file.size - f->rest.left);
}

static dt_status next_record(flight *f, uint16_t *opcode)
{
    dt_buffer_clear(&f->record);
    *opcode = f->rest.left >= 4 ? dt_load_be16(f->rest.at) : 0;
    do {
        size_t length = f->rest.left >= 4 ? dt_load_be16(f->rest.at + 2) : 0;
        size_t skip = f->record.size ? 4 : 0;
        const uint8_t *bytes = length >= 4 ? dt_get(&f->rest, length) : NULL;
        if (!bytes)
            return fail_at(f, "cut short, or a record has no length");
        dt_put(&f->record, bytes + skip, length - skip);
    } while (f->rest.left >= 4 && dt_load_be16(f->rest.at) == CONTINUATION);
    return f->record.failed ? dt_fail_memory(f->model->error) : DT_OK;
}

/* From an offset in the record on. Old versions have shorter records, whose missing fields read 0.
 */
static dt_reader field_at(const dt_buffer *record, size_t offset)
{
    dt_reader reader = dt_reader_over(record->data, record->size);
    dt_get(&reader, offset);
    return reader;
}

static uint64_t field(const dt_buffer *record, size_t offset, size_t size)
{
    dt_reader reader = field_at(record, offset);
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | dt_get_u8(&reader);
    return value;
}

static dt_status add_vertex(flight *f, dt_reader at)
{
    dt_vector v;
    v.x = dt_get_f64(&at);
    v.y = dt_get_f64(&at);
    v.z = dt_get_f64(&at);
    return at.failed ? fail_at(f, "a face names a vertex that is not there")
                     : dtdb_mesh_add_vertex(f->mesh, v, f->model->error);
}

/* ---- Faces ---- */

/* The vertices from `first` on are one polygon. */
static dt_status add_polygon(flight *f, size_t first)
{
    uint32_t corners[DTDB_MAX_CORNERS];
    size_t count = f->mesh->vertex_count - first;
    for (size_t i = 0; i < count && i < DTDB_MAX_CORNERS; i++)
        corners[i] = (uint32_t)(first + i);
    return dtdb_mesh_add_face(f->mesh, corners, count, f->model->error);
}

static dt_status read_vertex_list(flight *f, size_t step)
{
    size_t first = f->mesh->vertex_count;
    for (size_t at = 4; at + step <= f->record.size; at += step) {
        size_t offset = f->palette + (size_t)field(&f->record, at, 4);
        uint64_t opcode = field(&f->file, offset, 2);
        if (f->palette == 0 || opcode < FIRST_VERTEX || opcode > LAST_VERTEX)
            return fail_at(f, "a face names a vertex that is not there");
        DT_TRY(add_vertex(f, field_at(&f->file, offset + 8)));
    }
    return add_polygon(f, first);
}

/* The bytes of each vertex in a pool, from its mask; 0 if they have no position. */
static size_t pool_stride(uint64_t mask)
{
    static const size_t sizes[] = {24, 4, 4, 12, 8, 8, 8, 8, 8, 8, 8, 8};
    size_t stride = 0;
    for (size_t bit = 0; bit < DT_COUNT(sizes); bit++)
        stride += mask >> (31 - bit) & 1 ? sizes[bit] : 0;
    return mask >> 31 ? stride : 0;
}

static dt_status read_primitive(flight *f)
{
    enum {
        STRIP = 1,
        FAN,
        QUAD_STRIP,
        POLYGON
    };
    uint64_t kind = field(&f->record, 4, 2), count = field(&f->record, 8, 4);
    size_t size = (size_t)field(&f->record, 6, 2), stride = pool_stride(field(&f->pool, 8, 4));
    if (kind < STRIP || kind > POLYGON || size < 1 || size > 4 || stride == 0 ||
        12 + count * size > f->record.size)
        return fail_at(f, "a mesh's primitive makes no sense");
    uint32_t first = (uint32_t)f->mesh->vertex_count;
    for (size_t i = 0; i < count; i++)
        DT_TRY(add_vertex(
            f, field_at(&f->pool, 12 + (size_t)field(&f->record, 12 + i * size, size) * stride)));
    if (kind == POLYGON)
        return add_polygon(f, first);
    for (uint32_t i = first + 2; i < first + count; i++) /* a strip of quads is one of triangles */
        DT_TRY(dtdb_mesh_add_face(f->mesh, (uint32_t[]){kind == FAN ? first : i - 2, i - 1, i}, 3,
                                  f->model->error));
    return DT_OK;
}

/* ---- Nodes that stand for other geometry ---- */

static dt_status read_file(model *m, const dtdb_source *source, dtdb_mesh *mesh, unsigned depth);

static void scale_from(dtdb_mesh *mesh, size_t first, double factor)
{
    dtdb_mesh_transform(mesh, first, (double[16]){[0] = factor, [5] = factor, [10] = factor});
}

/* A model that has been moved from another machine keeps its parts beside it. */
static dt_status open_external(const flight *f, char *name, char path[DT_PATH_BYTES],
                               dtdb_source *source)
{
    for (char *at = name; (at = strchr(at, '\\'));)
        *at = '/';
    DT_TRY(dt_path_beside(path, f->path, name, f->model->error));
    dt_status status = dtdb_source_open(source, path, f->model->error);
    if (status != DT_NOT_FOUND || !strchr(name, '/'))
        return status;
    DT_TRY(dt_path_beside(path, f->path, strrchr(name, '/') + 1, f->model->error));
    return dtdb_source_open(source, path, f->model->error);
}

static dt_status read_external(flight *f, unsigned depth)
{
    model *m = f->model;
    char name[201] = {0}, path[DT_PATH_BYTES];
    dt_reader text = field_at(&f->record, 4);
    for (size_t i = 0; i < sizeof name - 1; i++)
        name[i] = (char)dt_get_u8(&text);
    if (strchr(name, '<'))
        return dt_fail(m->error, DT_UNSUPPORTED,
                       "cannot read a reference to one node of a file, %s; flatten the model with "
                       "osgconv",
                       name);
    if (++m->files > MAX_FILES || m->file_depth == MAX_FILE_DEPTH)
        return dt_fail(m->error, DT_FULL,
                       "its files refer to each other in a circle, or are too many");

    dtdb_source source;
    DT_TRY(open_external(f, name, path, &source));
    size_t first = f->mesh->vertex_count;
    m->file_depth++;
    dt_status status = read_file(m, &source, f->mesh, depth + 1);
    m->file_depth--;
    dtdb_source_close(&source);
    if (status != DT_OK)
        dt_error_prefix(m->error, "%s: ", name);
    scale_from(f->mesh, first, 1 / f->unit_m);
    return status;
}

static dt_status read_instance(flight *f)
{
    const dtdb_mesh *from = NULL;
    for (size_t i = 0; i < f->definition_count; i++)
        if (f->definitions[i].number == field(&f->record, 6, 2))
            from = &f->definitions[i].mesh;
    if (!from)
        return fail_at(f, "an instance has no definition");
    uint32_t first = (uint32_t)f->mesh->vertex_count;
    for (size_t i = 0; i < from->vertex_count; i++)
        DT_TRY(dtdb_mesh_add_vertex(f->mesh, from->vertices[i], f->model->error));
    for (size_t i = 0; i < from->triangle_count; i++) {
        const uint32_t *t = from->triangles[i];
        DT_TRY(dtdb_mesh_add_face(f->mesh, (uint32_t[]){first + t[0], first + t[1], first + t[2]},
                                  3, f->model->error));
    }
    return DT_OK;
}

/* ---- The tree ---- */

static bool is_node(uint16_t opcode)
{
    static const uint8_t others[] = {2,   4,   14,  55,  87,  91,  95,  96, 98,
                                     100, 101, 111, 115, 126, 127, 130, 131};
    return opcode == FACE || opcode == MESH || opcode == LEVEL_OF_DETAIL ||
           (opcode >= INSTANCE && opcode <= EXTERNAL) ||
           (opcode < 256 && memchr(others, opcode, sizeof others));
}

static dt_status begin_node(flight *f, uint16_t opcode, const node *parent, node *n, unsigned depth)
{
    *n = (node){opcode, parent->hidden, .first_vertex = f->mesh->vertex_count};
    if (opcode == FACE || opcode == MESH) {
        size_t shift = opcode == MESH ? 4 : 0;
        bool solid = field(&f->record, 18 + shift, 1) <= 1 || field(&f->record, 18 + shift, 1) == 4;
        n->hidden |= !solid || field(&f->record, 44 + shift, 4) & 0x04000000;
    } else if (opcode == LEVEL_OF_DETAIL) {
        n->hidden |= dt_bits_double(field(&f->record, 24, 8)) > 0; /* not drawn from close by */
    } else if (opcode == DEFINITION) {
        n->number = (uint16_t)field(&f->record, 6, 2);
        n->hidden = false;
    } else if (opcode == EXTERNAL && !n->hidden) {
        return read_external(f, depth);
    } else if (opcode == INSTANCE && !n->hidden) {
        return read_instance(f);
    }
    return DT_OK;
}

static void end_node(flight *f, node *n)
{
    if (n->has_matrix)
        dtdb_mesh_transform(f->mesh, n->first_vertex, n->matrix);
    n->has_matrix = false;
}

static dt_status skip_to_pop(flight *f, uint16_t push)
{
    for (size_t open = 1; open > 0;) {
        uint16_t opcode;
        DT_TRY(next_record(f, &opcode));
        open = open + (opcode == push) - (opcode == push + 1);
    }
    return DT_OK;
}

static dt_status read_children(flight *f, const node *parent, unsigned depth);

/* A definition's faces are drawn only where an instance names it. */
static dt_status read_definition(flight *f, const node *n, unsigned depth)
{
    definition made = {.number = n->number};
    dtdb_mesh *outer = f->mesh;
    f->mesh = &made.mesh;
    dt_status status = read_children(f, n, depth);
    f->mesh = outer;
    definition *all = dt_array_grow(f->definitions, &f->definition_capacity,
                                    f->definition_count + 1, sizeof *all);
    if (!all) {
        dtdb_mesh_free(&made.mesh);
        return dt_fail_memory(f->model->error);
    }
    f->definitions = all;
    all[f->definition_count++] = made;
    return status;
}

/* A record that is no node. `n` is the node before it, at its own level. */
static dt_status read_other(flight *f, uint16_t opcode, const node *parent, node *n, unsigned depth)
{
    bool drawn = !parent->hidden;
    switch (opcode) {
    case PUSH:
        return n->opcode == DEFINITION ? read_definition(f, n, depth + 1)
                                       : read_children(f, n, depth + 1);
    case PUSH_SUBFACE:
    case PUSH_EXTENSION:
    case PUSH_ATTRIBUTE:
        return skip_to_pop(f, opcode);
    case PALETTE:
        f->palette = f->file.size - f->rest.left - f->record.size;
        return DT_OK;
    case MATRIX:
        for (size_t i = 0; i < 16; i++)
            n->matrix[i] = dt_bits_float((uint32_t)field(&f->record, 4 + 4 * i, 4));
        n->has_matrix = true;
        return DT_OK;
    case POOL:
        dt_buffer_clear(&f->pool);
        dt_put(&f->pool, f->record.data, f->record.size);
        return f->pool.failed ? dt_fail_memory(f->model->error) : DT_OK;
    case VERTEX_LIST:
    case MORPH_LIST:
        return drawn && parent->opcode == FACE ? read_vertex_list(f, opcode == MORPH_LIST ? 8 : 4)
                                               : DT_OK;
    case PRIMITIVE:
        return drawn && parent->opcode == MESH ? read_primitive(f) : DT_OK;
    default:
        return DT_OK;
    }
}

/* Up to the pop that ends them; or, for the header's own level, the end of the file. */
static dt_status read_children(flight *f, const node *parent, unsigned depth)
{
    if (depth > MAX_DEPTH)
        return fail_at(f, "its nodes nest too deep");
    node n = {.hidden = parent->hidden, .first_vertex = f->mesh->vertex_count};
    while (f->rest.left > 0 || parent->opcode != HEADER) {
        uint16_t opcode;
        DT_TRY(next_record(f, &opcode));
        if (opcode == POP && parent->opcode != HEADER)
            break;
        if (is_node(opcode)) {
            end_node(f, &n);
            DT_TRY(begin_node(f, opcode, parent, &n, depth));
        } else {
            DT_TRY(read_other(f, opcode, parent, &n, depth));
        }
    }
    end_node(f, &n);
    return DT_OK;
}

/* ---- Files ---- */

static dt_status read_header(flight *f)
{
    static const double units_m[] = {[0] = 1, [1] = 1000, [4] = 0.3048, [5] = 0.0254, [8] = 1852};
    uint16_t opcode;
    DT_TRY(next_record(f, &opcode));
    uint64_t version = field(&f->record, 12, 4), unit = field(&f->record, 62, 1);
    uint64_t projection = field(&f->record, 92, 4);
    if (version < 14 || (version >= 1100 && version < 1400))
        return dt_fail(f->model->error, DT_UNSUPPORTED,
                       "cannot read OpenFlight before version 14; save it again with osgconv");
    if (projection == 5 || projection == 6)
        return dt_fail(f->model->error, DT_UNSUPPORTED,
                       "cannot read a %s model; build it in UTM or on a flat earth",
                       projection == 5 ? "geodetic" : "geocentric");
    f->unit_m = unit < DT_COUNT(units_m) ? units_m[unit] : 0;
    return f->unit_m > 0 ? DT_OK : fail_at(f, "its unit of length is unknown");
}

static dt_status read_model(flight *f, const dtdb_source *source, unsigned depth)
{
    if (!dtdb_is_openflight(source))
        return dt_fail(f->model->error, DT_UNSUPPORTED, "it is not OpenFlight");
    DT_TRY(dtdb_mesh_load(source, &f->file, f->model->error));
    f->rest = dt_reader_over(f->file.data, f->file.size);
    size_t first = f->mesh->vertex_count;
    DT_TRY(read_header(f));
    DT_TRY(read_children(f, &(node){.opcode = HEADER}, depth));
    scale_from(f->mesh, first, f->unit_m);
    return DT_OK;
}

static dt_status read_file(model *m, const dtdb_source *source, dtdb_mesh *mesh, unsigned depth)
{
    flight f = {.model = m, .path = source->path, .mesh = mesh};
    dt_status status = read_model(&f, source, depth);
    for (size_t i = 0; i < f.definition_count; i++)
        dtdb_mesh_free(&f.definitions[i].mesh);
    free(f.definitions);
    dt_buffer_free(&f.file);
    dt_buffer_free(&f.record);
    dt_buffer_free(&f.pool);
    return status;
}

dt_status dtdb_read_openflight(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    model m = {.error = error};
    dt_status status = read_file(&m, source, &m.mesh, 0);
    source->is_in_metres = true;
    raster->z_unit_m = 1;
    if (status == DT_OK)
        status = dtdb_mesh_drop(source, &m.mesh, raster, error);
    dtdb_mesh_free(&m.mesh);
    return status;
}
