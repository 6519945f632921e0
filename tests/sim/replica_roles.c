/* Roles across sites. */
#include "sim/flat.h"

#include "support/check.h"

static void want(sim_site *site, bool wanted)
{
    CHECK_OK(dt_replica_want_role(site->replica, sim_moment(site), "soil", wanted, &test_error));
    site->holds_role &= wanted;
}

/* The one holder, or NULL. There are never two. */
static sim_site *holder(sim_world *world)
{
    sim_site *found = NULL;
    for (sim_site *site = world->sites; site < world->sites + world->site_count; site++) {
        CHECK(!found || !site->holds_role);
        found = site->holds_role ? site : found;
    }
    return found;
}

static sim_site *await_holder(sim_world *world, int64_t limit_ns)
{
    for (; limit_ns > 0 && !holder(world); limit_ns -= 10 * DT_MS)
        sim_run(world, 10 * DT_MS);
    CHECK(holder(world));
    return holder(world);
}

static void check_keeps_it(sim_world *world, const sim_site *site, int seconds)
{
    for (int i = 0; i < 20 * seconds; i++) {
        sim_run(world, 50 * DT_MS);
        CHECK(holder(world) == site);
    }
}

TEST(of_sites_that_claim_a_role_at_once_one_holds_it_and_keeps_it_under_loss)
{
    for (sim_arrangement arrangement = 0; arrangement < SIM_ARRANGEMENTS; arrangement++) {
        test_context("%s", sim_arrangement_names[arrangement]);
        sim_world *world = flat_world(arrangement == SIM_CHAIN ? 3 : 6, arrangement);
        for (size_t i = 0; i < world->site_count; i++)
            want(&world->sites[i], true);
        sim_site *first = await_holder(world, 2 * DT_SECOND);
        world->loss = 0.3;
        check_keeps_it(world, first, 300);
        sim_free(world);
    }
}

TEST(a_role_passes_on_soon_after_a_release_and_after_the_timeout_from_a_dead_site)
{
    sim_world *world = flat_world(3, SIM_MESH);
    for (size_t i = 0; i < 3; i++)
        want(&world->sites[i], true);
    sim_site *first = await_holder(world, 2 * DT_SECOND);
    want(first, false);
    sim_site *second = await_holder(world, 500 * DT_MS);
    CHECK(second != first);

    sim_kill(second);
    check_keeps_it(world, NULL, 2);
    CHECK(await_holder(world, 2 * DT_SECOND) != first);
    sim_free(world);
}

TEST(a_late_joiner_stands_by_and_a_partition_ends_with_one_holder)
{
    sim_world *world = flat_world(2, SIM_MESH);
    sim_site *early = &world->sites[0], *late = &world->sites[1];
    sim_kill(late);
    want(early, true);
    await_holder(world, 2 * DT_SECOND);
    sim_start(late);
    want(late, true);
    check_keeps_it(world, early, 10);

    late->side = 1;
    sim_run(world, 5 * DT_SECOND);
    CHECK(early->holds_role && late->holds_role);
    late->side = 0;
    sim_run(world, DT_SECOND);
    check_keeps_it(world, await_holder(world, 0), 10);
    sim_free(world);
}

TEST(a_site_with_no_links_holds_a_role_at_once)
{
    sim_world *world = sim_create(test_seed(), 1, SIM_MESH, flat_spec());
    sim_start_all(world);
    want(&world->sites[0], true);
    CHECK(world->sites[0].holds_role);
    sim_free(world);
}
