/* The front of both models of water: checks what it is given, and turns places into cells. */
#include "dtr/water/model.h"

#include "util/error.h"
#include "util/rect.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIDE ((uint32_t)1 << 24) /* columns, or rows */
#define DEFAULT_CELLS ((uint64_t)1 << 22)

/* Far past anything real, and far short of what would overflow a float in the equations. */
#define MAX_DEPTH_M 20000.0
#define MAX_SPEED_M_S 1000.0
#define MIN_SPACING_M 1e-4
#define MAX_SPACING_M 1e6
#define MAX_PLACE_M 1e12

static bool within(double value, double low, double high)
{
    return value >= low && value <= high;
}

static bool is_place(dt_point point)
{
    return fabs(point.x) <= MAX_PLACE_M && fabs(point.y) <= MAX_PLACE_M;
}

static bool is_area(dt_rect area)
{
    return is_place((dt_point){area.x0, area.y0}) && is_place((dt_point){area.x1, area.y1}) &&
           !dt_rect_is_empty(area);
}

static size_t cell_count(dtdb_window window)
{
    return (size_t)window.columns * window.rows;
}

/* ---- Places and cells ---- */

static dtdb_window whole_grid(const dt_water_options *grid)
{
    return (dtdb_window){0, 0, grid->columns, grid->rows};
}

dtdb_window dt_water_overlap(dtdb_window a, dtdb_window b)
{
    int32_t column = a.column > b.column ? a.column : b.column;
    int32_t row = a.row > b.row ? a.row : b.row;
    double columns = fmin((double)a.column + a.columns, (double)b.column + b.columns) - column;
    double rows = fmin((double)a.row + a.rows, (double)b.row + b.rows) - row;
    if (columns <= 0 || rows <= 0)
        return (dtdb_window){0};
    return (dtdb_window){column, row, (uint32_t)columns, (uint32_t)rows};
}

dtdb_window dt_water_tile_window(const dt_water_options *grid, int32_t x, int32_t y)
{
    dtdb_window tile = {x * DT_WATER_TILE, y * DT_WATER_TILE, DT_WATER_TILE, DT_WATER_TILE};
    return dt_water_overlap(tile, whole_grid(grid));
}

/* In cells from the centre of cell (0, 0). */
static dt_point on_grid(const dt_water_options *grid, double x, double y)
{
    return (dt_point){(x - grid->south_west.x) / grid->spacing_x_m,
                      (y - grid->south_west.y) / grid->spacing_y_m};
}

dtdb_window dt_water_cells_within(const dt_water_options *grid, dt_rect rect)
{
    const double slack = 1e-6; /* a centre on the edge counts, however it was rounded */
    dt_point low = on_grid(grid, rect.x0, rect.y0), high = on_grid(grid, rect.x1, rect.y1);
    dt_rect cells = dt_rect_intersection((dt_rect){ceil(low.x - slack), ceil(low.y - slack),
                                                   floor(high.x + slack), floor(high.y + slack)},
                                         (dt_rect){0, 0, grid->columns - 1.0, grid->rows - 1.0});
    if (dt_rect_is_empty(rect) || dt_rect_is_empty(cells))
        return (dtdb_window){0};
    return (dtdb_window){(int32_t)cells.x0, (int32_t)cells.y0, (uint32_t)(cells.x1 - cells.x0) + 1,
                         (uint32_t)(cells.y1 - cells.y0) + 1};
}

/* Empty for a point off the grid. */
static dtdb_window cell_holding(const dt_water_options *grid, dt_point point)
{
    dt_point cell = on_grid(grid, point.x, point.y);
    double column = floor(cell.x + 0.5), row = floor(cell.y + 0.5);
    if (!within(column, 0, grid->columns - 1.0) || !within(row, 0, grid->rows - 1.0))
        return (dtdb_window){0};
    return (dtdb_window){(int32_t)column, (int32_t)row, 1, 1};
}

static dtdb_window cells_fed(const dt_water_options *grid, dt_rect area)
{
    dtdb_window window = dt_water_cells_within(grid, area);
    if (cell_count(window) > 0)
        return window;
    return cell_holding(grid, dt_rect_centre(area));
}

static double area_m2(const dt_water_options *grid, dtdb_window window)
{
    return (double)cell_count(window) * grid->spacing_x_m * grid->spacing_y_m;
}

/* Where `part` starts in an array that holds `whole`. */
static size_t offset_in(dtdb_window whole, dtdb_window part)
{
    return (size_t)((int64_t)part.row - whole.row) * whole.columns +
           (size_t)((int64_t)part.column - whole.column);
}

/* ---- Life ---- */

static bool is_edge(const dt_water_edge *edge)
{
    return (unsigned)edge->kind <= DT_WATER_INFLOW && fabs(edge->level_m) <= MAX_DEPTH_M &&
           within(edge->inflow_m2_s, 0, MAX_DEPTH_M) &&
           within(edge->inflow_depth_m, 0, MAX_DEPTH_M);
}

