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

/* Some 65 degrees from the central meridian the series stop undoing each other, and further out
 * they run wild. From there on the sphere's own projection is used, beyond a gap that tells the two
 * apart, so that every place on the globe comes back from its x and y. */
#define FAR_X 1.5
#define FAR_SECH 0.42509603494228046 /* 1 / cosh(FAR_X) */
#define FAR_GAP 0.1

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

/* The sum of c[k] sin(2 (k + 1) z) for the complex z = y + i x, by Clenshaw's recurrence. It is
 * handed the circular functions of 2 y and the hyperbolic ones of 2 x. */
DT_INLINE dt_point sum_series(const double *series, dt_turn twice_y, dt_turn twice_x)
{
    double sine = twice_y.sin, cosine = twice_y.cos, sinh_x = twice_x.sin, cosh_x = twice_x.cos;
    double step_re = 2 * cosine * cosh_x, step_im = -2 * sine * sinh_x;
    double re = 0, im = 0, last_re = 0, last_im = 0;
#pragma GCC unroll 6
    for (int k = ORDER - 1; k >= 0; k--) {
        double next_re = step_re * re - step_im * im - last_re + series[k];
        double next_im = step_re * im + step_im * re - last_im;
        last_re = re;
        last_im = im;
        re = next_re;
        im = next_im;
    }
    double sin_re = sine * cosh_x, sin_im = cosine * sinh_x;
    return (dt_point){sin_re * im + sin_im * re, sin_re * re - sin_im * im};
}

