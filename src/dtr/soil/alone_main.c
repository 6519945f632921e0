#include "dtr/soil/alone.h"

#include "util/log.h"
#include "util/options.h"

int dt_slump_alone_main(int argc, char **argv)
{
    const char *from, *to, *name = "SM", *table = NULL;
    bool alone;
    const dt_field options[] = {
        {"alone", .help = "use no service", .flag = &alone},
        {"terrain", .argument = "FILE", .help = "the ground", .text = &from, .required = true},
        {"soil", .argument = "USCS", .help = "its class (SM)", .text = &name},
        {"soils", .argument = "FILE", .help = "a table of classes of your own", .text = &table},
        {"out", .argument = "FILE", .help = "where it goes", .text = &to, .required = true},
        {0},
    };
    const dt_usage usage = {"soilDTR", NULL,
                            "Takes all of a terrain file as loose soil, and writes it at rest.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    dt_error error;
    dt_soils *soils;
    const dt_soil *soil;
    if (dt_soils_load(table, dt_log_observer(), &soils, &error) != DT_OK)
        return dt_log_failure(&error);
    if (dt_soils_find(soils, name, &soil, &error) != DT_OK)
        dt_options_refuse(&usage, "--soil: %s", error.message);
    dt_status status = dt_slump_file(from, to, soil, dt_log_observer(), &error);
    dt_soils_free(soils);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
