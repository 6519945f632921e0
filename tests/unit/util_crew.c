#include "support/check.h"
#include "util/crew.h"

enum {
    MOST_ITEMS = 70
};

typedef struct tally {
    uint32_t size;
    size_t times[MOST_ITEMS];
} tally;

static void count_item(void *context, size_t item, uint32_t thread)
{
    tally *self = context;
    CHECK(thread < self->size);
    self->times[item]++;
}

TEST(a_crew_does_each_item_of_each_loop_once)
{
    for (uint32_t size = 1; size <= 7; size += 2) {
        dt_crew *crew;
        tally done = {.size = size};
        CHECK_OK(dt_crew_create(size, &crew, &test_error));
        for (size_t count = 0; count <= MOST_ITEMS; count++) {
            dt_crew_run(crew, count, count_item, &done);
            for (size_t item = 0; item < MOST_ITEMS; item++)
                CHECK_EQ(done.times[item], item < count ? count - item : 0);
        }
        dt_crew_free(crew);
    }
}
