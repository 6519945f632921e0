/* What `dtctl demo` offers to its scenarios: a running site, and ways to show the work. */
#ifndef DTCTL_DEMO_H
#define DTCTL_DEMO_H

#include "site.h"

#include <dt/entity.h>
#include <dt/raster.h>
#include <dt/terrain.h>

#include <sys/types.h>

#define DEMO_WIDTH_M 120
#define DEMO_HEIGHT_M 72

typedef struct demo {
    const struct demo_scenario *scenario;
    const char *terrain_file; /* NULL: the scenario's own landscape */
    const char *out;
    char scratch[DT_PATH_BYTES], site[DT_PATH_BYTES];
    dt_terrain *terrain;
    dt_entities *entities;
    dt_rect view; /* the middle of the terrain, unless the scenario moves it */

    bool stays;
    char address[128]; /* the viewer's, as a line */
    pid_t staying[8];
    size_t staying_count;
} demo;

typedef struct demo_scenario {
    const char *soil;
    dt_status (*landscape)(dtdb_raster *raster, dt_error *error);
    dt_status (*configure)(const demo *d, dt_error *error); /* before the site is up; or NULL */
    dt_status (*play)(const demo *d, dt_error *error);      /* between the two main pictures */
    dt_status (*move_view)(demo *d, dt_error *error);       /* before the first of them; or NULL */
} demo_scenario;

extern const demo_scenario demo_shelling, demo_breach;

/* Hummocks, a stream, and a road that crosses it on a bank; and a gentle pass between hills. */
dt_status demo_valley(dtdb_raster *raster, dt_error *error);
dt_status demo_plain(dtdb_raster *raster, dt_error *error);

/* The view, as --rect takes it. Returns `text`. */
char *demo_view_text(const demo *d, char text[RECT_TEXT_BYTES]);

/* Prints a command, whose words end with NULL. The second then runs it. */
dt_status demo_show(const demo *d, const char *const *words, dt_error *error);
dt_status demo_run(const demo *d, const char *const *words, dt_error *error);

#define DTCTL(d, error, ...) demo_run((d), (const char *[]){"dtctl", __VA_ARGS__, NULL}, (error))

/* Exports the view as a picture, with options of `dtctl export`. `other` may be NULL. */
dt_status demo_draw(const demo *d, const char *name, const char *option, const char *other,
                    dt_error *error);

/* For --stay, in this order: before the scenario; after it, until Ctrl-C; and whatever happened. */
dt_status demo_open_viewer(demo *d, dt_error *error);
dt_status demo_stay(demo *d, dt_error *error);
void demo_leave(demo *d);

#endif
