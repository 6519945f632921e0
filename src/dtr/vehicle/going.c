/* What a soil allows a vehicle, by the cone index. The forms are the report's eq. 94 and 96. It
 * gives no constants, so these are estimates. */
#include "dtr/vehicle/going.h"

#include "dtr/vehicle/powertrain.h"

#include <dt/rut.h>

#define DECK_PSI 1000
#define CRITICAL_LAYER_M 0.3 /* the depth of soil that bears a tracked vehicle */
#define LOOSE_STRENGTH 0.5
#define SOAKED_STRENGTH 0.6 /* of a cohesive soil under water */
#define SOAKING_M 0.1
#define SAND_GRIP 0.75 /* times tan(phi): the most pull that a soil without cohesion gives */
#define HALVINGS 24

double dt_vehicle_rut_m(const dt_vehicle_spec *spec, const dt_soil *soil)
{
    double pressure_kpa = spec->mass_kg * DT_GRAVITY / (2000 * spec->tread_m * spec->contact_m);
    return fmin(dt_plate_sinkage_m(soil, spec->tread_m, pressure_kpa), spec->clear_m);
}

static double cone_psi(const dt_footing *footing)
{
    double loosened = dt_clamped(footing->loose_m / CRITICAL_LAYER_M, 0, 1);
    double soaked =
        footing->soil->cohesion_kpa > 0 ? dt_clamped(footing->water_m / SOAKING_M, 0, 1) : 0;
    return footing->soil->cone_psi * (1 - (1 - LOOSE_STRENGTH) * loosened) *
           (1 - (1 - SOAKED_STRENGTH) * soaked);
}

dt_going dt_vehicle_going(const dt_vehicle_spec *spec, const dt_footing *footing)
{
    const dt_soil *soil = footing->soil;
    dt_going going = {DECK_PSI, spec->vci1_psi, .pull = 0};
    double grip = spec->grip;
    if (soil) {
        /* The rut that is there counts as the passes of this vehicle that would have made it. */
        double own_m = dt_vehicle_rut_m(spec, soil);
        double rut_m = fmax(0, footing->compaction_m) / soil->packs;
        double pass = own_m > 0 && rut_m > 0 ? fmin(50, 1 + pow(rut_m / own_m, soil->passes)) : 1;
        going.needed_psi += (spec->vci50_psi - spec->vci1_psi) * log(pass) / log(50);
        going.cone_psi = cone_psi(footing);
        going.sinkage_m = fmax(0, own_m - rut_m);
        if (soil->cohesion_kpa == 0)
            grip = fmin(grip, SAND_GRIP * tan(soil->friction_deg * DT_DEGREE));
    }
    double excess_psi = going.cone_psi - going.needed_psi;
    going.resistance = spec->rolling + 2.3 / (fmax(0, excess_psi) + 6.5);
    going.pull = fmax(grip * excess_psi / (fabs(excess_psi) + 7), -going.resistance);
    return going;
}

/* The force that is left over to move it off, at full throttle. */
static double spare_n(const dt_vehicle_spec *spec, const dt_going *going, double grade)
{
    double normal_n = spec->mass_kg * DT_GRAVITY / sqrt(1 + grade * grade);
    double traction_n = (going->pull + going->resistance) * normal_n;
    return dt_thrust_at(spec, &spec->forward, 1, 0, traction_n).force_n -
           (going->resistance + grade) * normal_n;
}

double dt_vehicle_steepest_grade(const dt_vehicle_spec *spec, const dt_going *going)
{
    double can = 0, cannot = going->pull;
    for (int i = 0; i < HALVINGS && cannot > 0; i++) {
        double grade = (can + cannot) / 2;
        *(spare_n(spec, going, grade) > 0 ? &can : &cannot) = grade;
    }
    return can;
}
