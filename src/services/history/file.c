/* Opening a history, following it as it grows, and saving it. */
#include "services/history/internal.h"

#include "util/config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* So much is mapped past the end, to spare a growing file most new mappings. */
#define ROOM_TO_GROW ((size_t)64 << 20)

dt_status dt_history_malformed(const dt_history *history, size_t at, dt_error *error)
{
    return dt_fail(error, DT_DAMAGED, "%s: what lies at byte %zu is malformed", history->path, at);
}

static size_t place_of(const dt_history *history, const uint8_t *at)
{
    return (size_t)(at - history->bytes);
}

static dt_status take_labels(dt_history *history, dt_step_head head, dt_error *error)
{
    while (head.labels.left > 0) {
        size_t at = place_of(history, head.labels.at);
        dt_label label;
        dt_label_get(&head.labels, &label);
        if (head.labels.failed)
            return dt_history_malformed(history, at, error);
        dt_label_place *grown = dt_array_grow(history->labels, &history->label_capacity,
                                              history->label_count + 1, sizeof *grown);
        if (!grown)
            return dt_fail_memory(error);
        history->labels = grown;
        grown[history->label_count++] = (dt_label_place){head.time_us, at, head.remote};
    }
    return DT_OK;
}

static dt_status take_step(dt_history *history, dt_reader step, dt_error *error)
{
    size_t end_at = place_of(history, step.at) + step.left, count = history->step_count;
    dt_step_head head = dt_step_head_get(&step);
    if (step.failed ||
        head.time_us < (count ? history->steps[count - 1].time_us : history->header.start_us))
        return dt_history_malformed(history, history->sound_end, error);
    dt_step_place *grown =
        dt_array_grow(history->steps, &history->step_capacity, count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    history->steps = grown;
    size_t labels_before = history->label_count;
    dt_status status = take_labels(history, head, error);
    if (status != DT_OK) {
        history->label_count = labels_before;
        return status;
    }
    grown[history->step_count++] =
        (dt_step_place){head.time_us, head.mark, end_at - step.left, end_at};
    if (step.left > 0 || head.labels.left > 0)
        history->end_us = head.time_us;
    history->sound_end = end_at;
    return DT_OK;
}

static dt_status entry_at(const dt_history *history, size_t at, dt_reader *entry)
{
    return dt_entry_open(history->bytes + at, history->size - at, entry);
}

static bool has_sound_entry_after(const dt_history *history, size_t at)
{
    for (dt_reader entry; ++at < history->size;)
        if (entry_at(history, at, &entry) == DT_OK)
            return true;
    return false;
}

static dt_status take_steps(dt_history *history, dt_error *error)
{
    for (;;) {
        dt_reader step;
        dt_status status = entry_at(history, history->sound_end, &step);
        if (status != DT_OK && !history->header.sealed) {
            if (status == DT_END || !has_sound_entry_after(history, history->sound_end))
                return DT_OK; /* rule 3 */
            status = entry_at(history, history->sound_end, &step);
        }
        if (status != DT_OK)
            return dt_fail(error, DT_DAMAGED, "%s is %s at byte %zu; use another copy of it",
                           history->path, status == DT_END ? "cut short" : "damaged",
                           status == DT_END ? history->size : history->sound_end);
        if (step.left == 0)
            return DT_OK;
        DT_TRY(take_step(history, step, error));
    }
}

static void unmap(dt_history *history)
{
    if (history->bytes)
        munmap((void *)history->bytes, history->mapped);
}

static dt_status map(dt_history *history, size_t size, dt_error *error)
{
    if (!history->bytes || size > history->mapped) {
        void *bytes = mmap(NULL, size + ROOM_TO_GROW, PROT_READ, MAP_SHARED, history->fd, 0);
        if (bytes == MAP_FAILED)
            return dt_fail_errno(error, "cannot read %s", history->path);
        if (history->header.terrain.at)
            history->header.terrain.at =
                (uint8_t *)bytes + place_of(history, history->header.terrain.at);
        unmap(history);
        history->bytes = bytes;
        history->mapped = size + ROOM_TO_GROW;
    }
    history->size = size;
    return DT_OK;
}

static dt_status open_header(dt_history *history, dt_error *error)
{
    history->fd = open(history->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat found;
    if (history->fd < 0 || fstat(history->fd, &found) != 0) {
        dt_status status = errno == ENOENT ? DT_NOT_FOUND : DT_SYSTEM;
        dt_error_set_errno(error, "cannot open %s", history->path);
        return status;
    }
    if (!S_ISREG(found.st_mode))
        return dt_fail(error, DT_INVALID, "%s is not a plain file", history->path);
    DT_TRY(map(history, (size_t)found.st_size, error));
    dt_reader file = dt_reader_over(history->bytes, history->size);
    dt_status status = dt_history_header_get(&file, &history->header, error);
    if (status != DT_OK) {
        dt_error_prefix(error, "%s: ", history->path);
        return status;
    }
    history->steps_at = history->sound_end = history->size - file.left;
    history->end_us = history->header.start_us;
    return DT_OK;
}

dt_status dt_history_salvage(const char *path, dt_history **history, dt_error *error)
{
    dt_history *made = calloc(1, sizeof *made);
    *history = NULL;
    if (!made)
        return dt_fail_memory(error);
    made->fd = -1;
    dt_status status = dt_path_join(made->path, "", path, error);
    if (status == DT_OK)
        status = open_header(made, error);
    if (status != DT_OK) {
        dt_history_close(made);
        return status;
    }
    *history = made;
    return take_steps(made, error);
}

static dt_status parse_state_folder(void *folder, char *value, dt_error *error)
{
    return dt_path_join(folder, "", value, error);
}

static dt_status find_in_site(const char *site, char path[DT_PATH_BYTES], dt_error *error)
{
    char settings[DT_PATH_BYTES], name[DT_PATH_BYTES] = "state", folder[DT_PATH_BYTES];
    double limit = 1;
    const dt_field fields[] = {{"stateFolder", .parse = parse_state_folder, .context = name},
                               {"historyBytes", .real = &limit},
                               {0}};
    DT_TRY(dt_path_join(settings, site, "tserv.cfg", error));
    dt_config config = {settings, "TSERV_CONFIG_FILE", fields, .skip_unknown = true};
    dt_status status = dt_config_read(&config, error);
    if (status == DT_NOT_FOUND)
        return dt_fail(error, status, "%s is not a site: it has no tserv.cfg", site);
    DT_TRY(status);
    if (limit == 0 || strcmp(name, "none") == 0)
        return dt_fail(error, DT_NOT_FOUND, "%s keeps no history, since %s has %s", site, settings,
                       limit == 0 ? "historyBytes 0" : "stateFolder none");
    DT_TRY(dt_path_join(folder, site, name, error));
    DT_TRY(dt_path_join(path, folder, DT_HISTORY_FILE, error));
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return dt_fail(error, DT_NOT_FOUND, "%s has no history yet; `dtctl up` begins one", site);
    return DT_OK;
}

dt_status dt_history_open(const char *path, dt_history **history, dt_error *error)
{
    *history = NULL;
    char file[DT_PATH_BYTES];
    struct stat found;
    bool is_site = stat(path, &found) == 0 && S_ISDIR(found.st_mode);
    if (is_site)
        DT_TRY(find_in_site(path, file, error));
    dt_status status = dt_history_salvage(is_site ? file : path, history, error);
    if (status != DT_OK) {
        dt_history_close(*history);
        *history = NULL;
    }
    return status;
}

void dt_history_close(dt_history *history)
{
    if (!history)
        return;
    unmap(history);
    if (history->fd >= 0)
        close(history->fd);
    free(history->steps);
    free(history->labels);
    dt_piece_index_free(&history->index);
    free(history);
}

static dt_status open_again(dt_history *history, dt_error *error)
{
    dt_history *other;
    dt_status status = dt_history_salvage(history->path, &other, error);
    if (status == DT_OK && other) {
        dt_history old = *history;
        *history = *other;
        history->generation = old.generation + 1;
        *other = old;
    }
    dt_history_close(other);
    return status == DT_NOT_FOUND ? DT_OK : status;
}

dt_status dt_history_refresh(dt_history *history, dt_error *error)
{
    struct stat held, named;
    if (fstat(history->fd, &held) != 0)
        return dt_fail_errno(error, "cannot read %s", history->path);
    bool replaced = stat(history->path, &named) == 0 &&
                    (named.st_ino != held.st_ino || named.st_dev != held.st_dev);
    if (replaced || (size_t)held.st_size < history->size)
        return open_again(history, error);
    DT_TRY(map(history, (size_t)held.st_size, error));
    return take_steps(history, error);
}

dt_history_span dt_history_span_now(const dt_history *history)
{
    const dt_history_header *header = &history->header;
    return (dt_history_span){header->start_us, history->end_us, history->label_count,
                             header->folded, header->placement};
}

dt_status dt_history_save(dt_history *history, const char *path, dt_error *error)
{
    uint8_t last[DT_ENTRY_FRAME_BYTES];
    dt_buffer end = dt_buffer_over(last, sizeof last);
    dt_entry_end(&end, dt_entry_begin(&end));
    dt_outfile out;
    DT_TRY(dt_outfile_open(&out, path, error));
    fwrite(history->bytes, 1, DT_SEAL_AT, out.stream);
    fputc(DT_SEALED, out.stream);
    fwrite(history->bytes + DT_SEAL_AT + 1, 1, history->sound_end - DT_SEAL_AT - 1, out.stream);
    fwrite(last, 1, sizeof last, out.stream);
    return dt_outfile_close_durably(&out, DT_OK, error);
}

/* ---- Finding a time ---- */

/* In an array whose elements each begin with a time. */
static size_t count_until(const void *array, size_t count, size_t element_bytes, int64_t time_us)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const int64_t *)((const char *)array + middle * element_bytes) <= time_us)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

size_t dt_history_count_until(const dt_history *history, int64_t time_us)
{
    return count_until(history->labels, history->label_count, sizeof *history->labels, time_us);
}

size_t dt_history_steps_until(const dt_history *history, int64_t time_us)
{
    return count_until(history->steps, history->step_count, sizeof *history->steps, time_us);
}

size_t dt_history_end_of(const dt_history *history, size_t steps)
{
    return steps > 0 ? history->steps[steps - 1].end_at : history->steps_at;
}
