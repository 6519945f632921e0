/* Slumping a terrain file, with no service. */
#ifndef DT_SOIL_ALONE_H
#define DT_SOIL_ALONE_H

#include <dt/soil.h>

/* Takes all of the ground in `from` as loose, and writes it at rest. */
dt_status dt_slump_file(const char *from, const char *to, const dt_soil *soil,
                        const dt_observer *observer, dt_error *error);

/* `soilDTR --alone`. It is in alone_main.c, which is part of the program and not of the library. */
int dt_slump_alone_main(int argc, char **argv);

#endif
