/* XYZ: a point on each line, in any order. The file is read twice, so that the points are never
 * held: once to find the grid that they lie on, and once to fill it. */
#include "dtdb/formats/text_grid.h"

#include "util/hash.h"
#include "util/order.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_FIELDS = 16,
    MOST_TITLES = 40,    /* lines before the first point */
    MOST_SPARSENESS = 64 /* posts for each point */
};

/* ---- Lines ---- */

typedef struct fields {
    const char *starts[MOST_FIELDS];
    size_t lengths[MOST_FIELDS], count;
} fields;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Parts a line at `mark`; or at runs of blanks, if that is a blank. */
static void split_at(const char *line, char mark, fields *out)
{
    out->count = 0;
    for (const char *at = line; out->count < MOST_FIELDS; at += *at == mark) {
        while (is_blank(*at) && (*at != mark || mark == ' '))
            at++;
        if (mark == ' ' && (*at == '\0' || *at == '#'))
            return;
        bool quoted = *at == '"';
        const char *start = at += quoted;
        while (*at && (quoted ? *at != '"'
                              : *at != mark && !(mark == ' ' && *at == '\t') &&
                                    !(*at == '#' && at > start)))
            at++;
        const char *end = at;
        while (end > start && is_blank(end[-1]))
            end--;
        out->starts[out->count] = start;
        out->lengths[out->count++] = (size_t)(end - start);
        for (at += quoted && *at; mark != ' ' && *at == ' ';)
            at++;
        if (mark != ' ' && *at != mark)
            return;
    }
}

/* Which fields hold x, y and z, and what parts them. */
typedef struct dialect {
    char mark;
    size_t columns[3];
    bool named;
} dialect;

/* An empty z is a void. */
static bool parse_point(const char *line, const dialect *of, double point[3], size_t *field_count)
{
    fields parts;
    split_at(line, of->mark, &parts);
    *field_count = parts.count;
    for (size_t i = 0; i < 3; i++) {
        size_t column = of->columns[i];
        point[i] = NAN;
        if (column >= parts.count ||
            (parts.lengths[column] > 0 &&
             !dtdb_text_number(parts.starts[column], parts.lengths[column], &point[i])))
            return false;
    }
    return isfinite(point[0]) && isfinite(point[1]);
}

/* Which of x, y and z a heading such as "Easting (m)" names; or 3. */
static size_t axis_named(const char *heading, size_t length)
{
    static const char *const names[3][8] = {
        {"x", "lon", "long", "lng", "longitude", "east", "easting", "e"},
        {"y", "lat", "latitude", "north", "northing", "n"},
        {"z", "elev", "elevation", "height", "alt", "altitude", "h", "value"}};
    char word[16] = "";
    size_t start = strspn(heading, "#/ ");
    for (size_t i = 0;
         start + i < length && i + 1 < sizeof word && !strchr(" _([", heading[start + i]); i++)
        word[i] = heading[start + i];
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < 8 && names[axis][i]; i++)
            if (dt_name_equal(word, names[axis][i]))
                return axis;
    return 3;
}

static void apply_headings(const char *line, dialect *to)
{
    fields parts;
    split_at(line + strspn(line, "#/ "), to->mark, &parts);
    size_t found[4] = {MOST_FIELDS, MOST_FIELDS, MOST_FIELDS, MOST_FIELDS}, column = 0;
    for (size_t i = 0; i < parts.count; i++) {
        size_t axis = axis_named(parts.starts[i], parts.lengths[i]);
        if (parts.lengths[i] > 0 && strchr("([", *parts.starts[i]))
            continue; /* a unit, parted from its heading by a blank */
        if (found[axis] == MOST_FIELDS && (parts.lengths[i] > 0 || axis < 3))
            found[axis] = column;
        column++;
    }
    bool z_named = found[2] < MOST_FIELDS;
    found[2] = z_named ? found[2] : found[3];
    if (found[0] < MOST_FIELDS && found[1] < MOST_FIELDS && found[2] < MOST_FIELDS) {
        memcpy(to->columns, found, sizeof to->columns);
        to->named = z_named;
    }
}

/* Whether the line is a point, under the headings that may stand before it. A comma is the mark
 * only if nothing else is, since it may be a decimal point. */
static bool find_dialect(const char *line, const char *headings, dialect *found)
{
    for (const char *mark = ";\t |,"; *mark; mark++) {
        if (*mark == ' ' && (strstr(line, ", ") || strstr(line, " ,")))
            continue;
        *found = (dialect){*mark, {0, 1, 2}, false};
        apply_headings(headings, found);
        double point[3];
        size_t count;
        if (parse_point(line, found, point, &count)) {
            found->mark = (char)(*mark == '\t' && strchr(line, ' ') && count == 3 ? ' ' : *mark);
            return true;
        }
    }
    return false;
}

