#include "feature_kinds.h"

#include "say.h"

#include "util/hash.h"
#include "util/rect.h"
#include "util/words.h"

#include <dt/breach.h>
#include <dt/mine.h>

#include <stdlib.h>

#define HASH_OF(hash, ...)                                                                         \
    dt_hash_bytes((hash), (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))

static bool note(feature_search *search, uint64_t key, dt_rect box, uint64_t look)
{
    dt_point at = search->focus;
    double distance_m =
        fmax(fmax(box.x0 - at.x, at.x - box.x1), fmax(box.y0 - at.y, at.y - box.y1));
    dt_put(search->found, &(feature){search->kind, key, look | 1, distance_m}, sizeof(feature));
    return !search->found->failed;
}

static double ground_at(const scene *s, dt_point at)
{
    float z = 0;
    dtdb_point(s->ground, DTDB_ELEVATION, at.x, at.y, &z);
    return z;
}

static void begin_on_ground(const scene *s, const char *kind, dt_point at, dt_json_writer *json)
{
    dt_json_put_text(json, "kind", kind);
    say_place(json, at.x, at.y, ground_at(s, at));
}

/* ---- Mines ---- */

static bool note_mine(void *context, const dt_mine *mine)
{
    feature_search *search = context;
    double z = ground_at(search->scene, mine->at);
    return note(search, mine->key, dt_rect_around(mine->at, 0),
                HASH_OF(0, mine->at.x, mine->at.y, z, mine->radius_m));
}

static dt_status find_mines(feature_search *search, dt_rect rect)
{
    return dt_mines_near(search->scene->ground, rect, note_mine, search);
}

static bool describe_mine(const scene *s, uint64_t key, dt_json_writer *json)
{
    dt_mine mine;
    char name[DT_DIS_TEXT_BYTES];
    if (dt_mine_get(s->ground, key, &mine) != DT_OK)
        return false;
    begin_on_ground(s, "mine", mine.at, json);
    say_number(json, "radius", mine.radius_m);
    dt_json_put_text(json, "munition", dt_dis_type_name(name, mine.munition));
    return true;
}

/* ---- Sources of water ---- */

static dt_status find_sources(feature_search *search, dt_rect rect)
{
    dt_fluid_source *sources = NULL;
    size_t count = 0;
    if (search->scene->water)
        DT_TRY(dt_fluid_sources(search->scene->water, &sources, &count, NULL));
    for (size_t i = 0; i < count; i++) {
        dt_point at = dt_rect_centre(sources[i].area);
        if (dt_rects_meet(rect, sources[i].area))
            note(search, sources[i].id, sources[i].area,
                 HASH_OF(0, at.x, at.y, sources[i].kind, sources[i].amount));
    }
    free(sources);
    return DT_OK;
}

static bool describe_source(const scene *s, uint64_t key, dt_json_writer *json)
{
    static const char *const types[] = {"spring", "rain", "lake", "raft"};
    dt_fluid_source *sources = NULL;
    size_t count = 0, i = 0;
    if (dt_fluid_sources(s->water, &sources, &count, NULL) != DT_OK)
        return false;
    while (i < count && sources[i].id != key)
        i++;
    bool found = i < count && sources[i].kind < DT_COUNT(types);
    if (found) {
        begin_on_ground(s, "source", dt_rect_centre(sources[i].area), json);
        dt_json_put_text(json, "type", types[sources[i].kind]);
        dt_json_put_real(json, "amount", sources[i].amount);
    }
    free(sources);
    return found;
}

/* ---- Walls and bridges ---- */

static bool note_solid(void *search, const dt_holed_solid *holed)
{
    const dt_solid *solid = &holed->solid;
    uint64_t look = HASH_OF(0, solid->width_m, solid->use, solid->material);
    for (const dt_solid_end *end = solid->ends; end < solid->ends + 2; end++)
        look = HASH_OF(look, end->at.x, end->at.y, end->bottom_z, end->top_z);
    for (const dt_hole *hole = holed->holes; hole < holed->holes + holed->hole_count; hole++)
        look += HASH_OF(0, hole->along_m, hole->z, hole->width_m, hole->height_m, hole->round);
    return note(search, solid->key, dt_solid_box(solid), look);
}

static dt_status find_solids(feature_search *search, dt_rect rect)
{
    return dt_solids_near(search->scene->ground, rect, note_solid, search);
}

typedef struct meshing {
    dt_json_writer *json;
    dt_point origin;
} meshing;

static bool put_triangle(void *context, const dt_solid_triangle *triangle)
{
    const meshing *m = context;
    for (size_t i = 0; i < 3; i++) {
        say_number(m->json, NULL, triangle->corners[i].x - m->origin.x);
        say_number(m->json, NULL, triangle->corners[i].y - m->origin.y);
        say_number(m->json, NULL, triangle->corners[i].z);
    }
    return true;
}

static bool describe_solid(const scene *s, uint64_t key, dt_json_writer *json)
{
    dt_holed_solid holed;
    const dt_solid *solid = &holed.solid;
    if (dt_solid_get(s->ground, key, &holed) != DT_OK)
        return false;
    dt_json_put_text(json, "kind", solid->use == DT_SOLID_DECK ? "bridge" : "wall");
    dt_json_begin_array(json, "ends");
    for (const dt_solid_end *end = solid->ends; end < solid->ends + 2; end++)
        say_numbers(json, NULL, (double[]){end->at.x, end->at.y, end->bottom_z, end->top_z}, 4);
    dt_json_end_array(json);
    say_number(json, "width", solid->width_m);
    dt_json_put_text(json, "material", dt_material_names[solid->material]);
    if (holed.hole_count > 0) {
        dt_json_begin_array(json, "triangles");
        dt_solid_triangles(&holed, put_triangle, &(meshing){json, solid->ends[0].at});
        dt_json_end_array(json);
    }
    return true;
}

/* ---- Dings ---- */

static bool get_ding(const dtdb *ground, uint64_t key, dt_breach *ding)
{
    dtdb_record record;
    return dtdb_record_get(ground, DT_DING_KIND, key, &record) == DT_OK &&
           dt_breach_from_record(&record, ding);
}

static bool note_ding(void *search, const dtdb_record *record)
{
    return note(search, record->key, record->box, dt_hash_bytes(0, record->data, record->size));
}

static dt_status find_dings(feature_search *search, dt_rect rect)
{
    return dtdb_records(search->scene->ground, DT_DING_KIND, rect, note_ding, search);
}

static bool describe_ding(const scene *s, uint64_t key, dt_json_writer *json)
{
    dt_breach ding;
    if (!get_ding(s->ground, key, &ding))
        return false;
    dt_json_put_text(json, "kind", "ding");
    say_place(json, ding.at.x, ding.at.y, ding.at.z);
    say_numbers(json, "normal", (double[]){ding.normal.x, ding.normal.y, ding.normal.z}, 3);
    say_number(json, "radius", ding.width_m / 2);
    return true;
}

const feature_kind feature_kinds[] = {
    {2000, find_mines, describe_mine},
    {200, find_sources, describe_source},
    {3000, find_solids, describe_solid},
    {1000, find_dings, describe_ding},
    {0},
};

bool record_is_feature(uint32_t record_kind, bool of_water)
{
    if (of_water)
        return record_kind == 0 || record_kind == DT_FLUID_SOURCE_KIND;
    return record_kind == 0 || record_kind == DT_MINE_KIND || record_kind == DT_SOLID_KIND ||
           record_kind == DT_HOLE_KIND || record_kind == DT_DING_KIND;
}
