#include "services/channel/update_codec.h"

#include "services/channel/planes.h"

/* What a patch holds. */
enum {
    HAS_AREA = 1,
    HAS_VALUES = 2,
    HAS_MASK = 4,
    HAS_X = 8,
    HAS_Y = 16
};

void dt_rect_put(dt_buffer *out, dt_rect rect)
{
    dt_put_f64(out, rect.x0);
    dt_put_f64(out, rect.y0);
    dt_put_f64(out, rect.x1);
    dt_put_f64(out, rect.y1);
}

dt_rect dt_rect_get(dt_reader *in)
{
    dt_rect rect;
    rect.x0 = dt_get_f64(in);
    rect.y0 = dt_get_f64(in);
    rect.x1 = dt_get_f64(in);
    rect.y1 = dt_get_f64(in);
    return rect;
}

void dt_record_put(dt_buffer *out, const dtdb_record *record)
{
    dt_put_u8(out, record->deleted);
    if (record->deleted)
        return;
    dt_rect_put(out, record->box);
    dt_put_u32(out, record->size);
    dt_put(out, record->data, record->size <= DTDB_RECORD_BYTES ? record->size : 0);
}

void dt_record_get(dt_reader *in, dtdb_record *record)
{
    record->deleted = dt_get_u8(in) != 0;
    if (record->deleted)
        return;
    record->box = dt_rect_get(in);
    record->size = dt_get_u32(in);
    const uint8_t *data = record->size <= DTDB_RECORD_BYTES ? dt_get(in, record->size) : NULL;
    if (data)
        memcpy(record->data, data, record->size);
}

static void put_point(dt_buffer *out, dt_point point)
{
    dt_put_f64(out, point.x);
    dt_put_f64(out, point.y);
}

static dt_point get_point(dt_reader *in)
{
    double x = dt_get_f64(in);
    return (dt_point){x, dt_get_f64(in)};
}

/* The shape and layout of a patch's planes. */
static dt_plane plane_of(const dtdb_patch *patch, bool packed)
{
    dt_plane plane = {patch->window.columns, patch->window.rows, patch->stride ? patch->stride : 1,
                      packed};
    if (patch->area.rows) {
        plane.columns = patch->area.columns;
        plane.rows = patch->area.rows;
    }
    return plane;
}

static void put_patch(dt_buffer *out, const dtdb_patch *patch, bool packed)
{
    dt_put_u32(out, patch->layer);
    dt_put_u8(out, (unsigned)patch->operation < UINT8_MAX ? patch->operation : UINT8_MAX);
    dt_put_u8(out, (patch->area.rows ? HAS_AREA : 0) | (patch->values ? HAS_VALUES : 0) |
                       (patch->mask ? HAS_MASK : 0) | (patch->x ? HAS_X : 0) |
                       (patch->y ? HAS_Y : 0));
    dt_put_f32(out, patch->constant);
    if (patch->area.rows) {
        for (int i = 0; i < 4; i++)
            put_point(out, patch->area.corners[i]);
        put_point(out, patch->origin);
        dt_put_u32(out, patch->area.columns);
        dt_put_u32(out, patch->area.rows);
    } else {
        dt_put_u32(out, (uint32_t)patch->window.column);
        dt_put_u32(out, (uint32_t)patch->window.row);
        dt_put_u32(out, patch->window.columns);
        dt_put_u32(out, patch->window.rows);
    }
    dt_plane plane = plane_of(patch, packed);
    dt_plane_put_floats(out, plane, patch->values);
    dt_plane_put_floats(out, plane, patch->x);
    dt_plane_put_floats(out, plane, patch->y);
    dt_plane_put_mask(out, plane, patch->mask);
}

static dtdb_patch get_patch(dt_reader *in, bool packed, dt_buffer *planes)
{
    dtdb_patch patch = {.layer = dt_get_u32(in)};
    patch.operation = dt_get_u8(in);
    unsigned has = dt_get_u8(in);
    patch.constant = dt_get_f32(in);
    if (has & HAS_AREA) {
        for (int i = 0; i < 4; i++)
            patch.area.corners[i] = get_point(in);
        patch.origin = get_point(in);
        patch.area.columns = dt_get_u32(in);
        patch.area.rows = dt_get_u32(in);
    } else {
        patch.window.column = (int32_t)dt_get_u32(in);
        patch.window.row = (int32_t)dt_get_u32(in);
        patch.window.columns = dt_get_u32(in);
        patch.window.rows = dt_get_u32(in);
    }
    dt_plane plane = plane_of(&patch, packed);
    patch.values = has & HAS_VALUES ? dt_plane_get_floats(in, plane, planes) : NULL;
    patch.x = has & HAS_X ? dt_plane_get_floats(in, plane, planes) : NULL;
    patch.y = has & HAS_Y ? dt_plane_get_floats(in, plane, planes) : NULL;
    patch.mask = has & HAS_MASK ? dt_plane_get_mask(in, plane, planes) : NULL;
    return patch;
}

void dt_update_put(dt_buffer *out, const dtdb_update *update, bool packed)
{
    dt_put_varint(out, update->patch_count);
    for (size_t i = 0; i < update->patch_count && !out->failed; i++)
        put_patch(out, &update->patches[i], packed);
    dt_put_varint(out, update->record_count);
    for (size_t i = 0; i < update->record_count && !out->failed; i++) {
        dt_put_u32(out, update->records[i].kind);
        dt_put_u64(out, update->records[i].key);
        dt_record_put(out, &update->records[i]);
    }
}

dt_status dt_update_get(dt_reader *in, bool packed, dt_decoded_update *decoded, dt_error *error)
{
    dt_buffer_clear(&decoded->patches);
    dt_buffer_clear(&decoded->records);
    size_t room = packed ? DT_MAX_UNPACKED_BYTES : in->left;
    if (!dt_buffer_reserve(&decoded->planes, room))
        return dt_fail_memory(error);
    dt_buffer planes = dt_buffer_over(decoded->planes.data, room); /* so that they never move */

    uint64_t patch_count = dt_get_varint(in);
    for (uint64_t i = 0; i < patch_count && !in->failed; i++) {
        dtdb_patch patch = get_patch(in, packed, &planes);
        dt_put(&decoded->patches, &patch, sizeof patch);
    }
    uint64_t record_count = dt_get_varint(in);
    for (uint64_t i = 0; i < record_count && !in->failed; i++) {
        dtdb_record record = {.kind = dt_get_u32(in)};
        record.key = dt_get_u64(in);
        dt_record_get(in, &record);
        dt_put(&decoded->records, &record, sizeof record);
    }
    if (planes.failed && packed)
        return dt_fail(
            error, DT_FULL,
            "an update that goes to a server may hold %zu bytes of values; send less at a time",
            room);
    if (!dt_reader_done(in))
        return dt_fail(error, DT_INVALID, "the update's sizes do not match its length");
    if (decoded->patches.failed || decoded->records.failed)
        return dt_fail_memory(error);
    decoded->update = (dtdb_update){.patches = (const void *)decoded->patches.data,
                                    .patch_count = patch_count,
                                    .records = (const void *)decoded->records.data,
                                    .record_count = record_count};
    return DT_OK;
}

void dt_decoded_update_free(dt_decoded_update *decoded)
{
    dt_buffer_free(&decoded->patches);
    dt_buffer_free(&decoded->records);
    dt_buffer_free(&decoded->planes);
}
