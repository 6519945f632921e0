/* Environment objects and minefields. */
#include "line.h"

#include "util/words.h"

#include <dt/object.h>

#include <math.h>

static void begin_list(printer *out, const char *name, size_t count)
{
    if (out->json)
        dt_json_begin_array(&out->line, name);
    else
        put_number(out, name, (double)count, 0);
}

static void end_list(printer *out)
{
    if (out->json)
        dt_json_end_array(&out->line);
}

/* ---- Objects ---- */

typedef struct known_type {
    dt_object_form form;
    uint8_t domain, kind, category;
    const char *name;
} known_type;

static const char crater[] = "crater", minefield[] = "minefield";

static const known_type known_types[] = {
    {DT_OBJECT_POINT, 1, 1, 1, "abatis"},
    {DT_OBJECT_POINT, 1, 1, 2, "log crib"},
    {DT_OBJECT_POINT, 1, 1, 3, crater},
    {DT_OBJECT_POINT, 1, 1, 4, "barrier"},
    {DT_OBJECT_POINT, 1, 1, 9, "pothole"},
    {DT_OBJECT_POINT, 1, 2, 1, "vehicle defilade"},
    {DT_OBJECT_POINT, 1, 2, 2, "fighting position"},
    {DT_OBJECT_POINT, 1, 3, 1, "building"},
    {DT_OBJECT_POINT, 1, 3, 2, "rubble"},
    {DT_OBJECT_POINT, 1, 3, 3, "disturbed earth"},
    {DT_OBJECT_LINEAR, 1, 1, 1, "ditch"},
    {DT_OBJECT_LINEAR, 1, 1, 2, "concertina wire"},
    {DT_OBJECT_LINEAR, 1, 1, 3, "concrete barrier"},
    {DT_OBJECT_LINEAR, 1, 1, 5, "rut"},
    {DT_OBJECT_LINEAR, 1, 6, 1, "lane marker"},
    {DT_OBJECT_LINEAR, 1, 7, 1, "breached lane"},
    {DT_OBJECT_AREAL, 0, 1, 1, minefield},
};

static const char *name_of(const dt_object *object)
{
    dt_object_type t = object->type;
    for (const known_type *k = known_types; k < known_types + DT_COUNT(known_types); k++)
        if (k->form == object->form && k->domain == t.domain && k->kind == t.kind &&
            k->category == t.category)
            return k->name;
    return "";
}

static void put_pose(printer *out, const dt_object_part *part, bool astray, int decimals)
{
    dt_motion motion = {part->position, .angles = part->angles};
    put_heading(out, put_place(out, &motion, astray).angles.heading, decimals);
}

static void put_segments(printer *out, const dt_object *object)
{
    double length_m = 0, width_m = 0, depth_m = 0;
    begin_list(out, "segments", object->part_count);
    for (const dt_object_part *p = object->parts; p < object->parts + object->part_count; p++) {
        length_m += p->length_m;
        width_m = fmax(width_m, p->width_m);
        depth_m = fmax(depth_m, p->depth_m);
        if (!out->json)
            continue;
        dt_json_begin_object(&out->line, NULL);
        put_pose(out, p, object->astray, JSON_ONLY);
        put_number(out, "length", p->length_m, JSON_ONLY);
        put_number(out, "width", p->width_m, JSON_ONLY);
        put_number(out, "height", p->height_m, JSON_ONLY);
        put_number(out, "depth", p->depth_m, JSON_ONLY);
        put_flag(out, "deactivated", p->general & DT_OBJECT_DEACTIVATED);
        dt_json_end_object(&out->line);
    }
    end_list(out);
    put_number(out, "length", length_m, 1);
    put_number(out, "width", width_m, 1);
    put_number(out, "depth", depth_m, 2);
}

static void put_outline(printer *out, const dt_object *object)
{
    begin_list(out, "corners", object->part_count);
    for (size_t i = 0; i < object->part_count; i++)
        put_triple(out, NULL, object->parts[i].position);
    end_list(out);
}

