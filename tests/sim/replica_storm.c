/* A storm of updates and faults, then calm. Every site must then equal a plain model.
 *
 * An update whose answer was lost may or may not have happened. So each also adds 1 to a post of
 * its own in the witness layer, and the model is the sum of those that the witness shows. Whatever
 * was acknowledged must show there once, and whatever was refused not at all. */
#include "sim/flat.h"

#include "services/replica/internal.h"
#include "support/check.h"
#include "util/hash.h"

#include <stdlib.h>

enum {
    MAX_DEEDS = 200,
    MAX_RESETS = 4,
    EVENTS = 6,
    WIDEST = 24,
    STEPS = 70,
    RECORD_KIND = 2000
};

typedef enum plant {
    NOTHING,
    FORGETFUL_DISKS,
    RETRY_UNDER_A_NEW_ID
} plant;

/* One update. Those of one event differ, as the craters of two sites' tables might. */
typedef struct deed {
    sim_site *site;
    uint64_t request_id, event, noise;
    dtdb_window window;
    int roughness;

    dt_epoch epoch;       /* its site's, when it was last sent */
    uint64_t writer;      /* that applied it on the spot, or 0 */
    bool waiting, unsure; /* for an answer; and whether one was ever lost */
    dt_status status;
    bool repeated;
    float soil_before[WIDEST * WIDEST];
} deed;

/* The ground with which an epoch began. */
typedef struct beginning {
    dt_epoch epoch;
    float layers[LAYERS][FLAT_POSTS];
} beginning;

typedef struct storm {
    sim_world *world;
    plant planted;
    bool cuts_power; /* which may lose what was acknowledged, so only agreement is checked */
    deed deeds[MAX_DEEDS];
    size_t deed_count;
    beginning beginnings[1 + MAX_RESETS];
    size_t beginning_count;
} storm;

static uint32_t below(storm *s, size_t limit)
{
    return dt_random_below(&s->world->random, (uint32_t)limit);
}

/* Exact as floats, however many are summed. */
static float offset_of(const deed *d, size_t post)
{
    uint64_t noise = dt_hash_add(d->noise, post) % (UINT64_C(1) << d->roughness);
    return (float)(((double)(d->noise % 2000) - 1000 + (double)noise) * DTDB_UNIT);
}

static size_t post_of(const deed *d, size_t index)
{
    return (d->window.row + index / d->window.columns) * FLAT_SIDE + d->window.column +
           index % d->window.columns;
}

static void hear_answer(void *asker, dt_status status, bool repeated)
{
    deed *d = asker;
    d->waiting = false;
    d->status = status;
    d->repeated = repeated;
    d->unsure |= status == DT_TIMEOUT || status == DT_GONE;
}

static void send_deed(storm *s, deed *d)
{
    int number = (int)(d - s->deeds);
    float offsets[WIDEST * WIDEST];
    for (size_t i = 0; i < (size_t)d->window.columns * d->window.rows; i++)
        offsets[i] = offset_of(d, i);
    dtdb_window mark = {number % FLAT_SIDE, number / FLAT_SIDE, 1, 1};
    const dtdb_patch patches[] = {
        {ELEVATION, DTDB_ADD, d->window, .values = offsets},
        {LOOSE, DTDB_ADD, d->window, .constant = 0.25F},
        {WITNESS, DTDB_ADD, mark, .constant = 1},
        {SOIL, DTDB_SET, d->window, .constant = (float)number + 1},
        {HEAT, d->noise % 3 ? DTDB_SET : DTDB_REVERT, d->window, .values = offsets},
    };
    dtdb_record record = {RECORD_KIND, d->noise % 8, d->noise % 5 == 0, {0, 0, 9, 9}, 1, {number}};
    dtdb_update update = {patches, DT_COUNT(patches), &record, d->noise % 3 == 1, 0};

    sim_site *site = d->site;
    dtdb_window_output before = {SOIL, DTDB_VALUE, d->window, d->soil_before};
    if (!d->unsure)
        CHECK_OK(dtdb_window_read(site->db, &before, 1, NULL, &test_error));
    d->epoch = site->replica->journal.epoch;
    dt_author author = {d->request_id, d->event, "storm", "", d};
    dt_outcome outcome = DT_APPLIED;
    dt_status status =
        dt_replica_write(site->replica, sim_moment(site), &update, &author, &outcome, NULL);
    d->waiting = status == DT_OK && outcome == DT_FORWARDED;
    if (!d->waiting)
        hear_answer(d, site->disk.crashed ? DT_GONE : status, outcome == DT_REPEATED);
    if (!d->waiting && d->status == DT_OK && outcome == DT_APPLIED)
        d->writer = site->options.writer;
}

