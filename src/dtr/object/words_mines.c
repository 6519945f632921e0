/* A field of ours as Minefield State and Minefield Data. */
#include "dtr/object/words.h"

#include "dtr/object/outline.h"
#include "util/rect.h"

#include <stdlib.h>

#define CLEARANCE_M 1        /* between the mines and their outline */
#define MINES_IN_A_PDU 64    /* which keeps it within 1,400 bytes, with any filter */
#define SEQUENCE_BITS 0x7FFF /* some readers have no more */

/* ---- The outline ---- */

static void put_square(dt_point *corners, dt_rect r)
{
    const dt_point square[] = {{r.x0, r.y0}, {r.x1, r.y0}, {r.x1, r.y1}, {r.x0, r.y1}};
    memcpy(corners, square, sizeof square);
}

size_t dt_minefield_outline(dt_mine_list list, dt_point corners[DT_MAX_CORNERS])
{
    size_t room = 4 * list.count + 1;
    dt_point *points = list.count ? malloc(2 * room * sizeof *points) : NULL;
    if (!points)
        return 0;
    dt_point *hull = points + room;
    for (size_t i = 0; i < list.count; i++)
        points[i] = list.mines[i].at;
    size_t count = dt_outline_around(points, list.count, hull);
    for (size_t i = 0; i < count; i++)
        put_square(points + 4 * i, dt_rect_around(hull[i], CLEARANCE_M));
    count = dt_outline_around(points, 4 * count, hull);
    if (count > DT_MAX_CORNERS) {
        put_square(hull, dt_outline_box(hull, count));
        count = 4;
    }
    memcpy(corners, hull, count * sizeof *hull);
    free(points);
    return count;
}

/* ---- State ---- */

static dt_minefield_axes axes_of(const dt_words *w, const dt_thing *field)
{
    return dt_minefield_axes_at(w->frame, dt_words_place(w, dt_rect_centre(field->box)));
}

static dt_vector offset_of(const dt_words *w, const dt_minefield_axes *axes, dt_point at)
{
    return dt_minefield_from_frame(axes, w->frame, dt_words_place(w, at));
}

static bool same_munition(dt_dis_type a, dt_dis_type b)
{
    return dt_dis_prefix_matches((dt_dis_prefix){a, 7}, b);
}

static void note_mine_types(dt_minefield_state *state, dt_mine_list list)
{
    size_t against_people = 0;
    for (size_t i = 0; i < list.count; i++) {
        dt_dis_type munition = list.mines[i].munition;
        against_people += munition.domain == DT_AGAINST_PEOPLE;
        if (state->mine_type_count < DT_PDU_MAX_LIST &&
            (i == 0 || !same_munition(munition, list.mines[i - 1].munition)))
            state->mine_types[state->mine_type_count++] = munition;
    }
    state->appearance = against_people == 0            ? DT_MINEFIELD_ANTI_TANK
                        : against_people == list.count ? DT_MINEFIELD_ANTI_PERSONNEL
                                                       : 0;
}

void dt_words_say_minefield_state(const dt_words *w, const dt_thing *field, const dt_point *corners,
                                  size_t corner_count)
{
    dt_minefield_state state = {field->id,
                                field->update & SEQUENCE_BITS,
                                (uint8_t)w->settings->force,
                                w->settings->entity_types[DT_THING_MINEFIELD],
                                axes_of(w, field),
                                DT_MINEFIELD_DEACTIVATED,
                                w->settings->mines_on_request,
                                .corner_count = corner_count};
    if (!field->gone)
        note_mine_types(&state, dt_census_field(w->census, field->source));
    for (size_t i = 0; i < corner_count; i++) {
        dt_vector offset = offset_of(w, &state.axes, corners[i]);
        state.corners[i] = (dt_point){offset.x, offset.y};
    }
    uint8_t pdu[DT_PDU_BYTES];
    dt_outbox_put_pdu(w->outbox, pdu, dt_minefield_state_write(&state, pdu));
}

/* ---- Data ---- */

typedef struct entry {
    dt_dis_type munition;
    dt_minefield_mine mine;
} entry;

static bool is_asked_for(dt_dis_type asked, dt_dis_type t)
{
    const unsigned wanted[] = {asked.kind,        asked.domain,   asked.country, asked.category,
                               asked.subcategory, asked.specific, asked.extra};
    const unsigned has[] = {t.kind,        t.domain,   t.country, t.category,
                            t.subcategory, t.specific, t.extra};
    for (size_t i = 0; i < DT_COUNT(wanted); i++)
        if (wanted[i] != 0 && wanted[i] != has[i])
            return false;
    return true;
}

/* From its key, so that it seldom changes when other mines come and go. */
static uint16_t number_of(const dt_mine *mine, bool taken[UINT16_MAX])
{
    unsigned number = mine->key % (UINT16_MAX - 1) + 1;
    while (taken[number])
        number = number % (UINT16_MAX - 1) + 1;
    taken[number] = true;
    return (uint16_t)number;
}

static void choose_mines(const dt_words *w, const dt_thing *field, const dt_minefield_query *query,
                         dt_buffer *entries)
{
    dt_mine_list list = dt_census_field(w->census, field->source);
    dt_minefield_axes axes = axes_of(w, field);
    bool taken[UINT16_MAX] = {false};
    for (size_t i = 0; i < list.count && i < (size_t)UINT8_MAX * MINES_IN_A_PDU; i++) {
        const dt_mine *mine = &list.mines[i];
        entry e = {
            mine->munition,
            {offset_of(w, &axes, mine->at), number_of(mine, taken),
             .fusing = mine->fuse == DT_FUSE_PRESSURE ? DT_FUSING_PRESSURE : DT_FUSING_MAGNETIC}};
        dt_point flat = {e.mine.offset.x, e.mine.offset.y};
        if (is_asked_for(query->mine_type, mine->munition) &&
            (query->corner_count == 0 ||
             dt_outline_holds(query->corners, query->corner_count, flat)))
            dt_put(entries, &e, sizeof e);
    }
}

/* Fills a PDU from the entries at *next on, which it advances. A PDU has one type of mine. */
static void fill(dt_minefield_data *data, const dt_buffer *entries, size_t *next)
{
    const entry *all = (const void *)entries->data;
    size_t count = entries->size / sizeof *all;
    for (data->mine_count = 0; *next < count && data->mine_count < MINES_IN_A_PDU; ++*next) {
        if (data->mine_count > 0 && !same_munition(data->mine_type, all[*next].munition))
            break;
        data->mine_type = all[*next].munition;
        data->mines[data->mine_count++] = all[*next].mine;
    }
}

void dt_words_say_mines(const dt_words *w, const dt_thing *field, const dt_minefield_query *query,
                        const dt_minefield_nack *nack)
{
    dt_buffer entries = {0};
    choose_mines(w, field, query, &entries);
    dt_minefield_data data = {query->request, field->update & SEQUENCE_BITS,
                              .filter = query->filter, .mine_type = query->mine_type};
    data.request.minefield = field->id;
    size_t next = 0;
    do
        fill(&data, &entries, &next);
    while (++data.pdu_count < UINT8_MAX && next < entries.size / sizeof(entry));

    for (next = 0; data.pdu_number < data.pdu_count && !entries.failed;) {
        uint8_t pdu[DT_PDU_BYTES];
        data.pdu_number++;
        fill(&data, &entries, &next);
        if (!nack || memchr(nack->missing, data.pdu_number, nack->count))
            dt_outbox_put_pdu(w->outbox, pdu, dt_minefield_data_write(&data, pdu));
    }
    dt_buffer_free(&entries);
}
