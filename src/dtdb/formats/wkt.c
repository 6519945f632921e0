/* A coordinate system as text. Well-known text nests KEYWORD["name", number, ...]; the few facts
 * that we need are found by keyword, with no tree built. */
#include "dtdb/formats/crs.h"

#include "util/placement.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* What stands between a keyword's brackets. `at` is NULL for one that is not there. */
typedef struct node {
    const char *at, *end;
} node;

/* Moves past one character, or past a quoted name, and keeps count of the brackets. */
static const char *step(const char *at, const char *end, int *depth)
{
    *depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
    const char *quote = *at == '"' ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
    return quote ? quote + 1 : at + 1;
}

static bool is_among(const char *word, size_t length, const char *words)
{
    for (size_t size; (size = strcspn(words, " ")) > 0; words += size + (words[size] == ' '))
        if (size == length && strncasecmp(word, words, size) == 0)
            return true;
    return false;
}

/* The first node under one of the keywords: among the children, or (`deep`) at any depth. */
static node find(node parent, const char *keywords, bool deep)
{
    int depth = 0;
    for (const char *at = parent.at; at && at < parent.end; at = step(at, parent.end, &depth)) {
        const char *word = at;
        while (at + 1 < parent.end && (isalnum((unsigned char)*at) || *at == '_'))
            at++;
        if ((*at != '[' && *at != '(') || (depth > 0 && !deep) ||
            !is_among(word, (size_t)(at - word), keywords))
            continue;
        const char *end = at + 1;
        for (depth = 1; end < parent.end && depth > 0;)
            end = step(end, parent.end, &depth);
        return depth == 0 ? (node){at + 1, end - 1} : (node){0};
    }
    return (node){0};
}

/* The number, quoted or not, that is `index` commas in; or NaN. */
static double number_of(node of, int index)
{
    const char *at = of.at;
    for (int depth = 0; at && at < of.end && index > 0; at = step(at, of.end, &depth))
        index -= *at == ',' && depth == 0;
    while (at && at < of.end && (isspace((unsigned char)*at) || *at == '"'))
        at++;
    double value;
    return at && dt_scan_real(at, of.end, &value) ? value : NAN;
}

/* Its name in small letters and digits alone, so that the dialects agree. Returns `name`. */
static const char *name_of(node of, char name[64])
{
    const char *at = of.at ? memchr(of.at, '"', (size_t)(of.end - of.at)) : NULL;
    size_t length = 0;
    while (at && ++at < of.end && *at != '"' && length < 63)
        if (isalnum((unsigned char)*at))
            name[length++] = (char)tolower((unsigned char)*at);
    name[length] = '\0';
    return name;
}

static int32_t code_of(node system)
{
    char name[64];
    node authority = find(system, "AUTHORITY ID", false);
    double code = number_of(authority, 1);
    return strcmp(name_of(authority, name), "epsg") == 0 && code >= 1 && code < 1e6 ? (int32_t)code
                                                                                    : 0;
}

/* Version 1 has the unit as a child, and version 2 may have it in each axis. 0 if there is none. */
static double unit_of(node system)
{
    static const char units[] = "UNIT LENGTHUNIT ANGLEUNIT";
    node unit = find(system, units, false);
    double size = number_of(unit.at ? unit : find(find(system, "AXIS", false), units, false), 1);
    return fabs(size - DT_US_FOOT_M) < 1e-10 ? DT_US_FOOT_M : size > 0 ? size : 0;
}

static bool has_our_ellipsoid(node system)
{
    node ellipsoid = find(system, "SPHEROID ELLIPSOID", true);
    return dtdb_crs_is_our_ellipsoid(number_of(ellipsoid, 1), number_of(ellipsoid, 2));
}

static bool counts_from_greenwich(node system)
{
    return !(fabs(number_of(find(system, "PRIMEM", true), 1)) > 0);
}

