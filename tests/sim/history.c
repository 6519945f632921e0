/* Histories of simulated sites, in real files. What a past must be is the digest that was taken of
 * the live ground at the time. */
#include "sim/flat.h"
#include "support/fuzz.h"

#include "services/history/internal.h"
#include "services/recorder/recorder.h"
#include "support/mutation.h"
#include "support/shell.h"
#include "util/hash.h"
#include "util/text.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SITES = 3,
    MOST_SAMPLES = 1000,
    RECORD_KIND = 2000
};

typedef struct sample {
    int64_t time_us;
    uint64_t digest;
} sample;

typedef struct diary {
    sim_site *site;
    char folder[32], path[64], last_note[1024];
    dt_recorder *recorder;
    dt_observer observer;
    size_t most_bytes;
    sample samples[MOST_SAMPLES];
    size_t sample_count;
} diary;

static diary diaries[SITES];

static diary *diary_of(const sim_site *site)
{
    return &diaries[site - site->world->sites];
}

static void committing(void *site, const dt_step *step)
{
    dt_recorder_step(diary_of(site)->recorder, step);
}

static void replaced(void *site)
{
    dt_recorder_replaced(diary_of(site)->recorder, sim_moment(site));
}

static void note(void *context, const char *message)
{
    diary *d = context;
    dt_text_copy(d->last_note, sizeof d->last_note, message);
}

static void start(diary *d)
{
    if (d->site->replica)
        return;
    sim_start(d->site);
    const dt_recorder_options options = {d->folder, d->site->db, d->site->replica, d->most_bytes,
                                         &d->observer};
    CHECK_OK(dt_recorder_open(&options, sim_moment(d->site), &d->recorder, &test_error));
}

static void kill_site(diary *d)
{
    dt_recorder_close(d->recorder);
    d->recorder = NULL;
    sim_kill(d->site);
}

/* The sites are down. */
static sim_world *make_world(uint64_t seed, size_t sites, sim_arrangement arrangement)
{
    sim_world *world = sim_create(seed, sites, arrangement, flat_spec());
    for (size_t i = 0; i < sites; i++) {
        diary *d = &diaries[i];
        *d = (diary){&world->sites[i], .observer = {note, .context = d}, .most_bytes = SIZE_MAX};
        snprintf(d->folder, sizeof d->folder, "%llu-%zu", (unsigned long long)seed, i);
        snprintf(d->path, sizeof d->path, "%s/history", d->folder);
        CHECK_OK(dt_folder_make(d->folder, &test_error));
        d->site->options.host.committing = committing;
        d->site->options.host.replaced = replaced;
    }
    return world;
}

static diary *lone_site(void)
{
    make_world(test_seed(), 1, SIM_MESH);
    start(&diaries[0]);
    return &diaries[0];
}

static void free_world(sim_world *world)
{
    for (size_t i = 0; i < world->site_count; i++)
        kill_site(&diaries[i]);
    sim_free(world);
}

/* Steps of one instant are a microsecond apart, so a sample is dated a little later, and then the
 * clock jumps past it. */
static void take_sample(diary *d)
{
    CHECK(d->sample_count < MOST_SAMPLES);
    d->samples[d->sample_count++] =
        (sample){sim_moment(d->site).wall_ns / DT_US + 50, flat_digest(d->site, DTDB_WHOLE_GROUND)};
}

static void sample_all(sim_world *world)
{
    for (size_t i = 0; i < world->site_count; i++)
        if (diaries[i].site->replica)
            take_sample(&diaries[i]);
    world->now_ns += 100 * DT_US;
}

