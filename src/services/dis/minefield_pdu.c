/* Minefield State, Query, Data and Response NACK. They are the same in DIS 6 and 7. */
#include <dt/object.h>

#include "services/dis/fields.h"
#include "services/dis/globe.h"

#define VERSION 7 /* the service puts in its own */

/* ---- Axes ---- */

dt_minefield_axes dt_minefield_axes_at(const dt_frame *frame, dt_vector position)
{
    dt_motion level = dt_frame_motion_to_dis(frame, &(dt_motion){.position = position});
    return (dt_minefield_axes){level.position, level.angles};
}

dt_vector dt_minefield_to_frame(const dt_minefield_axes *axes, const dt_frame *frame,
                                dt_vector offset)
{
    dt_vector turned = dt_rotate(dt_rotation_of_angles(axes->angles), offset);
    return dt_frame_position_from_dis(frame, dt_sum(axes->origin, turned));
}

dt_vector dt_minefield_from_frame(const dt_minefield_axes *axes, const dt_frame *frame,
                                  dt_vector position)
{
    dt_vector offset = dt_difference(dt_frame_position_to_dis(frame, position), axes->origin);
    return dt_rotate(dt_rotation_inverse(dt_rotation_of_angles(axes->angles)), offset);
}

/* ---- What they share ---- */

static void get_corners(dt_reader *in, dt_point *corners, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        corners[i].x = dt_get_real(in);
        corners[i].y = dt_get_real(in);
    }
}

static void put_corners(dt_buffer *out, const dt_point *corners, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dt_put_narrowed(out, corners[i].x);
        dt_put_narrowed(out, corners[i].y);
    }
}

static void get_parties(dt_reader *in, dt_minefield_request *request)
{
    request->minefield = dt_get_id(in);
    request->requester = dt_get_id(in);
}

static dt_buffer begin(uint8_t *pdu, enum dt_pdu_type type, dt_dis_id minefield)
{
    dt_buffer out = dt_pdu_begin(pdu, VERSION, type, DT_FAMILY_MINEFIELD);
    dt_put_id(&out, minefield);
    return out;
}

static dt_status verdict(const dt_reader *in)
{
    return in->failed ? DT_DAMAGED : DT_OK;
}

/* ---- State ---- */

dt_status dt_minefield_state_read(const uint8_t *pdu, size_t size, dt_minefield_state *state)
{
    if (dt_pdu_type_of(pdu, size) != DT_PDU_MINEFIELD_STATE)
        return DT_UNSUPPORTED;
    dt_reader in = dt_pdu_body(pdu, size);
    state->id = dt_get_id(&in);
    state->sequence = dt_get_u16(&in);
    state->force = dt_get_u8(&in);
    state->corner_count = dt_get_u8(&in);
    state->type = dt_get_type(&in);
    state->mine_type_count = dt_get_u16(&in);
    state->axes.origin = dt_get_position(&in);
    state->axes.angles = dt_get_angles(&in);
    state->astray = dt_globe_is_astray(state->axes.origin);
    state->appearance = dt_get_u16(&in);
    state->on_request = dt_get_u16(&in) != 0; /* senders differ on which bit says so */
    get_corners(&in, state->corners, state->corner_count);
    for (size_t i = 0; i < state->mine_type_count && i < DT_PDU_MAX_LIST; i++)
        state->mine_types[i] = dt_get_type(&in);
    return !in.failed && state->mine_type_count > DT_PDU_MAX_LIST ? DT_FULL : verdict(&in);
}

size_t dt_minefield_state_write(const dt_minefield_state *state, uint8_t pdu[DT_PDU_BYTES])
{
    if (state->corner_count > DT_PDU_MAX_LIST || state->mine_type_count > DT_PDU_MAX_LIST)
        return 0;
    dt_buffer out = begin(pdu, DT_PDU_MINEFIELD_STATE, state->id);
    dt_put_u16(&out, state->sequence);
    dt_put_u8(&out, state->force);
    dt_put_u8(&out, (uint8_t)state->corner_count);
    dt_put_type(&out, state->type);
    dt_put_u16(&out, (uint16_t)state->mine_type_count);
    dt_put_position(&out, state->axes.origin);
    dt_put_angles(&out, state->axes.angles);
    dt_put_u16(&out, state->appearance);
    dt_put_u16(&out, state->on_request);
    put_corners(&out, state->corners, state->corner_count);
    for (size_t i = 0; i < state->mine_type_count; i++)
        dt_put_type(&out, state->mine_types[i]);
    return dt_pdu_finish(&out);
}

/* ---- Data ----
 * Each fact is a whole array, with an entry for each mine. */

/* Of the arrays between the burial depths and the mines' numbers, by their bits of the filter:
 * depths in water and in snow, orientation, thermal contrast, reflectance, time of laying. */
static size_t skipped_bytes(uint32_t filter)
{
    static const uint8_t entry_bytes[] = {0, 4, 4, 12, 4, 4, 8};
    size_t bytes = 0;
    for (size_t bit = 0; bit < DT_COUNT(entry_bytes); bit++)
        bytes += filter >> bit & 1 ? entry_bytes[bit] : 0;
    return bytes;
}

