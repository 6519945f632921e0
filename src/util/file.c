#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static dt_status join(char *path, const char *folder, size_t length, const char *name,
                      dt_error *error)
{
    if (name[0] == '/')
        length = 0;
    char joined[DT_PATH_BYTES];
    const char *slash = length > 0 && folder[length - 1] != '/' ? "/" : "";
    if (snprintf(joined, sizeof joined, "%.*s%s%s", (int)length, folder, slash, name) >=
        (int)sizeof joined)
        return dt_fail(error, DT_INVALID, "the path of \"%.80s\" is longer than %d bytes", name,
                       DT_PATH_BYTES - 1);
    memcpy(path, joined, strlen(joined) + 1);
    return DT_OK;
}

dt_status dt_path_join(char path[DT_PATH_BYTES], const char *folder, const char *name,
                       dt_error *error)
{
    return join(path, folder, strlen(folder), name, error);
}

dt_status dt_path_beside(char path[DT_PATH_BYTES], const char *file, const char *name,
                         dt_error *error)
{
    const char *slash = strrchr(file, '/');
    return join(path, file, slash ? (size_t)(slash - file) + 1 : 0, name, error);
}

dt_status dt_path_absolute(char path[DT_PATH_BYTES], const char *name, dt_error *error)
{
    char folder[DT_PATH_BYTES] = "";
    if (name[0] != '/' && !getcwd(folder, sizeof folder))
        return dt_fail_errno(error, "cannot tell the current folder");
    return dt_path_join(path, folder, name, error);
}

dt_status dt_folder_make(const char *path, dt_error *error)
{
    char part[DT_PATH_BYTES];
    DT_TRY(dt_path_join(part, "", path, error));
    for (size_t end = 1, length = strlen(part); end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        part[end] = '\0';
        struct stat found;
        if (mkdir(part, 0777) != 0 && (stat(part, &found) != 0 || !S_ISDIR(found.st_mode)))
            return dt_fail_errno(error, "cannot make the folder %s", part);
        part[end] = path[end];
    }
    return DT_OK;
}

static dt_status read_all(int file, const char *path, size_t limit, dt_buffer *contents,
                          dt_error *error)
{
    struct stat found;
    size_t expected = fstat(file, &found) == 0 && S_ISREG(found.st_mode) ? found.st_size : 0;
    for (size_t total = 0;;) {
        if (total > limit || expected > limit)
            return dt_fail(error, DT_FULL, "%s: larger than %zu bytes, the limit for such a file",
                           path, limit);
        if (!dt_buffer_reserve(contents, total == 0 ? expected + 4096 : 2))
            return dt_fail_memory(error);
        uint8_t *end = contents->data + contents->size;
        ssize_t got = read(file, end, contents->capacity - contents->size - 1);
        if (got < 0 && errno != EINTR)
            return dt_fail_errno(error, "cannot read %s", path);
        if (got == 0) {
            *end = '\0';
            return DT_OK;
        }
        if (got > 0) {
            contents->size += (size_t)got;
            total += (size_t)got;
        }
    }
}

dt_status dt_file_read(const char *path, size_t limit, dt_buffer *contents, dt_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        dt_status status = errno == ENOENT ? DT_NOT_FOUND : DT_SYSTEM;
        dt_error_set_errno(error, "cannot open %s", path);
        return status;
    }
    dt_status status = read_all(file, path, limit, contents, error);
    close(file);
    return status;
}

static int open_temporary(dt_outfile *file)
{
    for (unsigned attempt = 0;; attempt++) {
        snprintf(file->temporary, sizeof file->temporary, "%s.%ld-%u.part", file->path,
                 (long)getpid(), attempt);
        int opened = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (opened >= 0 || errno != EEXIST || attempt == 100)
            return opened;
    }
}

dt_status dt_outfile_open(dt_outfile *file, const char *path, dt_error *error)
{
    file->stream = NULL;
    file->temporary[0] = '\0';
    struct stat old;
    bool exists = stat(path, &old) == 0;
    bool in_place = exists && !S_ISREG(old.st_mode);
    /* A symbolic link stays one: it is its target that is replaced. */
    if (!exists || in_place || !realpath(path, file->path))
        DT_TRY(dt_path_join(file->path, "", path, error));

    int opened = in_place ? open(path, O_WRONLY | O_CLOEXEC) : open_temporary(file);
    if (opened < 0)
        return dt_fail_errno(error, "cannot write %s", path);
    if (exists && !in_place)
        fchmod(opened, old.st_mode & 0777);
    file->stream = fdopen(opened, "wb");
    if (!file->stream) {
        close(opened);
        unlink(file->temporary);
        return dt_fail_memory(error);
    }
    return DT_OK;
}

static void sync_folder_of(const char *path)
{
    char name[DT_PATH_BYTES];
    int folder = dt_path_beside(name, path, ".", NULL) == DT_OK ? open(name, O_RDONLY) : -1;
    if (folder >= 0) {
        fsync(folder); /* some file systems cannot, and need not */
        close(folder);
    }
}

static dt_status finish(dt_outfile *file, dt_status status, bool durably, dt_error *error)
{
    bool renamed = file->temporary[0] != '\0';
    if (status == DT_OK && (fflush(file->stream) != 0 || ferror(file->stream) ||
                            (durably && renamed && fsync(fileno(file->stream)) != 0)))
        status = dt_fail_errno(error, "cannot write %s", file->path);
    if (fclose(file->stream) != 0 && status == DT_OK)
        status = dt_fail_errno(error, "cannot write %s", file->path);
    file->stream = NULL;
    if (!renamed)
        return status;

    if (status == DT_OK && rename(file->temporary, file->path) != 0)
        status = dt_fail_errno(error, "cannot write %s", file->path);
    if (status != DT_OK)
        unlink(file->temporary);
    else if (durably)
        sync_folder_of(file->path);
    return status;
}

dt_status dt_outfile_close(dt_outfile *file, dt_status status, dt_error *error)
{
    return finish(file, status, false, error);
}

dt_status dt_outfile_close_durably(dt_outfile *file, dt_status status, dt_error *error)
{
    return finish(file, status, true, error);
}

dt_status dt_file_write(const char *path, const void *bytes, size_t size, dt_error *error)
{
    dt_outfile file;
    DT_TRY(dt_outfile_open(&file, path, error));
    if (size > 0)
        fwrite(bytes, 1, size, file.stream);
    return dt_outfile_close(&file, DT_OK, error);
}
