/* Records, chained twice: by name, and by place in a hierarchy of hashed grids.
 *
 * The cells of level 0 are 4 m wide, and those of each next level four times as wide. A record is
 * kept in the cell of its south-west corner, at the lowest level where it reaches no further than
 * the next cell. So a search looks at a few cells of each level in use, whatever the sizes.
 * Solids are few, and every sight line looks for them, so they are all in the one top cell.
 * Rules 7 and 8 of README.md apply. */
#include "dtdb/records.h"

#include "util/hash.h"
#include "util/rect.h"

#include <stdlib.h>

#define FINEST_CELL_M 4.0
#define MAX_CANDIDATES 4096
#define MAX_FETCHED 64
#define TOP_LEVEL (DTDB_RECORD_LEVELS - 1)

/* ---- Names and cells ---- */

static uint64_t name_hash(uint32_t kind, uint64_t key)
{
    return dt_hash_add(dt_hash_mix(kind), key);
}

static dtdb_word *name_bucket(const dtdb *db, uint32_t kind, uint64_t key)
{
    return &db->records_by_name[name_hash(kind, key) & db->record_mask];
}

static dtdb_word *cell_bucket(const dtdb *db, uint64_t cell)
{
    return &db->records_by_cell[dt_hash_mix(cell) & db->record_mask];
}

typedef struct cells {
    uint32_t x0, y0, x1, y1;
} cells;

/* It never falls as the offset rises, which is all that a search relies on. */
static uint32_t finest_cell(double offset_m)
{
    double cell = offset_m / FINEST_CELL_M + 0x1p29;
    return cell > 0x1p30 - 1 ? (UINT32_C(1) << 30) - 1 : cell > 0 ? (uint32_t)cell : 0;
}

static cells finest_cells(const dtdb *db, dt_rect rect)
{
    double x = db->spec.extent.x0, y = db->spec.extent.y0;
    return (cells){finest_cell(rect.x0 - x), finest_cell(rect.y0 - y), finest_cell(rect.x1 - x),
                   finest_cell(rect.y1 - y)};
}

static cells at_level(cells finest, unsigned level)
{
    unsigned shift = 2 * level;
    return (cells){finest.x0 >> shift, finest.y0 >> shift, finest.x1 >> shift, finest.y1 >> shift};
}

static uint64_t cell_name(unsigned level, uint32_t x, uint32_t y)
{
    return (uint64_t)level << 60 | (uint64_t)y << 30 | x;
}

static unsigned lowest_level(uint32_t kind)
{
    return kind == DT_SOLID_KIND ? TOP_LEVEL : 0;
}

static uint64_t cell_of(const dtdb *db, const dtdb_record *record)
{
    cells finest = finest_cells(db, record->box);
    for (unsigned level = lowest_level(record->kind);; level++) {
        cells span = at_level(finest, level);
        if (level == TOP_LEVEL || (span.x1 - span.x0 <= 1 && span.y1 - span.y0 <= 1))
            return cell_name(level, span.x0, span.y0);
    }
}

static bool is_record(const dtdb *db, uint32_t number)
{
    return number - 1 < db->spec.max_records;
}

/* A reader must check the result against record_links. */
static uint32_t find(const dtdb *db, uint32_t kind, uint64_t key)
{
    uint32_t number = DTDB_PEEK(*name_bucket(db, kind, key));
    for (uint32_t steps = 0; is_record(db, number) && steps < db->spec.max_records; steps++) {
        const dtdb_record_head *head = &db->record_heads[number];
        if (DTDB_PEEK(head->key) == key && DTDB_PEEK(head->kind) == kind)
            return number;
        number = DTDB_PEEK(head->next_by_name);
    }
    return 0;
}

/* ---- Reading ---- */

static dt_rect box_of(const dtdb_record_head *head)
{
    return (dt_rect){
        dt_bits_double(DTDB_PEEK(head->box[0])), dt_bits_double(DTDB_PEEK(head->box[1])),
        dt_bits_double(DTDB_PEEK(head->box[2])), dt_bits_double(DTDB_PEEK(head->box[3]))};
}

