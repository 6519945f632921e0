/* libdtmodel: the digging tool. A blade cuts what it sweeps, piles it in front, spills it at the
 * sides, and is resisted. docs/models/digging.md gives the rules.
 *
 * dt_blade_push works on arrays, and a dt_digger does the same to the shared ground. Heights are
 * whole numbers of DTDB_UNIT, so their sum is kept exactly. Rows run south to north. */
#ifndef DT_BLADE_H
#define DT_BLADE_H

#include <dt/dis.h>
#include <dt/frame.h>
#include <dt/soil.h>
#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The class of a blade's articulated parts. */
#define DT_CLASS_BLADE 3424

/* Among an entity's capabilities: its own simulator moves the soil, so bladeDTR must not. */
#define DT_CAPABILITY_DIGS (1U << 31)

/* ---- Blades ---- */

/* It never changes, so any number of threads may use it. */
typedef struct dt_blade dt_blade;

/* "straight" and "vee" are built in. Any other name is the path of a DIG_TOOL_CONFIG file. */
dt_status dt_blade_load(const char *name, const dt_observer *observer, dt_blade **blade,
                        dt_error *error);
void dt_blade_free(dt_blade *blade);

/* Across, from the back of the cutting edge to its front, and up. */
dt_vector dt_blade_size_m(const dt_blade *blade);

typedef struct dt_blade_pose {
    dt_vector at; /* the middle of the box round its cutting edge, at the lowest point's height */
    dt_angles angles; /* as in the terrain's frame. The heading is its vehicle's */
    double slew_deg;  /* clockwise from that heading, so that soil runs off to the right */
} dt_blade_pose;

/* ---- The force ---- */

typedef struct dt_wedge {
    double width_m, depth_m;
    double rake_deg;     /* of the blade's face, from the horizontal */
    double friction_deg; /* between that and the soil */
    double surcharge_kpa, adhesion_kpa;
} dt_wedge;

typedef struct dt_wedge_force {
    double total_kn;
    double draught_kn, down_kn; /* its parts: against the motion, and pulling the blade in */
    double slip_deg;            /* of the plane on which the soil fails */
} dt_wedge_force;

/* Reece's equation, with McKyes's factors for the weakest wedge. */
dt_wedge_force dt_wedge_resistance(const dt_wedge *wedge, const dt_soil *soil);

/* ---- On arrays ---- */

typedef struct dt_blade_grid {
    dt_vector origin; /* the south-west post's x and y, and the z at which heights are 0 */
    double spacing_m;
    uint32_t columns, rows;
    int32_t *heights, *loose; /* as in dt_slump_grid, and neither is NULL */
    const int32_t *base;      /* the heights before anything disturbed them; NULL: 0 */
    const dt_soil *soil;
    uint64_t reserved[4];
} dt_blade_grid;

typedef struct dt_blade_work {
    double draught_kn; /* that it takes to go on from where the push ended */
    double depth_m;    /* of the edge there, below the firm ground */
    double load_m3;    /* that lies before the blade */
    double cut_m3;     /* of firm ground, in this push */
    uint32_t mines;    /* that a dt_digger moved */
    uint64_t reserved[4];
} dt_blade_work;

/* Moves the blade in a straight line, of 100 m at most. Only forward motion moves soil, and none
 * leaves the grid. `changed`, which may be NULL, gets the posts to hand to dt_slump_step. */
dt_status dt_blade_push(const dt_blade *blade, const dt_blade_grid *grid, dt_blade_pose from,
                        dt_blade_pose to, dt_blade_work *work, dtdb_window *changed,
                        dt_error *error);

/* ---- On the shared ground ---- */

typedef struct dt_digger dt_digger;

/* The blade and the soils must outlast it. One thread at a time may use it. */
dt_status dt_digger_create(const dt_blade *blade, const dt_soils *soils, dt_digger **digger,
                           dt_error *error);
void dt_digger_free(dt_digger *digger);

/* dt_blade_push, in one update for each half metre. Mines go with the soil, and stay live. `by` is
 * for the history, and may be all zero. */
dt_status dt_digger_push(dt_digger *digger, dt_terrain *terrain, dt_dis_id by, dt_blade_pose from,
                         dt_blade_pose to, dt_blade_work *work, dt_error *error);

/* Gives `pose` the height, pitch and roll at which the edge would just touch the firm ground: that
 * which lies under any loose soil, and which the blade has not yet cut. Lower it from there to dig.
 * The ground is felt `ahead_m` further on, and the height is for that place. */
dt_status dt_blade_feel(const dt_blade *blade, const dtdb *ground, double ahead_m,
                        dt_blade_pose *pose);

#ifdef __cplusplus
}
#endif
#endif
