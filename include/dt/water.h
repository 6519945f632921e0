/* libdtmodel: water over ground that changes. Two models stand behind this one interface.
 * docs/models/shallow-water.md gives the equations.
 *
 * Caveats:
 * - Each post of the grid is the centre of a cell. Arrays run west to east within a row, and rows
 *   south to north.
 * - Memory is spent only where it is wet. At the budget of cells the water is held back, as if by
 *   a wall, and what cannot be let in is counted as refused. None is lost.
 * - One thread at a time may use a dt_water. Callbacks run on that thread, and must not call in.
 * - A number that is not finite, or a negative size, gives DT_INVALID and changes nothing.
 */
#ifndef DT_WATER_H
#define DT_WATER_H

#include <dt/dtdb.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_WATER_TILE 16 /* cells along the side of a tile */

typedef struct dt_water dt_water;

typedef enum dt_water_model {
    DT_WATER_SHALLOW = 0, /* the shallow-water equations */
    DT_WATER_FLAT = 1     /* the report's level ponds and streams */
} dt_water_model;

typedef enum dt_water_edge_kind {
    DT_WATER_CLOSED = 0, /* a wall */
    DT_WATER_OPEN = 1,   /* water leaves freely, and none comes in */
    DT_WATER_LEVEL = 2,  /* a sea or a lake stands beyond, at level_m */
    DT_WATER_INFLOW = 3  /* a river enters all along it */
} dt_water_edge_kind;

typedef struct dt_water_edge {
    dt_water_edge_kind kind;
    double level_m;
    double inflow_m2_s;    /* for each metre of the edge */
    double inflow_depth_m; /* of a supercritical inflow; 0: the water within decides */
} dt_water_edge;

/* Of the grid. */
enum {
    DT_WATER_WEST = 0,
    DT_WATER_EAST = 1,
    DT_WATER_SOUTH = 2,
    DT_WATER_NORTH = 3,
    DT_WATER_SIDES = 4
};

/* Fills in one value for each cell of `window`, which lies within the grid and within one tile.
 * The last two arrays come filled with 0. */
typedef void dt_water_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                             float *infiltration_m_s);

/* Start from all zero, which gives the defaults, and set the grid and the ground. */
typedef struct dt_water_options {
    dt_water_model model;
    dt_point south_west; /* the centre of cell (0, 0) */
    double spacing_x_m, spacing_y_m;
    uint32_t columns, rows; /* from 1 to 16,777,216 */
    dt_water_ground *ground;
    void *context;

    dt_water_edge edges[DT_WATER_SIDES];
    double viscosity_m2_s;
    uint64_t max_cells; /* the budget; 0: 4,194,304 */
    uint32_t threads;   /* 0: one; at most 64. The results are the same for any number */
    bool never_skip;    /* compute still water too, to measure the kernel */
    uint32_t max_lanes; /* of vector code: 1 is plain C, 8 is up to AVX2; 0: the widest there is */
    uint64_t reserved[4];
} dt_water_options;

/* The grid starts dry. */
dt_status dt_water_create(const dt_water_options *options, dt_water **water, dt_error *error);
void dt_water_free(dt_water *water);

/* Asks again for the ground within `rect`. The volume of water is kept. */
void dt_water_ground_changed(dt_water *water, dt_rect rect);

/* ---- Adding and taking water ---- */

/* Replaces the water in a window, which may reach outside: a depth grid, or the state that another
 * process left. Either velocity may be NULL, for 0. Returns DT_FULL if the budget kept some out. */
dt_status dt_water_write(dt_water *water, dtdb_window window, const float *depth_m,
                         const float *east_m_s, const float *north_m_s, dt_error *error);

/* Raises to `level_m` the water of every cell that is below it and joined to `seed`. Returns
 * DT_OUTSIDE for a seed off the grid, and DT_FULL, with nothing added, past the budget. */
dt_status dt_water_fill(dt_water *water, dt_point seed, double level_m, dt_error *error);

/* A spring, a drain or rain. Its water is shared evenly by the cells whose centres lie in `area`,
 * or goes to the nearest cell if there are none. A drain takes no more than is there. */
typedef struct dt_water_source {
    dt_rect area;
    double rate_m3_s; /* of the whole source; a drain's is negative */
    double rain_m_s;  /* on each cell, besides */
} dt_water_source;

/* Replaces the list of sources, which is copied. They run as time advances. */
dt_status dt_water_set_sources(dt_water *water, const dt_water_source *sources, size_t count,
                               dt_error *error);

/* Adds a volume at once, shared as a source's is. A negative one takes. */
dt_status dt_water_pour(dt_water *water, dt_rect area, double volume_m3, dt_error *error);

/* ---- Pushing it. The flat model ignores both ---- */

/* A boat or a fording vehicle: a pressure on the surface, over an ellipse, that is worth
 * `draught_m` of water at its centre. Moving it makes a wake. */
typedef struct dt_water_hull {
    dt_point centre;
    double heading_deg; /* of its length, clockwise from +y */
    double length_m, beam_m, draught_m;
} dt_water_hull;

/* Replaces the list of hulls, which is copied. */
dt_status dt_water_set_hulls(dt_water *water, const dt_water_hull *hulls, size_t count,
                             dt_error *error);

/* A blast: throws the water within `radius_m` outward, at up to `speed_m_s`. */
dt_status dt_water_blast(dt_water *water, dt_point centre, double radius_m, double speed_m_s,
                         dt_error *error);

/* ---- Time ---- */

/* Advances by exactly `seconds`, or by less if that takes over `max_steps` steps (0: no limit).
 * Returns the seconds advanced. */
double dt_water_advance(dt_water *water, double seconds, uint32_t max_steps);

/* ---- Reading it ---- */

/* Cells that are dry, or outside the grid, read 0. Any array may be NULL. */
void dt_water_read(const dt_water *water, dtdb_window window, float *depth_m, float *east_m_s,
                   float *north_m_s);

typedef enum dt_water_listing {
    DT_WATER_WET = 0,    /* the tiles that hold water */
    DT_WATER_CHANGED = 1 /* those that may have changed, or dried, since they were last so listed */
} dt_water_listing;

/* `tile` starts at multiples of DT_WATER_TILE, and is clipped to the grid. This callback alone may
 * call in, to dt_water_read. */
typedef void dt_water_visit(void *context, dtdb_window tile);

void dt_water_list(dt_water *water, dt_water_listing listing, dt_water_visit *visit, void *context);

/* Since the start. stored = added - drained - infiltrated - outflow, but for rounding. */
typedef struct dt_water_balance {
    double stored_m3;      /* summed afresh from the cells */
    double added_m3;       /* by sources, rain, pouring, filling and writing */
    double drained_m3;     /* by drains, and by writing less than was there */
    double infiltrated_m3; /* into the soil */
    double outflow_m3;     /* over the edges, less what came in over them */
    double refused_m3;     /* never added, for want of cells */
    double seconds;
    uint64_t steps, cell_updates;
    uint64_t cells, moving_cells; /* in memory now, and computed in the last step */
    bool held_back;               /* the budget of cells is holding water back now */
    uint32_t lanes;               /* of the kernel that runs; 0 in the flat model */
    uint64_t reserved[4];
} dt_water_balance;

dt_water_balance dt_water_measure(const dt_water *water);

#ifdef __cplusplus
}
#endif
#endif
