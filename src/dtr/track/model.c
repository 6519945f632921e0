#include <dt/rut.h>

#include "dtr/common/dealer.h"

#include <dt/dtdb.h>

#include <math.h>

/* Ruts are cut in steps of 0.06 mm, which compress better than the database's finer ones. */
#define STEP_M (4 * DTDB_UNIT)

/* The cosine of the sharpest bend that joins two strokes. Past it, the track has turned back. */
#define SHARPEST_BEND 0.5

/* ---- Sinkage ---- */

static double stiffness(const dt_soil *soil, double width_m)
{
    return soil->bekker_kc / width_m + soil->bekker_kphi;
}

/* Bekker: p = (kc / b + kphi) z^n, in kilonewtons and metres. */
double dt_plate_sinkage_m(const dt_soil *soil, double width_m, double pressure_kpa)
{
    if (soil->bekker_kphi == 0)
        return 0;
    return pow(pressure_kpa / stiffness(soil, width_m), 1 / soil->bekker_n);
}

/* That pressure, summed along the rim: z = [3 W / (b (3 - n) k sqrt(D))]^(2 / (2n + 1)).
 * Wong, "Theory of Ground Vehicles". */
double dt_wheel_sinkage_m(const dt_soil *soil, double width_m, double diameter_m, double load_kn)
{
    if (soil->bekker_kphi == 0)
        return 0;
    double n = soil->bekker_n;
    double bearing = width_m * (3 - n) * stiffness(soil, width_m) * sqrt(diameter_m);
    return pow(3 * load_kn / bearing, 2 / (2 * n + 1));
}

/* ---- The posts under a stroke ---- */

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double not_negative(double a)
{
    return a > 0 ? a : 0;
}

/* How far the rut and its berms reach to either side. */
static double reach_of(const dt_rut *rut, double spacing_m)
{
    if (rut->profile == DT_RUT_REPORT)
        return rut->width_m / 2 + rut->berm_width_m;
    return rut->width_m / 2 + spacing_m + fmax(rut->berm_width_m, spacing_m);
}

/* The weights of a post that lies `aside_m` from the middle of the track. A pressed rut is averaged
 * over the post's cell, so it has the same volume on any heading. Its berm rises over one spacing
 * and falls away. The report's is its equations 67 to 70. */
static dt_rut_post weigh(const dt_rut *rut, double aside_m, double spacing_m, double reach_m)
{
    double beyond_m = aside_m - rut->width_m / 2;
    if (rut->profile == DT_RUT_REPORT)
        return beyond_m < 0 ? (dt_rut_post){.cover = 1}
                            : (dt_rut_post){.berm = (float)(1 - beyond_m / rut->berm_width_m)};
    double cover = lesser(lesser(1, rut->width_m / spacing_m), 0.5 - beyond_m / spacing_m);
    double berm = lesser(beyond_m / spacing_m,
                         (reach_m - aside_m) / (reach_m - rut->width_m / 2 - spacing_m));
    return (dt_rut_post){.cover = (float)not_negative(cover), .berm = (float)not_negative(berm)};
}

/* All zero if the two are one. */
static dt_point direction(dt_point from, dt_point to)
{
    double x = to.x - from.x, y = to.y - from.y, length = sqrt(x * x + y * y);
    return length > 0 ? (dt_point){x / length, y / length} : (dt_point){0, 0};
}

typedef struct span {
    uint32_t first, end;
} span;

static span posts_near(double a, double b, double reach_m, double spacing_m, uint32_t count)
{
    double first = ceil((fmin(a, b) - reach_m) / spacing_m);
    double end = floor((fmax(a, b) + reach_m) / spacing_m) + 1;
    return (span){(uint32_t)fmin(fmax(first, 0), count), (uint32_t)fmin(fmax(end, 0), count)};
}

/* A stroke ends at the line square to it, and the next begins at that very line, with the same
 * arithmetic. On the outside of a bend, the wedge between them goes round the joint. */