static void new_deed(storm *s, sim_site *site)
{
    if (!site->replica || s->deed_count == MAX_DEEDS)
        return;
    deed *d = &s->deeds[s->deed_count++];
    uint32_t side = below(s, 6) ? 1 + below(s, 8) : WIDEST;
    *d = (deed){.site = site, .roughness = (int)below(s, 17)};
    d->request_id = dt_random(&s->world->random);
    d->noise = dt_random(&s->world->random);
    d->event = below(s, 4) ? 0 : 1 + below(s, EVENTS);
    d->window = (dtdb_window){.columns = side, .rows = side};
    d->window.column = (int32_t)below(s, FLAT_SIDE - side + 1);
    d->window.row = (int32_t)below(s, FLAT_SIDE - side + 1);
    send_deed(s, d);
}

/* What a client does after "service gone" or a timeout. */
static void retry_the_unanswered(storm *s)
{
    for (deed *d = s->deeds; d < s->deeds + s->deed_count; d++) {
        if (d->waiting && !d->site->replica)
            hear_answer(d, DT_GONE, false);
        if (d->waiting || !d->site->replica || (d->status != DT_GONE && d->status != DT_TIMEOUT))
            continue;
        d->request_id += s->planted == RETRY_UNDER_A_NEW_ID;
        send_deed(s, d);
    }
}

static void reset(storm *s, sim_site *site, bool keep)
{
    if (!site->replica || s->beginning_count > MAX_RESETS)
        return;
    beginning *start = &s->beginnings[s->beginning_count++];
    start->epoch = (dt_epoch){site->replica->journal.epoch.number + 1, site->options.writer};
    dt_buffer file = {0};
    for (dtdb_layer_id layer = 0; keep && layer < LAYERS; layer++)
        flat_read(site, layer, start->layers[layer]);
    CHECK_OK(dt_replica_save(site->replica, &file, &test_error));
    if (dt_replica_restart(site->replica, sim_moment(site), keep ? &file : NULL, NULL) != DT_OK &&
        !site->disk.crashed)
        s->beginning_count--;
    dt_buffer_free(&file);
    memset(&s->beginnings[s->beginning_count], 0,
           (1 + MAX_RESETS - s->beginning_count) * sizeof *start);
}

static void start(sim_site *site)
{
    if (site->replica)
        return;
    sim_start(site);
    CHECK_OK(dt_replica_want_role(site->replica, sim_moment(site), "soil", true, &test_error));
}

static void do_something(storm *s, bool resets)
{
    sim_world *world = s->world;
    sim_site *site = &world->sites[below(s, world->site_count)];
    uint32_t what = below(s, 100);
    if (what < 62) {
        new_deed(s, site);
    } else if (what < 76) {
        site->disk.writes_to_crash = 0;
        site->disk.full = false;
        start(site);
    } else if (what < 81) {
        sim_kill(site);
        if (s->cuts_power)
            fake_disk_cut_power(&site->disk);
    } else if (what < 87) {
        site->disk.writes_to_crash = site->replica ? 1 + (int)below(s, 3) : 0;
    } else if (what < 89) {
        site->disk.full = true;
    } else if (what < 96) {
        for (size_t i = 0, sides = 1 + below(s, 3); i < world->site_count; i++)
            world->sites[i].side = (int)below(s, sides);
    } else if (resets) {
        reset(s, site, below(s, 2));
    }
}

