/* A site that starts late lays its file's mines before it has heard that some went off, and its
 * records are the newer. So a mine from a file leaves a mark when it goes, which outweighs it. */
#include "services/dis/fields.h"

#include <dt/mine.h>

#include "util/bytes.h"
#include "util/hash.h"
#include "util/rect.h"

#define SPENT_KIND 4
#define FORMAT 1
#define MINES_AT_ONCE 8192

dt_mine dt_mine_default(dt_fuse fuse)
{
    return (dt_mine){.munition = {DT_KIND_MUNITION, 2, 225, 3, .subcategory = 5},
                     .fuse = fuse,
                     .radius_m = fuse == DT_FUSE_PRESSURE ? 0.1 : 0.5,
                     .trigger_kg = 150};
}

static bool is_sound(const dt_mine *mine)
{
    return (unsigned)mine->fuse <= DT_FUSE_PRESSURE && isfinite(mine->at.x) &&
           isfinite(mine->at.y) && mine->radius_m >= 0 && mine->radius_m <= DT_MINE_MAX_RADIUS_M &&
           mine->trigger_kg >= 0 && isfinite(mine->trigger_kg);
}

/* ---- Records ---- */

static dtdb_record record_of(const dt_mine *mine)
{
    dtdb_record record = {DT_MINE_KIND, mine->key, .box = dt_rect_around(mine->at, mine->radius_m)};
    dt_buffer out = dt_buffer_over(record.data, sizeof record.data);
    dt_put(&out, (uint8_t[]){FORMAT, mine->fuse, mine->from_file}, 3);
    dt_put_type(&out, mine->munition);
    dt_put_u16(&out, mine->field);
    dt_put_f64(&out, mine->at.x);
    dt_put_f64(&out, mine->at.y);
    dt_put_f64(&out, mine->radius_m);
    dt_put_f64(&out, mine->trigger_kg);
    record.size = (uint32_t)out.size;
    return record;
}

static bool is_spent(const dtdb *ground, uint64_t key)
{
    dtdb_record mark;
    return dtdb_record_get(ground, SPENT_KIND, key, &mark) == DT_OK;
}

/* Later releases may add bytes at the end. */
static bool read_live_mine(const dtdb *ground, const dtdb_record *record, dt_mine *mine)
{
    dt_reader in = dt_reader_over(record->data, record->size);
    if (dt_get_u8(&in) != FORMAT)
        return false;
    *mine = (dt_mine){.key = record->key};
    mine->fuse = (dt_fuse)dt_get_u8(&in);
    mine->from_file = dt_get_u8(&in) != 0;
    mine->munition = dt_get_type(&in);
    mine->field = dt_get_u16(&in);
    mine->at.x = dt_get_f64(&in);
    mine->at.y = dt_get_f64(&in);
    mine->radius_m = dt_get_f64(&in);
    mine->trigger_kg = dt_get_f64(&in);
    return !in.failed && is_sound(mine) && !(mine->from_file && is_spent(ground, mine->key));
}

/* ---- Reading ---- */

dt_status dt_mine_get(const dtdb *ground, uint64_t key, dt_mine *mine)
{
    dtdb_record record;
    DT_TRY(dtdb_record_get(ground, DT_MINE_KIND, key, &record));
    return read_live_mine(ground, &record, mine) ? DT_OK : DT_NOT_FOUND;
}

bool dt_mine_was_laid(const dtdb *ground, uint64_t key)
{
    dtdb_record record;
    return dtdb_record_get(ground, DT_MINE_KIND, key, &record) == DT_OK || is_spent(ground, key);
}

typedef struct search {
    const dtdb *ground;
    bool (*visit)(void *context, const dt_mine *mine);
    void *context;
} search;

static bool offer(void *context, const dtdb_record *record)
{
    const search *s = context;
    dt_mine mine;
    return !read_live_mine(s->ground, record, &mine) || s->visit(s->context, &mine);
}

dt_status dt_mines_near(const dtdb *ground, dt_rect rect,
                        bool (*visit)(void *context, const dt_mine *mine), void *context)
{
    return dtdb_records(ground, DT_MINE_KIND, rect, offer, &(search){ground, visit, context});
}

/* ---- Writing ---- */

static void put_laying(dt_buffer *records, const dt_mine *mine)
{
    dtdb_record record = record_of(mine);
    dt_put(records, &record, sizeof record);
}

static void put_removal(dt_buffer *records, const dt_mine *mine)
{
    const dtdb_record both[] = {
        {DT_MINE_KIND, mine->key, .deleted = true},
        {SPENT_KIND, mine->key, .box = dt_rect_around(mine->at, 0), .size = 1, .data = {FORMAT}},
    };
    dt_put(records, both, mine->from_file ? sizeof both : sizeof both[0]);
}

static dt_status write_all(dt_terrain *terrain, const dt_mine *mines, size_t count,
                           void (*put)(dt_buffer *, const dt_mine *), dt_write *write,
                           dt_error *error)
{
    dt_buffer records = {0};
    dt_status status = DT_OK;
    for (size_t first = 0; first < count && status == DT_OK; first += MINES_AT_ONCE) {
        dt_buffer_clear(&records);
        for (size_t i = first; i < count && i < first + MINES_AT_ONCE; i++)
            put(&records, &mines[i]);
        const dtdb_update update = {.records = (const void *)records.data,
                                    .record_count = records.size / sizeof(dtdb_record)};
        dt_write later = {.cause = write ? write->cause : NULL};
        status = records.failed
                     ? dt_fail_memory(error)
                     : dt_terrain_write(terrain, &update, first == 0 ? write : &later, error);
    }
    dt_buffer_free(&records);
    return status;
}

static dt_status check_mines(const dtdb *ground, const dt_mine *mines, size_t count,
                             dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    dt_rect extent = spec->extent;
    size_t fresh = 0, room = spec->max_records - dtdb_usage_now(ground).records;
    for (size_t i = 0; i < count; i++) {
        const dt_mine *mine = &mines[i];
        if (!is_sound(mine))
            return dt_fail(error, DT_INVALID,
                           "a mine needs a finite place, a fuse, a radius from 0 to %d m and a "
                           "trigger of 0 kg or more",
                           DT_MINE_MAX_RADIUS_M);
        if (!dt_rect_holds(extent, mine->at))
            return dt_fail(error, DT_INVALID,
                           "a mine at %.10g, %.10g would be outside the terrain (x %.10g to %.10g, "
                           "y %.10g to %.10g)",
                           mine->at.x, mine->at.y, extent.x0, extent.x1, extent.y0, extent.y1);
        fresh += mine->key == 0 || !dt_mine_was_laid(ground, mine->key);
    }
    if (fresh > room)
        return dt_fail(error, DT_FULL,
                       "there is room for %zu more mines, not %zu; raise max_records in the DTDB "
                       "configuration file",
                       room, fresh);
    return DT_OK;
}

dt_status dt_mines_lay(dt_terrain *terrain, dt_mine *mines, size_t count, dt_write *write,
                       dt_error *error)
{
    DT_TRY(check_mines(dt_terrain_ground(terrain), mines, count, error));
    uint64_t random = dt_random_id();
    for (size_t i = 0; i < count; i++)
        while (mines[i].key == 0)
            mines[i].key = dt_random(&random);
    return write_all(terrain, mines, count, put_laying, write, error);
}

dt_status dt_mines_remove(dt_terrain *terrain, const dt_mine *mines, size_t count, dt_write *write,
                          dt_error *error)
{
    return write_all(terrain, mines, count, put_removal, write, error);
}
