/* What munitions do to walls, on private databases. */
#include "support/shell.h"
#include "support/walls.h"

#include "dtr/breach/damage.h"
#include "util/hash.h"
#include "util/placement.h"
#include "util/words.h"

#include <dt/munition.h>

#define WHOLE_M3 (20 * 3 * 0.2)

static dt_masonry materials[DT_MATERIAL_COUNT];
static dt_wall_damage damage;

/* The wall runs north from (20, 10) to (20, 30). */
static dtdb *range(dt_material material, double thickness_m)
{
    CHECK_OK(dt_materials_load(NULL, NULL, materials, &test_error));
    dt_solid wall = wall_between(20, 10, 20, 30);
    wall.material = material;
    wall.width_m = thickness_m;
    return ground_walled(40, &wall, 1);
}

static bool apply(dtdb *db)
{
    const dtdb_update update = dt_wall_damage_update(&damage);
    if (update.record_count > 0)
        CHECK_OK(dtdb_apply(db, &update, &test_error));
    return update.record_count > 0;
}

static void settle(dtdb *db)
{
    for (int updates = 0;; updates++) {
        CHECK(updates < 200);
        dt_holed_solid holed = wall_now(db, 1);
        CHECK_OK(dt_wall_damage_of_falls(&damage, db, materials, &holed, &test_error));
        if (apply(db))
            continue;
        CHECK_OK(dt_wall_damage_of_rubble(&damage, db, &holed, &test_error));
        if (!apply(db))
            return;
    }
}

static dt_detonation burst_at(double x, double y, double z)
{
    return (dt_detonation){
        .position = {x, y, z},
        .shooter = {1, 2, 3},
        .event_key =
            dt_hash_add(dt_hash_add(dt_double_bits(x), dt_double_bits(y)), dt_double_bits(z))};
}

static void strike(dtdb *db, dt_detonation detonation, double tnt_kg)
{
    CHECK_OK(dt_wall_damage_of_strike(&damage, db, materials, &detonation, tnt_kg, &test_error));
    apply(db);
}

typedef struct tally {
    int counts[3];
    dt_breach last;
} tally;

static bool count_breach(void *context, const dt_breach *breach)
{
    tally *t = context;
    t->counts[breach->effect]++;
    t->last = *breach;
    return true;
}

static tally breaches_of(const dtdb *db)
{
    tally t = {0};
    CHECK_OK(dt_breaches_near(db, dtdb_describe(db)->extent, count_breach, &t));
    return t;
}

static bool sees_through(const dtdb *db, double y, double z)
{
    dt_solid_hit hit;
    CHECK_OK(dt_solids_ray(db, (dt_vector){10, y, z}, (dt_vector){30, y, z}, &hit));
    return hit.key == 0;
}

static double lost_m3(const dtdb *db)
{
    dt_holed_solid holed = wall_now(db, 1);
    return WHOLE_M3 - dt_solid_volume_m3(&holed);
}

TEST(on_the_reference_wall_a_holes_diameter_is_the_cube_root_of_its_charge)
{
    static const double cases[][2] = {{0.125, 0.5}, {1, 1}, {8, 2}, {15.625, 2.5}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("%g kg", cases[i][0]);
        dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
        strike(db, burst_at(19.9, 20.3, 1.5), cases[i][0]);
        settle(db);
        double radius_m = cases[i][1] / 2, volume_m3 = DT_PI * radius_m * radius_m * 0.2;
        CHECK(sees_through(db, 20.3 + radius_m - 0.001, 1.5) &&
              sees_through(db, 20.3, 1.501 - radius_m));
        CHECK(!sees_through(db, 20.3 + radius_m + 0.001, 1.5) &&
              !sees_through(db, 20.3, 1.499 - radius_m));
        CHECK_NEAR(ground_gain_m3(db), volume_m3, 0.001 * volume_m3);
        dt_breach hole = breaches_of(db).last;
        CHECK(hole.effect == DT_BREACH_HOLE && hole.normal.x == -1 && hole.shooter.number == 3);
        dtdb_close(db);
    }
}

