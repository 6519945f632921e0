#include "support/mutation.h"

#include "util/file.h"
#include "util/hash.h"

#include <stdlib.h>

static size_t mutate(uint8_t *bytes, size_t size, uint64_t *random)
{
    static const char telling[] = "0123456789-e.,[]{}\" \n\xFF\x7F\x80";
    for (uint32_t left = 1 + dt_random_below(random, 3); left > 0; left--) {
        size_t at = dt_random_below(random, (uint32_t)size),
               from = dt_random_below(random, (uint32_t)size);
        switch (dt_random_below(random, 8)) {
        case 0:
            return at;
        case 1:
            memmove(bytes + at, bytes + from, (size - (at > from ? at : from)) % 24);
            break;
        case 2:
        case 3:
            bytes[at] ^= (uint8_t)(1U << dt_random_below(random, 8));
            break;
        default:
            bytes[at] = (uint8_t)telling[dt_random_below(random, sizeof telling)];
        }
    }
    return size;
}

void mutate_and_read(const char *path, int rounds, dt_status (*read)(const char *path))
{
    CHECK_OK(read(path));
    dt_buffer whole = {0};
    CHECK_OK(dt_file_read(path, SIZE_MAX, &whole, &test_error));
    uint8_t *copy = malloc(whole.size);
    CHECK(copy);
    uint64_t random = test_seed();
    int refused = 0;
    for (int round = 0; round < rounds; round++) {
        test_context("%s, round %d", path, round);
        memcpy(copy, whole.data, whole.size);
        size_t size = mutate(copy, whole.size, &random);
        remove("mutant"); /* a file system may flush one that is replaced */
        CHECK_OK(dt_file_write("mutant", copy, size, &test_error));
        test_error.message[0] = '\0';
        if (read("mutant") != DT_OK) {
            CHECK_CONTAINS(test_error.message, "mutant");
            refused++;
        }
    }
    CHECK(refused > rounds / 20);
    free(copy);
    dt_buffer_free(&whole);
}
