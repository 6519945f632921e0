/* Raw samples, such as .flt and .bil, with a .hdr beside them in ESRI's form or in ENVI's. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/sidecars.h"
#include "dtdb/formats/text_grid.h"

#include <math.h>
#include <strings.h>

/* What either form says of the samples. */
typedef struct raw_grid {
    dtdb_source *source;
    dtdb_raster *raster;
    dtdb_sample_type type;
    double columns, rows, bands, start;
    double row_bytes; /* 0 unless the rows are padded */
    const char *interleave;
    dtdb_raw_layout layout;
} raw_grid;

bool dtdb_is_labelled(const dtdb_source *source)
{
    char path[DT_PATH_BYTES];
    const char *ending = dtdb_path_ending(source->path);
    return strcasecmp(ending, ".hdr") != 0 && strcasecmp(ending, ".prj") != 0 &&
           dtdb_sidecar_find(source->path, ".hdr", path);
}

static bool starts_with(const char *text, const char *start)
{
    return text && strncasecmp(text, start, strlen(start)) == 0;
}

/* ---- ESRI ---- */

static dt_status read_esri_position(const dtdb_labels *labels, raw_grid *grid, dt_error *error)
{
    dtdb_source *source = grid->source;
    if (dtdb_label(labels, "xllcorner") || dtdb_label(labels, "xllcenter"))
        return dtdb_esri_position(labels, source, grid->raster, error);
    DT_TRY(dtdb_label_number(labels, "nodata", &source->nodata, error));
    DT_TRY(dtdb_label_number(labels, "nodata_value", &source->nodata, error));
    if (!dtdb_label(labels, "ulxmap") && !dtdb_label(labels, "xdim"))
        return DT_OK;

    double dx = 1, dy = 1; /* these are the format's defaults */
    DT_TRY(dtdb_label_number(labels, "cellsize", &dx, error));
    DT_TRY(dtdb_label_number(labels, "cellsize", &dy, error));
    DT_TRY(dtdb_label_number(labels, "xdim", &dx, error));
    DT_TRY(dtdb_label_number(labels, "ydim", &dy, error));
    double x = 0, y = (grid->rows - 1) * dy; /* of the north-west post */
    DT_TRY(dtdb_label_number(labels, "ulxmap", &x, error));
    DT_TRY(dtdb_label_number(labels, "ulymap", &y, error));
    dtdb_source_place(source, (double[]){x - dx / 2, dx, 0, y + dy / 2, 0, -dy});
    return DT_OK;
}

static dt_status read_esri(const dtdb_labels *labels, raw_grid *grid, dt_error *error)
{
    DT_TRY(dtdb_label_needed(labels, "ncols", &grid->columns, error));
    DT_TRY(dtdb_label_needed(labels, "nrows", &grid->rows, error));
    DT_TRY(dtdb_label_number(labels, "nbands", &grid->bands, error));
    DT_TRY(dtdb_label_number(labels, "skipbytes", &grid->start, error));
    DT_TRY(dtdb_label_number(labels, "totalrowbytes", &grid->row_bytes, error));
    grid->interleave = dtdb_label(labels, "layout") ? dtdb_label(labels, "layout") : "bil";

    bool flt = strcasecmp(dtdb_path_ending(grid->source->path), ".flt") == 0;
    double bits = flt ? 32
                      : 8 * ((double)grid->source->size - grid->start) /
                            (grid->columns * grid->rows * grid->bands);
    if (!dtdb_label(labels, "nbits") && bits != 8 && bits != 16 && bits != 32)
        return dt_fail(
            error, DT_DAMAGED,
            "the header gives no nbits, and the grid's size does not tell; it may be cut short");
    DT_TRY(dtdb_label_number(labels, "nbits", &bits, error));

    /* With no word on it, whole numbers have a sign, as they must for ground below the sea. */
    const char *kind = dtdb_label(labels, "pixeltype"), *order = dtdb_label(labels, "byteorder");
    bool floats =
        kind ? starts_with(kind, "f") : bits >= 32 && (flt || !dtdb_label(labels, "nbits"));
    bool has_sign = kind ? starts_with(kind, "s") : bits > 8;
    grid->type =
        (dtdb_sample_type){floats     ? DTDB_FLOATING
                           : has_sign ? DTDB_SIGNED
                                      : DTDB_UNSIGNED,
                           bits >= 1 && bits <= 64 ? (unsigned)bits : 0, starts_with(order, "m")};
    if (order && !starts_with(order, "m") && !starts_with(order, "i") && !starts_with(order, "l"))
        return dt_fail(error, DT_DAMAGED, "byteorder is \"%.20s\", not LSBFIRST or MSBFIRST",
                       order);
    if (!order && bits > 8)
        dt_warn(grid->source->observer, "%s: its header gives no byteorder, so LSBFIRST is taken",
                grid->source->path);
    DT_TRY(read_esri_position(labels, grid, error));
    if (!kind && !floats && grid->source->nodata > 32767 && bits == 16)
        grid->type.kind = DTDB_UNSIGNED;
    return DT_OK;
}

