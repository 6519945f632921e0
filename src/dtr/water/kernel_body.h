/* The shallow-water kernel, compiled once for each WIDE_LANES under the name KERNEL.
 *
 *     h_t + div(h u) = 0
 *     (h u)_t + div(h u u) = -g h grad(h + z) - g n^2 |u| u / h^(1/3) + div(nu h grad u)
 *
 * It is MUSCL-Hancock: limited slopes, half a step within each cell, then an HLL flux between the
 * hydrostatic reconstructions at each face. Three rules keep it sound:
 *
 * 1. The bed enters only as the difference between neighbours, so altitude costs no precision.
 * 2. A face's flux depends only on the cells near it, never on which tile asks. Two tiles thus
 *    compute the same bits for the face that they share, and volume is kept.
 * 3. Each cell shares its water out among its four sides beforehand, and no flux may take more than
 *    its side's allowance. So no depth goes negative, whatever the step. */
#include "dtr/water/kernel.h"
#include "dtr/water/wide.h"

#define TINY 1e-20F      /* keeps 0 / 0 away */
#define STILL_M_S 1e-10F /* slower is 0, lest dying ripples reach the slow subnormal floats */

#define UNROLLED _Pragma("GCC unroll 16")

/* A step's numbers, in every lane. */
typedef struct constants {
    wide seconds, per_metre[AXES], ratio[AXES]; /* ratio is dt / dx */
    wide diffusion[AXES];                       /* nu / dx */
    bool viscous;
} constants;

WIDE int stride_of(int axis)
{
    return axis == X ? 1 : PITCH;
}

/* ---- Gathering ---- */

/* Rows `from` and on of three tiles that lie side by side. */
WIDE void gather_rows(float *to, const float *const tiles[3], int from, int count)
{
    const float *west = tiles[0], *middle = tiles[1], *east = tiles[2];
    for (int at = from * SIDE; at < (from + count) * SIDE; at += SIDE, to += PITCH) {
        memcpy(to, west + at + SIDE - HALO, HALO * sizeof(float));
        for (int x = 0; x < SIDE; x += WIDE_LANES)
            wide_store(to + HALO + x, wide_load(middle + at + x));
        memcpy(to + HALO + SIDE, east + at, HALO * sizeof(float));
    }
}

WIDE void gather_plane(float *to, const float *const tiles[AROUND])
{
    gather_rows(to, tiles, SIDE - HALO, HALO);
    gather_rows(&to[FIRST - HALO], tiles + 3, 0, SIDE);
    gather_rows(&to[PADDED - HALO * PITCH], tiles + 6, 0, HALO);
}

static WIDE_TARGET void gather(dt_patch *patch, const dt_neighbourhood *around, bool rough)
{
    const float *depth[AROUND], *east[AROUND], *north[AROUND], *bed[AROUND], *drag[AROUND];
    for (int i = 0; i < AROUND; i++) {
        depth[i] = around->flow[i]->depth;
        east[i] = around->flow[i]->velocity[X];
        north[i] = around->flow[i]->velocity[Y];
        bed[i] = around->floor[i]->bed;
        drag[i] = around->floor[i]->drag;
    }
    gather_plane(patch->depth, depth);
    gather_plane(patch->velocity[X], east);
    gather_plane(patch->velocity[Y], north);
    gather_plane(patch->bed, bed);
    if (rough)
        gather_plane(patch->drag, drag);
}

/* ---- Within a cell ---- */

/* A value's rise into a cell, and out of it. */
typedef struct rises {
    wide in, out;
} rises;

WIDE rises rises_at(const float *value, int stride)
{
    wide here = wide_load(value);
    return (rises){here - wide_load(value - stride), wide_load(value + stride) - here};
}

/* Half of the central slope, kept within `reach` of the lesser rise: 1 makes it the monotonised
 * central limiter, and 1/2 minmod. */
WIDE wide half_slope(rises rise, wide reach)
{
    return wide_clamp((rise.in + rise.out) * 0.25F,
                      wide_negative(wide_max(rise.in, rise.out)) * reach,
                      wide_positive(wide_min(rise.in, rise.out)) * reach);
}

WIDE wide steep_half_slope(rises rise)
{
    return wide_clamp((rise.in + rise.out) * 0.25F, wide_negative(wide_max(rise.in, rise.out)),
                      wide_positive(wide_min(rise.in, rise.out)));
}

typedef struct slopes {
    wide depth, surface, velocity[AXES];
} slopes;

