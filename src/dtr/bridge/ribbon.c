/* The sizes are round figures for the US Army's ribbon bridge. */
#include "dtr/bridge/ribbon.h"

#include <dt/fluid.h>

#define SECTION_M 6.7
#define SHORTEST_M 10.0
#define WIDTH_M 8.1
#define DRAUGHT_M 0.2 /* with no load */
#define SPREAD_M 10.0 /* over which the hinges share a load, to 1/e */
#define STEEPEST 0.35 /* of a section */
#define WETTEST_M 0.3 /* of a shore */
#define CLEAR_M 2.0   /* from its side to water that it does not press down itself */
#define WATER_KG_M3 1000.0
#define SWEEPS 200

enum {
    JOINTS = DT_BRIDGE_MAX_SECTIONS + 1,
    PROBES = 16 /* along a section */
};

/* ---- What holds it up ---- */

/* The mean of the levels on either side; -INFINITY where the joint's place is dry. */
static dt_status read_level(const dtdb *ground, const dtdb *water, const dt_bridge *ribbon,
                            uint32_t joint, double *level_z)
{
    static const double sides[] = {0, -1, 1};
    double sum = 0;
    int wet = 0;
    *level_z = -INFINITY;
    for (size_t i = 0; water && i < DT_COUNT(sides); i++) {
        dt_point at = dt_bridge_place(ribbon, sides[i] * (ribbon->width_m / 2 + CLEAR_M),
                                      dt_joint_along_m(ribbon, joint));
        dt_fluid_sample sample;
        dt_status status = dt_fluid_point(water, ground, at.x, at.y, &sample);
        if (status != DT_OUTSIDE)
            DT_TRY(status);
        if (sample.depth_m > 0 && i == 0) {
            *level_z = sample.surface_m;
        } else if (sample.depth_m > 0) {
            sum += sample.surface_m;
            *level_z = sum / ++wet;
        } else if (i == 0) {
            break;
        }
    }
    return DT_OK;
}

/* The lowest that each joint's top can be: with the float aground, or the ramp on its shore. */
static dt_status read_floors(const dtdb *ground, const dt_bridge *ribbon, double *floor_z)
{
    for (uint32_t i = 0; i <= ribbon->sections; i++) {
        DT_TRY(dt_bridge_ground(ground, ribbon, 0, dt_joint_along_m(ribbon, i), &floor_z[i]));
        floor_z[i] += dt_joint_depth_m(ribbon, i);
    }
    return DT_OK;
}

/* A section that the edge of a bank would come up through rests on that edge, and lifts its lower
 * joint. */
static dt_status clear_banks(const dtdb *ground, const dt_bridge *ribbon, uint32_t section,
                             const double *afloat_z, double *floor_z)
{
    double tops[] = {fmax(afloat_z[section], floor_z[section]),
                     fmax(afloat_z[section + 1], floor_z[section + 1])};
    bool first_higher = section == 0 || (section + 1 < ribbon->sections && tops[0] > tops[1]);
    uint32_t high = section + !first_higher, low = section + first_higher;
    double high_z = tops[!first_higher], from_m = dt_joint_along_m(ribbon, high);
    for (int i = PROBES / 4; i < PROBES; i++) {
        double share = (double)i / PROBES, z;
        DT_TRY(dt_bridge_ground(ground, ribbon, 0,
                                from_m + share * (dt_joint_along_m(ribbon, low) - from_m), &z));
        floor_z[low] = fmax(floor_z[low], fmin(high_z + (z - high_z) / share, fmax(z, high_z)));
    }
    return DT_OK;
}

/* ---- What presses it down ---- */

/* A load is shared between the joints on either side of it. */
static void share_loads(const dt_bridge *ribbon, const dt_load *loads, size_t count, double *kg)
{
    double section_m = dt_bridge_length_m(ribbon) / ribbon->sections;
    for (const dt_load *load = loads; count-- > 0; load++) {
        dt_point own = dt_pose_from_map(dt_bridge_pose(ribbon), load->at);
        double place = own.y / section_m;
        if (!(fabs(own.x) <= ribbon->width_m / 2 && place >= 0 && place < ribbon->sections))
            continue;
        uint32_t joint = (uint32_t)place;
        kg[joint] += load->mass_kg * (joint + 1 - place);
        kg[joint + 1] += load->mass_kg * (place - joint);
    }
}

/* Archimedes, with a spring from each joint to the next. For sections of length l and width b,
 *     rho b l [w(i) + (SPREAD_M / l)^2 (2 w(i) - w(i - 1) - w(i + 1))] = m(i),
 * so away from the shores the water that is displaced weighs what the load does. The sinkage w
 * stops at the floor. Gauss and Seidel's sweeps gain a digit in six. */
