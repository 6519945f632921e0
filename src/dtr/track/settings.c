#include "dtr/track/settings.h"

#include "dtr/common/checklist.h"
#include "util/config.h"
#include "util/text.h"

/* The report's names, from its section 9.3.2.2. It gives no number for its breacher's subcategory,
 * so that is any armoured utility vehicle of the United States. */
static const struct {
    const char *name, *prefix;
} report_names[] = {{"TANK", "1.1.225.1"}, {"BREACHER", "1.1.225.3"}};

typedef struct reading {
    dt_config config;
    dt_rut_settings *settings;
    char vehicles[DT_PATH_BYTES], soils[DT_PATH_BYTES];

    /* The data set being read, what it promised, and the line at which it began; or 0. */
    dt_data_set set;
    int types, points;
    size_t forward_offsets;
    bool has_width, has_depth;
    unsigned line;
} reading;

static void end_set(reading *r)
{
    dt_rut_settings *settings = r->settings;
    dt_config *config = &r->config;
    const dt_data_set *set = &r->set;
    if (r->line == 0)
        return;
    if (set->type_count != (size_t)r->types)
        dt_config_fault(config, r->line, "totalVehicles is %d, and the data set has %zu vehicleID",
                        r->types, set->type_count);
    if (set->point_count == 0 || set->point_count != (size_t)r->points)
        dt_config_fault(config, r->line,
                        "this data set needs trackPoints, and a sideOffset for each; it has %d "
                        "and %zu",
                        r->points, set->point_count);
    if (!r->has_width || !r->has_depth)
        dt_config_fault(config, r->line, "this data set needs depressionWidth and idealDepth");
    if (settings->set_count == DT_MAX_DATA_SETS)
        dt_config_fault(config, r->line, "there may be at most %d data sets", DT_MAX_DATA_SETS);
    else
        settings->sets[settings->set_count++] = *set;
}

static dt_status begin_set(void *context, char *value, dt_error *error)
{
    reading *r = context;
    end_set(r);
    r->set = (dt_data_set){.rut.profile = DT_RUT_REPORT};
    r->points = 0;
    r->forward_offsets = 0;
    r->has_width = r->has_depth = false;
    r->line = r->config.line;
    return dt_field_store(&(dt_field){.integer = &r->types, .min = 1, .max = DT_MAX_SET_TYPES},
                          value, error);
}

static dt_status add_type(void *context, char *value, dt_error *error)
{
    reading *r = context;
    if (r->line == 0)
        return dt_fail(error, DT_INVALID, "begin its data set with totalVehicles");
    if (r->set.type_count == DT_MAX_SET_TYPES)
        return dt_fail(error, DT_FULL, "a data set has at most %d", DT_MAX_SET_TYPES);
    const char *prefix = value;
    for (size_t i = 0; i < DT_COUNT(report_names); i++)
        if (dt_name_equal(value, report_names[i].name))
            prefix = report_names[i].prefix;
    return dt_dis_prefix_parse(prefix, &r->set.types[r->set.type_count++], error);
}

static dt_status read_offset(dt_data_set *set, size_t *count, bool forward, char *value,
                             dt_error *error)
{
    if (*count == DT_MAX_TRACK_POINTS)
        return dt_fail(error, DT_FULL, "a data set has at most %d", DT_MAX_TRACK_POINTS);
    dt_point *point = &set->points[(*count)++];
    const dt_field field = {.real = forward ? &point->y : &point->x, .min = -50, .max = 50};
    return dt_field_store(&field, value, error);
}

static dt_status add_side_offset(void *context, char *value, dt_error *error)
{
    reading *r = context;
    return read_offset(&r->set, &r->set.point_count, false, value, error);
}

static dt_status add_forward_offset(void *context, char *value, dt_error *error)
{
    reading *r = context;
    return read_offset(&r->set, &r->forward_offsets, true, value, error);
}

