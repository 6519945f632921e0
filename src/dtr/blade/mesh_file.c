/* The first line is "CORNERS POINTS FACES NORMALS". Then come the corners of each face in turn, one
 * to a line, as "X Y Z" or "X Y Z norm NX NY NZ". */
#include "dtr/blade/mesh_file.h"

#include "util/error.h"
#include "util/text.h"

#include <math.h>

#define MAX_FACES 100000

typedef struct heading {
    int corners, points;
} heading;

static dt_status read_heading(char *line, heading *h, dt_error *error)
{
    double n[4];
    if (!dt_parse_reals(line, n, 4) || (n[0] != 3 && n[0] != 4) || (n[3] != 0 && n[3] != 1))
        return dt_fail(error, DT_INVALID,
                       "a mesh begins with four numbers, as in \"4 8 2 0\": 3 or 4 corners to a "
                       "face, the points, the faces, and 1 or 0 for normals");
    if (n[2] < 1 || n[2] > MAX_FACES || n[2] != floor(n[2]))
        return dt_fail(error, DT_INVALID, "a mesh has from 1 to %d faces, not %g", MAX_FACES, n[2]);
    if (n[1] != n[0] * n[2])
        return dt_fail(error, DT_INVALID,
                       "%g faces of %g corners need %g points, not %g; list each face's own", n[2],
                       n[0], n[0] * n[2], n[1]);
    *h = (heading){(int)n[0], (int)n[1]};
    return DT_OK;
}

/* The normal is not needed: the faces give it. */
static dt_status read_point(char *line, dt_vector *point, dt_error *error)
{
    char *normal = strpbrk(line, "nN");
    bool has_normal = normal && normal > line && strchr(" \t,", normal[-1]) && strlen(normal) > 4 &&
                      strchr("oO", normal[1]);
    for (char *end = normal; has_normal && end > line && strchr(" \t,", end[-1]); end--)
        end[-1] = '\0';
    double n[6];
    if (!dt_parse_reals(line, n, 3) && !dt_parse_reals(line, n, 6))
        return dt_fail(error, DT_INVALID,
                       "\"%.60s\" is not a point; write X Y Z, or X Y Z norm NX NY NZ", line);
    *point = (dt_vector){n[0], n[1], n[2]};
    return DT_OK;
}

static dt_status read_faces(dt_lines *lines, dt_buffer *facets, dt_error *error)
{
    heading h;
    char *line = dt_lines_next(lines);
    if (!line)
        return dt_fail(error, DT_DAMAGED, "the mesh is empty");
    DT_TRY(read_heading(line, &h, error));
    dt_vector face[4];
    for (int i = 0; i < h.points; i++) {
        line = dt_lines_next(lines);
        if (!line)
            return dt_fail(error, DT_DAMAGED, "the mesh ends after %d of its %d points", i,
                           h.points);
        int corner = i % h.corners;
        DT_TRY(read_point(line, &face[corner], error));
        if (corner >= 2)
            dt_put(facets, &(dt_facet){{face[0], face[corner - 1], face[corner]}},
                   sizeof(dt_facet));
    }
    if (dt_lines_next(lines))
        return dt_fail(error, DT_INVALID, "there are more than the %d points of the first line",
                       h.points);
    return facets->failed ? dt_fail_memory(error) : DT_OK;
}

dt_status dt_blade_mesh_read(dt_lines *lines, dt_buffer *facets, dt_error *error)
{
    dt_status status = read_faces(lines, facets, error);
    lines->number += lines->number == 0;
    return status == DT_OK ? DT_OK : dt_lines_blame(lines, status, error);
}
