/* libdtmodel: a tracked vehicle on the ground as it is now. It reads the ground, and never writes
 * it or a clock. docs/models/vehicle-dynamics.md gives the equations.
 *
 * A grade is rise over run: 0.6 is 60%. Headings are degrees clockwise from +y. */
#ifndef DT_VEHICLE_H
#define DT_VEHICLE_H

#include <dt/dis.h>
#include <dt/dtdb.h>
#include <dt/frame.h>
#include <dt/soil.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A kind of vehicle ---- */

typedef struct dt_gears {
    const double *ratios; /* lowest gear first; all above 0 */
    uint32_t count;
} dt_gears;

/* The settings of a vehicle file; data/m1a1.vehicle explains each. You may change a loaded spec,
 * or a copy of it, whose text and gears then live as long as the original. */
typedef struct dt_vehicle_spec {
    const char *name;
    dt_dis_type type;
    const char *model;          /* of its motion, for simHost */
    const char *equipment;      /* or "" */
    const char *equipment_path; /* the equipment's own file, or "" */
    bool turret;

    double mass_kg, length_m, width_m, height_m; /* of the hull, without a blade */
    double gauge_m, tread_m, contact_m, clear_m;

    double trench_m, step_m, fording_m, side_grade; /* the most that it takes */
    double vci1_psi, vci50_psi; /* the cone index that it needs for 1 pass, and for 50 */
    double grip;                /* drawbar pull over weight, on the strongest soil */
    double rolling;             /* resistance over weight, on the same */

    double power_kw, torque_nm, idle_rpm, stall_rpm, rated_rpm, spool_s;
    dt_gears forward, reverse;
    double final_drive, sprocket_m, efficiency;
    double top_m_s, brake_m_s2, pivot_deg_s;

    double armour_kg; /* the TNT that destroys it from 1 m */
    uint64_t reserved[4];
} dt_vehicle_spec;

/* `name` is a built-in vehicle (m1a1, dozer, breacher, avlb) or the path of a vehicle file.
 * Returns DT_NOT_FOUND, and lists the built-in ones, if it is neither. */
dt_status dt_vehicle_spec_load(const char *name, const dt_observer *observer,
                               dt_vehicle_spec **spec, dt_error *error);
void dt_vehicle_spec_free(dt_vehicle_spec *spec);

/* ---- What the ground allows. The driven vehicle goes by these, so a map that does too agrees. */

/* The soil at one place: its class, and the values of the layers there. */
typedef struct dt_footing {
    const dt_soil *soil; /* NULL on a deck */
    double compaction_m, loose_m, water_m;
    uint64_t reserved[4];
} dt_footing;

typedef struct dt_going {
    double cone_psi;   /* the soil's strength, as digging and water have left it */
    double needed_psi; /* the vehicle's cone index, as earlier traffic has raised it */
    double pull;       /* the most drawbar pull, over weight. At 0 or less it bogs */
    double resistance; /* to motion, over weight */
    double sinkage_m;  /* below the surface as it is now */
} dt_going;

dt_going dt_vehicle_going(const dt_vehicle_spec *spec, const dt_footing *footing);

/* The steepest long grade that it climbs there from rest; 0 if it bogs. */
double dt_vehicle_steepest_grade(const dt_vehicle_spec *spec, const dt_going *going);

/* ---- Driving ---- */

/* What it drives on. It holds pointers, so make it again after each log-on. */
typedef struct dt_vehicle_world {
    const dtdb *ground;
    const dtdb *water; /* the Fluid Service's, or NULL */
    const dt_soils *soils;
    dtdb_layer_id soil, compaction, loose; /* (dtdb_layer_id)-1 for one that the ground lacks */
    uint64_t reserved[4];
} dt_vehicle_world;

/* Finds the layers by their usual names. */
dt_vehicle_world dt_vehicle_world_default(const dtdb *ground, const dtdb *water,
                                          const dt_soils *soils);

typedef enum dt_range {
    DT_RANGE_NEUTRAL = 0,
    DT_RANGE_DRIVE = 1,
    DT_RANGE_LOW = 2, /* first gear alone */
    DT_RANGE_REVERSE = 3,
    DT_RANGE_PIVOT = 4 /* `steer` turns it on the spot */
} dt_range;

/* All zero coasts, with the blade stowed. */
typedef struct dt_vehicle_controls {
    double throttle, brake; /* 0 to 1 */
    double steer;           /* -1 to 1; above 0 the hull turns clockwise, in any range */
    dt_range range;
    bool parking_brake;

    bool blade_down;      /* otherwise it is stowed */
    bool auto_depth;      /* hold the depth below the ground ahead, and not below the tracks */
    double blade_depth_m; /* negative is above */
    uint64_t reserved[4];
} dt_vehicle_controls;

