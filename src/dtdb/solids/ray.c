/* A straight line against solids. A slab and a hole are both convex, so the line is within each for
 * one stretch. It meets the solid at the first place in the slab's stretch that is in no hole's. */
#include "dtdb/database.h"

#include "util/rotation.h"

#define MAX_PLACE_M 1e13

typedef struct casting {
    const dtdb *db;
    dt_vector from, way;
    double reach; /* the share of the line that is before the nearest hit so far */
    dt_solid_hit *hit;
    dt_status status;
} casting;

/* The line in a solid's terms: along, to the left, and up. */
typedef struct local_line {
    dt_vector from, way;
} local_line;

/* A face keeps the places p where normal . p is at most `offset`. */
typedef struct face {
    dt_vector normal;
    double offset;
} face;

/* Returns the face by which the line enters, or NULL if it starts within them all. */
static const face *clip(const local_line *line, const face *faces, size_t count,
                        dtdb_stretch *stretch)
{
    const face *entry = NULL;
    for (const face *f = faces; f < faces + count && stretch->enter <= stretch->leave; f++)
        if (dtdb_stretch_clip(stretch, dt_dot(f->normal, line->from) - f->offset,
                              dt_dot(f->normal, line->way)))
            entry = f;
    return entry;
}

static dtdb_stretch within_circle(const local_line *line, const dt_hole *hole)
{
    double x = line->from.x - hole->along_m, z = line->from.z - hole->z, r = hole->width_m / 2;
    double speed = line->way.x * line->way.x + line->way.z * line->way.z;
    double nearest = speed > 0 ? -(x * line->way.x + z * line->way.z) / speed : 0;
    x += nearest * line->way.x;
    z += nearest * line->way.z;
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
    double x = (hole->along_m - line->from.x - t * line->way.x) / hole->width_m;
    double z = (hole->z - line->from.z - t * line->way.z) / hole->height_m;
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
    dt_vector at = dt_plus(c->from, t, c->way),
              n = dt_scaled(met->normal, 1 / dt_length(met->normal));
    c->reach = t;
    *c->hit = (dt_solid_hit){solid->key,
                             solid->material,
                             at,
                             {n.x * axis.x - n.y * axis.y, n.x * axis.y + n.y * axis.x, n.z},
                             t * dt_length(c->way)};
}

static bool cast_at(void *context, const dt_solid *solid)
{
    casting *c = context;
    const dt_solid_end *a = &solid->ends[0], *b = &solid->ends[1];
    double length_m = dt_solid_length_m(solid), x = c->from.x - a->at.x, y = c->from.y - a->at.y;
    dt_point axis = {(b->at.x - a->at.x) / length_m, (b->at.y - a->at.y) / length_m};
    const local_line line = {
        {x * axis.x + y * axis.y, y * axis.x - x * axis.y, c->from.z},
        {c->way.x * axis.x + c->way.y * axis.y, c->way.y * axis.x - c->way.x * axis.y, c->way.z}};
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
    face met = entry ? *entry : faces[line.way.y > 0];
    if (status == DT_OK && pass_holes(&line, &holed, &stretch, &met) &&
        (!c->hit->key || stretch.enter < c->reach ||
         (stretch.enter == c->reach && solid->key < c->hit->key)))
        note_hit(c, solid, axis, stretch.enter, &met);
    return true;
}

static bool is_in_range(dt_vector at)
{
    return fabs(at.x) <= MAX_PLACE_M && fabs(at.y) <= MAX_PLACE_M && fabs(at.z) <= MAX_PLACE_M;
}

dt_status dt_solids_ray(const dtdb *db, dt_vector from, dt_vector to, dt_solid_hit *hit)
{
    *hit = (dt_solid_hit){0};
    if (!is_in_range(from) || !is_in_range(to))
        return DT_INVALID;
    casting c = {db, from, dt_difference(to, from), 1, hit};
    dt_rect box = {fmin(from.x, to.x), fmin(from.y, to.y), fmax(from.x, to.x), fmax(from.y, to.y)};
    DT_TRY(dtdb_laid_solids(db, box, cast_at, &c));
    dtdb_walls_along(&db->walls, from, c.way, &c.reach, cast_at, &c);
    return c.status;
}
