#include "dtr/object/listener.h"

#include "util/words.h"

#include "dtr/crater/note.h"

#define HOLD_S 0.25
#define MAX_HELD 8192
#define POINT_OBJECT_BYTES 88

typedef struct held_crater {
    double due_s;
    uint8_t pdu[POINT_OBJECT_BYTES];
} held_crater;

dt_object_listener dt_object_listener_of(dt_dtr *dtr, const dt_object_settings *settings)
{
    return (dt_object_listener){dtr, settings, {dtr, settings}, .mining = {dtr, settings}};
}

void dt_object_listener_free(dt_object_listener *l)
{
    dt_digging_free(&l->digging);
    dt_mining_free(&l->mining);
    dt_buffer_free(&l->held);
}

/* ---- The ground ---- */

static dt_status review_all(dt_object_listener *l, dt_error *error)
{
    dt_key_index_clear(&l->digging.owners);
    dt_buffer_clear(&l->digging.boxes);
    DT_TRY(dt_digging_review(&l->digging, DT_EVERYWHERE, error));
    return dt_mining_review(&l->mining, DT_EVERYWHERE, error);
}

/* Most exercises have no objects, and there this DTR should sleep through every crater and rut. */
static dt_status watch(dt_object_listener *l, dt_error *error)
{
    if (l->watching)
        return DT_OK;
    DT_TRY(dt_terrain_subscribe(l->dtr->terrain, true, error));
    DT_TRY(review_all(l, error));
    l->watching = true;
    return DT_OK;
}

static bool note_any(void *any, const dtdb_record *record)
{
    *(bool *)any = record->kind == DT_EARTHWORK_KIND || record->kind == DT_FOREIGN_FIELD_KIND;
    return !*(bool *)any;
}

dt_status dt_object_listener_start(dt_object_listener *l, dt_error *error)
{
    const dtdb *ground = l->dtr->ground;
    bool any = false;
    l->watching = false;
    DT_TRY(dtdb_records(ground, 0, dtdb_describe(ground)->extent, note_any, &any));
    return any ? watch(l, error) : DT_OK;
}

dt_status dt_object_listener_heed(dt_object_listener *l, const dt_hey_you *news, dt_error *error)
{
    if (!l->watching || news->kind != DT_HEY_RECORD)
        return DT_OK;
    switch (news->record_kind) {
    case 0:
    case DT_VOICE_KIND:
        return review_all(l, error);
    case DT_CRATER_NOTE_KIND:
    case DT_EARTHWORK_KIND:
        return dt_digging_review(&l->digging, news->area, error);
    case DT_FOREIGN_FIELD_KIND:
        return dt_mining_review(&l->mining, news->area, error);
    default:
        return DT_OK;
    }
}

/* ---- The network ---- */

/* Counts a PDU that was read with that outcome, and says whether to act on it. */
static bool is_for_us(dt_object_listener *l, dt_status read, dt_dis_id id, bool astray)
{
    const char *refusal = read == DT_FULL                          ? "objects with over 255 parts"
                          : read != DT_OK                          ? "malformed objects"
                          : dt_id_is_ours(l->dtr, l->settings, id) ? "our own objects heard"
                          : astray ? "objects far from the Earth's surface"
                                   : NULL;
    dt_dtr_count(l->dtr, refusal ? refusal : "objects heard", 1);
    return !refusal;
}

static void count_unknown(dt_object_listener *l, const dt_object *object)
{
    char name[64];
    dt_object_type t = object->type;
    snprintf(name, sizeof name, "no row for %s object %u.%u.%u", dt_object_form_names[object->form],
             t.domain, t.kind, t.category);
    dt_dtr_count(l->dtr, name, 1);
}

static dt_status release(dt_object_listener *l, double until_s, dt_error *error)
{
    const held_crater *held = (const void *)l->held.data;
    size_t count = l->held.size / sizeof *held, done = 0;
    dt_status status = DT_OK;
    while (done < count && held[done].due_s <= until_s && status == DT_OK) {
        dt_object object;
        dt_object_read(held[done].pdu, POINT_OBJECT_BYTES, dt_entities_frame(l->dtr->entities),
                       &object);
        status = dt_digging_take(&l->digging, &object,
                                 dt_shape_row_of(&l->settings->shapes, &object), error);
        done += status != DT_GONE && status != DT_TIMEOUT;
    }
    l->held.size -= done * sizeof *held;
    if (done > 0)
        memmove(l->held.data, held + done, l->held.size);
    return status;
}

dt_status dt_object_listener_tick(dt_object_listener *l, dt_error *error)
{
    DT_TRY(l->held.size > 0 ? watch(l, error) : DT_OK);
    return release(l, l->dtr->seconds, error);
}

static dt_status hold(dt_object_listener *l, const dt_raw_pdu *pdu, dt_error *error)
{
    if (l->held.size == MAX_HELD * sizeof(held_crater))
        DT_TRY(release(l, INFINITY, error));
    held_crater crater = {l->dtr->seconds + HOLD_S};
    memcpy(crater.pdu, pdu->bytes, sizeof crater.pdu);
    dt_put(&l->held, &crater, sizeof crater);
    return l->held.failed ? dt_fail_memory(error) : DT_OK;
}

static dt_status take_object(dt_object_listener *l, const dt_object *object, const dt_raw_pdu *pdu,
                             dt_error *error)
{
    const dt_shape_row *row = dt_shape_row_of(&l->settings->shapes, object);
    if (!row)
        count_unknown(l, object);
    if (!row || row->shape == DT_DIGS_NOTHING)
        return DT_OK;
    DT_TRY(watch(l, error));
    if (row->shape == DT_LAYS_MINES)
        return dt_mining_take_area(&l->mining, object, row, error);
    return row->shape == DT_DIGS_TRENCH ? dt_digging_take(&l->digging, object, row, error)
                                        : hold(l, pdu, error);
}

dt_status dt_object_listener_hear(dt_object_listener *l, const dt_raw_pdu *pdu, dt_error *error)
{
    dt_object object = {0};
    dt_status read =
        dt_object_read(pdu->bytes, pdu->size, dt_entities_frame(l->dtr->entities), &object);
    if (read != DT_UNSUPPORTED)
        return is_for_us(l, read, object.id, object.astray) ? take_object(l, &object, pdu, error)
                                                            : DT_OK;
    dt_minefield_state state = {0};
    read = dt_minefield_state_read(pdu->bytes, pdu->size, &state);
    if (read != DT_UNSUPPORTED && is_for_us(l, read, state.id, state.astray)) {
        DT_TRY(watch(l, error));
        return dt_mining_take_state(&l->mining, &state, error);
    }
    dt_minefield_data data = {0};
    read = dt_minefield_data_read(pdu->bytes, pdu->size, &data);
    if (read != DT_UNSUPPORTED && is_for_us(l, read, data.request.minefield, false))
        return dt_mining_take_data(&l->mining, &data, error);
    return DT_OK;
}