TEST(a_hole_is_smaller_in_a_stronger_or_thicker_wall_and_from_further_off)
{
    static const struct {
        dt_material material;
        double thickness_m, gap_m, diameter_m; /* 0: a ding; -1: nothing */
    } cases[] = {{DT_MATERIAL_BRICK, 0.2, 0, 2.4},         {DT_MATERIAL_REINFORCED, 0.2, 0, 1.4},
                 {DT_MATERIAL_CONCRETE, 0.675, 0, 4. / 3}, {DT_MATERIAL_CONCRETE, 1.6, 0, 0},
                 {DT_MATERIAL_CONCRETE, 0.2, 1.1, 1.6},    {DT_MATERIAL_CONCRETE, 0.2, 2, 0},
                 {DT_MATERIAL_CONCRETE, 0.2, 5, -1}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        dtdb *db = range(cases[i].material, cases[i].thickness_m);
        strike(db, burst_at(20 + cases[i].thickness_m / 2 + cases[i].gap_m, 20, 1.5), 8);
        tally t = breaches_of(db);
        CHECK_EQ(t.counts[DT_BREACH_HOLE], cases[i].diameter_m > 0);
        CHECK_EQ(t.counts[DT_BREACH_DING], cases[i].diameter_m == 0);
        if (cases[i].diameter_m > 0)
            CHECK_NEAR(t.last.width_m, cases[i].diameter_m, 1e-9);
        dtdb_close(db);
    }
}

TEST(dings_on_one_spot_are_one_record_and_go_with_the_wall_under_them)
{
    dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
    strike(db, burst_at(19.9, 20.01, 1.55), 0);
    strike(db, burst_at(19.9, 20.02, 1.55), 0);
    strike(db, burst_at(19.9, 25, 1.55), 0);
    CHECK_EQ(breaches_of(db).counts[DT_BREACH_DING], 2);
    strike(db, burst_at(19.9, 20, 1.5), 8);
    settle(db);
    strike(db, burst_at(19.9, 20, 1.6), 0);
    CHECK_EQ(breaches_of(db).counts[DT_BREACH_DING], 1);
    dtdb_close(db);
}

TEST(a_wall_falls_over_merged_holes_that_it_cannot_bridge)
{
    dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
    strike(db, burst_at(19.9, 17, 1), 8);
    strike(db, burst_at(19.9, 20.6, 1), 8);
    settle(db);
    CHECK(!sees_through(db, 17, 2.5) && !sees_through(db, 18.8, 1));
    strike(db, burst_at(19.9, 18.8, 1), 8);
    settle(db);
    for (int i = 0; i < 55; i++)
        CHECK(sees_through(db, 16.05 + i * 0.1, 2.9));
    CHECK(!sees_through(db, 15.9, 2.9) && !sees_through(db, 21.7, 2.9) &&
          !sees_through(db, 17.9, 0.2));
    /* 5.6 m by 2 m above the centres, and three half circles that share two half lenses. */
    double lens_m2 = 2 * acos(0.9) - 0.9 * sqrt(4 - 1.8 * 1.8);
    CHECK_NEAR(ground_gain_m3(db), 0.2 * (5.6 * 2 + 1.5 * DT_PI - lens_m2), 0.002);
    dtdb_close(db);
}

TEST(a_wall_falls_into_a_wide_ditch_and_stands_over_a_narrow_one)
{
    dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
    ground_edit(db, (dt_rect){18, 13, 22, 15}, DTDB_ADD, -1);
    ground_edit(db, (dt_rect){18, 20, 22, 26}, DTDB_ADD, -1);
    double dug_m3 = ground_gain_m3(db);
    settle(db);
    CHECK(!sees_through(db, 14, 2) && sees_through(db, 23, 2));
    CHECK_NEAR(ground_gain_m3(db) - dug_m3, 6 * 3 * 0.2, 0.002);
    dtdb_close(db);
}

