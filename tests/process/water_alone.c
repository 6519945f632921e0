/* fluidDTR --alone. */
#include "support/grids.h"

#define G 9.81

static double level(double x, double y)
{
    (void)x, (void)y;
    return 1500;
}

static double dammed(double x, double y)
{
    (void)y;
    return x < 1100 ? 1 : 0;
}

static void write_dam(uint32_t rows)
{
    grid_write(grid_of(level, 1000.25, 50, 0.5, 400, rows), "bed.asc");
    grid_write(grid_of(dammed, 1000.25, 50, 0.5, 400, rows), "depth.asc");
}

TEST(fluiddtr_alone_writes_ritters_depths_at_the_time_asked)
{
    write_dam(3);
    RUN("fluidDTR --alone --terrain bed.asc --depth depth.asc --seconds 7.3 --out h.asc "
        "--speed u.tif");
    const dtdb_raster *depth = grid_read("h.asc"), *speed = grid_read("u.tif");
    CHECK_NEAR(depth->south_west.x, 1000.25, 0);
    for (uint32_t column = 170; column < 260; column += 10) {
        double c = sqrt(G), s = (column * 0.5 + 0.25 - 100) / 7.3;
        CHECK_NEAR(*grid_post(depth, column, 1), (2 * c - s) * (2 * c - s) / (9 * G), 0.004);
        CHECK_NEAR(*grid_post(speed, column, 1), 2 * (c + s) / 3, 0.04);
    }
    RUN("fluidDTR --alone --terrain bed.asc --depth depth.asc --seconds 7.3 --out h3.asc "
        "--threads 3 && cmp h.asc h3.asc");
    RUN("fluidDTR --alone --terrain bed.asc --depth depth.asc --seconds 7.3 --out slow.asc "
        "--manning 0.1");
    CHECK(*grid_post(depth, 255, 1) > 0.05 && *grid_post(grid_read("slow.asc"), 255, 1) == 0);
}

#define HEADER(columns, rows)                                                                      \
    "ncols " #columns "\nnrows " #rows "\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n"

TEST(fluiddtr_alone_runs_a_channel_of_one_row_and_takes_voids_as_dry)
{
    write_text("bed.asc", HEADER(4, 1) "0 0 0 5\n");
    write_text("depth.asc", HEADER(4, 1) "3 -9 0 -9\n");
    RUN("fluidDTR --alone --terrain bed.asc --depth depth.asc --seconds 0 --out h.asc");
    CHECK_TEXT(grid_text(grid_read("h.asc")), "3 0 0 0");
    RUN("fluidDTR --alone --terrain bed.asc --depth depth.asc --seconds 1e6 --out h.asc");
    CHECK_NEAR(*grid_post(grid_read("h.asc"), 2, 0), 1, 1e-3);
}

TEST(fluiddtr_alone_says_what_is_wrong_with_its_files_and_writes_nothing)
{
    const char *run = "fluidDTR --alone --terrain bed.asc --seconds 1";
    write_text("bed.asc", HEADER(2, 2) "0 0\n0 0\n");
    write_text("wide.asc", HEADER(3, 2) "1 1 1\n1 1 1\n");
    write_text("negative.asc", HEADER(2, 2) "1 -0.5\n1 1\n");
    RUN_FAILS(1, "wide.asc has 3 by 2 posts", "%s --depth wide.asc --out h.asc", run);
    RUN_FAILS(1, "negative.asc: the depth is -0.5 at column 1, row 1",
              "%s --depth negative.asc --out h.asc", run);
    RUN_FAILS(1, "none.asc", "%s --depth none.asc --out h.asc", run);
    RUN_FAILS(1, "h.doc", "%s --depth bed.asc --out h.doc", run);
    RUN_FAILS(2, "--depth", "%s --out h.asc", run);
    RUN_FAILS(2, "--threads", "%s --depth bed.asc --out h.asc --threads 0", run);
    CHECK(!file_exists("h.asc"));
}
