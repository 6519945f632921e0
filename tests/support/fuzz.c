#include "support/fuzz.h"

#include "util/entries.h"
#include "util/file.h"

#include <glob.h>
#include <stdlib.h>

static const fuzz_target *targets[32];
static size_t target_count, seed_count;

void fuzz_register(const fuzz_target *target)
{
    CHECK(target_count < DT_COUNT(targets));
    targets[target_count++] = target;
}

const fuzz_target *fuzz_named(const char *name)
{
    for (size_t i = 0; i < target_count; i++)
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
    FAIL("there is no target named %s", name);
}

/* Each input is in memory of just its size, so that a sanitizer sees any read past it. */
static void try_files(const fuzz_target *target, const char *pattern, bool are_sound)
{
    glob_t found = {0};
    CHECK(glob(pattern, 0, NULL, &found) == 0 || !are_sound);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        test_context("%s", found.gl_pathv[i]);
        dt_buffer file = {0};
        CHECK_OK(dt_file_read(found.gl_pathv[i], SIZE_MAX, &file, &test_error));
        uint8_t *exact = malloc(file.size + !file.size);
        CHECK(exact);
        if (!target->attempt(memcpy(exact, file.data, file.size), file.size) && are_sound)
            FAIL("a seed was refused: %s", test_error.message);
        free(exact);
        dt_buffer_free(&file);
    }
    globfree(&found);
}

void fuzz_replay(const fuzz_target *target)
{
    target->prepare();
    try_files(target, "seeds/*", true);
    char finds[DT_PATH_BYTES];
    snprintf(finds, sizeof finds, "%s/tests/fuzz/finds/%s/*", getenv("DT_SOURCE"), target->name);
    try_files(target, finds, false);
}

void fuzz_seed(const void *bytes, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "seeds/%03zu", seed_count++);
    CHECK_OK(dt_folder_make("seeds", &test_error));
    fuzz_file(path, bytes, size);
}

static void seed_file_after(dt_buffer *seed, const char *path)
{
    CHECK_OK(dt_file_read(path, SIZE_MAX, seed, &test_error));
    fuzz_seed(seed->data, seed->size);
    dt_buffer_free(seed);
}

void fuzz_seed_file(const char *path)
{
    seed_file_after(&(dt_buffer){0}, path);
}

void fuzz_seed_file_of_kind(uint8_t kind, const char *path)
{
    dt_buffer seed = {0};
    dt_put_u8(&seed, kind);
    seed_file_after(&seed, path);
}

void fuzz_seed_of_kind(uint8_t kind, const void *bytes, size_t size)
{
    fuzz_seed_file_of_kind(kind, fuzz_file("seed", bytes, size));
}

const char *fuzz_file(const char *path, const void *bytes, size_t size)
{
    remove(path); /* a file that is overwritten is flushed to the disk, which is slow */
    FILE *file = fopen(path, "wb");
    CHECK(file && (size == 0 || fwrite(bytes, 1, size, file) == size) && fclose(file) == 0);
    return path;
}

void fuzz_seal_entries(uint8_t *bytes, size_t size, size_t first)
{
    dt_buffer file = dt_buffer_over(bytes, size);
    for (size_t at = first + DT_ENTRY_FRAME_BYTES; at <= size;
         at = file.size + DT_ENTRY_FRAME_BYTES) {
        file.size = at + dt_load_be32(bytes + at - DT_ENTRY_FRAME_BYTES);
        if (file.size <= size)
            dt_entry_end(&file, at);
    }
}