/* ---- ENVI ---- */

/* {name, column, row, x, y, spacing x, spacing y, [zone, hemisphere,] datum, units=, rotation=},
 * where (1, 1) is the outer corner of the first pixel. */
static dt_status read_map_info(const char *info, raw_grid *grid, dt_error *error)
{
    double n[7] = {0};
    const char *at = info, *end = info + strlen(info);
    for (size_t i = 0; i < DT_COUNT(n) && (at = strchr(at, ',')); i++) {
        at += 1 + strspn(at + 1, " ");
        if (!dt_scan_real(at, end, &n[i]) && i < 6)
            break;
    }
    if (n[4] == 0 || n[5] == 0)
        return dt_fail(error, DT_DAMAGED, "map info must give a name and six numbers");
    const char *turned = strstr(info, "rotation=");
    double degrees = 0;
    if (turned)
        dt_scan_real(turned + strlen("rotation="), end, &degrees);
    /* GDAL marks a grid that is south up as turned by half a circle. */
    if (degrees != 0 && fabs(degrees) != 180)
        return dtdb_refuse_warped(grid->source, "a rotated grid", "", error);
    double dy = degrees == 0 ? -n[5] : n[5];
    dtdb_source_place(grid->source,
                      (double[]){n[2] - (n[0] - 1) * n[4], n[4], 0, n[3] - (n[1] - 1) * dy, 0, dy});

    info += strspn(info, " ");
    bool wgs84 = strstr(info, "WGS-84"), modern = wgs84 || strstr(info, "North America 1983");
    if (starts_with(info, "Geographic"))
        dtdb_crs_from_epsg(grid->raster, DT_EPSG_WGS84);
    if (starts_with(info, "UTM") && modern && n[6] >= 1 && n[6] <= 60) {
        dtdb_crs_from_epsg(grid->raster, (strstr(info, "South") ? 32700 : 32600) + (int)n[6]);
        grid->raster->epsg = wgs84 ? grid->raster->epsg : 0;
    }
    if (strstr(info, "units=Feet"))
        grid->raster->xy_unit_m = DT_FOOT_M;
    return DT_OK;
}

/* The first of a list, which has one for each band. */
static void read_first(const dtdb_labels *labels, const char *name, double *value)
{
    const char *list = dtdb_label(labels, name);
    if (list)
        dt_scan_real(list + strspn(list, " "), list + strlen(list), value);
}

