#include "report_files.h"

#include "util/config.h"
#include "util/log.h"
#include "util/text.h"

static dt_status read_fields(const char *path, const dt_field *fields, dt_error *error)
{
    return dt_config_read(&(dt_config){path, .fields = fields, .observer = dt_log_checker()},
                          error);
}

/* The rate, the frame and the time stamps shaped the report's traffic with its services. Ours need
 * none of them. A site among the options comes before the key. */
static dt_status read_portal(const char *path, const host_settings *settings, int32_t *key,
                             dt_error *error)
{
    int32_t named = 0;
    const dt_field fields[] = {
        {"control_shared_memory_key", .parse = dt_config_parse_key, .context = &named},
        {.name = "application_name"},
        {.name = "interface_cycle_rate"},
        {.name = "coordinate_frame"},
        {.name = "absolute_time_stamps"},
        {0},
    };
    DT_TRY(read_fields(path, fields, error));
    if (!settings->site && *key == 0)
        *key = named;
    return DT_OK;
}

static dt_status read_environment(const char *path, host_settings *settings, dt_error *error)
{
    char entity[DT_PATH_BYTES], terrain[DT_PATH_BYTES], fluid[DT_PATH_BYTES] = "";
    const dt_field fields[] = {
        {"entity_portal_file", .path = entity, .required = true},
        {"terrain_portal_file", .path = terrain, .required = true},
        {"fluid_portal_file", .path = fluid},
        {0},
    };
    DT_TRY(read_fields(path, fields, error));
    DT_TRY(read_portal(entity, settings, &settings->entity_key, error));
    DT_TRY(read_portal(terrain, settings, &settings->terrain_key, error));
    return *fluid ? read_portal(fluid, settings, &settings->fluid_key, error) : DT_OK;
}

static dt_status parse_appearance(void *appearance, char *value, dt_error *error)
{
    int64_t bits;
    if (!dt_parse_integer(value, &bits) || bits < 0 || bits > UINT32_MAX ||
        (bits & DT_APPEARANCE_DEACTIVATED))
        return dt_fail(error, DT_INVALID, "\"%s\" is not the 32 bits of an active entity", value);
    *(uint32_t *)appearance = (uint32_t)bits;
    return DT_OK;
}

static dt_status read_manager(const char *path, host_settings *settings, dt_entity *entity,
                              dt_error *error)
{
    dt_dis_type *t = &entity->type;
    int number = 0, algorithm = entity->algorithm;
    int type[] = {t->kind,        t->domain,   t->country, t->category,
                  t->subcategory, t->specific, t->extra};
    const dt_field fields[] = {
        {"exerciseID", .integer = &settings->exercise, .min = 1, .max = 255},
        {"entity", .integer = &number, .min = 1, .max = LAST_ENTITY_NUMBER},
        {"kind", .integer = &type[0], .max = 255},
        {"domain", .integer = &type[1], .max = 255},
        {"country", .integer = &type[2], .max = 65535},
        {"category", .integer = &type[3], .max = 255},
        {"subcategory", .integer = &type[4], .max = 255},
        {"specific", .integer = &type[5], .max = 255},
        {"extra", .integer = &type[6], .max = 255},
        {"appearance", .parse = parse_appearance, .context = &entity->appearance},
        {"drAlgorithm", .integer = &algorithm, .max = DT_RECKON_FVB},
        {0},
    };
    DT_TRY(read_fields(path, fields, error));
    *t = (dt_dis_type){type[0], type[1], type[2], type[3], type[4], type[5], type[6]};
    entity->id.number = (uint16_t)number;
    entity->algorithm = (uint8_t)algorithm;
    return DT_OK;
}

typedef struct general_host {
    const char *path;
    mission *mission;
} general_host;

/* "MlA1" is how the scanned report spells it. */
static dt_status parse_host_type(void *context, char *value, dt_error *error)
{
    const general_host *host = context;
    char beside[DT_PATH_BYTES];
    DT_TRY(dt_path_beside(beside, host->path, value, error));
    const char *name = dt_name_equal(value, "MlA1")        ? "m1a1"
                       : dt_name_equal(value, "bulldozer") ? "dozer"
                       : strpbrk(value, "./")              ? beside
                                                           : value;
    return mission_add_vehicle(host->mission, name, error);
}

static dt_status read_host(const char *path, host_settings *settings, mission *m, dt_error *error)
{
    char interface[DT_PATH_BYTES], manager[DT_PATH_BYTES];
    general_host host = {path, m};
    const dt_field fields[] = {
        {"type_of_host", .parse = parse_host_type, .context = &host, .required = true},
        {"interface_manager_file", .path = interface, .required = true},
        {"vehicle_manager_file", .path = manager, .required = true},
        {0},
    };
    DT_TRY(read_fields(path, fields, error));
    DT_TRY(read_fields(interface, (const dt_field[]){{.name = "interface_name"}, {0}}, error));
    return read_manager(manager, settings, &m->plans[m->count - 1].entity, error);
}

dt_status report_files_read(const char *master, host_settings *settings, mission *m,
                            dt_error *error)
{
    char environment[DT_PATH_BYTES], host[DT_PATH_BYTES];
    const dt_field fields[] = {
        {"environment_portal_file", .path = environment, .required = true},
        {"general_host_file", .path = host, .required = true},
        {0},
    };
    DT_TRY(read_fields(master, fields, error));
    DT_TRY(read_environment(environment, settings, error));
    return read_host(host, settings, m, error);
}
