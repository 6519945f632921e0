/* Wavefront OBJ. We write the terrain's own coordinates, with z up. The format does not say which
 * way is up, so on reading that is judged from the faces. */
#include "dtdb/formats/text_grid.h"
#include "dtdb/mesh/mesh.h"
#include "util/lines.h"

#include <math.h>

#define SIGNATURE "# Dynamic Terrain mesh, format "
#define SPACING "# post spacing "

/* ---- Writing ---- */

dt_status dtdb_write_obj(const dtdb_sink *sink, dt_error *error)
{
    dtdb_mesh mesh;
    DT_TRY(dtdb_triangulate(sink, &mesh, error));
    char x[DT_NUMBER_BYTES], y[DT_NUMBER_BYTES];
    fprintf(sink->stream, SIGNATURE "%d\n# x east, y north, z up, in metres\n", DTDB_MESH_FORMAT);
    fprintf(sink->stream, SPACING "%s %s\n", dt_format_real(x, mesh.spacing.x),
            dt_format_real(y, mesh.spacing.y));
    fprintf(sink->stream, "# within %g m of every post\no terrain\n", mesh.error_m);
    dt_point origin = sink->raster->south_west;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        dt_vector v = mesh.vertices[i];
        fprintf(sink->stream, "v %s %s ", dtdb_text_coordinate(x, origin.x + v.x),
                dtdb_text_coordinate(y, origin.y + v.y));
        dtdb_text_write(sink->stream, (float)v.z, '\n');
    }
    for (size_t i = 0; i < mesh.triangle_count; i++) {
        const uint32_t *t = mesh.triangles[i];
        if (i + mesh.solid_triangles == mesh.triangle_count)
            fputs("o solids\n", sink->stream);
        fprintf(sink->stream, "f %u %u %u\n", t[0] + 1, t[1] + 1, t[2] + 1);
    }
    dtdb_mesh_free(&mesh);
    return DT_OK;
}

/* ---- Reading ---- */

bool dtdb_is_obj(const dtdb_source *source)
{
    static const char *const statements[] = {"v", "vt", "vn", "o", "g", "s", "mtllib", "usemtl"};
    char word[32];
    dtdb_text_first_word(source, word);
    for (size_t i = 0; i < DT_COUNT(statements); i++)
        if (strcmp(word, statements[i]) == 0)
            return true;
    return false;
}

typedef struct obj_reading {
    dtdb_mesh mesh;
    uint32_t corners[DTDB_MAX_CORNERS + 1];
} obj_reading;

static dt_status read_vertex(obj_reading *r, char *rest, dt_error *error)
{
    double numbers[3];
    for (int i = 0; i < 3; i++) { /* a weight or a colour may follow */
        const char *word = dt_next_word(&rest);
        if (!word || !dtdb_text_number(word, strlen(word), &numbers[i]))
            return dt_fail(error, DT_DAMAGED, "a vertex needs three numbers");
    }
    return dtdb_mesh_add_vertex(&r->mesh, (dt_vector){numbers[0], numbers[1], numbers[2]}, error);
}

/* Corners count from 1, or back from -1; a texture and a normal may follow each, after slashes. */
static dt_status read_face(obj_reading *r, char *rest, dt_error *error)
{
    size_t count = 0;
    int64_t vertices = (int64_t)r->mesh.vertex_count, number;
    for (char *word; count < DT_COUNT(r->corners) && (word = dt_next_word(&rest));) {
        word[strcspn(word, "/")] = '\0';
        if (!dt_parse_integer(word, &number) || number == 0 || number > vertices ||
            number < -vertices)
            return dt_fail(error, DT_DAMAGED, "a face names vertex \"%.20s\", of %lld so far", word,
                           (long long)vertices);
        r->corners[count++] = (uint32_t)(number > 0 ? number - 1 : vertices + number);
    }
    if (count < 3)
        return dt_fail(error, DT_DAMAGED, "a face needs three corners");
    return dtdb_mesh_add_face(&r->mesh, r->corners, count, error);
}

/* Takes the next line into `statement`, and those that a backslash joins to it. */
static dt_status read_statement(dtdb_text *text, dt_buffer *statement, dt_error *error)
{
    dt_buffer_clear(statement);
    for (bool more = true; more;) {
        char *line;
        DT_TRY(dtdb_text_line(text, &line, error));
        size_t length = strcspn(line, "#");
        more = length > 0 && line[length - 1] == '\\';
        dt_put(statement, line, length - more);
        dt_put_u8(statement, ' ');
        more = more && dtdb_text_skip(text);
    }
    dt_put_u8(statement, '\0');
    return statement->failed ? dt_fail_memory(error) : DT_OK;
}

static dt_status obey(obj_reading *r, char *rest, dt_error *error)
{
    const char *word = dt_next_word(&rest);
    if (word && strcmp(word, "v") == 0)
        return read_vertex(r, rest, error);
    if (word && strcmp(word, "f") == 0)
        return read_face(r, rest, error);
    if (word && strcmp(word, "surf") == 0)
        return dt_fail(error, DT_UNSUPPORTED,
                       "cannot read a curved surface; export it as polygons");
    return DT_OK;
}

static dt_status read_statements(dtdb_text *text, void *context, dt_error *error)
{
    dt_buffer statement = {0};
    dt_status status = DT_OK;
    while (status == DT_OK && dtdb_text_skip(text)) {
        status = read_statement(text, &statement, error);
        if (status == DT_OK)
            status = obey(context, (char *)statement.data, error);
    }
    dt_buffer_free(&statement);
    return status;
}

/* Ground shows more of itself from above than from any side. */
static bool has_y_up(const dtdb_mesh *mesh)
{
    double along_y = 0, along_z = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        dt_vector normal = dtdb_mesh_normal(mesh, mesh->triangles[i]);
        along_y += normal.y; /* the walls of a building cancel out */
        along_z += fabs(normal.z);
    }
    return fabs(along_y) > 1.5 * along_z;
}

static dt_status read_our_facts(const dtdb_source *source, const char *facts, dtdb_mesh *mesh,
                                dt_error *error)
{
    const char *end = source->text + strlen(source->text), *at = strstr(facts, SPACING);
    double format = 0;
    if (!dt_scan_real(facts, end, &format) || format != DTDB_MESH_FORMAT)
        return dt_fail(error, DT_UNSUPPORTED, "it is a mesh of format %g, from a later release",
                       format);
    at = at ? dt_scan_real(at + strlen(SPACING), end, &mesh->spacing.x) : NULL;
    if (at && at < end)
        dt_scan_real(at + 1, end, &mesh->spacing.y);
    return DT_OK;
}

static dt_status read_mesh(dtdb_source *source, obj_reading *r, dt_error *error)
{
    DT_TRY(dtdb_text_read(source, read_statements, r, error));
    source->line = 0;
    source->is_in_metres = true;
    const char *ours = strstr(source->text, SIGNATURE);
    if (ours)
        return read_our_facts(source, ours + strlen(SIGNATURE), &r->mesh, error);
    if (has_y_up(&r->mesh)) {
        dt_warn(source->observer, "%s: its faces look along y, so y is taken as up and -z as north",
                source->path);
        dtdb_mesh_stand_up(&r->mesh);
    }
    return DT_OK;
}

dt_status dtdb_read_obj(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    obj_reading r = {0};
    dt_status status = read_mesh(source, &r, error);
    if (status == DT_OK)
        status = dtdb_mesh_drop(source, &r.mesh, raster, error);
    dtdb_mesh_free(&r.mesh);
    return status;
}
