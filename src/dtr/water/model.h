/* What a model of water fills in to stand behind <dt/water.h>. water.c checks every argument and
 * turns places into cells, so a model sees only finite numbers and windows within the grid. */
#ifndef DT_WATER_MODEL_H
#define DT_WATER_MODEL_H

#include <dt/water.h>

#define DT_WATER_MAX_THREADS 64

/* A source, as the cells that it covers. The window is never empty. */
typedef struct dt_water_feed {
    dtdb_window window;
    double rate_m_s; /* of depth, in each cell */
} dt_water_feed;

/* Each does what its namesake in <dt/water.h> says. `hulls_changed` and `blast` may be NULL. */
typedef struct dt_water_operations {
    void (*free)(dt_water *water);
    void (*ground_changed)(dt_water *water, dtdb_window window);
    /* Rows of the arrays are `stride` floats apart. No depth is negative. */
    dt_status (*write)(dt_water *water, dtdb_window window, size_t stride, const float *depth_m,
                       const float *east_m_s, const float *north_m_s, dt_error *error);
    dt_status (*fill)(dt_water *water, int32_t column, int32_t row, double level_m,
                      dt_error *error);
    dt_status (*pour)(dt_water *water, dtdb_window window, double depth_m, dt_error *error);
    /* `water->hulls` is the new list. */
    void (*hulls_changed)(dt_water *water, const dt_water_hull *old, size_t old_count);
    void (*blast)(dt_water *water, dt_point centre, double radius_m, double speed_m_s);
    /* Runs `water->feeds`. `seconds` and `max_steps` are above 0. */
    double (*advance)(dt_water *water, double seconds, uint32_t max_steps);
    /* The arrays come filled with 0. */
    void (*read)(const dt_water *water, dtdb_window window, size_t stride, float *depth_m,
                 float *east_m_s, float *north_m_s);
    void (*list)(dt_water *water, dt_water_listing listing, dt_water_visit *visit, void *context);
    dt_water_balance (*measure)(const dt_water *water);
} dt_water_operations;

/* The first member of a model's own struct. The model sets the first two, and water.c the rest. */
struct dt_water {
    const dt_water_operations *operations;
    dt_water_options options; /* with the defaults filled in */
    dt_water_feed *feeds;
    size_t feed_count;
    dt_water_hull *hulls;
    size_t hull_count;
};

dt_status dt_shallow_create(const dt_water_options *options, dt_water **water, dt_error *error);
dt_status dt_flat_create(const dt_water_options *options, dt_water **water, dt_error *error);

/* The cells whose centres lie in `rect`, clipped to the grid. It may be empty. */
dtdb_window dt_water_cells_within(const dt_water_options *grid, dt_rect rect);

/* The cells of tile (`x`, `y`), clipped to the grid. */
dtdb_window dt_water_tile_window(const dt_water_options *grid, int32_t x, int32_t y);

/* The cells that two windows share. It may be empty. */
dtdb_window dt_water_overlap(dtdb_window a, dtdb_window b);

#endif
