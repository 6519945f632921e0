#include "settings.h"

#include "util/config.h"
#include "util/lines.h"
#include "util/rect.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

#define MAX_TYPES 4096
#define FAR_M 1e9

static bool take_number(char **rest, double least, double most, double *number)
{
    const char *word = dt_next_word(rest);
    return word && dt_parse_real(word, number) && *number >= least && *number <= most;
}

static bool take_whole(char **rest, double most, double *number)
{
    return take_number(rest, 0, most, number) && *number == floor(*number);
}

/* The rest of a line, which may be in double quotes. */
static void take_title(char *rest, char title[TITLE_BYTES])
{
    rest += strspn(rest, " \t");
    const char *text = *rest == '"' ? dt_next_word(&rest) : rest;
    dt_text_copy(title, TITLE_BYTES, text ? text : "");
}

static dt_status parse_attribute(void *context, char *rest, dt_error *error)
{
    settings *s = context;
    attribute_style style = {0};
    double key;
    bool sound = take_whole(&rest, DTDB_MAX_LAYERS - 1, &key);
    for (size_t i = 0; sound && i < 8; i++)
        sound = i % 4 == 0 ? take_number(&rest, -FAR_M, FAR_M, &style.ends[i / 4][0])
                           : take_number(&rest, 0, 255, &style.ends[i / 4][i % 4]);
    if (!sound)
        return dt_fail(error, DT_INVALID,
                       "write KEY LOW R G B HIGH R G B NAME, with colours from 0 to 255");
    if (style.ends[0][0] >= style.ends[1][0])
        return dt_fail(error, DT_INVALID, "the first value must be below the second");
    style.layer = (dtdb_layer_id)key;
    if (settings_attribute(s, style.layer))
        return dt_fail(error, DT_INVALID, "key %.0f has a line already; keep one of them", key);
    take_title(rest, style.title);

    attribute_style *grown =
        dt_array_grow(s->attributes, &s->attribute_capacity, s->attribute_count + 1, sizeof style);
    if (!grown)
        return dt_fail_memory(error);
    s->attributes = grown;
    grown[s->attribute_count++] = style;
    return DT_OK;
}

/* Zeros at the end of a type mean "any", as they do in DIS. */
static dt_status parse_type(void *context, char *rest, dt_error *error)
{
    settings *s = context;
    double f[7] = {0};
    type_style style = {0};
    bool sound = true;
    for (int i = 0; sound && i < 7; i++) {
        sound = take_whole(&rest, i == 2 ? UINT16_MAX : UINT8_MAX, &f[i]);
        style.prefix.length = f[i] != 0 ? i + 1 : style.prefix.length;
    }
    const char *symbol = sound ? dt_next_word(&rest) : NULL;
    if (!symbol)
        return dt_fail(error, DT_INVALID, "write the seven numbers of a DIS type, SYMBOL and NAME");
    if (s->type_count == MAX_TYPES)
        return dt_fail(error, DT_FULL, "there may be at most %d types", MAX_TYPES);
    style.prefix.type = (dt_dis_type){f[0], f[1], f[2], f[3], f[4], f[5], f[6]};
    dt_text_copy(style.symbol, sizeof style.symbol, symbol);
    take_title(rest, style.name);

    type_style *grown = dt_array_grow(s->types, &s->type_capacity, s->type_count + 1, sizeof style);
    if (!grown)
        return dt_fail_memory(error);
    s->types = grown;
    grown[s->type_count++] = style;
    return DT_OK;
}

