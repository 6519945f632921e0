/* The Fluid Service's client interface.
 *
 * Water is a ground of its own, over the terrain's extent, on a grid of fluid_spacing. So a log-on
 * gives a dt_terrain, and every call of terrain.h works on it: direct reads, the query channel,
 * hey-yous, records and roles. Only the holder of DT_FLUID_ROLE may write its layers. */
#ifndef DT_FLUID_H
#define DT_FLUID_H

#include <dt/frame.h>
#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_FLUID_KEY 0x6000
#define DT_FLUID_ROLE "fluid"

/* The layers. Each post is the centre of a cell, and reads 0 where it is dry. */
enum {
    DT_WATER_DEPTH = 0, /* m */
    DT_WATER_U = 1,     /* m/s, east */
    DT_WATER_V = 2      /* m/s, north */
};

/* Log off with dt_terrain_log_off. */
dt_status dt_fluid_log_on(const dt_logon *logon, dt_terrain **fluid, dt_error *error);

/* ---- Reading the water ----
 * `water` is dt_terrain_ground of a log-on to the Fluid Service, and `ground` that of one to the
 * Terrain Service. Like libdtdb's reads, these ask nothing of either service. */

typedef struct dt_fluid_sample {
    double surface_m; /* the height of the water, or of the ground where it is dry */
    float depth_m, east_m_s, north_m_s;
} dt_fluid_sample;

/* The water at any point. The surface is drawn between the cells and the depth is measured from it
 * to the ground there, so a pond is level right to its shore. Returns DT_OUTSIDE off the extent. */
dt_status dt_fluid_point(const dtdb *water, const dtdb *ground, double x, double y,
                         dt_fluid_sample *sample);

/* A layer of the ground at the centres of the water's `cells`, which lie within its grid. With
 * DTDB_ELEVATION it is the bed, from which their depths are measured; walls are part of that. */
dt_status dt_fluid_bed(const dtdb *water, const dtdb *ground, dtdb_layer_id layer,
                       dtdb_window cells, float *values, dt_error *error);

/* Wet cells that are joined side to side: a pond, with any streams that reach it. */
typedef struct dt_fluid_body {
    double volume_m3, area_m2;
    double level_m; /* the mean of its surface, weighted by depth */
    double depth_m; /* the greatest */
    dt_point deepest;
    dt_rect box;
    dt_point *outline; /* the corners of its outer shore, anticlockwise; islands lie within it */
    size_t outline_count;
} dt_fluid_body;

/* Lists them, largest first. A cell counts as wet if it is deeper than `least_depth_m`. */
dt_status dt_fluid_bodies(const dtdb *water, const dtdb *ground, double least_depth_m,
                          dt_fluid_body **bodies, size_t *count, dt_error *error);
void dt_fluid_bodies_free(dt_fluid_body *bodies, size_t count);

/* A box that floats freely. Set the first three members, and the position's x and y. */
typedef struct dt_fluid_float {
    double length_m, beam_m, draught_m;
    dt_motion motion; /* of the middle of its bottom, in the terrain's frame */
    bool aground;
} dt_fluid_float;

/* Lets it ride the surface and drift with the current for that long. It stops where the water is
 * shallower than its draught, until the water rises, and at the edge of the extent. */
dt_status dt_fluid_drift(const dtdb *water, const dtdb *ground, dt_fluid_float *thing,
                         double seconds);

/* ---- Sources: how any client, at any site, adds or takes water ---- */

/* Kinds of record at the Fluid Service. docs/formats/records.md lays them out. */
#define DT_FLUID_SOURCE_KIND 10
#define DT_FLUID_BALANCE_KIND 11

typedef enum dt_fluid_source_kind {
    DT_FLUID_SPRING = 0, /* `amount` cubic metres a second, over the area; negative is a drain */
    DT_FLUID_RAIN = 1,   /* `amount` millimetres an hour, on the area */
    DT_FLUID_LAKE = 2,   /* fills once, from the area's centre, to the level `amount` */
    DT_FLUID_RAFT = 3    /* puts in a floating thing of the area's size, that draws `amount` m */
} dt_fluid_source_kind;

#define DT_FLUID_MAX_AMOUNT 1e6

typedef struct dt_fluid_source {
    uint64_t id; /* 0 for a new one */
    dt_fluid_source_kind kind;
    dt_rect area; /* may be a point */
    double amount;
    double seconds; /* of the water's own time, after which it is removed; 0 for ever */
    uint64_t reserved[4];
} dt_fluid_source;

/* Adds a source, and leaves its id in it; or changes the one that has that id.
 * Returns DT_INVALID if it lies outside the extent, or a number is out of range. */
dt_status dt_fluid_source_put(dt_terrain *fluid, dt_fluid_source *source, dt_error *error);
dt_status dt_fluid_source_remove(dt_terrain *fluid, uint64_t id, dt_error *error);

/* Lists them all, in the order of their ids. Free the array with free(). */
dt_status dt_fluid_sources(const dtdb *water, dt_fluid_source **sources, size_t *count,
                           dt_error *error);

/* ---- The running balance ---- */

/* Since the last reset, whoever held the role.
 * stored = added - drained - infiltrated - outflow, but for rounding. */
typedef struct dt_fluid_balance {
    double stored_m3;
    double added_m3, drained_m3, infiltrated_m3;
    double outflow_m3; /* over the edges, less what came in over them */
    double refused_m3; /* never added, for want of cells */
    double pace;       /* the water's seconds in one of the exercise's: 1, or less if it slowed */
    bool held_back;    /* by the budget of cells */
    uint64_t reserved[4];
} dt_fluid_balance;

/* Returns DT_NOT_FOUND, and a balance of nothing, if there has been no water. */
dt_status dt_fluid_balance_get(const dtdb *water, dt_fluid_balance *balance);

/* For the holder of the role, to write along with the water. */
dtdb_record dt_fluid_balance_to_record(const dtdb *water, const dt_fluid_balance *balance);

#ifdef __cplusplus
}
#endif
#endif