static dt_placement read_parameters(node system, double unit_m)
{
    dt_placement placement = {.scale = 1};
    for (node rest = system, item; (item = find(rest, "PARAMETER", true)).at;
         rest.at = item.end + 1) {
        char name[64];
        double value = number_of(item, 1), own_unit = unit_of(item);
        name_of(item, name);
        if (strstr(name, "latitudeof") == name)
            placement.origin.lat = value;
        else if (strstr(name, "longitudeof") == name || strcmp(name, "centralmeridian") == 0)
            placement.origin.lon = value;
        else if (strstr(name, "scalefactor") == name)
            placement.scale = value;
        else if (strcmp(name, "falseeasting") == 0)
            placement.at.x = value * (own_unit > 0 ? own_unit : unit_m);
        else if (strcmp(name, "falsenorthing") == 0)
            placement.at.y = value * (own_unit > 0 ? own_unit : unit_m);
    }
    return dtdb_placement_is_sound(&placement) ? placement : (dt_placement){0};
}

static void read_projected(node system, dtdb_raster *raster)
{
    char name[64], method[64];
    name_of(system, name);
    name_of(find(system, "PROJECTION METHOD", true), method);
    dtdb_crs_from_epsg(raster, code_of(system));
    if (unit_of(system) > 0)
        raster->xy_unit_m = unit_of(system);

    if (strstr(name, "pseudomercator") || strstr(name, "webmercator") ||
        strstr(method, "pseudomercator") || strstr(method, "mercatorauxiliarysphere"))
        dtdb_crs_from_epsg(raster, 3857);
    else if ((strcmp(method, "transversemercator") == 0 || strcmp(method, "gausskruger") == 0) &&
             has_our_ellipsoid(system) && counts_from_greenwich(system))
        raster->placement = read_parameters(system, raster->xy_unit_m);

    /* ESRI's dialect has no codes, but those of its commonest names are plain. */
    int32_t utm = raster->epsg ? 0 : dtdb_crs_code(raster);
    if (utm && (strstr(name, "wgs1984utm") == name || strstr(name, "wgs84utm") == name))
        raster->epsg = utm;
    if (utm >= 32601 && utm <= 32623 && strstr(name, "nad1983utm") == name)
        raster->epsg = utm - 32600 + 26900;
    if (utm >= 32628 && utm <= 32637 && strstr(name, "etrs1989utm") == name)
        raster->epsg = utm - 32600 + 25800;
}

static dt_status read_geographic(const dtdb_source *source, node system, dtdb_raster *raster,
                                 dt_error *error)
{
    double unit = unit_of(system);
    if ((unit > 0 && fabs(unit / DT_DEGREE - 1) > 1e-6) || !counts_from_greenwich(system))
        return dtdb_crs_refuse_angles(source, error);
    if (!has_our_ellipsoid(system))
        dtdb_crs_warn_of_datum(source);
    char name[64];
    name_of(system, name);
    dtdb_crs_from_epsg(raster, DT_EPSG_WGS84);
    if (strcmp(name, "gcswgs1984") != 0 && strcmp(name, "wgs84") != 0)
        raster->epsg = code_of(system);
    return DT_OK;
}

/* In Arc/Info's form: the word after a keyword, or nothing. Returns `word`. */
static const char *keyword_value(const char *text, const char *keyword, char word[32])
{
    char first[32];
    for (; *text; text += strcspn(text, "\r\n"), text += strspn(text, "\r\n"))
        if (sscanf(text, "%31s %31s", first, word) == 2 && dt_name_equal(first, keyword))
            return word;
    word[0] = '\0';
    return word;
}