size_t dt_rut_cover(const dt_rut *rut, const dt_rut_stroke *stroke, const dt_grid *grid,
                    dt_rut_post *posts, size_t capacity)
{
    dt_point ahead = direction(stroke->from, stroke->to);
    dt_point entry = direction(stroke->before, stroke->from);
    if (entry.x * ahead.x + entry.y * ahead.y < SHARPEST_BEND)
        entry = ahead;
    dt_point from = {stroke->from.x - grid->south_west.x, stroke->from.y - grid->south_west.y};
    dt_point to = {stroke->to.x - grid->south_west.x, stroke->to.y - grid->south_west.y};
    double spacing_m = grid->spacing_m, reach_m = reach_of(rut, spacing_m);
    span columns = posts_near(from.x, to.x, reach_m, spacing_m, grid->columns);
    span rows = posts_near(from.y, to.y, reach_m, spacing_m, grid->rows);

    size_t count = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        for (uint32_t column = columns.first; column < columns.end; column++) {
            dt_point post = {column * spacing_m, row * spacing_m};
            double x = post.x - from.x, y = post.y - from.y;
            if (x * entry.x + y * entry.y < 0 ||
                !((post.x - to.x) * ahead.x + (post.y - to.y) * ahead.y < 0))
                continue;
            bool in_wedge = x * ahead.x + y * ahead.y < 0;
            double aside_m = in_wedge ? sqrt(x * x + y * y) : fabs(x * ahead.y - y * ahead.x);
            if (aside_m >= reach_m || count++ >= capacity)
                continue;
            posts[count - 1] = weigh(rut, aside_m, spacing_m, reach_m);
            posts[count - 1].column = column;
            posts[count - 1].row = row;
        }
    }
    return count;
}

/* ---- Pressing ---- */

static int64_t steps_in(double length_m)
{
    return (int64_t)(length_m / STEP_M + 0.5);
}

/* N passes make z1 N^(1/a), so each adds z1^a to the a-th power of the depth. The depth so far is
 * known from the compaction. Returns the steps by which that rises. */
static int64_t pack(const dt_rut *rut, const dt_rut_post *post)
{
    double old_m = not_negative(post->packed_m) / rut->packs, new_m = post->cover * rut->depth_m;
    if (old_m > 0)
        new_m = pow(pow(old_m, rut->passes) + pow(new_m, rut->passes), 1 / rut->passes);
    new_m = lesser(new_m, post->cover * rut->deepest_m);
    return steps_in(not_negative(new_m - old_m) * rut->packs);
}

static void press_and_heap(const dt_rut *rut, dt_rut_post *posts, size_t count)
{
    double berms = 0;
    for (size_t i = 0; i < count; i++)
        berms += posts[i].berm;

    int64_t pushed_aside = 0;
    for (dt_rut_post *post = posts; post < posts + count; post++) {
        int64_t packed = post->cover > 0 ? pack(rut, post) : 0;
        int64_t sunk = berms > 0 ? (int64_t)((double)packed / rut->packs + 0.5) : packed;
        post->packed_m += (float)((double)packed * STEP_M);
        post->offset_m = (float)((double)-sunk * STEP_M);
        pushed_aside += sunk - packed;
    }

    dt_dealer dealer = dt_dealer_of((double)pushed_aside, berms);
    for (dt_rut_post *post = posts; dealer.dealt < pushed_aside && post < posts + count; post++)
        post->offset_m += (float)((double)dt_deal(&dealer, post->berm) * STEP_M);
}

void dt_rut_press(const dt_rut *rut, dt_rut_post *posts, size_t count)
{
    if (rut->profile == DT_RUT_PRESSED) {
        press_and_heap(rut, posts, count);
        return;
    }
    for (dt_rut_post *post = posts; post < posts + count; post++)
        post->offset_m =
            (float)(round((post->berm - post->cover) * rut->depth_m / STEP_M) * STEP_M);
}
