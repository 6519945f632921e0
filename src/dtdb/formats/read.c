/* Reading a file as it stands: which format it is, and what is the same for all of them. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/sidecars.h"
#include "dtdb/mesh/mesh.h"

#include <math.h>
#include <strings.h>

/* Those with a signature come first, then text, then those that only their names give away. */
static const struct format {
    const char *name;
    dtdb_recogniser *recognise;
    dtdb_reader *read;
    bool stands_alone; /* nothing beside it counts */
} formats[] = {
    {"OpenFlight", dtdb_is_openflight, dtdb_read_openflight, false},
    {"glTF", dtdb_is_gltf, dtdb_read_gltf, true},
    {"OBJ", dtdb_is_obj, dtdb_read_obj, false},
    {DTDB_NATIVE_NAME, dtdb_is_native, dtdb_read_native, true},
    {"GeoTIFF", dtdb_is_tiff, dtdb_read_tiff, false},
    {"PNG", dtdb_is_png, dtdb_read_png, false},
    {"DTED", dtdb_is_dted, dtdb_read_dted, true},
    {"PGM", dtdb_is_pgm, dtdb_read_pgm, false},
    {DTDB_DATA_NAME, dtdb_is_data_file, dtdb_read_data_file, false},
    {"ESRI ASCII", dtdb_is_esri_ascii, dtdb_read_esri_ascii, false},
    {"XYZ", dtdb_is_xyz, dtdb_read_xyz, false},
    {"SRTM", dtdb_is_hgt, dtdb_read_hgt, true},
    {"raw grid with .hdr", dtdb_is_labelled, dtdb_read_labelled, false},
};

static dt_status refuse_unknown(const dtdb_source *source, dt_error *error)
{
    static const struct {
        const char *signature, *name, *command; /* no command: gdal_translate */
    } others[] = {
        {"PK\x03\x04", "a zip archive", "unzip"},
        {"\x1F\x8B", "a gzip file", "gunzip -k"},
        {"LASF", "a LAS point cloud",
         "pdal translate --writers.gdal.resolution=1 --writers.gdal.output_type=min "
         "-o converted.tif -i"},
        {"\xFF\xD8\xFF", "JPEG", NULL},
        {"\xFF\x4F\xFF\x51", "JPEG 2000", NULL},
        {"EHFA_HEADER", "ERDAS Imagine", NULL},
        {"CDF", "netCDF", NULL},
        {"\x89HDF", "HDF5 or netCDF 4", NULL},
        {"SQLite format", "GeoPackage", NULL},
        {"<VRTDataset", "a GDAL virtual raster", NULL},
        {"DSAA", "a Surfer grid", NULL},
        {"north:", "a GRASS ASCII grid", NULL},
    };
    char quoted[DTDB_QUOTED_BYTES];
    for (size_t i = 0; i < DT_COUNT(others); i++) {
        if (memcmp(source->head, others[i].signature, strlen(others[i].signature)) != 0)
            continue;
        if (!others[i].command)
            return dtdb_source_refuse(source, others[i].name, "", error);
        return dt_fail(error, DT_UNSUPPORTED, "cannot read %s; convert it with: %s %s",
                       others[i].name, others[i].command, dtdb_quote(quoted, source->path));
    }
    if (memcmp(source->head + 4, "jP  ", 4) == 0)
        return dtdb_source_refuse(source, "JPEG 2000", "", error);
    if (strstr(source->text, "DTDB_CONFIG_FILE"))
        return dt_fail(error, DT_UNSUPPORTED,
                       "this is a configuration; name one of its data files");

    const char *ending = dtdb_path_ending(source->path);
    if (strcasecmp(ending, ".hdr") == 0 || strcasecmp(ending, ".prj") == 0)
        return dt_fail(error, DT_UNSUPPORTED,
                       "this only describes a grid; name the file beside it");
    if (strcasecmp(ending, ".bil") == 0 || strcasecmp(ending, ".flt") == 0 ||
        strcasecmp(ending, ".raw") == 0 || strcasecmp(ending, ".r16") == 0)
        return dt_fail(error, DT_NOT_FOUND, "a raw grid needs its .hdr file beside it");
    return dtdb_source_refuse(source,
                              *source->text ? "this text as a grid (XYZ needs x, y and z on each "
                                              "line, as plain numbers with no thousands marks)"
                                            : "this format, which is none that we know",
                              "", error);
}