static dt_point add_series(const double *series, dt_point z)
{
    double grown = exp(2 * z.x);
    dt_point sum = sum_series(series, dt_turn_of(2 * z.y),
                              (dt_turn){(grown + 1 / grown) / 2, (grown - 1 / grown) / 2});
    return (dt_point){z.x + sum.x, z.y + sum.y};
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

/* The conformal latitude. Its functions of the eccentricity are short series, which are exact to
 * the last bit or two, hold at the poles, and cost a fraction of the library's calls. */
DT_INLINE dt_turn conformal_turn(dt_turn lat)
{
    double q = DT_WGS84_E2 * lat.sin * lat.sin;
    double atanh_ratio = 1 + q * (1. / 3 + q * (1. / 5 + q * (1. / 7 + q * (1. / 9 + q / 11))));
    double u = DT_WGS84_E2 * lat.sin * atanh_ratio, u2 = u * u;
    double sinh_u = u * (1 + u2 * (1. / 6 + u2 * (1. / 120)));
    double cosh_u = 1 + u2 * (1. / 2 + u2 * (1. / 24 + u2 * (1. / 720)));
    double shrink = 1 / (cosh_u - sinh_u * lat.sin);
    return (dt_turn){lat.cos * shrink, (lat.sin * cosh_u - sinh_u) * shrink};
}

/* The sphere's convergence, turned by the argument of the series' derivative. Two terms of that
 * give a ten-millionth of a radian. */
DT_INLINE dt_turn convergence_of(dt_turn spheres, dt_turn twice_y, dt_turn twice_x)
{
    double re = twice_y.cos * twice_x.cos, im = twice_y.sin * twice_x.sin;
    double p =
        1 + 2 * forward_series[0] * re + 4 * forward_series[1] * (2 * (re * re - im * im) - 1);
    double q = 2 * forward_series[0] * im + 16 * forward_series[1] * re * im;
    dt_turn sum = dt_turn_add(spheres, (dt_turn){p, q});
    return dt_turn_towards(sum.cos, sum.sin);
}

/* A place on the conformal sphere. Its y is towards the east of the central meridian. */
typedef struct on_sphere {
    double x, y, z;
    dt_turn convergence; /* not of unit length */
} on_sphere;

DT_INLINE on_sphere sphere_place(dt_turn lat, dt_turn east)
{
    dt_turn chi = conformal_turn(lat);
    return (on_sphere){
        chi.cos * east.cos, chi.cos * east.sin, chi.sin, {east.cos, chi.sin * east.sin}};
}

static bool is_far(double x, double z)
{
    return x * x + z * z < FAR_SECH * FAR_SECH;
}

/* All of the projection of a place that is not far, but for its two calls of the library. */
typedef struct terms {
    double growth; /* the exponential of twice the sphere's own easting */
    dt_point series;
    dt_turn convergence;
} terms;

DT_INLINE terms terms_of(on_sphere p)
{
    double over = 1 / (p.x * p.x + p.z * p.z);
    dt_turn twice_y = {(p.x * p.x - p.z * p.z) * over, 2 * p.x * p.z * over};
    dt_turn twice_x = {(1 + p.y * p.y) * over, 2 * p.y * over};
    return (terms){twice_x.cos + twice_x.sin, sum_series(forward_series, twice_y, twice_x),
                   convergence_of(p.convergence, twice_y, twice_x)};
}

static dt_point add_terms(double x, double z, double growth, dt_point series)
{
    return (dt_point){log(growth) / 2 + series.x, atan2(z, x) + series.y};
}

/* In rectifying radii from where the central meridian meets the equator. */
static dt_point project_unit(dt_turn lat, dt_turn east, dt_turn *convergence)
{
    on_sphere p = sphere_place(lat, east);
    if (is_far(p.x, p.z)) {
        *convergence = dt_turn_towards(p.convergence.cos, p.convergence.sin);
        double out = log((1 + fabs(p.y)) / sqrt(p.x * p.x + p.z * p.z + 1e-40));
        return (dt_point){copysign(out + FAR_GAP, p.y), atan2(p.z, p.x)};
    }
    terms t = terms_of(p);
    *convergence = t.convergence;
    return add_terms(p.x, p.z, t.growth, t.series);
}

static dt_point in_metres(const dt_projection *projection, dt_point unit)
{
    return (dt_point){projection->equator.x + projection->radius_m * unit.x,
                      projection->equator.y + projection->radius_m * unit.y};
}

dt_projection dt_projection_of(const dt_placement *placement)
{
    double radius_m = placement->scale * RECTIFYING_RADIUS_M;
    dt_turn lat = dt_turn_of(placement->origin.lat * DT_DEGREE), convergence;
    double north_m = radius_m * project_unit(lat, (dt_turn){1, 0}, &convergence).y;
    return (dt_projection){.meridian_deg = placement->origin.lon,
                           .radius_m = radius_m,
                           .equator = {placement->at.x, placement->at.y - north_m}};
}

dt_point dt_projection_forward_turns(const dt_projection *projection, dt_turn lat, dt_turn east,
                                     dt_turn *convergence)
{
    return in_metres(projection, project_unit(lat, east, convergence));
}

/* A compiler makes vector code of the first loop. */
DT_INLINE void project_block(const dt_projection *projection, dt_projected_block *places)
{
    double x[DT_BLOCK], z[DT_BLOCK], growth[DT_BLOCK], series_x[DT_BLOCK], series_y[DT_BLOCK];
    for (size_t i = 0; i < DT_BLOCK; i++) {
        on_sphere p = sphere_place(dt_turns_get(&places->lat, i), dt_turns_get(&places->east, i));
        terms t = terms_of(p);
        x[i] = p.x;
        z[i] = p.z;
        growth[i] = t.growth;
        series_x[i] = t.series.x;
        series_y[i] = t.series.y;
        dt_turns_put(&places->convergence, i, t.convergence);
    }
    for (size_t i = 0; i < DT_BLOCK; i++) {
        dt_turn convergence = dt_turns_get(&places->convergence, i);
        dt_point unit =
            is_far(x[i], z[i])
                ? project_unit(dt_turns_get(&places->lat, i), dt_turns_get(&places->east, i),
                               &convergence)
                : add_terms(x[i], z[i], growth[i], (dt_point){series_x[i], series_y[i]});
        dt_point point = in_metres(projection, unit);
        places->x[i] = point.x;
        places->y[i] = point.y;
        dt_turns_put(&places->convergence, i, convergence);
    }
}

DT_FOR_AVX2 static void project_block_with_avx2(const dt_projection *projection,
                                                dt_projected_block *places)
{
    project_block(projection, places);
}

void dt_projection_forward_block(const dt_projection *projection, dt_projected_block *places)
{
    if (dt_cpu_has_avx2())
        project_block_with_avx2(projection, places);
    else
        project_block(projection, places);
}

dt_point dt_projection_forward(const dt_projection *projection, dt_lat_lon place)
{
    dt_turn east = dt_turn_of((place.lon - projection->meridian_deg) * DT_DEGREE), convergence;
    return dt_projection_forward_turns(projection, dt_turn_of(place.lat * DT_DEGREE), east,
                                       &convergence);
}

dt_lat_lon dt_projection_inverse(const dt_projection *projection, dt_point point)
{
    dt_point unit = {(point.x - projection->equator.x) / projection->radius_m,
                     (point.y - projection->equator.y) / projection->radius_m};
    dt_point sphere = {copysign(fmin(fabs(unit.x) - FAR_GAP, 50), unit.x), unit.y};
    if (fabs(unit.x) < FAR_X + FAR_GAP / 2)
        sphere = add_series(inverse_series, unit);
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
