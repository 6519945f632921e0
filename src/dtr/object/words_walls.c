/* Breaches and dings as the Set Data PDUs of ARL-TR-2962, sections 3.3 to 3.5. */
#include "dtr/object/words.h"

#include "util/rotation.h"
#include "util/words.h"

#include <dt/breach.h>

#define SET_DATA 19
#define SIMULATION_MANAGEMENT 5
#define TEXTURE_LETTERS 32

static dt_buffer begin(uint8_t pdu[DT_PDU_BYTES], const dt_thing *thing, uint32_t request,
                       uint32_t fixed_datums, uint32_t variable_datums)
{
    dt_buffer out = dt_buffer_over(pdu, DT_PDU_BYTES);
    dt_put(&out, (uint8_t[12]){[2] = SET_DATA, [3] = SIMULATION_MANAGEMENT}, 12);
    dt_record_put_id(&out, thing->id);
    dt_record_put_id(&out, (dt_dis_id){UINT16_MAX, UINT16_MAX, UINT16_MAX});
    dt_put_u32(&out, request);
    dt_put_u32(&out, 0);
    dt_put_u32(&out, fixed_datums);
    dt_put_u32(&out, variable_datums);
    return out;
}

static void put_fixed(dt_buffer *out, int id, uint32_t value)
{
    dt_put_u32(out, (uint32_t)id);
    dt_put_u32(out, value);
}

/* Each variable datum is a geocentric place, and then some more numbers. */
static void put_variable(dt_buffer *out, const dt_words *w, int id, dt_vector at,
                         const double *more, uint32_t more_count)
{
    dt_vector world = dt_frame_position_to_dis(w->frame, at);
    put_fixed(out, id, 64 * (3 + more_count));
    dt_put_f64(out, world.x);
    dt_put_f64(out, world.y);
    dt_put_f64(out, world.z);
    for (uint32_t i = 0; i < more_count; i++)
        dt_put_f64(out, more[i]);
}

static void say_ding(const dt_words *w, const dt_thing *thing, const dt_breach *ding)
{
    int id = w->settings->datums.ding;
    uint8_t pdu[DT_PDU_BYTES];
    dt_buffer out = begin(pdu, thing, (uint32_t)id, 1, 1);
    put_fixed(&out, id, thing->id.number);
    const double more[] = {atan2(ding->normal.y, ding->normal.x) / DT_DEGREE, ding->width_m / 2};
    put_variable(&out, w, id, ding->at, more, DT_COUNT(more));
    dt_outbox_put_pdu(w->outbox, pdu, out.size);
}

static void say_subtract(const dt_words *w, const dt_thing *thing, const dt_breach *breach,
                         const char *texture, uint32_t polygons)
{
    const dt_datum_ids *ids = &w->settings->datums;
    uint8_t pdu[DT_PDU_BYTES];
    dt_buffer out = begin(pdu, thing, thing->id.number, 2 + TEXTURE_LETTERS, 1);
    size_t length = strlen(texture);
    put_fixed(&out, ids->subtract, polygons);
    put_fixed(&out, ids->texture, (uint32_t)length);
    for (size_t i = 0; i < TEXTURE_LETTERS; i++)
        put_fixed(&out, ids->texture + 1 + (int)i, i < length ? (uint8_t)texture[i] : 0);
    const double more[] = {breach->normal.x, breach->normal.y, breach->normal.z,
                           fmax(breach->width_m, breach->height_m),
                           fmin(breach->width_m, breach->height_m)};
    put_variable(&out, w, ids->subtract, breach->at, more, DT_COUNT(more));
    dt_outbox_put_pdu(w->outbox, pdu, out.size);
}

typedef struct telling {
    const dt_words *words;
    const dt_thing *thing;
    const dt_solid *wall;
    uint32_t polygons;
} telling;

static bool count_polygon(void *context, const dt_solid_triangle *triangle)
{
    (void)triangle;
    ((telling *)context)->polygons++;
    return true;
}

/* The texture runs once along the wall and once up it. */
static bool say_polygon(void *context, const dt_solid_triangle *triangle)
{
    telling *t = context;
    const dt_datum_ids *ids = &t->words->settings->datums;
    uint8_t pdu[DT_PDU_BYTES];
    dt_buffer out = begin(pdu, t->thing, t->thing->id.number, 1, 3);
    put_fixed(&out, ids->polygon_number, t->polygons++);
    for (int i = 0; i < 3; i++) {
        dt_vector c = triangle->corners[i];
        double along_m = dt_solid_to_local(t->wall, (dt_point){c.x, c.y}).x;
        dt_solid_end slice = dt_solid_slice(t->wall, along_m);
        const double uv[] = {along_m / dt_solid_length_m(t->wall),
                             (c.z - slice.bottom_z) / fmax(slice.top_z - slice.bottom_z, 1e-3)};
        put_variable(&out, t->words, ids->polygon, c, uv, DT_COUNT(uv));
    }
    dt_outbox_put_pdu(t->words->outbox, pdu, out.size);
    return true;
}

void dt_words_say_set_data(const dt_words *words, const dt_thing *thing)
{
    dtdb_record record;
    dt_breach breach;
    dt_holed_solid wall;
    uint32_t kind = thing->kind == DT_THING_DING ? DT_DING_KIND : DT_HOLE_KIND;
    if (dtdb_record_get(words->ground, kind, thing->source, &record) != DT_OK ||
        !dt_breach_from_record(&record, &breach))
        return;
    if (thing->kind == DT_THING_DING) {
        say_ding(words, thing, &breach);
    } else if (dt_solid_get(words->ground, breach.wall, &wall) == DT_OK) {
        telling t = {words, thing, &wall.solid};
        dt_solid_triangles(&wall, count_polygon, &t);
        say_subtract(words, thing, &breach, dt_material_names[wall.solid.material], t.polygons);
        t.polygons = 0;
        dt_solid_triangles(&wall, say_polygon, &t);
    }
}
