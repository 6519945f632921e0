#include "soak/guns.h"

#include "dtr/crater/note.h"
#include "soak/ether.h"
#include "soak/table.h"
#include "util/hash.h"
#include "util/rect.h"

#include <stdatomic.h>
#include <stdlib.h>

#define SHELLS_A_SECOND 5
#define PATIENCE_S 8
#define TARGETS_A_SIDE 20
#define TARGET_COUNT (TARGETS_A_SIDE * TARGETS_A_SIDE)
#define TARGET_SIDE 24 /* in posts, of what a crater on it may reach */

/* By the manual, 7 kg of TNT digs a bowl in rock that is 0.4 * 7^(1/3) m wide and a quarter as
 * deep, and loosens 1.25 times that volume. The soil may slump, but stays loose; two
 * sites that both slump it, at a takeover, leave a little more. */
#define LOOSENED_M3 0.05498

typedef struct shell_round {
    dt_point at;
    uint64_t key;
    double sent_s;
    atomic_bool spotted;
} shell_round;

static shell_round *rounds;
static size_t round_count, repeats;
static size_t aimed_one_in; /* so that each target is hit once at most */
static atomic_size_t fired;

static dt_point target_at(size_t target)
{
    div_t place = div((int)target, TARGETS_A_SIDE);
    double apart_m = (TARGETS.x1 - TARGETS.x0) / TARGETS_A_SIDE;
    return (dt_point){TARGETS.x0 + (place.rem + 0.5) * apart_m,
                      TARGETS.y0 + (place.quot + 0.5) * apart_m};
}

static test_pdu pdu_of(size_t n)
{
    return detonation_pdu((uint16_t)n, ether_place(rounds[n].at));
}

void guns_open(double run_s)
{
    uint64_t chance = dt_hash_add(test_seed(), 'g');
    round_count = (size_t)(run_s * SHELLS_A_SECOND);
    rounds = calloc(round_count, sizeof *rounds);
    CHECK(rounds);
    aimed_one_in = 4 + round_count / (size_t)TARGET_COUNT;
    for (size_t n = 0; n < round_count; n++) {
        rounds[n].at.x = dt_random_between(&chance, IMPACT_AREA.x0, IMPACT_AREA.x1);
        rounds[n].at.y = dt_random_between(&chance, IMPACT_AREA.y0, IMPACT_AREA.y1);
        if (n % aimed_one_in == 0)
            rounds[n].at = target_at(n / aimed_one_in);
        test_pdu pdu = pdu_of(n);
        rounds[n].key = dt_hash_bytes(0, pdu.bytes, pdu.size);
    }
}

static void fire(size_t n, double now_s)
{
    test_pdu pdu = pdu_of(n);
    ether_send(&pdu);
    rounds[n].sent_s = now_s;
}

void guns_fire(double now_s)
{
    for (size_t n = 0; n < fired; n++) {
        if (!rounds[n].spotted && now_s > rounds[n].sent_s + PATIENCE_S) {
            fire(n, now_s);
            repeats++;
        }
    }
    for (; fired < round_count && (double)fired < now_s * SHELLS_A_SECOND; fired++)
        fire(fired, now_s);
}

static bool has_crater(const dtdb *ground, size_t n)
{
    dtdb_record note;
    return dtdb_record_get(ground, DT_CRATER_NOTE_KIND, rounds[n].key, &note) == DT_OK;
}

void guns_spot(const dtdb *ground)
{
    for (size_t n = 0; n < fired; n++)
        if (!rounds[n].spotted && has_crater(ground, n))
            rounds[n].spotted = true;
}

bool guns_are_all_spotted(void)
{
    for (size_t n = 0; n < round_count; n++)
        if (!rounds[n].spotted)
            return false;
    return true;
}

static double loose_m3(const dtdb *ground, dt_point at)
{
    float depths_m[TARGET_SIDE * TARGET_SIDE];
    dtdb_window_output loose = {.values = depths_m};
    CHECK_OK(dtdb_layer_find(ground, "loose", &loose.layer, &test_error));
    double apart_m = dtdb_describe(ground)->layers[loose.layer].detail_spacing_m, sum_m = 0;
    loose.window =
        dtdb_window_within(ground, loose.layer, dt_rect_around(at, TARGET_SIDE * apart_m / 2));
    loose.window.columns = loose.window.rows = TARGET_SIDE;
    CHECK_OK(dtdb_window_read(ground, &loose, 1, NULL, &test_error));
    for (size_t i = 0; i < DT_COUNT(depths_m); i++)
        sum_m += depths_m[i];
    return sum_m * apart_m * apart_m;
}

static void check_targets(const dtdb *ground, const char *site)
{
    for (size_t n = 0; n < round_count; n += aimed_one_in) {
        double craters = loose_m3(ground, rounds[n].at) / LOOSENED_M3;
        if (craters < 0.95 || craters > 1.95)
            table_fault("site %s has %.2f craters at %g, %g", site, craters, rounds[n].at.x,
                        rounds[n].at.y);
    }
}

void guns_check(dt_terrain *const services[SITES])
{
    for (int i = 0; i < SITES; i++) {
        const dtdb *ground = dt_terrain_ground(services[i]);
        for (size_t n = 0; n < round_count; n++)
            if (!has_crater(ground, n))
                table_fault("site %s lacks the crater at %.1f, %.1f, which %s", site_names[i],
                            rounds[n].at.x, rounds[n].at.y,
                            rounds[n].spotted ? "had been read" : "no site dug");
        check_targets(ground, site_names[i]);
    }
    table_row("craters", "%zu, each once at every site; %zu PDUs had to be sent again", round_count,
              repeats);
}