static bool is_empty(const char *line)
{
    line += strspn(line, " \t,;\x1A");
    return *line == '\0' || *line == '#';
}

/* Looks through the file's head for the first point. Returns its line, or 0. */
static size_t find_first_point(const dtdb_source *source, dialect *found)
{
    char text[sizeof source->text];
    memcpy(text, source->text, sizeof text);
    const char *headings = "";
    char *line = text;
    for (size_t number = 1; *line && number <= MOST_TITLES; number++) {
        char *end = line + strcspn(line, "\r\n"),
             *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (!is_empty(line) && find_dialect(line, headings, found))
            return number;
        if (line[strspn(line, " \t,;")] && (*line != '#' || !*headings || *headings == '#'))
            headings = line;
        line = next;
    }
    return 0;
}

bool dtdb_is_xyz(const dtdb_source *source)
{
    dialect found;
    return find_first_point(source, &found) > 0;
}

/* ---- The grid ---- */

/* The different values that one coordinate takes: a hash set, in which NaN is an empty place. */
typedef struct value_set {
    double *values;
    size_t count, capacity;
} value_set;

static void insert(value_set *set, double value)
{
    size_t at = dt_hash_mix(dt_double_bits(value + 0.0)) & (set->capacity - 1);
    while (!isnan(set->values[at]) && set->values[at] != value)
        at = (at + 1) & (set->capacity - 1);
    set->count += isnan(set->values[at]) != 0;
    set->values[at] = value;
}

static bool add(value_set *set, double value)
{
    if (2 * set->count >= set->capacity) {
        value_set grown = {.capacity = set->capacity ? 2 * set->capacity : 256};
        grown.values = malloc(grown.capacity * sizeof *grown.values);
        if (!grown.values)
            return false;
        memset(grown.values, 0xFF, grown.capacity * sizeof *grown.values);
        for (size_t i = 0; i < set->capacity; i++)
            if (!isnan(set->values[i]))
                insert(&grown, set->values[i]);
        free(set->values);
        *set = grown;
    }
    insert(set, value);
    return true;
}

/* Finds the even steps that the values lie on. They may be rounded, and some may be missing, so
 * the smallest gap is only a first guess, which each further value improves. */
static bool find_steps(value_set *set, double *first, double *spacing, double *posts)
{
    double *values = set->values;
    size_t count = 0;
    for (size_t i = 0; i < set->capacity; i++)
        if (!isnan(values[i]))
            values[count++] = values[i];
    if (count == 0)
        return false;
    qsort(values, count, sizeof *values, dt_order_double);
    double range = values[count - 1] - values[0], index = 0;
    *first = values[0];
    *spacing = range;
    for (size_t i = 1; i < count; i++)
        if (values[i] - values[i - 1] > 1e-7 * range)
            *spacing = fmin(*spacing, values[i] - values[i - 1]);
    for (size_t i = 1; i < count; i++) {
        index += round((values[i] - values[i - 1]) / *spacing);
        *spacing = index > 0 ? (values[i] - values[0]) / index : *spacing;
    }
    *posts = index + 1;
    for (size_t i = 1; i < count; i++)
        if (!(fabs(remainder((values[i] - values[0]) / *spacing, 1)) < 0.1))
            return false;
    return true;
}

typedef struct xyz_file {
    dialect dialect;
    size_t first_line, field_count;
    value_set xs, ys;
    double points;
    dtdb_raster *raster; /* it has posts on the second reading */
} xyz_file;

static dt_status refuse_scattered(const dtdb_source *source, dt_error *error)
{
    char quoted[DTDB_QUOTED_BYTES];
    return dt_fail(error, DT_UNSUPPORTED,
                   "cannot read points that lie on no regular, upright grid; convert it with: "
                   "ogr2ogr points.shp CSV:%s -oo X_POSSIBLE_NAMES=x,field_1 -oo "
                   "Y_POSSIBLE_NAMES=y,field_2 -oo Z_POSSIBLE_NAMES=z,field_3 && gdal_grid -a "
                   "linear:radius=0:nodata=-9999 -outsize 1000 1000 points.shp converted.tif",
                   dtdb_quote(quoted, source->path));
}

static dt_status note_point(dtdb_text *text, xyz_file *file, const double point[3], dt_error *error)
{
    file->points++;
    if (!add(&file->xs, point[0]) || !add(&file->ys, point[1]))
        return dt_fail_memory(error);
    return file->xs.count > DTDB_MAX_SIDE || file->ys.count > DTDB_MAX_SIDE
               ? refuse_scattered(text->source, error)
               : DT_OK;
}

