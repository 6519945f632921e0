#include "identity.h"

#include "programs.h"
#include "roster.h"
#include "settings.h"

#include "util/config.h"
#include "util/hash.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/sem.h>
#include <sys/shm.h>

#define LOWEST_KEY 0x10000000 /* far above the report's */
#define KEYS_A_SITE 0x1000
#define KEYS_A_SERVICE 0x500
#define BLOCKS 0x60000

int32_t identity_key(const identity *drawn, const char *service)
{
    return drawn->first_key + (int32_t)(program_named(service) - known_programs) * KEYS_A_SERVICE;
}

static bool is_in_use(const identity *drawn)
{
    for (const program *each = known_programs; each->name && each->is_service; each++) {
        key_t key = identity_key(drawn, each->name);
        if (shmget(key, 0, 0) >= 0 || errno == EACCES || semget(key, 0, 0) >= 0 || errno == EACCES)
            return true;
    }
    return false;
}

identity identity_draw(void)
{
    uint64_t random = dt_random_id();
    identity drawn;
    do {
        drawn.first_key = LOWEST_KEY + (int32_t)dt_random_below(&random, BLOCKS) * KEYS_A_SITE;
    } while (is_in_use(&drawn));
    /* Exercises hand out low numbers, and 65534 and 65535 have meanings of their own. */
    drawn.dis_site = 10000 + (int)dt_random_below(&random, 50000);
    drawn.dis_application = 10000 + (int)dt_random_below(&random, 50000);
    return drawn;
}

dt_status identity_record(const char *site, const identity *drawn, dt_error *error)
{
    return dt_site_identity_write(site, drawn->dis_site, drawn->dis_application, error);
}

bool identity_is_copy(const char *site)
{
    dt_site_identity recorded;
    if (dt_site_identity_read(site, &recorded, NULL) != DT_OK || !recorded.is_elsewhere)
        return false;
    /* What is running in this very folder is its own, even where inodes are not steady. */
    return !roster_pid(site, SUPERVISOR) && !roster_pid(site, known_programs[0].name);
}

static dt_status set_number(const char *path, const char *name, bool is_key, int32_t number,
                            dt_error *error)
{
    char value[DT_NUMBER_BYTES];
    snprintf(value, sizeof value, is_key ? "0x%08" PRIx32 : "%" PRId32, number);
    return settings_set(path, name, value, error);
}

static dt_status renew_dis_identity(const char *site, const identity *drawn, dt_error *error)
{
    char config[DT_PATH_BYTES];
    const program *service = program_named("entityServ");
    DT_TRY(dt_path_join(config, site, service->config, error));
    dt_site_identity was, is = {0};
    DT_TRY(dt_site_identity_read(site, &was, error));
    const dt_field fields[] = {{"siteId", .integer = &is.dis_site},
                               {"applicationId", .integer = &is.dis_application},
                               {0}};
    dt_config_read(&(dt_config){config, service->heading, fields, .skip_unknown = true}, NULL);
    if (was.dis_site != is.dis_site || was.dis_application != is.dis_application)
        return DT_OK;
    DT_TRY(set_number(config, "siteId", false, drawn->dis_site, error));
    return set_number(config, "applicationId", false, drawn->dis_application, error);
}

dt_status identity_renew(const char *site, dt_error *error)
{
    identity drawn = identity_draw();
    for (const program *each = known_programs; each->name && each->is_service; each++) {
        if (!program_suits(each, site))
            continue;
        char path[DT_PATH_BYTES];
        DT_TRY(dt_path_join(path, site, each->config, error));
        int32_t key = identity_key(&drawn, each->name);
        DT_TRY(set_number(path, "controlShmkey", true, key, error));
        DT_TRY(set_number(path, "nextShmkey", true, key + 1, error));
        DT_TRY(set_number(path, "deltaShmkey", true, 1, error));
    }
    DT_TRY(renew_dis_identity(site, &drawn, error));
    return identity_record(site, &drawn, error);
}
