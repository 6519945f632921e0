#include <dt/heat.h>

#include <math.h>

#define DAY_S 86400.0
#define OMEGA (2 * M_PI / DAY_S)
#define EXCHANGE_W_M2_K 15.0 /* with the air and the sky, in a light wind */
#define STEP_S 120.0
#define SPIN_UP_STEPS 1080 /* a day and a half, after which the start is forgotten */

static double capacity_j_m3_k(const dt_soil *soil)
{
    return 1e6 * soil->heat_capacity_mj_m3_k;
}

/* A slab that loses heat upwards by exchange and downwards by conduction: C z / (h + k / z). */
double dt_heat_time_constant_s(const dt_soil *soil, double depth_m)
{
    return capacity_j_m3_k(soil) * depth_m / (EXCHANGE_W_M2_K + soil->conductivity_w_m_k / depth_m);
}

/* dT/dt = 2 (G - h T) / (C d) - omega T, with T over the deep ground's temperature and the damping
 * depth d = sqrt(2 k / (C omega)). This is its exact solution for a steady G. */
static double relax(const dt_soil *soil, double excess_k, double flux_w_m2, double exchange_w_m2_k,
                    double seconds)
{
    double gain = sqrt(2 * OMEGA / (soil->conductivity_w_m_k * capacity_j_m3_k(soil)));
    double rate = OMEGA + gain * exchange_w_m2_k, steady_k = gain * flux_w_m2 / rate;
    return steady_k + (excess_k - steady_k) * exp(-rate * seconds);
}

double dt_heat_restore_c(const dt_soil *soil, double surface_c, double deep_c, double flux_w_m2,
                         double seconds)
{
    return deep_c + relax(soil, surface_c - deep_c, flux_w_m2, 0, seconds);
}

/* The sun of an equinox, less its mean over the day, which `mean_c` has in it already. */
double dt_ambient_surface_c(dt_ambient ambient, const dt_soil *soil)
{
    double excess_k = 0;
    for (int step = SPIN_UP_STEPS; ambient.sun_w_m2 != 0 && step > 0; step--) {
        double from_noon_s = 3600 * (ambient.hour - 12) - (step - 0.5) * STEP_S;
        double sun = fmax(0, cos(OMEGA * from_noon_s)) - 1 / M_PI;
        excess_k = relax(soil, excess_k, ambient.sun_w_m2 * sun, EXCHANGE_W_M2_K, STEP_S);
    }
    return ambient.mean_c + excess_k;
}
