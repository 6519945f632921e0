/* Where a GeoTIFF lies, and what its numbers mean. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/sidecars.h"
#include "dtdb/formats/text_grid.h"
#include "dtdb/formats/tiff.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_KEYS = 100
};

/* Each key is four numbers: its name, the tag that holds its value, a count, and the value itself
 * or where in that tag it is. */
typedef struct geo_keys {
    dtdb_tiff *tiff;
    double items[MOST_KEYS][4];
    size_t count;
    char *citations; /* may be NULL */
} geo_keys;

static double key_number(const geo_keys *keys, unsigned name, double otherwise)
{
    for (size_t i = 0; i < keys->count; i++) {
        const double *key = keys->items[i];
        double value = key[3];
        if (key[0] == name && value >= 0 && value < 65536 &&
            (key[1] == 0 ||
             (key[1] == TAG_KEY_DOUBLES &&
              dtdb_tiff_numbers(keys->tiff, TAG_KEY_DOUBLES, (uint64_t)value, 1, &value))))
            return value;
    }
    return otherwise;
}

/* 0 if it is absent, or left for other keys to spell out. */
static int32_t key_code(const geo_keys *keys, unsigned name)
{
    double code = key_number(keys, name, 0);
    return code > 0 && code < USER_DEFINED ? (int32_t)code : 0;
}

static double unit_m_of(int32_t code)
{
    return code == UNIT_METRE     ? 1
           : code == UNIT_FOOT    ? DT_FOOT_M
           : code == UNIT_US_FOOT ? DT_US_FOOT_M
                                  : 0;
}

static bool has_our_ellipsoid(const geo_keys *keys)
{
    double major = key_number(keys, KEY_SEMI_MAJOR, 0), minor = key_number(keys, KEY_SEMI_MINOR, 0);
    int32_t ellipsoid = key_code(keys, KEY_ELLIPSOID);
    return dt_epsg_of(key_code(keys, KEY_GEOGRAPHIC)).modern ||
           dt_epsg_of(key_code(keys, KEY_DATUM) - 2000).modern || ellipsoid == 7019 ||
           ellipsoid == 7030 ||
           dtdb_crs_is_our_ellipsoid(
               major, key_number(keys, KEY_INVERSE_FLATTENING, major / (major - minor)));
}

static bool has_plain_angles(const geo_keys *keys)
{
    int32_t unit = key_code(keys, KEY_ANGLE_UNIT), meridian = key_code(keys, KEY_PRIME_MERIDIAN);
    int32_t system = key_code(keys, KEY_GEOGRAPHIC); /* 4801 to 4904 count from other meridians */
    return (unit == 0 || unit == UNIT_DEGREE || unit == 9122) &&
           (meridian == 0 || meridian == 8901) && key_number(keys, KEY_PRIME_LONGITUDE, 0) == 0 &&
           !(system >= 4801 && system <= 4904);
}

static dt_placement spelled_placement(const geo_keys *keys, double unit_m)
{
    int32_t projection = key_code(keys, KEY_PROJECTION), zone = projection % 100;
    if (!has_our_ellipsoid(keys) || !has_plain_angles(keys))
        return (dt_placement){0};
    if ((projection / 100 == 160 || projection / 100 == 161) && zone >= 1 && zone <= 60)
        return dt_placement_utm(zone, projection / 100 == 161);
    if (key_code(keys, KEY_METHOD) != METHOD_TRANSVERSE_MERCATOR)
        return (dt_placement){0};
    return (dt_placement){
        .origin = {key_number(keys, KEY_ORIGIN_LAT, key_number(keys, KEY_CENTRE_LAT, 0)),
                   key_number(keys, KEY_ORIGIN_LON, key_number(keys, KEY_CENTRE_LON, 0))},
        .at = {key_number(keys, KEY_FALSE_EASTING, 0) * unit_m,
               key_number(keys, KEY_FALSE_NORTHING, 0) * unit_m},
        .scale = key_number(keys, KEY_SCALE, key_number(keys, KEY_CENTRE_SCALE, 1))};
}

static dt_status read_projected(const geo_keys *keys, dtdb_raster *raster, dt_error *error)
{
    const dtdb_source *source = keys->tiff->source;
    int32_t code = key_code(keys, KEY_PROJECTED), unit = key_code(keys, KEY_UNIT);
    dtdb_crs_from_epsg(raster, code);
    /* ESRI's programs put the whole system, as text, in a citation. */
    const char *citations = keys->citations ? keys->citations : "",
               *text = strstr(citations, "PROJCS[");
    if (text && raster->axes == DTDB_MAP && !dt_placement_is_set(&raster->placement)) {
        DT_TRY(dtdb_crs_from_text(source, text, raster, error));
        raster->epsg = code ? code : raster->epsg;
    }
    if (!code && (strstr(citations, "Pseudo-Mercator") || strstr(citations, "Web_Mercator")))
        dtdb_crs_from_epsg(raster, 3857);

    double unit_m = unit_m_of(unit) > 0 ? unit_m_of(unit) : key_number(keys, KEY_UNIT_SIZE, 0);
    if (unit != 0 && unit_m == 0)
        return dtdb_refuse_warped(source, "x and y that are neither metres nor feet",
                                  "-t_srs EPSG:4326", error);
    if (unit_m != 0)
        raster->xy_unit_m = unit_m;
    if (raster->axes == DTDB_MAP && !dt_placement_is_set(&raster->placement))
        raster->placement = spelled_placement(keys, raster->xy_unit_m);
    return DT_OK;
}

