/* Reading a vehicle file. */
#include <dt/vehicle.h>

#include "dtr/vehicle/powertrain.h"
#include "util/config.h"
#include "util/dis_fields.h"
#include "util/lines.h"
#include "util/tables.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

#define ENDING ".vehicle"
#define NAME_BYTES 32
#define MAX_GEARS 24

typedef struct gearbox {
    double ratios[MAX_GEARS];
    uint32_t count;
} gearbox;

/* A spec, and what it points to. */
typedef struct loaded_spec {
    dt_vehicle_spec spec;
    char name[NAME_BYTES], model[NAME_BYTES], equipment[NAME_BYTES], equipment_path[DT_PATH_BYTES];
    gearbox forward, reverse;
} loaded_spec;

static dt_status parse_name(void *name, char *value, dt_error *error)
{
    if (!dt_text_copy(name, NAME_BYTES, value))
        return dt_fail(error, DT_INVALID, "it has at most %d bytes", NAME_BYTES - 1);
    return DT_OK;
}

static dt_status parse_gears(void *context, char *value, dt_error *error)
{
    gearbox *gears = context;
    *gears = (gearbox){0};
    for (char *word; (word = dt_next_word(&value)); gears->count++) {
        if (gears->count == MAX_GEARS)
            return dt_fail(error, DT_INVALID, "there may be at most %d", MAX_GEARS);
        double *ratio = &gears->ratios[gears->count];
        DT_TRY(dt_field_store(&(dt_field){.real = ratio, .min = 0.1, .max = 200}, word, error));
        if (gears->count > 0 && ratio[0] >= ratio[-1])
            return dt_fail(error, DT_INVALID, "list the ratios from the greatest to the least");
    }
    return gears->count > 0 ? DT_OK : dt_fail(error, DT_INVALID, "it needs at least one ratio");
}

/* The name of its file in data/, or else a failure that lists the vehicles there. */
static dt_status find_built_in(const char *name, const char **file, dt_error *error)
{
    char known[256] = "";
    dt_buffer list = dt_buffer_over(known, sizeof known);
    for (const dt_table *table = dt_tables; table->name; table++) {
        const char *ending = strrchr(table->name, '.');
        if (!ending || strcmp(ending, ENDING) != 0)
            continue;
        char stem[NAME_BYTES];
        snprintf(stem, sizeof stem, "%.*s", (int)(ending - table->name), table->name);
        if (dt_name_equal(stem, name)) {
            *file = table->name;
            return DT_OK;
        }
        dt_put_format(&list, "%s%s", list.size ? ", " : "", stem);
    }
    return dt_fail(error, DT_NOT_FOUND, "unknown vehicle \"%.200s\"; choose from %s", name, known);
}

static dt_status parse_like(void *file, char *value, dt_error *error)
{
    return find_built_in(value, file, error);
}

static void check_together(dt_config *config, const dt_vehicle_spec *s)
{
    if (s->contact_m > 2 * s->trench_m || 2 * s->trench_m > s->length_m)
        dt_config_fault(config, 0,
                        "trench_m must lie between half of contact_m and half of length_m");
    if (s->vci50_psi < s->vci1_psi)
        dt_config_fault(config, 0, "vci50_psi must be at least vci1_psi");
    if (s->idle_rpm > s->stall_rpm || s->stall_rpm >= s->rated_rpm)
        dt_config_fault(config, 0, "idle_rpm, stall_rpm and rated_rpm must rise in that order");
    if (s->torque_nm < dt_rated_torque_nm(s))
        dt_config_fault(config, 0,
                        "torque_nm must be at least the %.0f that power_kw needs at rated_rpm",
                        ceil(dt_rated_torque_nm(s)));
}