static void change_something(diary *d)
{
    uint64_t *random = &d->site->world->random;
    uint32_t side = 1 + dt_random_below(random, 24);
    dtdb_window window = {(int32_t)dt_random_below(random, FLAT_SIDE - side + 1), 0, side, side};
    window.row = (int32_t)dt_random_below(random, FLAT_SIDE - side + 1);
    float values[24 * 24];
    for (size_t i = 0; i < DT_COUNT(values); i++)
        values[i] = (float)dt_random_between(random, -9, 9);
    dtdb_patch patches[2];
    for (size_t i = 0; i < DT_COUNT(patches); i++) {
        patches[i] = (dtdb_patch){dt_random_below(random, LAYERS), 0, window, .values = values};
        patches[i].operation = dt_random_below(random, 3);
    }
    uint32_t noise = dt_random_below(random, 1000);
    dtdb_record record = {RECORD_KIND, noise % 7, noise % 3 == 0, {0, 0, noise, 9}, 1, {noise}};
    dtdb_update update = {patches, DT_COUNT(patches), &record, noise % 2};
    uint64_t event = noise % 4 == 0 ? 1 + noise % 5 : 0;
    dt_author author = {dt_random(random), event, "test", "a change by 1:2:3", d};
    dt_outcome outcome;
    CHECK_OK(dt_replica_write(d->site->replica, sim_moment(d->site), &update, &author, &outcome,
                              &test_error));
}

static void change_and_sample(diary *d, int times)
{
    for (int i = 0; i < times; i++) {
        sim_run(d->site->world, DT_MS);
        change_something(d);
        sample_all(d->site->world);
    }
}

static uint64_t digest_at(dt_past *past, int64_t time_us)
{
    uint64_t digest = 0;
    CHECK_OK(dt_past_move(past, time_us, NULL, NULL, &test_error));
    CHECK_OK(dtdb_digest(dt_past_ground(past), DTDB_WHOLE_GROUND, &digest, &test_error));
    return digest;
}

typedef struct review {
    dt_history *history;
    dt_past *past;
} review;

static review open_review(const char *path)
{
    review r;
    CHECK_OK(dt_history_open(path, &r.history, &test_error));
    CHECK_OK(dt_past_open(r.history, flat_spec(), &r.past, &test_error));
    return r;
}

static void close_review(review r)
{
    dt_past_close(r.past);
    dt_history_close(r.history);
}

/* Leaps about among the samples within the span, and returns how many there are. */
static size_t check_samples(const diary *d, const char *path, size_t first, size_t end)
{
    review r = open_review(path);
    size_t checked = 0;
    for (size_t i = 0; i < end - first; i++) {
        const sample *then = &d->samples[first + i * 1009 % (end - first)];
        if (then->time_us < dt_history_span_now(r.history).start_us)
            continue;
        if (digest_at(r.past, then->time_us) != then->digest)
            FAIL("%s differs at sample %zu", path, (size_t)(then - d->samples));
        checked++;
    }
    close_review(r);
    return checked;
}

static void check_all_samples(const diary *d)
{
    CHECK_EQ(check_samples(d, d->path, 0, d->sample_count), d->sample_count);
}

static size_t entry_count(const char *path)
{
    review r = open_review(path);
    size_t count = dt_history_span_now(r.history).entry_count;
    close_review(r);
    return count;
}

static dt_history_entry last_entry(const char *path)
{
    review r = open_review(path);
    dt_history_entry entry;
    CHECK_OK(
        dt_history_entry_get(r.history, dt_history_span_now(r.history).entry_count - 1, &entry));
    close_review(r);
    return entry;
}

static off_t size_of(const char *path)
{
    struct stat found;
    CHECK(stat(path, &found) == 0);
    return found.st_size;
}

