/* simHost: tracked vehicles on the shared ground, driven by keyboard, route, script or remote. */
#include "report_files.h"
#include "terminal.h"
#include "util/key_options.h"
#include "util/log.h"
#include "util/options.h"

#include <stdlib.h>

static const char details[] =
    "A route is driven from its first point, and ends with status 0 on arrival and 1 when stuck.\n"
    "Between its points may stand commands, as NAME=VALUE. A script has one command a line,\n"
    "after the line SIMHOST_SCRIPT:\n"
    "  vehicle NAME    begins a vehicle; then at, heading, marking, force and id, as the options\n"
    "  to X,Y          drives there; back X,Y in reverse; try X,Y may get stuck, and goes on\n"
    "  face DEGREES    pivots\n"
    "  speed M/S       the most, from here on\n"
    "  blade M         cuts that deep; blade up stows it\n"
    "  launch          lays the bridge; recover takes it up\n"
    "  wait SECONDS    stands\n"
    "  signal NAME     lets the vehicles go on that stand at await NAME\n"
    "\n"
    "With neither, the keys are:\n" KEYS_FOR_DRIVING KEYS_FOR_BLADE KEYS_FOR_BRIDGE;

/* The options that are a script's commands, and are read as those. */
enum {
    AT,
    HEADING,
    MARKING,
    FORCE,
    ID,
    EQUIPMENT,
    SPEED,
    BLADE,
    COMMAND_COUNT
};
static const char *const commands[] = {"at", "heading",        "marking", "force",
                                       "id", "equipment_file", "speed",   "blade"};

typedef struct choices {
    const char *master, *vehicle, *route, *script;
    const char *values[COMMAND_COUNT];
} choices;

static void take_commands(const dt_usage *usage, const choices *c, mission *m)
{
    dt_error error;
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (!c->values[i])
            continue;
        if (i >= SPEED && !c->route)
            dt_options_refuse(usage, "--speed and --blade-depth are for a --route");
        char value[DT_PATH_BYTES];
        snprintf(value, sizeof value, "%s", c->values[i]);
        if (mission_command(m, commands[i], value, 0, &error) != DT_OK)
            dt_options_refuse(usage, "--%s%s",
                              i == BLADE       ? "blade-depth"
                              : i == EQUIPMENT ? "blade"
                                               : commands[i],
                              error.message + strlen(commands[i]));
    }
    if (c->route && mission_read_route(m, c->route, &error) != DT_OK)
        dt_options_refuse(usage, "--route: %s", error.message);
}

static dt_status make_mission(const dt_usage *usage, const choices *c, host_settings *settings,
                              mission *m, dt_error *error)
{
    if (!!c->master + !!c->vehicle + !!c->script != 1)
        dt_options_refuse(usage, "give one of --vehicle, --script and a master configuration file");
    if (c->script) {
        bool more = c->route;
        for (int i = 0; i < COMMAND_COUNT; i++)
            more |= c->values[i] != NULL;
        if (more)
            dt_options_refuse(
                usage, "a script holds its vehicles' places, routes and names; put them there");
        return mission_read_script(m, c->script, error);
    }
    dt_status status = c->master ? report_files_read(c->master, settings, m, error)
                                 : mission_add_vehicle(m, c->vehicle, error);
    if (status == DT_NOT_FOUND && c->vehicle)
        dt_options_refuse(usage, "--vehicle: %s", error->message);
    if (status == DT_OK)
        take_commands(usage, c, m);
    return status;
}

static dt_status run(host_settings *settings, const mission *m, bool *arrived, dt_error *error)
{
    bool has_routes = false;
    for (size_t i = 0; i < m->count; i++)
        has_routes |= m->plans[i].count > 0;
    settings->stay |= settings->remote || !has_routes;
    DT_TRY(mission_check_signals(m, error));
    if (has_routes || m->script)
        return host_run(settings, m, NULL, arrived, error);
    terminal t;
    terminal_open(&t);
    dt_status status = host_run(settings, m, &t.console, arrived, error);
    terminal_close(&t);
    return status;
}

int main(int argc, char **argv)
{
    static mission m; /* still reachable when a wrong call exits */
    host_settings s = {.time_scale = 1};
    choices c = {0};
    const dt_field options[] = {
        {"site", .argument = "DIR", .text = &s.site, .help = "the site whose services to use"},
        {"vehicle", .argument = "NAME", .text = &c.vehicle,
         .help = "m1a1, dozer, breacher, avlb, or a vehicle file"},
        {"route", .argument = "\"X,Y X,Y ...\"", .text = &c.route,
         .help = "drive through these points"},
        {"blade-depth", .argument = "M", .text = &c.values[BLADE],
         .help = "cut this deep along the route"},
        {"blade", .argument = "FILE", .text = &c.values[EQUIPMENT],
         .help = "the equipment's file, in place of the vehicle's own"},
        {"speed", .argument = "M/S", .text = &c.values[SPEED],
         .help = "the most, on the route (flat out)"},
        {"script", .argument = "FILE", .text = &c.script, .help = "run the vehicles of a script"},
        {"time-scale", .argument = "N", .real = &s.time_scale, .min = 0.01, .max = 1000,
         .help = "run up to N times as fast as real time (1)"},
        {"at", .argument = "X,Y", .text = &c.values[AT],
         .help = "where it starts (the route's first point, or the middle)"},
        {"heading", .argument = "DEGREES", .text = &c.values[HEADING],
         .help = "at the start, clockwise from north (along the route)"},
        {"marking", .argument = "TEXT", .text = &c.values[MARKING],
         .help = "its name in DIS (the vehicle's)"},
        {"force", .argument = "NAME", .text = &c.values[FORCE],
         .help = "friendly, opposing, neutral or other (friendly)"},
        {"id", .argument = "SITE:APP:N", .text = &c.values[ID],
         .help = "its id in DIS (the site's next)"},
        {"remote", .flag = &s.remote,
         .help = "obey the site's other clients, such as dtvis; implies --stay"},
        {"stay", .flag = &s.stay, .help = "stand in the exercise after the route, until stopped"},
        DT_TERRAIN_KEY_OPTION(&s.terrain_key),
        DT_ENTITY_KEY_OPTION(&s.entity_key),
        DT_FLUID_KEY_OPTION(&s.fluid_key),
        {0},
    };
    const dt_usage usage = {
        "simHost",
        "[MASTER.cfg]",
        "Simulates tracked vehicles on a site's ground, and publishes them over DIS.",
        details,
        options,
        0,
        1};
    c.master = dt_options_parse(&usage, argc, argv) == 1 ? argv[0] : NULL;

    dt_error error;
    bool arrived = false;
    dt_status status = make_mission(&usage, &c, &s, &m, &error);
    if (status == DT_OK)
        status = run(&s, &m, &arrived, &error);
    mission_free(&m);
    return status != DT_OK ? dt_log_failure(&error) : arrived ? 0 : 1;
}
