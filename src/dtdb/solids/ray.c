/* A straight line against solids. A slab and a hole are both convex, so the line is within each for
 * one stretch. It meets the solid at the first place in the slab's stretch that is in no hole's. */
#include "dtdb/database.h"

#define MAX_PLACE_M 1e13

typedef struct casting {
    const dtdb *db;
    double from[3], way[3];
    double reach; /* the share of the line that is before the nearest hit so far */
    dt_solid_hit *hit;
    dt_status status;
} casting;

/* The line in a solid's terms: along, to the left, and up. */
typedef struct local_line {
    double from[3], way[3];
} local_line;

/* A face keeps the places p where normal . p is at most `offset`. */
typedef struct face {
    double normal[3], offset;
} face;

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Returns the face by which the line enters, or NULL if it starts within them all. */
static const face *clip(const local_line *line, const face *faces, size_t count,
                        dtdb_stretch *stretch)
{
    const face *entry = NULL;
    for (const face *f = faces; f < faces + count && stretch->enter <= stretch->leave; f++)
        if (dtdb_stretch_clip(stretch, dot(f->normal, line->from) - f->offset,
                              dot(f->normal, line->way)))
            entry = f;
    return entry;
}

static dtdb_stretch within_circle(const local_line *line, const dt_hole *hole)
{
    double x = line->from[0] - hole->along_m, z = line->from[2] - hole->z, r = hole->width_m / 2;
    double speed = line->way[0] * line->way[0] + line->way[2] * line->way[2];
    double nearest = speed > 0 ? -(x * line->way[0] + z * line->way[2]) / speed : 0;
    x += nearest * line->way[0];
    z += nearest * line->way[2];
    double square = r * r - x * x - z * z;
    if (square <= 0)
        return (dtdb_stretch){INFINITY, -INFINITY};
    double half = speed > 0 ? sqrt(square / speed) : INFINITY;
    return (dtdb_stretch){nearest - half, nearest + half};
}

static dtdb_stretch within_hole(const local_line *line, const dt_hole *hole)
{
    if (hole->round)
        return within_circle(line, hole);
    const face sides[] = {{{1, 0, 0}, hole->along_m + hole->width_m / 2},
                          {{-1, 0, 0}, hole->width_m / 2 - hole->along_m},
                          {{0, 0, 1}, hole->z + hole->height_m / 2},
                          {{0, 0, -1}, hole->height_m / 2 - hole->z}};
    dtdb_stretch stretch = {-INFINITY, INFINITY};
    clip(line, sides, DT_COUNT(sides), &stretch);
    return stretch;
}

/* The normal, of any length, where the line leaves the hole. */
static face rim_of(const local_line *line, const dt_hole *hole, double t)
{
    double x = (hole->along_m - line->from[0] - t * line->way[0]) / hole->width_m;
    double z = (hole->z - line->from[2] - t * line->way[2]) / hole->height_m;
    if (hole->round)
        return (face){{x, 0, z}};
    return fabs(x) > fabs(z) ? (face){{x, 0, 0}} : (face){{0, 0, z}};
}

/* Moves the stretch's start past the holes. False if nothing is left of it. */
static bool pass_holes(const local_line *line, const dt_holed_solid *holed, dtdb_stretch *stretch,
                       face *met)
{
    const double seam = 1e-12; /* between two holes that share an edge */
    for (size_t i = 0; i < holed->hole_count;) {
        const dt_hole *hole = &holed->holes[i++];
        dtdb_stretch open = within_hole(line, hole);
        if (open.enter > stretch->enter + seam || open.leave <= stretch->enter)
            continue;
        if (open.leave >= stretch->leave - seam)
            return false;
        stretch->enter = open.leave;
        *met = rim_of(line, hole, open.leave);
        i = 0;
    }
    return true;
}

static void note_hit(casting *c, const dt_solid *solid, dt_point axis, double t, const face *met)
{
    const double *n = met->normal;
    double size = sqrt(dot(n, n));
    c->reach = t;
    *c->hit = (dt_solid_hit){
        solid->key,
        solid->material,
        {c->from[0] + t * c->way[0], c->from[1] + t * c->way[1], c->from[2] + t * c->way[2]},
        {(n[0] * axis.x - n[1] * axis.y) / size, (n[0] * axis.y + n[1] * axis.x) / size,
         n[2] / size},
        t * sqrt(dot(c->way, c->way))};
}

static bool cast_at(void *context, const dt_solid *solid)
{
    casting *c = context;
    const dt_solid_end *a = &solid->ends[0], *b = &solid->ends[1];
    double length_m = dt_solid_length_m(solid), x = c->from[0] - a->at.x, y = c->from[1] - a->at.y;
    dt_point axis = {(b->at.x - a->at.x) / length_m, (b->at.y - a->at.y) / length_m};
    const local_line line = {{x * axis.x + y * axis.y, y * axis.x - x * axis.y, c->from[2]},
                             {c->way[0] * axis.x + c->way[1] * axis.y,
                              c->way[1] * axis.x - c->way[0] * axis.y, c->way[2]}};
    const face faces[] = {{{0, 1, 0}, solid->width_m / 2},
                          {{0, -1, 0}, solid->width_m / 2},
                          {{(a->top_z - b->top_z) / length_m, 0, 1}, a->top_z},
                          {{(b->bottom_z - a->bottom_z) / length_m, 0, -1}, -a->bottom_z},
                          {{1, 0, 0}, length_m},
                          {{-1, 0, 0}, 0}};
    dtdb_stretch stretch = {0, 1};
    const face *entry = clip(&line, faces, DT_COUNT(faces), &stretch);
    /* A line that only touches it, as one that starts on a deck does, passes. */
    if (stretch.enter >= stretch.leave || stretch.enter > c->reach || solid->key == c->hit->key)
        return true;

    dt_holed_solid holed;
    holed.solid = *solid;
    dt_status status = dtdb_holes_read(c->db, &holed);
    c->status = status == DT_OK ? c->status : status;
    face met = entry ? *entry : faces[line.way[1] > 0];
    if (status == DT_OK && pass_holes(&line, &holed, &stretch, &met) &&
        (!c->hit->key || stretch.enter < c->reach ||
         (stretch.enter == c->reach && solid->key < c->hit->key)))
        note_hit(c, solid, axis, stretch.enter, &met);
    return true;
}

dt_status dt_solids_ray(const dtdb *db, const double from[3], const double to[3], dt_solid_hit *hit)
{
    *hit = (dt_solid_hit){0};
    casting c = {db, .reach = 1, .hit = hit};
    for (int i = 0; i < 3; i++) {
        if (!(fabs(from[i]) <= MAX_PLACE_M && fabs(to[i]) <= MAX_PLACE_M))
            return DT_INVALID;
        c.from[i] = from[i];
        c.way[i] = to[i] - from[i];
    }
    dt_rect box = {fmin(from[0], to[0]), fmin(from[1], to[1]), fmax(from[0], to[0]),
                   fmax(from[1], to[1])};
    DT_TRY(dtdb_laid_solids(db, box, cast_at, &c));
    dtdb_walls_along(&db->walls, c.from, c.way, &c.reach, cast_at, &c);
    return c.status;
}
