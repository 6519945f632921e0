#include "dtr/crater/patches.h"

#include <math.h>

#define MAX_SPAN_POSTS 1024
#define MAX_SPAN_M 1000 /* so that each offset is a float that is a whole number of units */

dt_crater_layers dt_crater_layers_of(const dtdb *ground)
{
    return (dt_crater_layers){dt_soil_layer(ground), dt_layer_named(ground, "loose", NULL),
                              dt_temperature_layer(ground)};
}

bool dt_crater_fit(dt_crater *crater, const dtdb *ground, dt_crater_layers layers)
{
    double finest_m = fmin(dt_layer_spacing_m(ground, DTDB_ELEVATION),
                           fmin(dt_layer_spacing_m(ground, layers.loose),
                                dt_layer_spacing_m(ground, layers.temperature)));
    dt_rect reach = dt_crater_reach(crater, finest_m);
    double scale =
        fmin(MAX_SPAN_POSTS * finest_m, fmax(MAX_SPAN_M, 5 * finest_m)) / (reach.x1 - reach.x0);
    if (scale >= 1)
        return false;
    crater->radius_m *= scale;
    crater->depth_m *= scale;
    crater->rim_width_m *= scale;
    return true;
}

/* One layer's posts within the crater's reach. */
typedef struct part {
    dtdb_layer_id layer;
    dtdb_window window;
    dt_grid grid;
    size_t posts;
} part;

static part part_of(const dt_crater *crater, const dtdb *ground, dtdb_layer_id layer)
{
    if (layer == DT_NO_LAYER)
        return (part){.layer = layer};
    double spacing_m = dt_layer_spacing_m(ground, layer);
    dtdb_window window = dtdb_window_within(ground, layer, dt_crater_reach(crater, spacing_m));
    dt_rect rect = dtdb_window_rect(ground, layer, window);
    return (part){layer,
                  window,
                  {{rect.x0, rect.y0}, spacing_m, window.columns, window.rows},
                  (size_t)window.columns * window.rows};
}

static void add_patch(dt_crater_patches *made, const part *where, dtdb_operation operation,
                      const float *values, const uint8_t *mask)
{
    if (where->posts > 0)
        made->patches[made->count++] =
            (dtdb_patch){where->layer, operation, where->window, .values = values, .mask = mask};
}

/* Heat lies on top of the base, and cools nothing that is hotter already.
 * `values` has room for three floats and a byte for each post. */
static dt_status add_heat(dt_crater_patches *made, const dt_crater *crater, const dtdb *ground,
                          const part *heat, float *values, dt_error *error)
{
    float *base = values + heat->posts, *now = base + heat->posts;
    uint8_t *mask = (uint8_t *)(now + heat->posts);
    const dtdb_window_output reads[] = {{heat->layer, DTDB_BASE, heat->window, base},
                                        {heat->layer, DTDB_VALUE, heat->window, now}};
    dt_status status = dtdb_window_read(ground, reads, DT_COUNT(reads), NULL, error);
    if (status != DT_OK && status != DT_OUTSIDE)
        return status;

    dt_crater_heat(crater, &heat->grid, values);
    bool any = false;
    for (size_t i = 0; i < heat->posts; i++) {
        mask[i] = values[i] > 0 && base[i] + values[i] > now[i];
        values[i] += base[i];
        any |= mask[i];
    }
    if (any)
        add_patch(made, heat, DTDB_SET, values, mask);
    return DT_OK;
}

dt_status dt_crater_patches_make(dt_crater_patches *made, const dt_crater *crater,
                                 const dtdb *ground, dt_crater_layers layers, dt_error *error)
{
    part elevation = part_of(crater, ground, DTDB_ELEVATION);
    part loose = part_of(crater, ground, layers.loose);
    part heat = part_of(crater, ground, layers.temperature);
    made->count = 0;
    dt_buffer_clear(&made->memory);
    size_t floats = elevation.posts + loose.posts + 4 * heat.posts + 1;
    float *offsets = dt_buffer_extend(&made->memory, floats * sizeof(float));
    if (!offsets)
        return dt_fail_memory(error);
    float *loosened = offsets + elevation.posts;

    bool one_grid = loose.grid.spacing_m == elevation.grid.spacing_m;
    made->dug_m3 = dt_crater_dig(crater, &elevation.grid, offsets, one_grid ? loosened : NULL);
    if (!one_grid && loose.posts > 0)
        dt_crater_dig(crater, &loose.grid, NULL, loosened);
    add_patch(made, &elevation, DTDB_ADD, offsets, NULL);
    add_patch(made, &loose, DTDB_ADD, loosened, NULL);
    if (heat.posts == 0)
        return DT_OK;
    return add_heat(made, crater, ground, &heat, loosened + loose.posts, error);
}
