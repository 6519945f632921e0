/* How much of a charge works on the ground, by the detonation's result: data/detonations.txt. */
#ifndef DT_MUNITION_COUPLINGS_H
#define DT_MUNITION_COUPLINGS_H

#include <dt/status.h>

#include <stdint.h>

#define DT_USUAL_TNT_KG 5 /* default_tnt_kg: the charge of a munition that has no row */

typedef struct dt_coupling {
    double share;    /* of the charge */
    double height_m; /* the most above the ground at which it works; may be infinite */
} dt_coupling;

typedef struct dt_couplings {
    dt_coupling by_result[UINT8_MAX + 1]; /* all zero for a result that has no row */
} dt_couplings;

/* A path that is NULL or empty stands for the built-in table. */
dt_status dt_couplings_load(const char *path, const dt_observer *observer, dt_couplings *couplings,
                            dt_error *error);

#endif
