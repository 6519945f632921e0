/* The tools that change nothing. */
#include "tools.h"

#include "say.h"

#include <math.h>
#include <stdlib.h>

#define PROFILE_POINTS 400
#define MAX_HEIGHT_M 100000

/* Mobility takes long to judge, so only the field with the number `shown` is. */
static dt_status put_values(const scene *s, dt_point at, double shown, dt_json_writer *answer)
{
    dt_mobility_verdict verdict = {0};
    dt_json_begin_array(answer, "values");
    for (size_t i = 0; i < s->field_count; i++) {
        float value = NAN;
        if (s->fields[i].kind != FIELD_MOBILITY)
            DT_TRY(scene_point(s, &s->fields[i], at, &value));
        else if ((double)i == shown)
            DT_TRY(scene_judge(s, &s->fields[i], at, &value, &verdict));
        say_number(answer, NULL, value);
    }
    dt_json_end_array(answer);
    if (verdict.rating != DT_RATING_GO)
        dt_json_put_text(answer, "reason", verdict.reason);
    return DT_OK;
}

dt_status tool_probe(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    const scene *s = &v->scene;
    dt_point at;
    DT_TRY(member_place(v, request, "at", &at, error));
    DT_TRY(put_values(s, at, dt_json_number(dt_json_member(request, "shown"), -1), answer));
    const dt_placement *placement = &dtdb_describe(s->ground)->placement;
    if (dt_placement_is_set(placement)) {
        dt_lat_lon place = dt_placement_unproject(placement, at);
        dt_json_put_real(answer, "lat", place.lat);
        dt_json_put_real(answer, "lon", place.lon);
    }
    return DT_OK;
}

static dt_status put_profile(const scene *s, const char *name, field f, dt_point from, dt_point to,
                             dt_json_writer *answer)
{
    dt_json_begin_array(answer, name);
    for (int i = 0; i < PROFILE_POINTS; i++) {
        double share = (double)i / (PROFILE_POINTS - 1);
        dt_point at = {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
        float value;
        DT_TRY(scene_point(s, &f, i == PROFILE_POINTS - 1 ? to : at, &value));
        say_number(answer, NULL, value);
    }
    dt_json_end_array(answer);
    return DT_OK;
}

dt_status tool_profile(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    const scene *s = &v->scene;
    dt_point from, to;
    DT_TRY(member_place(v, request, "from", &from, error));
    DT_TRY(member_place(v, request, "to", &to, error));
    DT_TRY(put_profile(s, "ground", (field){FIELD_LAYER, DTDB_ELEVATION}, from, to, answer));
    DT_TRY(put_profile(s, "change", (field){FIELD_CHANGE, DTDB_ELEVATION}, from, to, answer));
    return put_profile(s, "water", (field){FIELD_WATER, DT_WATER_DEPTH}, from, to, answer);
}

static dt_status put_end(const dtdb *ground, const char *name, dt_point at, double height_m,
                         dt_json_writer *answer)
{
    float z;
    DT_TRY(dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &z));
    say_numbers(answer, name, (double[]){at.x, at.y, z + height_m}, 3);
    return DT_OK;
}

dt_status tool_sight(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    const dtdb *ground = v->scene.ground;
    dtdb_sight_line line;
    dtdb_sight_result result;
    DT_TRY(member_place(v, request, "from", &line.from, error));
    DT_TRY(member_place(v, request, "to", &line.to, error));
    DT_TRY(member_number(request, "eye", 0, MAX_HEIGHT_M, &line.from_height_m, error));
    DT_TRY(member_number(request, "target", 0, MAX_HEIGHT_M, &line.to_height_m, error));
    DT_TRY(dtdb_sight(ground, &line, &result, error));
    dt_json_put_bool(answer, "blocked", result.blocked);
    say_numbers(answer, "at", (double[]){result.at.x, result.at.y, result.z}, 3);
    say_number(answer, "distance", result.distance_m);
    DT_TRY(put_end(ground, "from", line.from, line.from_height_m, answer));
    return put_end(ground, "to", line.to, line.to_height_m, answer);
}

static void put_status(dt_json_writer *answer, const char *name, dt_client *client)
{
    char *text = NULL;
    bool answered = client && dt_client_status(client, &text, NULL) == DT_OK;
    dt_json_put_raw(answer, name, answered ? text : "null");
    free(text);
}

dt_status tool_overview(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    (void)request, (void)error;
    put_status(answer, "terrain", logons_client(&v->logons, TERRAIN));
    put_status(answer, "fluid", logons_client(&v->logons, FLUID));
    put_status(answer, "entities", logons_client(&v->logons, ENTITY));
    return DT_OK;
}

dt_status tool_history(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    (void)request;
    return review_describe_span(&v->review, v->settings->site, answer, error);
}
