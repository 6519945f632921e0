/* The shallow-water model's steps in time.
 *
 * A step reads each awake tile's `now` and writes its `next`, so tiles go in any order, on any
 * thread. All else, sums included, is done by the caller's thread in the order of the list.
 *
 * A step is tried, and thrown away if it proves too long for the waves that it met. So nothing that
 * is done to the water or the ground between steps can make it unstable. */
#include "dtr/water/shallow.h"

#include <math.h>

#define COURANT 0.9          /* what a step aims for; 1 is the limit of stability */
#define LONGEST_S_PER_M 10.0 /* of a step, for each metre of a cell */
#define CALM_M2_S 1e-5       /* 0.1 mm/s, or more in the shallows; less on cells under 1 m */
#define CALM_STEPS 16
#define SWEEP_STEPS 256

/* ---- Which tiles are awake ---- */

static void keep_awake(dt_shallow *model, dt_tile *tile)
{
    tile->needed = true;
    if (!tile->awake)
        model->awake[model->awake_count++] = tile;
    tile->awake = true;
}

void dt_tile_wake(dt_shallow *model, dt_tile *tile)
{
    keep_awake(model, tile);
    tile->restless = CALM_STEPS;
}

static bool on_grid(const dt_shallow *model, int32_t x, int32_t y)
{
    return x >= 0 && y >= 0 && (uint32_t)x * SIDE < model->water.options.columns &&
           (uint32_t)y * SIDE < model->water.options.rows;
}

/* A restless tile keeps itself awake, and the wet ones around it. */
static void rouse_neighbours(dt_shallow *model, dt_tile *tile)
{
    for (int i = 0; i < AROUND; i++)
        if (tile->around[i] && (i == SELF || tile->around[i]->depth_m > DRY_M))
            keep_awake(model, tile->around[i]);
}

/* Makes the tiles that this one may spill into, and wakes them if it is restless. */
static void open_sides(dt_shallow *model, dt_tile *tile)
{
    tile->held = false;
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        int i = dt_beyond(side), x = tile->x + i % 3 - 1, y = tile->y + i / 3 - 1;
        if (!(tile->spills >> side & 1))
            continue;
        if (!tile->around[i] && on_grid(model, x, y) && !dt_tile_get(model, x, y))
            tile->held = true;
        if (tile->around[i] && tile->restless > 0)
            keep_awake(model, tile->around[i]);
    }
}

static void choose_tiles(dt_shallow *model)
{
    for (size_t i = 0; i < model->awake_count; i++) {
        dt_tile *tile = model->awake[i];
        if (tile->restless > 0)
            rouse_neighbours(model, tile);
        open_sides(model, tile);
    }
    size_t kept = 0;
    for (size_t i = 0; i < model->awake_count; i++) {
        dt_tile *tile = model->awake[i];
        tile->awake = tile->needed;
        tile->needed = false;
        if (tile->awake)
            model->awake[kept++] = tile;
    }
    model->awake_count = kept;
}

/* ---- Sources, drains and the soil ---- */

static double open_feed(dt_shallow *model, const dt_water_feed *feed)
{
    double missing = feed->rate_m_s > 0 ? dt_tiles_cover(model, feed->window) : 0;
    for (dt_tile_walk walk = {.window = feed->window}; dt_tiles_next(model, &walk);) {
        walk.tile->fed |= feed->rate_m_s > 0;
        if (feed->rate_m_s > 0 || (feed->rate_m_s < 0 && walk.tile->depth_m > 0))
            dt_tile_wake(model, walk.tile);
    }
    return missing * feed->rate_m_s * dt_cell_area(model);
}

static void open_edge(dt_shallow *model, int side)
{
    dtdb_window cells = dt_edge_cells(&model->water.options, side);
    dt_tiles_cover(model, cells);
    for (dt_tile_walk walk = {.window = cells}; dt_tiles_next(model, &walk);) {
        if (!walk.tile->shore)
            dt_tile_wake(model, walk.tile);
        walk.tile->shore = true;
    }
}

/* Makes and wakes the tiles where water comes in. Returns the longest step that the sources allow:
 * the waves of the depth that one adds, sqrt(g rate dt), must not cross a cell in dt. */
