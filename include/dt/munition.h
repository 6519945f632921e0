/* libdtmodel: the table of munitions, by which craters are dug, walls breached and vehicles harmed.
 * data/munitions.txt is the one that is built in. */
#ifndef DT_MUNITION_H
#define DT_MUNITION_H

#include <dt/entity.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A row. The table owns it, and later releases may add members at the end. */
typedef struct dt_munition {
    dt_dis_prefix prefix;
    const char *name; /* may be empty */
    double tnt_kg;    /* its charge */
} dt_munition;

/* It never changes, so any number of threads may use it. Of the rows that match a type, the one
 * with the longest prefix counts. */
typedef struct dt_munitions dt_munitions;

/* Reads a table like data/munitions.txt, or a file in the form of ARL's Dynamic Terrain Server.
 * A path that is NULL or empty stands for the built-in table. */
dt_status dt_munitions_load(const char *path, const dt_observer *observer, dt_munitions **munitions,
                            dt_error *error);
void dt_munitions_free(dt_munitions *munitions);

/* The kilograms of TNT in what went off: 0 for smoke, practice rounds, small arms and the like.
 * Returns false, and 0, if neither the descriptor nor the table tells. */
bool dt_munitions_charge(const dt_munitions *munitions, const dt_descriptor *descriptor,
                         double *tnt_kg);

/* What the table calls it, or "". It lives as long as the table. */
const char *dt_munitions_name(const dt_munitions *munitions, dt_dis_type type);

/* The rows count from 0, in the order of the file. Returns NULL past the last. */
const dt_munition *dt_munitions_get(const dt_munitions *munitions, size_t index);

#ifdef __cplusplus
}
#endif
#endif
