#include "dtr/object/settings.h"

#include "dtr/common/checklist.h"
#include "util/config.h"
#include "util/dis_fields.h"
#include "util/words.h"

#include <dt/mine.h>

#define DATUM_MAX (INT32_MAX - 64)

static dt_status parse_address(void *context, char *value, dt_error *error)
{
    dt_dis_id *id = context;
    char whole[DT_DIS_TEXT_BYTES];
    snprintf(whole, sizeof whole, "%.28s:0", value);
    if (dt_dis_id_parse(whole, id, NULL) != DT_OK || id->site % UINT16_MAX == 0 ||
        id->application % UINT16_MAX == 0)
        return dt_fail(error, DT_INVALID, "\"%s\" is not SITE:APP, each from 1 to 65534", value);
    return DT_OK;
}

static dt_status read_file(const char *path, const dt_observer *observer, dt_object_settings *s,
                           char table[DT_PATH_BYTES], dt_error *error)
{
    static const char *const outputs[] = {"off", "objects", "entities", NULL};
    dt_dis_type *types = s->entity_types;
    const dt_field fields[] = {
        {"output", .integer = &s->output, .choices = outputs},
        {"speak_as", .parse = parse_address, .context = &s->speak_as},
        {"force", .integer = &s->force, .choices = dt_force_names},
        {"max_objects", .integer = &s->max_objects, .min = 1, .max = 32000},
        {"pdus_per_second", .real = &s->pdus_per_second, .min = 1, .max = 20000},
        {"heartbeat", .real = &s->heartbeat_s, .min = 0.1, .max = 3600},
        {"ditch_depth", .real = &s->ditch_depth_m, .min = 0.02, .max = 100},
        {"lane_depth", .real = &s->lane_depth_m, .min = 0.01, .max = 100},
        {"mines_on_request", .flag = &s->mines_on_request},
        {"minefield_entity", .parse = dt_field_parse_type, .context = &types[DT_THING_MINEFIELD]},
        {"ditch_entity", .parse = dt_field_parse_type, .context = &types[DT_THING_DITCH]},
        {"lane_entity", .parse = dt_field_parse_type, .context = &types[DT_THING_LANE]},
        {"rubble_entity", .parse = dt_field_parse_type, .context = &types[DT_THING_RUBBLE]},
        {"crater_entity", .parse = dt_field_parse_type, .context = &types[DT_THING_CRATER]},
        {"set_data", .flag = &s->set_data},
        {"breach_subtract_information", .integer = &s->datums.subtract, .max = DATUM_MAX},
        {"breach_texture_information", .integer = &s->datums.texture, .max = DATUM_MAX},
        {"breach_polygon_number", .integer = &s->datums.polygon_number, .max = DATUM_MAX},
        {"breach_polygon_information", .integer = &s->datums.polygon, .max = DATUM_MAX},
        {"ding_id", .integer = &s->datums.ding, .max = DATUM_MAX},
        {"input", .flag = &s->input},
        {"objects", .path = table},
        {"fill_deactivated", .flag = &s->fill_deactivated},
        {"same_crater", .real = &s->same_crater_m, .max = 100},
        {"max_length", .real = &s->max_length_m, .min = 1, .max = 20000},
        {"max_width", .real = &s->max_width_m, .min = 0.1, .max = 200},
        {"max_depth", .real = &s->max_depth_m, .min = 0.1, .max = 50},
        {"max_mines", .integer = &s->max_mines, .max = UINT16_MAX},
        {"mine", .parse = dt_field_parse_type, .context = &s->mine},
        {0},
    };
    dt_config config = {path, "OBJECT_CONFIG_FILE", fields, .observer = observer};
    DT_TRY(dt_config_read(&config, error));
    if (s->lane_depth_m >= s->ditch_depth_m)
        dt_config_fault(&config, 0, "lane_depth (%g) must be less than ditch_depth (%g)",
                        s->lane_depth_m, s->ditch_depth_m);
    return dt_config_verdict(&config, error);
}

static dt_dis_type land_feature(uint8_t category, uint8_t subcategory)
{
    return (dt_dis_type){DT_KIND_CULTURAL_FEATURE, DT_DOMAIN_LAND, .category = category,
                         .subcategory = subcategory};
}

dt_status dt_object_settings_load(const char *path, const dt_observer *observer,
                                  dt_object_settings *settings, dt_error *error)
{
    *settings = (dt_object_settings){
        .max_objects = 30000,
        .pdus_per_second = 500,
        .heartbeat_s = 5,
        .ditch_depth_m = 0.5,
        .lane_depth_m = 0.12,
        .set_data = true,
        .entity_types = {[DT_THING_MINEFIELD] = land_feature(5, 10),
                         [DT_THING_DITCH] = land_feature(5, 2),
                         [DT_THING_LANE] = land_feature(6, 1),
                         [DT_THING_RUBBLE] = land_feature(5, 20),
                         [DT_THING_CRATER] = land_feature(4, 0)},
        .datums = {2962000, 2962100, 2962001, 2962002, 2962003},
        .input = true,
        .same_crater_m = 1,
        .max_length_m = 2000,
        .max_width_m = 30,
        .max_depth_m = 8,
        .max_mines = 10000,
        .mine = dt_mine_default(DT_FUSE_PROXIMITY).munition,
    };
    char table[DT_PATH_BYTES] = "";
    dt_checklist list = {observer, error};
    if (path)
        dt_checklist_note(&list, read_file(path, observer, settings, table, &list.fault));
    dt_checklist_note(&list, dt_shape_table_load(table, observer, &settings->shapes, &list.fault));
    return list.status;
}

void dt_object_settings_free(dt_object_settings *settings)
{
    dt_shape_table_free(&settings->shapes);
}