static double open_feeds(dt_shallow *model)
{
    const dt_water *water = &model->water;
    for (int side = 0; side < DT_WATER_SIDES; side++)
        if (water->options.edges[side].kind >= DT_WATER_LEVEL)
            open_edge(model, side);
    for (size_t i = 0; i < model->tile_count; i++)
        model->tiles[i]->fed = false;
    double fastest_m_s = 0;
    model->refused_m3_s = 0;
    for (size_t i = 0; i < water->feed_count; i++) {
        model->refused_m3_s += open_feed(model, &water->feeds[i]);
        fastest_m_s = fmax(fastest_m_s, water->feeds[i].rate_m_s);
    }
    double cell_m = COURANT / (model->step.per_metre[X] + model->step.per_metre[Y]);
    return fastest_m_s > 0 ? cbrt(cell_m * cell_m / (GRAVITY * fastest_m_s)) : INFINITY;
}

static void run_feeds(const dt_shallow *model, dt_tile *tile, dt_tile_outcome *outcome)
{
    dtdb_window own = dt_tile_window(model, tile);
    for (size_t i = 0; i < model->water.feed_count; i++) {
        const dt_water_feed *feed = &model->water.feeds[i];
        dtdb_window part = dt_water_overlap(feed->window, own);
        double depth_m = feed->rate_m_s * model->step.seconds, change = 0;
        if (depth_m > 0 && !tile->fed)
            continue;
        for (uint32_t y = 0; y < part.rows; y++) {
            int first = dt_cell_index(part.column, part.row + (int32_t)y);
            for (int cell = first; cell < first + (int)part.columns; cell++)
                change += dt_flow_add(tile->next, cell, depth_m);
        }
        if (depth_m > 0)
            outcome->added += change;
        else
            outcome->drained -= change;
    }
}

static void soak(const dt_shallow *model, dt_tile *tile, dt_tile_outcome *outcome)
{
    for (int cell = 0; cell < CELLS; cell++)
        if (tile->next->depth[cell] > 0)
            outcome->infiltrated -= dt_flow_add(
                tile->next, cell, -(double)tile->cells->infiltration[cell] * model->step.seconds);
}

/* ---- One step ---- */

/* A large flood does not fit the caches. The list runs mostly west to east, so what is first
 * touched is a tile just ahead, and the rows of the halo that lie north of it. */
static void look_ahead(const dt_shallow *model, size_t index, dt_kernel_step *step)
{
    const dt_tile *later = model->awake[index + 2 < model->awake_count ? index + 2 : index];
    step->later_flow = later->now;
    step->later_floor = &later->cells->floor;
    const dt_tile *north = later->around[dt_beyond(DT_WATER_NORTH)];
    for (int cell = 0; north && cell < HALO * SIDE; cell += SIDE) {
        __builtin_prefetch(&north->now->depth[cell]);
        __builtin_prefetch(&north->now->velocity[X][cell]);
        __builtin_prefetch(&north->now->velocity[Y][cell]);
        __builtin_prefetch(&north->cells->floor.bed[cell]);
        __builtin_prefetch(&north->cells->floor.drag[cell]);
    }
}

static void step_tile(void *context, size_t index, uint32_t thread)
{
    const dt_shallow *model = context;
    const dt_water_options *grid = &model->water.options;
    dt_tile *tile = model->awake[index];
    dt_patch *patch = &model->patches[thread];

    dt_kernel_step step = model->step;
    look_ahead(model, index, &step);
    dt_neighbourhood around;
    for (int i = 0; i < AROUND; i++) {
        const dt_tile *other = tile->around[i];
        around.flow[i] = other ? other->now : &model->wall->flows[0];
        around.floor[i] = other ? &other->cells->floor : &model->wall->floor;
        step.rough |= other && other->rough;
    }
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        const dt_tile *other = tile->around[dt_beyond(side)];
        step.shut |= (unsigned)(other && !other->awake) << side;
    }

    model->kernel->gather(patch, &around, step.rough);
    bool at_edge = dt_edges_surround(grid, tile, patch);
    dt_tile_outcome outcome = {.most = model->kernel->step(patch, &step, tile->now, tile->next)};
    if (at_edge)
        outcome.outflow = dt_edges_settle(grid, tile, patch);
    if (model->water.feed_count > 0)
        run_feeds(model, tile, &outcome);
    if (tile->porous)
        soak(model, tile, &outcome);
    bool exchanged = outcome.added > 0 || outcome.drained > 0 || outcome.infiltrated > 0;
    if (at_edge || exchanged)
        outcome.most.depth_m = dt_flow_deepest(tile->next);
    if (exchanged)
        outcome.most.stir_m2_s = INFINITY;
    outcome.spills = dt_flow_spills(tile->next, DRY_M);
    model->outcomes[index] = outcome;
}

