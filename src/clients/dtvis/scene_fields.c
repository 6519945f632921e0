/* Listing and describing the fields. scene.c reads them. */
#include "scene.h"

#include "posts.h"
#include "say.h"

#include "util/rect.h"
#include "util/text.h"

#include <stdlib.h>

#define FINEST_STEP 0x1p-10

typedef struct field_style {
    const char *name, *title, *unit;
    double low, high; /* both 0: as the base has them */
    double step;      /* 0: the finest */
} field_style;

static const field_style styles[] = {
    {"elevation", "Elevation", "m"},
    {"soil", "Soil", "", .step = 1},
    {"loose", "Loose soil", "m", 0, 0.5, 0x1p-8},
    {"compaction", "Compaction", "m", 0, 0.1},
    {"temperature", "Temperature", "°C", 10, 50, 0x1p-3},
    {"change", "Change in height", "m", -1, 1},
    {"water_depth", "Water depth", "m", 0, 2},
    {"water_u", "Flow east", "m/s", -2, 2, 0x1p-6},
    {"water_v", "Flow north", "m/s", -2, 2, 0x1p-6},
};

static const char *name_of(const scene *s, const field *f)
{
    static const char *const water[] = {"water_depth", "water_u", "water_v"};
    switch (f->kind) {
    case FIELD_TEMPERATURE:
        return "temperature";
    case FIELD_CHANGE:
        return "change";
    case FIELD_WATER:
        return water[f->layer];
    default:
        return f->layer == DTDB_ELEVATION ? "elevation"
               : f->layer == s->soil      ? "soil"
                                          : dtdb_describe(s->ground)->layers[f->layer].name;
    }
}

static field_style style_of(const scene *s, const field *f)
{
    const char *name = name_of(s, f);
    for (size_t i = 0; i < DT_COUNT(styles); i++)
        if (dt_name_equal(name, styles[i].name))
            return styles[i];
    return (field_style){name, name, ""};
}

static void measure_base(const dtdb_layer *layer, field *f)
{
    size_t count = layer->posts ? (size_t)layer->columns * layer->rows : 0;
    float low = count ? layer->posts[0] : layer->constant, high = low;
    for (size_t i = 0; i < count; i++) {
        low = layer->posts[i] < low ? layer->posts[i] : low;
        high = layer->posts[i] > high ? layer->posts[i] : high;
    }
    f->low = low;
    f->high = high;
}

static void add_field(scene *s, field_kind kind, dtdb_layer_id layer)
{
    field f = {kind, layer};
    field_style style = style_of(s, &f);
    f = (field){kind, layer, style.step ? style.step : FINEST_STEP, style.low, style.high};
    if (f.low == f.high)
        measure_base(&dtdb_describe(s->ground)->layers[layer], &f);
    while (fmax(-f.low, f.high) > f.step * 0x1p28)
        f.step *= 2;
    s->fields[s->field_count++] = f;
}

dt_status scene_list_fields(scene *s, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(s->ground);
    scene_free(s);
    s->fields = calloc(spec->layer_count + MAX_OTHER_FIELDS, sizeof *s->fields);
    if (!s->fields)
        return dt_fail_memory(error);
    s->extent = spec->extent;
    s->spacing_m = spec->layers[DTDB_ELEVATION].detail_spacing_m;
    double side_m = fmax(s->extent.x1 - s->extent.x0, s->extent.y1 - s->extent.y0);
    for (s->levels = 1; ldexp(PATCH_CELLS * s->spacing_m, (int)s->levels - 1) < side_m;)
        s->levels++;

    s->soil = dt_soil_layer(s->ground);
    dtdb_layer_id temperature = dt_temperature_layer(s->ground);
    for (dtdb_layer_id layer = 0; layer < spec->layer_count; layer++)
        add_field(s, layer == temperature ? FIELD_TEMPERATURE : FIELD_LAYER, layer);
    add_field(s, FIELD_CHANGE, DTDB_ELEVATION);
    for (dtdb_layer_id layer = DT_WATER_DEPTH; layer <= DT_WATER_V; layer++)
        add_field(s, FIELD_WATER, layer);
    for (dtdb_layer_id vehicle = 0; vehicle < s->settings->vehicle_count; vehicle++)
        s->fields[s->field_count++] = (field){FIELD_MOBILITY, vehicle, .step = 1};
    return DT_OK;
}

void scene_free(scene *s)
{
    free(s->fields);
    s->fields = NULL;
    s->field_count = 0;
}

static void describe_soils(const dt_soils *soils, dt_json_writer *json)
{
    int last = DT_SOIL_MAX_NUMBER;
    while (last > 0 && dt_soils_get(soils, last)->number != last)
        last--;
    dt_json_begin_array(json, "classes");
    for (int number = 0; number <= last; number++)
        dt_json_put_text(json, NULL, dt_soils_get(soils, number)->name);
    dt_json_end_array(json);
}