static void swap(float *a, float *b)
{
    float kept = *a;
    *a = *b;
    *b = kept;
}

static void flip(dtdb_raster *raster, bool rows, bool columns)
{
    for (uint32_t row = 0; rows && row < raster->rows / 2; row++)
        for (uint32_t column = 0; column < raster->columns; column++)
            swap(dtdb_raster_row(raster, row) + column,
                 dtdb_raster_row_from_north(raster, row) + column);
    for (uint32_t row = 0; columns && row < raster->rows; row++)
        for (uint32_t west = 0, east = raster->columns - 1; west < east; west++, east--)
            swap(dtdb_raster_row(raster, row) + west, dtdb_raster_row(raster, row) + east);
}

static dt_status apply_transform(const dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    const double *t = source->transform;
    if (fabs(t[2]) * raster->rows > 1e-3 * fabs(t[1]) ||
        fabs(t[4]) * raster->columns > 1e-3 * fabs(t[5]))
        return dtdb_refuse_warped(source, "a rotated grid", "", error);
    raster->spacing_x = fabs(t[1]);
    raster->spacing_y = fabs(t[5]);
    raster->south_west.x = t[0] + t[1] * (t[1] > 0 ? 0.5 : raster->columns - 0.5);
    raster->south_west.y = t[3] + t[5] * (t[5] > 0 ? 0.5 : raster->rows - 0.5);
    flip(raster, t[5] > 0, t[1] < 0);
    return DT_OK;
}

static dt_status settle_position(const dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    if (raster->spacing_x == 0 && source->has_transform) {
        DT_TRY(apply_transform(source, raster, error));
    } else if (raster->spacing_x == 0) {
        *raster = (dtdb_raster){.columns = raster->columns,
                                .rows = raster->rows,
                                .posts = raster->posts,
                                .spacing_x = 1,
                                .spacing_y = 1,
                                .axes = DTDB_PIXELS,
                                .xy_unit_m = 1,
                                .z_unit_m = raster->z_unit_m};
    }
    dt_rect extent = dtdb_raster_extent(raster);
    double reach = fabs(extent.x0) + fabs(extent.y0) + fabs(extent.x1) + fabs(extent.y1);
    double finest = fmin(raster->spacing_x, raster->spacing_y);
    if (!(reach < 1e11 && finest > 1e-10 && finest > 1e-13 * reach))
        return dt_fail(error, DT_DAMAGED, "its posts cannot start at %g, %g and be %g by %g apart",
                       extent.x0, extent.y0, raster->spacing_x, raster->spacing_y);
    return DT_OK;
}

static bool could_be_degrees(const dtdb_raster *raster)
{
    dt_rect extent = dtdb_raster_extent(raster);
    return extent.x0 > -361 && extent.x1 < 361 && extent.y0 > -90.5 && extent.y1 < 90.5;
}

/* The mean size of a step eastward, along the middle row. */
static double typical_step(const dtdb_raster *raster)
{
    const float *posts = dtdb_raster_row(raster, raster->rows / 2);
    double sum = 0, count = 0;
    for (uint32_t i = 1; i < raster->columns; i++) {
        double step = fabs((double)posts[i] - posts[i - 1]);
        sum += isnan(step) ? 0 : step;
        count += !isnan(step);
    }
    return count > 0 ? sum / count : 0;
}

/* As metres, the posts would be under a millimetre apart, or a whole number of arc seconds that is
 * no round length, or the ground would be all cliffs. */
static bool looks_like_degrees(const dtdb_raster *raster)
{
    double spacing = raster->spacing_x, seconds = spacing * 3600, tenths_mm = spacing * 1e4;
    bool whole_seconds =
        fabs(seconds - round(seconds)) < 1e-4 && fabs(tenths_mm - round(tenths_mm)) > 0.1;
    return could_be_degrees(raster) && spacing < 0.09 &&
           (spacing < 0.00099 || whole_seconds || typical_step(raster) > 200 * spacing);
}

