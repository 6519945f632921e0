#include "soak/growth.h"

#include "soak/havoc.h"
#include "soak/programs.h"
#include "soak/range.h"
#include "soak/table.h"
#include "util/file.h"

#include <dirent.h>
#include <stdlib.h>

#define MB 1e6

/* What a program may hold beyond what it started with. Each is about twice what a sound one takes.
 * A service keeps an item for each writer's share of a tile, and for each crater, record and label.
 * A DTR may keep notes on each vehicle, changed tile and record. */
#define SERVICE_BYTES (32 * MB)
#define ITEM_BYTES 800
#define TRACKER_BYTES (16 * MB) /* trackDTR's paths and its batch of ruts */
#define SLUMPER_BYTES (32 * MB) /* soilDTR's largest piece */
#define PROGRAM_BYTES (2 * MB)
#define TILE_NOTE_BYTES 32
#define RECORD_NOTE_BYTES 400

/* By the manual. */
#define JOURNAL_BYTES (16 << 20)
#define TILE_BYTES 1188

#define LOG_BYTES_A_BLOW 4096
#define SETTLING_NS (30 * DT_SECOND)

typedef struct holding {
    double private_bytes;
    unsigned handles; /* descriptors and threads */
} holding;

typedef struct census {
    holding programs[MOST_PROGRAMS];
    int ipc_objects;
} census;

static census at_start[SITES];

static unsigned entries_in(pid_t pid, const char *folder)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", (long)pid, folder);
    DIR *listing = opendir(path);
    unsigned count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    if (listing)
        closedir(listing);
    return count;
}

/* 0 for a process that has ended. */
static double private_bytes_of(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/status", (long)pid);
    dt_buffer text = {0};
    double bytes = 0;
    if (dt_file_read(path, SIZE_MAX, &text, NULL) == DT_OK) {
        const char *const names[] = {"RssAnon:", "VmSwap:"};
        for (size_t i = 0; i < DT_COUNT(names); i++) {
            const char *line = strstr((char *)text.data, names[i]);
            bytes += line ? 1024 * strtod(line + strlen(names[i]), NULL) : 0;
        }
    }
    dt_buffer_free(&text);
    return bytes;
}

static census census_of(const char *site)
{
    census taken = {.ipc_objects = site_ipc_objects(site)};
    for (size_t i = 0; i < program_count; i++) {
        pid_t pid = program_pid(site, i);
        taken.programs[i] =
            (holding){private_bytes_of(pid), entries_in(pid, "fd") + entries_in(pid, "task")};
    }
    return taken;
}

void growth_begin(void)
{
    for (int i = 0; i < SITES; i++)
        at_start[i] = census_of(site_names[i]);
}

double growth_megabytes(void)
{
    double bytes = 0;
    for (int i = 0; i < SITES; i++) {
        census now = census_of(site_names[i]);
        for (size_t p = 0; p < program_count; p++)
            bytes += now.programs[p].private_bytes;
    }
    return bytes / MB;
}

static double figure(const char *site, const char *service, const char *path)
{
    double number = dt_json_number(site_status(site, "%s/%s", service, path), NAN);
    CHECK(!isnan(number));
    return number;
}

/* ---- Memory ---- */

static double allowance(const char *site, const char *program, double notes_bytes)
{
    if (strcmp(program, "terrainServ") == 0)
        return SERVICE_BYTES + ITEM_BYTES * figure(site, "terrain", "replication/items");
    if (strcmp(program, "fluidServ") == 0)
        return PROGRAM_BYTES + ITEM_BYTES * figure(site, "fluid", "replication/items");
    if (strcmp(program, "trackDTR") == 0)
        return TRACKER_BYTES;
    if (strcmp(program, "soilDTR") == 0)
        return SLUMPER_BYTES;
    if (strcmp(program, "thermalDTR") == 0 || strcmp(program, "objectDTR") == 0 ||
        strcmp(program, "fluidDTR") == 0)
        return PROGRAM_BYTES + notes_bytes;
    return PROGRAM_BYTES;
}

static void check_memory(void)
{
    double fullest = 0;
    const char *whose = "";
    for (int i = 0; i < SITES; i++) {
        const char *site = site_names[i];
        double notes_bytes = TILE_NOTE_BYTES * figure(site, "terrain", "ground/tiles") +
                             RECORD_NOTE_BYTES * figure(site, "terrain", "ground/records");
        census now = census_of(site);
        for (size_t p = 0; p < program_count; p++) {
            double grown = now.programs[p].private_bytes - at_start[i].programs[p].private_bytes;
            double allowed = allowance(site, program_names[p], notes_bytes);
            if (grown > allowed)
                table_fault("site %s's %s grew by %.1f MB, and the ground explains %.1f", site,
                            program_names[p], grown / MB, allowed / MB);
            whose = grown / allowed > fullest ? program_names[p] : whose;
            fullest = fmax(fullest, grown / allowed);
        }
    }
    table_row("memory", "%.0f MB in all; the nearest to its bound is %s, at %.0f%%",
              growth_megabytes(), whose, 100 * fullest);
}

