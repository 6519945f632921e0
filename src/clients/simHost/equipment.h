/* What a vehicle carries to work the ground with. Each kind is a file of its own, and a row of the
 * table in equipment.c. A vehicle file names one with `equipment`. */
#ifndef SIMHOST_EQUIPMENT_H
#define SIMHOST_EQUIPMENT_H

#include <dt/remote.h>
#include <dt/terrain.h>

#define EQUIPMENT_MAX_PARTS 8
#define EQUIPMENT_MAX_GAUGES 6

/* The vehicle and its portals. The pointers change when a service restarts, so keep none. */
typedef struct carrier {
    const dt_vehicle_spec *spec;
    const dt_vehicle *vehicle; /* as this step has left it */
    const dt_vehicle_controls *controls;
    dt_dis_id id;
    const char *marking;
    double seconds; /* of the simulation, which --time-scale hurries */

    const dt_vehicle_world *world; /* the ground, the water and the soils */
    dt_terrain *terrain;
    dt_entities *entities; /* in the terrain's frame */
    const dt_observer *observer;
} carrier;

typedef struct gauge {
    const char *name, *unit; /* "blade depth", "m" */
    double value;
} gauge;

/* It starts as all zero, and keeps what was last put in it. */
typedef struct equipment_report {
    dt_vehicle_burden burden; /* for the vehicle's next step */
    double most_m_s;          /* that a route should be driven at, for now; 0 for no limit */
    bool busy;                /* the vehicle is held on its brakes, and its route waits */
    const char *doing;        /* for the instruments, such as "launching"; may be NULL */
    /* Set it when an order has come to nothing. The host shows it, ends a route, and clears it. */
    dt_error failure;

    uint32_t capabilities;              /* bits for the entity's */
    dt_part parts[EQUIPMENT_MAX_PARTS]; /* `parent` counts within these */
    uint32_t part_count;
    gauge gauges[EQUIPMENT_MAX_GAUGES];
    uint32_t gauge_count;
} equipment_report;

/* Adds an articulated part, which counts a change if it differs from the last in its place.
 * `parent` is 0 for the hull, and 1 for the first part. */
void equipment_add_part(equipment_report *report, uint16_t parent, uint32_t parameter,
                        double value);

/* DT_GONE and DT_TIMEOUT from `step` or `flush` mean "later": the host waits for the service, and
 * goes on. Any other failure ends simHost. Only `name` and `step` are needed. */
typedef struct equipment_kind {
    const char *name;
    bool has_blade; /* it heeds the blade's controls */

    /* Before the log-on, so that a broken file is found first. See `spec->equipment_path`. */
    dt_status (*open)(const dt_vehicle_spec *spec, const dt_observer *observer, void **self,
                      dt_error *error);
    /* After each step of the vehicle; and once with 0 seconds, when it has been placed. */
    dt_status (*step)(void *self, const carrier *on, double seconds, equipment_report *report,
                      dt_error *error);
    /* Starts on an order, and is `busy` from the next step until it is done; or refuses it. */
    dt_status (*order)(void *self, const carrier *on, dt_order order, dt_error *error);
    /* Each DT_EVENT_OTHER_PDU of the exercise. */
    void (*hear)(void *self, const carrier *on, const dt_event *event);
    /* Writes what it has gathered. It is called before the vehicle's place is published, which is
     * after one step or several; and with `last` before simHost ends. */
    dt_status (*flush)(void *self, const carrier *on, bool last, dt_error *error);
    /* Adds to the line that ends a route, such as "cut 12.1 m3". */
    void (*sum_up)(const void *self, char *text, size_t size);
    void (*close)(void *self);
} equipment_kind;

extern const equipment_kind launcher_equipment;

/* The message lists the kinds that there are. */
dt_status equipment_find(const char *name, const equipment_kind **kind, dt_error *error);

#endif
