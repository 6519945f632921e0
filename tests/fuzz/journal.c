/* A site that starts on any journal or checkpoint, or is restored from any saved ground. */
#include "sim/flat.h"
#include "support/fuzz.h"

#define FIRST_ENTRY_AT 12

static const char *const names[] = {DT_JOURNAL_FILE, DT_CHECKPOINT_FILE};

static void seed_from(sim_site *site, uint8_t kind)
{
    const dt_buffer *file = fake_disk_file(&site->disk, names[kind]);
    fuzz_seed_of_kind(kind, file->data, file->size);
}

static sim_world *changed_world(void)
{
    sim_world *world = flat_world(1, SIM_MESH);
    sim_site *site = world->sites;
    for (dtdb_layer_id layer = 0; layer < LAYERS; layer++) {
        dtdb_patch patch = {
            layer, layer < SOIL ? DTDB_ADD : DTDB_SET, {14, 14, 4, 3}, .constant = 1};
        dtdb_record record = {2000, layer, .size = 3};
        CHECK_OK(flat_write(site, &(dtdb_update){&patch, 1, &record, 1, 0}, layer % 2));
    }
    return world;
}

static void seed_state_files(void)
{
    sim_world *world = changed_world();
    sim_site *site = world->sites;
    seed_from(site, 0);
    CHECK_OK(dt_replica_checkpoint(site->replica, sim_moment(site), &test_error));
    seed_from(site, 1);
    sim_free(world);
}

/* Whatever it makes of the file, it must make the same of it next time. */
static bool try_state_file(const uint8_t *bytes, size_t size)
{
    if (size < 2 || bytes[0] >= DT_COUNT(names))
        return false;
    sim_world *world = sim_create(test_seed(), 1, SIM_MESH, flat_spec());
    sim_site *site = world->sites;
    const dt_disk *disk = &site->disk.ops;
    CHECK_OK(disk->replace(disk->context, names[bytes[0]], bytes + 1, size - 1, &test_error));
    dt_buffer *file = fake_disk_file(&site->disk, names[bytes[0]]);
    fuzz_seal_entries(file->data, file->size, FIRST_ENTRY_AT);

    bool loaded = sim_try_start(site, &test_error) == DT_OK;
    if (loaded) {
        loaded = flat_at(site, ELEVATION, 15, 15) == flat_at(site, ELEVATION, 40, 40) + 1;
        uint64_t digest = flat_digest(site, DTDB_WHOLE_GROUND);
        sim_kill(site);
        sim_start(site);
        CHECK(flat_digest(site, DTDB_WHOLE_GROUND) == digest);
    }
    sim_free(world);
    return loaded;
}

FUZZ(journal, seed_state_files, try_state_file)

static void seed_saved_ground(void)
{
    sim_world *world = changed_world();
    dt_buffer file = {0};
    CHECK_OK(dt_replica_save(world->sites->replica, &file, &test_error));
    fuzz_seed(file.data, file.size);
    dt_buffer_free(&file);
    sim_free(world);
}

/* A file that is refused must leave the ground as it was, and one that is taken must last. */
static bool try_saved_ground(const uint8_t *bytes, size_t size)
{
    sim_world *world = changed_world();
    sim_site *site = world->sites;
    uint64_t digest = flat_digest(site, DTDB_WHOLE_GROUND);
    dt_buffer file = {0};
    dt_put(&file, bytes, size);
    fuzz_seal_entries(file.data, file.size, FIRST_ENTRY_AT);

    bool taken = dt_replica_restart(site->replica, sim_moment(site), &file, &test_error) == DT_OK;
    CHECK(taken || flat_digest(site, DTDB_WHOLE_GROUND) == digest);
    digest = flat_digest(site, DTDB_WHOLE_GROUND);
    sim_kill(site);
    sim_start(site);
    CHECK(flat_digest(site, DTDB_WHOLE_GROUND) == digest);
    dt_buffer_free(&file);
    sim_free(world);
    return taken;
}

FUZZ(saved_ground, seed_saved_ground, try_saved_ground)
