#include "dtr/object/digging.h"

#include "dtr/common/counting.h"
#include "dtr/crater/note.h"
#include "util/hash.h"

#include <dt/history.h>

#define GENERATIONS 64

typedef struct works {
    dt_earthwork *first, *end;
} works;

static works works_in(const dt_buffer *list)
{
    dt_earthwork *first = (void *)list->data;
    return (works){first, list->size ? first + list->size / sizeof *first : first};
}

void dt_digging_free(dt_digging *digging)
{
    dt_key_index_free(&digging->owners);
    dt_buffer_free(&digging->boxes);
    dt_buffer_free(&digging->wanted);
    dt_buffer_free(&digging->found);
    dt_buffer_free(&digging->patches.memory);
}

/* ---- Finding what was dug ---- */

static dt_rect *box_of(const dt_digging *d, dt_dis_id owner)
{
    size_t place = dt_key_index_find(&d->owners, dt_dis_id_key(owner));
    return place == DT_NO_PLACE ? NULL : (dt_rect *)(void *)d->boxes.data + place;
}

static dt_status remember(dt_digging *d, const dt_earthwork *work, dt_error *error)
{
    dt_rect more = dt_earthwork_box(work), *box = box_of(d, work->owner);
    if (box) {
        *box = dt_rect_union(*box, more);
        return DT_OK;
    }
    size_t place = d->boxes.size / sizeof more;
    if (!dt_buffer_reserve(&d->boxes, sizeof more) ||
        !dt_key_index_put(&d->owners, dt_dis_id_key(work->owner), place))
        return dt_fail_memory(error);
    dt_put(&d->boxes, &more, sizeof more);
    return DT_OK;
}

typedef struct search {
    dt_buffer *found;
    const dt_dis_id *owner; /* NULL for anyone's */
} search;

static bool collect(void *context, const dtdb_record *record)
{
    const search *s = context;
    dt_earthwork work;
    if (dt_earthwork_read(record, &work) &&
        (!s->owner || (!work.disowned && dt_dis_id_key(work.owner) == dt_dis_id_key(*s->owner))))
        dt_put(s->found, &work, sizeof work);
    return true;
}

static dt_status find(dt_digging *d, dt_rect area, const dt_dis_id *owner, dt_error *error)
{
    dt_buffer_clear(&d->found);
    DT_TRY(dtdb_records(d->dtr->ground, DT_EARTHWORK_KIND, area, collect,
                        &(search){&d->found, owner}));
    return d->found.failed ? dt_fail_memory(error) : DT_OK;
}

static bool is_dug(const dt_digging *d, const dt_earthwork *work)
{
    dtdb_record record;
    return dtdb_record_get(d->dtr->ground, DT_EARTHWORK_KIND, dt_earthwork_key(work), &record) ==
           DT_OK;
}

typedef struct twin {
    dt_point centre;
    double within_m;
    bool found;
} twin;

static bool try_twin(void *context, const dtdb_record *note)
{
    twin *t = context;
    dt_point centre = dt_rect_centre(note->box);
    t->found = hypot(centre.x - t->centre.x, centre.y - t->centre.y) <= t->within_m;
    return !t->found;
}

static bool a_detonation_dug(const dt_digging *d, const dt_earthwork *work)
{
    twin t = {work->strip.from, d->settings->same_crater_m};
    if (work->is_crater)
        dtdb_records(d->dtr->ground, DT_CRATER_NOTE_KIND, dt_rect_around(t.centre, t.within_m),
                     try_twin, &t);
    return t.found;
}

/* ---- Digging and taking out ---- */

/* Writes the patches that are in hand, and `record` unless it is NULL. */
static dt_status write_once(dt_digging *d, const dt_earthwork *work, bool undo,
                            const dtdb_record *record, bool *repeated, dt_error *error)
{
    static const char *const deeds[2][2] = {{"trench object", "trench object taken out"},
                                            {"crater object", "crater object taken out"}};
    char cause[DT_CAUSE_BYTES];
    dt_cause_format(cause, deeds[work->is_crater][undo], work->owner);
    uint64_t key = dt_hash_add(dt_earthwork_key(work), 2U * work->generation + undo);
    dt_write write = {.event_key = key ? key : 1, .cause = cause};
    const dtdb_update update = {d->patches.patches, d->patches.count, record, record ? 1 : 0};
    DT_TRY(dt_terrain_write(d->dtr->terrain, &update, &write, error));
    *repeated = write.repeated;
    return DT_OK;
}

static dt_status take_out(dt_digging *d, const dt_earthwork *work, dt_error *error)
{
    dtdb_record gone = dt_earthwork_record(work);
    gone.deleted = true;
    bool repeated;
    DT_TRY(dt_earthwork_patches(work, true, d->dtr->ground, &d->patches, error));
    DT_TRY(write_once(d, work, true, &gone, &repeated, error));
    if (!repeated)
        dt_dtr_count(d->dtr, "earthworks taken out", 1);
    return repeated && is_dug(d, work) ? dt_object_records_write(d->dtr, &gone, 1, NULL, error)
                                       : DT_OK;
}

