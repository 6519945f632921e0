/* Targets for `make fuzz`. Each stands beside the tests of its parser, and is a test as well: that
 * tries its seeds, and each input in tests/fuzz/finds/NAME that once broke it. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "support/check.h"

typedef struct fuzz_target {
    const char *name;
    void (*prepare)(void); /* runs once, in an empty folder, and gives the seeds */
    /* Fails a check if the input does harm. Returns whether the parser accepted it. */
    bool (*attempt)(const uint8_t *bytes, size_t size);
} fuzz_target;

#define FUZZ(name, prepare, attempt)                                                               \
    static const fuzz_target target_##name = {#name, prepare, attempt};                            \
    __attribute__((constructor)) static void register_target_##name(void)                          \
    {                                                                                              \
        fuzz_register(&target_##name);                                                             \
    }                                                                                              \
    TEST(the_fuzzer_of_##name##_accepts_its_seeds_and_outlives_its_finds)                          \
    {                                                                                              \
        fuzz_replay(&target_##name);                                                               \
    }

void fuzz_register(const fuzz_target *target);
const fuzz_target *fuzz_named(const char *name);
void fuzz_replay(const fuzz_target *target);

/* Each puts a sound input in the folder `seeds`. */
void fuzz_seed(const void *bytes, size_t size);
void fuzz_seed_file(const char *path);

/* The same, after a byte by which the target tells one kind of input from another. */
void fuzz_seed_of_kind(uint8_t kind, const void *bytes, size_t size);
void fuzz_seed_file_of_kind(uint8_t kind, const char *path);

/* Writes an input for a parser that reads files. Returns `path`. */
const char *fuzz_file(const char *path, const void *bytes, size_t size);

/* Makes right the checksums of the entries from `first` on, so that what is behind them is tried.
 */
void fuzz_seal_entries(uint8_t *bytes, size_t size, size_t first);

#endif
