#include "services/replica/disk.h"

#include "util/clock.h"
#include "util/file.h"
#include "util/thread.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYNC_DELAY_NS (500 * DT_MS)

typedef struct folder {
    char path[DT_PATH_BYTES], journal_path[DT_PATH_BYTES];
    int lock_fd;
    off_t journal_bytes; /* in the file, a torn end included */

    /* fsync can take long, so a thread of its own does it, and the lock guards what follows. */
    pthread_t syncer;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int journal_fd;
    int sync_failure; /* an errno; stands until the journal is replaced */
    bool unsynced, closing;
} folder;

static void *sync_journal(void *context)
{
    folder *self = context;
    pthread_mutex_lock(&self->lock);
    while (self->unsynced || !self->closing) {
        if (!self->unsynced) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        int64_t due_ns = dt_clock_ns() + SYNC_DELAY_NS;
        struct timespec due = {due_ns / DT_SECOND, due_ns % DT_SECOND};
        while (!self->closing && pthread_cond_timedwait(&self->changed, &self->lock, &due) == 0)
            continue;
        self->unsynced = false;
        int journal = self->journal_fd >= 0 ? dup(self->journal_fd) : -1;
        if (journal < 0)
            continue;
        pthread_mutex_unlock(&self->lock);
        int failure = fdatasync(journal) == 0 ? 0 : errno;
        close(journal);
        pthread_mutex_lock(&self->lock);
        if (failure)
            self->sync_failure = failure;
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static dt_status read_file(void *context, const char *name, dt_buffer *contents, dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, ((folder *)context)->path, name, error));
    return dt_file_read(path, SIZE_MAX, contents, error);
}

static dt_status replace_file(void *context, const char *name, const void *bytes, size_t size,
                              dt_error *error)
{
    folder *self = context;
    char path[DT_PATH_BYTES], parent[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, self->path, name, error));
    DT_TRY(dt_path_beside(parent, path, "", error));
    DT_TRY(dt_folder_make(parent, error));
    dt_outfile file;
    DT_TRY(dt_outfile_open(&file, path, error));
    if (size > 0)
        fwrite(bytes, 1, size, file.stream);
    DT_TRY(dt_outfile_close_durably(&file, DT_OK, error));

    if (strcmp(name, DT_JOURNAL_FILE) == 0) {
        pthread_mutex_lock(&self->lock);
        if (self->journal_fd >= 0)
            close(self->journal_fd);
        self->journal_fd = -1;
        self->sync_failure = 0;
        pthread_mutex_unlock(&self->lock);
    }
    return DT_OK;
}

static bool write_at(folder *self, off_t offset, const uint8_t *bytes, size_t size)
{
    if (self->journal_fd < 0) {
        self->journal_fd = open(self->journal_path, O_WRONLY | O_CLOEXEC);
        if (self->journal_fd < 0)
            return false;
        self->journal_bytes = lseek(self->journal_fd, 0, SEEK_END);
    }
    if (self->journal_bytes != offset && ftruncate(self->journal_fd, offset) != 0)
        return false;
    self->journal_bytes = offset;
    while (size > 0) {
        ssize_t written = pwrite(self->journal_fd, bytes, size, self->journal_bytes);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        self->journal_bytes += written;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static dt_status append(void *context, size_t offset, const void *bytes, size_t size,
                        dt_error *error)
{
    folder *self = context;
    dt_status status = DT_OK;
    pthread_mutex_lock(&self->lock);
    errno = self->sync_failure;
    if (self->sync_failure || !write_at(self, (off_t)offset, bytes, size)) {
        status = dt_fail_errno(error, "cannot write %s", self->journal_path);
        if (self->sync_failure)
            status = DT_DAMAGED;
        if (self->journal_fd >= 0 && ftruncate(self->journal_fd, (off_t)offset) == 0)
            self->journal_bytes = (off_t)offset;
    } else if (!self->unsynced) {
        self->unsynced = true;
        pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* Files that a killed daemon was in the middle of. */
static void remove_parts(const char *folder_path, const char *inner)
{
    char path[DT_PATH_BYTES];
    DIR *listing = dt_path_join(path, folder_path, inner, NULL) == DT_OK ? opendir(path) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *ending = strrchr(entry->d_name, '.');
        if (ending && strcmp(ending, ".part") == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

static dt_status lock_folder(folder *self, const char *path, dt_error *error)
{
    char lock_path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(self->path, "", path, error));
    DT_TRY(dt_path_join(self->journal_path, path, DT_JOURNAL_FILE, error));
    DT_TRY(dt_path_join(lock_path, path, "daemon.lock", error));
    DT_TRY(dt_folder_make(path, error));
    self->lock_fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (self->lock_fd < 0)
        return dt_fail_errno(error, "cannot write in %s", path);

    /* A daemon that has just died gives up its key a moment before its files. */
    for (int attempt = 0; attempt < 100; attempt++, dt_clock_sleep(10 * DT_MS))
        if (fcntl(self->lock_fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
            return DT_OK;
    close(self->lock_fd);
    return dt_fail(error, DT_CONFLICT,
                   "another daemon keeps its state in %s; give each its own stateFolder", path);
}

dt_status dt_disk_open(dt_disk *disk, const char *path, dt_error *error)
{
    folder *self = calloc(1, sizeof *self);
    if (!self)
        return dt_fail_memory(error);
    dt_status status = lock_folder(self, path, error);
    if (status != DT_OK) {
        free(self);
        return status;
    }
    remove_parts(path, ".");
    remove_parts(path, "archive");

    self->journal_fd = -1;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&self->lock, NULL);
    status = dt_thread_start(&self->syncer, sync_journal, self, error);
    if (status != DT_OK) {
        close(self->lock_fd);
        free(self);
        return status;
    }
    *disk = (dt_disk){self, self->path, read_file, replace_file, append};
    return DT_OK;
}

void dt_disk_close(dt_disk *disk)
{
    folder *self = disk->context;
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->syncer, NULL);

    if (self->journal_fd >= 0)
        close(self->journal_fd);
    close(self->lock_fd);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
    *disk = (dt_disk){0};
}