static dt_status dig(dt_digging *d, dt_earthwork work, dt_error *error)
{
    if (!dt_rects_meet(dt_earthwork_box(&work), dtdb_describe(d->dtr->ground)->extent))
        return dt_count_outcome(d->dtr, "earthworks outside");
    if (dt_object_records_room(d->dtr->ground) == 0)
        return dt_count_outcome(d->dtr, "objects refused for want of records");
    for (; work.generation < GENERATIONS; work.generation++) {
        DT_TRY(dt_earthwork_patches(&work, false, d->dtr->ground, &d->patches, error));
        if (d->patches.dug_m3 == 0)
            return dt_count_outcome(d->dtr, "earthworks that dig nothing");
        DT_TRY(remember(d, &work, error));
        const dtdb_record record = dt_earthwork_record(&work);
        bool repeated;
        DT_TRY(write_once(d, &work, false, &record, &repeated, error));
        if (!repeated)
            return dt_count_outcome(d->dtr, "earthworks dug");
        if (is_dug(d, &work))
            return DT_OK;
        /* Rule 3. */
        DT_TRY(dt_earthwork_patches(&work, true, d->dtr->ground, &d->patches, error));
        DT_TRY(write_once(d, &work, true, NULL, &repeated, error));
    }
    return dt_count_outcome(d->dtr, "earthworks that came and went too often");
}

/* ---- An object ---- */

static dt_rect box_around(works list)
{
    dt_rect box = DT_NO_RECT;
    for (const dt_earthwork *work = list.first; work < list.end; work++)
        box = dt_rect_union(box, dt_earthwork_box(work));
    return box;
}

static uint16_t latest_update(works list)
{
    uint16_t latest = list.first->update;
    for (const dt_earthwork *work = list.first; work < list.end; work++)
        latest = dt_update_is_older(latest, work->update) ? work->update : latest;
    return latest;
}

static dt_status disown_found(dt_digging *d, dt_error *error)
{
    works found = works_in(&d->found);
    for (dt_earthwork *work = found.first; work < found.end; work++) {
        work->disowned = true;
        const dtdb_record record = dt_earthwork_record(work);
        DT_TRY(dt_object_records_write(d->dtr, &record, 1, "an object's id used again", error));
    }
    dt_buffer_clear(&d->found);
    return DT_OK;
}

static void drop(dt_buffer *list, dt_earthwork *work)
{
    *work = works_in(list).end[-1];
    list->size -= sizeof *work;
}

/* Leaves in `found` only what is no longer wanted. */
static dt_status spare_the_wanted(dt_digging *d, dt_error *error)
{
    dt_key_index keys = {0};
    works wanted = works_in(&d->wanted), found = works_in(&d->found);
    bool fits = true;
    for (const dt_earthwork *work = wanted.first; work < wanted.end && fits; work++) {
        uint64_t key = dt_earthwork_key(work);
        fits = dt_key_index_find(&keys, key) != DT_NO_PLACE || dt_key_index_put(&keys, key, 0);
    }
    for (dt_earthwork *work = found.end; work > found.first; work--)
        if (dt_key_index_find(&keys, dt_earthwork_key(work - 1)) != DT_NO_PLACE)
            drop(&d->found, work - 1);
    dt_key_index_free(&keys);
    return fits ? DT_OK : dt_fail_memory(error);
}

static dt_status take_out_found(dt_digging *d, dt_rect area, dt_error *error)
{
    works found = works_in(&d->found);
    for (dt_earthwork *work = found.end; work > found.first; work--) {
        if (dt_rects_meet(dt_earthwork_box(work - 1), area)) {
            DT_TRY(take_out(d, work - 1, error));
            drop(&d->found, work - 1);
        }
    }
    return DT_OK;
}

/* Each old stretch goes just before the new one comes, so that soilDTR hardly sees the ditch
 * filled, and never sees it twice as deep. */
static dt_status reconcile(dt_digging *d, dt_error *error)
{
    DT_TRY(spare_the_wanted(d, error));
    works wanted = works_in(&d->wanted);
    for (const dt_earthwork *work = wanted.first; work < wanted.end; work++) {
        if (a_detonation_dug(d, work)) {
            dt_count_outcome(d->dtr, "crater objects that a detonation dug");
        } else if (!is_dug(d, work)) {
            DT_TRY(take_out_found(d, dt_earthwork_box(work), error));
            DT_TRY(dig(d, *work, error));
        }
    }
    return take_out_found(d, box_around(works_in(&d->found)), error);
}

static bool is_deactivated(const dt_object *object)
{
    for (size_t i = 0; i < object->part_count; i++)
        if (!(object->parts[i].general & DT_OBJECT_DEACTIVATED))
            return false;
    return true;
}

dt_status dt_digging_take(dt_digging *d, const dt_object *object, const dt_shape_row *row,
                          dt_error *error)
{
    if (is_deactivated(object) && !d->settings->fill_deactivated)
        return dt_count_outcome(d->dtr, "deactivated objects left as they are");
    if (dt_earthworks_of(object, row, d->settings, &d->wanted))
        dt_dtr_count(d->dtr, "objects cut down to the largest size", 1);
    if (d->wanted.failed)
        return dt_fail_memory(error);
    const dt_rect *box = box_of(d, object->id);
    DT_TRY(find(d, box ? *box : DT_NO_RECT, &object->id, error));

    /* Rule 4. */
    works wanted = works_in(&d->wanted), found = works_in(&d->found);
    if (found.first != found.end && !dt_update_is_older(latest_update(found), object->update)) {
        if (wanted.first != wanted.end && !dt_rects_meet(box_around(wanted), box_around(found)))
            DT_TRY(disown_found(d, error));
        else if (object->update != latest_update(found))
            return dt_count_outcome(d->dtr, "objects out of date");
    }
    return reconcile(d, error);
}

dt_status dt_digging_review(dt_digging *d, dt_rect area, dt_error *error)
{
    DT_TRY(find(d, dt_rect_grown(area, d->settings->same_crater_m), NULL, error));
    works found = works_in(&d->found);
    for (const dt_earthwork *work = found.first; work < found.end; work++) {
        bool mistaken =
            dt_id_is_ours(d->dtr, d->settings, work->owner) || a_detonation_dug(d, work);
        DT_TRY(mistaken ? take_out(d, work, error) : remember(d, work, error));
    }
    return DT_OK;
}