static dt_status store_point(dtdb_raster *raster, const double point[3], dt_error *error)
{
    double column = round((point[0] - raster->south_west.x) / raster->spacing_x);
    double row = round((point[1] - raster->south_west.y) / raster->spacing_y);
    if (!(column >= 0 && column < raster->columns && row >= 0 && row < raster->rows))
        return dt_fail(error, DT_DAMAGED, "the file changed while it was read");
    float *post = dtdb_raster_row(raster, (size_t)row) + (size_t)column;
    if (!isnan(*post) && *post != (float)point[2])
        return dt_fail(error, DT_DAMAGED, "the point %.12g, %.12g was given another value before",
                       point[0], point[1]);
    *post = (float)point[2];
    return DT_OK;
}

/* And not a first point with a fault in it, which has numbers in most of its fields. */
static bool is_title(const char *line, char mark)
{
    fields parts;
    split_at(line, mark, &parts);
    size_t numbers = 0;
    for (size_t i = 0; i < parts.count; i++) {
        double value;
        numbers += dtdb_text_number(parts.starts[i], parts.lengths[i], &value) && !isnan(value);
    }
    return 2 * numbers <= parts.count;
}

static dt_status read_points(dtdb_text *text, void *context, dt_error *error)
{
    xyz_file *file = context;
    while (dtdb_text_skip(text)) {
        char *line;
        DT_TRY(dtdb_text_line(text, &line, error));
        if (is_empty(line) ||
            (text->source->line < file->first_line && is_title(line, file->dialect.mark)))
            continue;
        double point[3];
        size_t count;
        if (!parse_point(line, &file->dialect, point, &count))
            return dt_fail(error, DT_DAMAGED, "\"%.60s\" is not x, y and z, parted as on line %zu",
                           line, file->first_line);
        file->field_count = count > file->field_count ? count : file->field_count;
        DT_TRY(file->raster->posts ? store_point(file->raster, point, error)
                                   : note_point(text, file, point, error));
    }
    return DT_OK;
}

static dt_status make_grid(dtdb_source *source, xyz_file *file, dt_error *error)
{
    dtdb_raster *raster = file->raster;
    double columns, rows;
    if (!find_steps(&file->xs, &raster->south_west.x, &raster->spacing_x, &columns) ||
        !find_steps(&file->ys, &raster->south_west.y, &raster->spacing_y, &rows) ||
        !(columns * rows <= MOST_SPARSENESS * file->points))
        return refuse_scattered(source, error);
    if (columns < 2 || rows < 2)
        return dt_fail(error, DT_DAMAGED,
                       "its points lie in one line, and a grid needs 2 each way");
    DT_TRY(dtdb_raster_allocate(raster, columns, rows, error));
    for (size_t i = 0; i < dtdb_raster_count(raster); i++)
        raster->posts[i] = NAN;
    return DT_OK;
}

dt_status dtdb_read_xyz(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    xyz_file file = {.raster = raster};
    file.first_line = find_first_point(source, &file.dialect);
    dt_status status = dtdb_text_read(source, read_points, &file, error);
    if (status == DT_OK)
        status = make_grid(source, &file, error);
    free(file.xs.values);
    free(file.ys.values);
    DT_TRY(status);
    if (file.field_count > 3 && !file.dialect.named)
        dt_warn(
            source->observer,
            "%s: it has %zu columns, and column %zu is taken as z; head them x, y and z to choose",
            source->path, file.field_count, file.dialect.columns[2] + 1);
    return dtdb_text_read(source, read_points, &file, error);
}

/* North row first, as GDAL likes it. A void is left out. */
dt_status dtdb_write_xyz(const dtdb_sink *sink, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    char(*xs)[DT_NUMBER_BYTES] = malloc(raster->columns * sizeof *xs);
    if (!xs)
        return dt_fail_memory(error);
    for (uint32_t column = 0; column < raster->columns; column++)
        dtdb_text_coordinate(xs[column], raster->south_west.x + column * raster->spacing_x);

    for (uint32_t row = raster->rows; row-- > 0;) {
        char y[DT_NUMBER_BYTES], between[DT_NUMBER_BYTES + 2];
        snprintf(between, sizeof between, " %s ",
                 dtdb_text_coordinate(y, raster->south_west.y + row * raster->spacing_y));
        const float *posts = dtdb_raster_row(raster, row);
        for (uint32_t column = 0; column < raster->columns; column++) {
            if (isnan(posts[column]))
                continue;
            fputs(xs[column], sink->stream);
            fputs(between, sink->stream);
            dtdb_text_write(sink->stream, posts[column], '\n');
        }
        dt_progress(sink->observer, "writing", 1 - (row + 1.0) / raster->rows);
    }
    free(xs);
    return DT_OK;
}
