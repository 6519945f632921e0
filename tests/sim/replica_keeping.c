/* The journal, checkpoints and epochs. */
#include "sim/flat.h"

#include "support/check.h"

enum {
    EDITS = 6
};

static void restart(sim_site *site)
{
    sim_kill(site);
    CHECK_OK(sim_try_start(site, &test_error));
}

static void set_contents(dt_buffer *file, const dt_buffer *to, size_t size)
{
    dt_buffer_clear(file);
    dt_put(file, to->data, size);
}

/* A lone site, and its files after EDITS edits that each added 1 m to one place. */
typedef struct history {
    sim_world *world;
    sim_site *site;
    dt_buffer checkpoint, journal;
    size_t ends[EDITS + 1]; /* the journal's size after each */
} history;

static history make_history(void)
{
    history made = {.world = flat_world(1, SIM_MESH)};
    made.site = &made.world->sites[0];
    const dt_buffer *journal = fake_disk_file(&made.site->disk, "journal");
    made.ends[0] = journal->size;
    for (int i = 1; i <= EDITS; i++) {
        CHECK_OK(flat_edit(made.site, ELEVATION, DTDB_ADD, 5, 5, 1));
        made.ends[i] = journal->size;
    }
    const dt_buffer *checkpoint = fake_disk_file(&made.site->disk, "checkpoint");
    set_contents(&made.checkpoint, checkpoint, checkpoint->size);
    set_contents(&made.journal, journal, journal->size);
    return made;
}

/* Kills the site, and puts its files back with so much of the journal. Returns the journal. */
static dt_buffer *rewind_to(history *past, size_t journal_bytes)
{
    fake_disk *disk = &past->site->disk;
    sim_kill(past->site);
    while (disk->file_count > 2)
        dt_buffer_free(&disk->files[--disk->file_count].contents);
    set_contents(fake_disk_file(disk, "checkpoint"), &past->checkpoint, past->checkpoint.size);
    set_contents(fake_disk_file(disk, "journal"), &past->journal, journal_bytes);
    return fake_disk_file(disk, "journal");
}

static void free_history(history *past)
{
    dt_buffer_free(&past->checkpoint);
    dt_buffer_free(&past->journal);
    sim_free(past->world);
}

TEST(a_journal_cut_at_any_byte_opens_with_every_whole_entry_and_says_so)
{
    history past = make_history();
    for (size_t cut = 0, whole = 0; cut <= past.journal.size; cut++) {
        test_context("byte %zu", cut);
        whole += whole < EDITS && cut == past.ends[whole + 1];
        rewind_to(&past, cut);
        restart(past.site);
        CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), whole, 0);
        if (cut == past.ends[whole])
            CHECK_TEXT(past.site->last_note, "");
        else
            CHECK_CONTAINS(past.site->last_note, "state/journal is cut short");

        CHECK_OK(flat_edit(past.site, ELEVATION, DTDB_ADD, 5, 5, 1));
        restart(past.site);
        CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), whole + 1, 0);
        CHECK_TEXT(past.site->last_note, "");
    }
    free_history(&past);
}

TEST(damage_at_any_byte_of_the_journal_is_reported_and_costs_at_most_its_entry)
{
    history past = make_history();
    for (size_t byte = 0; byte < past.journal.size; byte++) {
        test_context("byte %zu", byte);
        rewind_to(&past, past.journal.size)->data[byte] ^= 0x40;
        dt_status status = sim_try_start(past.site, &test_error);
        if (byte < past.ends[0]) {
            CHECK(status == DT_DAMAGED || status == DT_UNSUPPORTED);
            CHECK_CONTAINS(test_error.message, "state/journal: ");
            continue;
        }
        CHECK_OK(status);
        CHECK_CONTAINS(sim_status(past.site), "state/journal is damaged at byte");
        CHECK_EQ(fake_disk_file(&past.site->disk, "journal.damaged-")->size, past.journal.size);
        /* A later entry holds the whole contribution, so only damage to the last one shows. */
        CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS - (byte >= past.ends[EDITS - 1]), 0);
    }
    free_history(&past);
}

