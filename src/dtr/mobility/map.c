#include "dtr/mobility/chart.h"

#include "util/error.h"
#include "util/rect.h"

#include <string.h>

#define POINT_M 0.001

/* `low` and `high` are in posts from the first. */
static dt_post_range range_of(double low, double high, uint32_t count)
{
    double first = ceil(low), last = floor(high);
    if (first > last)
        first = last = round((low + high) / 2);
    return (dt_post_range){(uint32_t)fmin(fmax(first, 0), count),
                           (uint32_t)fmin(fmax(last + 1, 0), count)};
}

dt_post_range dt_chart_columns(const dt_chart *chart, double low, double high)
{
    return range_of((low - chart->south_west.x) / chart->spacing_m.x,
                    (high - chart->south_west.x) / chart->spacing_m.x, chart->columns);
}

dt_post_range dt_chart_rows(const dt_chart *chart, double low, double high)
{
    return range_of((low - chart->south_west.y) / chart->spacing_m.y,
                    (high - chart->south_west.y) / chart->spacing_m.y, chart->rows);
}

dt_rect dt_chart_area(const dt_chart *chart)
{
    dt_point at = chart->south_west, spacing = chart->spacing_m;
    return dt_rect_intersection((dt_rect){at.x - spacing.x / 2, at.y - spacing.y / 2,
                                          at.x + (chart->columns - 0.5) * spacing.x,
                                          at.y + (chart->rows - 0.5) * spacing.y},
                                dtdb_describe(chart->world->ground)->extent);
}

static void bar_the_outside(dt_chart *chart)
{
    dt_rect inside = dtdb_describe(chart->world->ground)->extent;
    dt_point half = {chart->spacing_m.x * 0.5001, chart->spacing_m.y * 0.5001};
    inside =
        (dt_rect){inside.x0 - half.x, inside.y0 - half.y, inside.x1 + half.x, inside.y1 + half.y};
    for (uint32_t row = 0; row < chart->rows; row++)
        for (uint32_t column = 0; column < chart->columns; column++)
            if (!dt_rect_holds(inside, (dt_point){chart->south_west.x + column * chart->spacing_m.x,
                                                  chart->south_west.y + row * chart->spacing_m.y}))
                dt_chart_set(chart, column, row, (dt_finding){.rating = DT_RATING_NO_GO});
}

static dt_status fill(dt_chart *chart)
{
    memset(chart->posts, 0, (size_t)chart->columns * chart->rows * sizeof *chart->posts);
    if (!dt_rect_is_empty(dt_chart_area(chart))) {
        DT_TRY(dt_chart_survey(chart));
        DT_TRY(dt_chart_works(chart));
    }
    bar_the_outside(chart);
    return DT_OK;
}

dt_status dt_chart_point(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_point at,
                         dt_finding *finding)
{
    dt_mobility_post post;
    *finding = (dt_finding){0};
    return fill(&(dt_chart){spec, world, at, {POINT_M, POINT_M}, 1, 1, &post, .details = finding});
}

dt_status dt_mobility_map(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_rect rect,
                          uint32_t columns, uint32_t rows, dt_mobility_post *posts,
                          const dt_observer *observer, dt_error *error)
{
    dt_point spacing_m = {(rect.x1 - rect.x0) / (columns - 1.0),
                          (rect.y1 - rect.y0) / (rows - 1.0)};
    if (columns < 2 || rows < 2 || !(spacing_m.x > 0 && spacing_m.y > 0) ||
        !isfinite(spacing_m.x + spacing_m.y))
        return dt_fail(
            error, DT_INVALID,
            "a mobility map needs a rectangle with an area, and 2 posts or more each way");
    dt_status status = fill(&(dt_chart){
        spec, world, {rect.x0, rect.y0}, spacing_m, columns, rows, posts, .observer = observer});
    if (status != DT_OK)
        return dt_fail(error, status, "cannot make the mobility map: %s", dt_status_text(status));
    dt_progress(observer, "judging the ground", 1);
    return DT_OK;
}