static void copy_out(const dtdb *db, uint32_t number, dtdb_record *record)
{
    const dtdb_record_head *head = &db->record_heads[number];
    uint32_t size = DTDB_PEEK(head->size);
    *record = (dtdb_record){.kind = DTDB_PEEK(head->kind),
                            .key = DTDB_PEEK(head->key),
                            .box = box_of(head),
                            .size = size < DTDB_RECORD_BYTES ? size : DTDB_RECORD_BYTES};
    for (size_t at = 0; at < record->size; at += 8) {
        uint64_t word = DTDB_PEEK(db->record_data[number].words[at / 8]);
        memcpy(record->data + at, &word, 8);
    }
}

dt_status dtdb_record_get(const dtdb *db, uint32_t kind, uint64_t key, dtdb_record *record)
{
    DT_TRY(dtdb_check_alive(db, NULL));
    for (dtdb_patience patience = {0};;) {
        uint64_t links = DTDB_ACQUIRE(db->header->record_links);
        uint32_t number = find(db, kind, key);
        if (number)
            copy_out(db, number, record);
        if (dtdb_read_held(&db->header->record_links, links))
            return number ? DT_OK : DT_NOT_FOUND;
        DT_TRY(dtdb_wait(db, &patience, NULL));
    }
}

typedef struct search {
    const dtdb *db;
    uint32_t kind;
    dt_rect rect;
    bool (*visit)(void *context, const dtdb_record *record);
    void *context;
    size_t steps_left; /* after which a scan of every record would have been quicker */
    size_t count;
    uint32_t *candidates;
} search;

static bool is_wanted(const search *s, const dtdb_record_head *head)
{
    uint32_t kind = DTDB_PEEK(head->kind);
    if (kind == 0 || (s->kind != 0 && kind != s->kind))
        return false;
    dt_rect box = box_of(head);
    return box.x0 <= s->rect.x1 && box.x1 >= s->rect.x0 && box.y0 <= s->rect.y1 &&
           box.y1 >= s->rect.y0;
}

/* Visits the record with that number if it is wanted. DT_END if the visitor has had enough. */
static dt_status offer(const search *s, uint32_t number)
{
    const dtdb_record_head *head = &s->db->record_heads[number];
    for (dtdb_patience patience = {0};;) {
        dtdb_record record;
        uint64_t sequence = DTDB_ACQUIRE(head->sequence);
        bool wanted = is_wanted(s, head);
        if (wanted)
            copy_out(s->db, number, &record);
        if (dtdb_read_held(&head->sequence, sequence))
            return !wanted || s->visit(s->context, &record) ? DT_OK : DT_END;
        DT_TRY(dtdb_wait(s->db, &patience, NULL));
    }
}

static bool gather_cell(search *s, uint64_t cell)
{
    for (uint32_t number = DTDB_PEEK(*cell_bucket(s->db, cell)); is_record(s->db, number);) {
        const dtdb_record_head *head = &s->db->record_heads[number];
        if (s->steps_left == 0 || s->count == MAX_CANDIDATES)
            return false;
        s->steps_left--;
        if (DTDB_PEEK(head->cell) == cell && is_wanted(s, head))
            s->candidates[s->count++] = number;
        number = DTDB_PEEK(head->next_in_cell);
    }
    return true;
}

/* Each cell costs a miss of the cache for its bucket, and often one for a record that merely shares
 * it. Asked for ahead, those overlap. */
static void fetch_ahead(const dtdb *db, unsigned level, cells span)
{
    const dtdb_word *buckets[MAX_FETCHED];
    size_t count = 0;
    for (uint32_t y = span.y0; y <= span.y1; y++)
        for (uint32_t x = span.x0; x <= span.x1; x++)
            __builtin_prefetch(buckets[count++] = cell_bucket(db, cell_name(level, x, y)));
    for (size_t i = 0; i < count; i++) {
        uint32_t number = DTDB_PEEK(*buckets[i]);
        const dtdb_record_head *head = &db->record_heads[is_record(db, number) ? number : 0];
        __builtin_prefetch(&head->cell);
        __builtin_prefetch(&head->next_in_cell);
    }
}

static bool gather_level(search *s, unsigned level, cells span)
{
    span.x0 -= span.x0 > 0;
    span.y0 -= span.y0 > 0;
    uint64_t count = (uint64_t)(span.x1 - span.x0 + 1) * (span.y1 - span.y0 + 1);
    if (count > s->steps_left)
        return false;
    s->steps_left -= (size_t)count;
    if (count <= MAX_FETCHED)
        fetch_ahead(s->db, level, span);
    for (uint32_t y = span.y0; y <= span.y1; y++)
        for (uint32_t x = span.x0; x <= span.x1; x++)
            if (!gather_cell(s, cell_name(level, x, y)))
                return false;
    return true;
}

