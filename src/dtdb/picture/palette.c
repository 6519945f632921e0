/* The colour of a value. */
#include "dtdb/picture/picture.h"

#include <math.h>

#define LEAST_RELIEF_M 4 /* or the tints of a plain would drown its shading */

enum {
    STOPS = 5
};

/* Heights are pale, since the light must show on them. The others read without red and green. */
static const dtdb_colour ramps[][STOPS] = {
    [DTDB_HEIGHTS] =
        {{148, 172, 134}, {174, 186, 144}, {200, 194, 154}, {206, 186, 156}, {216, 206, 196}},
    [DTDB_QUANTITIES] =
        {{250, 246, 226}, {246, 200, 108}, {226, 118, 62}, {152, 48, 92}, {44, 22, 78}},
    [DTDB_DIFFERENCES] =
        {{18, 52, 124}, {84, 152, 206}, {246, 246, 244}, {232, 142, 72}, {136, 36, 20}},
    [DTDB_DEPTHS] = {{244, 240, 228}, {132, 196, 224}, {58, 142, 202}, {26, 84, 160}, {12, 34, 92}},
};

/* Leaves the count at 0 if there are too many. */
static void list_classes(const dtdb_raster *raster, dtdb_palette *palette)
{
    float *classes = palette->classes;
    size_t count = 0;
    for (size_t i = 0; i < dtdb_raster_count(raster); i++) {
        float value = raster->posts[i];
        size_t at = 0;
        while (at < count && classes[at] < value)
            at++;
        if (isnan(value) || (at < count && classes[at] == value))
            continue;
        if (count == DTDB_MOST_CLASSES)
            return;
        memmove(classes + at + 1, classes + at, (count++ - at) * sizeof *classes);
        classes[at] = value;
    }
    palette->class_count = count;
}

dtdb_palette dtdb_palette_for(const dtdb_raster *raster, const dtdb_export *options)
{
    dtdb_palette palette = {options->content, options->low, options->high,
                            .class_colour = options->class_colour,
                            .class_context = options->class_context};
    if (palette.content == DTDB_CLASSES)
        list_classes(raster, &palette);
    if (palette.content == DTDB_CLASSES && palette.class_count == 0)
        palette.content = DTDB_QUANTITIES;
    if (palette.low < palette.high)
        return palette;

    dtdb_statistics found = dtdb_raster_statistics(raster);
    palette.low = isfinite(found.min) ? found.min : 0;
    palette.high = isfinite(found.max) ? found.max : 0;
    if (palette.content == DTDB_DIFFERENCES) {
        palette.high = fmax(-palette.low, palette.high);
        palette.low = -palette.high;
    }
    double lacking = LEAST_RELIEF_M - (palette.high - palette.low);
    if (palette.content == DTDB_HEIGHTS && lacking > 0) {
        palette.low -= lacking / 2;
        palette.high += lacking / 2;
    }
    if (palette.low == palette.high) {
        double margin = fmax(1, fabs(palette.low) / 1000);
        palette.low -=
            palette.content == DTDB_QUANTITIES || palette.content == DTDB_DEPTHS ? 0 : margin;
        palette.high += margin;
    }
    return palette;
}

/* It depends on the number alone, so a class looks the same in every picture. Each number turns
 * the hue by the golden angle. */
static dtdb_colour class_colour(double value)
{
    double hue = 1.2 + 2.399963 * value, shade = 172 + 34 * cos(2.1 * value);
    return (dtdb_colour){(float)(shade + 48 * cos(hue)), (float)(shade + 48 * cos(hue - 2.0944)),
                         (float)(shade + 48 * cos(hue + 2.0944))};
}

dtdb_colour dtdb_palette_colour(const dtdb_palette *palette, double value)
{
    if (!(fabs(value) < 1e38))
        return (dtdb_colour){128, 128, 136};
    if (palette->content == DTDB_CLASSES && palette->class_colour && fabs(value) < 1e9) {
        uint32_t rgb = palette->class_colour(palette->class_context, (int)value);
        return (dtdb_colour){(float)(rgb >> 16 & 255), (float)(rgb >> 8 & 255), (float)(rgb & 255)};
    }
    if (palette->content == DTDB_CLASSES)
        return class_colour(value);
    double at = (value - palette->low) / (palette->high - palette->low) * (STOPS - 1);
    at = at < 0 ? 0 : at > STOPS - 1 ? STOPS - 1 : at;
    int stop = at < STOPS - 1 ? (int)at : STOPS - 2;
    return dtdb_colour_mix(ramps[palette->content][stop], ramps[palette->content][stop + 1],
                           (float)(at - stop));
}
