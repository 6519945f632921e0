#include "dtr/minefield/settings.h"

#include "dtr/common/checklist.h"
#include "util/config.h"
#include "util/dis_fields.h"
#include "util/hash.h"
#include "util/text.h"
#include "util/words.h"

#include <stdlib.h>

#define MAX_MINES 10000000

typedef struct reading {
    dt_config config;
    dt_minefield_settings *settings;
    char vehicles[DT_PATH_BYTES];

    /* What the next mine is like. */
    dt_mine model;
    int fuse;
    bool has_radius;

    /* The field being read, and the line at which it began; or 0. */
    int promised, found;
    unsigned line;
} reading;

static void end_field(reading *r)
{
    if (r->line != 0 && r->found != r->promised)
        dt_config_fault(&r->config, r->line, "this field has %d mine%s, not %d; mend the number",
                        r->found, r->found == 1 ? "" : "s", r->promised);
    r->line = 0;
}

static dt_status begin_field(void *context, char *value, dt_error *error)
{
    reading *r = context;
    end_field(r);
    if (r->model.field == UINT16_MAX)
        return dt_fail(error, DT_FULL, "there may be at most %d", UINT16_MAX);
    r->model.field++;
    r->found = 0;
    DT_TRY(dt_field_store(&(dt_field){.integer = &r->promised, .max = MAX_MINES}, value, error));
    r->line = r->config.line;
    return DT_OK;
}

/* Adding 0 turns -0 into 0. */
static uint64_t key_of(dt_point at)
{
    return dt_hash_add(dt_hash_add(0, dt_double_bits(at.x + 0.0)), dt_double_bits(at.y + 0.0)) | 1;
}

/* "1,5 2" has a decimal comma, and is not three numbers. */
static bool read_place(const char *text, double place[3])
{
    const char *comma = strchr(text, ',');
    bool one_comma = comma && !strchr(comma + 1, ',');
    return dt_parse_reals(text, place, 2) || (!one_comma && dt_parse_reals(text, place, 3));
}

static dt_status add_mine(void *context, char *value, dt_error *error)
{
    reading *r = context;
    dt_minefield_settings *settings = r->settings;
    double place[3];
    r->found++;
    if (!read_place(value, place))
        return dt_fail(error, DT_INVALID,
                       "\"%.60s\" is not a place; write X Y, or X Y Z, with decimal points", value);
    dt_mine *grown =
        dt_array_grow(settings->mines, &settings->capacity, settings->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    settings->mines = grown;
    dt_mine *mine = &grown[settings->count++];
    *mine = r->model;
    mine->at = (dt_point){place[0], place[1]};
    mine->key = key_of(mine->at);
    mine->fuse = (dt_fuse)r->fuse;
    if (!r->has_radius)
        mine->radius_m = dt_mine_default(mine->fuse).radius_m;
    return DT_OK;
}

static dt_status read_file(reading *r, const char *path, const dt_observer *observer,
                           dt_error *error)
{
    const dt_field fields[] = {
        {"vehicles", .path = r->vehicles},
        {"field", .parse = begin_field, .context = r, .repeats = true},
        {"mine", .parse = add_mine, .context = r, .repeats = true},
        {"munition", .parse = dt_field_parse_type, .context = &r->model.munition, .repeats = true},
        {"fuse", .integer = &r->fuse, .choices = dt_fuse_names, .repeats = true},
        {"radius", .real = &r->model.radius_m, .max = DT_MINE_MAX_RADIUS_M, .given = &r->has_radius,
         .repeats = true},
        {"trigger_kg", .real = &r->model.trigger_kg, .max = 1e7, .repeats = true},
        {0},
    };
    r->config = (dt_config){path, "MINEFIELD_DATA_FILE", fields, .observer = observer};
    dt_status status = dt_config_read(&r->config, error);
    r->config.fields = NULL;
    if (status != DT_OK && r->config.faults == 0)
        return status;
    end_field(r);
    return dt_config_verdict(&r->config, error);
}

dt_status dt_minefield_settings_load(const char *path, const dt_observer *observer,
                                     dt_minefield_settings *settings, dt_error *error)
{
    *settings = (dt_minefield_settings){0};
    reading r = {.settings = settings, .model = dt_mine_default(DT_FUSE_PROXIMITY)};
    r.model.from_file = true;
    dt_checklist list = {observer, error};
    if (path)
        dt_checklist_note(&list, read_file(&r, path, observer, &list.fault));
    dt_checklist_note(
        &list, dt_chassis_table_load(r.vehicles, observer, &settings->vehicles, &list.fault));
    return list.status;
}

void dt_minefield_settings_free(dt_minefield_settings *settings)
{
    free(settings->mines);
    dt_chassis_table_free(settings->vehicles);
    *settings = (dt_minefield_settings){0};
}
