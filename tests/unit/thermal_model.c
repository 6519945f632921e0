/* Cooling on a private database and a made-up clock, and the ambient against the exact wave. */
#include "support/ground.h"
#include "support/shell.h"

#include "dtr/thermal/cooling.h"
#include "dtr/thermal/day.h"

#define OMEGA (2 * M_PI / 86400)

enum {
    HEAT = 1,
    SOIL = 2,
    SP = 2,
    ROCK = 21
};

/* C z / (h + k / z), for 2 cm and 15 W/m2/K. */
#define SP_TAU_S (1.28e6 * 0.02 / (15 + 0.24 / 0.02))
#define ROCK_TAU_S (2.03e6 * 0.02 / (15 + 2.9 / 0.02))

typedef struct rig {
    dtdb *db;
    dt_thermal_settings settings;
    dt_cooling cooling;
    double now_s;
    int writes;
    bool meddle; /* another writer gets in before each update */
} rig;

static dt_status set(rig *r, dtdb_layer_id layer, dt_rect rect, float value)
{
    dtdb_window window = dtdb_window_within(r->db, layer, rect);
    CHECK_OK(ground_patch(r->db, (dtdb_patch){layer, DTDB_SET, window, .constant = value}));
    return dt_cooling_notice(&r->cooling, rect, r->now_s, &test_error);
}

static dt_status apply(void *context, const dtdb_update *update, dt_error *error)
{
    rig *r = context;
    r->writes++;
    const dtdb_patch hotter = {HEAT, DTDB_SET, {4, 4, 1, 1}, .constant = 500.0F + r->writes};
    if (r->meddle)
        CHECK_OK(ground_patch(r->db, hotter));
    return dtdb_apply(r->db, update, error);
}

static void rig_open(rig *r, const char *config, float base_c, double side_m)
{
    const dtdb_layer layers[] = {
        {"elevation", .detail_spacing_m = 0.25},
        {"temperature", .merge = DTDB_LATEST, .fades = true, .constant = base_c},
        {"soil", DTDB_BITMAP, DTDB_LATEST, .detail_spacing_m = 1, .constant = SP}};
    *r = (rig){.db = ground_create(ground_spec((dt_rect){0, 0, side_m, side_m}, layers, 3))};
    write_text("thermal.cfg", "%s", config);
    CHECK_OK(dt_thermal_settings_load("thermal.cfg", NULL, &r->settings, &test_error));
    r->cooling = (dt_cooling){r->db, &r->settings, HEAT, SOIL, apply, .context = r};
}

static void rig_close(rig *r)
{
    dt_sparse_clear(&r->cooling.tiles);
    dtdb_close(r->db);
}

static void pass(rig *r, int seconds)
{
    for (int i = 0; i < seconds; i++)
        CHECK_OK(dt_cooling_step(&r->cooling, ++r->now_s, &test_error));
}

TEST(heat_decays_at_the_rate_of_the_soil_under_each_post)
{
    rig r;
    rig_open(&r, "", 0, 100);
    CHECK_OK(set(&r, SOIL, (dt_rect){2, 0, 4, 4}, ROCK));
    CHECK_OK(set(&r, HEAT, (dt_rect){0, 0, 3, 3}, 80));
    CHECK_OK(set(&r, HEAT, (dt_rect){50, 50, 51, 51}, -40));
    for (int minutes = 1; minutes <= 30; minutes++) {
        pass(&r, 60);
        double sand_k = 80 * exp(-r.now_s / SP_TAU_S), visible_k = fmax(0.5, 0.02 * sand_k) + 0.3;
        CHECK_NEAR(ground_at(r.db, HEAT, 1, 1), sand_k, visible_k);
        CHECK_NEAR(ground_at(r.db, HEAT, 3, 1), 80 * exp(-r.now_s / ROCK_TAU_S), visible_k);
        CHECK_NEAR(ground_at(r.db, HEAT, 50, 50), -sand_k / 2, visible_k);
    }
    rig_close(&r);
}

TEST(heat_is_rewritten_only_when_it_has_changed_visibly_and_its_tile_is_given_back)
{
    rig r;
    rig_open(&r, "", 0, 1e5);
    CHECK_OK(set(&r, HEAT, (dt_rect){9001, 9001, 9002, 9002}, 5));
    pass(&r, 60);
    CHECK_EQ(r.writes, 0);
    pass(&r, 2000);
    CHECK(ground_at(r.db, HEAT, 9001, 9001) > 0.4 && dtdb_usage_now(r.db).tiles > 0);
    pass(&r, 2000);
    CHECK_NEAR(r.writes, 5 / 0.5, 3);
    CHECK_EQ(dtdb_usage_now(r.db).tiles, 0);
    CHECK_EQ(r.cooling.tiles.count, 0);
    rig_close(&r);
}

TEST(heat_that_was_there_before_the_start_is_found_without_a_sweep_of_the_terrain)
{
    rig r;
    rig_open(&r, "cooling_rate 0.5", 25, 1e5);
    CHECK_OK(set(&r, HEAT, (dt_rect){99999, 99999, 1e5, 1e5}, 57));
    dt_sparse_clear(&r.cooling.tiles);
    CHECK_OK(dt_cooling_notice(&r.cooling, (dt_rect){0, 0, 1e5, 1e5}, 0, &test_error));
    CHECK_EQ(r.cooling.tiles.count, 4);
    pass(&r, 3);
    CHECK_NEAR(ground_at(r.db, HEAT, 1e5, 1e5), 25 + 32 / 8.0, 0.01);
    pass(&r, 10);
    CHECK_EQ(dtdb_usage_now(r.db).tiles, 0);
    rig_close(&r);
}