static dt_status read_config(settings *s, const char *path, const dt_observer *observer,
                             dt_error *error)
{
    const dt_field fields[] = {
        {"FrameRate", .real = &s->frame_hz, .min = 0.1, .max = 60},
        {"eyeX", .real = &s->eye[0], .min = -FAR_M, .max = FAR_M, .given = &s->has_eye},
        {"eyeY", .real = &s->eye[1], .min = -FAR_M, .max = FAR_M, .given = &s->has_eye},
        {"eyeZ", .real = &s->eye[2], .min = -FAR_M, .max = FAR_M, .given = &s->has_eye},
        {"rotationX", .real = &s->rotation_deg[0], .min = -360, .max = 360},
        {"rotationY", .real = &s->rotation_deg[1], .min = -360, .max = 360},
        {"rotationZ", .real = &s->rotation_deg[2], .min = -360, .max = 360},
        {"swX", .real = &s->area.x0, .min = -FAR_M, .max = FAR_M},
        {"swY", .real = &s->area.y0, .min = -FAR_M, .max = FAR_M},
        {"neX", .real = &s->area.x1, .min = -FAR_M, .max = FAR_M},
        {"neY", .real = &s->area.y1, .min = -FAR_M, .max = FAR_M},
        {"attribute", .parse = parse_attribute, .context = s, .repeats = true},
        {"DISEntityType", "DISmodel", .parse = parse_type, .context = s, .repeats = true},
        /* The report's settings that have nothing left to set. */
        {"postSpacingX"},
        {"postSpacingY"},
        {"eyeScale"},
        {"symbolFile"},
        {0},
    };
    dt_config config = {path, "VIS_CONFIG_FILE", fields, observer, .heading_optional = true};
    DT_TRY(dt_config_read(&config, error));
    if (s->has_eye && isnan(s->eye[0] + s->eye[1] + s->eye[2]))
        dt_config_fault(&config, 0, "give all three of eyeX, eyeY and eyeZ, or none");
    dt_rect a = s->area;
    if (dt_rect_is_empty(a) && isfinite(fmin(fmin(a.x0, a.y0), fmin(-a.x1, -a.y1))))
        dt_config_fault(&config, 0,
                        "give swX and swY, and neX and neY north-east of them; or none");
    return dt_config_verdict(&config, error);
}

static dt_status add_vehicle(settings *s, const char *name, dt_error *error)
{
    if (s->vehicle_count == MAX_VEHICLES)
        return dt_fail(error, DT_FULL, "there may be at most %d vehicles", MAX_VEHICLES);
    DT_TRY(dt_vehicle_spec_load(name, NULL, &s->vehicles[s->vehicle_count], error));
    const char *added = s->vehicles[s->vehicle_count++]->name;
    for (size_t i = 0; i + 1 < s->vehicle_count; i++)
        if (strcmp(s->vehicles[i]->name, added) == 0)
            return dt_fail(error, DT_INVALID, "two vehicles have the name \"%s\"", added);
    return DT_OK;
}

dt_status settings_add_vehicle(void *context, char *name, dt_error *error)
{
    return add_vehicle(context, name, error);
}

static dt_status add_usual_vehicles(settings *s, dt_error *error)
{
    static const char *const names[] = {"m1a1", "dozer", "breacher", "avlb"};
    for (size_t i = 0; i < DT_COUNT(names); i++)
        DT_TRY(add_vehicle(s, names[i], error));
    return DT_OK;
}

/* NULL unless the site has that file. */
static const char *in_site(const settings *s, const char *name, char path[DT_PATH_BYTES])
{
    bool found = s->site && dt_path_join(path, s->site, name, NULL) == DT_OK;
    return found && access(path, F_OK) == 0 ? path : NULL;
}

dt_status settings_load(settings *s, const char *path, const dt_observer *observer, dt_error *error)
{
    char own[DT_PATH_BYTES];
    if (s->site && realpath(s->site, own))
        dt_text_copy(s->site_name, sizeof s->site_name, strrchr(own, '/') + 1);
    s->frame_hz = 10;
    s->eye[0] = s->eye[1] = s->eye[2] = NAN;
    s->area = DT_NO_RECT;
    DT_TRY(dt_soils_load(in_site(s, "soils.txt", own), observer, &s->soils, error));
    DT_TRY(dt_munitions_load(in_site(s, "munitions.txt", own), observer, &s->munitions, error));
    if (s->vehicle_count == 0)
        DT_TRY(add_usual_vehicles(s, error));
    path = path ? path : in_site(s, "vis.cfg", own);
    return path ? read_config(s, path, observer, error) : DT_OK;
}

void settings_free(settings *s)
{
    for (size_t i = 0; i < s->vehicle_count; i++)
        dt_vehicle_spec_free(s->vehicles[i]);
    free(s->attributes);
    free(s->types);
    dt_soils_free(s->soils);
    dt_munitions_free(s->munitions);
}

const attribute_style *settings_attribute(const settings *s, dtdb_layer_id layer)
{
    for (size_t i = 0; i < s->attribute_count; i++)
        if (s->attributes[i].layer == layer)
            return &s->attributes[i];
    return NULL;
}

const type_style *settings_type(const settings *s, dt_dis_type type)
{
    const type_style *best = NULL;
    for (size_t i = 0; i < s->type_count; i++)
        if (dt_dis_prefix_matches(s->types[i].prefix, type) &&
            (!best || s->types[i].prefix.length > best->prefix.length))
            best = &s->types[i];
    return best;
}