/* Returns how many such steps a second stability would need. */
static double try_step(dt_shallow *model, double seconds)
{
    dt_kernel_step *step = &model->step;
    step->seconds = (float)seconds;
    dt_crew_run(model->crew, model->awake_count, step_tile, model);
    float crossings_hz = 0;
    for (size_t i = 0; i < model->awake_count; i++)
        if (model->outcomes[i].most.crossings_hz > crossings_hz)
            crossings_hz = model->outcomes[i].most.crossings_hz;
    return crossings_hz +
           4.0 * step->viscosity *
               (step->per_metre[X] * step->per_metre[X] + step->per_metre[Y] * step->per_metre[Y]);
}

/* `fullness` is the step's share of a full one, so that short steps lull no tile to sleep. */
static void accept_step(dt_shallow *model, float fullness)
{
    dt_water_balance *balance = &model->balance;
    double area = dt_cell_area(model), calm = CALM_M2_S * fmin(1, sqrt(area));
    for (size_t i = 0; i < model->awake_count; i++) {
        dt_tile *tile = model->awake[i];
        const dt_tile_outcome *outcome = &model->outcomes[i];
        dt_flow *old = tile->now;
        tile->now = tile->next;
        tile->next = old;
        tile->changed |= tile->depth_m > 0 || outcome->most.depth_m > 0;
        tile->depth_m = outcome->most.depth_m;
        tile->spills = outcome->spills;
        if (outcome->most.stir_m2_s > calm || tile->fed || model->water.options.never_skip)
            tile->restless = CALM_STEPS;
        else
            tile->restless = outcome->most.stir_m2_s > 0 ? tile->restless - fullness : 0;
        balance->added_m3 += outcome->added * area;
        balance->drained_m3 += outcome->drained * area;
        balance->infiltrated_m3 += outcome->infiltrated * area;
        balance->outflow_m3 += outcome->outflow * area;
    }
    balance->cell_updates += balance->moving_cells;
    balance->steps++;
}

/* Returns the step's length, which goes evenly into the time that is left. */
static double take_step(dt_shallow *model, double left_s, double longest_s)
{
    for (;;) {
        double stride_s = fmin(model->stride_s, longest_s);
        double seconds = left_s / ceil(left_s / stride_s);
        if (!(seconds > 0)) /* the count of steps overflowed */
            seconds = stride_s;
        double needed_hz = try_step(model, seconds);
        double stable_s = needed_hz > 0 ? COURANT / needed_hz : INFINITY;
        if (seconds * needed_hz <= 1) {
            model->stride_s = fmin(stable_s, 2 * stride_s);
            accept_step(model, (float)(seconds / stride_s));
            return seconds;
        }
        model->stride_s = fmax(stable_s, seconds / 8);
    }
}

double dt_shallow_advance(dt_water *water, double seconds, uint32_t max_steps)
{
    dt_shallow *model = (dt_shallow *)water;
    double done_s = 0, longest_s = 0;
    for (uint32_t steps = 0; done_s < seconds && steps < max_steps; steps++) {
        if (steps % SWEEP_STEPS == 0) {
            dt_tiles_sweep(model);
            longest_s = fmin(open_feeds(model), LONGEST_S_PER_M * fmin(water->options.spacing_x_m,
                                                                       water->options.spacing_y_m));
        }
        choose_tiles(model);
        model->balance.moving_cells = model->awake_count * CELLS;
        double left_s = seconds - done_s;
        double step_s = model->awake_count > 0 ? take_step(model, left_s, longest_s) : left_s;
        model->balance.refused_m3 += model->refused_m3_s * step_s;
        model->balance.seconds += step_s;
        done_s = step_s < left_s ? done_s + step_s : seconds;
    }
    return fmin(done_s, seconds);
}