static void rage(storm *s)
{
    sim_world *world = s->world;
    world->answered = hear_answer;
    world->loss = 0.1 * below(s, 5);
    world->duplicates = 0.1 * below(s, 3);
    world->damage = 0.02 * below(s, 2);
    world->most_delay_ns += below(s, 4) ? below(s, 20) * DT_MS : 300 * DT_MS;
    for (sim_site *site = world->sites; site < world->sites + world->site_count; site++) {
        site->clock_error_ns = below(s, 4) ? 0 : ((int64_t)below(s, 7200) - 3600) * DT_SECOND;
        site->options.journal_bytes = below(s, 2) ? 4096 : 1 << 20;
        site->disk.forgetful = s->planted == FORGETFUL_DISKS;
        if (below(s, 8))
            start(site);
    }
    bool resets = below(s, 3) == 0;
    for (int step = 0; step < STEPS; step++) {
        do_something(s, resets);
        sim_run(world, below(s, 4) ? below(s, 10) * DT_MS : below(s, 200) * DT_MS);
        retry_the_unanswered(s);
    }
}

static size_t role_holders(const sim_world *world)
{
    size_t holders = 0;
    for (size_t i = 0; i < world->site_count; i++)
        holders += world->sites[i].holds_role;
    return holders;
}

static void calm(storm *s)
{
    sim_world *world = s->world;
    world->loss = world->duplicates = world->damage = 0;
    world->most_delay_ns = world->least_delay_ns;
    for (sim_site *site = world->sites; site < world->sites + world->site_count; site++) {
        site->side = site->disk.writes_to_crash = 0;
        site->disk.full = false;
        start(site);
    }
    for (int round = 0; round < 3; round++) {
        retry_the_unanswered(s);
        CHECK(sim_settle(world, 20 * DT_SECOND) >= 0);
    }
    /* A dead holder's claim stands for the role timeout. */
    for (int i = 0; i < 100 && role_holders(world) != 1; i++)
        sim_run(world, 100 * DT_MS);
    CHECK_EQ(role_holders(world), 1);
    flat_agree(world, 20 * DT_SECOND);
}

/* ---- The model. Each returns what is wrong, or NULL. ---- */

typedef struct ending {
    dt_epoch epoch;
    const beginning *start;
    float layers[LAYERS][FLAT_POSTS];
} ending;

static float times_counted(const storm *s, const ending *end, const deed *d)
{
    return end->layers[WITNESS][d - s->deeds] - end->start->layers[WITNESS][d - s->deeds];
}

static bool must_stand(const ending *end, const deed *d)
{
    return d->status == DT_OK && dt_epoch_compare(d->epoch, end->epoch) == 0;
}

static const char *judge_event(const storm *s, const ending *end, uint64_t event)
{
    const deed *winner = NULL, *lowest = NULL;
    bool acknowledged = false;
    for (const deed *d = s->deeds; d < s->deeds + s->deed_count; d++) {
        if (d->event != event)
            continue;
        if (times_counted(s, end, d) != 0 && winner)
            return "an event counts twice";
        winner = times_counted(s, end, d) != 0 ? d : winner;
        acknowledged |= must_stand(end, d);
        if (must_stand(end, d) && d->writer && (!lowest || d->writer < lowest->writer))
            lowest = d;
    }
    if (acknowledged && !winner)
        return "an acknowledged event is lost";
    return lowest && winner && winner->writer > lowest->writer ? "a higher writer's event counts"
                                                               : NULL;
}

static const char *judge_sums(const storm *s, const ending *end)
{
    float elevation[FLAT_POSTS], loose[FLAT_POSTS];
    memcpy(elevation, end->start->layers[ELEVATION], sizeof elevation);
    memcpy(loose, end->start->layers[LOOSE], sizeof loose);
    for (const deed *d = s->deeds; d < s->deeds + s->deed_count; d++) {
        float times = times_counted(s, end, d);
        if (times != 0 && times != 1)
            return "an update counts more than once";
        if (times == 0 && must_stand(end, d) && !d->event)
            return "an acknowledged update is lost";
        if (times == 1 && d->status != DT_OK && !d->unsure)
            return "a refused update counts";
        if (times == 1 && d->writer && dt_epoch_compare(d->epoch, end->epoch) != 0)
            return "an update of an old epoch counts";
        for (size_t i = 0; times == 1 && i < (size_t)d->window.columns * d->window.rows; i++) {
            elevation[post_of(d, i)] += offset_of(d, i);
            loose[post_of(d, i)] += 0.25F;
        }
    }
    for (size_t post = 0; post < FLAT_POSTS; post++)
        if (elevation[post] != end->layers[ELEVATION][post] ||
            loose[post] != end->layers[LOOSE][post])
            return "the ground is not the sum of its updates";
    return NULL;
}