TEST(a_riddled_wall_is_gone_and_all_of_it_is_rubble)
{
    dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
    for (int i = 0; i <= DT_SOLID_MAX_HOLES; i++) {
        CHECK(!sees_through(db, 29.9, 2.9));
        strike(db, burst_at(19.9, 10.5 + i % 22 * 0.8, 0.5 + floor(i / 22.0)), 0.027);
    }
    settle(db);
    CHECK(sees_through(db, 29.9, 2.9));
    CHECK_NEAR(ground_gain_m3(db), WHOLE_M3, 0.002);
    dtdb_close(db);
}

TEST(a_wall_with_a_fall_and_as_many_holes_as_it_can_have_comes_to_rest)
{
    dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
    strike(db, burst_at(19.9, 26, 0), 125);
    settle(db);
    for (int i = 2; i < DT_SOLID_MAX_HOLES; i++)
        strike(db, burst_at(19.9, 10.5 + i % 22 * 0.5, 0.5 + floor(i / 22.0)), 0.027);
    settle(db);
    CHECK_EQ(wall_now(db, 1).hole_count, DT_SOLID_MAX_HOLES);
    dtdb_close(db);
}

static bool copy_record(void *to, const dtdb_record *record)
{
    CHECK_OK(dtdb_apply(to, &(dtdb_update){.records = record, .record_count = 1}, &test_error));
    return true;
}

TEST(hits_in_any_order_leave_the_same_wall_and_its_rubble)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 20; round++) {
        test_context("round %d", round);
        dt_detonation hits[6];
        for (size_t i = 0; i < DT_COUNT(hits); i++) {
            double y = dt_random_between(&random, 9, 20);
            hits[i] = burst_at(19.9, y, dt_random_between(&random, 0, 3));
        }
        dtdb *whole = range(DT_MATERIAL_BRICK, 0.2), *merged = range(DT_MATERIAL_BRICK, 0.2);
        for (size_t i = 0; i < DT_COUNT(hits); i++) { /* as if six sites each heard one */
            dtdb *alone = range(DT_MATERIAL_BRICK, 0.2);
            strike(alone, hits[i], 5);
            CHECK_OK(dtdb_records(alone, 0, dtdb_describe(alone)->extent, copy_record, merged));
            settle(merged);
            dtdb_close(alone);
            strike(whole, hits[DT_COUNT(hits) - 1 - i], 5);
        }
        settle(whole);
        CHECK_NEAR(ground_gain_m3(merged), lost_m3(merged), 0.002);
        CHECK_NEAR(ground_gain_m3(whole), lost_m3(whole), 0.002);
        CHECK_NEAR(lost_m3(merged), lost_m3(whole), 0.002);
        dtdb_close(whole);
        dtdb_close(merged);
    }
}

/* As between sites: an update counts once under its event key, and can be heard of late. */
typedef struct post {
    size_t count;
    dt_wall_damage sent[256];
} post;

typedef struct outpost {
    dtdb *db;
    size_t heard_count;
    uint64_t heard[256];
} outpost;

static bool deliver(outpost *site, dt_wall_damage *sent)
{
    for (size_t i = 0; i < site->heard_count; i++)
        if (site->heard[i] == sent->event_key)
            return false;
    site->heard[site->heard_count++] = sent->event_key;
    const dtdb_update update = dt_wall_damage_update(sent);
    CHECK_OK(dtdb_apply(site->db, &update, &test_error));
    return true;
}

static void lay_rubble(outpost *site, post *mail)
{
    for (dt_holed_solid holed = wall_now(site->db, 1);; mail->count++) {
        CHECK(mail->count < DT_COUNT(mail->sent));
        dt_wall_damage *next = &mail->sent[mail->count];
        CHECK_OK(dt_wall_damage_of_rubble(next, site->db, &holed, &test_error));
        if (next->records.size == 0 || !deliver(site, next))
            return;
    }
}

