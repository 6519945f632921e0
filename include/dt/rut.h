/* libdtmodel: the rut that a track or a wheel leaves on a square grid. docs/models/tracks.md gives
 * the equations.
 *
 * Cut the path into short strokes. For each, list its posts with dt_rut_cover, fill in their
 * `packed_m` from the ground, call dt_rut_press, and write back what it leaves in them. */
#ifndef DT_RUT_H
#define DT_RUT_H

#include <dt/place.h>
#include <dt/soil.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How many metres a plate, or a rigid wheel, sinks into fresh soil. Every number is above 0. */
double dt_plate_sinkage_m(const dt_soil *soil, double width_m, double pressure_kpa);
double dt_wheel_sinkage_m(const dt_soil *soil, double width_m, double diameter_m, double load_kn);

typedef enum dt_rut_profile {
    DT_RUT_PRESSED = 0, /* berms hold what is not compacted, and each pass adds less */
    DT_RUT_REPORT = 1   /* the report's: the same offsets at every pass, which make or lose soil */
} dt_rut_profile;

typedef struct dt_rut {
    dt_rut_profile profile;
    double width_m, berm_width_m;
    double depth_m;       /* of the first pass */
    double deepest_m;     /* where the hull meets the ground. Not for DT_RUT_REPORT, nor are: */
    double packs, passes; /* as in dt_soil */
    uint64_t reserved[4];
} dt_rut;

/* A straight piece of the path of one track's middle. */
typedef struct dt_rut_stroke {
    dt_point from, to;
    /* Where the stroke before it began; or `from`. Strokes that are joined so share no post and
     * leave none out, however the path was cut. */
    dt_point before;
} dt_rut_stroke;

typedef struct dt_rut_post {
    uint32_t column, row;
    float cover;    /* how much of its cell the track ran over, from 0 to 1 */
    float berm;     /* its weight in the berms */
    float packed_m; /* how far the soil has been compacted here */
    float offset_m; /* of the elevation, in multiples of DTDB_UNIT */
} dt_rut_post;

/* Lists the posts that the stroke touches, as far as there is room. Returns how many there are. */
size_t dt_rut_cover(const dt_rut *rut, const dt_rut_stroke *stroke, const dt_grid *grid,
                    dt_rut_post *posts, size_t capacity);

/* Fills in each `offset_m`, and raises `packed_m`. For DT_RUT_PRESSED the offsets and those rises
 * add up to exactly 0. */
void dt_rut_press(const dt_rut *rut, dt_rut_post *posts, size_t count);

#ifdef __cplusplus
}
#endif
#endif
