/* The strip under a picture: a scale bar on the left, and the meaning of the colours on the right.
 */
#include "dtdb/picture/picture.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>

/* Lengths are in dots, each of which is a square of pixels. */
enum {
    GLYPH_WIDTH = 5,
    GLYPH_HEIGHT = 8,
    ADVANCE = 6,
    MARGIN = 7,
    TITLE_Y = 4,
    BAR_Y = 15,
    BAR_HEIGHT = 5,
    LABEL_Y = 23,
    HEIGHT = 34,
    LINE = 11
};

/* ASCII from the space on. Bit 5 y + x is the dot at (x, y). */
static const uint64_t glyphs[] = {
    0x0000000000, 0x0100421084, 0x000000014A, 0x0015F57D40, 0x011F4717C4, 0x0674222173,
    0x05935114A2, 0x0000000084, 0x0208210888, 0x0088842082, 0x00000ABAA0, 0x00084F9080,
    0x1108000000, 0x0000070000, 0x0100000000, 0x0044222110, 0x03A318C62E, 0x03884210C4,
    0x07C226422E, 0x03A306422E, 0x0211F4A988, 0x03A3083C3F, 0x03A317842E, 0x010844221F,
    0x03A317462E, 0x03A10F462E, 0x0100001000, 0x1108001000, 0x0030609B00, 0x0001F07C00,
    0x0006C83060, 0x010046422E, 0x0383DAF62E, 0x0463F8C544, 0x03E317C62F, 0x03A210862E,
    0x03E318C62F, 0x07C217843F, 0x004217843F, 0x03A31C862E, 0x04631FC631, 0x038842108E,
    0x03A3084210, 0x0452519531, 0x07C2108421, 0x04631AD771, 0x04739ACE71, 0x03A318C62E,
    0x004217C62F, 0x83AB18C62E, 0x046297C62F, 0x03A307062E, 0x010842109F, 0x03A318C631,
    0x0108A54631, 0x04775AC631, 0x0462A22A31, 0x0108422A31, 0x07C222221F, 0x038421084E,
    0x0410820841, 0x039084210E, 0x0000004544, 0xF800000000, 0x0000000082, 0x07A3E83800,
    0x03E318BC21, 0x078210F800, 0x07A318FA10, 0x0783F8B800, 0x0084213C5C, 0x743D18F800,
    0x046318BC21, 0x0388421804, 0x3210843008, 0x045272A421, 0x0608421086, 0x056B5ABC00,
    0x046318BC00, 0x03A318B800, 0x0BE318BC00, 0x87A318F800, 0x004211F400, 0x03E0E0F800,
    0x0704213C42, 0x07A318C400, 0x0114A8C400, 0x02AB58C400, 0x0454454400, 0x743D18C400,
    0x07C4447C00, 0x0608411098, 0x0108421084, 0x00C8441083, 0x00008A8800};

static const dtdb_colour paper = {250, 250, 247}, ink = {40, 40, 44};

static void box(dtdb_legend *on, double x, double y, double width, double height,
                dtdb_colour colour)
{
    size_t right = (size_t)fmin(fmax(round((x + width) * on->dot), 0), on->width);
    size_t bottom = (size_t)fmin(round((y + height) * on->dot), on->height);
    for (size_t row = (size_t)round(y * on->dot); row < bottom; row++)
        for (size_t column = (size_t)fmax(round(x * on->dot), 0); column < right; column++)
            dtdb_colour_store(on->pixels + 3 * (row * on->width + column), colour);
}

static double text_width(const char *text)
{
    return (double)strlen(text) * ADVANCE - 1;
}

static void print(dtdb_legend *on, double x, double y, const char *text)
{
    for (x = round(x); *text; text++) {
        unsigned char c = (unsigned char)*text;
        if ((c & 0xC0) == 0x80)
            continue; /* the rest of a character that was drawn as ? */
        uint64_t glyph = glyphs[(c >= ' ' && c <= '~' ? c : '?') - ' '];
        for (int row = 0; row < GLYPH_HEIGHT; row++)
            for (int column = 0; column < GLYPH_WIDTH; column++, glyph >>= 1)
                if (glyph & 1)
                    box(on, x + column, y + row, 1, 1, ink);
        x += ADVANCE;
    }
}