/* The surface and the bed are limited, and the depth is what lies between. Where that would be
 * negative at a face, the bed flattens first, so that a lake stays level up to its shore. The bed
 * is never made steeper: a dry cell would then rise to the water beside it, and dam it. */
WIDE slopes reconstruct(dt_patch *patch, int at, int axis)
{
    int stride = stride_of(axis);
    wide h = wide_load(&patch->depth[at]);
    rises depth = rises_at(&patch->depth[at], stride), bed = rises_at(&patch->bed[at], stride);
    /* Over a bed that bends by more than the depth, steep slopes would cross at the faces. */
    wide reach = wide_if_above(wide_abs(bed.out - bed.in), h, wide_of(0.5F), wide_of(1));
    wide of_surface = half_slope((rises){depth.in + bed.in, depth.out + bed.out}, reach);
    wide of_bed = half_slope(bed, reach);
    wide of_depth = wide_clamp(of_surface - of_bed, -h, h);
    of_bed = wide_clamp(of_surface - of_depth, wide_negative(of_bed), wide_positive(of_bed));

    slopes slope = {of_depth,
                    of_depth + of_bed,
                    {steep_half_slope(rises_at(&patch->velocity[X][at], stride)),
                     steep_half_slope(rises_at(&patch->velocity[Y][at], stride))}};
    dt_slopes *kept = &patch->slopes[axis];
    wide_store(&kept->depth[at], of_depth);
    wide_store(&kept->bed[at], of_bed);
    wide_store(&kept->velocity[X][at], slope.velocity[X]);
    wide_store(&kept->velocity[Y][at], slope.velocity[Y]);
    return slope;
}

WIDE wide where_wet(wide depth, wide value)
{
    return wide_if_above(depth, wide_of(DRY_M), value, wide_of(0));
}

/* Manning's friction is g n^2 dt / h^(4/3), times the speed. */
WIDE wide friction_of(const float *depth, const float *drag, wide seconds)
{
    wide root = wide_inverse_cbrt(wide_max(wide_load(depth), wide_of(DRY_M))), square = root * root;
    return wide_load(drag) * seconds * (square * square);
}

/* Backward Euler, solved exactly: it never turns the flow round, and a film on a slope takes up its
 * terminal speed at once. With no friction it changes no bit. */
WIDE void brake(float *east, float *north, const float *friction)
{
    wide u = wide_load(east), v = wide_load(north);
    wide braking = wide_fma(wide_load(friction), wide_sqrt(wide_fma(u, u, v * v)), wide_of(0.25F));
    wide left = 1.0F / (0.5F + wide_sqrt(braking));
    wide_store(east, u * left);
    wide_store(north, v * left);
}

/* Half a step, from the cell's own slopes. */
WIDE void predict(dt_patch *patch, const constants *k, int at)
{
    slopes x = reconstruct(patch, at, X), y = reconstruct(patch, at, Y);
    wide h = wide_load(&patch->depth[at]);
    wide u = wide_load(&patch->velocity[X][at]), v = wide_load(&patch->velocity[Y][at]);
    wide run_x = u * k->ratio[X], run_y = v * k->ratio[Y];

    wide spread = wide_fma(x.velocity[X], k->ratio[X], y.velocity[Y] * k->ratio[Y]);
    wide mid_h = wide_fms(h, spread, wide_fms(run_x, x.depth, wide_fms(run_y, y.depth, h)));
    wide mid_u = wide_fms(run_x, x.velocity[X], wide_fms(run_y, y.velocity[X], u));
    wide mid_v = wide_fms(run_x, x.velocity[Y], wide_fms(run_y, y.velocity[Y], v));
    mid_u = wide_fms(k->ratio[X] * GRAVITY, x.surface, mid_u);
    mid_v = wide_fms(k->ratio[Y] * GRAVITY, y.surface, mid_v);
    wide_store(&patch->mid_depth[at], wide_positive(mid_h));
    wide_store(&patch->mid_velocity[X][at], where_wet(h, mid_u));
    wide_store(&patch->mid_velocity[Y][at], where_wet(h, mid_v));
    wide_store(&patch->celerity[at], wide_sqrt(h * GRAVITY));
}

