#include "board.h"

#include "websocket.h"

#include "util/clock.h"
#include "util/hash.h"
#include "util/text.h"

#include <dt/solid.h>

#include <math.h>

#define MAX_SHOWN 50000
#define MAX_PARTS 16
#define MAX_NAMES 4096
#define FAR_M 1e9
#define DECK_ABOVE_M 2 /* what is no further than this below a deck is taken to be on it */
#define BUSY_NS (3 * DT_MS)

enum {
    ROSTER_MESSAGE = 2,
    POSES_MESSAGE = 3
};

static void put_text(dt_buffer *out, const char *text)
{
    dt_put_u8(out, (uint8_t)strlen(text));
    dt_put(out, text, strlen(text));
}

static void put_type(dt_buffer *out, dt_dis_type type)
{
    dt_put(out,
           (uint8_t[]){type.kind, type.domain, type.country >> 8, type.country & 0xFF,
                       type.category, type.subcategory, type.specific, type.extra},
           8);
}

/* Looking a type up takes far longer than all the rest, so each is looked up once. */
static void put_names(board *b, const settings *chosen, dt_dis_type type, dt_buffer *out)
{
    uint64_t key = dt_hash_bytes(0, &type, sizeof type);
    size_t at = dt_key_index_find(&b->name_places, key);
    if (at == DT_NO_PLACE) {
        if (b->name_places.count == MAX_NAMES || b->names.failed) {
            dt_key_index_clear(&b->name_places);
            dt_buffer_clear(&b->names);
        }
        char usual[DT_DIS_TEXT_BYTES];
        const type_style *own = settings_type(chosen, type);
        at = b->names.size;
        put_text(&b->names, own && *own->name ? own->name : dt_dis_type_name(usual, type));
        put_text(&b->names, own ? own->symbol : "");
        out->failed |= b->names.failed || !dt_key_index_put(&b->name_places, key, at);
    }
    if (!out->failed) {
        const uint8_t *name = b->names.data + at, *symbol = name + 1 + *name;
        dt_put(out, name, 2U + *name + *symbol);
    }
}

static void put_identity(board *b, const settings *chosen, const dt_entity *entity, dt_buffer *out)
{
    char marking[4 * sizeof entity->marking];
    dt_text_printable(marking, sizeof marking, entity->marking);
    dt_put_u16(out, entity->id.site);
    dt_put_u16(out, entity->id.application);
    dt_put_u16(out, entity->id.number);
    dt_put_u8(out, entity->force);
    put_type(out, entity->type);
    put_text(out, marking);
    put_names(b, chosen, entity->type, out);
}

/* What is not a number becomes the lower limit. */
static double limited(double value, double limit)
{
    return value > limit ? limit : value > -limit ? value : -limit;
}

static void put_short(dt_buffer *out, double value, double limit)
{
    dt_put_u16(out, (uint16_t)lrint(limited(value, limit)));
}

static bool is_shown(const dt_part *part)
{
    return !part->attached && part->parameter <= UINT16_MAX && isfinite(part->value);
}

static void put_parts(const dt_entity *entity, dt_buffer *out)
{
    const dt_part *shown[MAX_PARTS];
    uint8_t count = 0;
    for (uint32_t i = 0; i < entity->part_count && count < MAX_PARTS; i++)
        if (is_shown(&entity->parts[i]))
            shown[count++] = &entity->parts[i];
    dt_put_u8(out, count);
    for (uint8_t i = 0; i < count; i++) {
        dt_put_u16(out, (uint16_t)shown[i]->parameter);
        dt_put_f32(out, shown[i]->value);
    }
}