/* What its equipment does to it. */
typedef struct dt_vehicle_burden {
    double drag_n;  /* holds it back when it goes forward, and never pushes it */
    double down_n;  /* presses it on the ground; negative lifts it */
    double mass_kg; /* carried, over the spec's; negative once a part is set down */
    uint64_t reserved[4];
} dt_vehicle_burden;

/* Why it does not go where it is driven. The numbers are fixed. */
typedef enum dt_hindrance {
    DT_UNHINDERED = 0,
    DT_HINDERED_BY_SOIL = 1,       /* bogged */
    DT_HINDERED_BY_GRADE = 2,      /* stalled on a bank */
    DT_HINDERED_BY_SIDE_GRADE = 3, /* it would overturn */
    DT_HINDERED_BY_STEP = 4,
    DT_HINDERED_BY_TRENCH = 5, /* its nose has fallen in */
    DT_HINDERED_BY_WALL = 6,
    DT_HINDERED_BY_WATER = 7, /* drowned, for good */
    DT_HINDERED_BY_LOAD = 8,
    DT_HINDERED_BY_EDGE = 9, /* of the terrain */
    DT_HINDERED_BY_DAMAGE = 10
} dt_hindrance;

/* A few words, such as "bogged in soft soil". */
const char *dt_hindrance_text(dt_hindrance hindrance);

typedef enum dt_damage {
    DT_DAMAGE_NONE = 0,
    DT_DAMAGE_SLIGHT = 1,
    DT_DAMAGE_IMMOBILE = 2,
    DT_DAMAGE_DESTROYED = 3
} dt_damage;

/* dt_vehicle_place fills it in, and dt_vehicle_step keeps it up. It may be copied. */
typedef struct dt_vehicle {
    /* Of the middle of the tracks' footprint, in the terrain's frame. */
    dt_motion motion;
    double speed_m_s; /* along the hull; negative is backwards */
    double odometer_m;
    dt_hindrance hindrance;
    dt_damage damage; /* yours to raise; see dt_vehicle_blast_damage */
    bool drowned;

    /* Instruments. */
    int gear; /* from 1; negative in reverse; 0 in none */
    double engine_rpm, slip, tractive_n;
    double water_m; /* over the bottom of the tracks */
    dt_going going;
    bool on_deck;

    /* The model's own: leave them alone. */
    double fuel_share, turn_rad_s;
    double rest_m, rest_grade, rest_side_grade; /* where the hull is settling to */
    bool nose_aground, tail_aground;
    uint64_t reserved[4];
} dt_vehicle;

/* Returns DT_INVALID, with a message that gives the extent, for a place outside it. */
dt_status dt_vehicle_check_place(const dt_vehicle_world *world, dt_point at, dt_error *error);

/* Stands it at rest, on a deck if there is one. It checks the place first. */
dt_status dt_vehicle_place(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_point at,
                           double heading_deg, dt_vehicle *vehicle, dt_error *error);

/* The step that simHost takes. A longer one is cut into such steps. */
#define DT_VEHICLE_STEP_S 0.05

/* `burden` may be NULL. It fails, and changes nothing, if the ground cannot be read, a number is
 * not finite, or `seconds` is not from 0 to 3,600. */
dt_status dt_vehicle_step(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                          const dt_vehicle_controls *controls, const dt_vehicle_burden *burden,
                          double seconds, dt_vehicle *vehicle, dt_error *error);

/* Where a point of the hull is, given from the middle of the footprint. */
dt_vector dt_vehicle_point(const dt_vehicle *vehicle, double ahead_m, double right_m, double up_m);

/* The key of a mine that it sets off where it stands, by minefieldDTR's rule; or 0. */
uint64_t dt_vehicle_mine_struck(const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                                const dtdb *ground);

/* What a charge does to it, from that place. */
dt_damage dt_vehicle_blast_damage(const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                                  dt_vector at, double tnt_kg);

/* ---- A driver ---- */

/* A straight piece of a route. Set the first five members, and the rest to 0. */
typedef struct dt_leg {
    dt_point from, to;
    double speed_m_s;     /* the most; 0 for as fast as it goes */
    double end_speed_m_s; /* at `to`; 0 stops there */
    bool backwards;

    dt_hindrance hindrance; /* once it is stuck: why */

    /* The driver's memory. */
    bool begun, lined_up;
    double least_left_m, idle_s, effort;
    uint64_t reserved[4];
} dt_leg;

typedef enum dt_leg_outcome {
    DT_LEG_UNDER_WAY = 0,
    DT_LEG_ARRIVED = 1,
    DT_LEG_STUCK = 2 /* it has got no further for some seconds */
} dt_leg_outcome;

/* Sets the throttle, brakes, steering and range for the next step of that many seconds. The driver
 * pivots to face along the leg, and then keeps to its line, whatever lies on it. */
dt_leg_outcome dt_leg_drive(dt_leg *leg, const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                            double seconds, dt_vehicle_controls *controls);

#ifdef __cplusplus
}
#endif
#endif
