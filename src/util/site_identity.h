/* The file by which a copy of a site is known. A copy has its original's IPC keys, and would reach
 * the original's services; this file names the folder that the keys were drawn for. Its heading
 * holds the format of the site's folder as a whole. */
#ifndef DT_UTIL_SITE_IDENTITY_H
#define DT_UTIL_SITE_IDENTITY_H

#include "util/error.h"

#include <stdbool.h>
#include <stdint.h>

#define DT_SITE_IDENTITY_FILE "identity"

typedef struct dt_site_identity {
    bool is_elsewhere;             /* the site has been copied, or moved to another file system */
    int dis_site, dis_application; /* as they were drawn */
} dt_site_identity;

/* A number that a folder keeps when it is renamed, and that a copy lacks; 0 if there is none. */
uint64_t dt_folder_number(const char *folder);

/* A site that was made by hand has no such file, and reads as all zero. Returns DT_UNSUPPORTED for
 * a site of a later release. */
dt_status dt_site_identity_read(const char *site, dt_site_identity *identity, dt_error *error);

/* Ties the site's keys to the folder that it is in now. */
dt_status dt_site_identity_write(const char *site, int dis_site, int dis_application,
                                 dt_error *error);

#endif