/* Rule 3. A side's claim is what a wave could carry through it. */
WIDE void share_out(dt_patch *patch, const constants *k, int at)
{
    wide h = wide_load(&patch->depth[at]), mid_h = wide_load(&patch->mid_depth[at]);
    wide celerity = wide_load(&patch->celerity[at]), claims[DT_WATER_SIDES];
    UNROLLED
    for (int axis = X; axis < AXES; axis++) {
        wide slope = wide_load(&patch->slopes[axis].depth[at]);
        wide u = wide_load(&patch->mid_velocity[axis][at]);
        claims[axis + axis] =
            wide_positive(mid_h - slope) * wide_positive(celerity - u) * k->ratio[axis];
        claims[axis + axis + 1] =
            wide_positive(mid_h + slope) * wide_positive(celerity + u) * k->ratio[axis];
    }
    wide share = where_wet(h, h) /
                 wide_max((claims[0] + claims[1]) + (claims[2] + claims[3]), wide_of(TINY));
    UNROLLED
    for (int side = 0; side < DT_WATER_SIDES; side++)
        wide_store(&patch->allowance[side][at], claims[side] * share);
}

WIDE void shut_sides(dt_patch *patch, unsigned shut)
{
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        if (!(shut >> side & 1))
            continue;
        int axis = side / 2, stride = stride_of(axis), along = stride_of(!axis);
        int ahead = FIRST + side % 2 * SIDE * stride;
        for (int i = 0; i < SIDE; i++, ahead += along)
            patch->allowance[side & ~1][ahead] = patch->allowance[side | 1][ahead - stride] = 0;
    }
}

/* ---- At a face ---- */

/* What crosses a face in one step: depth, and depth times velocity. The cells behind and ahead
 * feel different pushes along the axis, since the bed takes up the difference. */
typedef struct flux {
    wide moved, push_behind, push_ahead, push_across;
} flux;

/* The depth that runs into a bank. It fades out as soon as a sixteenth can pass, so that it stills
 * a puddle in a hole but puts no drag on a rough river bed. */
WIDE wide blocked(wide depth, wide passing)
{
    return wide_fms(passing, wide_of(16), depth);
}

/* A quarter of a wall's answer to that water. The whole would hold back a moving shore. */
WIDE wide recoil(wide depth, wide speed_towards, const float *celerity)
{
    return wide_positive(depth) * speed_towards *
           wide_positive(wide_load(celerity) + speed_towards) * 0.25F;
}

/* Between cell `b`, behind, and the next along the axis, `a`, ahead. */
WIDE flux cross(const dt_patch *patch, const constants *k, int a, int axis)
{
    int b = a - stride_of(axis);
    const dt_slopes *slope = &patch->slopes[axis];
    const float *along = patch->mid_velocity[axis], *across = patch->mid_velocity[!axis];
    wide full_b = wide_load(&patch->mid_depth[b]) + wide_load(&slope->depth[b]);
    wide full_a = wide_load(&patch->mid_depth[a]) - wide_load(&slope->depth[a]);
    wide u_b = wide_load(&along[b]) + wide_load(&slope->velocity[axis][b]);
    wide u_a = wide_load(&along[a]) - wide_load(&slope->velocity[axis][a]);

    /* Only the water above the higher bed meets. */
    wide rise = (wide_load(&patch->bed[a]) - wide_load(&patch->bed[b])) -
                (wide_load(&slope->bed[a]) + wide_load(&slope->bed[b]));
    wide h_b = wide_positive(full_b - wide_positive(rise));
    wide h_a = wide_positive(full_a + wide_negative(rise));
    wide blocked_b = blocked(full_b, h_b), blocked_a = blocked(full_a, h_a);

    /* HLL, as weights on each side's flux and on the jump between them. */
    wide c_b = wide_sqrt(h_b * GRAVITY), c_a = wide_sqrt(h_a * GRAVITY);
    wide fastest = wide_max(wide_max(u_b + c_b, u_a + c_a), wide_of(TINY));
    wide slowest = wide_negative(wide_min(u_b - c_b, u_a - c_a));
    wide weight_b = fastest / (fastest - slowest), weight_a = 1.0F - weight_b;
    wide from_b = weight_b * h_b * (u_b - slowest), from_a = weight_a * h_a * (u_a - fastest);
    wide pressure_jump = (h_a - h_b) * (h_a + h_b) * (GRAVITY / 2);

    wide wanted = (from_b + from_a) * k->ratio[axis];
    wide moved = wide_clamp(wanted, -wide_load(&patch->allowance[axis + axis][a]),
                            wide_load(&patch->allowance[axis + axis + 1][b]));
    wide carried = wide_fma(from_b, u_b, from_a * u_a);
    wide push_across =
        moved * wide_if_above(moved, wide_of(0),
                              wide_load(&across[b]) + wide_load(&slope->velocity[!axis][b]),
                              wide_load(&across[a]) - wide_load(&slope->velocity[!axis][a]));
    if (k->viscous) {
        wide grip = wide_min(h_b, h_a) * k->diffusion[axis];
        carried = wide_fms(grip, wide_load(&along[a]) - wide_load(&along[b]), carried);
        push_across = wide_fms(grip * k->ratio[axis], wide_load(&across[a]) - wide_load(&across[b]),
                               push_across);
    }
    wide withheld = (moved - wanted) * wide_if_above(wanted, wide_of(0), u_b, u_a);
    wide behind = wide_fma(weight_a, pressure_jump, carried);
    wide ahead = wide_fms(weight_b, pressure_jump, carried);
    if (wide_any_positive(wide_max(blocked_b, blocked_a))) {
        behind = behind + recoil(blocked_b, u_b, &patch->celerity[b]);
        ahead = ahead + recoil(blocked_a, -u_a, &patch->celerity[a]);
    }
    return (flux){moved, wide_fma(behind, k->ratio[axis], withheld),
                  wide_fma(ahead, k->ratio[axis], withheld), push_across};
}

