/* The demo's second scenario: engineers build an obstacle, and others breach it. The attack runs
 * east along one line. Places are within the demo's ground. */
#include "demo.h"

#include <dt/mine.h>

#include <math.h>

#define LINE_Y 36.0
#define START_X 12.0
#define MINES_X 36.0
#define LANE_END_X 52.0
#define LAUNCH_X 65.5
#define DITCH_X 80.0
#define GOAL_X 108.0

#define PASSES 5
#define PASS_DEPTH_M 0.25
#define RAMP_STEP_M 0.8 /* by which each pass is shorter at both ends, to leave ramps */

static void put_place(const demo *d, dt_buffer *out, const char *before, double x, double y)
{
    dt_put_format(out, "%s%.1f,%.1f", before, d->view.x0 + x, d->view.y0 + y);
}

static char *place(const demo *d, char text[RECT_TEXT_BYTES], double x, double y)
{
    dt_buffer out = dt_buffer_over(text, RECT_TEXT_BYTES);
    put_place(d, &out, "", x, y);
    return text;
}

/* Slow enough to watch, if there is a viewer. */
#define SIMHOST(d, error, ...)                                                                     \
    demo_run((d),                                                                                  \
             (const char *[]){"simHost", "--site", (d)->site, "--time-scale",                      \
                              (d)->stays ? "4" : "50", __VA_ARGS__, NULL},                         \
             (error))

/* Prints whether a tank can follow the line now, and maps where it can go. */
static dt_status survey(const demo *d, const char *name, dt_error *error)
{
    char line[RECT_TEXT_BYTES], rect[RECT_TEXT_BYTES], path[DT_PATH_BYTES];
    dt_buffer out = dt_buffer_over(line, sizeof line);
    put_place(d, &out, "", START_X, LINE_Y);
    put_place(d, &out, " ", GOAL_X, LINE_Y);
    DT_TRY(DTCTL(d, error, "mobility", d->site, "--route", line));
    DT_TRY(dt_path_join(path, d->out, name, error));
    return DTCTL(d, error, "mobility", d->site, path, "--rect", demo_view_text(d, rect),
                 "--causes");
}

/* ---- The place ---- */

enum {
    PLACES = 25, /* that are tried, along each side of the terrain */
    COLUMNS = DEMO_WIDTH_M / 3 + 1,
    ROWS = DEMO_HEIGHT_M / 3 + 1
};

/* The sum of the squared rises from post to post. */
static dt_status measure_roughness(const dtdb *ground, dt_rect rect, double *m2, dt_error *error)
{
    float z[ROWS * COLUMNS];
    const dtdb_area area = dtdb_area_upright(rect, COLUMNS, ROWS);
    DT_TRY(dtdb_query(ground, &area, &(dtdb_output){DTDB_ELEVATION, .z = z}, 1, error));
    *m2 = 0;
    for (int i = COLUMNS; i < ROWS * COLUMNS; i++)
        *m2 += pow(z[i] - z[i - COLUMNS], 2) + (i % COLUMNS ? pow(z[i] - z[i - 1], 2) : 0);
    return DT_OK;
}

/* Engineers choose their ground, and a terrain's middle may be a mountain's top. */
static dt_status find_even_ground(demo *d, dt_error *error)
{
    const dtdb *ground = dt_terrain_ground(d->terrain);
    dt_rect all = dtdb_describe(ground)->extent;
    dt_point room = {all.x1 - all.x0 - DEMO_WIDTH_M, all.y1 - all.y0 - DEMO_HEIGHT_M};
    if (room.x < 0 || room.y < 0)
        return dt_fail(error, DT_INVALID, "the breach needs a terrain of at least %d by %d m",
                       DEMO_WIDTH_M, DEMO_HEIGHT_M);
    double least_m2 = INFINITY, m2;
    for (int row = 0; row < PLACES; row++) {
        for (int column = 0; column < PLACES; column++) {
            double x = all.x0 + floor(room.x * column / (PLACES - 1));
            double y = all.y0 + floor(room.y * row / (PLACES - 1));
            dt_rect rect = {x, y, fmin(x + DEMO_WIDTH_M, all.x1), fmin(y + DEMO_HEIGHT_M, all.y1)};
            DT_TRY(measure_roughness(ground, rect, &m2, error));
            if (m2 < least_m2) {
                least_m2 = m2;
                d->view = rect;
            }
        }
    }
    return DT_OK;
}

/* ---- The obstacle ---- */

/* One dozer digs along the ditch and leaves its load at the end. The other, across that end like
 * the bar of a T, pushes each load away. */