static dt_status read_file(reading *r, const char *path, const dt_observer *observer,
                           dt_error *error)
{
    dt_rut_settings *settings = r->settings;
    dt_rut *rut = &r->set.rut;
    int promised = 0, attribute;
    bool has_promise = false, chose_table = false;
    double resolution_m; /* the report's, of its queries. Ruts lie on the detail posts */
    const dt_field fields[] = {
        {"vehicles", .path = r->vehicles},
        {"soils", .path = r->soils},
        {"do_heat", .flag = &settings->do_heat},
        {"batch_seconds", .real = &settings->batch_s, .min = 0.1, .max = 2},
        {"store_share", .real = &settings->store_share, .max = 1},
        {"use_table", .flag = &settings->use_table, .given = &chose_table},
        {"xResolution", .real = &resolution_m, .max = 1e6},
        {"yResolution", .real = &resolution_m, .max = 1e6},
        {"attribute", .integer = &attribute, .repeats = true},
        {"datasetTotal", .integer = &promised, .max = DT_MAX_DATA_SETS, .given = &has_promise},
        {"totalVehicles", .parse = begin_set, .context = r, .repeats = true},
        {"vehicleID", .parse = add_type, .context = r, .repeats = true},
        {"trackPoints", .integer = &r->points, .min = 1, .max = DT_MAX_TRACK_POINTS,
         .repeats = true},
        {"sideOffset", .parse = add_side_offset, .context = r, .repeats = true},
        {"forwardOffset", .parse = add_forward_offset, .context = r, .repeats = true},
        {"depressionWidth", .real = &rut->width_m, .min = 0.01, .max = 10, .given = &r->has_width,
         .repeats = true},
        {"bermWidth", .real = &rut->berm_width_m, .max = 10, .repeats = true},
        {"idealDepth", .real = &rut->depth_m, .max = 10, .given = &r->has_depth, .repeats = true},
        {0},
    };
    r->config = (dt_config){path, "TRACK_CONFIG_FILE", fields, .observer = observer};
    dt_status status = dt_config_read(&r->config, error);
    if (status != DT_OK && r->config.faults == 0)
        return status;
    end_set(r);
    if (r->line == 0 && (r->has_width || r->has_depth || r->set.point_count > 0))
        dt_config_fault(&r->config, 0,
                        "a fixed profile needs totalVehicles and vehicleID before it");
    if (has_promise && (size_t)promised != settings->set_count)
        dt_config_fault(&r->config, 0, "datasetTotal is %d, and totalVehicles begins %zu data sets",
                        promised, settings->set_count);
    if (!chose_table)
        settings->use_table = settings->set_count == 0;
    r->config.fields = NULL;
    return dt_config_verdict(&r->config, error);
}

dt_status dt_rut_settings_load(const char *path, const dt_observer *observer,
                               dt_rut_settings *settings, dt_error *error)
{
    *settings =
        (dt_rut_settings){.do_heat = true, .use_table = true, .batch_s = 0.25, .store_share = 0.8};
    reading r = {.settings = settings};
    dt_checklist list = {observer, error};
    if (path)
        dt_checklist_note(&list, read_file(&r, path, observer, &list.fault));
    dt_checklist_note(
        &list, dt_chassis_table_load(r.vehicles, observer, &settings->vehicles, &list.fault));
    dt_checklist_note(&list, dt_soils_load(r.soils, observer, &settings->soils, &list.fault));
    return list.status;
}

void dt_rut_settings_free(dt_rut_settings *settings)
{
    dt_chassis_table_free(settings->vehicles);
    dt_soils_free(settings->soils);
    settings->vehicles = NULL;
    settings->soils = NULL;
}

const dt_data_set *dt_data_set_of(const dt_rut_settings *settings, dt_dis_type type)
{
    const dt_data_set *best = NULL;
    int longest = -1;
    for (const dt_data_set *set = settings->sets; set < settings->sets + settings->set_count;
         set++) {
        for (size_t i = 0; i < set->type_count; i++) {
            if (set->types[i].length > longest && dt_dis_prefix_matches(set->types[i], type)) {
                best = set;
                longest = set->types[i].length;
            }
        }
    }
    return best;
}
