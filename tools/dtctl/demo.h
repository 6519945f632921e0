/* The demo's own ground, and what is fired at it. */
#ifndef DTCTL_DEMO_H
#define DTCTL_DEMO_H

#include <dt/entity.h>
#include <dt/raster.h>

#define DEMO_WIDTH_M 120
#define DEMO_HEIGHT_M 72

/* Hummocks, a stream, and a road that crosses it on a bank. */
dt_status demo_landscape(dtdb_raster *raster, dt_error *error);

typedef struct demo_salvo {
    const char *what, *munition;
    uint8_t result;
    int rounds;
    dt_point from, to; /* the line that the rounds are aimed along, within the demo's ground */
    double scatter_m;
} demo_salvo;

/* Ends with {0}. */
extern const demo_salvo demo_salvos[];

#endif