TEST(through_loss_partitions_and_kills_each_sites_past_has_the_digest_that_it_had)
{
    for (uint64_t seed = 12 * test_seed(); seed < 12 * (test_seed() + 1); seed++) {
        test_context("storm %llu", (unsigned long long)seed);
        sim_world *world = make_world(seed, SITES, seed % SIM_ARRANGEMENTS);
        world->loss = 0.1 * (double)(seed % 4);
        for (size_t i = 0; i < SITES; i++)
            world->sites[i].clock_error_ns = (int64_t)i * 1000 * DT_SECOND;
        for (int turn = 0; turn < 120; turn++) {
            diary *d = &diaries[dt_random_below(&world->random, SITES)];
            uint32_t what = dt_random_below(&world->random, 20);
            if (!d->site->replica)
                start(d);
            else if (what == 0)
                kill_site(d);
            else if (what < 3)
                d->site->side = !d->site->side;
            else
                change_something(d);
            sim_run(world, dt_random_below(&world->random, 40) * DT_MS);
            sample_all(world);
        }
        for (size_t i = 0; i < SITES; i++)
            check_all_samples(&diaries[i]);
        free_world(world);
    }
}

TEST(an_event_whose_winner_changed_is_one_entry_and_each_crater_had_its_time)
{
    sim_world *world = make_world(test_seed(), 2, SIM_MESH);
    world->sites[1].side = 1;
    for (int i = 0; i < 2; i++) {
        start(&diaries[i]);
        sim_run(world, DT_MS);
        dtdb_patch dig = {ELEVATION, DTDB_ADD, {10, 10, 3, 3}, .constant = -1.0F - (float)i};
        CHECK_OK(flat_write(&world->sites[i], &(dtdb_update){&dig, 1}, 77));
    }
    sample_all(world);
    world->sites[1].side = 0;
    flat_agree(world, 5 * DT_SECOND);
    sample_all(world);

    int changed = 0;
    for (const diary *d = diaries; d < diaries + 2; d++) {
        changed += d->samples[0].digest != d->samples[1].digest;
        check_all_samples(d);
        CHECK_EQ(entry_count(d->path), 1);
    }
    CHECK_EQ(changed, 1);
    free_world(world);
}

TEST(a_late_joiners_history_has_the_earlier_entries_with_both_their_times)
{
    sim_world *world = make_world(test_seed(), 2, SIM_MESH);
    start(&diaries[0]);
    sim_run(world, DT_MS);
    int64_t made_us = sim_moment(&world->sites[0]).wall_ns / DT_US;
    CHECK_OK(flat_edit(&world->sites[0], ELEVATION, DTDB_ADD, 5, 5, 1));
    sim_run(world, 10 * DT_SECOND);
    start(&diaries[1]);
    flat_agree(world, 5 * DT_SECOND);

    dt_history_entry here = last_entry(diaries[0].path), there = last_entry(diaries[1].path);
    CHECK(!here.remote && here.made_us == made_us && here.time_us == made_us);
    CHECK(there.remote && there.made_us == made_us && there.time_us >= made_us + 10000000);
    CHECK_TEXT(there.program, "test");
    CHECK(there.area.x0 == 4 && there.area.y1 == 8);
    free_world(world);
}

TEST(a_fading_layer_leaves_no_entry_in_a_history_even_when_its_update_changes_nothing)
{
    diary *d = lone_site();
    CHECK_OK(flat_edit(d->site, HEAT, DTDB_REVERT, 5, 5, 0));
    CHECK_OK(flat_edit(d->site, HEAT, DTDB_SET, 5, 5, 40));
    CHECK_OK(flat_edit(d->site, HEAT, DTDB_REVERT, 5, 5, 0));
    CHECK_EQ(entry_count(d->path), 0);
    CHECK_OK(flat_edit(d->site, SOIL, DTDB_REVERT, 5, 5, 0));
    CHECK_EQ(entry_count(d->path), 1);
    free_world(d->site->world);
}

typedef struct told {
    bool posts[LAYERS][FLAT_POSTS], keys[8];
} told;

static void tell(void *context, const dt_hey_you *change)
{
    told *t = context;
    if (change->kind == DT_HEY_RECORD)
        t->keys[change->record_key] = true;
    for (int y = change->area.y0; change->kind == DT_HEY_LAYER && y <= change->area.y1; y++)
        for (int x = change->area.x0; x <= change->area.x1; x++)
            t->posts[change->layer][y * FLAT_SIDE + x] = true;
}