void show_object(printer *out, const dt_raw_pdu *pdu, double seconds)
{
    dt_object object;
    if (dt_object_read(pdu->bytes, pdu->size, out->frame, &object) != DT_OK)
        return;
    char type[DT_DIS_TEXT_BYTES];
    dt_object_type t = object.type;
    const dt_object_part *first = object.parts;
    const char *name = name_of(&object);
    snprintf(type, sizeof type, "%u.%u.%u.%u", t.domain, t.kind, t.category, t.subcategory);
    begin_line(out, "object", seconds);
    put_id(out, "id", object.id);
    put_text(out, "name", name, *name != '\0');
    put_text(out, "form", dt_object_form_names[object.form], true);
    put_text(out, "type", type, true);
    put_number(out, "update", object.update, 0);
    put_number(out, "force", object.force, JSON_ONLY);
    put_flag(out, "deactivated", first->general & DT_OBJECT_DEACTIVATED);
    put_number(out, "appearance", first->general, JSON_ONLY);
    put_number(out, "specific_appearance", first->specific, JSON_ONLY);
    if (object.part_count > 0)
        put_pose(out, first, object.astray, object.form == DT_OBJECT_LINEAR ? 1 : JSON_ONLY);
    if (name == crater) {
        put_number(out, "diameter", first->specific & 0xFF, 0);
        put_number(out, "depth", (first->specific >> 8 & 0xFF) / 100.0, 2);
    }
    if (name == minefield)
        put_number(out, "mines", first->specific >> 16, 0);
    if (object.form != DT_OBJECT_POINT)
        (object.form == DT_OBJECT_LINEAR ? put_segments : put_outline)(out, &object);
    end_line(out);
}

/* ---- Minefields ---- */

static void put_state(printer *out, const dt_minefield_state *state)
{
    const dt_minefield_axes *axes = &state->axes;
    put_text(out, "pdu", "state", true);
    put_id(out, "id", state->id);
    put_number(out, "sequence", state->sequence, 0);
    put_number(out, "force", state->force, JSON_ONLY);
    put_flag(out, "deactivated", state->appearance & DT_MINEFIELD_DEACTIVATED);
    put_flag(out, "on_request", state->on_request);
    put_place(out, &(dt_motion){.position = dt_frame_position_from_dis(out->frame, axes->origin)},
              state->astray);
    begin_list(out, "corners", state->corner_count);
    for (const dt_point *c = state->corners; c < state->corners + state->corner_count; c++)
        put_triple(out, NULL, dt_minefield_to_frame(axes, out->frame, (dt_vector){c->x, c->y, 0}));
    end_list(out);
    begin_list(out, "mine_types", state->mine_type_count);
    for (size_t i = 0; i < state->mine_type_count; i++) {
        char type[DT_DIS_TEXT_BYTES];
        put_text(out, NULL, dt_dis_type_format(type, state->mine_types[i]), false);
    }
    end_list(out);
}

static void put_request(printer *out, const char *pdu, const dt_minefield_request *request)
{
    put_text(out, "pdu", pdu, true);
    put_id(out, "id", request->minefield);
    put_id(out, "requester", request->requester);
    put_number(out, "request", request->number, request->number ? 0 : JSON_ONLY);
}

static void put_data(printer *out, const dt_minefield_data *data)
{
    put_request(out, "data", &data->request);
    put_number(out, "sequence", data->sequence, 0);
    put_number(out, "part", data->pdu_number, 0);
    put_number(out, "of", data->pdu_count, 0);
    put_number(out, "filter", data->filter, JSON_ONLY);
    put_type(out, data->mine_type);
    begin_list(out, "mines", data->mine_count);
    for (size_t i = 0; i < data->mine_count; i++)
        put_triple(out, NULL, data->mines[i].offset);
    end_list(out);
}

static void put_query(printer *out, const dt_minefield_query *query)
{
    put_request(out, "query", &query->request);
    put_number(out, "filter", query->filter, JSON_ONLY);
    put_type(out, query->mine_type);
    begin_list(out, "corners", query->corner_count);
    for (const dt_point *c = query->corners; c < query->corners + query->corner_count; c++)
        put_triple(out, NULL, (dt_vector){c->x, c->y, 0});
    end_list(out);
}

static void put_nack(printer *out, const dt_minefield_nack *nack)
{
    put_request(out, "nack", &nack->request);
    begin_list(out, "missing", nack->count);
    for (size_t i = 0; i < nack->count; i++)
        put_number(out, NULL, nack->missing[i], JSON_ONLY);
    end_list(out);
}

void show_minefield(printer *out, const dt_raw_pdu *pdu, double seconds)
{
    union {
        dt_minefield_state state;
        dt_minefield_data data;
        dt_minefield_query query;
        dt_minefield_nack nack;
    } as;
    begin_line(out, "minefield", seconds);
    if (dt_minefield_state_read(pdu->bytes, pdu->size, &as.state) == DT_OK)
        put_state(out, &as.state);
    else if (dt_minefield_data_read(pdu->bytes, pdu->size, &as.data) == DT_OK)
        put_data(out, &as.data);
    else if (dt_minefield_query_read(pdu->bytes, pdu->size, &as.query) == DT_OK)
        put_query(out, &as.query);
    else if (dt_minefield_nack_read(pdu->bytes, pdu->size, &as.nack) == DT_OK)
        put_nack(out, &as.nack);
    else
        return;
    end_line(out);
}
