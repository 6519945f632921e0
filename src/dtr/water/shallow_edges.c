/* The edges of the grid. A closed one is the wall that stands wherever there is no cell. For the
 * other kinds, made-up cells beyond the edge stand for the water there. */
#include "dtr/water/shallow.h"

#include <math.h>

dtdb_window dt_edge_cells(const dt_water_options *grid, int side)
{
    if (side / 2 == X)
        return (dtdb_window){side % 2 ? (int32_t)grid->columns - 1 : 0, 0, 1, grid->rows};
    return (dtdb_window){0, side % 2 ? (int32_t)grid->rows - 1 : 0, grid->columns, 1};
}

/* One side of the grid, as a patch sees it. */
typedef struct border {
    int axis, sign; /* the way out */
    int last;       /* the grid's outermost cell, counted along the axis from the tile's first */
    int first_at;   /* that cell in the patch, in the tile's first row or column */
    int outward, along;
} border;

static border border_of(const dt_water_options *grid, const dt_tile *tile, int side)
{
    dtdb_window cells = dt_edge_cells(grid, side);
    int axis = side / 2, sign = side % 2 ? 1 : -1, stride = axis == X ? 1 : PITCH;
    int last = axis == X ? cells.column - tile->x * SIDE : cells.row - tile->y * SIDE;
    return (border){axis, sign, last, FIRST + last * stride, sign * stride, PITCH / stride};
}

static bool in_patch(int place)
{
    return place >= -HALO && place < SIDE + HALO;
}

/* Sets the cell that is `distance` beyond the outermost one, which is `at`. */
static void make_up(const dt_water_edge *edge, border side, dt_patch *patch, int at, int distance)
{
    float bed = patch->bed[at], inner_bed = patch->bed[at - side.outward];
    float rise = inner_bed < WALL_M ? bed - inner_bed : 0;
    float depth = 0, out = 0, across = 0;
    if (edge->kind == DT_WATER_OPEN) {
        bed += fminf(rise, 0) * (float)distance;
    } else if (edge->kind == DT_WATER_LEVEL) {
        bed += rise / 2;
        depth = (float)fmax(edge->level_m - bed, 0);
        /* Still water cannot come in faster than its own waves. */
        out = fmaxf((float)side.sign * patch->velocity[side.axis][at], -sqrtf(GRAVITY * depth));
        across = out > 0 ? patch->velocity[!side.axis][at] : 0;
    } else {
        float inflow = (float)edge->inflow_m2_s, critical = cbrtf(inflow * inflow / GRAVITY);
        bed += rise * (float)distance;
        depth = edge->inflow_depth_m > 0 ? (float)edge->inflow_depth_m
                                         : fmaxf(patch->depth[at], critical);
        out = depth > DRY_M ? -inflow / depth : 0;
    }
    int beyond = at + distance * side.outward;
    patch->bed[beyond] = bed;
    patch->drag[beyond] = patch->drag[at];
    patch->depth[beyond] = depth;
    patch->velocity[side.axis][beyond] = depth > DRY_M ? (float)side.sign * out : 0;
    patch->velocity[!side.axis][beyond] = across;
}

bool dt_edges_surround(const dt_water_options *grid, const dt_tile *tile, dt_patch *patch)
{
    bool any = false;
    for (int i = 0; i < DT_WATER_SIDES; i++) {
        if (grid->edges[i].kind == DT_WATER_CLOSED)
            continue;
        border side = border_of(grid, tile, i);
        for (int distance = 1; distance <= HALO && in_patch(side.last + distance * side.sign);
             distance++) {
            any = true;
            for (int place = -HALO; place < SIDE + HALO; place++) {
                int at = side.first_at + place * side.along;
                if (patch->bed[at] < WALL_M)
                    make_up(&grid->edges[i], side, patch, at, distance);
            }
        }
    }
    return any;
}

double dt_edges_settle(const dt_water_options *grid, const dt_tile *tile, const dt_patch *patch)
{
    dtdb_window own = dt_water_tile_window(grid, tile->x, tile->y);
    dt_flow *flow = tile->next;
    for (uint32_t cell = 0; cell < CELLS; cell++)
        if (cell % SIDE >= own.columns || cell / SIDE >= own.rows)
            flow->depth[cell] = flow->carry[cell] = flow->velocity[X][cell] =
                flow->velocity[Y][cell] = 0;

    double outflow = 0;
    for (int i = 0; i < DT_WATER_SIDES; i++) {
        border side = border_of(grid, tile, i);
        if (side.last < 0 || side.last >= SIDE)
            continue;
        int face = side.first_at + (side.sign > 0 ? side.outward : 0);
        for (int place = 0; place < (int)(side.axis == X ? own.rows : own.columns); place++)
            outflow +=
                (double)side.sign * patch->fluxes[side.axis].moved[face + place * side.along];
    }
    return outflow;
}
