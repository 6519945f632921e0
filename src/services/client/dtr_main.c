/* Apart from the loop, so that a program which calls only dt_dtr_run links none of this. */
#include <dt/dtr.h>

#include "util/key_options.h"
#include "util/log.h"
#include "util/options.h"
#include "util/wake.h"

static bool should_stop(void *state)
{
    (void)state;
    return dt_stop_requested();
}

int dt_dtr_main(const dt_dtr_spec *spec, int argc, char **argv)
{
    dt_dtr_options options = {0};
    double wait_s = 3;
    const dt_field fields[] = {
        {"site", .argument = "DIR", .help = "use this site's services and configuration",
         .text = &options.site},
        DT_TERRAIN_KEY_OPTION(&options.terrain_key),
        DT_ENTITY_KEY_OPTION(&options.entity_key),
        DT_FLUID_KEY_OPTION(&options.fluid_key),
        {"wait", .argument = "SECONDS", .help = "how long the services may take to start (3)",
         .real = &wait_s, .max = 1e6},
        {"check", .help = "report each fault of the configuration, and do no more",
         .flag = &options.check},
        {0},
    };
    const dt_usage usage = {spec->name, spec->configure ? "[FILE.cfg]" : NULL,
                            spec->summary ? spec->summary : "A Dynamic Terrain Resource.",
                            .options = fields, .max_operands = spec->configure ? 1 : 0};
    if (dt_options_parse(&usage, argc, argv) == 1)
        options.config_path = argv[0];
    options.start_wait_ms = (int)(1000 * wait_s);
    options.observer = options.check ? dt_log_checker() : dt_log_observer();
    options.should_stop = should_stop;
    dt_log_stamp_lines();

    dt_error error;
    if (dt_stop_signals_catch(NULL, &error) != DT_OK || dt_dtr_run(spec, &options, &error) != DT_OK)
        return dt_log_failure(&error);
    return 0;
}
