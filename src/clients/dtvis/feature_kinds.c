#include "feature_kinds.h"

#include "say.h"

#include "util/hash.h"
#include "util/rect.h"

#include <dt/mine.h>

#include <stdlib.h>

static bool note(feature_search *search, uint64_t key, dt_rect box, const double *numbers,
                 size_t count)
{
    dt_point at = search->focus;
    const feature found = {
        search->kind, key, dt_hash_bytes(0, numbers, count * sizeof *numbers) | 1,
        fmax(fmax(box.x0 - at.x, at.x - box.x1), fmax(box.y0 - at.y, at.y - box.y1))};
    dt_put(search->found, &found, sizeof found);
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
    const double numbers[] = {mine->at.x, mine->at.y, ground_at(search->scene, mine->at),
                              mine->radius_m};
    return note(search, mine->key, dt_rect_around(mine->at, 0), numbers, DT_COUNT(numbers));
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
        const double numbers[] = {at.x, at.y, sources[i].kind, sources[i].amount};
        if (dt_rects_meet(rect, sources[i].area))
            note(search, sources[i].id, sources[i].area, numbers, DT_COUNT(numbers));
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

const feature_kind feature_kinds[] = {
    {2000, find_mines, describe_mine},
    {200, find_sources, describe_source},
    {0},
};

bool record_is_feature(uint32_t record_kind, bool of_water)
{
    if (record_kind == 0)
        return true;
    return of_water ? record_kind == DT_FLUID_SOURCE_RECORD : record_kind == DT_MINE_KIND;
}
