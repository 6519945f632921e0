/* A file being read. It is read in pieces and never mapped, so that it costs no memory, and cannot
 * kill the program by shrinking meanwhile. */
#include "dtdb/formats/text_grid.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static dt_status look_at(dtdb_source *source, dt_error *error)
{
    struct stat found;
    if (fstat(source->descriptor, &found) != 0)
        return dt_fail_errno(error, "cannot read it");
    if (S_ISDIR(found.st_mode))
        return dt_fail(error, DT_INVALID, "this is a folder; name the files in it");
    if (!S_ISREG(found.st_mode))
        return dt_fail(error, DT_INVALID, "this is a pipe or a device; save it to a file first");
    if (found.st_size == 0)
        return dt_fail(error, DT_DAMAGED, "the file is empty");

    source->size = (uint64_t)found.st_size;
    size_t size = source->size < DTDB_HEAD_BYTES ? source->size : DTDB_HEAD_BYTES;
    DT_TRY(dtdb_source_read(source, 0, source->head, size, error));
    dtdb_text_of_head(source, size);
    return DT_OK;
}

dt_status dtdb_source_open(dtdb_source *source, const char *path, dt_error *error)
{
    static const dtdb_import plain;
    *source = (dtdb_source){.path = path, .import = &plain, .nodata = NAN, .scale = 1};
    source->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source->descriptor < 0) {
        dt_status status = errno == ENOENT ? DT_NOT_FOUND : DT_SYSTEM;
        dt_error_set_errno(error, "cannot open %s", path);
        return status;
    }
    dt_status status = look_at(source, error);
    if (status != DT_OK) {
        dt_error_prefix(error, "%s: ", path);
        dtdb_source_close(source);
    }
    return status;
}

void dtdb_source_close(dtdb_source *source)
{
    close(source->descriptor);
}

dt_status dtdb_source_read(const dtdb_source *source, uint64_t offset, void *bytes, size_t size,
                           dt_error *error)
{
    bool within = offset <= source->size && size <= source->size - offset;
    size_t done = 0;
    while (within && done < size) {
        ssize_t got =
            pread(source->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return dt_fail_errno(error, "cannot read it");
        within = got != 0;
        done += got > 0 ? (size_t)got : 0;
    }
    if (within)
        return DT_OK;
    return dt_fail(error, DT_DAMAGED,
                   "cut short: it has %llu bytes, and needs at least %.0f; fetch it again",
                   (unsigned long long)source->size, (double)offset + (double)size);
}

dt_status dtdb_source_check(const dtdb_source *source, double columns, double rows,
                            double least_bytes_a_post, dt_error *error)
{
    if (!(columns >= 1 && rows >= 1) || columns != floor(columns) || rows != floor(rows))
        return dt_fail(error, DT_DAMAGED,
                       "its header claims %.15g by %.15g posts, which is no grid", columns, rows);
    if (columns * rows * least_bytes_a_post > (double)source->size)
        return dt_fail(error, DT_DAMAGED,
                       "cut short: its header claims %.15g by %.15g posts, more than its %llu "
                       "bytes can hold",
                       columns, rows, (unsigned long long)source->size);
    return dtdb_raster_check_size(columns, rows, error);
}

dt_status dtdb_source_claim(const dtdb_source *source, double columns, double rows,
                            double least_bytes_a_post, dtdb_raster *raster, dt_error *error)
{
    DT_TRY(dtdb_source_check(source, columns, rows, least_bytes_a_post, error));
    return dtdb_raster_allocate(raster, columns, rows, error);
}

void dtdb_source_place(dtdb_source *source, const double transform[6])
{
    memcpy(source->transform, transform, sizeof source->transform);
    source->has_transform = true;
}

void dtdb_source_blame(const dtdb_source *source, dt_error *error)
{
    if (source->line > 0)
        dt_error_prefix(error, "%s:%llu: ", source->path, (unsigned long long)source->line);
    else
        dt_error_prefix(error, "%s: ", source->path);
}

const char *dtdb_quote(char quoted[DTDB_QUOTED_BYTES], const char *path)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789/._-+,";
    const char *quote = path[strspn(path, plain)] ? "'" : "";
    dt_buffer text = dt_buffer_over(quoted, DTDB_QUOTED_BYTES);
    dt_put_format(&text, "%s%s", quote, path[0] == '-' ? "./" : "");
    for (; *path; path++)
        dt_put_format(&text, "%s%c", *path == '\'' ? "'\\'" : "", *path);
    dt_put_format(&text, "%s", quote);
    return text.failed ? "FILE" : quoted;
}

dt_status dtdb_source_refuse(const dtdb_source *source, const char *what, const char *options,
                             dt_error *error)
{
    char quoted[DTDB_QUOTED_BYTES];
    return dt_fail(error, DT_UNSUPPORTED,
                   "cannot read %s; convert it with: gdal_translate %s%s-co COMPRESS=DEFLATE %s "
                   "converted.tif",
                   what, options, *options ? " " : "", dtdb_quote(quoted, source->path));
}

dt_status dtdb_refuse_warped(const dtdb_source *source, const char *what, const char *options,
                             dt_error *error)
{
    char quoted[DTDB_QUOTED_BYTES];
    return dt_fail(
        error, DT_UNSUPPORTED,
        "cannot read %s; convert it with: gdalwarp %s%s-r bilinear -ot Float32 -dstnodata "
        "nan %s converted.tif",
        what, options, *options ? " " : "", dtdb_quote(quoted, source->path));
}

dt_status dtdb_refuse_colours(const dtdb_source *source, bool palette, dt_error *error)
{
    return dtdb_source_refuse(
        source,
        palette
            ? "a colour picture as heights, though it will do for a layer of classes"
            : "a colour picture, which shows terrain but holds no heights, unless one band does",
        palette ? "-expand gray" : "-b 1", error);
}

void dtdb_warn_of_bands(const dtdb_source *source, double bands)
{
    dt_warn(source->observer,
            "%s: it has %g bands, and the first is read; `gdal_translate -b N` picks another",
            source->path, bands);
}
