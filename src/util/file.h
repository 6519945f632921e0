/* Paths, reading a file whole, and writing one so that it appears whole or not at all. */
#ifndef DT_UTIL_FILE_H
#define DT_UTIL_FILE_H

#include "util/bytes.h"

#include <stdio.h>

#define DT_PATH_BYTES 4096

/* `name` within `folder`, unless it is absolute. */
dt_status dt_path_join(char path[DT_PATH_BYTES], const char *folder, const char *name,
                       dt_error *error);

/* `name` in the folder that holds `file`, unless it is absolute. */
dt_status dt_path_beside(char path[DT_PATH_BYTES], const char *file, const char *name,
                         dt_error *error);

dt_status dt_path_absolute(char path[DT_PATH_BYTES], const char *name, dt_error *error);

/* Makes the folder and those above it. It may exist already. */
dt_status dt_folder_make(const char *path, dt_error *error);

/* Appends the file to `contents`, and leaves a terminator after it that `size` does not count.
 * Returns DT_NOT_FOUND if there is none, and DT_FULL if it is larger than `limit` bytes. */
dt_status dt_file_read(const char *path, size_t limit, dt_buffer *contents, dt_error *error);

/* A file being written under a temporary name beside its own. */
typedef struct dt_outfile {
    FILE *stream;
    char path[DT_PATH_BYTES];
    char temporary[DT_PATH_BYTES + 32]; /* empty for a device or pipe, which is written in place */
} dt_outfile;

dt_status dt_outfile_open(dt_outfile *file, const char *path, dt_error *error);

/* Ends the writing. If `status` is DT_OK and every write went through, the file takes its name;
 * otherwise it is removed. Returns the first failure. */
dt_status dt_outfile_close(dt_outfile *file, dt_status status, dt_error *error);

/* The same, and the file and its name are on the disk when it returns. */
dt_status dt_outfile_close_durably(dt_outfile *file, dt_status status, dt_error *error);

dt_status dt_file_write(const char *path, const void *bytes, size_t size, dt_error *error);

#endif