static dt_status check_options(const dt_water_options *options, dt_error *error)
{
    if (!options->ground)
        return dt_fail(error, DT_INVALID, "the water has no ground; set the callback");
    if (!within(options->columns, 1, MAX_SIDE) || !within(options->rows, 1, MAX_SIDE))
        return dt_fail(error, DT_INVALID, "the water's grid is %u by %u; a side is 1 to %u cells",
                       options->columns, options->rows, MAX_SIDE);
    if (!within(options->spacing_x_m, MIN_SPACING_M, MAX_SPACING_M) ||
        !within(options->spacing_y_m, MIN_SPACING_M, MAX_SPACING_M))
        return dt_fail(error, DT_INVALID, "the water's cells are %g by %g m; a side is %g to %g m",
                       options->spacing_x_m, options->spacing_y_m, MIN_SPACING_M, MAX_SPACING_M);
    if (!is_place(options->south_west))
        return dt_fail(error, DT_INVALID, "the water's south-west corner is not a place");
    if (!within(options->viscosity_m2_s, 0, 1e6))
        return dt_fail(error, DT_INVALID, "the viscosity is %g m2/s; give 0 to 1000000",
                       options->viscosity_m2_s);
    if (options->threads > DT_WATER_MAX_THREADS)
        return dt_fail(error, DT_INVALID, "%u threads are too many; the most is %d",
                       options->threads, DT_WATER_MAX_THREADS);
    for (int side = 0; side < DT_WATER_SIDES; side++)
        if (!is_edge(&options->edges[side]))
            return dt_fail(error, DT_INVALID, "an edge of the water has a wrong kind or number");
    return DT_OK;
}

dt_status dt_water_create(const dt_water_options *options, dt_water **water, dt_error *error)
{
    *water = NULL;
    DT_TRY(check_options(options, error));
    dt_water_options settled = *options;
    if (settled.max_cells == 0)
        settled.max_cells = DEFAULT_CELLS;
    if (settled.threads == 0)
        settled.threads = 1;

    switch (settled.model) {
    case DT_WATER_SHALLOW:
        return dt_shallow_create(&settled, water, error);
    case DT_WATER_FLAT:
        return dt_flat_create(&settled, water, error);
    default:
        return dt_fail(error, DT_UNSUPPORTED, "there is no model of water numbered %d",
                       (int)settled.model);
    }
}

void dt_water_free(dt_water *water)
{
    if (!water)
        return;
    free(water->feeds);
    free(water->hulls);
    water->operations->free(water);
}

void dt_water_ground_changed(dt_water *water, dt_rect rect)
{
    dtdb_window window = dt_water_cells_within(&water->options, rect);
    if (cell_count(window) > 0)
        water->operations->ground_changed(water, window);
}

/* ---- Adding and taking ---- */

static dt_status check_values(const float *values, dtdb_window window, double low, double high,
                              const char *what, dt_error *error)
{
    for (size_t i = 0; values && i < cell_count(window); i++)
        if (!within(values[i], low, high))
            return dt_fail(error, DT_INVALID,
                           "the %s is %g at column %lld, row %lld from the south; give %g to %g",
                           what, values[i], window.column + (long long)(i % window.columns),
                           window.row + (long long)(i / window.columns), low, high);
    return DT_OK;
}

dt_status dt_water_write(dt_water *water, dtdb_window window, const float *depth_m,
                         const float *east_m_s, const float *north_m_s, dt_error *error)
{
    if (!depth_m)
        return dt_fail(error, DT_INVALID, "there are no depths to write");
    DT_TRY(check_values(depth_m, window, 0, MAX_DEPTH_M, "depth", error));
    DT_TRY(check_values(east_m_s, window, -MAX_SPEED_M_S, MAX_SPEED_M_S, "velocity", error));
    DT_TRY(check_values(north_m_s, window, -MAX_SPEED_M_S, MAX_SPEED_M_S, "velocity", error));
    dtdb_window part = dt_water_overlap(window, whole_grid(&water->options));
    if (cell_count(part) == 0)
        return DT_OK;
    size_t at = offset_in(window, part);
    return water->operations->write(water, part, window.columns, depth_m + at,
                                    east_m_s ? east_m_s + at : NULL,
                                    north_m_s ? north_m_s + at : NULL, error);
}

dt_status dt_water_fill(dt_water *water, dt_point seed, double level_m, dt_error *error)
{
    if (!is_place(seed) || !within(level_m, -MAX_DEPTH_M, MAX_DEPTH_M))
        return dt_fail(error, DT_INVALID, "a lake needs a place, and a level within %g m of 0",
                       MAX_DEPTH_M);
    dtdb_window cell = cell_holding(&water->options, seed);
    if (cell_count(cell) == 0)
        return dt_fail(error, DT_OUTSIDE, "(%g, %g) lies outside the terrain", seed.x, seed.y);
    return water->operations->fill(water, cell.column, cell.row, level_m, error);
}