TEST(a_cut_or_missing_checkpoint_is_reported_and_peers_mend_it)
{
    for (int missing = 0; missing < 2; missing++) {
        sim_world *world = flat_world(2, SIM_MESH);
        sim_site *site = &world->sites[0];
        CHECK_OK(flat_edit(site, ELEVATION, DTDB_ADD, 5, 5, 1));
        CHECK_OK(dt_replica_checkpoint(site->replica, sim_moment(site), &test_error));
        CHECK_OK(flat_edit(site, ELEVATION, DTDB_ADD, 25, 25, 1));
        flat_agree(world, DT_SECOND);
        if (missing)
            site->disk.files[1].name[0] = 'X';
        else
            fake_disk_file(&site->disk, "checkpoint")->size -= 20;
        restart(site);
        CHECK_CONTAINS(site->last_note,
                       missing ? "checkpoint is missing" : "checkpoint is cut short");
        CHECK_NEAR(flat_at(site, ELEVATION, 5, 5), 0, 0);
        CHECK_NEAR(flat_at(site, ELEVATION, 25, 25), 1, 0);
        flat_agree(world, DT_SECOND);
        CHECK_NEAR(flat_at(site, ELEVATION, 5, 5), 1, 0);
        sim_free(world);
    }
}

TEST(a_full_disk_refuses_updates_with_the_cause_and_still_opens)
{
    history past = make_history();
    past.site->disk.full = true;
    for (int life = 0; life < 2; life++, restart(past.site)) {
        CHECK_REFUSED(flat_edit(past.site, ELEVATION, DTDB_ADD, 5, 5, 1), DT_SYSTEM,
                      "No space left");
        CHECK_STATUS(dt_replica_restart(past.site->replica, sim_moment(past.site), NULL, NULL),
                     DT_SYSTEM);
        CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS, 0);
        CHECK_CONTAINS(sim_status(past.site), "\"trouble\":\"No space left");
    }
    past.site->disk.full = false;
    CHECK_OK(flat_edit(past.site, ELEVATION, DTDB_ADD, 5, 5, 1));
    restart(past.site);
    CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS + 1, 0);
    free_history(&past);
}

TEST(a_journal_whose_sync_failed_is_replaced_and_updates_go_on)
{
    history past = make_history();
    sim_run(past.world, DT_SECOND);
    past.site->disk.sync_failed = true;
    CHECK(flat_edit(past.site, ELEVATION, DTDB_ADD, 5, 5, 1) != DT_OK);
    CHECK_CONTAINS(test_error.message, "Input/output error");
    sim_run(past.world, DT_SECOND);
    CHECK_OK(flat_edit(past.site, ELEVATION, DTDB_ADD, 5, 5, 1));
    restart(past.site);
    CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS + 1, 0);
    free_history(&past);
}

TEST(checkpoints_keep_the_journal_short_and_heat_is_only_checkpointed)
{
    sim_world *world = sim_create(test_seed(), 1, SIM_MESH, flat_spec());
    sim_site *site = &world->sites[0];
    site->options.journal_bytes = 4096;
    sim_start(site);
    const dt_buffer *journal = fake_disk_file(&site->disk, "journal");
    size_t empty = journal->size;
    CHECK_OK(flat_edit(site, HEAT, DTDB_SET, 5, 5, 30));
    CHECK_EQ(journal->size, empty);
    sim_run(world, 70 * DT_SECOND);
    restart(site);
    CHECK_NEAR(flat_at(site, HEAT, 5, 5), 30, 0);

    for (int i = 0; i < 2000; i++) {
        CHECK_OK(flat_edit(site, ELEVATION, DTDB_ADD, 5, 5, 1));
        sim_run(world, DT_MS);
        CHECK(journal->size <= 4096 ||
              journal->size <= fake_disk_file(&site->disk, "checkpoint")->size);
    }
    restart(site);
    CHECK_NEAR(flat_at(site, ELEVATION, 5, 5), 2000, 0);
    sim_free(world);
}

TEST(state_made_on_other_terrain_is_refused_but_a_layer_may_be_added)
{
    history past = make_history();
    dtdb_layer layers[LAYERS + 1] = {[LAYERS] = {"cohesion", .detail_spacing_m = 2}};
    memcpy(layers, flat_spec()->layers, LAYERS * sizeof *layers);
    past.site->spec.layers = layers;
    past.site->spec.layer_count++;
    restart(past.site);
    CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS, 0);

    sim_kill(past.site);
    layers[ELEVATION].constant = 3;
    CHECK_REFUSED(sim_try_start(past.site, &test_error), DT_INVALID, "the base elevation differs");
    free_history(&past);
}

