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
#include "dtr/fluid/kernel.h"
#include "dtr/fluid/wide.h"

#define TINY 1e-20F      /* keeps 0 / 0 away */
#define STILL_M_S 1e-10F /* slower is 0, lest dying ripples reach the slow subnormal floats */

/* A step's numbers, in every lane. */
typedef struct constants {
    wide seconds, per_metre[AXES], ratio[AXES]; /* ratio is dt / dx */
    wide diffusion[AXES];                       /* nu / dx */
    bool rough, viscous;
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

WIDE slopes reconstruct(dt_patch *patch, int at, int axis)
{
    int stride = stride_of(axis);
    rises depth = rises_at(&patch->depth[at], stride), bed = rises_at(&patch->bed[at], stride);
    rises surface = {depth.in + bed.in, depth.out + bed.out};
    /* Over a bed that bends by more than the depth, steep slopes would build dams at the faces. */
    wide reach = wide_if_above(wide_abs(bed.out - bed.in), wide_load(&patch->depth[at]),
                               wide_of(0.5F), wide_of(1));
    slopes slope = {half_slope(depth, reach),
                    half_slope(surface, reach),
                    {steep_half_slope(rises_at(&patch->velocity[X][at], stride)),
                     steep_half_slope(rises_at(&patch->velocity[Y][at], stride))}};
    dt_slopes *kept = &patch->slopes[axis];
    wide_store(&kept->depth[at], slope.depth);
    wide_store(&kept->bed[at], slope.surface - slope.depth);
    wide_store(&kept->velocity[X][at], slope.velocity[X]);
    wide_store(&kept->velocity[Y][at], slope.velocity[Y]);
    return slope;
}

/* The share of a velocity that Manning's friction leaves, by backward Euler solved exactly: it
 * never turns the flow round, and a film on a slope takes up its terminal speed at once. */
WIDE wide after_friction(wide u, wide v, wide depth, wide drag_seconds)
{
    wide root = wide_inverse_cbrt(wide_max(depth, wide_of(DRY_M))), square = root * root;
    wide braking = drag_seconds * (square * square) * wide_sqrt(wide_fma(u, u, v * v));
    return 1.0F / (0.5F + wide_sqrt(0.25F + braking));
}

/* Rule 3. A side's claim is what a wave could carry through it. */
WIDE void share_out(dt_patch *patch, const constants *k, int at, wide depth, wide mid_depth,
                    wide celerity, wide u, wide v, wide slope_x, wide slope_y)
{
    wide west = wide_positive(mid_depth - slope_x) * wide_positive(celerity - u) * k->ratio[X];
    wide east = wide_positive(mid_depth + slope_x) * wide_positive(celerity + u) * k->ratio[X];
    wide south = wide_positive(mid_depth - slope_y) * wide_positive(celerity - v) * k->ratio[Y];
    wide north = wide_positive(mid_depth + slope_y) * wide_positive(celerity + v) * k->ratio[Y];
    wide share = wide_if_above(depth, wide_of(DRY_M), depth, wide_of(0)) /
                 wide_max((west + east) + (south + north), wide_of(TINY));
    wide_store(&patch->allowance[DT_WATER_WEST][at], west * share);
    wide_store(&patch->allowance[DT_WATER_EAST][at], east * share);
    wide_store(&patch->allowance[DT_WATER_SOUTH][at], south * share);
    wide_store(&patch->allowance[DT_WATER_NORTH][at], north * share);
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
    mid_h = wide_positive(mid_h);
    mid_u = wide_fms(k->ratio[X] * GRAVITY, x.surface, mid_u);
    mid_v = wide_fms(k->ratio[Y] * GRAVITY, y.surface, mid_v);

    wide left = wide_of(1);
    if (k->rough)
        left = after_friction(mid_u, mid_v, h, wide_load(&patch->drag[at]) * (k->seconds * 0.5F));
    left = wide_if_above(h, wide_of(DRY_M), left, wide_of(0));
    mid_u = mid_u * left;
    mid_v = mid_v * left;

    wide celerity = wide_sqrt(h * GRAVITY);
    wide_store(&patch->mid_depth[at], mid_h);
    wide_store(&patch->mid_velocity[X][at], mid_u);
    wide_store(&patch->mid_velocity[Y][at], mid_v);
    wide_store(&patch->celerity[at], celerity);
    share_out(patch, k, at, h, mid_h, celerity, mid_u, mid_v, x.depth, y.depth);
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

/* The recoil of water that runs at a bank. It fades out as soon as a sixteenth of the depth can
 * pass, so it stills a puddle in a hole but puts no drag on a rough river bed. */
WIDE wide recoil(wide depth, wide passing, wide speed_towards, wide celerity)
{
    return wide_positive(wide_fms(passing, wide_of(16), depth)) * speed_towards *
           wide_positive(celerity + speed_towards);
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
    wide behind = wide_fma(weight_a, pressure_jump, carried) +
                  recoil(full_b, h_b, u_b, wide_load(&patch->celerity[b]));
    wide ahead = wide_fms(weight_b, pressure_jump, carried) +
                 recoil(full_a, h_a, -u_a, wide_load(&patch->celerity[a]));
    return (flux){moved, wide_fma(behind, k->ratio[axis], withheld),
                  wide_fma(ahead, k->ratio[axis], withheld), push_across};
}

WIDE void keep_west_flux(dt_patch *patch, int at, flux west)
{
    wide_store(&patch->moved[X][at], west.moved);
    wide_store(&patch->push_behind[at], west.push_behind);
    wide_store(&patch->push_ahead[at], west.push_ahead);
    wide_store(&patch->push_across[at], west.push_across);
}

WIDE flux west_flux(const dt_patch *patch, int at)
{
    return (flux){wide_load(&patch->moved[X][at]), wide_load(&patch->push_behind[at]),
                  wide_load(&patch->push_ahead[at]), wide_load(&patch->push_across[at])};
}

/* ---- The whole step ---- */

typedef struct extremes {
    wide crossings, stir, depth;
} extremes;

/* Adds the weight of the water on its own sloping surface. */
WIDE wide with_gravity(const dt_patch *patch, const constants *k, int at, int axis, wide push)
{
    const dt_slopes *slope = &patch->slopes[axis];
    wide surface = wide_load(&slope->depth[at]) + wide_load(&slope->bed[at]);
    return wide_fms(wide_load(&patch->mid_depth[at]) * surface, k->ratio[axis] * (2 * GRAVITY),
                    push);
}

WIDE void update(const dt_patch *patch, const constants *k, int at, flux south, flux north,
                 const dt_flow *now, dt_flow *next, int cell, extremes *most)
{
    flux west = west_flux(patch, at), east = west_flux(patch, at + 1);
    wide h = wide_load(&patch->depth[at]);
    wide u = wide_load(&patch->velocity[X][at]), v = wide_load(&patch->velocity[Y][at]);

    wide gain = (west.moved - east.moved) + (south.moved - north.moved);
    wide owed = gain + wide_load(&now->carry[cell]);
    wide new_h = wide_positive(h + owed);
    wide_store(&next->depth[cell], new_h);
    wide_store(&next->carry[cell], owed - (new_h - h));

    wide push_x = (west.push_ahead - east.push_behind) + (south.push_across - north.push_across);
    wide push_y = (south.push_ahead - north.push_behind) + (west.push_across - east.push_across);
    /* The dregs of a cell that has nearly emptied must not take the whole of its push. */
    wide lightness = 1.0F / wide_max(wide_max(new_h, h * 0.5F), wide_of(DRY_M));
    wide new_u = wide_fma(wide_fms(u, gain, with_gravity(patch, k, at, X, push_x)), lightness, u);
    wide new_v = wide_fma(wide_fms(v, gain, with_gravity(patch, k, at, Y, push_y)), lightness, v);

    wide left = wide_of(1);
    if (k->rough)
        left = after_friction(new_u, new_v, new_h, wide_load(&patch->drag[at]) * k->seconds);
    left = wide_if_above(new_h, wide_of(DRY_M), left, wide_of(0));
    new_u = new_u * left;
    new_v = new_v * left;
    wide speed_x = wide_abs(new_u), speed_y = wide_abs(new_v);
    wide_store(&next->velocity[X][cell],
               wide_if_above(speed_x, wide_of(STILL_M_S), new_u, wide_of(0)));
    wide_store(&next->velocity[Y][cell],
               wide_if_above(speed_y, wide_of(STILL_M_S), new_v, wide_of(0)));

    wide celerity = wide_sqrt(wide_max(h, new_h) * GRAVITY);
    wide crossings = wide_fma(wide_max(speed_x, wide_abs(u)) + celerity, k->per_metre[X],
                              (wide_max(speed_y, wide_abs(v)) + celerity) * k->per_metre[Y]);
    most->crossings = wide_max(most->crossings, crossings);
    most->stir = wide_max(most->stir, (speed_x + speed_y) * wide_min(new_h, wide_of(STIR_DEPTH_M)));
    most->depth = wide_max(most->depth, new_h);
}

WIDE constants constants_of(const dt_step *step)
{
    constants k = {wide_of(step->seconds), .rough = step->rough, .viscous = step->viscosity > 0};
    for (int axis = X; axis < AXES; axis++) {
        k.per_metre[axis] = wide_of(step->per_metre[axis]);
        k.ratio[axis] = k.per_metre[axis] * step->seconds;
        k.diffusion[axis] = k.per_metre[axis] * step->viscosity;
    }
    return k;
}

/* The first two passes run straight through the ends of the rows. What they make of the outermost
 * cells of the halo is never used. */
static WIDE_TARGET dt_extremes step_tile(dt_patch *patch, const dt_step *step, const dt_flow *now,
                                         dt_flow *next)
{
    const constants k = constants_of(step);
    for (int at = PITCH; at < PADDED - PITCH; at += WIDE_LANES)
        predict(patch, &k, at);
    if (step->shut)
        shut_sides(patch, step->shut);
    for (int at = FIRST; at < FIRST + SIDE * PITCH; at += WIDE_LANES)
        keep_west_flux(patch, at, cross(patch, &k, at, X));

    extremes most = {wide_of(0), wide_of(0), wide_of(0)};
    for (int x = 0; x < SIDE; x += WIDE_LANES) {
        flux south = cross(patch, &k, FIRST + x, Y);
        wide_store(&patch->moved[Y][FIRST + x], south.moved);
        for (int y = 0, at = FIRST + x; y < SIDE; y++, at += PITCH) {
            flux north = cross(patch, &k, at + PITCH, Y);
            wide_store(&patch->moved[Y][at + PITCH], north.moved);
            update(patch, &k, at, south, north, now, next, y * SIDE + x, &most);
            south = north;
        }
    }
    return (dt_extremes){wide_greatest(most.crossings), wide_greatest(most.stir),
                         wide_greatest(most.depth)};
}

const dt_kernel KERNEL = {WIDE_LANES, gather, step_tile};
