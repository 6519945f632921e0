/* libdtclient: the table of munitions, by which craters are dug and walls breached. */
#ifndef DT_MUNITION_H
#define DT_MUNITION_H

#include <dt/dis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_munition {
    dt_dis_prefix prefix;
    const char *name; /* may be empty; it lasts until the visitor returns */
    double tnt_kg;    /* its charge */
} dt_munition;

/* Reads a table like data/munitions.txt, or a file in the form of ARL's Dynamic Terrain Server.
 * A path that is NULL or empty stands for the built-in table. Calls `visit` with each munition in
 * order; a failure of it counts as a fault of that line. */
dt_status dt_munitions_read(const char *path, const dt_observer *observer,
                            dt_status (*visit)(void *context, const dt_munition *munition,
                                               dt_error *error),
                            void *context, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