static dt_status settle_system(const dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    if (source->import->epsg != 0 && raster->axes != DTDB_PIXELS)
        dtdb_crs_from_epsg(raster, source->import->epsg);
    if (raster->xy_unit_m == 0 && !source->is_in_metres && looks_like_degrees(raster)) {
        dt_warn(source->observer,
                "%s: it names no coordinate system; its x and y look like longitude and latitude, "
                "and are taken so (`--epsg local` takes them as metres)",
                source->path);
        raster->axes = DTDB_DEGREES;
    }
    if (raster->xy_unit_m == 0)
        raster->xy_unit_m = 1;

    if (raster->axes == DTDB_DEGREES && !could_be_degrees(raster))
        return dt_fail(error, DT_DAMAGED,
                       "it is said to be in degrees, but starts at %.10g, %.10g and runs off the "
                       "globe; give its true system with --epsg",
                       raster->south_west.x, raster->south_west.y);
    bool placed = raster->placement.scale != 0;
    if (!(raster->xy_unit_m >= 1e-4 && raster->xy_unit_m <= 1e4) ||
        !(raster->z_unit_m >= 0 && raster->z_unit_m <= 1e4) ||
        (placed && !dtdb_placement_is_sound(&raster->placement)))
        return dt_fail(error, DT_DAMAGED, "its units or its place on the globe make no sense");
    return DT_OK;
}

static inline float unless_void(float post, float nodata, float also)
{
    return ((fabsf(post) < 1e30F) & (post != nodata) & (post != also)) ? post : NAN;
}

/* The marker is compared as a float, as the posts were rounded to. One near the largest float
 * rounds in several ways, so nothing that large is a value. */
static dt_status settle_values(const dtdb_source *source, dtdb_raster *raster, dt_error *error)
{

    float nodata = (float)source->nodata;
    float also = source->import->has_nodata ? (float)source->import->nodata : nodata;
    float *posts = raster->posts;
    size_t count = dtdb_raster_count(raster), i = 0;
    for (; i + DTDB_RUN <= count; i += DTDB_RUN)
        for (size_t lane = 0; lane < DTDB_RUN; lane++)
            posts[i + lane] = unless_void(posts[i + lane], nodata, also);
    for (; i < count; i++)
        posts[i] = unless_void(posts[i], nodata, also);

    if (source->import->z_scale != 0 || (source->scale == 1 && source->offset == 0))
        return DT_OK;
    if (source->scale == 0 || !isfinite(source->scale + source->offset))
        return dt_fail(error, DT_DAMAGED, "its values have a scale of %g and an offset of %g",
                       source->scale, source->offset);
    for (i = 0; i < count; i++)
        posts[i] = unless_void((float)(source->offset + source->scale * posts[i]), NAN, NAN);
    return DT_OK;
}

static dt_status read_source(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    const struct format *format = formats;
    while (!format->recognise(source))
        if (++format == formats + DT_COUNT(formats))
            return refuse_unknown(source, error);

    DT_TRY(format->read(source, raster, error));
    if (!format->stands_alone)
        DT_TRY(dtdb_sidecars_read(source, raster, error));
    DT_TRY(settle_values(source, raster, error));
    DT_TRY(settle_position(source, raster, error));
    raster->format = format->name;
    return settle_system(source, raster, error);
}

dt_status dtdb_read_file(const char *path, const dtdb_import *import, const dt_observer *observer,
                         dtdb_raster *raster, dt_error *error)
{
    *raster = (dtdb_raster){0};
    dtdb_source source;
    DT_TRY(dtdb_source_open(&source, path, error));
    source.import = import;
    source.observer = observer;
    dt_status status = read_source(&source, raster, error);
    dtdb_source_close(&source);
    dt_progress(observer, "reading", 1);
    if (status == DT_OK)
        return DT_OK;

    dtdb_raster_free(raster);
    dtdb_source_blame(&source, error);
    return status;
}

dt_status dtdb_raster_read(const char *path, const dt_observer *observer, dtdb_raster *raster,
                           dt_error *error)
{
    return dtdb_read_file(path, &(dtdb_import){0}, observer, raster, error);
}
