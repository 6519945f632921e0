/* Making, comparing and looking over terrain. docs/reference/analysis.md has the commands. */
#ifndef DT_ANALYSIS_H
#define DT_ANALYSIS_H

#include <dt/raster.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Fractal terrain, by midpoint displacement ---- */

typedef struct dtdb_fractal {
    unsigned levels; /* each halves the spacing */
    double sigma_m;  /* the standard deviation of the first level's displacements */
    double hurst;    /* H, from 0 (rough) to 1 (smooth): each level's is 2^-H of the one before */
    uint64_t seed;
    uint64_t reserved[4];
} dtdb_fractal;

/* Adds posts between those of a raster with no voids, which keep their heights. */
dt_status dtdb_fractal_refine(const dtdb_raster *coarse, const dtdb_fractal *fractal,
                              const dt_observer *observer, dtdb_raster *fine, dt_error *error);

/* Makes terrain from nothing, about height 0. Its largest hills are 2^levels posts apart. */
dt_status dtdb_fractal_create(dt_rect extent, uint32_t columns, uint32_t rows,
                              const dtdb_fractal *fractal, const dt_observer *observer,
                              dtdb_raster *raster, dt_error *error);

/* ---- Correlation of two terrains ---- */

typedef struct dtdb_compare_options {
    dt_rect rect;     /* all zero: all that both cover */
    double spacing_m; /* 0: the posts of the finer base */
    uint32_t sight_lines;
    double eye_height_m;  /* at both ends of each */
    double sight_range_m; /* the longest; 0: no limit */
    uint64_t seed;
    uint64_t reserved[4];
} dtdb_compare_options;

dtdb_compare_options dtdb_compare_options_default(void);

#define DTDB_HISTOGRAM_BINS 21

/* Differences are b's elevation less a's, in metres. */
typedef struct dtdb_comparison {
    dtdb_raster differences; /* yours to free */
    double mean, deviation, rms, min, max;
    double size_50, size_95, size_99; /* percentiles, signs apart */
    double largest;
    dt_point largest_at;

    /* The middle bin is centred on 0. The outer two take all that lies beyond them. */
    double bin_m;
    uint64_t bins[DTDB_HISTOGRAM_BINS];

    /* The same, at the detail posts of either one's changed tiles: a crater can fit between the
     * posts above. */
    uint64_t changed_tiles;
    double detail_largest;
    dt_point detail_largest_at;

    uint32_t clear_in_both, blocked_in_both, clear_in_a_only, clear_in_b_only;
    uint64_t reserved[4];
} dtdb_comparison;

/* Compares them at equal x and y. Returns DT_INVALID if they do not overlap. */
dt_status dtdb_compare(const dtdb *a, const dtdb *b, const dtdb_compare_options *options,
                       const dt_observer *observer, dtdb_comparison *comparison, dt_error *error);

/* ---- Viewsheds ---- */

typedef struct dtdb_viewpoint {
    dt_point at;                      /* it moves to the nearest post */
    double height_m, target_height_m; /* above the ground: the eye, and what it looks for */
    double range_m;                   /* 0: no limit */
    /* 0 for a flat Earth and 1 for the real one. The air bends light back by a seventh, to 6/7. */
    double curvature;
    /* The database that the raster is of, whose solids then hide what is behind them; or NULL. */
    const dtdb *solids;
    uint64_t reserved[4];
} dtdb_viewpoint;

/* Replaces each height of a raster with no voids by 1 where the post is seen, 0 where it is hidden,
 * and a void beyond the range. DT_INVALID leaves the heights as they were. */
dt_status dtdb_viewshed(dtdb_raster *raster, const dtdb_viewpoint *viewpoint,
                        const dt_observer *observer, dt_error *error);

/* ---- Burning shapes into a raster ---- */

/* Sets the posts that lie within half of `width_m` of the line, and returns how many. A line is
 * never narrower than the spacing, so that it has no gaps. One point makes a disc. */
uint64_t dtdb_burn_line(dtdb_raster *raster, const dt_point *points, size_t count, double width_m,
                        float value);

/* Sets the posts within the first ring and outside the others. The rings lie end to end in
 * `points`. A post on a west or south edge is within, and one on an east or north edge is not. */
dt_status dtdb_burn_area(dtdb_raster *raster, const dt_point *points, const size_t *ring_sizes,
                         size_t ring_count, float value, uint64_t *posts, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