TEST(a_site_that_slept_through_a_reset_follows_and_keeps_its_ground_in_its_archive)
{
    sim_world *world = flat_world(3, SIM_MESH);
    sim_site *commander = &world->sites[0], *sleeper = &world->sites[2];
    sleeper->side = 1;
    CHECK_OK(flat_edit(sleeper, ELEVATION, DTDB_ADD, 5, 5, 7));
    sim_kill(sleeper);
    sleeper->side = 0;
    CHECK_OK(dt_replica_restart(commander->replica, sim_moment(commander), NULL, &test_error));
    CHECK_OK(flat_edit(commander, ELEVATION, DTDB_ADD, 25, 25, 1));
    flat_agree(world, DT_SECOND);

    sim_start(sleeper);
    flat_agree(world, DT_SECOND);
    CHECK_NEAR(flat_at(sleeper, ELEVATION, 5, 5), 0, 0);
    CHECK_NEAR(flat_at(sleeper, ELEVATION, 25, 25), 1, 0);

    const dt_buffer *archive = fake_disk_file(&sleeper->disk, "archive/epoch-0-");
    CHECK(archive);
    CHECK_OK(dt_replica_restart(sleeper->replica, sim_moment(sleeper), archive, &test_error));
    flat_agree(world, DT_SECOND);
    CHECK_NEAR(flat_at(commander, ELEVATION, 5, 5), 7, 0);
    CHECK_NEAR(flat_at(commander, ELEVATION, 25, 25), 0, 0);
    sim_free(world);
}

TEST(a_ground_restored_at_two_sites_at_once_stands_once_and_its_events_can_happen_again)
{
    sim_world *world = flat_world(3, SIM_MESH);
    dtdb_patch pit = {ELEVATION, DTDB_ADD, {5, 5, 3, 3}, .constant = -1};
    dtdb_update crater = {.patches = &pit, .patch_count = 1};
    CHECK_OK(flat_write(&world->sites[2], &crater, 99));
    CHECK_OK(flat_edit(&world->sites[2], SOIL, DTDB_SET, 5, 5, 4));
    flat_agree(world, DT_SECOND);
    uint64_t prepared = flat_digest(&world->sites[0], DTDB_WHOLE_GROUND);

    dt_buffer file = {0};
    CHECK_OK(dt_replica_save(world->sites[0].replica, &file, &test_error));
    CHECK_OK(flat_edit(&world->sites[1], ELEVATION, DTDB_ADD, 30, 30, 1));
    for (size_t i = 0; i < 2; i++)
        CHECK_OK(dt_replica_restart(world->sites[i].replica, sim_moment(&world->sites[i]), &file,
                                    &test_error));
    flat_agree(world, DT_SECOND);
    CHECK(flat_digest(&world->sites[2], DTDB_WHOLE_GROUND) == prepared);
    CHECK_OK(flat_write(&world->sites[2], &crater, 99));
    CHECK_NEAR(flat_at(&world->sites[2], ELEVATION, 5, 5), -2, 0);
    dt_buffer_free(&file);
    sim_free(world);
}

TEST(no_small_request_id_is_taken_for_a_repeat_after_a_restore)
{
    history past = make_history();
    dt_replica *replica = past.site->replica;
    dt_buffer file = {0};
    CHECK_OK(dt_replica_save(replica, &file, &test_error));
    CHECK_OK(dt_replica_restart(replica, sim_moment(past.site), &file, &test_error));
    dtdb_patch patch = {ELEVATION, DTDB_ADD, {5, 5, 1, 1}, .constant = 1};
    for (uint64_t id = 1; id <= 3; id++) {
        dt_outcome outcome;
        CHECK_OK(dt_replica_write(replica, sim_moment(past.site),
                                  &(dtdb_update){.patches = &patch, .patch_count = 1},
                                  &(dt_author){.request_id = id}, &outcome, &test_error));
    }
    CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS + 3, 0);
    dt_buffer_free(&file);
    free_history(&past);
}

