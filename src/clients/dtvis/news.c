#include "viewer.h"

#include "events.h"
#include "say.h"

#include "util/clock.h"
#include "util/hash.h"

#include <math.h>

#define PROTOCOL 1
#define GATHER_NS (40 * DT_MS) /* the first change goes at once, and those after it together */
#define MAX_HEY_YOUS 20000     /* at one time, so that a stream of them cannot starve the page */

/* As many numbers as the prefix has. */
static char *format_prefix(char text[DT_DIS_TEXT_BYTES], dt_dis_prefix prefix)
{
    int fields = 1;
    for (char *at = dt_dis_type_format(text, prefix.type); *at; at++)
        if (*at == '.' && ++fields > prefix.length)
            *at = '\0';
    return text;
}

static void put_munitions(const dt_munitions *munitions, dt_json_writer *json)
{
    const dt_munition *each;
    dt_json_begin_array(json, "munitions");
    for (size_t i = 0; (each = dt_munitions_get(munitions, i)); i++) {
        char type[DT_DIS_TEXT_BYTES];
        format_prefix(type, each->prefix);
        dt_json_begin_object(json, NULL);
        dt_json_put_text(json, "name", *each->name ? each->name : type);
        dt_json_put_text(json, "type", type);
        dt_json_put_real(json, "tnt", each->tnt_kg);
        dt_json_end_object(json);
    }
    dt_json_end_array(json);
}

void news_greet(viewer *v)
{
    dt_json_writer json = say_begin("hello");
    dt_json_put_count(&json, "protocol", PROTOCOL);
    dt_json_put_text(&json, "version", DT_VERSION);
    dt_json_put_text(&json, "site", v->settings->site_name);
    dt_json_put_bool(&json, "readOnly", v->settings->read_only);
    dt_json_put_count(&json, "mostPatches", MAX_PATCHES);
    put_munitions(v->settings->munitions, &json);
    say_end(&json, &v->outbox.bytes);
}

/* ---- From the services ---- */

static void aim_scene(viewer *v)
{
    const logons *l = &v->logons;
    const dt_past *past = v->review.past;
    v->scene.ground = !l->terrain ? NULL
                      : past      ? dt_past_ground(past)
                                  : dt_terrain_ground(l->terrain);
    v->scene.water = l->fluid && !past ? dt_terrain_ground(l->fluid) : NULL;
}

static void doubt_everything(viewer *v)
{
    if (v->scene.ground)
        scene_renew_ambient(&v->scene);
    patches_doubt(&v->patches, &v->scene, ALL_FIELDS);
    v->nearby.stale = true;
}

static void hear_change(viewer *v, const dt_hey_you *change, bool of_water)
{
    if (v->scene.ground)
        patches_hear(&v->patches, &v->scene, change, of_water);
    nearby_hear(&v->nearby, change, of_water);
}

static void hear_past_change(void *context, const dt_hey_you *change)
{
    hear_change(context, change, false);
}

void news_show_time(viewer *v, double seconds)
{
    bool was_live = !v->review.past;
    dt_error error;
    dt_status status = isnan(seconds) ? DT_OK : logons_need(&v->logons, TERRAIN, &error);
    if (status == DT_OK && !isnan(seconds))
        status = review_go_to(&v->review, v->settings->site,
                              dtdb_describe(dt_terrain_ground(v->logons.terrain)), seconds,
                              was_live ? NULL : hear_past_change, v, &error);
    if (isnan(seconds) || status != DT_OK)
        review_go_live(&v->review);
    aim_scene(v);
    if (was_live != !v->review.past)
        doubt_everything(v);

    dt_json_writer json = say_begin("time");
    review_describe_moment(&v->review, &json);
    if (status != DT_OK)
        dt_json_put_text(&json, "error", error.message);
    say_end(&json, &v->outbox.bytes);
}

/* A service that has come may have any ground. If its terrain is the one that the page knows, the
 * page keeps its patches, and is sent what differs. */