TEST(tiles_beside_the_heat_are_forgotten_and_not_counted_as_cooled)
{
    rig r;
    rig_open(&r, "", 0, 100);
    CHECK_OK(dt_cooling_notice(&r.cooling, (dt_rect){0, 0, 9, 9}, 0, &test_error));
    pass(&r, 1);
    CHECK(r.cooling.tiles.count == 0 && r.cooling.given_back == 0);
    rig_close(&r);
}

TEST(fresh_heat_on_a_lukewarm_tile_is_not_charged_for_the_time_before_it)
{
    rig r;
    rig_open(&r, "", 0, 100);
    CHECK_OK(set(&r, HEAT, (dt_rect){1, 1, 2, 2}, 1));
    pass(&r, 400);
    CHECK_OK(set(&r, HEAT, (dt_rect){2, 2, 3, 3}, 80));
    pass(&r, 1);
    CHECK_NEAR(ground_at(r.db, HEAT, 3, 3), 80, 1.7);
    rig_close(&r);
}

TEST(cooling_never_overwrites_newer_heat_and_a_busy_tile_holds_up_no_other)
{
    rig r;
    rig_open(&r, "cooling_rate 0.5", 0, 100);
    CHECK_OK(set(&r, HEAT, (dt_rect){0, 0, 40, 40}, 64));
    r.meddle = true;
    pass(&r, 2);
    CHECK(ground_at(r.db, HEAT, 1, 1) > 500);
    CHECK_NEAR(ground_at(r.db, HEAT, 5, 1), 16, 0.01);
    rig_close(&r);
}

/* A flux of amplitude G gives a wave of G / sqrt(k C omega), three hours late. */
TEST(heat_by_force_restore_follows_the_exact_daily_wave)
{
    static const struct {
        double k, capacity, amplitude_k;
    } soils[] = {{0.24, 1.28, 21.16}, {0.9, 2.27, 8.20}, {2.9, 2.03, 4.83}};
    for (size_t i = 0; i < DT_COUNT(soils); i++) {
        dt_soil soil = {.conductivity_w_m_k = soils[i].k,
                        .heat_capacity_mj_m3_k = soils[i].capacity};
        double surface_c = 10, peak_c = 0, peak_h = 0;
        for (int minute = -2 * 1440; minute < 720; minute++) {
            double flux_w_m2 = 100 * cos(OMEGA * 60 * (minute - 0.5));
            surface_c = dt_heat_restore_c(&soil, surface_c, 10, flux_w_m2, 60);
            if (minute >= 0 && surface_c > peak_c) {
                peak_c = surface_c;
                peak_h = minute / 60.0;
            }
        }
        CHECK_NEAR(peak_c - 10, soils[i].amplitude_k, 0.02);
        CHECK_NEAR(peak_h, 3, 0.03);
    }
}

/* Half of a cosine has a fundamental of half its height. Exchange adds h to the ground's
 * admittance. */
TEST(the_ambient_heat_of_a_day_has_its_mean_and_the_wave_that_the_sun_drives)
{
    const dt_soil rock = {.conductivity_w_m_k = 2.9, .heat_capacity_mj_m3_k = 2.03};
    double mean = 0, in_phase = 0, lagging = 0;
    for (int hour = 0; hour < 24; hour++) {
        double c = dt_ambient_surface_c((dt_ambient){20, 500, hour}, &rock);
        mean += c / 24;
        in_phase += c * cos(M_PI * (hour - 12) / 12) / 12;
        lagging += c * sin(M_PI * (hour - 12) / 12) / 12;
    }
    double admittance = sqrt(2.9 * 2.03e6 * OMEGA / 2);
    CHECK_NEAR(mean, 20, 0.02);
    CHECK_NEAR(hypot(in_phase, lagging), 250 / hypot(15 + admittance, admittance), 0.03);
    CHECK_NEAR(atan2(lagging, in_phase), atan2(admittance, 15 + admittance), 0.01);
    CHECK_NEAR(dt_ambient_surface_c((dt_ambient){20, 0, 14}, &rock), 20, 0);
}

static bool tell(dtdb *db, const dt_day *day, double now_s)
{
    dtdb_record record;
    bool due = dt_day_record(day, db, now_s, &record);
    if (due)
        CHECK_OK(
            dtdb_apply(db, &(dtdb_update){.records = &record, .record_count = 1}, &test_error));
    return due;
}

TEST(the_days_heat_goes_on_across_a_takeover_and_the_usual_ambient_leaves_no_record)
{
    dtdb *db = ground_flat(10);
    const dt_ambient sunny = {20, 500, 23}, usual = {15, 0, 6};
    dt_day day = dt_day_resume(db, usual, 0);
    CHECK(!tell(db, &day, 0));
    day = dt_day_resume(db, sunny, 100);
    CHECK(tell(db, &day, 100) && !tell(db, &day, 200) && tell(db, &day, 100 + 7200));
    CHECK_NEAR(dt_ambient_get(db).hour, 1, 1e-9);
    day = dt_day_resume(db, sunny, 0);
    CHECK(tell(db, &day, 3600));
    CHECK_NEAR(dt_ambient_get(db).hour, 2, 1e-9);
    day = dt_day_resume(db, usual, 0);
    CHECK(tell(db, &day, 0));
    CHECK_EQ(dtdb_usage_now(db).records, 0);
    CHECK_NEAR(dt_ambient_get(db).mean_c, 15, 0);
    dtdb_close(db);
}