static dt_status read_keywords(const dtdb_source *source, const char *text, dtdb_raster *raster,
                               dt_error *error)
{
    char projection[32], word[32];
    if (!*keyword_value(text, "projection", projection))
        return dt_fail(error, DT_DAMAGED, "it names no coordinate system; mend it or remove it");
    keyword_value(text, "datum", word);
    bool modern = dt_name_equal(word, "WGS84") || dt_name_equal(word, "NAD83");
    raster->z_unit_m = dtdb_crs_unit_named(keyword_value(text, "zunits", word));
    keyword_value(text, "units", word);
    if (dt_name_equal(projection, "geographic")) {
        if (dt_name_equal(word, "ds"))
            return dtdb_crs_refuse_angles(source, error);
        if (!modern)
            dtdb_crs_warn_of_datum(source);
        dtdb_crs_from_epsg(raster, DT_EPSG_WGS84);
        return DT_OK;
    }
    raster->xy_unit_m = dt_name_equal(word, "feet") ? DT_US_FOOT_M : 1;
    long zone = strtol(keyword_value(text, "zone", word), NULL, 10);
    bool shifted = strtol(keyword_value(text, "yshift", word), NULL, 10) == 10000000;
    if (dt_name_equal(projection, "UTM") && modern && zone != 0 && zone >= -60 && zone <= 60)
        raster->placement = dt_placement_utm((int)labs(zone), zone < 0 || shifted);
    return DT_OK;
}

dt_status dtdb_crs_from_text(const dtdb_source *source, const char *text, dtdb_raster *raster,
                             dt_error *error)
{
    node all = {text, text + strlen(text)};
    node projected = find(all, "PROJCS PROJCRS", true), local = find(all, "LOCAL_CS ENGCRS", true);
    node geographic = find(all, "GEOGCS GEOGCRS GEODCRS", true);
    double z_unit_m = unit_of(find(all, "VERT_CS VERTCS VERTCRS", true));
    if (z_unit_m > 0)
        raster->z_unit_m = z_unit_m;

    if (projected.at)
        read_projected(projected, raster);
    else if (local.at)
        raster->xy_unit_m = unit_of(local) > 0 ? unit_of(local) : 1;
    else if (geographic.at && !strstr(text, "PROJC")) /* not the start of one that was cut */
        return read_geographic(source, geographic, raster, error);
    else
        return read_keywords(source, text, raster, error);
    return DT_OK;
}

static void put_parameter(dt_buffer *text, const char *name, double value)
{
    char number[DT_NUMBER_BYTES];
    dt_put_format(text, ",PARAMETER[\"%s\",%s]", name, dt_format_real(number, value));
}

void dtdb_crs_put_text(const dtdb_raster *raster, dt_buffer *text)
{
    static const char wgs84[] =
        "GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\",SPHEROID[\"WGS_1984\","
        "6378137.0,298.257223563]],PRIMEM[\"Greenwich\",0.0],"
        "UNIT[\"Degree\",0.0174532925199433]]";
    if (raster->axes == DTDB_DEGREES)
        dt_put_format(text, "%s", wgs84);
    const dt_placement *placement = &raster->placement;
    if (raster->axes != DTDB_MAP || !dt_placement_is_set(placement))
        return;

    double unit_m = raster->xy_unit_m > 0 ? raster->xy_unit_m : 1;
    int32_t utm = dtdb_crs_code(&(dtdb_raster){.placement = *placement, .xy_unit_m = unit_m});
    if (utm)
        dt_put_format(text, "PROJCS[\"WGS_1984_UTM_Zone_%d%c\"", utm % 100,
                      utm > 32700 ? 'S' : 'N');
    else
        dt_put_format(text, "PROJCS[\"Transverse_Mercator_Grid\"");
    dt_put_format(text, ",%s,PROJECTION[\"Transverse_Mercator\"]", wgs84);
    put_parameter(text, "False_Easting", placement->at.x / unit_m);
    put_parameter(text, "False_Northing", placement->at.y / unit_m);
    put_parameter(text, "Central_Meridian", placement->origin.lon);
    put_parameter(text, "Scale_Factor", placement->scale);
    put_parameter(text, "Latitude_Of_Origin", placement->origin.lat);
    char number[DT_NUMBER_BYTES];
    dt_put_format(text, ",UNIT[\"%s\",%s]]", unit_m == 1 ? "Meter" : "Unit",
                  dt_format_real(number, unit_m));
}
