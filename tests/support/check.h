/* The test harness. Each test runs in a process of its own, in an empty folder of its own, with the
 * programs on its PATH. The first check that fails ends it. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "util/clock.h"
#include "util/error.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The runner supplies these two. */
void test_register(const char *file, const char *name, void (*run)(void));
_Noreturn void test_end_in_failure(void);

_Noreturn void test_fail(const char *file, int line, const char *format, ...) DT_PRINTF(3, 4);

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(__FILE__, #name, name);                                                      \
    }                                                                                              \
    static void name(void)

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

#define CHECK_EQ(actual, expected)                                                                 \
    check_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    check_near(__FILE__, __LINE__, #actual, (actual), (expected), (tolerance))
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, (actual), (expected), true)
#define CHECK_CONTAINS(actual, part) check_text(__FILE__, __LINE__, (actual), (part), false)

/* Hand &test_error to the call, so that a failure shows its message. */
extern dt_error test_error;
#define CHECK_STATUS(call, expected) check_status(__FILE__, __LINE__, #call, (call), (expected))
#define CHECK_OK(call) CHECK_STATUS(call, DT_OK)

/* The call fails with this status, and its message holds these words. */
#define CHECK_REFUSED(call, expected, words)                                                       \
    (CHECK_STATUS(call, expected), CHECK_CONTAINS(test_error.message, words))

/* Tries the condition every few milliseconds, and fails if it does not come true in time. */
#define EVENTUALLY(seconds, condition)                                                             \
    do {                                                                                           \
        int64_t deadline_ = dt_clock_ns() + (int64_t)((seconds)*1e9);                              \
        while (!(condition)) {                                                                     \
            if (dt_clock_ns() > deadline_)                                                         \
                FAIL("not within %g s: %s", (double)(seconds), #condition);                        \
            dt_clock_sleep(5 * DT_MS);                                                             \
        }                                                                                          \
    } while (0)

/* The seed of a property test: 1, or DT_SEED from the environment. A failure prints it. */
uint64_t test_seed(void);

/* Says what the test is at, such as one case of many. A failure prints the last one. */
void test_context(const char *format, ...) DT_PRINTF(1, 2);

void check_text(const char *file, int line, const char *actual, const char *expected, bool whole);

static inline void check_equal(const char *file, int line, const char *what, int64_t actual,
                               int64_t expected)
{
    if (actual != expected)
        test_fail(file, line, "%s is %lld, not %lld", what, (long long)actual, (long long)expected);
}

static inline void check_near(const char *file, int line, const char *what, double actual,
                              double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        test_fail(file, line, "%s is %.12g, not within %g of %.12g", what, actual, tolerance,
                  expected);
}

static inline void check_status(const char *file, int line, const char *what, dt_status actual,
                                dt_status expected)
{
    if (actual != expected)
        test_fail(file, line, "%s gave \"%s\", not \"%s\": %s", what, dt_status_text(actual),
                  dt_status_text(expected), test_error.message);
}

#endif
