/* An entry adds a mark to a post of its own and to one that all share, and writes its number in a
 * record. After a page of entries the posts and the records are used again. */
#include "soak/clerks.h"

#include "soak/guns.h"
#include "soak/table.h"
#include "util/hash.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ENTRY_KIND 2000
#define PAGE_SIDE 64 /* in posts */
#define PAGE_ENTRIES 4096
#define MARK_M (1.0 / 1024)
#define PAUSE_NS (200 * DT_MS)
#define TIMEOUT_MS 500 /* shorter than most pauses, so that outcomes are often unknown */

typedef struct clerk {
    pthread_t thread;
    int site;
    dt_terrain *terrain;
    uint32_t acknowledged, retries, repeats;
} clerk;

static clerk clerks[SITES];
static atomic_bool stopping;

/* The page after the clerks' own is the shared one. */
static dtdb_window post_of(const dtdb *ground, int page, uint32_t entry)
{
    dtdb_window all = dtdb_window_within(ground, DTDB_ELEVATION, LEDGER_PAGES);
    div_t place = div((int)(entry % PAGE_ENTRIES), PAGE_SIDE);
    return (dtdb_window){all.column + page * PAGE_SIDE + place.rem, all.row + place.quot, 1, 1};
}

static dtdb_record record_of(int site, uint32_t entry)
{
    dtdb_record record = {ENTRY_KIND, (uint64_t)site * PAGE_ENTRIES + entry % PAGE_ENTRIES,
                          .box = LEDGER_PAGES, .size = sizeof entry};
    memcpy(record.data, &entry, sizeof entry);
    return record;
}

static dt_status try_entry(clerk *self, uint32_t entry, dt_write *write, dt_error *error)
{
    dt_logon logon = dt_logon_default("clerk");
    logon.site = site_names[self->site];
    logon.timeout_ms = TIMEOUT_MS;
    if (!self->terrain)
        DT_TRY(dt_terrain_log_on(&logon, &self->terrain, error));
    const dtdb *ground = dt_terrain_ground(self->terrain);
    const dtdb_patch marks[] = {
        {.operation = DTDB_ADD, post_of(ground, self->site, entry), .constant = MARK_M},
        {.operation = DTDB_ADD, post_of(ground, SITES, 0), .constant = MARK_M}};
    const dtdb_record record = record_of(self->site, entry);
    const dtdb_update update = {marks, DT_COUNT(marks), &record, 1};
    return dt_terrain_write(self->terrain, &update, write, error);
}

static void log_off(clerk *self)
{
    if (self->terrain)
        dt_terrain_log_off(self->terrain);
    self->terrain = NULL;
}

/* Returns whether that took more than one try. */
static bool write_entry(clerk *self, uint32_t entry)
{
    dt_write write = {.request_id =
                          dt_hash_add(dt_hash_add(test_seed(), (uint64_t)self->site), entry),
                      .cause = "an entry"};
    dt_error error;
    bool retried = false;
    for (dt_status status; (status = try_entry(self, entry, &write, &error)) != DT_OK;
         retried = true) {
        if (status != DT_GONE && status != DT_TIMEOUT)
            FAIL("site %s refused an entry: %s", site_names[self->site], error.message);
        log_off(self);
        dt_clock_sleep(PAUSE_NS);
    }
    self->retries += retried;
    self->repeats += write.repeated;
    return retried;
}

/* A service is seldom struck between applying an entry and answering. So after each outage the
 * entry before is written again too, as if its answer had been lost. */
static void *work(void *context)
{
    clerk *self = context;
    for (; !stopping; dt_clock_sleep(PAUSE_NS)) {
        if (write_entry(self, self->acknowledged) && self->acknowledged > 0)
            write_entry(self, self->acknowledged - 1);
        self->acknowledged++;
        guns_spot(dt_terrain_ground(self->terrain));
    }
    log_off(self);
    return NULL;
}

void clerks_start(void)
{
    for (int i = 0; i < SITES; i++) {
        clerks[i].site = i;
        CHECK_EQ(pthread_create(&clerks[i].thread, NULL, work, &clerks[i]), 0);
    }
}

void clerks_stop(void)
{
    stopping = true;
    for (int i = 0; i < SITES; i++)
        pthread_join(clerks[i].thread, NULL);
}

static double marks_at(const dtdb *ground, dtdb_window post)
{
    float change_m;
    const dtdb_window_output output = {DTDB_ELEVATION, DTDB_CHANGE, post, &change_m};
    CHECK_OK(dtdb_window_read(ground, &output, 1, NULL, &test_error));
    return change_m / MARK_M;
}

static void check_page(const dtdb *ground, const char *site, const clerk *writer)
{
    const char *whose = site_names[writer->site];
    for (uint32_t first = 0; first < PAGE_ENTRIES; first++) {
        uint32_t due = (writer->acknowledged + PAGE_ENTRIES - 1 - first) / PAGE_ENTRIES;
        double marks = marks_at(ground, post_of(ground, writer->site, first));
        if (marks != due)
            table_fault("site %s has %g marks of %s's entry %u, not %u", site, marks, whose, first,
                        due);
        uint32_t last = first + (due - 1) * PAGE_ENTRIES;
        dtdb_record written = record_of(writer->site, last), found;
        if (due > 0 && (dtdb_record_get(ground, ENTRY_KIND, written.key, &found) != DT_OK ||
                        memcmp(found.data, written.data, written.size) != 0))
            table_fault("site %s lacks the record of %s's entry %u", site, whose, last);
    }
}

void clerks_check(dt_terrain *const services[SITES])
{
    clerk all = {0};
    for (const clerk *each = clerks; each < clerks + SITES; each++) {
        all.acknowledged += each->acknowledged;
        all.retries += each->retries;
        all.repeats += each->repeats;
    }
    for (int i = 0; i < SITES; i++) {
        const dtdb *ground = dt_terrain_ground(services[i]);
        for (const clerk *each = clerks; each < clerks + SITES; each++)
            check_page(ground, site_names[i], each);
        double marks = marks_at(ground, post_of(ground, SITES, 0));
        if (marks != all.acknowledged)
            table_fault("site %s has %g marks on the shared post", site_names[i], marks);
    }
    table_row("updates", "%u, each once at every site; %u were retried, and %u known for repeats",
              all.acknowledged, all.retries, all.repeats);
}
