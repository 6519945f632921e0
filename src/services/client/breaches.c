#include <dt/breach.h>

#include "services/dis/pdu.h"
#include "util/rect.h"
#include "util/rotation.h"
#include "util/words.h"

#define FORMAT 1
#define MAX_RADIUS_M 1000

/* ---- Breaches. A hole's record has these bytes after its shape; a ding's has no others. ---- */

static bool is_sound(const dt_breach *breach)
{
    return (unsigned)breach->effect <= DT_BREACH_FALL && isfinite(dt_length(breach->at)) &&
           fabs(dt_length(breach->normal) - 1) < 1e-6 && breach->width_m > 0 &&
           breach->height_m > 0 && isfinite(breach->width_m + breach->height_m);
}

static void put_breach(dtdb_record *record, const dt_breach *breach)
{
    dt_buffer out = dt_buffer_over(record->data + record->size, DTDB_RECORD_BYTES - record->size);
    uint8_t head[16] = {FORMAT, (uint8_t)breach->effect};
    dt_store_type(head + 2, breach->munition);
    dt_store_id(head + 10, breach->shooter);
    dt_put(&out, head, sizeof head);
    dt_put_u64(&out, breach->wall);
    const double numbers[] = {breach->at.x,     breach->at.y,    breach->at.z,    breach->normal.x,
                              breach->normal.y, breach->width_m, breach->height_m};
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        dt_put_f64(&out, numbers[i]);
    record->size += (uint32_t)out.size;
}

dt_status dt_breach_to_record(const dt_solid *wall, const dt_breach *breach, dtdb_record *record,
                              dt_error *error)
{
    if (!is_sound(breach) || breach->normal.z != 0 || breach->wall != wall->key)
        return dt_fail(error, DT_INVALID,
                       "a breach needs its wall's key, a finite place, a level normal of length 1, "
                       "and a size above 0");
    dt_point at = {breach->at.x, breach->at.y};
    const dt_hole hole = {dt_solid_to_local(wall, at).x, breach->at.z, breach->width_m,
                          breach->height_m, breach->effect == DT_BREACH_HOLE};
    if (breach->effect == DT_BREACH_DING)
        *record = (dtdb_record){DT_DING_KIND, breach->key,
                                .box = dt_rect_around(at, breach->width_m / 2)};
    else
        DT_TRY(dt_hole_to_record(wall, &hole, breach->key, record, error));
    put_breach(record, breach);
    return DT_OK;
}

bool dt_breach_from_record(const dtdb_record *record, dt_breach *breach)
{
    uint64_t wall;
    dt_hole hole;
    size_t start = dt_hole_from_record(record, &wall, &hole);
    dt_reader in = dt_reader_over(record->data + start, record->size - start);
    const uint8_t *head = dt_get(&in, 16);
    if ((start == 0 && record->kind != DT_DING_KIND) || !head || head[0] != FORMAT)
        return false;
    *breach = (dt_breach){record->key, dt_get_u64(&in), (dt_breach_effect)head[1],
                          .munition = dt_load_type(head + 2), .shooter = dt_load_id(head + 10)};
    double *numbers[] = {&breach->at.x,     &breach->at.y,    &breach->at.z,    &breach->normal.x,
                         &breach->normal.y, &breach->width_m, &breach->height_m};
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        *numbers[i] = dt_get_f64(&in);
    return !in.failed && is_sound(breach);
}

typedef struct search {
    bool (*visit_breach)(void *context, const dt_breach *breach);
    bool (*visit_heap)(void *context, const dt_rubble *heap);
    void *context;
    const dtdb *ground;
    bool stopped;
} search;

static bool offer_breach(void *context, const dtdb_record *record)
{
    search *s = context;
    dt_breach breach;
    s->stopped = dt_breach_from_record(record, &breach) && !s->visit_breach(s->context, &breach);
    return !s->stopped;
}

dt_status dt_breaches_near(const dtdb *ground, dt_rect rect,
                           bool (*visit)(void *context, const dt_breach *breach), void *context)
{
    search s = {.visit_breach = visit, .context = context};
    DT_TRY(dtdb_records(ground, DT_HOLE_KIND, rect, offer_breach, &s));
    return s.stopped ? DT_OK : dtdb_records(ground, DT_DING_KIND, rect, offer_breach, &s);
}

/* ---- Rubble ---- */

static bool is_sound_heap(const dt_rubble *heap)
{
    return (unsigned)heap->material < DT_MATERIAL_COUNT && isfinite(heap->at.x + heap->at.y) &&
           heap->radius_m > 0 && heap->radius_m <= MAX_RADIUS_M && heap->volume_m3 > 0 &&
           isfinite(heap->volume_m3);
}

dt_status dt_rubble_to_record(const dt_rubble *heap, dtdb_record *record, dt_error *error)
{
    if (!is_sound_heap(heap))
        return dt_fail(error, DT_INVALID,
                       "a heap needs a material, a finite place, a volume above 0, and a radius "
                       "above 0 and up to %d m",
                       MAX_RADIUS_M);
    *record =
        (dtdb_record){DT_RUBBLE_KIND, heap->key, .box = dt_rect_around(heap->at, heap->radius_m)};
    dt_buffer out = dt_buffer_over(record->data, sizeof record->data);
    dt_put(&out, (uint8_t[]){FORMAT, heap->material}, 2);
    dt_put_u64(&out, heap->wall);
    dt_put_f64(&out, heap->at.x);
    dt_put_f64(&out, heap->at.y);
    dt_put_f64(&out, heap->radius_m);
    dt_put_f64(&out, heap->volume_m3);
    record->size = (uint32_t)out.size;
    return DT_OK;
}

bool dt_rubble_from_record(const dtdb_record *record, dt_rubble *heap)
{
    dt_reader in = dt_reader_over(record->data, record->size);
    if (record->kind != DT_RUBBLE_KIND || dt_get_u8(&in) != FORMAT)
        return false;
    heap->key = record->key;
    heap->material = (dt_material)dt_get_u8(&in);
    heap->wall = dt_get_u64(&in);
    heap->at.x = dt_get_f64(&in);
    heap->at.y = dt_get_f64(&in);
    heap->radius_m = dt_get_f64(&in);
    heap->volume_m3 = dt_get_f64(&in);
    return !in.failed && is_sound_heap(heap);
}

static bool offer_heap(void *context, const dtdb_record *record)
{
    const search *s = context;
    dt_rubble heap;
    dtdb_record mark;
    return !dt_rubble_from_record(record, &heap) ||
           dtdb_record_get(s->ground, DT_NO_RUBBLE_KIND, heap.key, &mark) == DT_OK ||
           s->visit_heap(s->context, &heap);
}

dt_status dt_rubble_near(const dtdb *ground, dt_rect rect,
                         bool (*visit)(void *context, const dt_rubble *heap), void *context)
{
    return dtdb_records(ground, DT_RUBBLE_KIND, rect, offer_heap,
                        &(search){.visit_heap = visit, .context = context, .ground = ground});
}