static void sink(const dt_bridge *ribbon, const double *kg, const double *floor_z, dt_deck *deck)
{
    double section_m = dt_bridge_length_m(ribbon) / ribbon->sections;
    double kg_a_metre = WATER_KG_M3 * ribbon->width_m * section_m;
    double spring = SPREAD_M * SPREAD_M / (section_m * section_m);
    dt_joint *joints = deck->joints;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (uint32_t i = 1; i < ribbon->sections; i++) {
            double pull_m = spring * (joints[i - 1].sunk_m + joints[i + 1].sunk_m);
            joints[i].sunk_m = fmin((kg[i] / kg_a_metre + pull_m) / (1 + 2 * spring),
                                    joints[i].rest_z - floor_z[i]);
        }
    }
}

dt_status dt_ribbon_float(const dtdb *ground, const dtdb *water, const dt_bridge *ribbon,
                          const dt_load *loads, size_t load_count, dt_deck *deck)
{
    double afloat_z[JOINTS] = {0}, floor_z[JOINTS] = {0}, kg[JOINTS] = {0};
    DT_TRY(read_floors(ground, ribbon, floor_z));
    for (uint32_t i = 0; i <= ribbon->sections; i++) {
        DT_TRY(read_level(ground, water, ribbon, i, &afloat_z[i]));
        afloat_z[i] += dt_joint_depth_m(ribbon, i) - DRAUGHT_M;
    }
    for (uint32_t i = 0; i < ribbon->sections; i++)
        DT_TRY(clear_banks(ground, ribbon, i, afloat_z, floor_z));
    for (uint32_t i = 0; i <= ribbon->sections; i++)
        deck->joints[i] = (dt_joint){fmax(afloat_z[i], floor_z[i]), 0};
    share_loads(ribbon, loads, load_count, kg);
    if (load_count > 0)
        sink(ribbon, kg, floor_z, deck);
    return DT_OK;
}

/* ---- Laying ---- */

static dt_status check_water(const dtdb *ground, const dtdb *water, const dt_bridge *ribbon,
                             dt_error *error)
{
    bool floats = false;
    for (uint32_t i = 0; water && i <= PROBES * ribbon->sections; i++) {
        dt_point at = dt_bridge_place(ribbon, 0,
                                      dt_bridge_length_m(ribbon) * i / (PROBES * ribbon->sections));
        dt_fluid_sample sample;
        dt_fluid_point(water, ground, at.x, at.y, &sample);
        floats |= sample.depth_m > DRAUGHT_M;
        if (i % (PROBES * ribbon->sections) == 0 && sample.depth_m > WETTEST_M)
            return dt_fail(error, DT_INVALID,
                           "the end at %.1f, %.1f is in %.1f m of water; take it to the shore",
                           at.x, at.y, sample.depth_m);
    }
    return floats ? DT_OK
                  : dt_fail(error, DT_INVALID,
                            "a ribbon floats in %g m of water, and there is none so deep between "
                            "its ends",
                            DRAUGHT_M);
}

dt_status dt_ribbon_fit(const dtdb *ground, const dtdb *water, dt_bridge *ribbon, dt_deck *deck,
                        dt_error *error)
{
    double length_m = dt_bridge_length_m(ribbon), longest_m = DT_BRIDGE_MAX_SECTIONS * SECTION_M;
    if (length_m < SHORTEST_M || length_m > longest_m)
        return dt_fail(error, DT_INVALID,
                       "the ends are %.1f m apart, and a ribbon is from %g to %g m long", length_m,
                       SHORTEST_M, longest_m);
    ribbon->width_m = WIDTH_M;
    ribbon->sections = (uint32_t)fmax(2, round(length_m / SECTION_M));
    DT_TRY(check_water(ground, water, ribbon, error));
    DT_TRY(dt_ribbon_float(ground, water, ribbon, NULL, 0, deck));
    for (uint32_t i = 0; i < ribbon->sections; i++) {
        double rise_m = fabs(deck->joints[i + 1].rest_z - deck->joints[i].rest_z);
        dt_point at = dt_bridge_place(ribbon, 0, length_m * (i + 0.5) / ribbon->sections);
        if (rise_m > STEEPEST * length_m / ribbon->sections)
            return dt_fail(error, DT_INVALID,
                           "the bank at %.1f, %.1f is too high: a section would slope at %.0f%%, "
                           "and %.0f%% is the most; cut the bank down",
                           at.x, at.y, 100 * rise_m * ribbon->sections / length_m, 100 * STEEPEST);
    }
    ribbon->bank_z[0] = deck->joints[0].rest_z - DT_TOE_M;
    ribbon->bank_z[1] = deck->joints[ribbon->sections].rest_z - DT_TOE_M;
    return DT_OK;
}
