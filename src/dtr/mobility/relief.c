/* Two things happen to a rigid hull on uneven ground.
 *
 * It spans a gap that is no wider than its tracks reach from its middle. So such gaps are filled
 * first, by a morphological closing with a line of that length, in the best of four directions.
 *
 * And its nose overhangs the tips of its tracks. With the tips at a sample, it lies along the
 * ground behind them; it is stopped if the ground under its nose then stands higher than the nose
 * does. Level, that is a step. Pitched down, it is the far side of a gap, and a lower one is
 * enough. */
#include "dtr/mobility/relief.h"

#include <string.h>

#define SMOOTH_SHARE 0.25 /* of its step: no kink so small comes to anything */

#define DIP 2.0F /* how much deeper the tips go than a gap is left unspanned; from trials */

enum {
    DIRECTIONS = 4,
    BATCH = 8
};

/* A hull along one direction of the grid. Lengths are in samples. */
typedef struct hull {
    ptrdiff_t stride;
    ptrdiff_t reach, nose; /* from the middle to the tips, and on to the end */
    float spacing_m;
} hull;

static ptrdiff_t samples_in(double length_m, double spacing_m)
{
    return (ptrdiff_t)fmax(1, round(length_m / spacing_m));
}

static hull hull_along(const dt_vehicle_spec *spec, const dt_relief *relief, int direction)
{
    const ptrdiff_t row = relief->columns, strides[DIRECTIONS] = {1, row, row + 1, row - 1};
    double spacing_m = relief->spacing_m * (direction < 2 ? 1 : sqrt(2));
    return (hull){strides[direction], samples_in(spec->trench_m, spacing_m),
                  samples_in(spec->length_m / 2 - spec->trench_m, spacing_m), (float)spacing_m};
}

uint32_t dt_relief_margin(const dt_vehicle_spec *spec, double spacing_m)
{
    ptrdiff_t reach = samples_in(spec->trench_m, spacing_m);
    return (uint32_t)(3 * reach + samples_in(fmax(spec->length_m, spec->contact_m) / 2, spacing_m) +
                      1);
}

static float greater(float a, float b)
{
    return a > b ? a : b;
}

static float lesser(float a, float b)
{
    return a < b ? a : b;
}

/* A line that runs off one row comes back on the next, and spoils nothing but the margins. */
static bool is_smooth(const dt_vehicle_spec *spec, const dt_relief *relief)
{
    const float *z = relief->z;
    ptrdiff_t arm = hull_along(spec, relief, 0).nose, columns = relief->columns, up = arm * columns;
    float most = (float)(SMOOTH_SHARE * spec->step_m);
    for (ptrdiff_t row = arm; row < relief->rows - arm; row++)
        for (ptrdiff_t i = row * columns + arm; i < (row + 1) * columns - arm; i++)
            if (fabsf(z[i - arm] + z[i + arm] - 2 * z[i]) > most ||
                fabsf(z[i - up] + z[i + up] - 2 * z[i]) > most)
                return false;
    return true;
}

/* The greatest of each run, and then the least of those. Each pass doubles the run. It goes by
 * batches, which compilers make into vector code; the odd samples at the end are in the margin. */
static void close_gaps(const hull *h, float *z, ptrdiff_t count)
{
    float batch[BATCH];
    for (ptrdiff_t run = 1, more; run < h->reach; run += more) {
        more = 2 * run <= h->reach ? run : h->reach - run;
        for (ptrdiff_t i = 0, ahead = more * h->stride; i + BATCH + ahead <= count; i += BATCH) {
            for (int k = 0; k < BATCH; k++)
                batch[k] = greater(z[i + k], z[i + k + ahead]);
            memcpy(z + i, batch, sizeof batch);
        }
    }
    for (ptrdiff_t run = 1, more; run < h->reach; run += more) {
        more = 2 * run <= h->reach ? run : h->reach - run;
        for (ptrdiff_t i = count - BATCH, behind = more * h->stride; i >= behind; i -= BATCH) {
            for (int k = 0; k < BATCH; k++)
                batch[k] = lesser(z[i + k], z[i + k - behind]);
            memcpy(z + i, batch, sizeof batch);
        }
    }
}

static void take_greater(float *restrict z, const float *restrict other, size_t count)
{
    for (size_t i = 0; i + BATCH <= count; i += BATCH)
        for (int k = 0; k < BATCH; k++)
            z[i + k] = greater(z[i + k], other[i + k]);
}

static void mark(dt_mobility_post *post, dt_rating rating, dt_rating_cause cause)
{
    if (dt_is_worse(rating, cause, post->rating, post->cause))
        *post = (dt_mobility_post){(uint8_t)rating, (uint8_t)cause};
}

/* Where the ground has come down to the tips within a hull's length, it is a gap, and a no-go
 * takes all of its floor. Otherwise it is a step, and its face is. */