dt_status dt_water_set_sources(dt_water *water, const dt_water_source *sources, size_t count,
                               dt_error *error)
{
    dt_water_feed *feeds = calloc(count + 1, sizeof *feeds);
    if (!feeds)
        return dt_fail_memory(error);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const dt_water_source *source = &sources[i];
        if (!is_area(source->area) || !isfinite(source->rate_m3_s) || !isfinite(source->rain_m_s)) {
            free(feeds);
            return dt_fail(error, DT_INVALID, "source %zu needs an area and a finite rate", i + 1);
        }
        dtdb_window window = cells_fed(&water->options, source->area);
        if (cell_count(window) == 0)
            continue;
        double rate_m_s = source->rain_m_s + source->rate_m3_s / area_m2(&water->options, window);
        if (rate_m_s > MAX_DEPTH_M) {
            free(feeds);
            return dt_fail(error, DT_INVALID,
                           "source %zu would add %g m of depth a second; spread it more widely",
                           i + 1, rate_m_s);
        }
        feeds[kept++] = (dt_water_feed){window, fmax(rate_m_s, -MAX_DEPTH_M)};
    }
    free(water->feeds);
    water->feeds = feeds;
    water->feed_count = kept;
    return DT_OK;
}

dt_status dt_water_pour(dt_water *water, dt_rect area, double volume_m3, dt_error *error)
{
    if (!is_area(area) || !isfinite(volume_m3))
        return dt_fail(error, DT_INVALID, "pouring needs an area and a finite volume");
    dtdb_window window = cells_fed(&water->options, area);
    if (cell_count(window) == 0)
        return dt_fail(error, DT_OUTSIDE, "(%g, %g) lies outside the terrain", area.x0, area.y0);
    double depth_m = volume_m3 / area_m2(&water->options, window);
    if (depth_m > MAX_DEPTH_M)
        return dt_fail(error, DT_INVALID, "%g m3 would stand %g m deep; spread it more widely",
                       volume_m3, depth_m);
    return water->operations->pour(water, window, fmax(depth_m, -MAX_DEPTH_M), error);
}

/* ---- Pushing ---- */

static bool is_hull(const dt_water_hull *hull)
{
    return is_place(hull->centre) && isfinite(hull->heading_deg) &&
           within(hull->length_m, 0, MAX_SPACING_M) && within(hull->beam_m, 0, MAX_SPACING_M) &&
           within(hull->draught_m, 0, MAX_DEPTH_M);
}

dt_status dt_water_set_hulls(dt_water *water, const dt_water_hull *hulls, size_t count,
                             dt_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!is_hull(&hulls[i]))
            return dt_fail(error, DT_INVALID, "hull %zu has a wrong place or size", i + 1);
    dt_water_hull *copy = calloc(count + 1, sizeof *copy), *old = water->hulls;
    if (!copy)
        return dt_fail_memory(error);
    if (count > 0)
        memcpy(copy, hulls, count * sizeof *copy);
    size_t old_count = water->hull_count;
    water->hulls = copy;
    water->hull_count = count;
    if (water->operations->hulls_changed)
        water->operations->hulls_changed(water, old, old_count);
    free(old);
    return DT_OK;
}

dt_status dt_water_blast(dt_water *water, dt_point centre, double radius_m, double speed_m_s,
                         dt_error *error)
{
    if (!is_place(centre) || !within(radius_m, 0, MAX_SPACING_M) ||
        !within(speed_m_s, 0, MAX_SPEED_M_S))
        return dt_fail(error, DT_INVALID, "a blast needs a place, a radius and 0 to %g m/s",
                       MAX_SPEED_M_S);
    if (water->operations->blast)
        water->operations->blast(water, centre, radius_m, speed_m_s);
    return DT_OK;
}

/* ---- Time, and reading ---- */

double dt_water_advance(dt_water *water, double seconds, uint32_t max_steps)
{
    if (!(seconds > 0 && isfinite(seconds)))
        return 0;
    return water->operations->advance(water, seconds, max_steps ? max_steps : UINT32_MAX);
}

void dt_water_read(const dt_water *water, dtdb_window window, float *depth_m, float *east_m_s,
                   float *north_m_s)
{
    dtdb_window part = dt_water_overlap(window, whole_grid(&water->options));
    float *arrays[] = {depth_m, east_m_s, north_m_s};
    for (size_t i = 0; i < DT_COUNT(arrays); i++) {
        if (!arrays[i])
            continue;
        memset(arrays[i], 0, cell_count(window) * sizeof(float));
        if (cell_count(part) > 0)
            arrays[i] += offset_in(window, part);
    }
    if (cell_count(part) > 0)
        water->operations->read(water, part, window.columns, arrays[0], arrays[1], arrays[2]);
}

void dt_water_list(dt_water *water, dt_water_listing listing, dt_water_visit *visit, void *context)
{
    water->operations->list(water, listing, visit, context);
}

dt_water_balance dt_water_measure(const dt_water *water)
{
    return water->operations->measure(water);
}