static void put_pose(const dtdb *ground, const dt_entity *entity, dt_buffer *out)
{
    const dt_motion *m = &entity->motion;
    dt_rect extent = dtdb_describe(ground)->extent;
    double ground_z;
    if (dt_standing_surface(ground, (dt_point){m->position.x, m->position.y},
                            m->position.z + DECK_ABOVE_M, &ground_z, NULL) != DT_OK)
        ground_z = m->position.z;
    const double place[] = {m->position.x - extent.x0, m->position.y - extent.y0, m->position.z,
                            ground_z};
    const double angles[] = {m->angles.heading, m->angles.pitch, m->angles.roll};
    const double velocity[] = {m->velocity.x, m->velocity.y, m->velocity.z};
    for (size_t i = 0; i < DT_COUNT(place); i++)
        dt_put_f32(out, (float)limited(place[i], FAR_M));
    for (size_t i = 0; i < 3; i++)
        put_short(out, angles[i] * (65536 / 360.0), 65536);
    for (size_t i = 0; i < 3; i++)
        put_short(out, velocity[i] * 20, INT16_MAX);
    dt_put_u32(out, entity->appearance);
    put_parts(entity, out);
}

static void begin_draft(posting *p, uint8_t kind)
{
    dt_buffer_clear(&p->draft);
    dt_put_u8(&p->draft, kind);
}

static void post_if_new(posting *p)
{
    dt_buffer old = p->message;
    if (old.size == p->draft.size && memcmp(old.data, p->draft.data, old.size) == 0)
        return;
    p->message = p->draft;
    p->draft = old;
    p->version++;
}

static dt_status renew(board *b, const settings *chosen, dt_entities *entities, const dtdb *ground)
{
    DT_TRY(dt_entities_query(entities, NULL, NULL));
    begin_draft(&b->roster, ROSTER_MESSAGE);
    begin_draft(&b->poses, POSES_MESSAGE);
    dt_put_u32(&b->roster.draft, 0);
    uint32_t count = 0;
    for (dt_entity one;
         count < MAX_SHOWN && dt_entities_query_read(entities, &one, NULL) == DT_OK;) {
        if (one.astray)
            continue;
        put_identity(b, chosen, &one, &b->roster.draft);
        put_pose(ground, &one, &b->poses.draft);
        count++;
    }
    if (b->roster.draft.failed || b->poses.draft.failed)
        return DT_NO_MEMORY;
    dt_store_be32(b->roster.draft.data + 1, count);
    post_if_new(&b->roster);
    post_if_new(&b->poses);
    return DT_OK;
}

dt_status board_put(board *b, board_reader *reader, const settings *chosen, dt_entities *entities,
                    const dtdb *ground, dt_buffer *out)
{
    int64_t now_ns = dt_clock_ns(), frame_ns = (int64_t)(DT_SECOND / chosen->frame_hz);
    if (now_ns < reader->due_ns)
        return DT_OK;
    reader->due_ns = now_ns + BUSY_NS;
    if (pthread_mutex_trylock(&b->mutex) != 0)
        return DT_OK;
    dt_status status = now_ns >= b->next_frame_ns ? renew(b, chosen, entities, ground) : DT_OK;
    if (status == DT_OK) {
        if (now_ns >= b->next_frame_ns)
            b->next_frame_ns = (now_ns / frame_ns + 1) * frame_ns;
        if (reader->roster != b->roster.version)
            websocket_put(out, WEBSOCKET_BINARY, &b->roster.message);
        if (reader->roster != b->roster.version || reader->poses != b->poses.version)
            websocket_put(out, WEBSOCKET_BINARY, &b->poses.message);
        *reader = (board_reader){b->roster.version, b->poses.version, b->next_frame_ns};
    }
    pthread_mutex_unlock(&b->mutex);
    return status;
}

void board_put_nobody(board_reader *reader, dt_buffer *out)
{
    if (reader->roster != 0) {
        websocket_put(out, WEBSOCKET_BINARY, &(dt_buffer){(uint8_t[5]){ROSTER_MESSAGE}, .size = 5});
        websocket_put(out, WEBSOCKET_BINARY, &(dt_buffer){(uint8_t[1]){POSES_MESSAGE}, .size = 1});
    }
    *reader = (board_reader){0};
}

void board_free(board *b)
{
    dt_buffer *buffers[] = {&b->roster.message, &b->roster.draft, &b->poses.message,
                            &b->poses.draft, &b->names};
    for (size_t i = 0; i < DT_COUNT(buffers); i++)
        dt_buffer_free(buffers[i]);
    dt_key_index_free(&b->name_places);
}
