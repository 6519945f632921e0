#include "util/site_identity.h"

#include "util/config.h"
#include "util/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define HEADING "SITE_IDENTITY_" /* and then the format */
#define FORMAT 1

/* The inode alone, since a device's number may change at a reboot. */
uint64_t dt_folder_number(const char *folder)
{
    struct stat found;
    return stat(folder, &found) == 0 ? found.st_ino : 0;
}

static dt_status check_heading(const char *path, dt_error *error)
{
    dt_lines lines;
    if (dt_lines_open(&lines, path, NULL) != DT_OK)
        return DT_OK;
    const char *heading = dt_lines_next(&lines);
    bool is_ours = heading && strncmp(heading, HEADING, strlen(HEADING)) == 0;
    uint32_t format = is_ours ? (uint32_t)strtoul(heading + strlen(HEADING), NULL, 10) : FORMAT;
    dt_lines_close(&lines);
    return dt_format_check(format, FORMAT, error);
}

static dt_status parse_folder(void *number, char *value, dt_error *error)
{
    (void)error;
    *(uint64_t *)number = strtoull(value, NULL, 10);
    return DT_OK;
}

dt_status dt_site_identity_read(const char *site, dt_site_identity *identity, dt_error *error)
{
    *identity = (dt_site_identity){0};
    char path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, site, DT_SITE_IDENTITY_FILE, error));
    if (check_heading(path, error) != DT_OK) {
        dt_error_prefix(error, "%s: cannot use this site: ", path);
        return DT_UNSUPPORTED;
    }
    uint64_t here = dt_folder_number(site), recorded = here;
    const dt_field fields[] = {{"folder", .parse = parse_folder, .context = &recorded},
                               {"siteId", .integer = &identity->dis_site},
                               {"applicationId", .integer = &identity->dis_application},
                               {0}};
    dt_config_read(&(dt_config){path, .fields = fields, .skip_unknown = true}, NULL);
    identity->is_elsewhere = recorded != here;
    return DT_OK;
}

dt_status dt_site_identity_write(const char *site, int dis_site, int dis_application,
                                 dt_error *error)
{
    char path[DT_PATH_BYTES], text[512];
    DT_TRY(dt_path_join(path, site, DT_SITE_IDENTITY_FILE, error));
    snprintf(text, sizeof text,
             HEADING "%d\n# By this dtctl knows a copy of the site, and gives it keys of its own.\n"
                     "# Without this file, the keys stay as they are.\n"
                     "folder %" PRIu64 "\nsiteId %d\napplicationId %d\n",
             FORMAT, dt_folder_number(site), dis_site, dis_application);
    return dt_file_write(path, text, strlen(text), error);
}