/* Each start of a service is a new writer. Labels outlive their limit by a minute. */
static void check_items(void)
{
    const char *site = site_names[havoc_spared_site()];
    double labels = figure(site, "terrain", "replication/labels");
    double others = figure(site, "terrain", "replication/items") - labels;
    double tiles = figure(site, "terrain", "ground/tiles");
    unsigned writers = SITES + havoc_kills("terrainServ");
    if (labels > 2 * HISTORY_ENTRIES)
        table_fault("historyEntries is %d", HISTORY_ENTRIES);
    if (others > tiles * (1 + writers / 3.0) + 2 * figure(site, "terrain", "ground/records"))
        table_fault("the tiles and their writers do not explain so many items");
    table_row("items", "%.0f labels and %.0f others, from %u writers", labels, others, writers);
}

/* ---- Descriptors, threads and IPC objects ---- */

/* A service opens its journal when it first writes to it. */
static bool holds_more(const census *now, const census *before, size_t program)
{
    unsigned journal = strstr(program_names[program], "Serv") != NULL;
    return now->programs[program].handles > before->programs[program].handles + journal;
}

/* What a client had, or a fold of the history has, is given back a little later. */
static census settled_census(int site)
{
    for (int64_t until_ns = dt_clock_ns() + SETTLING_NS;; dt_clock_sleep(100 * DT_MS)) {
        census now = census_of(site_names[site]);
        bool more = now.ipc_objects > at_start[site].ipc_objects;
        for (size_t p = 0; p < program_count; p++)
            more |= holds_more(&now, &at_start[site], p);
        if (!more || dt_clock_ns() > until_ns)
            return now;
    }
}

static void check_handles(void)
{
    unsigned handles = 0, ipc_objects = 0;
    for (int i = 0; i < SITES; i++) {
        census now = settled_census(i);
        if (now.ipc_objects > at_start[i].ipc_objects)
            table_fault("site %s has %d IPC objects, and had %d", site_names[i], now.ipc_objects,
                        at_start[i].ipc_objects);
        ipc_objects += (unsigned)now.ipc_objects;
        for (size_t p = 0; p < program_count; p++) {
            if (holds_more(&now, &at_start[i], p))
                table_fault("site %s's %s has %u descriptors and threads, and had %u",
                            site_names[i], program_names[p], now.programs[p].handles,
                            at_start[i].programs[p].handles);
            handles += now.programs[p].handles;
        }
    }
    table_row("handles", "%u descriptors and threads and %u IPC objects", handles, ipc_objects);
}

/* ---- The disk ---- */

static double check_size(const char *site, const char *files, double most_bytes)
{
    double bytes = strtod(RUN("cd %s && cat %s | wc -c", site, files), NULL);
    if (bytes > most_bytes)
        table_fault("site %s has %.1f MB in %s, and should have at most %.1f", site, bytes / MB,
                    files, most_bytes / MB);
    return bytes;
}

/* A journal is let grow to the size of its checkpoint. */
static double check_state(const char *site, const char *service, const char *files)
{
    double checkpoint_bytes = ITEM_BYTES * figure(site, service, "replication/items");
    return check_size(site, files, checkpoint_bytes + fmax(checkpoint_bytes, JOURNAL_BYTES) + MB);
}

/* A file that a running service has in hand bears its process id. */
static void check_strays(const char *site)
{
    long terrain = site_pid(site, "terrainServ"), fluid = site_pid(site, "fluidServ");
    const char *strays =
        RUN("find %s/state -type f ! -name checkpoint ! -name journal ! -name history "
            "! -name daemon.lock ! -name '*.%ld-*' ! -name '*.%ld-*'",
            site, terrain, fluid);
    if (*strays)
        table_fault("left behind: %.*s", (int)strcspn(strays, "\n"), strays);
}

static void check_disk(void)
{
    double state = 0, history = 0, logs = 0;
    for (int i = 0; i < SITES; i++) {
        const char *site = site_names[i];
        state += check_state(site, "terrain", "state/checkpoint state/journal");
        state += check_state(site, "fluid", "state/fluid/checkpoint state/fluid/journal");
        history += check_size(site, "state/history",
                              HISTORY_BYTES + TILE_BYTES * figure(site, "terrain", "ground/tiles"));
        logs += check_size(site, "log/*", LOG_BYTES_A_BLOW * (1.0 + havoc_blows("")));
        check_strays(site);
    }
    table_row("disk", "%.0f MB of checkpoints and journals, %.0f MB of histories, %.0f kB of logs",
              state / MB, history / MB, logs / 1e3);
}

void growth_check(void)
{
    check_handles();
    check_memory();
    check_items();
    check_disk();
}