static dt_status start_over(viewer *v, dt_error *error)
{
    DT_TRY(scene_list_fields(&v->scene, error));
    dt_json_writer json = say_begin("ground");
    scene_describe(&v->scene, &json);
    uint64_t hash = dt_hash_bytes(0, json.text.data, json.text.size);
    bool is_first = v->told_ground == 0;
    if (hash != v->told_ground) {
        say_end(&json, &v->outbox.bytes);
        patches_free(&v->patches);
        nearby_free(&v->nearby);
        v->entities = (board_reader){0};
        v->told_ground = hash;
    }
    dt_buffer_free(&json.text);
    doubt_everything(v);
    if (is_first && !isnan(v->settings->first_seconds))
        news_show_time(v, v->settings->first_seconds);
    return DT_OK;
}

static void gather_changes(viewer *v, service which, dt_terrain **logon)
{
    if (!*logon || dt_clock_ns() < v->listen_ns[which])
        return;
    dt_hey_you change;
    dt_status status = DT_OK;
    size_t heard = 0;
    bool records = false;
    for (; heard < MAX_HEY_YOUS && (status = dt_terrain_hey_you(*logon, &change, NULL)) == DT_OK;
         heard++) {
        records |= change.kind == DT_HEY_RECORD;
        if (!v->review.past)
            hear_change(v, &change, which == FLUID);
    }
    if (records && which == TERRAIN && scene_renew_ambient(&v->scene))
        patches_doubt(&v->patches, &v->scene, 1U << FIELD_TEMPERATURE);
    if (heard > 0)
        v->listen_ns[which] = dt_clock_ns() + GATHER_NS;
    if (status != DT_OK && status != DT_END) {
        logons_drop_ground(&v->logons, logon);
        if (which == TERRAIN && v->review.past)
            news_show_time(v, NAN); /* it may come back with another terrain */
        aim_scene(v);
    }
}

/* A flash that would be late is left out. */
static void gather_events(viewer *v)
{
    if (!v->logons.entities || dt_clock_ns() < v->listen_ns[ENTITY])
        return;
    bool is_wanted = v->outbox.bytes.size == 0 && !v->review.past;
    dt_status status = events_put(v->logons.entities, is_wanted ? &v->outbox.bytes : NULL);
    if (status == DT_OK)
        v->listen_ns[ENTITY] = dt_clock_ns() + GATHER_NS;
    else if (status != DT_END)
        logons_drop_entities(&v->logons);
}

dt_status news_gather(viewer *v, dt_error *error)
{
    gather_changes(v, TERRAIN, &v->logons.terrain);
    gather_changes(v, FLUID, &v->logons.fluid);
    gather_events(v);
    if (!logons_renew(&v->logons, v->settings))
        return DT_OK;
    aim_scene(v);
    return v->scene.ground ? start_over(v, error) : DT_OK;
}

/* ---- To the page ---- */

static int running_services(const logons *l)
{
    return !!l->terrain << TERRAIN | !!l->fluid << FLUID | !!l->entities << ENTITY;
}

static void tell_services(viewer *v)
{
    if (v->told_services == running_services(&v->logons))
        return;
    v->told_services = running_services(&v->logons);
    dt_json_writer json = say_begin("services");
    dt_json_put_bool(&json, "terrain", v->logons.terrain);
    dt_json_put_bool(&json, "fluid", v->logons.fluid);
    dt_json_put_bool(&json, "entity", v->logons.entities);
    say_end(&json, &v->outbox.bytes);
}

static bool shows_entities(const viewer *v)
{
    return v->logons.entities && !v->review.past;
}

void news_tell(viewer *v)
{
    dt_buffer *out = &v->outbox.bytes;
    if (v->scene.ground) {
        patches_put(&v->patches, &v->scene, out);
        nearby_put(&v->nearby, &v->scene, out);
    }
    if (!shows_entities(v))
        board_put_nobody(&v->entities, out);
    else if (board_put(v->board, &v->entities, v->settings, v->logons.entities, v->scene.ground,
                       out) != DT_OK)
        logons_drop_entities(&v->logons);
    tell_services(v);
}

int64_t news_due_ns(const viewer *v)
{
    if (v->told_services != running_services(&v->logons))
        return 0;
    if (!v->scene.ground)
        return DT_NEVER;
    return dt_earlier(dt_earlier(patches_due_ns(&v->patches), nearby_due_ns(&v->nearby)),
                      shows_entities(v) ? v->entities.due_ns : DT_NEVER);
}
