/* The shallow-water model on files, with no service. */
#ifndef DT_FLUID_ALONE_H
#define DT_FLUID_ALONE_H

#include <dt/water.h>

typedef struct dt_water_errand {
    const char *terrain_path, *depth_path;
    const char *out_path, *speed_path; /* the second may be NULL */
    double seconds, manning_n;
    uint32_t threads;
} dt_water_errand;

/* Lets the water run between walls, on the terrain's own posts, and writes what it comes to. */
dt_status dt_water_run_files(const dt_water_errand *errand, const dt_observer *observer,
                             dt_error *error);

/* `fluidDTR --alone`. It is in alone_main.c, which is part of the program and not of the library.
 */
int dt_water_alone_main(int argc, char **argv);

#endif
