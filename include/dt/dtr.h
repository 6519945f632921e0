/* libdtclient: the loop that every DTR runs in. docs/guide/client.md has an example.
 *
 * It logs on, sleeps on all of its services at once, and calls you back. When a service stops, it
 * waits for the service to return, and logs on again. */
#ifndef DT_DTR_H
#define DT_DTR_H

#include <dt/entity.h>
#include <dt/fluid.h>
#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What each callback is handed. The loop owns it, and later releases add members at the end. */
typedef struct dt_dtr {
    void *state;                 /* yours; it starts as the spec's */
    double tick_s;               /* yours too: change it at any time. 0 stops the ticks */
    const dt_observer *observer; /* where warnings go; may be NULL */

    /* `configure` may set it, from a file. A site or a key among the options comes first. */
    int32_t terrain_key;

    /* They last until the next `start`. They are NULL in `configure` and `finish`, and for a
     * service that is unused, or optional and not running. */
    dt_terrain *terrain, *fluid;
    const dtdb *ground, *water;
    dt_entities *entities; /* in the ground's frame */

    double seconds; /* of the exercise, since the DTR began. It never goes back */
    bool frozen;    /* the time stands still, and there are no ticks */
} dt_dtr;

/* How a DTR depends on the Entity or the Fluid Service. It always needs the Terrain Service. */
typedef enum dt_dtr_need {
    DT_DTR_IMPLIED = 0,  /* by the rest of the spec */
    DT_DTR_NEEDED = 1,   /* nothing is called without it */
    DT_DTR_OPTIONAL = 2, /* used whenever it runs */
    DT_DTR_UNUSED = 3
} dt_dtr_need;

/* Only `name` is needed.
 *
 * A failure of `configure` or `start` ends the DTR. A failure of another callback is counted, the
 * observer hears of it, and the DTR goes on. DT_GONE and DT_TIMEOUT are not failures: pass them up,
 * and once the service is back `event` is handed the same event again. So write under its key. */
typedef struct dt_dtr_spec {
    const char *name;
    const char *summary;     /* for --help */
    const char *config_name; /* of its configuration file within a site, such as "crater.cfg" */
    /* Of all the DTRs with this role, at all linked sites, one is called. The others stand by.
     * DT_FLUID_ROLE is claimed at the Fluid Service, which it always needs. */
    const char *role;
    uint32_t events; /* the dt_event_kinds that `event` wants */
    double tick_s;
    void *state;

    dt_dtr_need entities; /* implied: needed with `events`, and otherwise optional, for its time */
    dt_dtr_need fluid;    /* implied: needed with `fluid_hey_you`, and otherwise unused */
    /* The time is the machine's, and never frozen, as it is without the Entity Service. */
    bool ignores_freezes;

    /* Once, before the log-on. `path` is NULL if there is no configuration file. */
    dt_status (*configure)(dt_dtr *dtr, const char *path, dt_error *error);
    /* After each log-on and each takeover. Hey-yous may have been missed until now. */
    dt_status (*start)(dt_dtr *dtr, dt_error *error);
    dt_status (*event)(dt_dtr *dtr, const dt_event *event, dt_error *error);
    dt_status (*hey_you)(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error);
    dt_status (*fluid_hey_you)(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error);
    /* `elapsed_s` is the exercise's time since the last tick: `tick_s`, or more if it is late. */
    dt_status (*tick)(dt_dtr *dtr, double elapsed_s, dt_error *error);
    /* When its role has passed to another, as after a partition. `start` follows if it returns. */
    void (*stand_down)(dt_dtr *dtr);
    /* Once, at the end, even if `configure` failed. */
    void (*finish)(dt_dtr *dtr);
    uint64_t reserved[8];
} dt_dtr_spec;

/* Adds to a counter that `dtctl status` shows. See dt_client_count. */
void dt_dtr_count(dt_dtr *dtr, const char *name, uint64_t amount);

/* A DTR's whole `main`, and so the one function of the libraries that prints, catches signals and
 * may exit. It takes [FILE.cfg], --site, --terrain-key, --entity-key, --fluid-key, --wait, --check,
 * --help and --version, runs until SIGINT or SIGTERM, and returns the exit status. */
int dt_dtr_main(const dt_dtr_spec *spec, int argc, char **argv);

/* All zero reaches the services under the report's keys. */
typedef struct dt_dtr_options {
    const char *site;
    int32_t terrain_key, entity_key, fluid_key;
    const char *config_path; /* NULL: the spec's `config_name`, if the site has such a file */
    int start_wait_ms;       /* for services that are not running yet */
    bool check;              /* configure, and do no more */
    const dt_observer *observer;
    /* Asked each second, and when a signal is caught, with the DTR's state. NULL never stops. */
    bool (*should_stop)(void *state);
    uint64_t reserved[4];
} dt_dtr_options;

/* The loop alone, for a program with a `main` of its own. Returns DT_OK once it is stopped. */
dt_status dt_dtr_run(const dt_dtr_spec *spec, const dt_dtr_options *options, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
