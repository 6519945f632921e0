/* Each job at its usual size and at ten times that, through real services. Neither CPU time nor
 * memory should grow faster than the job. */
#include "support/bench.h"
#include "support/craters.h"
#include "support/sites.h"
#include "support/tanks.h"

#include "util/hash.h"

#include <dt/raster.h>

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_BYTES = 60000000,
    USUAL_POSTS = 10000000,
    USUAL_ENTITIES = BENCH_TANKS / 10,
    USUAL_CLIENTS = 20,
    USUAL_CRATERS = 2000,

    GROWTH = 10,
    MOST_GROWTH = 12,
    MOST_ROUNDS = 5,
    MOST_ROWS = 16
};

/* ---- Taking figures ---- */

typedef struct row {
    const char *what, *unit;
    double usual[MOST_ROUNDS], large[MOST_ROUNDS];
} row;

/* A job notes the same rows, in the same order, each time that it is run. */
typedef struct sheet {
    int scale; /* 1 or GROWTH */
    size_t round, row_count;
    row rows[MOST_ROWS];
    double empty_mb; /* of a site with nothing in it */
} sheet;

static void note(sheet *s, const char *what, const char *unit, double value)
{
    assert(s->row_count < MOST_ROWS);
    row *r = &s->rows[s->row_count++];
    r->what = what;
    r->unit = unit;
    (s->scale == 1 ? r->usual : r->large)[s->round] = value;
}

static void note_cpu(sheet *s, const char *what, double seconds)
{
    note(s, what, "CPU ms", 1000 * seconds);
}

static double resident_mb(const bench_site *site)
{
    return bench_site_megabytes(site, "status", "VmRSS");
}

static void note_memory(sheet *s, const bench_site *site)
{
    note(s, "  the services' memory, over an empty site's", "MB", resident_mb(site) - s->empty_mb);
}

static void note_command(sheet *s, const char *what, bench_cost cost)
{
    note_cpu(s, what, cost.cpu_s);
    note(s, "  its peak memory", "MB", cost.peak_mb);
}

/* Of the site, and of this process, which is its client. */
static double cpu_with_client(const bench_site *site)
{
    return bench_site_cpu_seconds(site) + bench_cpu_seconds(0);
}

/* A service moves new ground onto huge pages up to a second later. Without this wait, a small job
 * would escape that work, and a large one would pass it on to its next step. */
static double cpu_at_rest(const bench_site *site)
{
    double before_s, now_s = bench_site_cpu_seconds(site);
    do {
        before_s = now_s;
        dt_clock_sleep(1100 * DT_MS);
        now_s = bench_site_cpu_seconds(site);
    } while (now_s - before_s > 0.01);
    return before_s;
}

static void remove_site(const bench_site *site)
{
    bench_site_down(site);
    bench_run("rm -r %s", site->folder);
}

static void run(sheet *s, void (*job)(sheet *), int scale)
{
    s->scale = scale;
    s->row_count = 0;
    job(s);
}

static void compare(sheet *s, const char *title, void (*job)(sheet *), size_t rounds)
{
    printf("  %s\n", title);
    for (s->round = 0; s->round < rounds; s->round++) {
        run(s, job, 1);
        run(s, job, GROWTH);
    }
    for (row *r = s->rows; r < s->rows + s->row_count; r++)
        bench_ratio(r->what, bench_median(r->large, rounds), bench_median(r->usual, rounds),
                    r->unit, MOST_GROWTH);
}

/* ---- The machine ---- */

static double fill_ms(size_t bytes)
{
    dt_clock_sleep(4000 * DT_MS); /* for the host to take back what is free */
    double before_s = bench_cpu_seconds(0);
    volatile char *memory = malloc(bytes);
    bench_require(memory, "out of memory");
    for (size_t at = 0; at < bytes; at += 4096)
        memory[at] = 1;
    free((void *)memory);
    return 1000 * (bench_cpu_seconds(0) - before_s);
}

/* A virtual machine keeps few free pages at hand, and pays more for the rest. */
static void compare_new_memory(void)
{
    double usual[MOST_ROUNDS], large[MOST_ROUNDS];
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        usual[round] = fill_ms(USUAL_BYTES);
        large[round] = fill_ms((size_t)GROWTH * USUAL_BYTES);
    }
    bench_ratio("a bare loop that touches 600 MB of new memory; 60",
                bench_median(large, MOST_ROUNDS), bench_median(usual, MOST_ROUNDS), "CPU ms", 0);
}

