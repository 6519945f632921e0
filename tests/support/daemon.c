#include "support/daemon.h"

#include "util/file.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/sem.h>
#include <sys/shm.h>

#define KEYS 0x800

static const char *in_folder(const char *folder, const char *name)
{
    static char path[DT_PATH_BYTES];
    CHECK_OK(dt_path_join(path, folder, name, &test_error));
    return path;
}

test_daemon daemon_configure(const char *folder, const char *settings, ...)
{
    char more[2048];
    va_list values;
    va_start(values, settings);
    vsnprintf(more, sizeof more, settings, values);
    va_end(values);

    /* No other running test has this port, so none has these keys. */
    test_daemon d = {.folder = folder, .key = 0x0D000000 + free_port() / 2 * KEYS};
    CHECK_OK(dt_folder_make(folder, &test_error));
    write_text(in_folder(folder, "tserv.cfg"),
               "TSERV_CONFIG_FILE\ndtdbConfigFilename dtdb.cfg\n"
               "controlShmkey %d\nnextShmkey %d\ndeltaShmkey 1\n%s\n",
               d.key, d.key + 1, more);
    write_text(in_folder(folder, "dtdb.cfg"),
               "DTDB_CONFIG_FILE\ndetail_spacing 1\nmax_tiles 2048\nmax_records 1024\n"
               "p1_x 0\np1_y 0\np2_x 0\np2_y 256\np3_x 256\np3_y 256\np4_x 256\np4_y 0\n"
               "elevation_constant 0\n"
               "attribute_key 1\nattribute_name soil\nconstant 0\nsurface_rep bitmap\n"
               "attribute_key 2\nattribute_name loose\nconstant 0\n"
               "attribute_key 3\nattribute_name temperature\nconstant 0\nmerge latest\nfades 1\n");
    clean_afterwards("terrainServ", in_folder(folder, "tserv.cfg"));
    return d;
}

void daemon_start(test_daemon *d)
{
    d->pid = spawn("terrainServ %s/tserv.cfg 2>>%s/log", d->folder, d->folder);
}

dt_terrain *daemon_log_on(const test_daemon *d, const char *name)
{
    dt_logon logon = dt_logon_default(name);
    logon.key = d->key;
    logon.start_wait_ms = logon.timeout_ms = 30000;
    dt_terrain *terrain;
    if (dt_terrain_log_on(&logon, &terrain, &test_error) != DT_OK)
        FAIL("%s\n%s", test_error.message, read_text(in_folder(d->folder, "log")));
    return terrain;
}

const char *daemon_status(dt_terrain *terrain)
{
    static char *json;
    free(json);
    CHECK_OK(dt_client_status(dt_terrain_client(terrain), &json, &test_error));
    return json;
}

int daemon_ipc_objects(const test_daemon *d)
{
    int count = 0;
    for (int32_t key = d->key; key < d->key + KEYS; key++) {
        count += shmget(key, 0, 0) >= 0 || errno != ENOENT;
        count += semget(key, 0, 0) >= 0 || errno != ENOENT;
    }
    return count;
}

dt_status add_to_square(dt_terrain *terrain, int x, int y, uint32_t side, float offset_m,
                        dt_write *write)
{
    dtdb_patch patch = {DTDB_ELEVATION, DTDB_ADD, {x, y, side, side}, .constant = offset_m};
    dtdb_update update = {.patches = &patch, .patch_count = 1};
    return dt_terrain_write(terrain, &update, write, &test_error);
}

float elevation_at(const dt_terrain *terrain, double x, double y)
{
    float value = NAN;
    CHECK_OK(dtdb_point(dt_terrain_ground(terrain), DTDB_ELEVATION, x, y, &value));
    return value;
}

uint64_t digest_of(const dt_terrain *terrain)
{
    uint64_t digest = 0;
    CHECK_OK(dtdb_digest(dt_terrain_ground(terrain), DTDB_WHOLE_GROUND, &digest, &test_error));
    return digest;
}