TEST(a_saved_ground_that_is_cut_or_damaged_anywhere_is_refused_and_changes_nothing)
{
    history past = make_history();
    dt_replica *replica = past.site->replica;
    dt_buffer file = {0}, spoilt = {0};
    CHECK_OK(dt_replica_save(replica, &file, &test_error));
    for (size_t byte = 0; byte < file.size; byte++) {
        test_context("byte %zu", byte);
        set_contents(&spoilt, &file, byte);
        CHECK_STATUS(dt_replica_restart(replica, sim_moment(past.site), &spoilt, NULL), DT_DAMAGED);
        set_contents(&spoilt, &file, file.size);
        spoilt.data[byte] ^= 2;
        CHECK(dt_replica_restart(replica, sim_moment(past.site), &spoilt, NULL) != DT_OK);
    }
    CHECK_CONTAINS(sim_status(past.site), "\"epoch\":0,");
    CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), EDITS, 0);
    dt_buffer_free(&file);
    dt_buffer_free(&spoilt);
    free_history(&past);
}

TEST(a_restore_that_does_not_fit_leaves_the_ground_as_it_was)
{
    sim_world *big = flat_world(1, SIM_MESH), *world = sim_create(2, 1, SIM_MESH, flat_spec());
    sim_site *small = &world->sites[0];
    small->spec.max_tiles = 4;
    sim_start(small);
    CHECK_OK(flat_edit(small, ELEVATION, DTDB_ADD, 5, 5, 1));
    for (int i = 0; i < 6; i++)
        CHECK_OK(flat_edit(&big->sites[0], LOOSE, DTDB_ADD, 5 + i % 3 * 16, 5 + i / 3 * 16, 9));
    dt_buffer file = {0};
    CHECK_OK(dt_replica_save(big->sites[0].replica, &file, &test_error));
    CHECK_REFUSED(dt_replica_restart(small->replica, sim_moment(small), &file, &test_error),
                  DT_FULL, "max_tiles");
    CHECK_NEAR(flat_at(small, ELEVATION, 5, 5), 1, 0);
    CHECK_CONTAINS(sim_status(small), "\"epoch\":0,");
    dt_buffer_free(&file);
    sim_free(big);
    sim_free(world);
}

TEST(a_death_at_any_write_of_a_reset_leaves_the_old_ground_or_the_new)
{
    history past = make_history();
    int outcomes[2] = {0};
    for (int attempt = 0; attempt < 60; attempt++) {
        rewind_to(&past, past.journal.size);
        restart(past.site);
        past.site->disk.writes_to_crash = 1 + attempt % 3; /* the archive, checkpoint or journal */
        dt_replica_restart(past.site->replica, sim_moment(past.site), NULL, NULL);
        CHECK(past.site->disk.crashed);
        restart(past.site);
        bool is_new = strstr(sim_status(past.site), "\"epoch\":1,") != NULL;
        CHECK_NEAR(flat_at(past.site, ELEVATION, 5, 5), is_new ? 0 : EDITS, 0);
        CHECK(!is_new || fake_disk_file(&past.site->disk, "archive/"));
        outcomes[is_new]++;
    }
    CHECK(outcomes[0] > 0 && outcomes[1] > 0);
    free_history(&past);
}

TEST(a_store_that_was_full_of_heat_at_its_checkpoint_still_opens_with_its_later_edits)
{
    sim_world *world = sim_create(test_seed(), 1, SIM_MESH, flat_spec());
    sim_site *site = &world->sites[0];
    site->spec.max_tiles = 1;
    sim_start(site);
    CHECK_OK(flat_edit(site, HEAT, DTDB_SET, 5, 5, 30));
    CHECK_OK(dt_replica_checkpoint(site->replica, sim_moment(site), &test_error));
    CHECK_OK(flat_edit(site, HEAT, DTDB_REVERT, 5, 5, 0));
    CHECK_OK(flat_edit(site, ELEVATION, DTDB_ADD, 5, 5, 1));
    restart(site);
    CHECK_NEAR(flat_at(site, ELEVATION, 5, 5), 1, 0);
    CHECK_CONTAINS(site->last_note, "the fading layers did not fit");
    sim_free(world);
}
