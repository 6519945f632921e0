/* A mobility map while it is being made. */
#ifndef DT_MOBILITY_CHART_H
#define DT_MOBILITY_CHART_H

#include "dtr/mobility/finding.h"

typedef struct dt_chart {
    const dt_vehicle_spec *spec;
    const dt_vehicle_world *world;
    dt_point south_west, spacing_m;
    uint32_t columns, rows;
    dt_mobility_post *posts;
    dt_finding *details; /* one for each post; may be NULL */
    const dt_observer *observer;
} dt_chart;

/* Posts along one side, from `first` up to `end`. */
typedef struct dt_post_range {
    uint32_t first, end;
} dt_post_range;

/* Those that lie from `low` to `high`; if none does, the one whose cell holds the middle. */
dt_post_range dt_chart_columns(const dt_chart *chart, double low, double high);
dt_post_range dt_chart_rows(const dt_chart *chart, double low, double high);

/* Its posts' cells, as far as they are on the terrain. */
dt_rect dt_chart_area(const dt_chart *chart);

static inline void dt_chart_set(dt_chart *chart, uint32_t column, uint32_t row, dt_finding finding)
{
    size_t i = (size_t)row * chart->columns + column;
    chart->posts[i] = (dt_mobility_post){(uint8_t)finding.rating, (uint8_t)finding.cause};
    if (chart->details)
        chart->details[i] = finding;
}

/* Unless the post has worse already. */
static inline void dt_chart_mark(dt_chart *chart, uint32_t column, uint32_t row, dt_finding finding)
{
    dt_mobility_post old = chart->posts[(size_t)row * chart->columns + column];
    if (dt_is_worse(finding.rating, finding.cause, old.rating, old.cause))
        dt_chart_set(chart, column, row, finding);
}

/* survey.c: marks the relief, the soil and the water. */
dt_status dt_chart_survey(dt_chart *chart);

/* works.c: and then the mines, the bridges and the walls. */
dt_status dt_chart_works(dt_chart *chart);

/* map.c: one place, as a very fine map would show it. */
dt_status dt_chart_point(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_point at,
                         dt_finding *finding);

#endif
