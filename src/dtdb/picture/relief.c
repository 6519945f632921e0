/* Shaded relief, lit from the north-west.
 *
 * Plain hill shading loses a small crater twice over: on a slope that faces the light, or away
 * from it, everything is near white or near black already; and on a plain its walls that run along
 * the light do not show. So the ground is split into its trend and the detail on that. The trend is
 * lit softly, and can never use up the range. The detail is lit hard, and its slopes and hollows
 * are darkened whichever way they face. Nothing depends on the range of heights, so the pictures of
 * before and after are lit alike. */
#include "dtdb/picture/picture.h"

#include <math.h>
#include <stdlib.h>

enum {
    TREND_POSTS = 48, /* along the longer side */
    REACH_BLOCKS = 3  /* how far from each of them the ground counts */
};

/* From -1 to 1, and `half` gives about 0.7. */
static float squeeze(float value, float half)
{
    return value / sqrtf(value * value + half * half);
}

/* The ground at a place, or its trend there. */
enum {
    HEIGHT,
    RISE_EAST,
    RISE_NORTH,
    PARTS
};

/* Between the posts on either side, or this one where either is a void or off the edge. */
static float rise(float before, float here, float after, float per_step)
{
    float steps = (float)(!isnan(before) + !isnan(after));
    return steps == 0 ? 0
                      : ((isnan(after) ? here : after) - (isnan(before) ? here : before)) *
                            per_step / steps;
}

static void measure(const dtdb_relief *relief, size_t column, size_t row, float parts[PARTS])
{
    const dtdb_raster *ground = relief->ground;
    const float *post = dtdb_raster_row(ground, row) + column;
    parts[HEIGHT] = *post;
    parts[RISE_EAST] = rise(column > 0 ? post[-1] : NAN, *post,
                            column + 1 < ground->columns ? post[1] : NAN, relief->steps_a_metre_x);
    parts[RISE_NORTH] =
        rise(row > 0 ? *(post - ground->columns) : NAN, *post,
             row + 1 < ground->rows ? post[ground->columns] : NAN, relief->steps_a_metre_y);
}

/* The means of each part around a post, weighted by a tent. Where an edge or a void makes them
 * lean to one side, the height is carried back to the post along the slope. */
static void find_trend(const dtdb_relief *relief, int64_t column, int64_t row, float trend[PARTS])
{
    const dtdb_raster *ground = relief->ground;
    int64_t step = 1 + relief->block / 6, reach = (int64_t)REACH_BLOCKS * relief->block / step;
    double sums[PARTS] = {0}, total = 0, lean_x = 0, lean_y = 0;
    for (int64_t j = -reach; j <= reach; j++) {
        for (int64_t i = -reach; i <= reach; i++) {
            int64_t x = column + i * step, y = row + j * step;
            if (x < 0 || x >= ground->columns || y < 0 || y >= ground->rows ||
                isnan(dtdb_raster_row(ground, (size_t)y)[x]))
                continue;
            double weight = (double)((reach + 1 - llabs(i)) * (reach + 1 - llabs(j)));
            float parts[PARTS];
            measure(relief, (size_t)x, (size_t)y, parts);
            /* A cliff is detail, and must not tilt the ground around it. */
            for (int part = 0; part < PARTS; part++)
                sums[part] +=
                    weight * (part == HEIGHT || fabsf(parts[part]) < 1 ? parts[part]
                                                                       : copysignf(1, parts[part]));
            total += weight;
            lean_x += weight * (double)(i * step) / relief->steps_a_metre_x;
            lean_y += weight * (double)(j * step) / relief->steps_a_metre_y;
        }
    }
    sums[HEIGHT] -= (lean_x * sums[RISE_EAST] + lean_y * sums[RISE_NORTH]) / total;
    for (int part = 0; part < PARTS; part++)
        trend[part] = (float)(sums[part] / total);
}

dt_status dtdb_relief_prepare(dtdb_relief *relief, const dtdb_raster *ground, dt_error *error)
{
    dt_point spacing_m = dtdb_picture_spacing_m(ground);
    uint32_t block =
        1 + (ground->columns > ground->rows ? ground->columns : ground->rows) / TREND_POSTS;
    *relief = (dtdb_relief){.ground = ground,
                            .block = block,
                            .columns = ground->columns / block + 2,
                            .steps_a_metre_x = (float)(1 / spacing_m.x),
                            .steps_a_metre_y = (float)(1 / spacing_m.y)};
    size_t rows = ground->rows / block + 2;
    relief->trend = malloc(rows * relief->columns * sizeof *relief->trend);
    if (!relief->trend)
        return dt_fail_memory(error);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < relief->columns; column++)
            find_trend(relief, (int64_t)(column * block), (int64_t)(row * block),
                       relief->trend[row * relief->columns + column]);
    return DT_OK;
}

/* From -1, black, to 1, white. A slope that rises to the south-east faces the light. */
static float brightness(const float here[PARTS], const float trend[PARTS], float reach_m)
{
    float east = here[RISE_EAST] - trend[RISE_EAST], north = here[RISE_NORTH] - trend[RISE_NORTH];
    float broad = squeeze((trend[RISE_EAST] - trend[RISE_NORTH]) * 0.707F, 0.22F);
    float fine = squeeze((east - north) * 0.707F, 0.33F);
    float steep = squeeze(sqrtf(east * east + north * north), 0.6F);
    float raised = squeeze((here[HEIGHT] - trend[HEIGHT]) / reach_m, 0.2F);
    return 0.28F * broad + (fine > 0 ? 0.76F : 0.54F) * fine - 0.2F * steep + 0.14F * raised;
}

void dtdb_relief_light(const dtdb_relief *relief, uint32_t row, dtdb_colour *colours)
{
    static const dtdb_colour shadow = {22, 24, 36}, sun = {255, 253, 242};
    uint32_t block = relief->block;
    float(*south)[PARTS] = relief->trend + (size_t)(row / block) * relief->columns,
    (*north)[PARTS] = south + relief->columns;
    float up = (float)(row % block) / (float)block,
          reach_m = (float)(REACH_BLOCKS * block) / relief->steps_a_metre_x;
    for (uint32_t column = 0; column < relief->ground->columns; column++) {
        uint32_t i = column / block;
        float here[PARTS], trend[PARTS], across = (float)(column % block) / (float)block;
        measure(relief, column, row, here);
        for (int part = 0; part < PARTS; part++) {
            float west = south[i][part] + (north[i][part] - south[i][part]) * up;
            float east = south[i + 1][part] + (north[i + 1][part] - south[i + 1][part]) * up;
            trend[part] = west + (east - west) * across;
            trend[part] = isnan(trend[part]) ? 0 : trend[part];
        }
        float light = brightness(here, trend, reach_m), share = fabsf(light) < 1 ? fabsf(light) : 1;
        if (!isnan(light))
            colours[column] = dtdb_colour_mix(colours[column], light < 0 ? shadow : sun, share);
    }
}
