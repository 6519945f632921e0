/* What sets a mine off, and mines.dat. */
#include "support/shell.h"

#include "dtr/minefield/fuse.h"
#include "dtr/minefield/settings.h"
#include "util/hash.h"
#include "util/rect.h"

static const dt_chassis tank = {.mass_kg = 58000,
                                .length_m = 8,
                                .width_m = 3.6,
                                .gauge_m = 3,
                                .tread_m = 0.6,
                                .contact_m = 4.5};

static bool triggers(const dt_passage *passage, dt_fuse fuse, double x, double y)
{
    dt_mine mine = dt_mine_default(fuse);
    mine.at = (dt_point){x, y};
    dt_point under;
    bool struck = dt_passage_triggers(passage, &mine, &under);
    CHECK(!struck ||
          dt_rect_holds(dt_rect_grown(dt_passage_reach(passage), mine.radius_m), mine.at));
    return struck;
}

TEST(a_pressure_mine_needs_a_track_and_a_proximity_mine_only_the_hull)
{
    const dt_passage north = {&tank, {{0, 0}, 0}, {{0, 125}, 0}};
    CHECK(triggers(&north, DT_FUSE_PRESSURE, 1.5, 60));
    CHECK(triggers(&north, DT_FUSE_PRESSURE, -1.89, 60));
    CHECK(!triggers(&north, DT_FUSE_PRESSURE, -1.92, 60));
    CHECK(!triggers(&north, DT_FUSE_PRESSURE, 0, 60));
    CHECK(!triggers(&north, DT_FUSE_PRESSURE, 1.5, 128));
    CHECK(triggers(&north, DT_FUSE_PROXIMITY, 0, 60));
    CHECK(triggers(&north, DT_FUSE_PROXIMITY, 2.29, 60));
    CHECK(!triggers(&north, DT_FUSE_PROXIMITY, 2.32, 60));
    CHECK(triggers(&north, DT_FUSE_PROXIMITY, 0, 129.4));
    CHECK(!triggers(&north, DT_FUSE_PROXIMITY, 0, 129.6));

    dt_chassis light = tank;
    light.mass_kg = 100;
    CHECK(!triggers(&(dt_passage){&light, north.from, north.to}, DT_FUSE_PROXIMITY, 0, 60));
}

TEST(a_mine_is_struck_by_a_pivot_and_lies_where_the_hull_first_met_it)
{
    const dt_passage pivot = {&tank, {{0, 0}, 0}, {{0, 0}, DT_PI / 2}};
    CHECK(triggers(&pivot, DT_FUSE_PROXIMITY, 3, 3));
    CHECK(!triggers(&pivot, DT_FUSE_PROXIMITY, -3, 3));

    dt_mine mine = dt_mine_default(DT_FUSE_PROXIMITY);
    mine.at = (dt_point){50, -1};
    dt_point under;
    CHECK(dt_passage_triggers(&(dt_passage){&tank, {{0, 0}, DT_PI / 2}, {{99, 0}, DT_PI / 2}},
                              &mine, &under));
    CHECK_NEAR(under.x, 1, 1e-6);
    CHECK_NEAR(under.y, 4.5, 0.01);
}

/* The least distance from the hull, at 2,000 poses along the way. */
static double nearest_approach(const dt_passage *p, dt_point mine)
{
    double least_m = INFINITY;
    for (int step = 0; step <= 2000; step++) {
        double t = step / 2000.0, heading = p->to.heading_rad * t;
        double x = mine.x - t * p->to.at.x, y = mine.y - t * p->to.at.y;
        double right = fabs(x * cos(heading) - y * sin(heading)) - 1.8;
        double ahead = fabs(x * sin(heading) + y * cos(heading)) - 4;
        least_m = fmin(least_m, hypot(fmax(0, right), fmax(0, ahead)));
    }
    return least_m;
}

TEST(a_mine_goes_off_just_when_a_fine_sampling_of_the_way_comes_within_its_radius)
{
    uint64_t random = test_seed();
    int struck = 0;
    for (int trial = 0; trial < 1000; trial++) {
        test_context("trial %d", trial);
        double numbers[5];
        for (size_t i = 0; i < DT_COUNT(numbers); i++)
            numbers[i] = dt_random_between(&random, -1, 1);
        const dt_passage way = {&tank, .to = {{12 * numbers[0], 12 * numbers[1]}, 3 * numbers[2]}};
        dt_point mine = {9 * numbers[3], 9 * numbers[4]};
        double gap_m = nearest_approach(&way, mine) - 0.5;
        if (fabs(gap_m) > 0.02)
            CHECK_EQ(triggers(&way, DT_FUSE_PROXIMITY, mine.x, mine.y), gap_m < 0);
        struck += gap_m < 0;
    }
    CHECK(struck > 100 && struck < 900);
}

TEST(mines_dat_is_read_under_both_of_the_reports_headings)
{
    const char *const headings[] = {"MINEFIELD_DATA_FILE", "MINE_FIELD_DATA_FILE"};
    for (size_t i = 0; i < DT_COUNT(headings); i++) {
        write_text("mines.dat",
                   "%s\nfield 2\nmine 190.0 100.0 400.0\nmine 5,6\n"
                   "fuse pressure\nmunition tm62m\nfield 1\nmine -1 2\n",
                   headings[i]);
        dt_minefield_settings settings;
        CHECK_OK(dt_minefield_settings_load("mines.dat", NULL, &settings, &test_error));
        const dt_mine *mines = settings.mines;
        CHECK_EQ(settings.count, 3);
        CHECK(mines[0].at.x == 190 && mines[0].at.y == 100 && mines[0].fuse == DT_FUSE_PROXIMITY);
        CHECK(mines[1].field == 1 && mines[2].field == 2 && mines[2].munition.country == 222);
        CHECK(mines[2].fuse == DT_FUSE_PRESSURE && mines[2].radius_m == 0.1);
        dt_minefield_settings_free(&settings);
    }
}

TEST(a_fault_in_mines_dat_is_named_by_line)
{
    const char *const cases[][2] = {
        {"field 2\nmine 1 2", "mines.dat:2: this field has 1 mine, not 2"},
        {"field 0\nmine 1 2\nfield 0", "mines.dat:2: this field has 1 mine, not 0"},
        {"field 1\nmine 1", "mines.dat:3: mine: \"1\" is not a place"},
        {"mine 1 nan 3", "is not a place"},
        {"mine 190,5 100", "with decimal points"},
        {"field -1", "out of range"},
        {"fuse magnetic", "is not one of proximity, pressure"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        dt_minefield_settings settings;
        write_text("mines.dat", "MINEFIELD_DATA_FILE\n%s\n", cases[i][0]);
        CHECK_REFUSED(dt_minefield_settings_load("mines.dat", NULL, &settings, &test_error),
                      DT_INVALID, cases[i][1]);
        dt_minefield_settings_free(&settings);
    }
}
