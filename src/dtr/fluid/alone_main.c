#include "dtr/fluid/alone.h"

#include "dtr/water/model.h"
#include "util/log.h"
#include "util/options.h"

int dt_water_alone_main(int argc, char **argv)
{
    dt_water_errand errand = {0};
    bool alone;
    int threads = 1;
    const dt_field options[] = {
        {"alone", .help = "use no service", .flag = &alone},
        {"terrain", .argument = "FILE", .help = "the ground", .text = &errand.terrain_path,
         .required = true},
        {"depth", .argument = "FILE", .help = "the water at the start, on the same posts",
         .text = &errand.depth_path, .required = true},
        {"seconds", .argument = "T", .help = "how long it runs", .real = &errand.seconds,
         .max = 1e9, .required = true},
        {"manning", .argument = "N", .help = "the ground's roughness (0: no friction)",
         .real = &errand.manning_n, .max = 10},
        {"threads", .argument = "N", .help = "how many to use (1); the result is the same",
         .integer = &threads, .min = 1, .max = DT_WATER_MAX_THREADS},
        {"out", .argument = "FILE", .help = "where the depth at time T goes",
         .text = &errand.out_path, .required = true},
        {"speed", .argument = "FILE", .help = "where the speed goes, if it is wanted",
         .text = &errand.speed_path},
        {0},
    };
    const dt_usage usage = {"fluidDTR", NULL,
                            "Lets water run over a terrain file, between walls at its edges.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    errand.threads = (uint32_t)threads;
    dt_error error;
    if (dt_water_run_files(&errand, dt_log_observer(), &error) != DT_OK)
        return dt_log_failure(&error);
    return 0;
}