/* Lists the candidates from the grids. False if that would be slow, or the writer kept meddling. */
static bool gather(search *s, uint32_t highest)
{
    const dtdb_header *header = s->db->header;
    cells finest = finest_cells(s->db, s->rect);
    for (int tries = 0; tries < 8; tries++) {
        uint64_t links = DTDB_ACQUIRE(header->record_links);
        s->steps_left = highest;
        s->count = 0;
        for (unsigned level = lowest_level(s->kind); level < DTDB_RECORD_LEVELS; level++)
            if (DTDB_PEEK(header->records_at_level[level]) > 0 &&
                !gather_level(s, level, at_level(finest, level)))
                return false;
        if (dtdb_read_held(&header->record_links, links))
            return true;
    }
    return false;
}

dt_status dtdb_records(const dtdb *db, uint32_t kind, dt_rect rect,
                       bool (*visit)(void *context, const dtdb_record *record), void *context)
{
    DT_TRY(dtdb_check_alive(db, NULL));
    if (isnan(rect.x0) || isnan(rect.y0) || isnan(rect.x1) || isnan(rect.y1))
        return DT_INVALID;
    if (dt_rect_is_empty(rect))
        return DT_OK;
    uint32_t highest = DTDB_ACQUIRE(db->header->records.highest);
    if (highest > db->spec.max_records)
        return DT_DAMAGED;
    if (highest == 0)
        return DT_OK;

    uint32_t candidates[MAX_CANDIDATES];
    search s = {db, kind, rect, visit, context, .candidates = candidates};
    dt_status status = DT_OK;
    if (gather(&s, highest))
        for (size_t i = 0; i < s.count && status == DT_OK; i++)
            status = offer(&s, candidates[i]);
    else
        for (uint32_t number = 1; number <= highest && status == DT_OK; number++)
            status = offer(&s, number);
    return status == DT_END ? DT_OK : status;
}

/* ---- Writing ---- */

static void tally(_Atomic uint32_t *count, int step)
{
    DTDB_POKE(*count, DTDB_PEEK(*count) + (uint32_t)step);
}

static void enter_cell(dtdb *db, uint32_t number, uint64_t cell)
{
    dtdb_record_head *head = &db->record_heads[number];
    uint32_t first = DTDB_PEEK(*cell_bucket(db, cell));
    DTDB_POKE(head->cell, cell);
    DTDB_POKE(head->next_in_cell, first);
    head->previous_in_cell = 0;
    if (first)
        db->record_heads[first].previous_in_cell = number;
    DTDB_POKE(*cell_bucket(db, cell), number);
    tally(&db->header->records_at_level[cell >> 60], 1);
}

static void leave_cell(dtdb *db, uint32_t number)
{
    const dtdb_record_head *head = &db->record_heads[number];
    uint64_t cell = DTDB_PEEK(head->cell);
    uint32_t previous = head->previous_in_cell, next = DTDB_PEEK(head->next_in_cell);
    DTDB_POKE(*(previous ? &db->record_heads[previous].next_in_cell : cell_bucket(db, cell)), next);
    if (next)
        db->record_heads[next].previous_in_cell = previous;
    tally(&db->header->records_at_level[cell >> 60], -1);
}

static uint32_t take_record(dtdb *db, uint32_t kind, uint64_t key)
{
    dtdb_pool *pool = &db->header->records;
    uint32_t number = pool->first_free;
    if (number) {
        pool->first_free = db->record_heads[number].next_free;
    } else {
        tally(&pool->highest, 1);
        number = DTDB_PEEK(pool->highest);
    }
    tally(&pool->used, 1);
    DTDB_POKE(db->record_heads[number].next_by_name, DTDB_PEEK(*name_bucket(db, kind, key)));
    DTDB_POKE(*name_bucket(db, kind, key), number);
    return number;
}

static void free_record(dtdb *db, uint32_t number)
{
    dtdb_record_head *head = &db->record_heads[number];
    dtdb_word *link = name_bucket(db, DTDB_PEEK(head->kind), DTDB_PEEK(head->key));
    while (DTDB_PEEK(*link) != number)
        link = &db->record_heads[DTDB_PEEK(*link)].next_by_name;
    DTDB_POKE(*link, DTDB_PEEK(head->next_by_name));
    DTDB_POKE(head->kind, 0);

    dtdb_pool *pool = &db->header->records;
    head->next_free = pool->first_free;
    pool->first_free = number;
    tally(&pool->used, -1);
}