static dt_status read_envi(const dtdb_labels *labels, raw_grid *grid, dt_error *error)
{
    static const dtdb_sample_type types[] = {
        [1] = {DTDB_UNSIGNED, 8, false},   [2] = {DTDB_SIGNED, 16, false},
        [3] = {DTDB_SIGNED, 32, false},    [4] = {DTDB_FLOATING, 32, false},
        [5] = {DTDB_FLOATING, 64, false},  [12] = {DTDB_UNSIGNED, 16, false},
        [13] = {DTDB_UNSIGNED, 32, false}, [14] = {DTDB_SIGNED, 64, false},
        [15] = {DTDB_UNSIGNED, 64, false}};
    dtdb_source *source = grid->source;
    double type, order = 0;
    DT_TRY(dtdb_label_needed(labels, "samples", &grid->columns, error));
    DT_TRY(dtdb_label_needed(labels, "lines", &grid->rows, error));
    DT_TRY(dtdb_label_needed(labels, "data type", &type, error));
    DT_TRY(dtdb_label_number(labels, "bands", &grid->bands, error));
    DT_TRY(dtdb_label_number(labels, "header offset", &grid->start, error));
    DT_TRY(dtdb_label_number(labels, "byte order", &order, error));
    DT_TRY(dtdb_label_number(labels, "data ignore value", &source->nodata, error));
    read_first(labels, "data gain values", &source->scale);
    read_first(labels, "data offset values", &source->offset);
    grid->type = types[type >= 1 && type <= 15 ? (size_t)type : 0];
    grid->type.big_endian = order != 0;
    grid->interleave = dtdb_label(labels, "interleave") ? dtdb_label(labels, "interleave") : "bsq";
    if (starts_with(dtdb_label(labels, "file compression"), "1"))
        return dtdb_source_refuse(source, "a compressed ENVI grid", "", error);

    const char *info = dtdb_label(labels, "map info"),
               *system = dtdb_label(labels, "coordinate system string");
    if (info)
        DT_TRY(read_map_info(info, grid, error));
    return system && *system ? dtdb_crs_from_text(source, system, grid->raster, error) : DT_OK;
}

/* ---- Either ---- */

static dt_status lay_out(raw_grid *grid, dt_error *error)
{
    if (!dtdb_sample_type_is_known(grid->type))
        return dtdb_source_refuse(grid->source, "samples of this type", "-ot Float32", error);
    bool by_pixel = starts_with(grid->interleave, "bip"),
         by_band = starts_with(grid->interleave, "bsq");
    double band_bytes = ceil(grid->columns * grid->type.bits / 8);
    double row_bytes = by_band ? band_bytes : fmax(grid->row_bytes, band_bytes * grid->bands);
    if (!(grid->bands >= 1 && grid->bands <= 65535 && grid->start >= 0 && grid->columns >= 1 &&
          grid->rows >= 1))
        return dt_fail(error, DT_DAMAGED, "a count in the header is out of range");

    /* With nothing else to check, a size that is off is the one sign of a wrong header. */
    double size = grid->start + row_bytes * grid->rows * (by_band ? grid->bands : 1),
           has = (double)grid->source->size;
    if (size > has || has - size >= fmax(size / 8, 512))
        return dt_fail(
            error, DT_DAMAGED,
            "%sthe header claims %.15g by %.15g posts in %.15g bytes, and the grid has %.0f",
            size > has ? "cut short: " : "", grid->columns, grid->rows, size, has);
    if (grid->bands > 1)
        dtdb_warn_of_bands(grid->source, grid->bands);
    grid->layout = (dtdb_raw_layout){grid->type, (uint64_t)grid->start, (uint64_t)row_bytes,
                                     by_pixel ? (uint32_t)grid->bands : 1};
    return DT_OK;
}

static dt_status read_header(dtdb_text *text, void *grid, dt_error *error)
{
    dtdb_labels labels;
    DT_TRY(dtdb_labels_read(text, &labels, error));
    if (dtdb_text_skip(text)) {
        text->source->line = text->line;
        return dt_fail(error, DT_DAMAGED, "a line must start with a name");
    }
    DT_TRY(dtdb_label(&labels, "ENVI") ? read_envi(&labels, grid, error)
                                       : read_esri(&labels, grid, error));
    return lay_out(grid, error);
}

dt_status dtdb_read_labelled(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    char path[DT_PATH_BYTES];
    dtdb_sidecar_find(source->path, ".hdr", path);
    dtdb_source header;
    DT_TRY(dtdb_source_open(&header, path, error));
    raw_grid grid = {.source = source, .raster = raster, .bands = 1};
    dt_status status = dtdb_text_read(&header, read_header, &grid, error);
    dtdb_source_close(&header);
    if (status != DT_OK) {
        dtdb_source_blame(&header, error);
        return status;
    }
    return dtdb_read_raw(source, &grid.layout, grid.columns, grid.rows, raster, error);
}
