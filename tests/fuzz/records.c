/* The readers of records, which any client or linked site may fill with any bytes. */
#include "support/fuzz.h"
#include "support/ground.h"

#include "util/file.h"

#include <dt/breach.h>
#include <dt/fluid.h>
#include <dt/heat.h>
#include <dt/history.h>
#include <dt/mine.h>

#include <stdlib.h>

#define SAMPLES "%s/tests/promises/samples/0.1.0/"

static dtdb *ground;
static const dt_rect everywhere = {0, 0, 64, 64};

static bool seed_record(void *context, const dtdb_record *record)
{
    (void)context;
    CHECK_OK(dtdb_apply(ground, &(dtdb_update){.records = record, .record_count = 1}, &test_error));
    dt_buffer seed = {0};
    dt_put_u8(&seed, (uint8_t)record->kind);
    dt_put_u64(&seed, record->key);
    dt_put(&seed, &record->box, sizeof record->box);
    dt_put(&seed, record->data, record->size);
    fuzz_seed(seed.data, seed.size);
    dt_buffer_free(&seed);
    return true;
}

/* From an exercise in which every DTR took part. */
static void seed_records(void)
{
    char path[DT_PATH_BYTES];
    dtdb_spec *spec;
    dt_history *history;
    dt_past *past;
    snprintf(path, sizeof path, SAMPLES "site/dtdb.cfg", getenv("DT_SOURCE"));
    CHECK_OK(dtdb_spec_load(path, NULL, &spec, &test_error));
    spec->max_records = 256;
    ground = ground_create(*spec);
    snprintf(path, sizeof path, SAMPLES "sealed.dth", getenv("DT_SOURCE"));
    CHECK_OK(dt_history_open(path, &history, &test_error));
    CHECK_OK(dt_past_open(history, spec, &past, &test_error));
    CHECK_OK(dt_past_move(past, INT64_MAX, NULL, NULL, &test_error));
    CHECK_OK(dtdb_records(dt_past_ground(past), 0, everywhere, seed_record, NULL));
    dt_past_close(past);
    dt_history_close(history);
    dtdb_spec_free(spec);
}

static bool check_triangle(void *context, const dt_solid_triangle *triangle)
{
    (void)context;
    CHECK(isfinite(triangle->corners[0].x + triangle->corners[1].y + triangle->normal.z));
    return true;
}

static bool check_solid(void *context, const dt_holed_solid *holed)
{
    CHECK(isfinite(dt_solid_volume_m3(holed)));
    return dt_solid_triangles(holed, check_triangle, context);
}

#define CHECKER(name, type, sum)                                                                   \
    static bool name(void *context, const type *it)                                                \
    {                                                                                              \
        (void)context;                                                                             \
        CHECK(isfinite(sum));                                                                      \
        return true;                                                                               \
    }

CHECKER(check_mine, dt_mine, it->at.x + it->at.y + it->radius_m + it->trigger_kg)
CHECKER(check_breach, dt_breach, it->at.z + it->normal.x + it->width_m + it->height_m)
CHECKER(check_rubble, dt_rubble, it->at.x + it->radius_m + it->volume_m3)
CHECKER(check_bridge, dt_bridge, it->ends[0].x + it->ends[1].y + it->width_m + it->bank_z[0])

static void read_everything(void)
{
    CHECK_OK(dt_solids_near(ground, everywhere, check_solid, NULL));
    CHECK_OK(dt_mines_near(ground, everywhere, check_mine, NULL));
    CHECK_OK(dt_breaches_near(ground, everywhere, check_breach, NULL));
    CHECK_OK(dt_rubble_near(ground, everywhere, check_rubble, NULL));
    CHECK_OK(dt_bridges_near(ground, everywhere, check_bridge, NULL));

    const dtdb_sight_line line = {{10, 55}, {60, 20}, 1.5, 0.2};
    CHECK_OK(dtdb_sight(ground, &line, &(dtdb_sight_result){0}, &test_error));
    CHECK_OK(
        dt_solids_sweep(ground, &(dt_solid_body){3, 2, 1}, line.from, line.to, &(dt_solid_hit){0}));
    double z;
    CHECK_OK(dt_standing_surface(ground, (dt_point){44, 30}, INFINITY, &z, NULL));
    CHECK(isfinite(z));

    dt_fluid_source *sources;
    size_t count;
    CHECK_OK(dt_fluid_sources(ground, &sources, &count, &test_error));
    free(sources);
    dt_fluid_balance_get(ground, &(dt_fluid_balance){0});
    dt_ambient ambient = dt_ambient_get(ground);
    CHECK(isfinite(ambient.mean_c + ambient.sun_w_m2 + ambient.hour));
}

/* The record takes the place of any under its key, for this one try. */
static bool try_record(const uint8_t *bytes, size_t size)
{
    dt_reader in = dt_reader_over(bytes, size);
    dtdb_record record = {.kind = dt_get_u8(&in)};
    record.key = dt_get_u64(&in);
    const uint8_t *box = dt_get(&in, sizeof record.box);
    if (in.failed || in.left > sizeof record.data)
        return false;
    memcpy(&record.box, box, sizeof record.box);
    record.size = (uint32_t)in.left;
    memcpy(record.data, in.at, in.left);

    dtdb_record before = {0};
    if (dtdb_record_get(ground, record.kind, record.key, &before) != DT_OK)
        before = (dtdb_record){record.kind, record.key, .deleted = true};
    if (dtdb_apply(ground, &(dtdb_update){.records = &record, .record_count = 1}, NULL) != DT_OK)
        return false;
    read_everything();
    CHECK_OK(
        dtdb_apply(ground, &(dtdb_update){.records = &before, .record_count = 1}, &test_error));
    return true;
}

FUZZ(records, seed_records, try_record)
