/* A bridge is one record that never changes, and a solid for each of its sections. */
#include "dtr/bridge/deck.h"

#include "dtr/common/records.h"
#include "util/hash.h"

#define FORMAT 1
#define SECTION_MARK 'B' /* begins the bytes that follow a section's solid */
#define HEADROOM_M 2.5   /* less than this, and no vehicle is beneath a deck */

/* ---- The bridge ---- */

static dt_rect box_of(const dt_bridge *bridge)
{
    const dt_solid whole = {.ends = {{bridge->ends[0]}, {bridge->ends[1]}},
                            .width_m = bridge->width_m};
    return dt_solid_box(&whole);
}

void dt_bridge_put(dt_buffer *records, const dt_bridge *bridge)
{
    dtdb_record record = {DT_BRIDGE_KIND, bridge->key, .box = box_of(bridge)};
    dt_buffer out = dt_record_writer(&record, FORMAT);
    dt_put_u8(&out, (uint8_t)bridge->type);
    dt_put_u16(&out, (uint16_t)bridge->sections);
    dt_record_put_id(&out, bridge->launcher);
    dt_put_f64(&out, bridge->width_m);
    for (int end = 0; end < 2; end++) {
        dt_put_f64(&out, bridge->ends[end].x);
        dt_put_f64(&out, bridge->ends[end].y);
        dt_put_f64(&out, bridge->bank_z[end]);
    }
    record.size = (uint32_t)out.size;
    dt_put(records, &record, sizeof record);
}

static bool is_sound(const dt_bridge *bridge)
{
    double section_m = dt_bridge_length_m(bridge) / bridge->sections;
    return (unsigned)bridge->type <= DT_BRIDGE_RIBBON &&
           bridge->sections <= DT_BRIDGE_MAX_SECTIONS && section_m > 0.1 && section_m < 100 &&
           bridge->width_m > 0.1 && bridge->width_m < 100 &&
           isfinite(bridge->bank_z[0] + bridge->bank_z[1]);
}

static bool read_bridge(const dtdb_record *record, dt_bridge *bridge)
{
    dt_reader in = dt_record_reader(record, FORMAT);
    *bridge = (dt_bridge){.key = record->key};
    bridge->type = (dt_bridge_type)dt_get_u8(&in);
    bridge->sections = dt_get_u16(&in);
    bridge->launcher = dt_record_get_id(&in);
    bridge->width_m = dt_get_f64(&in);
    for (int end = 0; end < 2; end++) {
        bridge->ends[end].x = dt_get_f64(&in);
        bridge->ends[end].y = dt_get_f64(&in);
        bridge->bank_z[end] = dt_get_f64(&in);
    }
    return !in.failed && bridge->sections > 0 && is_sound(bridge);
}

dt_status dt_bridge_get(const dtdb *ground, uint64_t key, dt_bridge *bridge)
{
    dtdb_record record;
    DT_TRY(dtdb_record_get(ground, DT_BRIDGE_KIND, key, &record));
    return read_bridge(&record, bridge) ? DT_OK : DT_NOT_FOUND;
}

typedef struct search {
    bool (*visit)(void *context, const dt_bridge *bridge);
    void *context;
} search;

static bool offer(void *context, const dtdb_record *record)
{
    const search *s = context;
    dt_bridge bridge;
    return !read_bridge(record, &bridge) || s->visit(s->context, &bridge);
}

dt_status dt_bridges_near(const dtdb *ground, dt_rect rect,
                          bool (*visit)(void *context, const dt_bridge *bridge), void *context)
{
    return dtdb_records(ground, DT_BRIDGE_KIND, rect, offer, &(search){visit, context});
}

static bool stop_at_first(void *found, const dtdb_record *record)
{
    (void)record;
    *(bool *)found = true;
    return false;
}

bool dt_bridges_any(const dtdb *ground, dt_rect rect)
{
    bool found = false;
    dtdb_records(ground, DT_BRIDGE_KIND, rect, stop_at_first, &found);
    return found;
}

bool dt_bridge_carries(const dtdb *ground, dt_point at, double z)
{
    float ground_z;
    double surface_z;
    uint64_t deck;
    return dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &ground_z) == DT_OK &&
           dt_standing_surface(ground, at, fmax(z, ground_z) + HEADROOM_M, &surface_z, &deck) ==
               DT_OK &&
           deck != 0;
}

/* ---- Its sections ---- */

uint64_t dt_bridge_section_key(uint64_t bridge_key, uint32_t section)
{
    return dt_hash_add(bridge_key, section) | UINT64_C(1) << 63;
}