/* ---- Terrain ---- */

static void write_terrain(const char *path, double posts)
{
    uint32_t side = (uint32_t)sqrt(posts);
    dtdb_raster raster;
    bench_must(dtdb_raster_create((dt_rect){5e5, 5e6, 5e5 + side - 1, 5e6 + side - 1}, side, side,
                                  &raster, &bench_error));
    raster.placement = dt_placement_utm(33, false);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            raster.posts[y * side + x] = (float)(x % 1000 + y % 700) / 16;
    bench_must(dtdb_raster_write(&raster, path, NULL, NULL, &bench_error));
    dtdb_raster_free(&raster);
}

static void terrain(sheet *s)
{
    write_terrain("in.tif", (double)s->scale * USUAL_POSTS);
    note_command(s, "importing a GeoTIFF",
                 bench_weigh("dtctl init site --terrain in.tif --dis 127.255.255.255:%d >/dev/null",
                             bench_free_port()));
    bench_site site = bench_site_up("site", "none");
    note_cpu(s, "starting the services", cpu_at_rest(&site));
    note_memory(s, &site);
    note_command(s, "exporting all of it", bench_weigh("dtctl export site nowhere.dtg"));
    remove_site(&site);
    bench_run("rm in.tif");
}

/* ---- Entities ---- */

static void entities(sheet *s)
{
    int count = s->scale * USUAL_ENTITIES;
    bench_site_init("site", "--flat 1000x1000 --origin 36,-120");
    bench_site site = bench_site_up("site", "none");
    dt_logon logon = bench_logon("site");
    dt_entities *client;
    bench_must(dt_entities_log_on(&logon, &client, &bench_error));
    bench_tanks_make(dt_entities_frame(client));

    double before_s = bench_site_cpu_seconds(&site);
    for (int i = 0; i < 3; i++)
        bench_tanks_send(client, count);
    note_cpu(s, "hearing three PDUs of each", bench_site_cpu_seconds(&site) - before_s);

    before_s = cpu_with_client(&site);
    for (int i = 0; i < 30; i++)
        bench_tanks_read(client, count);
    note_cpu(s, "reading them all 30 times", cpu_with_client(&site) - before_s);
    note_memory(s, &site);
    dt_entities_log_off(client);
    remove_site(&site);
}

/* ---- Changes ---- */

static void join_late(sheet *s, const bench_site *near, dt_terrain *ours)
{
    double before_s = bench_site_cpu_seconds(near);
    double items = bench_status(dt_terrain_client(ours), "replication/items");
    bench_site far = bench_site_up("far", "none");
    dt_terrain *theirs = bench_log_on("far");
    while (bench_status(dt_terrain_client(theirs), "replication/items") < items)
        dt_clock_sleep(20 * DT_MS);
    note_cpu(s, "a late joiner takes them, at both sites",
             bench_site_cpu_seconds(near) - before_s + cpu_at_rest(&far));
    note_memory(s, &far);
    bench_require(bench_digest(dt_terrain_ground(ours)) == bench_digest(dt_terrain_ground(theirs)),
                  "the sites differ");
    dt_terrain_log_off(theirs);
    remove_site(&far);
}

/* The craters fall at random within a square. */
static void changes(sheet *s, double side_m)
{
    bench_pair_init("near", "far", "--flat 5000x5000 --max-tiles 1000000");
    bench_site site = bench_site_up("near", "none");
    dt_terrain *client = bench_log_on("near");

    uint64_t random = 1;
    double before_s = bench_site_cpu_seconds(&site);
    for (int i = 0; i < s->scale * USUAL_CRATERS; i++)
        bench_dig(client, (dt_rect){10, 10, 10 + side_m, 10 + side_m}, &random);
    note_cpu(s, "writing, with the journal and the history", cpu_at_rest(&site) - before_s);
    note_memory(s, &site);

    before_s = bench_site_cpu_seconds(&site);
    bench_must(dt_terrain_save(client, "saved.dts", &bench_error));
    note_cpu(s, "saving, which is a checkpoint's work", bench_site_cpu_seconds(&site) - before_s);
    note_cpu(s, "the digest", bench_weigh("dtctl digest near >/dev/null").cpu_s);
    note_command(s, "exporting their square at 0.5 m",
                 bench_weigh("dtctl export near nowhere.dtg --spacing 0.5 --rect 0,0,%.0f,%.0f",
                             side_m + 20, side_m + 20));
    note_command(s, "going to the end of the history",
                 bench_weigh("dtctl query near 0 0 --time end >/dev/null"));
    join_late(s, &site, client);
    dt_terrain_log_off(client);

    bench_site_down(&site);
    site = bench_site_up("near", "none");
    note_cpu(s, "restarting", cpu_at_rest(&site));
    note(s, "  the services' peak memory, over an empty site's", "MB",
         bench_site_megabytes(&site, "status", "VmHWM") - s->empty_mb);
    remove_site(&site);
}