WIDE flux flux_at(const dt_fluxes *fluxes, int at)
{
    return (flux){wide_load(&fluxes->moved[at]), wide_load(&fluxes->push_behind[at]),
                  wide_load(&fluxes->push_ahead[at]), wide_load(&fluxes->push_across[at])};
}

WIDE void keep_flux(dt_fluxes *fluxes, int at, flux value)
{
    wide_store(&fluxes->moved[at], value.moved);
    wide_store(&fluxes->push_behind[at], value.push_behind);
    wide_store(&fluxes->push_ahead[at], value.push_ahead);
    wide_store(&fluxes->push_across[at], value.push_across);
}

/* ---- The whole step ---- */

/* Adds the weight of the water on its own sloping surface. */
WIDE wide with_gravity(const dt_patch *patch, const constants *k, int at, int axis, wide push)
{
    const dt_slopes *slope = &patch->slopes[axis];
    wide surface = wide_load(&slope->depth[at]) + wide_load(&slope->bed[at]);
    return wide_fms(wide_load(&patch->mid_depth[at]) * surface, k->ratio[axis] * (2 * GRAVITY),
                    push);
}

WIDE int in_patch(int cell)
{
    return FIRST + cell + (int)((unsigned)cell / SIDE) * (PITCH - SIDE);
}

WIDE void update(const dt_patch *patch, const constants *k, const dt_flow *now, dt_flow *next,
                 int cell)
{
    int at = in_patch(cell);
    flux west = flux_at(&patch->fluxes[X], at), east = flux_at(&patch->fluxes[X], at + 1);
    flux south = flux_at(&patch->fluxes[Y], at), north = flux_at(&patch->fluxes[Y], at + PITCH);
    wide h = wide_load(&now->depth[cell]);
    wide u = wide_load(&now->velocity[X][cell]), v = wide_load(&now->velocity[Y][cell]);

    wide gain = (west.moved - east.moved) + (south.moved - north.moved);
    wide owed = gain + wide_load(&now->carry[cell]);
    wide new_h = wide_positive(h + owed);
    wide_store(&next->depth[cell], new_h);
    wide_store(&next->carry[cell], owed - (new_h - h));

    wide push_x = (west.push_ahead - east.push_behind) + (south.push_across - north.push_across);
    wide push_y = (south.push_ahead - north.push_behind) + (west.push_across - east.push_across);
    /* The dregs of a cell that has nearly emptied must not take the whole of its push. */
    wide lightness = 1.0F / wide_max(wide_max(new_h, h * 0.5F), wide_of(DRY_M));
    u = wide_fma(wide_fms(u, gain, with_gravity(patch, k, at, X, push_x)), lightness, u);
    v = wide_fma(wide_fms(v, gain, with_gravity(patch, k, at, Y, push_y)), lightness, v);
    wide_store(&next->velocity[X][cell], where_wet(new_h, u));
    wide_store(&next->velocity[Y][cell], where_wet(new_h, v));
}

