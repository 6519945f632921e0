/* One file of an import: its values and its units. */
#include "dtdb/formats/crs.h"
#include "dtdb/import/import.h"

/* Markers that files often use without saying so. */
static void find_unmarked_voids(const dtdb_import_job *job, const char *path, dtdb_raster *raster)
{
    size_t found = 0;
    float marker = 0;
    for (size_t i = 0, count = dtdb_raster_count(raster); i < count; i++) {
        float z = raster->posts[i];
        if (z <= -9999 &&
            (z == -9999 || z == -32767 || z == -32768 || z == -99999 || z <= -999999)) {
            raster->posts[i] = NAN;
            marker = z;
            found++;
        }
    }
    if (found > 0)
        dt_warn(job->observer, "%s: %.9g is taken to mark a void, though the file does not say so",
                path, marker);
}

static void convert_values(const dtdb_import_job *job, const char *path, dtdb_raster *raster)
{
    const dtdb_import *import = job->import;
    bool heights = import->content == DTDB_HEIGHTS;
    if (heights && strcmp(raster->format, DTDB_NATIVE_NAME) != 0)
        find_unmarked_voids(job, path, raster);

    double scale = import->z_scale != 0 ? import->z_scale : heights ? raster->z_unit_m : 1;
    if (scale == 0) {
        bool feet = fabs(raster->xy_unit_m - DT_FOOT_M) < 1e-5;
        scale = feet ? raster->xy_unit_m : 1;
        if (feet)
            dt_warn(job->observer,
                    "%s: its x and y are in feet, so its heights are taken as feet too "
                    "(`--z-scale 1` takes them as metres)",
                    path);
        else if (raster->axes == DTDB_PIXELS)
            dt_warn(job->observer, "%s: its numbers are taken as metres; --z-scale says otherwise",
                    path);
    }
    bool changes = scale != 1 || import->z_offset != 0;
    for (size_t i = 0, count = dtdb_raster_count(raster); changes && i < count; i++) {
        double value = import->z_offset + scale * raster->posts[i];
        raster->posts[i] = fabs(value) < 1e30 ? (float)value : NAN;
    }
    raster->z_unit_m = 1;
}

static dt_status place_pixels(const dtdb_import_job *job, const char *path, dtdb_raster *raster,
                              dt_error *error)
{
    const dtdb_import *import = job->import;
    if (job->count > 1)
        return dt_fail(error, DT_INVALID,
                       "%s: it gives no position, so it cannot be joined to other files; put a "
                       "world file beside it",
                       path);
    raster->axes = DTDB_MAP;
    if (import->onto) {
        dtdb_raster_stretch(raster, dtdb_raster_extent(import->onto));
    } else if (import->file_spacing_m > 0) {
        raster->spacing_x = raster->spacing_y = import->file_spacing_m;
    } else {
        /* With nothing to resample from, the spacing that is asked for can only be its own. */
        raster->spacing_x = raster->spacing_y = import->spacing_m > 0 ? import->spacing_m : 1;
        if (import->spacing_m == 0)
            dt_warn(job->observer,
                    "%s: it gives no spacing, so its pixels are taken as 1 m apart; --pixel-size "
                    "says otherwise",
                    path);
    }
    return DT_OK;
}

dt_status dtdb_import_load(dtdb_import_job *job, const char *path, dtdb_raster *raster,
                           dt_error *error)
{
    DT_TRY(dtdb_read_file(path, job->import, job->observer, raster, error));
    convert_values(job, path, raster);
    job->voids += dtdb_raster_voids(raster);
    if (raster->axes == DTDB_PIXELS)
        return place_pixels(job, path, raster, error);
    if (job->import->file_spacing_m > 0)
        dt_warn(job->observer, "%s: it has a spacing of its own, so --pixel-size is not used",
                path);

    double unit_m = raster->xy_unit_m;
    if (raster->axes == DTDB_MAP && unit_m != 1) {
        raster->south_west.x *= unit_m;
        raster->south_west.y *= unit_m;
        raster->spacing_x *= unit_m;
        raster->spacing_y *= unit_m;
        raster->epsg = 0; /* that code is of a system in feet */
    }
    raster->xy_unit_m = 1;
    if (raster->axes == DTDB_DEGREES && job->sources->axes == DTDB_DEGREES)
        raster->south_west.x -=
            360 * round((raster->south_west.x - job->sources->south_west.x) / 360);
    return DT_OK;
}