TEST(a_move_in_a_history_tells_of_all_that_differs_and_a_move_to_the_same_time_of_nothing)
{
    diary *d = lone_site();
    change_and_sample(d, 40);
    review r = open_review(d->path);
    const sim_site view = {.db = (dtdb *)dt_past_ground(r.past)};
    static float before[LAYERS][FLAT_POSTS], after[FLAT_POSTS];
    static const told nothing;
    dtdb_record records[8] = {0};
    for (size_t i = 0; i < 40; i++) {
        told t = {0}, again = {0};
        int64_t time_us = d->samples[i * 17 % 40].time_us;
        CHECK_OK(dt_past_move(r.past, time_us, tell, &t, &test_error));
        for (dtdb_layer_id layer = 0; layer < LAYERS; layer++) {
            flat_read(&view, layer, after);
            for (size_t post = 0; post < FLAT_POSTS; post++)
                CHECK(after[post] == before[layer][post] ||
                      (layer != HEAT && t.posts[layer][post]));
            memcpy(before[layer], after, sizeof after);
        }
        for (uint64_t key = 0; key < DT_COUNT(records); key++) {
            dtdb_record now = {0};
            if (dtdb_record_get(view.db, RECORD_KIND, key, &now) != DT_OK)
                now.box.x1 = 0;
            CHECK(now.box.x1 == records[key].box.x1 || t.keys[key]);
            records[key] = now;
        }
        CHECK_OK(dt_past_move(r.past, time_us, tell, &again, &test_error));
        CHECK(memcmp(&again, &nothing, sizeof again) == 0);
    }
    close_review(r);
    free_world(d->site->world);
}

/* Folds are on a real thread, so this waits in real time. */
static void finish_folding(diary *d)
{
    for (int64_t due_ns; (due_ns = dt_recorder_due_ns(d->recorder)) != DT_NEVER;) {
        dt_clock_sleep(DT_MS);
        dt_recorder_tick(d->recorder, (dt_moment){due_ns, sim_moment(d->site).wall_ns});
    }
}

TEST(past_its_limit_a_history_folds_and_what_is_left_is_still_exact_for_a_reader_that_follows)
{
    sim_world *world = make_world(test_seed(), 1, SIM_MESH);
    diary *d = &diaries[0];
    d->most_bytes = 65536;
    start(d);
    review follower = open_review(d->path);
    const int most_start_bytes = 4 * 16 * 1200; /* the tiles of four layers */
    for (int round = 0; round < 12; round++) {
        change_and_sample(d, 30);
        finish_folding(d);
        CHECK(size_of(d->path) <= 65536 + most_start_bytes);
        CHECK(check_samples(d, d->path, 0, d->sample_count) >= 10);
        CHECK_OK(dt_history_refresh(follower.history, &test_error));
        CHECK(digest_at(follower.past, INT64_MAX) == flat_digest(d->site, DTDB_WHOLE_GROUND));
        if (round % 5 == 4) {
            kill_site(d);
            start(d);
        }
    }
    dt_history_span span = dt_history_span_now(follower.history);
    CHECK(span.folded && span.entry_count < 180 && span.start_us > d->samples[180].time_us);
    CHECK_TEXT(d->last_note, "");
    close_review(follower);
    free_world(world);
}

TEST(a_kill_at_any_byte_of_a_step_leaves_a_history_that_catches_up_with_the_journal)
{
    diary *d = lone_site();
    for (int round = 0; round < 30; round++) {
        change_and_sample(d, 1);
        off_t before = size_of(d->path);
        sim_run(d->site->world, DT_MS);
        CHECK_OK(flat_edit(d->site, round % 2 ? SOIL : LOOSE, DTDB_ADD, round, 14, 1));
        kill_site(d);
        CHECK(truncate(d->path, before + (size_of(d->path) - before) * round / 30) == 0);
        check_all_samples(d);
        start(d);
        CHECK_TEXT(last_entry(d->path).cause, "changes that the history had missed");
        sample_all(d->site->world);
    }
    check_all_samples(d);
    CHECK_TEXT(d->last_note, "");
    free_world(d->site->world);
}