static void mark_obstacle(dt_relief *relief, const hull *h, ptrdiff_t tip, ptrdiff_t stride,
                          float rim_z, dt_rating rating)
{
    const float *z = relief->spanned;
    ptrdiff_t back = 1;
    while (back <= 2 * h->reach && z[tip - back * stride] < rim_z)
        back++;
    bool in_gap = back <= 2 * h->reach;
    for (ptrdiff_t k = in_gap && rating == DT_RATING_NO_GO ? 1 - back : 1; k <= h->nose; k++) {
        ptrdiff_t i = tip + k * stride;
        if (in_gap && (k <= 0 || z[i - stride] < z[tip + h->nose * stride])) {
            mark(&relief->found[i], rating, DT_RATED_BY_GAP);
        } else if (!in_gap && z[i] - z[i - stride] > h->spacing_m / 2) {
            mark(&relief->found[i], rating, DT_RATED_BY_STEP);
            mark(&relief->found[i - stride], rating, DT_RATED_BY_STEP);
        }
    }
}

/* How far the ground under the nose stands above the line of the hull. */
static float above_m(float behind_z, float tip_z, float ahead_z, float lever)
{
    return ahead_z - tip_z + (behind_z - tip_z) * lever;
}

/* Sloping sides narrow a gap further down, where it is too late to span it. */
static void try_tip(dt_relief *relief, const hull *h, ptrdiff_t tip, ptrdiff_t stride, float step_m)
{
    const float *z = relief->spanned;
    float behind_z = z[tip - h->reach * stride], ahead_z = z[tip + h->nose * stride];
    float unspanned_m = greater(0, lesser(behind_z, ahead_z) - z[tip]);
    float tip_z = greater(relief->z[tip], z[tip] - DIP * unspanned_m);
    float share = above_m(behind_z, tip_z, ahead_z, (float)h->nose / (float)h->reach) / step_m;
    if (share > DT_SLOW_SHARE && ahead_z - tip_z > SMOOTH_SHARE * step_m)
        mark_obstacle(relief, h, tip, stride, tip_z + (float)DT_SLOW_SHARE * step_m,
                      share > 1 ? DT_RATING_NO_GO : DT_RATING_SLOW);
}

/* Tips on the very ground are the worst case, which rules out nearly every batch at once. */
static void find_obstacles(const dt_vehicle_spec *spec, dt_relief *relief, const hull *h, int way)
{
    ptrdiff_t stride = way * h->stride, edge = (2 * h->reach + h->nose) * h->stride;
    ptrdiff_t end = (ptrdiff_t)relief->columns * relief->rows - edge - BATCH;
    ptrdiff_t behind = -h->reach * stride, ahead = h->nose * stride;
    const float *z = relief->spanned, *ground_z = relief->z;
    float lever = (float)h->nose / (float)h->reach, step_m = (float)spec->step_m;
    /* A nose that is a sample long may be longer than the vehicle's own. */
    step_m *= greater(1, (float)h->nose * h->spacing_m /
                             (float)fmax(spec->length_m / 2 - spec->trench_m, step_m));
    for (ptrdiff_t i = edge; i <= end; i += BATCH) {
        int doubts = 0;
        for (int k = 0; k < BATCH; k++)
            doubts += above_m(z[i + k + behind], ground_z[i + k], z[i + k + ahead], lever) >
                      (float)DT_SLOW_SHARE * step_m;
        for (int k = 0; doubts > 0 && k < BATCH; k++)
            try_tip(relief, h, i + k, stride, step_m);
    }
}

/* With one track over an edge, it tilts. An even slope has no edge, and is rated by its grade. */
static void find_edges(const dt_vehicle_spec *spec, dt_relief *relief, const hull *h)
{
    const float *z = relief->spanned;
    ptrdiff_t arm = samples_in(spec->gauge_m / 2, h->spacing_m), side = arm * h->stride;
    float most_m =
        (float)(spec->side_grade * fmax(spec->gauge_m, 2.0 * (double)arm * h->spacing_m));
    ptrdiff_t end = (ptrdiff_t)relief->columns * relief->rows - side;
    for (ptrdiff_t i = side; i < end; i++)
        if (2 * z[i] - z[i + side] - z[i - side] > most_m / 2 &&
            fabsf(z[i + side] - z[i - side]) > most_m)
            mark(&relief->found[i], DT_RATING_NO_GO, DT_RATED_BY_SLOPE);
}

void dt_relief_examine(const dt_vehicle_spec *spec, dt_relief *relief)
{
    size_t count = (size_t)relief->columns * relief->rows;
    memcpy(relief->spanned, relief->z, count * sizeof *relief->z);
    memset(relief->found, 0, count * sizeof *relief->found);
    if (relief->spacing_m > spec->length_m / 4 || is_smooth(spec, relief))
        return;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        hull h = hull_along(spec, relief, direction);
        memcpy(relief->spare, relief->z, count * sizeof *relief->z);
        close_gaps(&h, relief->spare, (ptrdiff_t)count);
        take_greater(relief->spanned, relief->spare, count);
    }
    for (size_t i = 0; i < count; i++)
        if (relief->spanned[i] - relief->z[i] > DT_SLOW_SHARE * spec->step_m)
            mark(&relief->found[i], DT_RATING_SLOW, DT_RATED_BY_GAP);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        hull h = hull_along(spec, relief, direction);
        find_obstacles(spec, relief, &h, 1);
        find_obstacles(spec, relief, &h, -1);
        find_edges(spec, relief, &h);
    }
}
