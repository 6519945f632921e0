/* What `dtctl init` was asked for, shared by the files that write each part of a site. */
#ifndef DTCTL_INIT_H
#define DTCTL_INIT_H

#include "identity.h"

#include "util/file.h"

#include <dt/raster.h>

#define MAX_TERRAIN_FILES 4096
#define MAX_FILE_LAYERS 32
#define MAX_LINKS 256
#define HOST_BYTES 256

typedef struct endpoint {
    char host[HOST_BYTES];
    int port; /* 0: not given */
} endpoint;

typedef struct file_layer {
    char name[DTDB_NAME_BYTES];
    const char *path;
} file_layer;

typedef struct plan {
    const char *site;

    /* The ground: from files, flat, or another site's. */
    const char *terrain_files[MAX_TERRAIN_FILES];
    size_t terrain_file_count;
    dt_point flat;
    const char *like, *structures;
    dtdb_import import;
    file_layer layers[MAX_FILE_LAYERS];
    size_t layer_count;
    double detail_m, fluid_spacing_m, geoid_offset_m;
    int soil_number, max_tiles;

    identity drawn, chosen; /* they differ by --dis-id */
    endpoint dis;
    const char *interface;
    int exercise;
    const char *dis_out; /* objectDTR's `output`; NULL if it was not given */

    const char *mode;
    endpoint listen, links[MAX_LINKS];
    size_t link_count;

    /* Of the ground, once it is written. */
    dt_rect extent;
    dt_placement placement;

    dt_buffer written; /* the paths made so far, each with its terminator, to undo a failure */
} plan;

/* Fills in the plan, over its defaults. A wrong call ends the program. */
void init_read_options(plan *p, int argc, char **argv);

/* The path of a new file within the site, noted in `written`. Refuses one that exists. */
dt_status init_claim(plan *p, const char *name, char path[DT_PATH_BYTES], dt_error *error);

/* Writes a new file, and frees `text`. */
dt_status init_write(plan *p, const char *name, dt_buffer *text, dt_error *error);

/* dtdb.cfg, and the files that it names. */
dt_status init_write_ground(plan *p, dt_error *error);

/* The services' and the DTRs' configuration files, and their tables. */
dt_status init_write_configs(plan *p, dt_error *error);

/* Makes the new file `name` a copy of the file at `from`. */
dt_status init_copy_from(plan *p, const char *from, const char *name, dt_error *error);

/* Copies one of the files of the site `like`. */
dt_status init_copy(plan *p, const char *name, dt_error *error);

#endif