static void copy_in(dtdb *db, uint32_t number, const dtdb_record *record)
{
    dtdb_record_head *head = &db->record_heads[number];
    DTDB_POKE(head->kind, record->kind);
    DTDB_POKE(head->key, record->key);
    DTDB_POKE(head->size, record->size);
    double box[4] = {record->box.x0, record->box.y0, record->box.x1, record->box.y1};
    for (int i = 0; i < 4; i++)
        DTDB_POKE(head->box[i], dt_double_bits(box[i]));
    for (size_t at = 0; at < record->size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, record->data + at, record->size - at < 8 ? record->size - at : 8);
        DTDB_POKE(db->record_data[number].words[at / 8], word);
    }
}

void dtdb_record_commit(dtdb *db, const dtdb_record *record)
{
    uint32_t number = find(db, record->kind, record->key);
    if (!number && record->deleted)
        return;
    _Atomic uint64_t *links = &db->header->record_links;
    dtdb_write_begin(links, DTDB_PEEK(*links) + 1);
    if (number)
        leave_cell(db, number);
    else
        number = take_record(db, record->kind, record->key);

    _Atomic uint64_t *sequence = &db->record_heads[number].sequence;
    dtdb_write_begin(sequence, DTDB_PEEK(*sequence) + 1);
    if (record->deleted) {
        free_record(db, number);
    } else {
        copy_in(db, number, record);
        enter_cell(db, number, cell_of(db, record));
    }
    dtdb_write_end(sequence);
    dtdb_write_end(links);
}

void dtdb_records_clear(dtdb *db)
{
    for (uint32_t number = DTDB_PEEK(db->header->records.highest); number > 0; number--) {
        const dtdb_record_head *head = &db->record_heads[number];
        if (DTDB_PEEK(head->kind) != 0)
            dtdb_record_commit(db, &(dtdb_record){.kind = DTDB_PEEK(head->kind),
                                                  .key = DTDB_PEEK(head->key),
                                                  .deleted = true});
    }
}

/* ---- Checks ---- */

dt_status dtdb_record_check(const dtdb_record *record, dt_error *error)
{
    if (record->kind == 0)
        return dt_fail(error, DT_INVALID, "a record needs a kind other than 0");
    if (record->size > DTDB_RECORD_BYTES)
        return dt_fail(error, DT_INVALID, "a record holds at most %d bytes, not %u",
                       DTDB_RECORD_BYTES, record->size);
    dt_rect box = record->box;
    if (dt_rect_is_empty(box) || !isfinite(box.x1 - box.x0) || !isfinite(box.y1 - box.y0))
        return dt_fail(error, DT_INVALID,
                       "a record's box must be finite, with x0 <= x1 and y0 <= y1, not from "
                       "(%g, %g) to (%g, %g)",
                       box.x0, box.y0, box.x1, box.y1);
    return DT_OK;
}

dt_status dtdb_records_check_room(const dtdb *db, const dtdb_record *records, size_t count,
                                  dt_error *error)
{
    size_t used = DTDB_PEEK(db->header->records.used), limit = db->spec.max_records;
    if (count <= limit - used)
        return DT_OK;

    /* It is close, so play the update through. `latest` finds the last mention of each name. */
    size_t slots = 2 * count + 1;
    size_t *latest = calloc(slots, sizeof *latest);
    if (!latest)
        return dt_fail_memory(error);
    for (size_t i = 0; i < count && used <= limit; i++) {
        const dtdb_record *record = &records[i];
        size_t at = name_hash(record->kind, record->key) % slots;
        while (latest[at] && (records[latest[at] - 1].kind != record->kind ||
                              records[latest[at] - 1].key != record->key))
            at = (at + 1) % slots;
        bool exists = latest[at] ? !records[latest[at] - 1].deleted
                                 : find(db, record->kind, record->key) != 0;
        used = used - exists + !record->deleted;
        latest[at] = i + 1;
    }
    free(latest);
    if (used > limit)
        return dt_fail(error, DT_FULL,
                       "the record store is full at %zu records; raise max_records in the DTDB "
                       "configuration file",
                       limit);
    return DT_OK;
}
