#include "support/check.h"
#include "util/crew.h"
#include "util/thread.h"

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

static void *fill_a_deep_stack(void *filled_bytes)
{
    volatile uint8_t stack[2 << 20];
    for (size_t i = sizeof stack; i > 0; i--)
        stack[i - 1] = 1;
    *(size_t *)filled_bytes = sizeof stack * stack[0];
    return NULL;
}

TEST(a_thread_has_megabytes_of_stack_under_any_c_library)
{
    pthread_t thread;
    size_t filled_bytes = 0;
    CHECK_OK(dt_thread_start(&thread, fill_a_deep_stack, &filled_bytes, &test_error));
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK_EQ(filled_bytes, 2 << 20);
}
