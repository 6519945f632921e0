/* The news ring, in threads on heap memory, where the sanitizers can see it. */
#include "support/check.h"

#include "services/channel/ring.h"
#include "util/hash.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    CAPACITY = 256,
    MESSAGES = 20000
};

static size_t fill(uint8_t message[64], uint32_t number)
{
    size_t size = dt_hash_mix(number) % 64;
    for (size_t i = 0; i < size; i++)
        message[i] = (uint8_t)(number + i);
    return size;
}

static void *write_all(void *ring)
{
    uint8_t message[64];
    for (uint32_t number = 0; number < MESSAGES; number++)
        while (!dt_ring_put(ring, number, message, fill(message, number)))
            dt_clock_sleep(DT_US);
    return NULL;
}

TEST(a_ring_delivers_every_message_whole_and_in_order)
{
    dt_ring_state state = {0};
    dt_ring writer = {&state, malloc(CAPACITY), CAPACITY, 0}, reader = writer;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, write_all, &writer) == 0);
    for (uint32_t number = 0, type; number < MESSAGES; number++) {
        uint8_t got[64], expected[64];
        size_t size = sizeof got;
        while (dt_ring_take(&reader, &type, got, &size) == DT_END)
            dt_clock_sleep(DT_US);
        CHECK(type == number && size == fill(expected, number) && memcmp(got, expected, size) == 0);
    }
    pthread_join(thread, NULL);
    free(reader.bytes);
}

TEST(neither_side_of_a_ring_leaves_its_memory_whatever_the_other_writes)
{
    uint64_t random = test_seed();
    dt_ring_state state = {0};
    dt_ring writer = {&state, calloc(CAPACITY, 1), CAPACITY, 0}, reader = writer;
    size_t damaged = 0;
    for (int i = 0; i < 100000; i++) {
        uint8_t message[64] = {0};
        uint32_t type;
        size_t size = sizeof message;
        state.taken = writer.position - (dt_random(&random) >> dt_random_below(&random, 64));
        CHECK(dt_ring_room(&writer) < CAPACITY);
        dt_ring_put(&writer, 0, message, dt_random_below(&random, sizeof message));
        state.written = reader.position + (dt_random(&random) >> dt_random_below(&random, 64));
        writer.bytes[dt_random_below(&random, CAPACITY)] = (uint8_t)dt_random(&random);
        damaged += dt_ring_take(&reader, &type, message, &size) == DT_DAMAGED;
        CHECK(size <= sizeof message);
    }
    CHECK(damaged > 0);
    free(reader.bytes);
}