/* One to each 20 m square, on average. */
static void changes_spread_out(sheet *s)
{
    changes(s, 20 * sqrt(s->scale * USUAL_CRATERS));
}

static void changes_piled_up(sheet *s)
{
    changes(s, 20);
}

/* ---- Clients ---- */

static void edit_for_all(dt_terrain **clients, int count)
{
    for (int edit = 0; edit < 200; edit++) {
        const dtdb_patch patch = {DTDB_ELEVATION, DTDB_ADD, {16 * edit, 0, 9, 9}, .constant = 1};
        bench_must(
            dt_terrain_write(clients[edit % count], &(dtdb_update){&patch, 1}, NULL, &bench_error));
        for (int i = 0; i < count; i++)
            bench_await_news(clients[i]);
    }
}

static void query_from_all(dt_terrain **clients, int count)
{
    float heights[8 * 8];
    for (int query = 0; query < 200; query++) {
        dtdb_area area = dtdb_area_upright((dt_rect){4 * query, 0, 4 * query + 2, 2}, 8, 8);
        for (int i = 0; i < count; i++)
            bench_must(
                dt_terrain_query(clients[i], &area, &(dtdb_output){.z = heights}, 1, &bench_error));
    }
}

static void clients(sheet *s)
{
    dt_terrain *all[GROWTH * USUAL_CLIENTS] = {0};
    int count = s->scale * USUAL_CLIENTS;
    bench_site_init("site", "--flat 1000x1000");
    bench_run("dtctl config site/tserv.cfg maxClients 256");
    bench_site site = bench_site_up("site", "none");

    double before_s = cpu_with_client(&site);
    for (int i = 0; i < count; i++) {
        all[i] = bench_log_on("site");
        bench_must(dt_terrain_subscribe(all[i], true, &bench_error));
    }
    note_cpu(s, "logging on", cpu_with_client(&site) - before_s);

    before_s = cpu_with_client(&site);
    edit_for_all(all, count);
    note_cpu(s, "200 updates, whose hey-yous wake every client", cpu_with_client(&site) - before_s);

    before_s = cpu_with_client(&site);
    query_from_all(all, count);
    note_cpu(s, "200 queries from each", cpu_with_client(&site) - before_s);
    note_memory(s, &site);

    before_s = cpu_with_client(&site);
    for (int i = 0; i < count; i++)
        dt_terrain_log_off(all[i]);
    note_cpu(s, "logging off", cpu_with_client(&site) - before_s);
    remove_site(&site);
}

int main(void)
{
    static sheet s;
    bench_begin("Ten times the job, against its usual size");
    bench_run("ln -s /dev/null nowhere.dtg");
    bench_site_init("site", "--flat 1000x1000");
    bench_site empty = bench_site_up("site", "none");
    s.empty_mb = resident_mb(&empty);
    remove_site(&empty);

    compare_new_memory();
    compare(&s, "Terrain of 100 million posts, and of 10 million:", terrain, 3);
    compare(&s, "50,000 entities, and 5,000:", entities, 5);
    compare(&s, "20,000 craters, and 2,000, spread out alike:", changes_spread_out, 3);
    compare(&s, "The same, piled on 20 m square:", changes_piled_up, 3);
    /* A wake-up of another core costs several times as much, and chance would decide how many. */
    bench_confine(getpid());
    compare(&s, "200 clients, and 20, all on one core:", clients, 5);
    return 0;
}