WIDE dt_extremes review(const constants *k, const dt_flow *now, dt_flow *next)
{
    wide most_crossings = wide_of(0), most_stir = wide_of(0), most_depth = wide_of(0);
    for (int cell = 0; cell < CELLS; cell += WIDE_LANES) {
        wide h = wide_load(&next->depth[cell]), crossings = wide_of(0), speeds = wide_of(0);
        wide celerity = wide_sqrt(wide_max(h, wide_load(&now->depth[cell])) * GRAVITY);
        UNROLLED
        for (int axis = X; axis < AXES; axis++) {
            wide u = wide_load(&next->velocity[axis][cell]), speed = wide_abs(u);
            wide_store(&next->velocity[axis][cell],
                       wide_if_above(speed, wide_of(STILL_M_S), u, wide_of(0)));
            wide faster = wide_max(speed, wide_abs(wide_load(&now->velocity[axis][cell])));
            crossings = wide_fma(faster + celerity, k->per_metre[axis], crossings);
            speeds = speeds + speed;
        }
        most_crossings = wide_max(most_crossings, crossings);
        most_stir = wide_max(most_stir, speeds * wide_min(h, wide_of(STIR_DEPTH_M)));
        most_depth = wide_max(most_depth, h);
    }
    return (dt_extremes){wide_greatest(most_crossings), wide_greatest(most_stir),
                         wide_greatest(most_depth)};
}

WIDE constants constants_of(const dt_kernel_step *step)
{
    constants k = {wide_of(step->seconds), .viscous = step->viscosity > 0};
    for (int axis = X; axis < AXES; axis++) {
        k.per_metre[axis] = wide_of(step->per_metre[axis]);
        k.ratio[axis] = k.per_metre[axis] * step->seconds;
        k.diffusion[axis] = k.per_metre[axis] * step->viscosity;
    }
    return k;
}

/* Asks for a share of a tile's memory, which will soon be wanted, at each turn of a pass. */
WIDE void fetch_ahead(const void *memory, size_t size, size_t cell)
{
    const size_t line = 64, bytes_a_cell = size / CELLS;
    if (cell >= CELLS)
        return;
    UNROLLED
    for (size_t byte = 0; byte < WIDE_LANES * bytes_a_cell; byte += line)
        __builtin_prefetch((const char *)memory + cell * bytes_a_cell + byte, 0, 2);
}

/* These passes run straight through the ends of the patch's rows. What they make of the outermost
 * cells of the halo is never used. */
WIDE void first_half(dt_patch *patch, const constants *k, const dt_kernel_step *step,
                     const dt_flow *next)
{
    const int begin = PITCH, end = PADDED - PITCH;
    for (int at = begin; at < end; at += WIDE_LANES) {
        predict(patch, k, at);
        fetch_ahead(step->later_flow, sizeof(dt_flow), at - begin);
        fetch_ahead(step->later_floor, sizeof(dt_floor), at - begin);
    }
    for (int at = begin; step->rough && at < end; at += WIDE_LANES)
        wide_store(&patch->friction[at],
                   friction_of(&patch->depth[at], &patch->drag[at], k->seconds * 0.5F));
    for (int at = begin; step->rough && at < end; at += WIDE_LANES)
        brake(&patch->mid_velocity[X][at], &patch->mid_velocity[Y][at], &patch->friction[at]);
    for (int at = begin; at < end; at += WIDE_LANES) {
        share_out(patch, k, at);
        fetch_ahead(next, sizeof *next, at - begin);
    }
}

/* Roots and quotients take long to come. Short passes let the processor overlap many of them. */
static WIDE_TARGET dt_extremes step_tile(dt_patch *patch, const dt_kernel_step *step,
                                         const dt_flow *now, dt_flow *next)
{
    const constants k = constants_of(step);
    const bool rough = step->rough;
    first_half(patch, &k, step, next);
    shut_sides(patch, step->shut);

    for (int at = FIRST; at < FIRST + SIDE * PITCH; at += WIDE_LANES)
        keep_flux(&patch->fluxes[X], at, cross(patch, &k, at, X));
    for (int cell = 0; cell < CELLS + SIDE; cell += WIDE_LANES)
        keep_flux(&patch->fluxes[Y], in_patch(cell), cross(patch, &k, in_patch(cell), Y));

    for (int cell = 0; cell < CELLS; cell += WIDE_LANES)
        update(patch, &k, now, next, cell);
    for (int cell = 0; rough && cell < CELLS; cell += WIDE_LANES)
        wide_store(&patch->friction[cell],
                   friction_of(&next->depth[cell], &patch->drag[in_patch(cell)], k.seconds));
    for (int cell = 0; rough && cell < CELLS; cell += WIDE_LANES)
        brake(&next->velocity[X][cell], &next->velocity[Y][cell], &patch->friction[cell]);
    return review(&k, now, next);
}

const dt_kernel KERNEL = {WIDE_LANES, gather, step_tile};