static dt_status read_system(const geo_keys *keys, dtdb_raster *raster, dt_error *error)
{
    const dtdb_source *source = keys->tiff->source;
    int32_t model = key_code(keys, KEY_MODEL), vertical = key_code(keys, KEY_VERTICAL);
    raster->z_unit_m = unit_m_of(key_code(keys, KEY_VERTICAL_UNIT));
    if (raster->z_unit_m == 0 && vertical)
        raster->z_unit_m = dt_epsg_of(vertical).unit_m;

    bool projected = key_number(keys, KEY_PROJECTED, 0) != 0 ||
                     key_number(keys, KEY_UNIT, 0) != 0 ||
                     (keys->citations && strstr(keys->citations, "PROJCS["));
    if (model == MODEL_PROJECTED || (model != MODEL_GEOGRAPHIC && projected))
        return read_projected(keys, raster, error);
    if (model != MODEL_GEOGRAPHIC && !key_code(keys, KEY_GEOGRAPHIC))
        return DT_OK;

    if (!has_plain_angles(keys))
        return dtdb_crs_refuse_angles(source, error);
    raster->axes = DTDB_DEGREES;
    raster->xy_unit_m = 1;
    raster->epsg = key_code(keys, KEY_GEOGRAPHIC);
    if (!has_our_ellipsoid(keys))
        dtdb_crs_warn_of_datum(source);
    return DT_OK;
}

static dt_status read_position(const geo_keys *keys, dt_error *error)
{
    dtdb_tiff *tiff = keys->tiff;
    dtdb_source *source = tiff->source;
    double scale[3] = {0}, tie[6], m[16], *t = source->transform;
    if (dtdb_tiff_numbers(tiff, TAG_PIXEL_SCALE, 0, 2, scale) && scale[0] != 0 &&
        dtdb_tiff_numbers(tiff, TAG_TIE_POINTS, 0, 6, tie)) {
        /* As GDAL does, a y scale of either sign is taken as north up. */
        double south = -fabs(scale[1]);
        dtdb_source_place(source, (double[]){tie[3] - tie[0] * scale[0], scale[0], 0,
                                             tie[4] - tie[1] * south, 0, south});
        if (key_number(keys, KEY_VERTICAL, 0) != 0 &&
            dtdb_tiff_numbers(tiff, TAG_PIXEL_SCALE, 2, 1, &scale[2]) && scale[2] != 0) {
            source->scale = scale[2];
            source->offset = tie[5] - tie[2] * scale[2];
        }
    } else if (dtdb_tiff_numbers(tiff, TAG_TRANSFORMATION, 0, 16, m)) {
        dtdb_source_place(source, (double[]){m[3], m[0], m[1], m[7], m[4], m[5]});
    } else {
        DT_TRY(tiff->status);
        return dtdb_tiff_count(tiff, TAG_TIE_POINTS) == 0
                   ? DT_OK
                   : dtdb_refuse_warped(source, "a grid that is placed by control points", "",
                                        error);
    }
    if (key_code(keys, KEY_RASTER_TYPE) == PIXEL_IS_POINT) {
        t[0] -= (t[1] + t[2]) / 2;
        t[3] -= (t[4] + t[5]) / 2;
    }
    return DT_OK;
}

static dt_status read_gdal_tags(dtdb_tiff *tiff, dtdb_raster *raster, dt_error *error)
{
    dtdb_source *source = tiff->source;
    char *nodata = dtdb_tiff_text(tiff, TAG_GDAL_NODATA),
         *xml = dtdb_tiff_text(tiff, TAG_GDAL_METADATA), value[64];
    const char *marker = nodata ? nodata + strspn(nodata, " ") : "";
    source->has_nodata = *marker;
    bool sound = !*marker || dtdb_text_number(marker, strcspn(marker, " \r\n"), &source->nodata);
    if (xml && dtdb_xml_value(xml, "sample=\"0\" role=\"scale\"", value, sizeof value))
        sound &= dt_parse_real(value, &source->scale);
    if (xml && dtdb_xml_value(xml, "sample=\"0\" role=\"offset\"", value, sizeof value))
        sound &= dt_parse_real(value, &source->offset);
    if (xml && dtdb_xml_value(xml, "sample=\"0\" role=\"unittype\"", value, sizeof value) &&
        dtdb_crs_unit_named(value) > 0)
        raster->z_unit_m = dtdb_crs_unit_named(value);
    free(nodata);
    free(xml);
    return sound ? tiff->status
                 : dt_fail(error, DT_DAMAGED, "its nodata marker, scale or offset is not a number");
}

dt_status dtdb_tiff_read_place(dtdb_tiff *tiff, dtdb_raster *raster, dt_error *error)
{
    uint64_t count = dtdb_tiff_count(tiff, TAG_KEYS) / 4; /* the first four are a header */
    geo_keys keys = {.tiff = tiff,
                     .count = count == 0          ? 0
                              : count > MOST_KEYS ? MOST_KEYS
                                                  : count - 1};
    dtdb_tiff_numbers(tiff, TAG_KEYS, 4, 4 * keys.count, (double *)keys.items);
    keys.citations = dtdb_tiff_text(tiff, TAG_KEY_TEXT);
    dt_status status = tiff->status == DT_OK ? read_system(&keys, raster, error) : tiff->status;
    free(keys.citations);
    DT_TRY(status);
    DT_TRY(read_position(&keys, error));
    if (dtdb_tiff_number(tiff, TAG_ORIENTATION, 1) != 1)
        dt_warn(tiff->source->observer,
                "%s: its Orientation tag is passed over, as GIS programs do", tiff->source->path);
    return read_gdal_tags(tiff, raster, error);
}
