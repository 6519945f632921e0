/* The transverse Mercator projection by Krueger's series to the sixth order in the third
 * flattening n (Karney, "Transverse Mercator with an accuracy of a few nanometers", 2011). */
#include "util/placement.h"

#include <math.h>

#define N (DT_WGS84_F / (2 - DT_WGS84_F))
#define N2 (N * N)
#define N3 (N2 * N)
#define N4 (N2 * N2)
#define N5 (N4 * N)
#define N6 (N3 * N3)

/* The radius of the circle that is as long as a meridian. */
#define RECTIFYING_RADIUS_M (DT_WGS84_A / (1 + N) * (1 + N2 / 4 + N4 / 64 + N6 / 256))

enum {
    ORDER = 6
};

static const double forward_series[ORDER] = {
    N / 2 - 2 * N2 / 3 + 5 * N3 / 16 + 41 * N4 / 180 - 127 * N5 / 288 + 7891 * N6 / 37800,
    13 * N2 / 48 - 3 * N3 / 5 + 557 * N4 / 1440 + 281 * N5 / 630 - 1983433 * N6 / 1935360,
    61 * N3 / 240 - 103 * N4 / 140 + 15061 * N5 / 26880 + 167603 * N6 / 181440,
    49561 * N4 / 161280 - 179 * N5 / 168 + 6601661 * N6 / 7257600,
    34729 * N5 / 80640 - 3418889 * N6 / 1995840,
    212378941 * N6 / 319334400,
};

static const double inverse_series[ORDER] = {
    -(N / 2 - 2 * N2 / 3 + 37 * N3 / 96 - N4 / 360 - 81 * N5 / 512 + 96199 * N6 / 604800),
    -(N2 / 48 + N3 / 15 - 437 * N4 / 1440 + 46 * N5 / 105 - 1118711 * N6 / 3870720),
    -(17 * N3 / 480 - 37 * N4 / 840 - 209 * N5 / 4480 + 5569 * N6 / 90720),
    -(4397 * N4 / 161280 - 11 * N5 / 504 - 830251 * N6 / 7257600),
    -(4583 * N5 / 161280 - 108847 * N6 / 3991680),
    -(20648693 * N6 / 638668800),
};

/* z + sum of c[k] sin(2 (k + 1) z) for the complex z = y + i x, by Clenshaw's recurrence. */
static dt_point add_series(const double *series, dt_point z)
{
    double sine = sin(2 * z.y), cosine = cos(2 * z.y), grown = exp(2 * z.x);
    double sinh_x = (grown - 1 / grown) / 2, cosh_x = (grown + 1 / grown) / 2;
    double step_re = 2 * cosine * cosh_x, step_im = -2 * sine * sinh_x;
    double re = 0, im = 0, last_re = 0, last_im = 0;
    for (int k = ORDER - 1; k >= 0; k--) {
        double next_re = step_re * re - step_im * im - last_re + series[k];
        double next_im = step_re * im + step_im * re - last_im;
        last_re = re;
        last_im = im;
        re = next_re;
        im = next_im;
    }
    double sin_re = sine * cosh_x, sin_im = cosine * sinh_x;
    return (dt_point){z.x + sin_re * im + sin_im * re, z.y + sin_re * re - sin_im * im};
}

/* The tangent of the conformal latitude, from that of the latitude. */
static double conformal(double tangent)
{
    double e = sqrt(DT_WGS84_E2), secant = sqrt(1 + tangent * tangent);
    double sigma = sinh(e * atanh(e * tangent / secant));
    return tangent * sqrt(1 + sigma * sigma) - sigma * secant;
}

/* Its inverse by Newton's method, which is done after two steps. */
static double unconformal(double wanted)
{
    double tangent = wanted / (1 - DT_WGS84_E2);
    for (int step = 0; step < 2; step++) {
        double got = conformal(tangent);
        tangent += (wanted - got) * (1 + (1 - DT_WGS84_E2) * tangent * tangent) /
                   ((1 - DT_WGS84_E2) * hypot(1, tangent) * hypot(1, got));
    }
    return tangent;
}

/* In rectifying radii from where the central meridian meets the equator. */
static dt_point project_unit(double lat_deg, double east_deg)
{
    double tangent = conformal(tan(lat_deg * DT_DEGREE));
    double cosine = cos(east_deg * DT_DEGREE), sine = sin(east_deg * DT_DEGREE);
    dt_point sphere = {asinh(sine / sqrt(tangent * tangent + cosine * cosine)),
                       atan2(tangent, cosine)};
    return add_series(forward_series, sphere);
}

dt_projection dt_projection_of(const dt_placement *placement)
{
    double radius_m = placement->scale * RECTIFYING_RADIUS_M;
    double north_m = radius_m * project_unit(placement->origin.lat, 0).y;
    return (dt_projection){.meridian_deg = placement->origin.lon,
                           .radius_m = radius_m,
                           .equator = {placement->at.x, placement->at.y - north_m}};
}

dt_point dt_projection_forward(const dt_projection *projection, dt_lat_lon place)
{
    dt_point unit = project_unit(place.lat, place.lon - projection->meridian_deg);
    return (dt_point){projection->equator.x + projection->radius_m * unit.x,
                      projection->equator.y + projection->radius_m * unit.y};
}

dt_lat_lon dt_projection_inverse(const dt_projection *projection, dt_point point)
{
    dt_point unit = {(point.x - projection->equator.x) / projection->radius_m,
                     (point.y - projection->equator.y) / projection->radius_m};
    dt_point sphere = add_series(inverse_series, unit);
    double east = sinh(sphere.x), north = cos(sphere.y);
    double lat = atan(unconformal(sin(sphere.y) / hypot(east, north)));
    double lon_deg = projection->meridian_deg + atan2(east, north) / DT_DEGREE;
    return (dt_lat_lon){lat / DT_DEGREE, remainder(lon_deg, 360)};
}

int dt_utm_zone(double lon_deg)
{
    return (int)floor((remainder(lon_deg, 360) + 180) / 6) % 60 + 1;
}

dt_placement dt_placement_utm(int zone, bool south)
{
    return (dt_placement){
        .origin = {0, 6.0 * zone - 183}, .at = {500000, south ? 10000000 : 0}, .scale = 0.9996};
}

dt_placement dt_placement_origin(dt_lat_lon origin, dt_point at)
{
    return (dt_placement){.origin = origin, .at = at, .scale = 1};
}

bool dt_placement_is_set(const dt_placement *placement)
{
    return placement->scale > 0;
}

dt_point dt_placement_project(const dt_placement *placement, dt_lat_lon place)
{
    dt_projection projection = dt_projection_of(placement);
    return dt_projection_forward(&projection, place);
}

dt_lat_lon dt_placement_unproject(const dt_placement *placement, dt_point point)
{
    dt_projection projection = dt_projection_of(placement);
    return dt_projection_inverse(&projection, point);
}
