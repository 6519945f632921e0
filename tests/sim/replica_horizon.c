/* The bound on the history's replicated labels. */
#include "sim/flat.h"

#include "services/replica/internal.h"
#include "support/check.h"

#define MOST_LABELS 100

static sim_world *make_world(sim_arrangement arrangement)
{
    sim_world *world = sim_create(test_seed(), 3, arrangement, flat_spec());
    for (size_t i = 0; i < world->site_count; i++)
        world->sites[i].options.most_labels = MOST_LABELS;
    sim_start_all(world);
    sim_run(world, 200 * DT_MS);
    return world;
}

static void edit(sim_site *site, int times)
{
    for (int i = 0; i < times; i++) {
        CHECK_OK(flat_edit(site, ELEVATION, DTDB_ADD, 5, 5, 1));
        sim_run(site->world, DT_MS);
    }
}

static dt_outcome write_under(sim_site *site, uint64_t request_id)
{
    dtdb_patch patch = {LOOSE, DTDB_ADD, {0, 0, 1, 1}, .constant = 1};
    dt_outcome outcome;
    CHECK_OK(dt_replica_write(site->replica, sim_moment(site), &(dtdb_update){&patch, 1},
                              &(dt_author){request_id}, &outcome, &test_error));
    return outcome;
}

static void check_bounded(sim_world *world)
{
    flat_agree(world, 20 * DT_SECOND);
    for (size_t i = 0; i < world->site_count; i++) {
        const dt_replica *replica = world->sites[i].replica;
        size_t items = replica ? dt_replica_tally(replica).count : MOST_LABELS;
        CHECK(items >= MOST_LABELS / 2 && items <= MOST_LABELS);
    }
}

TEST(history_labels_are_bounded_and_a_site_that_slept_does_not_bring_the_old_ones_back)
{
    for (sim_arrangement arrangement = 0; arrangement < SIM_ARRANGEMENTS; arrangement++) {
        test_context("%s", sim_arrangement_names[arrangement]);
        sim_world *world = make_world(arrangement);
        sim_site *sleeper = &world->sites[2];
        world->loss = 0.1;
        edit(&world->sites[1], 90);
        flat_agree(world, 20 * DT_SECOND);
        sim_kill(sleeper);
        edit(&world->sites[0], 300);
        sim_run(world, 125 * DT_SECOND);
        check_bounded(world);

        sim_start(sleeper);
        check_bounded(world);
        for (size_t i = 0; i < world->site_count; i++)
            sim_kill(&world->sites[i]);
        sim_start_all(world);
        check_bounded(world);
        CHECK_EQ(flat_at(sleeper, ELEVATION, 5, 5), 390);
        sim_free(world);
    }
}

TEST(a_retry_is_safe_for_a_minute_however_many_history_labels_follow_and_whatever_the_clock)
{
    sim_world *world = make_world(SIM_MESH);
    sim_site *slow = &world->sites[1];
    slow->clock_error_ns = -3600 * DT_SECOND;
    edit(&world->sites[0], 300);
    sim_run(world, 125 * DT_SECOND);
    check_bounded(world);

    CHECK_EQ(write_under(slow, 7), DT_APPLIED);
    edit(&world->sites[0], 300);
    sim_run(world, 59 * DT_SECOND);
    CHECK_EQ(write_under(slow, 7), DT_REPEATED);
    CHECK_EQ(write_under(&world->sites[2], 7), DT_REPEATED);
    sim_free(world);
}