TEST(a_history_follows_a_ground_that_a_power_cut_took_back)
{
    diary *d = lone_site();
    change_and_sample(d, 5);
    dt_buffer *journal = fake_disk_file(&d->site->disk, "journal");
    size_t synced = journal->size;
    change_and_sample(d, 20);
    kill_site(d);
    journal->size = synced;
    sim_run(d->site->world, DT_SECOND);
    start(d);
    sample_all(d->site->world);
    CHECK(d->samples[25].digest == d->samples[4].digest);
    check_all_samples(d);
    free_world(d->site->world);
}

TEST(a_damaged_history_is_refused_and_the_next_start_keeps_what_came_before_the_damage)
{
    diary *d = lone_site();
    change_and_sample(d, 10);
    off_t sound = size_of(d->path);
    change_and_sample(d, 10);
    kill_site(d);
    RUN("printf 'a blot' | dd of=%s bs=1 seek=%ld conv=notrunc", d->path, (long)sound + 20);
    dt_history *history;
    CHECK_REFUSED(dt_history_open(d->path, &history, &test_error), DT_DAMAGED, "damaged at byte");

    start(d);
    CHECK_CONTAINS(d->last_note, "is kept as");
    RUN("ls %s.aside-*", d->path);
    change_and_sample(d, 5);
    CHECK_EQ(check_samples(d, d->path, 0, 10), 10);
    CHECK_EQ(check_samples(d, d->path, 20, 25), 5);
    free_world(d->site->world);
}

