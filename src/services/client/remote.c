/* Remote controls, as one variable datum of a Set Data PDU. */
#include <dt/remote.h>

#include "services/dis/pdu.h"

#include <math.h>

#define SIMULATION_MANAGEMENT 5 /* the PDU's family */
#define DATUM_ID 0x44545243     /* "DTRC", far above those that SISO has assigned */
#define DATUM_BYTES 24
#define PDU_BYTES (48 + DATUM_BYTES)
#define FORMAT 1
#define DEEPEST_M 10

enum switches {
    PARKING_BRAKE = 1,
    BLADE_DOWN = 2,
    AUTO_DEPTH = 4
};

static bool is_sound(const dt_remote *remote)
{
    const dt_vehicle_controls *c = &remote->controls;
    return c->throttle >= 0 && c->throttle <= 1 && c->brake >= 0 && c->brake <= 1 &&
           fabs(c->steer) <= 1 && fabs(c->blade_depth_m) <= DEEPEST_M &&
           (unsigned)c->range <= DT_RANGE_PIVOT && (unsigned)remote->order <= DT_ORDER_RECOVER;
}

static dt_dis_id site_id(const dt_entities *entities)
{
    const dt_exercise *exercise = dt_entities_exercise(entities);
    return (dt_dis_id){exercise->site, exercise->application, 0};
}

dt_status dt_remote_send(dt_entities *entities, const dt_remote *remote, dt_error *error)
{
    if (!is_sound(remote))
        return dt_fail(error, DT_INVALID,
                       "a control is out of range: the throttle and the brake run from 0 to 1, the "
                       "steering from -1 to 1, and the blade's depth from -%d to %d m",
                       DEEPEST_M, DEEPEST_M);
    uint8_t pdu[PDU_BYTES] = {[DT_AT_TYPE] = DT_PDU_SET_DATA, SIMULATION_MANAGEMENT};
    dt_store_id(pdu + DT_AT_ID, site_id(entities));
    dt_store_id(pdu + DT_AT_RECEIVER, remote->vehicle);

    const dt_vehicle_controls *c = &remote->controls;
    dt_buffer out = dt_buffer_over(pdu + 36, sizeof pdu - 36);
    dt_put_u32(&out, 1); /* variable datums */
    dt_put_u32(&out, DATUM_ID);
    dt_put_u32(&out, 8 * DATUM_BYTES);
    dt_put_u8(&out, FORMAT);
    dt_put_u8(&out, (uint8_t)c->range);
    dt_put_u8(&out, (c->parking_brake ? PARKING_BRAKE : 0) | (c->blade_down ? BLADE_DOWN : 0) |
                        (c->auto_depth ? AUTO_DEPTH : 0));
    dt_put_u8(&out, (uint8_t)remote->order);
    dt_put_f32(&out, (float)c->throttle);
    dt_put_f32(&out, (float)c->brake);
    dt_put_f32(&out, (float)c->steer);
    dt_put_f32(&out, (float)c->blade_depth_m);
    return dt_entities_write_pdu(entities, pdu, sizeof pdu, error);
}

static bool find_controls(void *context, const dt_dis_datum *datum)
{
    if (datum->id != DATUM_ID || datum->bits < 8 * DATUM_BYTES || datum->value[0] != FORMAT)
        return true;
    *(const uint8_t **)context = datum->value;
    return false;
}

bool dt_remote_read(const dt_entities *entities, const dt_event *event, dt_remote *remote)
{
    const dt_raw_pdu *pdu = &event->pdu;
    const uint8_t *value = NULL;
    if (event->kind != DT_EVENT_OTHER_PDU || pdu->size < PDU_BYTES ||
        pdu->bytes[DT_AT_TYPE] != DT_PDU_SET_DATA ||
        dt_dis_id_key(dt_load_id(pdu->bytes + DT_AT_ID)) != dt_dis_id_key(site_id(entities)) ||
        dt_dis_datums(pdu->bytes, pdu->size, find_controls, &value) != DT_OK || !value)
        return false;

    dt_reader in = dt_reader_over(value + 1, DATUM_BYTES - 1);
    dt_vehicle_controls *c = &remote->controls;
    remote->vehicle = dt_load_id(pdu->bytes + DT_AT_RECEIVER);
    c->range = (dt_range)dt_get_u8(&in);
    unsigned switches = dt_get_u8(&in);
    c->parking_brake = switches & PARKING_BRAKE;
    c->blade_down = switches & BLADE_DOWN;
    c->auto_depth = switches & AUTO_DEPTH;
    remote->order = (dt_order)dt_get_u8(&in);
    c->throttle = dt_get_f32(&in);
    c->brake = dt_get_f32(&in);
    c->steer = dt_get_f32(&in);
    c->blade_depth_m = dt_get_f32(&in);
    return is_sound(remote);
}
