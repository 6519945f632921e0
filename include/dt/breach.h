/* libdtclient: what munitions have done to walls, as records of the shared ground. breachDTR writes
 * them. dt/solid.h has the walls as they now stand; docs/formats/records.md gives the records'
 * layouts.
 */
#ifndef DT_BREACH_H
#define DT_BREACH_H

#include <dt/entity.h>
#include <dt/solid.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of records. A hole or a fall is a DT_HOLE_KIND. */
#define DT_DING_KIND 32
#define DT_RUBBLE_KIND 33
#define DT_NO_RUBBLE_KIND 34 /* outweighs the heap of its key, which was laid twice over */

typedef enum dt_breach_effect {
    DT_BREACH_DING = 0, /* a mark on one face, which removes nothing */
    DT_BREACH_HOLE = 1, /* round */
    DT_BREACH_FALL = 2  /* a rectangle that lost its support; it reaches above the wall's top */
} dt_breach_effect;

typedef struct dt_breach {
    uint64_t key, wall;
    dt_breach_effect effect;
    dt_vector at;     /* its centre, on the face that was struck */
    dt_vector normal; /* out of that face: level, and of length 1 */
    double width_m, height_m;
    dt_dis_type munition; /* all zero, like the shooter, for a wall that was undermined */
    dt_dis_id shooter;
    uint64_t reserved[4];
} dt_breach;

/* A round heap, which is part of the elevation too. A later heap may lie on an earlier one. */
typedef struct dt_rubble {
    uint64_t key, wall;
    dt_material material;
    dt_point at;
    double radius_m, volume_m3;
    uint64_t reserved[4];
} dt_rubble;

/* Each calls `visit`, in no order, until it returns false: with the dings that meet `rect` and the
 * holes and falls of each wall that does; and with the heaps that may reach it. */
dt_status dt_breaches_near(const dtdb *ground, dt_rect rect,
                           bool (*visit)(void *context, const dt_breach *breach), void *context);
dt_status dt_rubble_near(const dtdb *ground, dt_rect rect,
                         bool (*visit)(void *context, const dt_rubble *heap), void *context);

/* Each returns false if the record holds no such thing. */
bool dt_breach_from_record(const dtdb_record *record, dt_breach *breach);
bool dt_rubble_from_record(const dtdb_record *record, dt_rubble *heap);

/* `wall` is the solid whose key is breach->wall. DT_INVALID for a number that is out of range. */
dt_status dt_breach_to_record(const dt_solid *wall, const dt_breach *breach, dtdb_record *record,
                              dt_error *error);
dt_status dt_rubble_to_record(const dt_rubble *heap, dtdb_record *record, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