dt_status dt_section_put(dt_buffer *records, const dt_bridge *bridge, const dt_deck *deck,
                         uint32_t section, dt_error *error)
{
    const dt_joint *joints = &deck->joints[section];
    dt_solid solid = {dt_bridge_section_key(bridge->key, section), .width_m = bridge->width_m,
                      .use = DT_SOLID_DECK, .material = DT_MATERIAL_METAL};
    for (uint32_t end = 0; end < 2; end++) {
        double top_z = joints[end].rest_z - joints[end].sunk_m;
        solid.ends[end] =
            (dt_solid_end){dt_bridge_place(bridge, 0, dt_joint_along_m(bridge, section + end)),
                           top_z - dt_joint_depth_m(bridge, section + end), top_z};
    }
    dtdb_record record;
    DT_TRY(dt_solid_to_record(&solid, &record, error));
    dt_buffer out = dt_buffer_over(record.data + record.size, sizeof record.data - record.size);
    dt_put(&out, (uint8_t[]){SECTION_MARK, FORMAT, bridge->type}, 3);
    dt_put_u64(&out, bridge->key);
    dt_put_f64(&out, joints[0].sunk_m);
    dt_put_f64(&out, joints[1].sunk_m);
    record.size += (uint32_t)out.size;
    dt_put(records, &record, sizeof record);
    return DT_OK;
}

bool dt_section_from_record(const dtdb_record *record, dt_section *section)
{
    size_t own = dt_solid_from_record(record, &section->solid);
    dt_reader in = dt_reader_over(record->data + own, record->size - own);
    if (own == 0 || dt_get_u8(&in) != SECTION_MARK || dt_get_u8(&in) != FORMAT)
        return false;
    section->floats = dt_get_u8(&in) == DT_BRIDGE_RIBBON;
    section->bridge = dt_get_u64(&in);
    section->sunk_m[0] = dt_get_f64(&in);
    section->sunk_m[1] = dt_get_f64(&in);
    return !in.failed && isfinite(section->sunk_m[0] + section->sunk_m[1]);
}

dt_status dt_deck_get(const dtdb *ground, const dt_bridge *bridge, dt_deck *deck)
{
    for (uint32_t i = 0; i < bridge->sections; i++) {
        dtdb_record record;
        dt_section s;
        DT_TRY(
            dtdb_record_get(ground, DT_SOLID_KIND, dt_bridge_section_key(bridge->key, i), &record));
        if (!dt_section_from_record(&record, &s))
            return DT_NOT_FOUND;
        for (uint32_t end = 0; end < 2; end++)
            deck->joints[i + end] =
                (dt_joint){s.solid.ends[end].top_z + s.sunk_m[end], s.sunk_m[end]};
    }
    return DT_OK;
}

/* ---- Writing ---- */

static void put_removal(dt_buffer *records, const dt_bridge *bridge)
{
    dtdb_record record = {DT_BRIDGE_KIND, bridge->key, .deleted = true};
    dt_put(records, &record, sizeof record);
    record.kind = DT_SOLID_KIND;
    for (uint32_t i = 0; i < bridge->sections && i < DT_BRIDGE_MAX_SECTIONS; i++) {
        record.key = dt_bridge_section_key(bridge->key, i);
        dt_put(records, &record, sizeof record);
    }
}

dt_status dt_records_write(dt_terrain *terrain, dt_buffer *records, dt_write *write,
                           dt_error *error)
{
    const dtdb_update update = {.records = (const void *)records->data,
                                .record_count = records->size / sizeof(dtdb_record)};
    dt_status status = records->failed     ? dt_fail_memory(error)
                       : records->size > 0 ? dt_terrain_write(terrain, &update, write, error)
                                           : DT_OK;
    dt_buffer_free(records);
    return status;
}

dt_status dt_bridge_lay(dt_terrain *terrain, const dtdb *water, dt_bridge *bridge, dt_write *write,
                        dt_error *error)
{
    const dtdb *ground = dt_terrain_ground(terrain);
    bool retrying = write && write->request_id != 0;
    if (bridge->key == 0)
        bridge->key = dt_random_id();
    if (!retrying && dt_bridge_get(ground, bridge->key, &(dt_bridge){0}) == DT_OK)
        return dt_fail(error, DT_CONFLICT, "a bridge has that key already");
    dt_buffer records = {0};
    dt_status status = dt_bridge_put_laying(&records, ground, water, bridge, error);
    if (status == DT_OK)
        return dt_records_write(terrain, &records, write, error);
    dt_buffer_free(&records);
    return status;
}

dt_status dt_bridge_remove(dt_terrain *terrain, const dt_bridge *bridge, dt_write *write,
                           dt_error *error)
{
    dt_buffer records = {0};
    put_removal(&records, bridge);
    return dt_records_write(terrain, &records, write, error);
}