/* Request ids hold within an epoch, so a retry may repeat an update that a reset kept. */
static bool came_again(const storm *s, const ending *end, size_t post)
{
    float soil = end->layers[SOIL][post];
    return soil > 0 && end->start->layers[SOIL][post] == soil &&
           times_counted(s, end, &s->deeds[(size_t)soil - 1]) > 0;
}

/* Whatever the clocks say, a write replaces what its site showed. */
static const char *judge_latest(const storm *s, const ending *end)
{
    for (const deed *d = s->deeds; d < s->deeds + s->deed_count; d++) {
        bool in_order = d->writer || s->world->sites[1].options.mode != DT_SERVER;
        if (!must_stand(end, d) || d->repeated || d->unsure || !in_order)
            continue;
        for (size_t i = 0; i < (size_t)d->window.columns * d->window.rows; i++)
            if (end->layers[SOIL][post_of(d, i)] == d->soil_before[i] &&
                !came_again(s, end, post_of(d, i)))
                return "a write did not replace the one before it";
    }
    return NULL;
}

static const char *judge(const storm *s)
{
    static ending end;
    const sim_site *site = &s->world->sites[0];
    end.epoch = site->replica->journal.epoch;
    end.start = NULL;
    for (size_t i = 0; i < s->beginning_count; i++)
        if (dt_epoch_compare(s->beginnings[i].epoch, end.epoch) == 0)
            end.start = &s->beginnings[i];
    if (!end.start)
        return "the sites are in an epoch that no one began";
    for (dtdb_layer_id layer = 0; layer < LAYERS; layer++)
        flat_read(site, layer, end.layers[layer]);

    const char *wrong = judge_sums(s, &end);
    for (uint64_t event = 1; event <= EVENTS && !wrong; event++)
        wrong = judge_event(s, &end, event);
    return wrong ? wrong : judge_latest(s, &end);
}

static const char *weather(uint64_t seed, plant planted)
{
    storm *s = calloc(1, sizeof *s);
    CHECK(s);
    size_t site_count = 2 + dt_hash_mix(seed) % (seed % 5 ? 5 : 15);
    sim_arrangement arrangement = seed % SIM_ARRANGEMENTS;
    test_context("storm %llu: %zu sites, %s", (unsigned long long)seed, site_count,
                 sim_arrangement_names[arrangement]);
    s->world = sim_create(seed, site_count, arrangement, flat_spec());
    s->planted = planted;
    s->cuts_power = seed % 7 == 0;
    s->beginning_count = 1;
    rage(s);
    calm(s);
    const char *wrong = s->cuts_power ? NULL : judge(s);
    sim_free(s->world);
    free(s);
    return wrong;
}

static void weather_a_quarter(uint64_t quarter)
{
    for (uint64_t i = 0; i < 250; i++) {
        const char *wrong = weather((test_seed() - 1) * 1000 + quarter * 250 + i, NOTHING);
        if (wrong)
            FAIL("%s", wrong);
    }
}

TEST(after_storms_1_to_250_every_site_equals_the_model)
{
    weather_a_quarter(0);
}

TEST(after_storms_251_to_500_every_site_equals_the_model)
{
    weather_a_quarter(1);
}

TEST(after_storms_501_to_750_every_site_equals_the_model)
{
    weather_a_quarter(2);
}

TEST(after_storms_751_to_1000_every_site_equals_the_model)
{
    weather_a_quarter(3);
}

static bool is_caught(plant planted, const char *as)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        const char *wrong = weather(seed, planted);
        if (wrong && strstr(wrong, as))
            return true;
    }
    return false;
}

TEST(storms_catch_a_disk_that_forgets_its_journal)
{
    CHECK(is_caught(FORGETFUL_DISKS, "is lost"));
}

TEST(storms_catch_a_client_that_retries_under_a_new_id)
{
    CHECK(is_caught(RETRY_UNDER_A_NEW_ID, "more than once"));
}
