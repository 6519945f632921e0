/* One step of the shallow-water equations on one tile. kernel_body.h is the kernel itself. */
#ifndef DT_WATER_KERNEL_H
#define DT_WATER_KERNEL_H

#include <dt/water.h>

#include <stdalign.h>

#define GRAVITY 9.81F
#define DRY_M 1e-6F /* water no deeper than this is kept, but does not move */
#define WALL_M 1e9F /* the bed where there is no cell */

enum {
    SIDE = DT_WATER_TILE,
    CELLS = SIDE * SIDE,
    HALO = 2, /* how far a step looks */
    PITCH = SIDE + 2 * HALO,
    PADDED = PITCH * PITCH,
    PLANE = PADDED + 16,        /* the widest vector may run over */
    FIRST = HALO * PITCH + HALO /* where a patch has its tile's cell (0, 0) */
};

enum {
    X,
    Y,
    AXES
};

typedef struct dt_flow {
    alignas(64) float depth[CELLS];
    float velocity[AXES][CELLS];
    /* What rounding left out of `depth`. Without it, light rain on a deep lake would vanish. */
    float carry[CELLS];
} dt_flow;

typedef struct dt_floor {
    alignas(64) float bed[CELLS];
    float drag[CELLS]; /* g n^2 */
} dt_floor;

/* A tile and the eight around it, by rows from the south-west. */
enum {
    SELF = 4,
    AROUND = 9
};
typedef struct dt_neighbourhood {
    const dt_flow *flow[AROUND];
    const dt_floor *floor[AROUND];
} dt_neighbourhood;

/* Half of the change across each cell, along one axis. */
typedef struct dt_slopes {
    float depth[PLANE], bed[PLANE], velocity[AXES][PLANE];
} dt_slopes;

/* Through each cell's west face, or its south face. */
typedef struct dt_fluxes {
    float moved[PLANE], push_behind[PLANE], push_ahead[PLANE], push_across[PLANE];
} dt_fluxes;

/* A thread's workspace: a tile with its halo, and all that a step derives. It fits the first cache.
 */
typedef struct dt_patch {
    alignas(64) float depth[PLANE];
    float velocity[AXES][PLANE], bed[PLANE], drag[PLANE];

    float mid_depth[PLANE], mid_velocity[AXES][PLANE]; /* half a step on */
    float celerity[PLANE], friction[PLANE];
    dt_slopes slopes[AXES];
    float allowance[DT_WATER_SIDES][PLANE]; /* the most depth that may leave by each side */
    dt_fluxes fluxes[AXES];
} dt_patch;

typedef struct dt_kernel_step {
    float seconds;
    float per_metre[AXES]; /* 1 / spacing */
    float viscosity;
    bool rough;    /* some cell of the patch has drag */
    unsigned shut; /* a bit for each side that no water may cross */

    /* A tile that is soon to be gathered, and is worth bringing into the cache meanwhile. */
    const dt_flow *later_flow;
    const dt_floor *later_floor;
} dt_kernel_step;

/* The greatest of each over the tile. */
typedef struct dt_extremes {
    float crossings_hz; /* cells that a wave crosses in a second, along both axes together */
    float stir_m2_s;    /* speed, times the depth up to STIR_DEPTH_M */
    float depth_m;
} dt_extremes;

#define STIR_DEPTH_M 0.1F

typedef struct dt_kernel {
    uint32_t lanes;
    void (*gather)(dt_patch *patch, const dt_neighbourhood *around, bool rough);
    dt_extremes (*step)(dt_patch *patch, const dt_kernel_step *step, const dt_flow *now,
                        dt_flow *next);
} dt_kernel;

#if !defined(DT_PORTABLE) && defined(__x86_64__)
#define KERNELS_FOR_X86
#elif !defined(DT_PORTABLE) && defined(__AARCH64EL__)
#define KERNELS_FOR_ARM
#endif

extern const dt_kernel dt_kernel_avx512, dt_kernel_avx2, dt_kernel_neon, dt_kernel_plain;

/* The widest that this processor runs, of no more than `max_lanes` (0: any). */
const dt_kernel *dt_kernel_choose(uint32_t max_lanes);

#endif