TEST(a_history_that_cannot_be_written_stops_no_update_and_catches_up_later)
{
    diary *d = lone_site();
    change_and_sample(d, 10);
    struct rlimit usual, tight;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    tight = (struct rlimit){(rlim_t)size_of(d->path) + 30, usual.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    CHECK(setrlimit(RLIMIT_FSIZE, &tight) == 0);
    change_and_sample(d, 10);
    CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    CHECK_CONTAINS(d->last_note, "the history pauses: cannot write");

    sim_run(d->site->world, 11 * DT_SECOND);
    dt_recorder_tick(d->recorder, sim_moment(d->site));
    CHECK_TEXT(d->last_note, "the history goes on");
    change_and_sample(d, 5);
    CHECK_EQ(check_samples(d, d->path, 0, 10), 10);
    CHECK_EQ(check_samples(d, d->path, 20, 25), 5);
    free_world(d->site->world);
}

TEST(a_history_that_is_removed_under_a_running_site_begins_again)
{
    diary *d = lone_site();
    change_and_sample(d, 5);
    CHECK(remove(d->path) == 0);
    sim_run(d->site->world, 2 * DT_SECOND);
    CHECK_OK(flat_edit(d->site, ELEVATION, DTDB_ADD, 5, 5, 1));
    CHECK_CONTAINS(d->last_note, "has been removed");
    dt_recorder_tick(d->recorder, sim_moment(d->site));
    change_and_sample(d, 5);
    CHECK_EQ(check_samples(d, d->path, 0, 10), 5);
    free_world(d->site->world);
}

TEST(a_new_epoch_archives_each_sites_history_and_begins_another)
{
    sim_world *world = make_world(test_seed(), 2, SIM_MESH);
    start(&diaries[0]);
    start(&diaries[1]);
    change_and_sample(&diaries[0], 10);
    dt_buffer kept = {0};
    CHECK_OK(dt_replica_save(world->sites[0].replica, &kept, &test_error));
    CHECK_OK(dt_replica_restart(world->sites[0].replica, sim_moment(&world->sites[0]), &kept,
                                &test_error));
    dt_buffer_free(&kept);
    CHECK_EQ(entry_count(diaries[0].path), 0);
    flat_agree(world, 5 * DT_SECOND);
    sample_all(world);
    change_and_sample(&diaries[1], 5);
    for (const diary *d = diaries; d < diaries + 2; d++) {
        char archive[128];
        snprintf(archive, sizeof archive, "%s/archive/epoch-0-0000000000000000.dth", d->folder);
        CHECK_EQ(check_samples(d, archive, 0, 10), 10);
        CHECK_EQ(check_samples(d, d->path, 10, 16), 6);
        CHECK(truncate(archive, size_of(archive) - 1) == 0);
        dt_history *history;
        CHECK_REFUSED(dt_history_open(archive, &history, &test_error), DT_DAMAGED, "cut short");
    }
    free_world(world);
}

TEST(a_clock_that_steps_back_leaves_a_history_in_order)
{
    diary *d = lone_site();
    change_and_sample(d, 5);
    sim_run(d->site->world, DT_MS);
    CHECK_OK(flat_edit(d->site, ELEVATION, DTDB_ADD, 5, 5, 1));
    d->site->clock_error_ns = -3600 * DT_SECOND;
    change_and_sample(d, 5);
    review r = open_review(d->path);
    CHECK(digest_at(r.past, INT64_MAX) == d->samples[9].digest);
    CHECK(digest_at(r.past, d->samples[4].time_us) == d->samples[4].digest);
    dt_history_entry entry;
    for (size_t i = 0; dt_history_entry_get(r.history, i, &entry) == DT_OK; i++)
        CHECK_EQ(dt_history_count_until(r.history, entry.time_us), i + 1);
    close_review(r);
    free_world(d->site->world);
}

static dt_status read_through(const char *path)
{
    review r = {0};
    dt_status status = dt_history_open(path, &r.history, &test_error);
    if (status == DT_OK)
        status = dt_past_open(r.history, flat_spec(), &r.past, &test_error);
    if (status == DT_OK)
        status = dt_past_move(r.past, INT64_MAX, NULL, NULL, &test_error);
    if (status == DT_OK)
        status = dt_past_move(r.past, 0, NULL, NULL, &test_error);
    dt_history_entry entry;
    for (size_t i = 0; status == DT_OK && dt_history_entry_get(r.history, i, &entry) == DT_OK; i++)
        CHECK(strlen(entry.cause) < sizeof entry.cause);
    close_review(r);
    return status;
}

/* Makes the checksums right again, so that what lies behind them is tried too. */
static dt_status read_with_sound_checksums(const char *path)
{
    dt_buffer file = {0};
    CHECK_OK(dt_file_read(path, SIZE_MAX, &file, &test_error));
    fuzz_seal_entries(file.data, file.size, DT_SEAL_AT + 1);
    fuzz_file(path, file.data, file.size);
    dt_buffer_free(&file);
    return read_through(path);
}

static void save_a_history(void)
{
    diary *d = lone_site();
    for (int i = 0; i < 6; i++)
        CHECK_OK(flat_edit(d->site, i % 2 ? SOIL : ELEVATION, DTDB_SET, 14 + i, 14, (float)i));
    change_and_sample(d, 3);
    review r = open_review(d->path);
    CHECK_OK(dt_history_save(r.history, "saved.dth", &test_error));
    close_review(r);
    free_world(d->site->world);
}

TEST(a_mutated_history_is_read_or_refused_by_name)
{
    save_a_history();
    mutate_and_read("saved.dth", 200, read_through);
    mutate_and_read("saved.dth", 1000, read_with_sound_checksums);
}

static void seed_history(void)
{
    save_a_history();
    fuzz_seed_file("saved.dth");
}

static bool try_history(const uint8_t *bytes, size_t size)
{
    return read_with_sound_checksums(fuzz_file("input", bytes, size)) == DT_OK;
}

FUZZ(history, seed_history, try_history)
