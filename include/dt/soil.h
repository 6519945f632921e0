/* libdtmodel: the classes of soil, by the Unified Soil Classification System (USCS).
 * The `soil` layer holds a class's number. data/soils.txt lists them. */
#ifndef DT_SOIL_H
#define DT_SOIL_H

#include <dt/status.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_SOIL_MAX_NUMBER 255 /* a class is one byte, and counts from 1 */

typedef struct dt_soil {
    int number;
    char name[16];   /* such as "CL" */
    double crater_k; /* a crater's diameter in metres, for 1 kg of TNT */
    /* Bekker's p = (kc / b + kphi) z^n, in kilonewtons and metres. With kphi 0 nothing sinks. */
    double bekker_n, bekker_kc, bekker_kphi;
    double packs;  /* the share of a rut that is compacted, and not pushed aside; above 0 */
    double passes; /* N passes make a rut N^(1 / passes) times as deep as one */
    double cohesion_kpa, friction_deg, weight_kn_m3; /* of a bank that has not been loosened */
    double repose_deg;                               /* of loose soil */
    double conductivity_w_m_k, heat_capacity_mj_m3_k;
    double manning_n, infiltration_mm_h;
    double cone_psi; /* its strength under a vehicle: the rating cone index */
    uint64_t reserved[4];
} dt_soil;

/* A table of classes. It never changes, so any number of threads may use it. The classes that it
 * gives out live as long as it does. */
typedef struct dt_soils dt_soils;

/* The built-in classes, changed and added to by the table at `path`, which may be NULL. */
dt_status dt_soils_load(const char *path, const dt_observer *observer, dt_soils **soils,
                        dt_error *error);
void dt_soils_free(dt_soils *soils);

/* The class that a value of the `soil` layer stands for. 0, and any value that is no class's
 * number, give the default class, SM. */
const dt_soil *dt_soils_get(const dt_soils *soils, float value);

/* Finds a class by name, in any letter case. The message lists the names that there are. */
dt_status dt_soils_find(const dt_soils *soils, const char *name, const dt_soil **soil,
                        dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