static void put_t_push(const demo *d, dt_buffer *script)
{
    const double south = LINE_Y - 13, north = LINE_Y + 7, bar = north + 10.5;
    put_place(d, script, "SIMHOST_SCRIPT\nvehicle dozer\nmarking DITCH\nforce opposing\nat ",
              DITCH_X, south);
    for (int pass = 0; pass < PASSES; pass++) {
        dt_put_format(script, "\nblade %g", PASS_DEPTH_M);
        put_place(d, script, "\nto ", DITCH_X, north - pass * RAMP_STEP_M);
        put_place(d, script, pass > 0 ? "\nblade 0\nawait clear\nto " : "\nblade 0\nto ", DITCH_X,
                  north + 6);
        put_place(d, script, "\nblade up\nback ", DITCH_X, north + 2);
        put_place(d, script, "\nsignal load\nback ", DITCH_X,
                  pass + 1 < PASSES ? south + (pass + 1) * RAMP_STEP_M : south - 8);
    }
    put_place(d, script, "\n\nvehicle dozer\nmarking SPOIL\nforce opposing\nat ", DITCH_X - 9, bar);
    for (int pass = 0; pass < PASSES; pass++) {
        put_place(d, script, "\nawait load\nblade 0\nto ", DITCH_X + 12 - 1.8 * pass, bar);
        put_place(d, script, "\nblade up\nback ", DITCH_X - 9, bar);
        dt_put_format(script, "\nsignal clear");
    }
    dt_put_format(script, "\n");
}

static dt_status dig_ditch(const demo *d, dt_error *error)
{
    char path[DT_PATH_BYTES], text[4096];
    dt_buffer script = dt_buffer_over(text, sizeof text);
    put_t_push(d, &script);
    DT_TRY(dt_path_join(path, d->out, "t-push.script", error));
    DT_TRY(dt_file_write(path, script.data, script.size, error));
    puts("\nTwo dozers cut an anti-tank ditch, in a T-push.");
    return SIMHOST(d, error, "--script", path);
}

static dt_status stop_tank(const demo *d, dt_error *error)
{
    char route[RECT_TEXT_BYTES];
    dt_buffer out = dt_buffer_over(route, sizeof route);
    put_place(d, &out, "", LANE_END_X, LINE_Y - 3);
    put_place(d, &out, " try=", GOAL_X, LINE_Y - 3);
    puts("\nA tank tries to cross it.");
    return SIMHOST(d, error, "--vehicle", "m1a1", "--speed", "5", "--route", route);
}

static dt_status lay_mines(const demo *d, dt_error *error)
{
    char from[RECT_TEXT_BYTES], to[RECT_TEXT_BYTES];
    puts("\nThe approach is mined.");
    DT_TRY(DTCTL(d, error, "mines", d->site, "rows", "--from",
                 place(d, from, MINES_X, LINE_Y + 25.5), "--to",
                 place(d, to, MINES_X, LINE_Y - 25.5), "--spacing", "3", "--rows", "3",
                 "--row-spacing", "5", "--fuse", "pressure"));
    return survey(d, "obstacle.png", error);
}

/* ---- The breach ---- */

static dt_status plough_lane(const demo *d, dt_error *error)
{
    char route[RECT_TEXT_BYTES];
    dt_buffer out = dt_buffer_over(route, sizeof route);
    put_place(d, &out, "", START_X, LINE_Y);
    put_place(d, &out, " blade=0.25 ", LANE_END_X, LINE_Y);
    put_place(d, &out, " blade=up ", LANE_END_X + 8, LINE_Y);
    puts("\nThe breacher ploughs a lane, and casts the mines aside.");
    return SIMHOST(d, error, "--vehicle", "breacher", "--route", route);
}

static dt_status lay_bridge(const demo *d, dt_error *error)
{
    char route[RECT_TEXT_BYTES];
    dt_buffer out = dt_buffer_over(route, sizeof route);
    put_place(d, &out, "", START_X, LINE_Y);
    put_place(d, &out, " ", LAUNCH_X, LINE_Y);
    put_place(d, &out, " launch back=", LAUNCH_X - 6, LINE_Y);
    puts("\nThe AVLB follows the lane, and bridges the ditch.");
    DT_TRY(SIMHOST(d, error, "--vehicle", "avlb", "--speed", "4", "--route", route));
    return survey(d, "breached.png", error);
}

static dt_status cross(const demo *d, dt_error *error)
{
    char route[RECT_TEXT_BYTES];
    dt_buffer out = dt_buffer_over(route, sizeof route);
    put_place(d, &out, "", START_X, LINE_Y);
    put_place(d, &out, " ", GOAL_X, LINE_Y);
    puts("\nThe tank tries again.");
    return SIMHOST(d, error, "--vehicle", "m1a1", "--speed", "5", "--route", route);
}

static bool count_mine(void *count, const dt_mine *mine)
{
    (void)mine;
    ++*(int *)count;
    return true;
}

static int live_mines(const demo *d)
{
    int count = 0;
    dt_mines_near(dt_terrain_ground(d->terrain), d->view, count_mine, &count);
    return count;
}

static dt_status play(const demo *d, dt_error *error)
{
    DT_TRY(dig_ditch(d, error));
    DT_TRY(stop_tank(d, error));
    DT_TRY(lay_mines(d, error));
    int laid = live_mines(d);
    DT_TRY(plough_lane(d, error));
    DT_TRY(lay_bridge(d, error));
    DT_TRY(cross(d, error));
    printf("Of %d mines, %d are still live.\n\n", laid, live_mines(d));
    return DT_OK;
}

const demo_scenario demo_breach = {"SM", demo_plain, .play = play, .move_view = find_even_ground};
