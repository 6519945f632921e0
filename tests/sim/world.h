/* Many sites in one process: the real replicas on a fake clock, network and disks.
 * Everything follows from the seed. It aborts if a site that should start does not. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include "services/replica/replica.h"
#include "sim/fake_disk.h"
#include "util/clock.h"

typedef enum sim_arrangement {
    SIM_MESH,      /* distributed, each linked to all */
    SIM_BROADCAST, /* distributed, on one broadcast link */
    SIM_CHAIN,     /* distributed, each linked to its neighbours alone */
    SIM_STAR,      /* site 0 is the server of the rest */
    SIM_GROUPS,    /* the first few are servers, linked to each other, and share out the rest */
    SIM_RELAYS,    /* site 0 is the server, the next few are relays, and they share out the rest */
    SIM_ARRANGEMENTS
} sim_arrangement;

extern const char *const sim_arrangement_names[];

typedef struct sim_world sim_world;

typedef struct sim_site {
    sim_world *world;
    dt_address address;
    dtdb_spec spec;
    dt_link links[DT_MAX_LINKS];
    dt_replica_options options;
    fake_disk disk;

    dtdb *db;
    dt_replica *replica; /* NULL while it is down */
    int64_t clock_error_ns;
    int side; /* of a partition: only sites on one side hear each other */
    bool holds_role;
    uint64_t bytes_sent, datagrams_sent;
    char last_note[1024];
} sim_site;

typedef struct sim_datagram sim_datagram;

struct sim_world {
    uint64_t random;
    int64_t now_ns;
    sim_site *sites;
    size_t site_count;

    double loss, duplicates, damage; /* chances, for each datagram */
    int64_t least_delay_ns, most_delay_ns;

    /* Hears the outcome of each forwarded update; may be NULL. */
    void (*answered)(void *asker, dt_status status, bool repeated);

    sim_datagram **in_flight; /* a heap, by time of arrival */
    size_t in_flight_count, in_flight_capacity;
};

/* The sites are down until they are started, so that their options can be changed. */
sim_world *sim_create(uint64_t seed, size_t site_count, sim_arrangement arrangement,
                      const dtdb_spec *spec);
void sim_free(sim_world *world);

dt_status sim_try_start(sim_site *site, dt_error *error);
void sim_start(sim_site *site);
void sim_start_all(sim_world *world);

/* As kill -9 does. */
void sim_kill(sim_site *site);

dt_moment sim_moment(const sim_site *site);

void sim_run(sim_world *world, int64_t duration_ns);

/* Whether the sites that are up hold the same items in the same epoch. */
bool sim_in_step(const sim_world *world);

/* Runs until they do, and returns how long that took; or -1 after `limit_ns`. */
int64_t sim_settle(sim_world *world, int64_t limit_ns);

/* The site's status, as JSON. It lasts until the next call. */
const char *sim_status(sim_site *site);

#endif
