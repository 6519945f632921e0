/* Reading the fields. scene_fields.c lists and describes them. */
#include "scene.h"

#include "feature_kinds.h"

#include "util/rect.h"

bool scene_renew_ambient(scene *s)
{
    dt_ambient ambient = dt_ambient_get(s->ground);
    if (ambient.mean_c == s->ambient.mean_c && ambient.sun_w_m2 == s->ambient.sun_w_m2 &&
        ambient.hour == s->ambient.hour)
        return false;
    s->ambient = ambient;
    for (int number = 0; number <= DT_SOIL_MAX_NUMBER; number++) {
        const dt_soil *soil = dt_soils_get(s->settings->soils, number);
        if (soil->number == number)
            s->ambient_c[number] = dt_ambient_surface_c(ambient, soil);
    }
    return true;
}

bool field_is_costly(const field *f)
{
    return f->kind == FIELD_WATER || f->kind == FIELD_MOBILITY;
}

static bool depends_on(const scene *s, const field *f, dtdb_layer_id layer, bool of_water)
{
    if (f->kind == FIELD_WATER)
        return of_water ? layer == f->layer || layer == DT_WATER_DEPTH
                        : layer == DTDB_ELEVATION && s->water;
    return !of_water && (layer == f->layer || (f->kind == FIELD_TEMPERATURE && layer == s->soil));
}

static bool bears_on_mobility(const scene *s, const dt_hey_you *change, bool of_water)
{
    if (change->kind == DT_HEY_RECORD)
        return !of_water && record_is_feature(change->record_kind, false);
    return change->kind == DT_HEY_LAYER &&
           (of_water ? change->layer == DT_WATER_DEPTH
                     : s->fields[change->layer].kind != FIELD_TEMPERATURE);
}

dt_rect scene_reach(const scene *s, const field *f, const dt_hey_you *change, bool of_water)
{
    if (f->kind == FIELD_MOBILITY)
        return bears_on_mobility(s, change, of_water)
                   ? dt_rect_grown(change->area, 2 * s->settings->vehicles[f->layer]->length_m)
                   : DT_NO_RECT;
    if (change->kind != DT_HEY_LAYER || !depends_on(s, f, change->layer, of_water))
        return DT_NO_RECT;
    double margin_m = of_water ? 0 : dt_layer_spacing_m(s->ground, change->layer);
    if (f->kind == FIELD_WATER && s->water)
        margin_m += dt_layer_spacing_m(s->water, DT_WATER_DEPTH);
    return dt_rect_grown(change->area, margin_m);
}

static dt_status read_temperature(const scene *s, const field *f, dt_point at, float *value)
{
    float soil = 0;
    if (s->soil != DT_NO_LAYER)
        DT_TRY(dtdb_point(s->ground, s->soil, at.x, at.y, &soil));
    DT_TRY(dtdb_point(s->ground, f->layer, at.x, at.y, value));
    *value += s->ambient_c[dt_soils_get(s->settings->soils, soil)->number];
    return DT_OK;
}

static dt_status read_height(const scene *s, dtdb_part part, dt_point at, float *value)
{
    const dtdb_area point = {{at, at, at, at}, 1, 1};
    return dtdb_query(s->ground, &point, &(dtdb_output){DTDB_ELEVATION, part, .z = value}, 1, NULL);
}

/* As the rounded elevation less the rounded base. The two fields then differ from one moment to the
 * next by the very same steps, which are sent once. */
static dt_status round_change(const scene *s, dt_point at, float *change)
{
    double step = s->fields[DTDB_ELEVATION].step;
    float now, base;
    DT_TRY(dtdb_point(s->ground, DTDB_ELEVATION, at.x, at.y, &now));
    DT_TRY(read_height(s, DTDB_BASE, at, &base));
    *change = (float)(step * (floor(now / step + 0.5) - floor(base / step + 0.5)));
    return DT_OK;
}

/* Most ground is dry, and the depth's own layer tells that quickly. */
static dt_status read_water(const scene *s, const field *f, dt_point at, float *value)
{
    *value = 0;
    if (!s->water || dtdb_point(s->water, DT_WATER_DEPTH, at.x, at.y, value) != DT_OK ||
        *value == 0)
        return DT_OK;
    dt_fluid_sample sample;
    dt_fluid_point(s->water, s->ground, at.x, at.y, &sample);
    *value = f->layer == DT_WATER_DEPTH ? sample.depth_m
             : f->layer == DT_WATER_U   ? sample.east_m_s
                                        : sample.north_m_s;
    return DT_OK;
}

dt_status scene_point(const scene *s, const field *f, dt_point at, float *value)
{
    switch (f->kind) {
    case FIELD_TEMPERATURE:
        return read_temperature(s, f, at, value);
    case FIELD_CHANGE:
        return read_height(s, DTDB_CHANGE, at, value);
    case FIELD_WATER:
        return read_water(s, f, at, value);
    default:
        return dtdb_point(s->ground, f->layer, at.x, at.y, value);
    }
}

static double along(double first, double last, int64_t post, double spacing_m)
{
    double at = first + (double)post * spacing_m;
    return at < first ? first : at > last ? last : at;
}

/* Point by point, and not as an area, so that a post has the same bits in every patch and level. */
dt_status scene_read(const scene *s, const field *f, const lattice *posts, float *values)
{
    if (f->kind == FIELD_MOBILITY)
        return scene_read_mobility(s, f, posts, values);
    for (uint32_t row = 0; row < posts->rows; row++) {
        double y = along(s->extent.y0, s->extent.y1, posts->row + row, posts->spacing_m);
        for (uint32_t column = 0; column < posts->columns; column++, values++) {
            double x = along(s->extent.x0, s->extent.x1, posts->column + column, posts->spacing_m);
            DT_TRY(scene_point(s, f, (dt_point){x, y}, values));
            if (f->kind == FIELD_CHANGE && *values != 0)
                DT_TRY(round_change(s, (dt_point){x, y}, values));
        }
    }
    return DT_OK;
}
