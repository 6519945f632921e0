/* How much explosive a detonation brings to bear on the ground, by two tables of data/. */
#ifndef DT_CRATER_CHARGES_H
#define DT_CRATER_CHARGES_H

#include <dt/crater.h>

/* What the table calls it, or "". */
#define DT_MUNITION_NAME_BYTES 48
const char *dt_munition_name(const dt_charges *charges, dt_dis_type type);

typedef struct dt_coupling {
    double share;    /* of the charge that works on the ground */
    double height_m; /* the most above the ground at which it does; may be infinite */
} dt_coupling;

dt_coupling dt_coupling_of(const dt_charges *charges, uint8_t result);

#endif
