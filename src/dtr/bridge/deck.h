/* A bridge's deck as the heights of its joints, and the records that hold them. */
#ifndef DT_BRIDGE_DECK_H
#define DT_BRIDGE_DECK_H

#include "util/bytes.h"
#include "util/pose.h"

#include <dt/bridge.h>
#include <dt/solid.h>

#define DT_BRIDGE_MAX_SECTIONS 128
#define DT_TOE_M 0.05 /* the thickness of a bridge's very end */

typedef struct dt_joint {
    double rest_z; /* of its top, with no load */
    double sunk_m; /* beneath that, under the load */
} dt_joint;

/* Section i lies between joints i and i + 1. */
typedef struct dt_deck {
    dt_joint joints[DT_BRIDGE_MAX_SECTIONS + 1];
} dt_deck;

/* ---- A bridge's own axes: from ends[0], x is to the right and y along it ---- */

static inline double dt_bridge_length_m(const dt_bridge *bridge)
{
    return dt_point_distance(bridge->ends[1], bridge->ends[0]);
}

static inline dt_pose dt_bridge_pose(const dt_bridge *bridge)
{
    dt_point way = dt_point_less(bridge->ends[1], bridge->ends[0]);
    return (dt_pose){bridge->ends[0], atan2(way.x, way.y)};
}

static inline dt_point dt_bridge_place(const dt_bridge *bridge, double right_m, double along_m)
{
    return dt_pose_to_map(dt_bridge_pose(bridge), (dt_point){right_m, along_m});
}

/* How far along it a joint lies, and how deep its structure is there. */
double dt_joint_along_m(const dt_bridge *bridge, uint32_t joint);
double dt_joint_depth_m(const dt_bridge *bridge, uint32_t joint);

/* The elevation at a place in those axes; beyond the extent, at the nearest edge. */
dt_status dt_bridge_ground(const dtdb *ground, const dt_bridge *bridge, double right_m,
                           double along_m, double *z);

/* ---- Records. Each `put` adds dtdb_records to a buffer ---- */

/* Whether the box of any bridge meets `rect`. */
bool dt_bridges_any(const dtdb *ground, dt_rect rect);

void dt_bridge_put(dt_buffer *records, const dt_bridge *bridge);
dt_status dt_section_put(dt_buffer *records, const dt_bridge *bridge, const dt_deck *deck,
                         uint32_t section, dt_error *error);

/* Fits the bridge, and puts all of its records. */
dt_status dt_bridge_put_laying(dt_buffer *records, const dtdb *ground, const dtdb *water,
                               dt_bridge *bridge, dt_error *error);

/* Writes them as one update, if there are any, and frees the buffer. */
dt_status dt_records_write(dt_terrain *terrain, dt_buffer *records, dt_write *write,
                           dt_error *error);

typedef struct dt_section {
    dt_solid solid;
    uint64_t bridge;
    bool floats;
    double sunk_m[2];
} dt_section;

/* Returns false if the record is no section of a bridge. */
bool dt_section_from_record(const dtdb_record *record, dt_section *section);

/* Returns DT_NOT_FOUND if a section is missing. */
dt_status dt_deck_get(const dtdb *ground, const dt_bridge *bridge, dt_deck *deck);

#endif
