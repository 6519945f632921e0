/* libdtdb: solids, the one shape that walls and bridges share.
 *
 * A solid is an upright slab between two ends. The walls of a database's spec are constant, like a
 * base; a solid that comes and goes, like a bridge, is a record. Holes are records too, and where
 * they overlap they are one opening. docs/formats/records.md gives the records' layouts.
 *
 * Heights are z, not heights above the ground. A function that reads a database fails as its other
 * reads do, and with DT_INVALID for a number that is not finite. */
#ifndef DT_SOLID_H
#define DT_SOLID_H

#include <dt/dtdb.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dt_solid_use {
    DT_SOLID_WALL = 0, /* stops bodies and water */
    DT_SOLID_DECK = 1  /* is stood on; water passes beneath */
} dt_solid_use;

typedef enum dt_material {
    DT_MATERIAL_CONCRETE = 0,
    DT_MATERIAL_REINFORCED = 1, /* concrete */
    DT_MATERIAL_BRICK = 2,
    DT_MATERIAL_BLOCK = 3,
    DT_MATERIAL_STONE = 4,
    DT_MATERIAL_ADOBE = 5,
    DT_MATERIAL_WOOD = 6,
    DT_MATERIAL_METAL = 7,
    DT_MATERIAL_GLASS = 8
} dt_material;

typedef struct dt_solid_end {
    dt_point at; /* on the centre line */
    double bottom_z, top_z;
} dt_solid_end;

typedef struct dt_solid {
    uint64_t key; /* a spec's walls count from 1, in order; a record's is 2^32 or more */
    dt_solid_end ends[2];
    double width_m; /* a wall's thickness */
    dt_solid_use use;
    dt_material material;
} dt_solid;

/* It goes straight through the solid's width, and may reach past its edges. */
typedef struct dt_hole {
    double along_m, z; /* its centre; along the centre line from ends[0] */
    double width_m, height_m;
    bool round; /* a circle, with equal width and height; else a rectangle */
} dt_hole;

/* A solid with more holes than this is gone: it has one that covers it. */
#define DT_SOLID_MAX_HOLES 64

/* A solid as it is now. */
typedef struct dt_holed_solid {
    dt_solid solid;
    size_t hole_count;
    dt_hole holes[DT_SOLID_MAX_HOLES];
} dt_holed_solid;

/* Reads GeoJSON as walls that stand on the spec's base elevation, for its `walls`. Free them with
 * free(). dtdb_spec_load does this for a structures_file. */
dt_status dt_walls_read(const char *path, const dtdb_spec *spec, const dt_observer *observer,
                        dt_solid **walls, uint32_t *count, dt_error *error);

/* ---- Records ---- */

#define DT_SOLID_KIND 30
#define DT_HOLE_KIND 31

/* Each fills the whole record. Bytes of your own may be added at data + size.
 * DT_INVALID for a key, a size or a number that is out of range. */
dt_status dt_solid_to_record(const dt_solid *solid, dtdb_record *record, dt_error *error);
dt_status dt_hole_to_record(const dt_solid *solid, const dt_hole *hole, uint64_t key,
                            dtdb_record *record, dt_error *error);

/* Each returns where the added bytes begin in `data`, or 0 if the record holds no such thing. */
size_t dt_solid_from_record(const dtdb_record *record, dt_solid *solid);
size_t dt_hole_from_record(const dtdb_record *record, uint64_t *solid_key, dt_hole *hole);

/* ---- One solid ---- */

double dt_solid_length_m(const dt_solid *solid);
dt_rect dt_solid_box(const dt_solid *solid);

/* A place in the solid's own terms: x along the centre line from ends[0], y to the left of it. */
dt_point dt_solid_to_local(const dt_solid *solid, dt_point place);
dt_point dt_solid_from_local(const dt_solid *solid, dt_point local);

/* The upright slice `along_m` from ends[0], holes apart. */
dt_solid_end dt_solid_slice(const dt_solid *solid, double along_m);

typedef struct dt_span {
    double bottom_z, top_z;
} dt_span;

/* What the holes leave of that slice, from the bottom up. Returns how many spans there are. */
size_t dt_solid_spans(const dt_holed_solid *holed, double along_m,
                      dt_span spans[DT_SOLID_MAX_HOLES + 1]);

/* What the holes leave of the whole, in cubic metres. */
double dt_solid_volume_m3(const dt_holed_solid *holed);

typedef struct dt_solid_triangle {
    dt_vector corners[3]; /* anticlockwise, as seen from outside */
    dt_vector normal;
} dt_solid_triangle;

/* Calls `visit` with each triangle of the surface, the insides of holes included. An unharmed solid
 * has 12, and one that is gone has none. Returns false as soon as `visit` does. */
bool dt_solid_triangles(const dt_holed_solid *holed,
                        bool (*visit)(void *context, const dt_solid_triangle *triangle),
                        void *context);

/* ---- The solids of a database ---- */

/* Returns DT_NOT_FOUND if there is none under that key. */
dt_status dt_solid_get(const dtdb *db, uint64_t key, dt_holed_solid *holed);

/* Calls `visit` once with each solid whose box meets `rect`, in no order, until it returns false.
 */
dt_status dt_solids_near(const dtdb *db, dt_rect rect,
                         bool (*visit)(void *context, const dt_holed_solid *holed), void *context);

/* The surface that one would stand on: the highest of the ground and the decks whose tops are at
 * or below `ceiling_z`. Pass INFINITY for the highest of all, or your own z plus the step that you
 * can climb. `deck`, which may be NULL, gets that deck's key, or 0 for the ground.
 * Returns DT_OUTSIDE as dtdb_point does. */
dt_status dt_standing_surface(const dtdb *db, dt_point at, double ceiling_z, double *z,
                              uint64_t *deck);

typedef struct dt_solid_hit {
    uint64_t key; /* of the solid; 0 if nothing was met, and then all else is 0 too */
    dt_material material;
    dt_vector at;
    dt_vector normal;  /* out of the solid, of length 1 */
    double distance_m; /* from the start */
} dt_solid_hit;

/* Where the straight line between two points first meets a solid. It takes no notice of the ground;
 * dtdb_sight follows both. A line that starts inside a solid meets it there. */
dt_status dt_solids_ray(const dtdb *db, dt_vector from, dt_vector to, dt_solid_hit *hit);

/* Something that moves over the standing surface, such as a vehicle. */
typedef struct dt_solid_body {
    double width_m, height_m;
    double step_m; /* it rides over whatever is no higher than this */
} dt_solid_body;

/* Where the body's front, whose middle goes from `from` to `to`, first meets a wall. It passes
 * through an opening that clears it. The distance is how far the front gets, and the normal is
 * level and faces the body. */
dt_status dt_solids_sweep(const dtdb *db, const dt_solid_body *body, dt_point from, dt_point to,
                          dt_solid_hit *hit);

#ifdef __cplusplus
}
#endif
#endif