static void describe_field(const scene *s, const field *f, dt_json_writer *json)
{
    static const char *const kinds[] = {"layer", "layer", "change", "water"};
    field_style style = style_of(s, f);
    bool is_layer = f->kind == FIELD_LAYER || f->kind == FIELD_TEMPERATURE;
    const attribute_style *own = is_layer ? settings_attribute(s->settings, f->layer) : NULL;
    dt_json_begin_object(json, NULL);
    dt_json_put_text(json, "name", style.name);
    dt_json_put_text(json, "title", own && *own->title ? own->title : style.title);
    dt_json_put_text(json, "kind", kinds[f->kind]);
    dt_json_put_text(json, "unit", style.unit);
    dt_json_put_real(json, "step", f->step);
    dt_json_put_real(json, "low", own ? own->ends[0][0] : f->low);
    dt_json_put_real(json, "high", own ? own->ends[1][0] : f->high > f->low ? f->high : f->low + 1);
    if (own) {
        dt_json_begin_array(json, "colours");
        say_numbers(json, NULL, own->ends[0] + 1, 3);
        say_numbers(json, NULL, own->ends[1] + 1, 3);
        dt_json_end_array(json);
    }
    if (is_layer && f->layer == s->soil)
        describe_soils(s->settings->soils, json);
    dt_json_end_object(json);
}

static void describe_mobility(const dt_vehicle_spec *vehicle, dt_json_writer *json)
{
    char text[64];
    dt_json_begin_object(json, NULL);
    snprintf(text, sizeof text, "mobility:%s", vehicle->name);
    dt_json_put_text(json, "name", text);
    snprintf(text, sizeof text, "Mobility of %s", vehicle->name);
    dt_json_put_text(json, "title", text);
    dt_json_put_text(json, "kind", "mobility");
    dt_json_put_text(json, "unit", "");
    dt_json_put_count(json, "step", 1);
    dt_json_put_count(json, "low", 0);
    dt_json_put_count(json, "high", 3);
    dt_json_put_raw(json, "classes", "[\"go\",\"slow\",\"no-go\",\"bridge\"]");
    dt_json_put_raw(json, "classColours", "[[220,239,230],[230,159,0],[74,26,92],[0,114,178]]");
    dt_json_end_object(json);
}

static void describe_rect(dt_json_writer *json, const char *name, dt_rect rect)
{
    dt_json_begin_array(json, name);
    dt_json_put_real(json, NULL, rect.x0);
    dt_json_put_real(json, NULL, rect.y0);
    dt_json_put_real(json, NULL, rect.x1);
    dt_json_put_real(json, NULL, rect.y1);
    dt_json_end_array(json);
}

/* With an area and no eye, the eye is high enough over it to see it all. */
static void describe_view(const scene *s, dt_json_writer *json)
{
    const settings *chosen = s->settings;
    dt_rect area = chosen->area;
    if (!chosen->has_eye && dt_rect_is_empty(area)) {
        dt_json_put_raw(json, "view", "null");
        return;
    }
    dt_point middle = dt_rect_centre(area);
    double over[] = {middle.x, middle.y,
                     s->fields[0].high + 1.5 * fmax(area.x1 - area.x0, area.y1 - area.y0)};
    dt_json_begin_object(json, "view");
    say_numbers(json, "eye", chosen->has_eye ? chosen->eye : over, 3);
    say_numbers(json, "rotation", chosen->rotation_deg, 3);
    if (dt_rect_is_empty(area))
        dt_json_put_raw(json, "area", "null");
    else
        describe_rect(json, "area", area);
    dt_json_end_object(json);
}

void scene_describe(const scene *s, dt_json_writer *json)
{
    const dtdb_spec *spec = dtdb_describe(s->ground);
    const dtdb_layer *base = &spec->layers[DTDB_ELEVATION];
    describe_rect(json, "extent", s->extent);
    dt_json_put_real(json, "spacing", s->spacing_m);
    dt_json_put_count(json, "levels", s->levels);
    dt_json_put_real(json, "baseSpacing",
                     (s->extent.x1 - s->extent.x0) / (base->posts ? base->columns - 1 : 1));
    say_number(json, "low", s->fields[0].low);
    say_number(json, "high", s->fields[0].high);
    dt_json_put_bool(json, "onGlobe", dt_placement_is_set(&spec->placement));
    dt_json_begin_array(json, "fields");
    for (const field *f = s->fields; f < s->fields + s->field_count; f++) {
        if (f->kind == FIELD_MOBILITY)
            describe_mobility(s->settings->vehicles[f->layer], json);
        else
            describe_field(s, f, json);
    }
    dt_json_end_array(json);
    describe_view(s, json);
}
