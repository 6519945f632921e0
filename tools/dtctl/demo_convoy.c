/* The demo's convoy: it ruts a field and strikes a mine, the crater slumps, and the heat fades. */
#include "demo_shelling.h"

#include "util/clock.h"
#include "util/error.h"
#include "util/placement.h"
#include "util/wake.h"

#include <math.h>

#define SPEED_MPS 12.0
#define MINES_X 60.0 /* within the demo's ground, as the route is */
#define STEP_NS (20 * DT_MS)
#define PATIENCE_NS (30 * DT_SECOND)
#define AT_REST_NS DT_SECOND

static const struct {
    const char *type;
    double behind_m, aside_m;
} column[] = {{"m1a1", 0, 0}, {"m2", 13, 0.8}, {"hmmwv", 24, 5}};

#define VEHICLES DT_COUNT(column)

dt_point demo_place(dt_rect view, dt_point place)
{
    return (dt_point){view.x0 + place.x / DEMO_WIDTH_M * (view.x1 - view.x0),
                      view.y0 + place.y / DEMO_HEIGHT_M * (view.y1 - view.y0)};
}

static dt_point on_route(dt_rect view, double x, double aside_m)
{
    return demo_place(view, (dt_point){x, 7 - 3 * cos(x / 11) + aside_m * fmax(0, x / MINES_X)});
}

dt_point demo_convoy_ambush(dt_rect view)
{
    return on_route(view, MINES_X, 0);
}

static dt_status pause_until(int64_t deadline_ns, const char *awaited, dt_error *error)
{
    if (dt_stop_requested())
        return dt_fail(error, DT_INVALID, "interrupted");
    if (dt_clock_ns() > deadline_ns)
        return dt_fail(error, DT_TIMEOUT, "waited in vain for %s", awaited);
    dt_clock_sleep(STEP_NS);
    return DT_OK;
}

static float read_at(const demo_convoy *c, dtdb_layer_id layer, dtdb_part part, dt_point at)
{
    float value = 0;
    const dtdb_area point = dtdb_area_upright((dt_rect){at.x, at.y, at.x, at.y}, 1, 1);
    dtdb_query(c->ground, &point, &(dtdb_output){layer, part, .z = &value}, 1, NULL);
    return value;
}

/* The steepest of its north wall, which is uphill. */
static double slope_of_crater(const demo_convoy *c)
{
    const double step_m = 0.2;
    double rise_m = 0;
    for (int step = 0; step < 8; step++) {
        dt_point inner = {c->strike.x, c->strike.y + step * step_m};
        dt_point outer = {inner.x, inner.y + step_m};
        rise_m = fmax(rise_m, read_at(c, DTDB_ELEVATION, DTDB_VALUE, outer) -
                                  read_at(c, DTDB_ELEVATION, DTDB_VALUE, inner));
    }
    return atan2(rise_m, step_m) / DT_DEGREE;
}

static double heat_of_crater(const demo_convoy *c)
{
    return read_at(c, c->temperature, DTDB_VALUE, c->strike);
}

/* A crater is hotter than any track. */
static dt_status await_crater(demo_convoy *c, dt_error *error)
{
    for (int64_t deadline_ns = dt_clock_ns() + PATIENCE_NS; heat_of_crater(c) < 30;)
        DT_TRY(pause_until(deadline_ns, "the mine's crater", error));
    c->fresh_slope_deg = slope_of_crater(c);
    c->fresh_heat_k = heat_of_crater(c);
    c->struck_ns = dt_clock_ns();
    return DT_OK;
}

static dt_status report_places(const demo_convoy *c, dt_entity *vehicles, double lead_x,
                               double speed_mps, dt_error *error)
{
    for (size_t i = 0; i < VEHICLES; i++) {
        double x = lead_x - column[i].behind_m;
        dt_point at = on_route(c->view, x, column[i].aside_m);
        dt_point next = on_route(c->view, x + 1, column[i].aside_m);
        vehicles[i].motion =
            (dt_motion){.position = {at.x, at.y, read_at(c, DTDB_ELEVATION, DTDB_BASE, at)},
                        .velocity = {speed_mps * (next.x - at.x), speed_mps * (next.y - at.y), 0},
                        .angles.heading = atan2(next.x - at.x, next.y - at.y) / DT_DEGREE};
    }
    return dt_entities_write_states(c->entities, vehicles, VEHICLES, error);
}

static bool hear_strike(demo_convoy *c, dt_dis_id *victim)
{
    for (dt_event event; dt_entities_event(c->entities, &event, NULL) == DT_OK;) {
        if (event.kind == DT_EVENT_DETONATION && dt_dis_id_key(event.detonation.target) != 0) {
            c->strike = (dt_point){event.detonation.position.x, event.detonation.position.y};
            *victim = event.detonation.target;
            return true;
        }
    }
    return false;
}

dt_status demo_convoy_drive(demo_convoy *convoy, dt_error *error)
{
    dt_entity vehicles[VEHICLES];
    for (size_t i = 0; i < VEHICLES; i++) {
        vehicles[i] = (dt_entity){.force = DT_FORCE_FRIENDLY, .algorithm = DT_RECKON_FPW};
        DT_TRY(dt_dis_type_parse(column[i].type, &vehicles[i].type, error));
    }
    DT_TRY(dtdb_layer_find(convoy->ground, "temperature", &convoy->temperature, error));
    DT_TRY(dt_entities_subscribe(convoy->entities, DT_EVENT_DETONATION, error));
    puts("An M1, a Bradley and a HMMWV cross the field, sending Entity State PDUs.");
    fflush(stdout);

    dt_dis_id victim;
    double lead_x = 0;
    for (int64_t start_ns = dt_clock_ns(); !hear_strike(convoy, &victim);) {
        lead_x = fmin(MINES_X, SPEED_MPS * (double)(dt_clock_ns() - start_ns) / DT_SECOND);
        DT_TRY(report_places(convoy, vehicles, lead_x, lead_x < MINES_X ? SPEED_MPS : 0, error));
        DT_TRY(pause_until(start_ns + PATIENCE_NS, "minefieldDTR to set a mine off", error));
    }
    DT_TRY(report_places(convoy, vehicles, lead_x, 0, error));
    char id[DT_DIS_TEXT_BYTES];
    printf("They leave ruts, and vehicle %s strikes a mine at %.1f, %.1f.\n",
           dt_dis_id_format(id, victim), convoy->strike.x, convoy->strike.y);
    return await_crater(convoy, error);
}

dt_status demo_convoy_await_calm(const demo_convoy *convoy, dt_error *error)
{
    double slope_deg = convoy->fresh_slope_deg;
    int64_t moved_ns = dt_clock_ns();
    while (dt_clock_ns() < moved_ns + AT_REST_NS ||
           heat_of_crater(convoy) > convoy->fresh_heat_k / 2) {
        DT_TRY(
            pause_until(convoy->struck_ns + PATIENCE_NS, "the crater to settle and cool", error));
        if (fabs(slope_of_crater(convoy) - slope_deg) > 0.1) {
            slope_deg = slope_of_crater(convoy);
            moved_ns = dt_clock_ns();
        }
    }
    printf("Its crater's wall slumps from %.0f degrees to %.0f.\n"
           "In %.0f s it cools from %.0f K over the ambient to %.0f K.\n",
           convoy->fresh_slope_deg, slope_deg,
           (double)(dt_clock_ns() - convoy->struck_ns) / DT_SECOND, convoy->fresh_heat_k,
           heat_of_crater(convoy));
    return DT_OK;
}
