#include "sim/world.h"

#include "services/replica/internal.h"
#include "util/hash.h"
#include "util/text.h"

#include <stdlib.h>

#define PORT 4000
#define WALL_START_NS (INT64_C(1800000000) * DT_SECOND)

const char *const sim_arrangement_names[] = {"mesh",           "broadcast",     "chain",
                                             "central server", "group servers", "relays"};

struct sim_datagram {
    int64_t arrives_ns;
    sim_site *from, *to;
    size_t size;
    uint8_t bytes[];
};

static void *must(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static bool chance(sim_world *world, double of)
{
    return of > 0 && dt_random_between(&world->random, 0, 1) < of;
}

/* ---- The network ---- */

static void heap_push(sim_world *world, sim_datagram *datagram)
{
    world->in_flight = must(dt_array_grow(world->in_flight, &world->in_flight_capacity,
                                          world->in_flight_count + 1, sizeof(void *)));
    size_t at = world->in_flight_count++;
    for (; at > 0 && world->in_flight[(at - 1) / 2]->arrives_ns > datagram->arrives_ns;
         at = (at - 1) / 2)
        world->in_flight[at] = world->in_flight[(at - 1) / 2];
    world->in_flight[at] = datagram;
}

static sim_datagram *heap_pop(sim_world *world)
{
    sim_datagram **heap = world->in_flight, *first = heap[0],
                 *last = heap[--world->in_flight_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < world->in_flight_count; at = child) {
        child += child + 1 < world->in_flight_count &&
                 heap[child + 1]->arrives_ns < heap[child]->arrives_ns;
        if (heap[child]->arrives_ns >= last->arrives_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void carry(sim_site *from, sim_site *to, const uint8_t *bytes, size_t size)
{
    sim_world *world = from->world;
    int copies = from->side != to->side || chance(world, world->loss) ? 0
                 : chance(world, world->duplicates)                   ? 2
                                                                      : 1;
    for (; copies > 0; copies--) {
        sim_datagram *datagram = must(malloc(sizeof *datagram + size));
        double delay_ns = dt_random_between(&world->random, (double)world->least_delay_ns,
                                            (double)world->most_delay_ns);
        /* The last term keeps the order of what is sent at one instant with no jitter. */
        int64_t arrives_ns = world->now_ns + (int64_t)delay_ns + (int64_t)world->in_flight_count;
        *datagram = (sim_datagram){arrives_ns, from, to, size};
        memcpy(datagram->bytes, bytes, size);
        if (chance(world, world->damage))
            datagram->bytes[dt_random_below(&world->random, size)] ^= 0x10;
        heap_push(world, datagram);
    }
}

static void send_datagram(void *context, dt_address to, const uint8_t *bytes, size_t size)
{
    sim_site *from = context;
    sim_world *world = from->world;
    if (size > DT_WIRE_MAX_BYTES)
        abort();
    if (from->disk.crashed)
        return;
    from->bytes_sent += size;
    from->datagrams_sent++;
    size_t index = to.host - DT_HOST_LOOPBACK;
    if (index < world->site_count)
        carry(from, &world->sites[index], bytes, size);
    for (size_t i = 0; to.host == DT_HOST_LOOPBACK_BROADCAST && i < world->site_count; i++)
        carry(from, &world->sites[i], bytes, size);
}

/* ---- The sites ---- */

static void answered(void *context, void *asker, dt_status status, bool repeated,
                     const dt_error *error)
{
    (void)error;
    const sim_site *site = context;
    if (site->world->answered && !site->disk.crashed)
        site->world->answered(asker, status, repeated);
}

static void role_changed(void *site, const char *role, bool held)
{
    (void)role;
    ((sim_site *)site)->holds_role = held;
}

static void note(void *context, const char *message)
{
    sim_site *site = context;
    dt_text_copy(site->last_note, sizeof site->last_note, message);
}

static void link_both(sim_site *a, sim_site *b)
{
    a->links[a->options.link_count++] = (dt_link){.address = b->address};
    b->links[b->options.link_count++] = (dt_link){.address = a->address};
}

/* Each site links to those before it, so that its first link leads up. */
static void arrange(sim_world *world, size_t index, sim_arrangement arrangement)
{
    sim_site *sites = world->sites, *site = &sites[index];
    size_t few = 1;
    while ((few + 1) * (few + 1) <= world->site_count)
        few++;
    bool meshed = arrangement == SIM_MESH || (arrangement == SIM_GROUPS && index < few);
    for (size_t i = 0; meshed && i < index; i++)
        link_both(site, &sites[i]);

    if (arrangement == SIM_BROADCAST) {
        site->links[site->options.link_count++] =
            (dt_link){{DT_HOST_LOOPBACK_BROADCAST, PORT}, true, 0xFF000000};
    } else if (arrangement == SIM_CHAIN && index > 0) {
        link_both(site, &sites[index - 1]);
    } else if (arrangement >= SIM_STAR && (index == 0 || meshed)) {
        site->options.mode = DT_SERVER;
    } else if (arrangement >= SIM_STAR) {
        bool relay = arrangement == SIM_RELAYS && index <= few;
        site->options.mode = relay ? DT_RELAY : DT_CLIENT;
        size_t up =
            arrangement == SIM_STAR || relay ? 0 : index % few + (arrangement == SIM_RELAYS);
        link_both(site, &sites[up]);
    }
}

sim_world *sim_create(uint64_t seed, size_t site_count, sim_arrangement arrangement,
                      const dtdb_spec *spec)
{
    sim_world *world = must(calloc(1, sizeof *world));
    world->random = dt_hash_mix(seed);
    world->now_ns = (3590 + dt_random_below(&world->random, 20)) * DT_SECOND; /* stamps wrap */
    world->sites = must(calloc(site_count, sizeof *world->sites));
    world->site_count = site_count;
    world->least_delay_ns = world->most_delay_ns = 250 * DT_US;
    for (size_t i = 0; i < site_count; i++) {
        sim_site *site = &world->sites[i];
        site->world = world;
        site->address = (dt_address){DT_HOST_LOOPBACK + (uint32_t)i, PORT};
        site->spec = *spec;
        fake_disk_init(&site->disk, &world->random);
        site->options = dt_replica_options_default();
        site->options.links = site->links;
        site->options.disk = &site->disk.ops;
        site->options.host = (dt_replica_host){.context = site,
                                               .send = send_datagram,
                                               .answered = answered,
                                               .role_changed = role_changed,
                                               .note = note};
        arrange(world, i, arrangement);
    }
    return world;
}

void sim_free(sim_world *world)
{
    for (size_t i = 0; i < world->site_count; i++) {
        sim_kill(&world->sites[i]);
        fake_disk_free(&world->sites[i].disk);
    }
    for (size_t i = 0; i < world->in_flight_count; i++)
        free(world->in_flight[i]);
    free(world->in_flight);
    free(world->sites);
    free(world);
}

dt_moment sim_moment(const sim_site *site)
{
    int64_t now_ns = site->world->now_ns;
    return (dt_moment){now_ns, WALL_START_NS + now_ns + site->clock_error_ns};
}

dt_status sim_try_start(sim_site *site, dt_error *error)
{
    site->last_note[0] = '\0';
    DT_TRY(dtdb_create(&site->spec, NULL, 0, &site->db, error));
    site->options.db = site->db;
    site->options.writer = dt_random(&site->world->random) | 1;
    dt_status status = dt_replica_open(&site->options, sim_moment(site), &site->replica, error);
    if (status != DT_OK)
        sim_kill(site);
    return status;
}

void sim_start(sim_site *site)
{
    dt_error error;
    if (!site->replica && sim_try_start(site, &error) != DT_OK) {
        fprintf(stderr, "a site did not start: %s\n", error.message);
        abort();
    }
}

void sim_start_all(sim_world *world)
{
    for (size_t i = 0; i < world->site_count; i++)
        sim_start(&world->sites[i]);
}

void sim_kill(sim_site *site)
{
    dt_replica_close(site->replica);
    dtdb_close(site->db);
    site->replica = NULL;
    site->db = NULL;
    site->holds_role = site->disk.crashed = false;
    site->disk.writes_to_crash = 0;
}

/* Also buries the sites that died in a write. */
static sim_site *first_due(sim_world *world, int64_t *due_ns)
{
    sim_site *first = NULL;
    for (sim_site *site = world->sites; site < world->sites + world->site_count; site++) {
        if (site->disk.crashed)
            sim_kill(site);
        if (site->replica && site->replica->due_ns < *due_ns) {
            *due_ns = site->replica->due_ns;
            first = site;
        }
    }
    return first;
}

void sim_run(sim_world *world, int64_t duration_ns)
{
    for (int64_t end_ns = world->now_ns + duration_ns;;) {
        int64_t next_ns = end_ns;
        if (world->in_flight_count > 0)
            next_ns = dt_earlier(next_ns, world->in_flight[0]->arrives_ns);
        sim_site *due = first_due(world, &next_ns);
        if (next_ns > world->now_ns)
            world->now_ns = next_ns;

        if (due) {
            dt_replica_tick(due->replica, sim_moment(due));
        } else if (next_ns < end_ns) {
            sim_datagram *datagram = heap_pop(world);
            if (datagram->to->replica)
                dt_replica_receive(datagram->to->replica, sim_moment(datagram->to),
                                   datagram->from->address, datagram->bytes, datagram->size);
            free(datagram);
        } else {
            return;
        }
    }
}

bool sim_in_step(const sim_world *world)
{
    const dt_replica *first = NULL;
    for (size_t i = 0; i < world->site_count; i++) {
        const dt_replica *replica = world->sites[i].replica;
        if (!replica)
            continue;
        first = first ? first : replica;
        if (replica->forwarding.count > 0 ||
            dt_replica_tally(replica).sum != dt_replica_tally(first).sum ||
            dt_epoch_compare(replica->journal.epoch, first->journal.epoch) != 0)
            return false;
    }
    return true;
}

int64_t sim_settle(sim_world *world, int64_t limit_ns)
{
    for (int64_t taken_ns = 0; taken_ns <= limit_ns; taken_ns += 5 * DT_MS) {
        if (sim_in_step(world))
            return taken_ns;
        sim_run(world, 5 * DT_MS);
    }
    return -1;
}

const char *sim_status(sim_site *site)
{
    static dt_json_writer json;
    dt_buffer_clear(&json.text);
    json.needs_comma = false;
    dt_json_begin_object(&json, NULL);
    dt_replica_status(site->replica, sim_moment(site), &json);
    dt_json_end_object(&json);
    return must(json.text.data);
}