static void get_mines(dt_reader *in, dt_minefield_data *data)
{
    dt_minefield_mine *first = data->mines, *end = first + data->mine_count;
    for (dt_minefield_mine *mine = first; mine < end; mine++)
        *mine = (dt_minefield_mine){.offset = dt_get_vector(in)};
    for (dt_minefield_mine *mine = first; mine < end && data->filter & DT_FILTER_BURIAL; mine++)
        mine->burial_m = dt_get_real(in);
    dt_get(in, data->mine_count * skipped_bytes(data->filter));

    /* Open-DIS ends the PDU before the numbers. */
    bool numbered = in->left >= 2 * data->mine_count;
    for (dt_minefield_mine *mine = first; mine < end && numbered; mine++)
        mine->number = dt_get_u16(in);
    for (dt_minefield_mine *mine = first; mine < end && data->filter & DT_FILTER_FUSING; mine++)
        mine->fusing = dt_get_u16(in);
}

dt_status dt_minefield_data_read(const uint8_t *pdu, size_t size, dt_minefield_data *data)
{
    if (dt_pdu_type_of(pdu, size) != DT_PDU_MINEFIELD_DATA)
        return DT_UNSUPPORTED;
    dt_reader in = dt_pdu_body(pdu, size);
    get_parties(&in, &data->request);
    data->sequence = dt_get_u16(&in);
    data->request.number = dt_get_u8(&in);
    data->pdu_number = dt_get_u8(&in);
    data->pdu_count = dt_get_u8(&in);
    data->mine_count = dt_get_u8(&in);
    size_t sensors = dt_get_u8(&in);
    dt_get_u8(&in);
    data->filter = dt_get_u32(&in);
    data->mine_type = dt_get_type(&in);
    dt_get(&in, 2 * (sensors + sensors % 2));
    get_mines(&in, data);
    return verdict(&in);
}

size_t dt_minefield_data_write(const dt_minefield_data *data, uint8_t pdu[DT_PDU_BYTES])
{
    if (data->mine_count > DT_PDU_MAX_LIST)
        return 0;
    uint32_t filter = data->filter & (DT_FILTER_BURIAL | DT_FILTER_FUSING);
    dt_buffer out = begin(pdu, DT_PDU_MINEFIELD_DATA, data->request.minefield);
    dt_put_id(&out, data->request.requester);
    dt_put_u16(&out, data->sequence);
    dt_put(&out,
           (uint8_t[6]){data->request.number, data->pdu_number, data->pdu_count, data->mine_count},
           6);
    dt_put_u32(&out, filter);
    dt_put_type(&out, data->mine_type);

    const dt_minefield_mine *first = data->mines, *end = first + data->mine_count, *mine;
    for (mine = first; mine < end; mine++)
        dt_put_vector(&out, mine->offset);
    for (mine = first; mine < end && filter & DT_FILTER_BURIAL; mine++)
        dt_put_narrowed(&out, mine->burial_m);
    for (mine = first; mine < end; mine++)
        dt_put_u16(&out, mine->number);
    for (mine = first; mine < end && filter & DT_FILTER_FUSING; mine++)
        dt_put_u16(&out, mine->fusing);
    dt_put_zeros(&out, -out.size % 4);
    return dt_pdu_finish(&out);
}

/* ---- Query and NACK ---- */

dt_status dt_minefield_query_read(const uint8_t *pdu, size_t size, dt_minefield_query *query)
{
    if (dt_pdu_type_of(pdu, size) != DT_PDU_MINEFIELD_QUERY)
        return DT_UNSUPPORTED;
    dt_reader in = dt_pdu_body(pdu, size);
    get_parties(&in, &query->request);
    query->request.number = dt_get_u8(&in);
    query->corner_count = dt_get_u8(&in);
    dt_get(&in, 2); /* padding, and the count of the sensor types that end the PDU */
    query->filter = dt_get_u32(&in);
    query->mine_type = dt_get_type(&in);
    get_corners(&in, query->corners, query->corner_count);
    return verdict(&in);
}

size_t dt_minefield_query_write(const dt_minefield_query *query, uint8_t pdu[DT_PDU_BYTES])
{
    if (query->corner_count > DT_PDU_MAX_LIST)
        return 0;
    dt_buffer out = begin(pdu, DT_PDU_MINEFIELD_QUERY, query->request.minefield);
    dt_put_id(&out, query->request.requester);
    dt_put(&out, (uint8_t[4]){query->request.number, query->corner_count}, 4);
    dt_put_u32(&out, query->filter);
    dt_put_type(&out, query->mine_type);
    put_corners(&out, query->corners, query->corner_count);
    return dt_pdu_finish(&out);
}

dt_status dt_minefield_nack_read(const uint8_t *pdu, size_t size, dt_minefield_nack *nack)
{
    if (dt_pdu_type_of(pdu, size) != DT_PDU_MINEFIELD_NACK)
        return DT_UNSUPPORTED;
    dt_reader in = dt_pdu_body(pdu, size);
    get_parties(&in, &nack->request);
    nack->request.number = dt_get_u8(&in);
    nack->count = dt_get_u8(&in);
    for (size_t i = 0; i < nack->count; i++)
        nack->missing[i] = dt_get_u8(&in);
    return verdict(&in);
}
