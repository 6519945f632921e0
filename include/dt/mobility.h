/* libdtmodel: where a vehicle can go on the ground as it is now. docs/models/mobility.md gives the
 * rules.
 *
 * A place is judged with the middle of the vehicle on it, so a mine or a wall bars half a hull's
 * width around itself. The functions only read, and any number of threads may call them. */
#ifndef DT_MOBILITY_H
#define DT_MOBILITY_H

#include <dt/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers of both are fixed: they are written to files. */
typedef enum dt_rating {
    DT_RATING_GO = 0,
    DT_RATING_SLOW = 1,
    DT_RATING_NO_GO = 2
} dt_rating;

/* Of two that earn one rating, the later is given. Later releases may add causes. */
typedef enum dt_rating_cause {
    DT_RATED_BY_NOTHING = 0,
    DT_RATED_BY_BRIDGE = 1, /* a deck carries it; that is a go */
    DT_RATED_BY_SOIL = 2,
    DT_RATED_BY_SLOPE = 3,
    DT_RATED_BY_STEP = 4,
    DT_RATED_BY_GAP = 5,
    DT_RATED_BY_WATER = 6,
    DT_RATED_BY_WALL = 7,
    DT_RATED_BY_MINE = 8
} dt_rating_cause;

typedef struct dt_mobility_post {
    uint8_t rating, cause; /* a dt_rating and a dt_rating_cause */
} dt_mobility_post;

/* Fills `columns` by `rows` posts, at least 2 each way, whose outer ones lie on the edges of
 * `rect`; rows run south to north. Each holds the worst of its cell, the ground that is nearest to
 * it, so no spacing loses a ditch; or a bridge, if one crosses the cell. A cell that is wholly
 * outside the extent is a no-go with no cause. `observer` hears of progress. */
dt_status dt_mobility_map(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_rect rect,
                          uint32_t columns, uint32_t rows, dt_mobility_post *posts,
                          const dt_observer *observer, dt_error *error);

typedef struct dt_mobility_verdict {
    dt_rating rating;
    dt_rating_cause cause;
    dt_point at;      /* of the vehicle's middle */
    double along_m;   /* from the route's start to there */
    char reason[160]; /* such as "a gap 4.2 m wide; it crosses 2.7 m" */
    uint64_t reserved[4];
} dt_mobility_verdict;

/* One point is judged as on the map. Two or more are a route, which is judged on its own headings,
 * and gets its first no-go, or else its worst finding. Returns DT_INVALID for a point outside the
 * extent. */
dt_status dt_mobility_judge(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                            const dt_point *points, size_t count, dt_mobility_verdict *verdict,
                            dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
