/* dtcigi's generator, from a host's datagram to the answers. */
#include "support/fuzz.h"

#include "clients/dtcigi/generator.h"

#include <dt/raster.h>

#include <stdlib.h>

static scene the_scene;
static generator the_generator;

static uint8_t *add(dt_buffer *datagram, uint8_t kind, uint8_t size, uint8_t flags)
{
    uint8_t *packet = memset(dt_buffer_extend(datagram, size), 0, size);
    packet[0] = kind;
    packet[1] = size;
    packet[3] = 1;
    packet[4] = flags;
    return packet;
}

/* Some 11 m north and east of the terrain's corner, which is at latitude 0, longitude 0. */
static void store_place(uint8_t *at, double height_m)
{
    dt_store_be64(at, dt_double_bits(1e-4));
    dt_store_be64(at + 8, dt_double_bits(1e-4));
    dt_store_be64(at + 16, dt_double_bits(height_m));
}

static void seed_requests(void)
{
    dtdb_raster raster;
    dtdb *ground;
    CHECK_OK(dtdb_raster_create((dt_rect){0, 0, 64, 64}, 9, 9, &raster, &test_error));
    raster.posts[40] = 12;
    raster.placement = dt_placement_origin((dt_lat_lon){0, 0}, raster.south_west);
    CHECK_OK(dtdb_raster_database(&raster, DTDB_BILINEAR, &ground, &test_error));
    dtdb_raster_free(&raster);
    CHECK_OK(scene_set_ground(&the_scene, ground, &test_error));

    dt_buffer datagram = {0};
    uint8_t *control = add(&datagram, 1, 24, 0x31);
    dt_store_be16(control + 2, 0x0300);
    dt_store_be16(control + 6, 0x8000);
    store_place(add(&datagram, 2, 48, 1) + 24, 5);
    store_place(add(&datagram, 24, 32, 2) + 8, 5);
    uint8_t *segment = add(&datagram, 25, 64, 1);
    store_place(segment + 8, 5);
    store_place(segment + 32, -5);
    uint8_t *vector = add(&datagram, 26, 56, 1);
    dt_store_be32(vector + 12, dt_float_bits(-30));
    dt_store_be32(vector + 20, dt_float_bits(100));
    store_place(vector + 24, 5);
    fuzz_seed(datagram.data, datagram.size);
    dt_buffer_free(&datagram);
}

static void check_packets(void *context, const uint8_t *bytes, size_t size)
{
    (void)context;
    size_t at = 0;
    while (at + 2 <= size && bytes[at + 1] >= 8)
        at += bytes[at + 1];
    CHECK_EQ(at, size);
}

static bool try_requests(const uint8_t *bytes, size_t size)
{
    scene_clear(&the_scene);
    the_generator = (generator){.scene = &the_scene, .send = check_packets};
    dt_status status = generator_hear(&the_generator, bytes, size, 0, &test_error);
    for (int frame = 0; frame < 2; frame++)
        generator_send_frame(&the_generator, frame * DT_MS);
    return status == DT_OK && the_generator.tallies[TALLY_ANSWERS] == 3;
}

FUZZ(cigi, seed_requests, try_requests)
