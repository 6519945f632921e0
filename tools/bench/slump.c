/* Settling a pile, beside a plain sweep of the whole grid with the same rule. */
#include "support/bench.h"

#include "dtr/soil/field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIDE 1024
#define SPACING_M 0.05

static const dt_soil sand = {.weight_kn_m3 = 14.7, .friction_deg = 34, .repose_deg = 34};

typedef struct pile {
    dt_strength soil;
    dt_slump_grid grid;
} pile;

/* A column 1 m in radius and 3 m high. */
static void raise_pile(pile *p, uint32_t side)
{
    free(p->grid.heights);
    p->soil = dt_strength_from_soil(&sand);
    p->grid = (dt_slump_grid){side, side, SPACING_M, SPACING_M, .soils = &p->soil};
    p->grid.heights = calloc((size_t)side * side, sizeof *p->grid.heights);
    if (!p->grid.heights)
        abort();
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++)
            if (hypot(x - side / 2.0, y - side / 2.0) * SPACING_M <= 1)
                p->grid.heights[(size_t)y * side + x] = (int32_t)(3 / DTDB_UNIT);
}

/* It is not told where the pile is. */
static void settle(const dt_slump_grid *grid)
{
    dtdb_window everywhere = {0, 0, grid->columns, grid->rows};
    bench_must(dt_slump_step(grid, INFINITY, &everywhere, &bench_error));
}

static void settle_plainly(const dt_slump_grid *grid)
{
    dt_slump_field field;
    bench_must(dt_slump_field_open(&field, grid, &bench_error));
    do {
        field.stirred = DT_NO_BOX;
        dt_slump_sweep_plainly(&field);
    } while (!dt_box_is_empty(field.stirred));
    dt_slump_field_close(&field);
}

static double milliseconds(pile *p, uint32_t side, void (*run)(const dt_slump_grid *),
                           size_t rounds)
{
    double samples[5];
    for (size_t i = 0; i < rounds; i++) {
        raise_pile(p, side);
        double start_s = bench_cpu_seconds(0);
        run(&p->grid);
        samples[i] = 1000 * (bench_cpu_seconds(0) - start_s);
    }
    return bench_median(samples, rounds);
}

int main(void)
{
    bench_begin("Slumping: a column of sand 1 m in radius and 3 m high, on 5 cm posts (CPU time)");
    pile ours = {0}, plain = {0};
    double small_ms = milliseconds(&ours, SIDE / 8, settle, 5);
    double ours_ms = milliseconds(&ours, SIDE, settle, 5);
    double plain_ms = milliseconds(&plain, SIDE, settle_plainly, 1);
    bench_require(memcmp(ours.grid.heights, plain.grid.heights, sizeof(int32_t) * SIDE * SIDE) == 0,
                  "the two piles differ");
    bench_at_least("on 1024 by 1024, as fast as a plain sweep", plain_ms / ours_ms, "times", 20);
    bench_ratio("on 1024 by 1024, against 128 by 128", ours_ms, small_ms, "ms", 0);
    free(ours.grid.heights);
    free(plain.grid.heights);
    return 0;
}
