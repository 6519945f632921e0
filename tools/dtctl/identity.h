/* What sets a site apart from the others on a machine: its IPC keys and its DIS identity. */
#ifndef DTCTL_IDENTITY_H
#define DTCTL_IDENTITY_H

#include "util/error.h"
#include "util/site_identity.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct identity {
    int32_t first_key;
    int dis_site, dis_application;
} identity;

/* At random, under keys that nothing is using. */
identity identity_draw(void);

/* The controlShmkey of one of known_programs. Its nextShmkey is one more, in steps of 1. */
int32_t identity_key(const identity *drawn, const char *service);

dt_status identity_record(const char *site, const identity *drawn, dt_error *error);

/* A site that was moved to another file system counts as one too. */
bool identity_is_copy(const char *site);

/* Gives a copy keys of its own, and a DIS identity too unless its user chose the one it has. */
dt_status identity_renew(const char *site, dt_error *error);

#endif
