#include "dtdb/formats/sidecars.h"

#include "dtdb/formats/crs.h"
#include "dtdb/formats/text_grid.h"
#include "util/lines.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

const char *dtdb_path_ending(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

static bool name_with(char name[DT_PATH_BYTES], const char *path, size_t length, const char *ending)
{
    return snprintf(name, DT_PATH_BYTES, "%.*s%s", (int)length, path, ending) < DT_PATH_BYTES;
}

static bool exists_with(char found[DT_PATH_BYTES], const char *path, size_t length,
                        const char *ending)
{
    if (!name_with(found, path, length, ending))
        return false;
    if (access(found, F_OK) == 0)
        return true;
    for (char *at = found + length; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return access(found, F_OK) == 0;
}

static size_t stem_length(const char *path)
{
    return (size_t)(dtdb_path_ending(path) - path);
}

bool dtdb_sidecar_find(const char *path, const char *ending, char found[DT_PATH_BYTES])
{
    return exists_with(found, path, strlen(path), ending) ||
           exists_with(found, path, stem_length(path), ending);
}

bool dtdb_xml_value(const char *xml, const char *opening, char *value, size_t size)
{
    static const char *const entities[] = {"&quot;", "&amp;", "&lt;", "&gt;"};
    static const char meanings[] = "\"&<>";
    const char *at = strstr(xml, opening);
    at = at ? strchr(at, '>') : NULL;
    if (!at)
        return false;
    size_t length = 0;
    for (at++; *at && *at != '<' && length + 1 < size; length++) {
        size_t i = 0;
        while (i < DT_COUNT(entities) && strncmp(at, entities[i], strlen(entities[i])) != 0)
            i++;
        value[length] = *(i < DT_COUNT(entities) ? meanings + i : at);
        at += i < DT_COUNT(entities) ? strlen(entities[i]) : 1;
    }
    value[length] = '\0';
    return *at == '<';
}

typedef dt_status sidecar_reader(dtdb_source *source, char *text, dtdb_raster *raster,
                                 dt_error *error);

static dt_status read_aux(dtdb_source *source, char *xml, dtdb_raster *raster, dt_error *error)
{
    if (!strstr(xml, "</PAMDataset>") && !strstr(xml, "<PAMDataset />"))
        return dt_fail(error, DT_DAMAGED, "cut short, or not GDAL's; mend it or remove it");
    char value[8192];
    if (dtdb_xml_value(xml, "<GeoTransform", value, sizeof value)) {
        if (!dt_parse_reals(value, source->transform, 6))
            return dt_fail(error, DT_DAMAGED, "its GeoTransform is not 6 numbers");
        source->has_transform = true;
    }
    if (dtdb_xml_value(xml, "<SRS", value, sizeof value) && *value)
        DT_TRY(dtdb_crs_from_text(source, value, raster, error));

    char *next_band = strstr(xml, "</PAMRasterBand>");
    if (next_band)
        next_band[1] = '\0';
    if (dtdb_xml_value(xml, "<UnitType", value, sizeof value) && dtdb_crs_unit_named(value) > 0)
        raster->z_unit_m = dtdb_crs_unit_named(value);
    const char *names[] = {"<NoDataValue", "<Scale", "<Offset"};
    double *numbers[] = {&source->nodata, &source->scale, &source->offset};
    for (size_t i = 0; i < DT_COUNT(names); i++)
        if (dtdb_xml_value(xml, names[i], value, sizeof value) &&
            !dtdb_text_number(value, strlen(value), numbers[i]))
            return dt_fail(error, DT_DAMAGED, "its %s is not a number", names[i] + 1);
    return DT_OK;
}

/* Six numbers, of which the last two are the centre of the first pixel. */
static dt_status read_world(dtdb_source *source, char *text, dtdb_raster *raster, dt_error *error)
{
    (void)raster;
    double w[6];
    for (size_t i = 0; i < 6; i++) {
        const char *word = dt_next_word(&text);
        if (!word || !dtdb_text_number(word, strlen(word), &w[i]))
            return dt_fail(error, DT_DAMAGED, "a world file must hold 6 numbers, one a line");
    }
    dtdb_source_place(source, (double[]){w[4] - (w[0] + w[2]) / 2, w[0], w[2],
                                         w[5] - (w[1] + w[3]) / 2, w[1], w[3]});
    return DT_OK;
}

static dt_status read_prj(dtdb_source *source, char *text, dtdb_raster *raster, dt_error *error)
{
    return *text ? dtdb_crs_from_text(source, text, raster, error) : DT_OK;
}

/* Hands `read` the file's lines, joined by `between`. */
static dt_status read_with(sidecar_reader *read, const char *path, const char *between,
                           dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    dt_lines lines;
    DT_TRY(dt_lines_open(&lines, path, error));
    dt_buffer text = {0};
    dt_put_format(&text, "%s", "");
    for (const char *line; (line = dt_lines_next(&lines));)
        dt_put_format(&text, "%s%s", line, between);
    dt_lines_close(&lines);
    dt_status status =
        text.failed ? dt_fail_memory(error) : read(source, (char *)text.data, raster, error);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", path);
    dt_buffer_free(&text);
    return status;
}

/* Beside a.tif it is a.tfw, a.tifw or a.wld. */
static bool find_world(const char *path, char found[DT_PATH_BYTES])
{
    const char *ending = dtdb_path_ending(path);
    size_t length = strlen(ending);
    if (length >= 3) {
        char brief[] = {'.', (char)tolower((unsigned char)ending[1]),
                        (char)tolower((unsigned char)ending[length - 1]), 'w', '\0'};
        if (dtdb_sidecar_find(path, brief, found))
            return true;
    }
    return exists_with(found, path, strlen(path), "w") || dtdb_sidecar_find(path, ".wld", found);
}

/* In GDAL's order: its own file overrules the grid, and the others only add to it. */
dt_status dtdb_sidecars_read(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    char path[DT_PATH_BYTES];
    if (exists_with(path, source->path, strlen(source->path), ".aux.xml"))
        DT_TRY(read_with(read_aux, path, " ", source, raster, error));
    if (!source->has_transform && raster->spacing_x == 0 && find_world(source->path, path))
        DT_TRY(read_with(read_world, path, " ", source, raster, error));
    if (raster->xy_unit_m == 0 && dtdb_sidecar_find(source->path, ".prj", path))
        DT_TRY(read_with(read_prj, path, "\n", source, raster, error));
    return DT_OK;
}

static dt_status write_text(const char *path, size_t length, const char *ending, dt_buffer *text,
                            dt_error *error)
{
    char name[DT_PATH_BYTES];
    dt_status status = text->failed ? dt_fail_memory(error)
                       : name_with(name, path, length, ending)
                           ? dt_file_write(name, text->data, text->size, error)
                           : dt_fail(error, DT_INVALID, "the path is too long");
    dt_buffer_free(text);
    return status;
}

dt_status dtdb_sidecar_write(const dtdb_sink *sink, const char *ending, dt_buffer *text,
                             dt_error *error)
{
    return write_text(sink->path, strlen(sink->path), ending, text, error);
}

void dtdb_sidecars_remove(const char *path)
{
    static const char *const endings[] = {".aux.xml", ".prj", ".msk"};
    char old[DT_PATH_BYTES];
    for (size_t i = 0; i < DT_COUNT(endings); i++)
        if (exists_with(old, path, strlen(path), endings[i]))
            unlink(old);
}

/* Whether a file that differs only in its ending would take NAME.prj for its own. */
static bool prj_is_shared(const char *path)
{
    static const char *const endings[] = {".asc", ".txt", ".xyz", ".csv", ".data", ".dtdb", ".bil",
                                          ".bip", ".bsq", ".flt", ".hdr", ".pgm",  ".shp"};
    char other[DT_PATH_BYTES];
    for (size_t i = 0; i < DT_COUNT(endings); i++)
        if (exists_with(other, path, stem_length(path), endings[i]) && strcmp(other, path) != 0)
            return true;
    return false;
}

static bool holds(const char *path, const dt_buffer *text)
{
    dt_buffer old = {0};
    bool same = dt_file_read(path, text->size, &old, NULL) == DT_OK && old.size == text->size &&
                (old.size == 0 || memcmp(old.data, text->data, old.size) == 0);
    dt_buffer_free(&old);
    return same;
}

dt_status dtdb_sidecar_write_prj(const dtdb_sink *sink, dt_error *error)
{
    dt_buffer text = {0};
    dtdb_crs_put_text(sink->raster, &text);
    const char *path = sink->path;
    char old[DT_PATH_BYTES];
    bool in_the_way = exists_with(old, path, stem_length(path), ".prj") && !holds(old, &text);
    if (in_the_way && prj_is_shared(path)) {
        dt_warn(sink->observer,
                "%s describes another file, and is left as it is; other programs will take it for "
                "that of %s, unless you choose another name",
                old, path);
        return dtdb_sidecar_write(sink, ".prj", &text, error);
    }
    if (in_the_way)
        unlink(old);
    return text.size > 0 ? write_text(path, stem_length(path), ".prj", &text, error) : DT_OK;
}

dt_status dtdb_sidecar_write_aux(const dtdb_sink *sink, const dtdb_scaling *scaling,
                                 dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    dt_point corner = dtdb_raster_corner(raster);
    char n[4][DT_NUMBER_BYTES];
    dt_buffer xml = {0};
    dt_put_format(&xml, "<PAMDataset>\n  <SRS>");
    dtdb_crs_put_text(raster, &xml);
    dt_put_format(&xml, "</SRS>\n  <GeoTransform>%s, %s, 0, %s, 0, %s</GeoTransform>\n",
                  dt_format_real(n[0], corner.x), dt_format_real(n[1], raster->spacing_x),
                  dt_format_real(n[2], corner.y), dt_format_real(n[3], -raster->spacing_y));
    if (scaling) {
        dt_put_format(&xml, "  <PAMRasterBand band=\"1\">\n");
        if (scaling->nodata >= 0)
            dt_put_format(&xml, "    <NoDataValue>%d</NoDataValue>\n", scaling->nodata);
        dt_put_format(&xml, "    <Offset>%s</Offset>\n    <Scale>%s</Scale>\n  </PAMRasterBand>\n",
                      dt_format_real(n[0], scaling->offset), dt_format_real(n[1], scaling->scale));
    }
    dt_put_format(&xml, "</PAMDataset>\n");
    return dtdb_sidecar_write(sink, ".aux.xml", &xml, error);
}
