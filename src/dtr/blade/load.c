/* The IST report's DIG_TOOL_CONFIG (24.3.2.2), and the blades that are built in. */
#include "dtr/blade/mesh_file.h"
#include "util/config.h"
#include "util/placement.h"
#include "util/rotation.h"
#include "util/text.h"

#include <stdlib.h>

#define MAX_STRETCHES 32

enum plane {
    PLANE_XY = 1,
    PLANE_YZ = 2,
    PLANE_XZ = 3
};

typedef struct tool {
    char mesh[DT_PATH_BYTES];
    bool built_in;
    int plane;
    double unit_m, swell;
    double edge[1 + 2 * MAX_STRETCHES]; /* how many points, then x and y of each */
    double height_m, rake_deg;          /* of the face over that edge */
    double scale[3], rotate[3];
} tool;

bool dt_blade_is_built_in(const char *name)
{
    return strcmp(name, "straight") == 0 || strcmp(name, "vee") == 0;
}

static dt_status parse_stretches(void *context, char *value, dt_error *error)
{
    double *edge = context, count = 0;
    dt_scan_real(value, value + strlen(value), &count);
    if (count != floor(count) || count < 0 || count == 1 || count > MAX_STRETCHES)
        return dt_fail(error, DT_INVALID, "an edge has from 2 to %d points; 0 uses the mesh",
                       MAX_STRETCHES);
    if (dt_parse_reals(value, edge, 1 + 2 * (size_t)count))
        return DT_OK;
    edge[0] = 0;
    return dt_fail(error, DT_INVALID, "write how many points, and then a line \"X Y\" for each");
}

static dt_status read_tool(const char *path, const dt_observer *observer, tool *t, dt_error *error)
{
    *t =
        (tool){.plane = PLANE_XZ, .unit_m = 1, .height_m = 1.2, .rake_deg = 60, .scale = {1, 1, 1}};
    const dt_field fields[] = {
        {"data_file", .path = t->mesh, .may_be_missing = true}, /* stretches take its place */
        {"digging_plane", .integer = &t->plane, .min = PLANE_XY, .max = PLANE_XZ},
        {"stretch_count", .parse = parse_stretches, .context = t->edge, .count = 2},
        {"unit_m", .real = &t->unit_m, .min = 1e-6, .max = 1000},
        {"height_m", .real = &t->height_m, .min = 0.05, .max = 5},
        {"rake_deg", .real = &t->rake_deg, .min = 10, .max = 120},
        {"swell", .real = &t->swell, .max = 1},
        {"scale_x", .real = &t->scale[0]},
        {"scale_y", .real = &t->scale[1]},
        {"scale_z", .real = &t->scale[2]},
        {"rotate_x", .real = &t->rotate[0]},
        {"rotate_y", .real = &t->rotate[1]},
        {"rotate_z", .real = &t->rotate[2]},
        {"ddv_init",
         .also = "ref_point_x ref_point_y ref_point_z digging_step piling_step loc_x loc_y loc_z "
                 "upleft_x upleft_y upright_x upright_y lowright_x lowright_y lowleft_x lowleft_y",
         .repeats = true},
        {0},
    };
    dt_status status =
        dt_config_read(&(dt_config){path, "DIG_TOOL_CONFIG", fields, .observer = observer}, error);
    if (status == DT_NOT_FOUND)
        return dt_fail(
            error, status,
            "there is no blade %s; name a DIG_TOOL_CONFIG file, or one of straight and vee", path);
    DT_TRY(status);
    if (t->edge[0] == 0 && !*t->mesh)
        return dt_fail(error, DT_INVALID, "%s: the blade has no shape; add %s", path,
                       "a line for data_file, or for stretch_count");
    bool is_moved = false;
    for (int axis = 0; axis < 3; axis++)
        is_moved |= t->scale[axis] != 1 || t->rotate[axis] != 0;
    if (is_moved && t->edge[0] == 0)
        dt_warn(observer, "%s: scale_ and rotate_ are not used; set unit_m and digging_plane",
                path);
    return DT_OK;
}

/* A flat face over each stretch of the edge. */
static void raise_faces(const tool *t, dt_buffer *facets)
{
    dt_vector up = {0, -t->height_m / tan(t->rake_deg * DT_DEGREE), t->height_m};
    for (const double *p = t->edge + 1; p + 2 < t->edge + 1 + 2 * (size_t)t->edge[0]; p += 2) {
        dt_vector a = dt_scaled((dt_vector){p[0], p[1]}, t->unit_m);
        dt_vector b = dt_scaled((dt_vector){p[2], p[3]}, t->unit_m);
        const dt_facet both[] = {{{a, b, dt_sum(b, up)}}, {{a, dt_sum(b, up), dt_sum(a, up)}}};
        dt_put(facets, both, sizeof both);
    }
}

/* The plane's axes are across and up. Ahead is +y for XZ, +x for YZ, and -z for XY. */
static dt_vector in_own_axes(const tool *t, dt_vector at)
{
    dt_vector turned = t->plane == PLANE_YZ   ? (dt_vector){-at.y, at.x, at.z}
                       : t->plane == PLANE_XY ? (dt_vector){at.x, -at.z, at.y}
                                              : at;
    return dt_scaled(turned, t->unit_m);
}

static dt_status read_mesh(const tool *t, dt_buffer *facets, dt_error *error)
{
    dt_lines lines;
    DT_TRY(t->built_in ? dt_lines_open_table(&lines, t->mesh, error)
                       : dt_lines_open(&lines, t->mesh, error));
    dt_status status = dt_blade_mesh_read(&lines, facets, error);
    dt_lines_close(&lines);
    dt_facet *list = (void *)facets->data;
    for (size_t i = 0; i < facets->size / sizeof *list; i++)
        for (int corner = 0; corner < 3; corner++)
            list[i].corners[corner] = in_own_axes(t, list[i].corners[corner]);
    return status;
}

static dt_status shape(const char *name, const tool *t, dt_blade *blade, dt_error *error)
{
    dt_buffer facets = {0};
    dt_status status = DT_OK;
    if (t->edge[0] > 0)
        raise_faces(t, &facets);
    else
        status = read_mesh(t, &facets, error);
    if (status == DT_OK && facets.failed)
        status = dt_fail_memory(error);
    if (status == DT_OK) {
        status = dt_blade_shape(blade, (void *)facets.data, facets.size / sizeof(dt_facet), error);
        if (status != DT_OK && t->edge[0] == 0)
            dt_error_prefix(error, "%s: ", t->mesh);
    }
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", name);
    blade->swell = t->swell;
    dt_buffer_free(&facets);
    return status;
}

dt_status dt_blade_load(const char *name, const dt_observer *observer, dt_blade **blade,
                        dt_error *error)
{
    *blade = NULL;
    tool t = {.plane = PLANE_XZ, .unit_m = 1};
    if (dt_blade_is_built_in(name)) {
        t.built_in = true;
        snprintf(t.mesh, sizeof t.mesh, "%s.mesh", name);
    } else {
        DT_TRY(read_tool(name, observer, &t, error));
    }
    dt_blade *made = malloc(sizeof *made);
    if (!made)
        return dt_fail_memory(error);
    dt_status status = shape(name, &t, made, error);
    if (status == DT_OK)
        *blade = made;
    else
        free(made);
    return status;
}

void dt_blade_free(dt_blade *blade)
{
    free(blade);
}