TEST(rubble_that_was_laid_twice_over_is_taken_back)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 30; round++) {
        test_context("round %d", round);
        post mail = {0};
        outpost sites[3] = {0};
        for (outpost *site = sites; site < sites + 3; site++) {
            site->db = range(DT_MATERIAL_CONCRETE, 0.2);
            for (int i = 0; i < 2; i++) {
                double y = dt_random_between(&random, 18, 20);
                strike(site->db, burst_at(19.9, y, 1.5), dt_random_between(&random, 0.1, 8));
                lay_rubble(site, &mail);
            }
        }
        for (outpost *site = sites + 1; site < sites + 3; site++)
            CHECK_OK(dtdb_records(site->db, DT_HOLE_KIND, (dt_rect){0, 0, 40, 40}, copy_record,
                                  sites->db));
        for (size_t i = 0, cut_off = mail.count; i < cut_off; i++) {
            deliver(sites, &mail.sent[i]);
            lay_rubble(sites, &mail);
        }
        CHECK_NEAR(ground_gain_m3(sites->db), lost_m3(sites->db), 1e-4);
        for (size_t i = 0; i <= mail.count; i++)
            dt_wall_damage_free(&mail.sent[i]);
        for (outpost *site = sites; site < sites + 3; site++)
            dtdb_close(site->db);
    }
}

TEST(a_burst_on_a_wall_leaves_the_ground_none_of_its_charge_or_at_the_foot_half)
{
    dtdb *db = range(DT_MATERIAL_CONCRETE, 0.2);
    const dt_detonation bursts[] = {burst_at(19.9, 15, 1.5), burst_at(19.8, 25, -4),
                                    burst_at(19, 20, 0)};
    const double shares[] = {0, 0.5, 1};
    double share;
    for (size_t i = 0; i < 2 * DT_COUNT(bursts); i++) { /* before its hole is made, and after */
        CHECK_OK(dt_share_past_walls(db, &bursts[i / 2], &share));
        CHECK(share == shares[i / 2]);
        strike(db, bursts[i / 2], 8);
    }
    const dt_detonation in_the_hole = burst_at(19.9, 15, 1.51);
    CHECK_OK(dt_share_past_walls(db, &in_the_hole, &share));
    CHECK(share == 1);
    dtdb_close(db);
}

TEST(munitions_load_in_arls_form_however_its_lines_break)
{
    write_text(
        "m",
        "Start { Name: Big one Kind: 3 Domain: 1 Country: 225 Category: 1\n"
        "SubCategory: 1 EqWtTNT: 5.00 BurstRadius: 10.00 Muzzle Velocity: 0.00 }\n\n"
        "Start\r\n{\r\nName: X\r\nKind:2\r\nDomain : 9\r\nEqWtTNT: 0.5\r\nMuzzle Velocity: 9}");
    dt_munitions *munitions;
    CHECK_OK(dt_munitions_load("m", NULL, &munitions, &test_error));
    double tnt_kg;
    CHECK(dt_munitions_charge(munitions, &(dt_descriptor){.type = {3, 1, 225, 1, 1, 4}}, &tnt_kg) &&
          tnt_kg == 5);
    CHECK(dt_munitions_charge(munitions, &(dt_descriptor){.type = {2, 9, 222}}, &tnt_kg) &&
          tnt_kg == 0.5);
    CHECK(!dt_munitions_charge(munitions, &(dt_descriptor){.type = {3, 1, 225, 1, 2}}, &tnt_kg));
    dt_munitions_free(munitions);

    static const char *const faults[][2] = {
        {"Start { Name: A Kind: 2\nEqWtTNT: much }", "m:2: EqWtTNT: "},
        {"Start { Name: A Kind: 2 Country: 225 EqWtTNT: 1 }", "\"A\" needs EqWtTNT, and a type"},
        {"Start { Name: A Kind: 2 EqWtTNT: 1", "\"A\" lacks its closing }"},
        {"Start { Kind: 2 EqWtTNT: 1 }\nStop", "m:2: a munition begins with"},
    };
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        write_text("m", "%s", faults[i][0]);
        CHECK_REFUSED(dt_munitions_load("m", NULL, &munitions, &test_error), DT_INVALID,
                      faults[i][1]);
    }
}
