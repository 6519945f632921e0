/* dtctl status: gathering, and the JSON. */
#include "status.h"

#include "commands.h"
#include "water.h"

#include "util/json_writer.h"
#include "util/order.h"

#include <math.h>
#include <stdlib.h>

#define ANSWER_MS 2000 /* a service that is stuck must not hold up the news that it is */

/* How far another simulator's ground is from ours shows in where its vehicles stand. */
static void measure_land_entities(survey *s, const dtdb *ground, dt_entities *entities)
{
    dt_frame_spec frame = dt_entities_frame_spec(entities, DT_FRAME_TERRAIN);
    frame.extent = s->extent;
    frame.placement = dtdb_describe(ground)->placement;
    const dt_entity_filter filter = {.kinds = 1 << DT_KIND_PLATFORM | 1 << DT_KIND_LIFE_FORM,
                                     .domains = 1 << DT_DOMAIN_LAND,
                                     .within = true,
                                     .area = s->extent};
    if (dt_entities_set_frame(entities, &frame, NULL) != DT_OK ||
        dt_entities_query(entities, &filter, NULL) != DT_OK)
        return;
    dt_buffer heights = {0};
    for (dt_entity entity; dt_entities_query_read(entities, &entity, NULL) == DT_OK;) {
        dt_vector at = entity.motion.position;
        float ground_m;
        if (dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &ground_m) == DT_OK)
            dt_put(&heights, &(double){at.z - ground_m}, sizeof(double));
    }
    double *sorted = (double *)heights.data;
    size_t count = s->land_entities = heights.size / sizeof *sorted;
    if (count > 0) {
        qsort(sorted, count, sizeof *sorted, dt_order_double);
        s->median_height_m = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    }
    dt_buffer_free(&heights);
}

static void ask_services(survey *s)
{
    dt_logon logon = dt_logon_default("dtctl status");
    logon.site = s->site;
    logon.timeout_ms = ANSWER_MS;
    dt_terrain *terrain = NULL, *fluid = NULL;
    dt_entities *entities = NULL;
    if (dt_terrain_log_on(&logon, &terrain, &s->terrain_error) == DT_OK) {
        const dtdb_spec *spec = dtdb_describe(dt_terrain_ground(terrain));
        s->extent = spec->extent;
        s->tied_to_globe = dt_placement_is_set(&spec->placement);
        s->geoid_offset_m = spec->placement.geoid_offset_m;
        report_ask(dt_terrain_client(terrain), &s->terrain, &s->terrain_error);
    }
    if (site_has_water(s->site) && dt_fluid_log_on(&logon, &fluid, &s->fluid_error) == DT_OK) {
        dt_fluid_balance_get(dt_terrain_ground(fluid), &s->water);
        report_ask(dt_terrain_client(fluid), &s->fluid, &s->fluid_error);
    }
    if (dt_entities_log_on(&logon, &entities, &s->entity_error) == DT_OK)
        report_ask(dt_entities_client(entities), &s->entities, &s->entity_error);
    if (s->terrain.text && s->entities.text)
        measure_land_entities(s, dt_terrain_ground(terrain), entities);
    dt_terrain_log_off(terrain);
    dt_terrain_log_off(fluid);
    dt_entities_log_off(entities);
}

/* A service that was started by hand holds no lock, and is known by its answer. */
static void add_unsupervised(roster *programs, const dt_json *answer)
{
    const char *name = text_in(answer, "service");
    for (size_t i = 0; i < programs->count; i++)
        if (strcmp(programs->entries[i].name, name) == 0)
            return;
    if (answer && programs->count < MAX_PROGRAMS) {
        roster_entry *added = &programs->entries[programs->count++];
        *added = (roster_entry){.pid = (pid_t)number_in(answer, "pid")};
        snprintf(added->name, sizeof added->name, "%s", name);
    }
}

/* Whether any process of the site runs, whoever started it. */
static bool survey_is_running(const survey *s)
{
    bool running = s->supervisor != 0;
    for (size_t i = 0; i < s->programs.count; i++)
        running |= s->programs.entries[i].pid != 0;
    return running;
}

static void gather(survey *s)
{
    if (site_check_own(s->site, NULL) != DT_OK)
        return;
    s->supervisor = roster_pid(s->site, SUPERVISOR);
    s->programs = roster_read(s->site);
    ask_services(s);
    if (!survey_is_running(s))
        s->programs.count = 0; /* what it ran before the machine stopped */
    add_unsupervised(&s->programs, s->entities.json.root);
    add_unsupervised(&s->programs, s->fluid.json.root);
    add_unsupervised(&s->programs, s->terrain.json.root);
    if (survey_is_running(s))
        survey_judge(s);
}

static void put_process(dt_json_writer *json, const char *name, pid_t pid)
{
    dt_json_begin_object(json, name);
    dt_json_put_real(json, "pid", pid ? (double)pid : NAN);
    dt_json_end_object(json);
}

static dt_status print_json(const survey *s, dt_error *error)
{
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "site", s->site);
    dt_json_put_bool(&json, "running", survey_is_running(s));
    put_process(&json, SUPERVISOR, s->supervisor);
    dt_json_begin_object(&json, "processes");
    for (size_t i = 0; i < s->programs.count; i++)
        if (s->programs.entries[i].pid)
            put_process(&json, s->programs.entries[i].name, s->programs.entries[i].pid);
    dt_json_end_object(&json);
    dt_json_put_raw(&json, "terrain", s->terrain.text ? s->terrain.text : "null");
    dt_json_put_raw(&json, "fluid", s->fluid.text ? s->fluid.text : "null");
    if (s->fluid.text)
        water_put_balance(&json, "water", &s->water);
    else
        dt_json_put_raw(&json, "water", "null");
    dt_json_put_raw(&json, "entities", s->entities.text ? s->entities.text : "null");
    dt_json_begin_object(&json, "land_entities");
    dt_json_put_count(&json, "count", s->land_entities);
    dt_json_put_real(&json, "median_height_m",
                     s->land_entities ? round(1000 * s->median_height_m) / 1000 : NAN);
    dt_json_end_object(&json);
    dt_json_begin_array(&json, "findings");
    EACH_FINDING (sentence, s)
        dt_json_put_text(&json, NULL, sentence);
    dt_json_end_array(&json);
    dt_json_end_object(&json);

    return dt_json_write_line(&json, stdout, error);
}

int command_status(int argc, char **argv)
{
    bool as_json = false;
    const dt_field options[] = {{"json", .help = "print one JSON object", .flag = &as_json}, {0}};
    const dt_usage usage = {
        "dtctl status",
        "DIR",
        "Shows a site's processes, clients, peers, roles and counters, and what looks wrong.",
        "It ends with status 1 if nothing of the site is running.",
        options,
        1,
        1};
    dt_options_parse(&usage, argc, argv);
    survey s = {.site = argv[0]};
    dt_error error;
    if (site_check(s.site, &error) != DT_OK)
        return dt_log_failure(&error);

    gather(&s);
    dt_status status = as_json ? print_json(&s, &error) : DT_OK;
    if (!as_json && survey_is_running(&s))
        survey_print(&s);
    if (status == DT_OK && !survey_is_running(&s))
        status = dt_fail(&error, DT_GONE, "%s is not running; start it with `dtctl up %s`", s.site,
                         s.site);
    report_free(&s.terrain);
    report_free(&s.fluid);
    report_free(&s.entities);
    dt_buffer_free(&s.findings);
    return exit_status(status, &error);
}
