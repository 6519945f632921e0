#include "sim/fake_disk.h"

#include "util/hash.h"
#include "util/text.h"

#include <stdlib.h>

static dt_buffer *file_named(fake_disk *disk, const char *name, bool create)
{
    for (size_t i = 0; i < disk->file_count; i++)
        if (strcmp(disk->files[i].name, name) == 0)
            return &disk->files[i].contents;
    if (!create)
        return NULL;
    if (disk->file_count == DT_COUNT(disk->files))
        abort();
    fake_file *file = &disk->files[disk->file_count++];
    dt_text_copy(file->name, sizeof file->name, name);
    return &file->contents;
}

dt_buffer *fake_disk_file(fake_disk *disk, const char *start)
{
    for (size_t i = 0; i < disk->file_count; i++)
        if (strncmp(disk->files[i].name, start, strlen(start)) == 0)
            return &disk->files[i].contents;
    return NULL;
}

static dt_status read_file(void *context, const char *name, dt_buffer *contents, dt_error *error)
{
    const dt_buffer *file = file_named(context, name, false);
    if (!file)
        return dt_fail(error, DT_NOT_FOUND, "no %s", name);
    dt_put(contents, file->data, file->size);
    return DT_OK;
}

static dt_status may_write(const fake_disk *disk, dt_error *error)
{
    if (disk->crashed)
        return dt_fail(error, DT_GONE, "the process is dead");
    return disk->full ? dt_fail(error, DT_SYSTEM, "No space left on device") : DT_OK;
}

static bool crashes_now(fake_disk *disk)
{
    return disk->crashed = disk->writes_to_crash > 0 && --disk->writes_to_crash == 0;
}

static dt_status replace(void *context, const char *name, const void *bytes, size_t size,
                         dt_error *error)
{
    fake_disk *disk = context;
    DT_TRY(may_write(disk, error));
    if (!crashes_now(disk) || dt_random_below(disk->random, 2)) {
        dt_buffer *file = file_named(disk, name, true);
        dt_buffer_clear(file);
        dt_put(file, bytes, size);
        if (strcmp(name, DT_JOURNAL_FILE) == 0) {
            disk->synced_bytes = size;
            disk->sync_failed = false;
        }
    }
    return may_write(disk, error);
}

static dt_status append(void *context, size_t offset, const void *bytes, size_t size,
                        dt_error *error)
{
    fake_disk *disk = context;
    DT_TRY(may_write(disk, error));
    if (disk->sync_failed)
        return dt_fail(error, DT_DAMAGED, "Input/output error");
    if (disk->forgetful)
        return DT_OK;
    dt_buffer *journal = file_named(disk, DT_JOURNAL_FILE, false);
    if (!journal || offset > journal->size)
        abort();
    journal->size = offset;
    dt_put(journal, bytes, crashes_now(disk) ? dt_random_below(disk->random, size + 1) : size);
    return may_write(disk, error);
}

void fake_disk_init(fake_disk *disk, uint64_t *random)
{
    *disk = (fake_disk){.ops = {disk, "state", read_file, replace, append}, .random = random};
}

void fake_disk_free(fake_disk *disk)
{
    while (disk->file_count > 0)
        dt_buffer_free(&disk->files[--disk->file_count].contents);
}

void fake_disk_cut_power(fake_disk *disk)
{
    dt_buffer *journal = file_named(disk, DT_JOURNAL_FILE, false);
    if (journal && journal->size > disk->synced_bytes)
        journal->size -= dt_random_below(disk->random, journal->size - disk->synced_bytes + 1);
}
