/* Solids and holes as records. */
#include "dtdb/solids/slab.h"

#include "util/bytes.h"
#include "util/rect.h"

#include <stdlib.h>

#define FORMAT 1
#define FIRST_RECORD_KEY (UINT64_C(1) << 32)
#define MAX_HOLE_M 1e5

dt_status dt_solid_to_record(const dt_solid *solid, dtdb_record *record, dt_error *error)
{
    if (solid->key < FIRST_RECORD_KEY)
        return dt_fail(error, DT_INVALID, "a solid that is a record needs a key of 2^32 or more");
    DT_TRY(dtdb_solid_check(solid, error));
    *record = (dtdb_record){DT_SOLID_KIND, solid->key, .box = dt_solid_box(solid)};
    dt_buffer out = dt_buffer_over(record->data, sizeof record->data);
    dt_put(&out, (uint8_t[]){FORMAT, solid->use, solid->material}, 3);
    dt_put_f64(&out, solid->width_m);
    for (const dt_solid_end *end = solid->ends; end < solid->ends + 2; end++) {
        dt_put_f64(&out, end->at.x);
        dt_put_f64(&out, end->at.y);
        dt_put_f64(&out, end->bottom_z);
        dt_put_f64(&out, end->top_z);
    }
    record->size = (uint32_t)out.size;
    return DT_OK;
}

size_t dt_solid_from_record(const dtdb_record *record, dt_solid *solid)
{
    dt_reader in = dt_reader_over(record->data, record->size);
    if (record->kind != DT_SOLID_KIND || record->key < FIRST_RECORD_KEY || dt_get_u8(&in) != FORMAT)
        return 0;
    solid->key = record->key;
    solid->use = (dt_solid_use)dt_get_u8(&in);
    solid->material = (dt_material)dt_get_u8(&in);
    solid->width_m = dt_get_f64(&in);
    for (dt_solid_end *end = solid->ends; end < solid->ends + 2; end++) {
        end->at.x = dt_get_f64(&in);
        end->at.y = dt_get_f64(&in);
        end->bottom_z = dt_get_f64(&in);
        end->top_z = dt_get_f64(&in);
    }
    return in.failed || dtdb_solid_check(solid, NULL) != DT_OK ? 0 : record->size - in.left;
}

static bool is_sound(const dt_hole *hole)
{
    return fabs(hole->along_m) <= MAX_HOLE_M && isfinite(hole->z) && hole->width_m > 0 &&
           hole->width_m <= MAX_HOLE_M && hole->height_m > 0 && hole->height_m <= MAX_HOLE_M &&
           (!hole->round || hole->width_m == hole->height_m);
}

/* Its box is the whole solid's, so that a hey-you names all that must be drawn again. */
dt_status dt_hole_to_record(const dt_solid *solid, const dt_hole *hole, uint64_t key,
                            dtdb_record *record, dt_error *error)
{
    DT_TRY(dtdb_solid_check(solid, error));
    if (!is_sound(hole))
        return dt_fail(error, DT_INVALID,
                       "a hole needs a finite place, and a width and a height above 0 and up to "
                       "%g m, which are equal if it is round",
                       MAX_HOLE_M);
    *record = (dtdb_record){DT_HOLE_KIND, key, .box = dt_solid_box(solid)};
    dt_buffer out = dt_buffer_over(record->data, sizeof record->data);
    dt_put(&out, (uint8_t[]){FORMAT, hole->round}, 2);
    dt_put_u64(&out, solid->key);
    dt_put_f64(&out, hole->along_m);
    dt_put_f64(&out, hole->z);
    dt_put_f64(&out, hole->width_m);
    dt_put_f64(&out, hole->height_m);
    record->size = (uint32_t)out.size;
    return DT_OK;
}

size_t dt_hole_from_record(const dtdb_record *record, uint64_t *solid_key, dt_hole *hole)
{
    dt_reader in = dt_reader_over(record->data, record->size);
    if (record->kind != DT_HOLE_KIND || dt_get_u8(&in) != FORMAT)
        return 0;
    hole->round = dt_get_u8(&in) != 0;
    *solid_key = dt_get_u64(&in);
    hole->along_m = dt_get_f64(&in);
    hole->z = dt_get_f64(&in);
    hole->width_m = dt_get_f64(&in);
    hole->height_m = dt_get_f64(&in);
    return in.failed || !is_sound(hole) ? 0 : record->size - in.left;
}

/* ---- Finding them ---- */

static dt_hole cover_of(const dt_solid *solid)
{
    double bottom_z = fmin(solid->ends[0].bottom_z, solid->ends[1].bottom_z);
    double top_z = fmax(solid->ends[0].top_z, solid->ends[1].top_z);
    double length_m = dt_solid_length_m(solid);
    return (dt_hole){length_m / 2, (bottom_z + top_z) / 2, length_m + 1, top_z - bottom_z + 1};
}

static bool add_hole(void *context, const dtdb_record *record)
{
    dt_holed_solid *holed = context;
    uint64_t solid_key;
    dt_hole hole;
    if (!dt_hole_from_record(record, &solid_key, &hole) || solid_key != holed->solid.key)
        return true;
    if (holed->hole_count < DT_SOLID_MAX_HOLES) {
        holed->holes[holed->hole_count++] = hole;
        return true;
    }
    holed->hole_count = 1;
    holed->holes[0] = cover_of(&holed->solid);
    return false;
}

static int compare_holes(const void *first, const void *second)
{
    const dt_hole *a = first, *b = second;
    const double differences[] = {a->along_m - b->along_m, a->z - b->z, a->width_m - b->width_m,
                                  a->height_m - b->height_m, a->round - b->round};
    for (size_t i = 0; i < DT_COUNT(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

dt_status dtdb_holes_read(const dtdb *db, dt_holed_solid *holed)
{
    dt_point middle = dt_solid_slice(&holed->solid, dt_solid_length_m(&holed->solid) / 2).at;
    holed->hole_count = 0;
    DT_TRY(dtdb_records(db, DT_HOLE_KIND, dt_rect_around(middle, 0), add_hole, holed));
    if (holed->hole_count > 1)
        qsort(holed->holes, holed->hole_count, sizeof *holed->holes, compare_holes);
    return DT_OK;
}

typedef struct search {
    dtdb_solid_visitor *visit;
    void *context;
} search;

static bool offer(void *context, const dtdb_record *record)
{
    const search *s = context;
    dt_solid solid;
    return !dt_solid_from_record(record, &solid) || s->visit(s->context, &solid);
}

dt_status dtdb_laid_solids(const dtdb *db, dt_rect rect, dtdb_solid_visitor *visit, void *context)
{
    return dtdb_records(db, DT_SOLID_KIND, rect, offer, &(search){visit, context});
}
