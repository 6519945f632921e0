#include "tanks.h"

#include "bench.h"
#include "sites.h"

#include "util/bytes.h"
#include "util/hash.h"
#include "util/placement.h"

#define PDU_BYTES (144 + 2 * 16) /* with a turret and a gun */
#define BURST 100

static uint8_t pdus[BENCH_TANKS][PDU_BYTES];
static dt_udp mouth;

static void store_floats(uint8_t *at, dt_vector v, double scale)
{
    const double parts[] = {v.x, v.y, v.z};
    for (size_t i = 0; i < 3; i++)
        dt_store_be32(at + 4 * i, dt_float_bits((float)(parts[i] * scale)));
}

void bench_tanks_make(const dt_frame *terrain)
{
    const dt_udp_options any_port = {.local = {DT_HOST_LOOPBACK, 0}, .broadcast = true};
    if (mouth.local.port == 0)
        bench_must(dt_udp_open(&mouth, &any_port, &bench_error));
    uint64_t random = 1;
    for (int i = 0; i < BENCH_TANKS; i++) {
        double heading = dt_random_between(&random, -180, 180);
        dt_turn way = dt_turn_of(heading * DT_DEGREE);
        dt_motion local = {{0, 0, 20},
                           {9 * way.sin, 9 * way.cos, 0},
                           {way.cos, -way.sin, 0},
                           {heading, 2, -3},
                           {0, 0, 1 / 9.}};
        local.position.x = dt_random_between(&random, 0, 400);
        local.position.y = dt_random_between(&random, 0, 400);
        dt_motion m = dt_frame_motion_to_dis(terrain, &local);
        uint8_t *at = pdus[i];
        memcpy(at, (uint8_t[]){6, 1, 1, 1, [9] = PDU_BYTES, [13] = 7, [15] = 8, [18] = 1, 2, 1, 1},
               22);
        dt_store_be16(at + 16, (uint16_t)(i + 1));
        store_floats(at + 36, m.velocity, 1);
        dt_store_be64(at + 48, dt_double_bits(m.position.x));
        dt_store_be64(at + 56, dt_double_bits(m.position.y));
        dt_store_be64(at + 64, dt_double_bits(m.position.z));
        store_floats(at + 72, (dt_vector){m.angles.heading, m.angles.pitch, m.angles.roll},
                     DT_DEGREE);
        at[88] = DT_RECKON_RVW;
        store_floats(at + 104, m.acceleration, 1);
        store_floats(at + 116, m.angular_velocity, 1);
        dt_store_be32(at + 148, DT_CLASS_TURRET + DT_METRIC_AZIMUTH);
        dt_store_be32(at + 164, DT_CLASS_GUN + DT_METRIC_ELEVATION);
    }
}

void bench_tank_send(dt_address to, int number)
{
    dt_store_be32(pdus[number] + 4, (uint32_t)(dt_clock_ns() / 1676) << 1);
    bench_must(dt_udp_send_by(&mouth, to, pdus[number], PDU_BYTES, DT_NEVER, &bench_error));
}

void bench_tanks_send(dt_entities *entities, int count)
{
    dt_client *client = dt_entities_client(entities);
    dt_address to = {DT_HOST_LOOPBACK_BROADCAST, dt_entities_exercise(entities)->port};
    double heard = bench_status(client, "heard/datagrams");
    for (int sent = 1; sent <= count; sent++) {
        bench_tank_send(to, sent - 1);
        while (sent % BURST == 0 && bench_status(client, "heard/datagrams") < heard + sent)
            dt_clock_sleep(100 * DT_US);
    }
}

void bench_tanks_read(dt_entities *entities, int count)
{
    dt_entity entity;
    bench_must(dt_entities_query(entities, NULL, &bench_error));
    while (dt_entities_query_read(entities, &entity, &bench_error) == DT_OK)
        count--;
    bench_require(count == 0, "the service has too few entities, or too many");
}
