#include "sim/flat.h"

#include "support/check.h"
#include "util/hash.h"

const dtdb_spec *flat_spec(void)
{
    static const dtdb_layer layers[LAYERS] = {
        {"elevation", .detail_spacing_m = 1},
        {"loose", .detail_spacing_m = 1},
        {"witness", .detail_spacing_m = 1},
        {"soil", DTDB_BITMAP, DTDB_LATEST, .detail_spacing_m = 1},
        {"heat", DTDB_BILINEAR, DTDB_LATEST, .fades = true, .detail_spacing_m = 1},
    };
    static dtdb_spec spec;
    spec = dtdb_spec_default();
    spec.extent = (dt_rect){0, 0, FLAT_SIDE - 1, FLAT_SIDE - 1};
    spec.layers = layers;
    spec.layer_count = LAYERS;
    spec.max_tiles = 128;
    spec.max_records = 32;
    return &spec;
}

sim_world *flat_world(size_t site_count, sim_arrangement arrangement)
{
    sim_world *world = sim_create(test_seed(), site_count, arrangement, flat_spec());
    sim_start_all(world);
    sim_run(world, 200 * DT_MS);
    return world;
}

static void keep_answer(void *asker, dt_status status, bool repeated)
{
    (void)repeated;
    *(dt_status *)asker = status;
}

dt_status flat_write(sim_site *site, const dtdb_update *update, uint64_t event_key)
{
    dt_status answer = DT_END;
    dt_author author = {dt_random(&site->world->random), event_key, "test", "", &answer};
    dt_outcome outcome;
    site->world->answered = keep_answer;
    DT_TRY(
        dt_replica_write(site->replica, sim_moment(site), update, &author, &outcome, &test_error));
    if (outcome != DT_FORWARDED)
        return DT_OK;
    while (answer == DT_END)
        sim_run(site->world, 100 * DT_US);
    return answer;
}

dt_status flat_edit(sim_site *site, dtdb_layer_id layer, dtdb_operation operation, int x, int y,
                    float value)
{
    dtdb_patch patch = {layer, operation, {x, y, 3, 3}, .constant = value};
    return flat_write(site, &(dtdb_update){.patches = &patch, .patch_count = 1}, 0);
}

float flat_at(const sim_site *site, dtdb_layer_id layer, int x, int y)
{
    float value = NAN;
    CHECK_OK(dtdb_point(site->db, layer, x, y, &value));
    return value;
}

void flat_read(const sim_site *site, dtdb_layer_id layer, float values[FLAT_POSTS])
{
    dtdb_window_output output = {layer, DTDB_VALUE, {0, 0, FLAT_SIDE, FLAT_SIDE}, values};
    CHECK_OK(dtdb_window_read(site->db, &output, 1, NULL, &test_error));
}

uint64_t flat_digest(const sim_site *site, dtdb_layer_id layer)
{
    uint64_t digest = 0;
    CHECK_OK(dtdb_digest(site->db, layer, &digest, &test_error));
    return digest;
}

int64_t flat_agree(sim_world *world, int64_t limit_ns)
{
    int64_t taken_ns = sim_settle(world, limit_ns);
    CHECK(taken_ns >= 0);
    const sim_site *first = NULL;
    for (const sim_site *site = world->sites; site < world->sites + world->site_count; site++) {
        if (!site->replica)
            continue;
        first = first ? first : site;
        CHECK(flat_digest(site, DTDB_WHOLE_GROUND) == flat_digest(first, DTDB_WHOLE_GROUND));
        CHECK(flat_digest(site, HEAT) == flat_digest(first, HEAT));
    }
    return taken_ns;
}