/* The greatest of 1, 2 and 5 times a power of ten that is no more than `most`. */
static double round_number(double most)
{
    double power = pow(10, floor(log10(most)));
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

static void draw_scale_bar(dtdb_legend *on, double room, double pixel_m)
{
    double dot_m = pixel_m * on->dot, length_m = round_number(room * dot_m),
           length = length_m / dot_m;
    box(on, MARGIN, BAR_Y, length, BAR_HEIGHT, ink);
    const int parts = 5;
    for (int part = 1; part < parts; part += 2)
        box(on, MARGIN + length * part / parts, BAR_Y + 1, length / parts, BAR_HEIGHT - 2, paper);
    char label[DT_NUMBER_BYTES + 4];
    snprintf(label, sizeof label, length_m < 1000 ? "%g m" : "%g km",
             length_m < 1000 ? length_m : length_m / 1000);
    print(on, MARGIN, TITLE_Y, "north is up");
    print(on, MARGIN, LABEL_Y, "0");
    print(on, MARGIN + fmax(length - text_width(label), 2 * ADVANCE), LABEL_Y, label);
}

static void draw_ramp(dtdb_legend *on, double x, double length, const dtdb_palette *palette)
{
    double range = palette->high - palette->low;
    int pixels = (int)(length * on->dot);
    box(on, x - 0.5, BAR_Y - 0.5, length + 1, BAR_HEIGHT + 1, ink);
    for (int i = 0; i < pixels; i++)
        box(on, x + (double)i / on->dot, BAR_Y, 1.0 / on->dot, BAR_HEIGHT,
            dtdb_palette_colour(palette, palette->low + range * (i + 0.5) / pixels));

    /* Three digits of the range, or all that a whole number has. */
    int decimals = (int)fmin(fmax(2 - floor(log10(range)), 0), 9);
    for (int mark = 0; mark <= 2; mark++) {
        char label[DT_NUMBER_BYTES];
        double value = palette->low + range * mark / 2;
        snprintf(label, sizeof label, fabs(value) < 1e7 ? "%.*f" : "%.*g",
                 fabs(value) < 1e7 ? decimals : 3, value);
        print(on, x + (length - text_width(label)) * mark / 2, LABEL_Y, value == 0 ? "0" : label);
    }
}

/* Returns the height that they take. With no pixels, it only measures. */
static unsigned draw_classes(dtdb_legend *on, double left, double room, const dtdb_palette *palette,
                             const dtdb_export *options)
{
    double x = left;
    unsigned y = BAR_Y;
    for (size_t i = 0; i < palette->class_count; i++) {
        float value = palette->classes[i];
        const char *name = options->class_name && fabsf(value) < 1e9F
                               ? options->class_name(options->class_context, (int)value)
                               : NULL;
        char number[DT_NUMBER_BYTES];
        name = name ? name : dt_format_float(number, value);
        if (x > left && x + LINE + text_width(name) > left + room) {
            x = left;
            y += LINE;
        }
        if (on->pixels) {
            box(on, x, y, 7, 7, dtdb_palette_colour(palette, value));
            print(on, x + 9, y, name);
        }
        x += 9 + text_width(name) + ADVANCE;
    }
    return y + LINE + 2;
}

bool dtdb_legend_draw(dtdb_legend *legend, uint32_t width, double pixel_m,
                      const dtdb_palette *palette, const dtdb_export *options)
{
    static const char *const titles[] = {[DTDB_HEIGHTS] = "elevation (m)",
                                         [DTDB_QUANTITIES] = "value",
                                         [DTDB_DIFFERENCES] = "change",
                                         [DTDB_CLASSES] = "class",
                                         [DTDB_DEPTHS] = "depth (m)"};
    *legend = (dtdb_legend){.width = width, .dot = width < 1500 ? 2 : width / 500};
    double dots = (double)width / legend->dot, room = floor(dots * 0.55) - MARGIN,
           left = floor(dots) - MARGIN - room;
    unsigned height = draw_classes(legend, left, room, palette, options);
    height = height > HEIGHT ? height : HEIGHT;
    legend->height = height * legend->dot;
    legend->pixels = malloc((size_t)3 * width * legend->height);
    if (!legend->pixels)
        return false;

    box(legend, 0, 0, dots, height, paper);
    if (pixel_m > 0)
        draw_scale_bar(legend, left - 3 * MARGIN, pixel_m);
    print(legend, left, TITLE_Y, options->title ? options->title : titles[options->content]);
    if (palette->class_count > 0)
        draw_classes(legend, left, room, palette, options);
    else
        draw_ramp(legend, left, room, palette);
    return true;
}