static dt_status read_over(dt_config config, bool whole, loaded_spec *loaded, dt_error *error)
{
    dt_vehicle_spec *s = &loaded->spec;
    double top_km_h = s->top_m_s * 3.6;
#define NUMBER(name, least, most)                                                                  \
    {                                                                                              \
#name, .real = &s->name, .min = (least), .max = (most), .required = whole                  \
    }
    const dt_field fields[] = {
        {.name = "like"},
        {"name", .parse = parse_name, .context = loaded->name, .required = whole},
        {"type", .parse = dt_field_parse_type, .context = &s->type, .required = whole},
        {"model", .parse = parse_name, .context = loaded->model},
        {"equipment", .parse = parse_name, .context = loaded->equipment},
        {"equipment_file", .path = loaded->equipment_path},
        {"turret", .flag = &s->turret},
        NUMBER(mass_kg, 50, 1e6),
        NUMBER(length_m, 0.5, 30),
        NUMBER(width_m, 0.3, 15),
        NUMBER(height_m, 0.2, 15),
        NUMBER(gauge_m, 0.2, 15),
        NUMBER(tread_m, 0.05, 5),
        NUMBER(contact_m, 0.3, 30),
        NUMBER(clear_m, 0.01, 5),
        NUMBER(armour_kg, 0.01, 1e6),
        NUMBER(trench_m, 0.15, 15),
        NUMBER(step_m, 0.05, 5),
        NUMBER(fording_m, 0.01, 100),
        NUMBER(side_grade, 0.05, 2),
        NUMBER(vci1_psi, 1, 500),
        NUMBER(vci50_psi, 1, 1000),
        NUMBER(grip, 0.1, 1.5),
        NUMBER(rolling, 0.005, 0.3),
        NUMBER(power_kw, 0.1, 1e4),
        NUMBER(torque_nm, 0.1, 1e6),
        NUMBER(idle_rpm, 0, 5e4),
        NUMBER(stall_rpm, 100, 5e4),
        NUMBER(rated_rpm, 100, 5e4),
        NUMBER(spool_s, 0.01, 3),
        {"forward", .parse = parse_gears, .context = &loaded->forward, .required = whole},
        {"reverse", .parse = parse_gears, .context = &loaded->reverse, .required = whole},
        NUMBER(final_drive, 0.1, 200),
        NUMBER(sprocket_m, 0.02, 3),
        NUMBER(efficiency, 0.1, 1),
        {"top_km_h", .real = &top_km_h, .min = 1, .max = 140, .required = whole},
        NUMBER(brake_m_s2, 0.5, 10),
        NUMBER(pivot_deg_s, 3, 120),
        {0},
    };
#undef NUMBER
    config.fields = fields;
    DT_TRY(dt_config_read(&config, error));
    s->top_m_s = top_km_h / 3.6;
    if (dt_name_equal(loaded->equipment, "none"))
        loaded->equipment[0] = '\0';
    s->forward = (dt_gears){loaded->forward.ratios, loaded->forward.count};
    s->reverse = (dt_gears){loaded->reverse.ratios, loaded->reverse.count};
    check_together(&config, s);
    return dt_config_verdict(&config, error);
}

static dt_status load(const char *path, bool built_in, const dt_observer *observer,
                      loaded_spec *loaded, dt_error *error)
{
    const dt_config config = {path, "VEHICLE_FILE", .observer = observer, .built_in = built_in};
    const char *like = NULL;
    dt_config glance = config;
    glance.fields = (const dt_field[]){{"like", .parse = parse_like, .context = &like}, {0}};
    glance.skip_unknown = true;
    DT_TRY(dt_config_read(&glance, error));

    if (like)
        DT_TRY(load(like, true, observer, loaded, error));
    return read_over(config, !like, loaded, error);
}

dt_status dt_vehicle_spec_load(const char *name, const dt_observer *observer,
                               dt_vehicle_spec **spec, dt_error *error)
{
    *spec = NULL;
    const char *file = name;
    dt_error unknown;
    bool built_in = find_built_in(name, &file, &unknown) == DT_OK;
    if (!built_in && access(name, F_OK) != 0)
        return dt_fail(error, DT_NOT_FOUND, "%s, or give the path of a vehicle file",
                       unknown.message);
    loaded_spec *made = malloc(sizeof *made);
    if (!made)
        return dt_fail_memory(error);
    *made = (loaded_spec){{made->name, .model = made->model, .equipment = made->equipment,
                           .equipment_path = made->equipment_path},
                          .model = "tracked"};
    dt_status status = load(file, built_in, observer, made, error);
    if (status == DT_OK)
        *spec = &made->spec;
    else
        free(made);
    return status;
}

void dt_vehicle_spec_free(dt_vehicle_spec *spec)
{
    free(spec); /* the first member of its loaded_spec */
}
