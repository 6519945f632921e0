#include "support/driving.h"

#include "support/pdus.h"

#include "util/bytes.h"
#include "util/placement.h"

static const char *const names[] = {"a", "b", "c"};

void drive_report(int port, driven vehicle)
{
    test_pdu pdu =
        state_pdu((test_state){.algorithm = vehicle.algorithm ? vehicle.algorithm : 2,
                               .appearance = vehicle.gone ? DT_APPEARANCE_DEACTIVATED : 0,
                               .position = {EQUATOR_M, vehicle.x, vehicle.y},
                               .velocity = {0, vehicle.east_mps, 0},
                               .euler = {DT_PI / 2, 0, -DT_PI / 2}});
    store_id(pdu.bytes + 12, (dt_dis_id){7, vehicle.application ? vehicle.application : 8,
                                         vehicle.number ? vehicle.number : 1});
    dt_dis_type type = vehicle.type;
    const uint8_t fields[] = {type.kind,          type.domain,   type.country >> 8,
                              type.country & 255, type.category, type.subcategory,
                              type.specific,      type.extra};
    if (type.kind)
        memcpy(pdu.bytes + 20, fields, sizeof fields);
    dt_store_be32(pdu.bytes + 140, vehicle.capabilities);
    if (vehicle.part.parameter)
        add_part(&pdu, vehicle.part.parameter, vehicle.part.value);
    site_send(port, pdu.bytes, pdu.size);
}

void drive_east(int port, driven vehicle, double to_x, double pause_s, void (*meanwhile)(double x))
{
    double from_x = vehicle.x;
    for (int64_t start_ns = dt_clock_ns(); vehicle.x < to_x;) {
        drive_report(port, vehicle);
        if (meanwhile)
            meanwhile(vehicle.x);
        /* The first PDU stands longer, so that a DTR on a busy machine still sees the start. */
        double wait_s = vehicle.x == from_x ? fmax(pause_s, 0.5) : pause_s;
        dt_clock_sleep((int64_t)(1e9 * fmin(wait_s, (to_x - vehicle.x) / vehicle.east_mps)));
        vehicle.x = from_x + vehicle.east_mps * (double)(dt_clock_ns() - start_ns) / 1e9;
    }
    vehicle.x = to_x;
    vehicle.east_mps = 0;
    drive_report(port, vehicle);
}

int drive_three_sites(const char *init_options, const char *up_options)
{
    const int ports[] = {free_port(), free_port(), free_port()};
    int dis_port = free_port();
    for (int i = 0; i < 3; i++) {
        site_init(names[i],
                  "%s --dis 127.255.255.255:%d --listen %d --link 127.0.0.1:%d --link 127.0.0.1:%d",
                  i == 0 ? init_options : "--like a", dis_port, ports[i], ports[(i + 1) % 3],
                  ports[(i + 2) % 3]);
        RUN("dtctl up %s %s", names[i], up_options);
    }
    return dis_port;
}

const char *drive_holder(const char *role)
{
    for (size_t i = 0; i < DT_COUNT(names); i++) {
        const dt_json *held = site_status(names[i], "terrain/roles/%s/held", role);
        if (held && dt_json_number(held, 0) != 0)
            return names[i];
    }
    return NULL;
}

bool drive_sites_agree(void)
{
    return shell("test \"$(for s in a b c; do dtctl digest $s; done | uniq -c | awk '{ print $1 "
                 "}')\" = 3")
               ->status == 0;
}
