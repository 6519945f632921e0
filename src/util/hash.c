#include "util/hash.h"

#include "util/bytes.h"
#include "util/clock.h"

#include <fcntl.h>
#include <unistd.h>

uint64_t dt_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    hash = dt_hash_add(hash, size);
    for (; size >= 8; size -= 8, at += 8)
        hash = dt_hash_add(hash, dt_load_be64(at));
    if (size > 0) {
        uint8_t last[8] = {0};
        memcpy(last, at, size);
        hash = dt_hash_add(hash, dt_load_be64(last));
    }
    return hash;
}

/* The clocks and the process id stand in where there is no /dev/urandom. */
uint64_t dt_random_id(void)
{
    uint64_t id = 0;
    int source = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (source >= 0) {
        if (read(source, &id, sizeof id) < 0)
            id = 0;
        close(source);
    }
    id = dt_hash_add(id, (uint64_t)dt_clock_wall_ns());
    id = dt_hash_add(id, (uint64_t)dt_clock_ns());
    id = dt_hash_add(id, (uint64_t)getpid());
    return id ? id : 1;
}
