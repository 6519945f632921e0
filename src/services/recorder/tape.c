#include "services/recorder/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEP_BYTES ((size_t)256 << 10)

dt_status dt_tape_append(dt_tape *tape, const void *bytes, size_t size, dt_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(tape->fd, (const char *)bytes + done, size - done, (off_t)(tape->end + done));
        if (written < 0 && errno != EINTR)
            return dt_fail_errno(error, "cannot write %s", tape->path);
        done += written > 0 ? (size_t)written : 0;
    }
    tape->end += size;
    return DT_OK;
}

dt_status dt_tape_take(dt_tape *tape, dt_buffer *bytes, dt_error *error)
{
    dt_status status = bytes->failed ? dt_fail_memory(error)
                                     : dt_tape_append(tape, bytes->data, bytes->size, error);
    dt_buffer_clear(bytes);
    return status;
}

dt_status dt_tape_begin(dt_tape *tape, dt_outfile *file, const char *path,
                        const dt_history_header *header, dt_error *error)
{
    *tape = (dt_tape){path, -1};
    DT_TRY(dt_outfile_open(file, path, error));
    tape->fd = fcntl(fileno(file->stream), F_DUPFD_CLOEXEC, 0);
    dt_buffer start = {0};
    dt_history_header_put(&start, header);
    dt_status status = tape->fd < 0 ? dt_fail_errno(error, "cannot write %s", path)
                                    : dt_tape_take(tape, &start, error);
    dt_buffer_free(&start);
    if (status != DT_OK) {
        dt_tape_close(tape);
        dt_outfile_close(file, status, NULL);
    }
    return status;
}

void dt_tape_close(dt_tape *tape)
{
    if (tape->fd >= 0)
        close(tape->fd);
    tape->fd = -1;
}

dt_status dt_tape_check_place(const dt_tape *tape, dt_error *error)
{
    struct stat held, named;
    if (fstat(tape->fd, &held) == 0 && stat(tape->path, &named) == 0 &&
        held.st_ino == named.st_ino && held.st_dev == named.st_dev)
        return DT_OK;
    return dt_fail(error, DT_NOT_FOUND, "%s has been removed or replaced", tape->path);
}

static dt_status write_step(dt_spool *spool, const dt_step_head *head, dt_error *error)
{
    size_t begun = dt_step_begin(&spool->step, head);
    dt_put(&spool->step, spool->pieces.data, spool->pieces.size);
    dt_entry_end(&spool->step, begun);
    spool->step.failed |= spool->pieces.failed;
    dt_buffer_clear(&spool->pieces);
    return dt_tape_take(spool->tape, &spool->step, error);
}

dt_status dt_spool_turn(dt_spool *spool, dt_error *error)
{
    spool->used = true;
    if (spool->pieces.size < STEP_BYTES)
        return DT_OK;
    return write_step(spool, &(dt_step_head){spool->head.time_us, ~spool->head.mark}, error);
}

dt_status dt_spool_end(dt_spool *spool, dt_status status, dt_error *error)
{
    if (!spool->used)
        spool->head.labels.left = 0;
    if (status == DT_OK)
        status = write_step(spool, &spool->head, error);
    dt_buffer_free(&spool->pieces);
    dt_buffer_free(&spool->step);
    return status;
}
