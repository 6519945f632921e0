#include "soak/convoys.h"

#include "soak/ether.h"
#include "util/bytes.h"
#include "util/placement.h"

#include <stdlib.h>

#define SIMULATORS 10
#define RINGS_A_SIDE 10
#define RINGS (RINGS_A_SIDE * RINGS_A_SIDE)
#define DOZERS 4 /* the last vehicles, in the north, where there are no mines to move */
#define FIRST_RADIUS_M 20
#define WIDENING_M_S 0.003
#define SPEED_M_S 1.5
#define SERVICE_S 120
#define BLADE_Z (3424 + 9) /* an articulated part: how far the first blade is down */

static long reports; /* a second's worth is one of each vehicle */

/* They retire in turn. */
static uint16_t number_of(int vehicle, double now_s)
{
    int generation = (int)(now_s / SERVICE_S + (double)vehicle / VEHICLES);
    return (uint16_t)(1 + generation * (VEHICLES / SIMULATORS) + vehicle / SIMULATORS);
}

/* DIS's Euler angles of a level vehicle there, whose course is anticlockwise from east. */
static dt_vector attitude(double course)
{
    double quarter = copysign(DT_PI / 2, cos(course));
    return (dt_vector){quarter, -asin(sin(course)), -quarter};
}

static void report(int vehicle, uint16_t number, double now_s, bool gone)
{
    div_t ring = div(vehicle % RINGS, RINGS_A_SIDE);
    int place_in_ring = vehicle / RINGS;
    double lot_m = PLAIN.x1 / RINGS_A_SIDE, radius_m = FIRST_RADIUS_M + WIDENING_M_S * now_s;
    double angle = 2 * DT_PI * place_in_ring * RINGS / VEHICLES +
                   SPEED_M_S / WIDENING_M_S * log(radius_m / FIRST_RADIUS_M);
    dt_point at = {(ring.rem + 0.5) * lot_m + radius_m * cos(angle),
                   (ring.quot + 0.5) * lot_m + radius_m * sin(angle)};
    test_pdu pdu =
        state_pdu((test_state){.algorithm = 2,
                               .appearance = gone ? DT_APPEARANCE_DEACTIVATED : 0,
                               .position = ether_place(at),
                               .velocity = {0, -SPEED_M_S * sin(angle), SPEED_M_S * cos(angle)},
                               .euler = attitude(angle + DT_PI / 2)});
    store_id(pdu.bytes + 12, (dt_dis_id){7, (uint16_t)(1 + vehicle % SIMULATORS), number});
    if (vehicle >= VEHICLES - DOZERS)
        add_part(&pdu, BLADE_Z, 0.05F);
    ether_send(&pdu);
}

void convoys_drive(double now_s)
{
    for (; (double)reports < now_s * VEHICLES; reports++) {
        int vehicle = (int)(reports % VEHICLES);
        double due_s = (double)reports / VEHICLES;
        uint16_t number = number_of(vehicle, due_s),
                 before = number_of(vehicle, fmax(0, due_s - 1));
        if (number != before)
            report(vehicle, before, now_s, true);
        report(vehicle, number, now_s, false);
    }
}

void convoys_dismiss(void)
{
    for (long last = reports - VEHICLES; last < reports; last++) {
        int vehicle = (int)(last % VEHICLES);
        double due_s = (double)last / VEHICLES;
        report(vehicle, number_of(vehicle, due_s), due_s, true);
        dt_clock_sleep(DT_MS / 2);
    }
}
