/* dtctl reset, save and restore. */
#include "commands.h"
#include "site.h"

int command_reset(int argc, char **argv)
{
    bool keep = false;
    const dt_field options[] = {
        {"keep", .help = "keep the ground as it is, and drop only its history", .flag = &keep},
        {0},
    };
    const dt_usage usage = {"dtctl reset",
                            "DIR",
                            "Takes every linked site back to the base terrain.",
                            "Each archives what it had in its state folder, for `dtctl restore`.",
                            options,
                            1,
                            1};
    dt_options_parse(&usage, argc, argv);

    dt_terrain *terrain;
    dt_error error;
    dt_status status = site_terrain(argv[0], &terrain, &error);
    if (status == DT_OK)
        status = dt_terrain_reset(terrain, keep, &error);
    dt_terrain_log_off(terrain);
    return exit_status(status, &error);
}

/* It is the service that opens the file, and its folder is not ours. */
static int call_with_file(dt_status (*call)(dt_terrain *, const char *, dt_error *),
                          const dt_usage *usage, int argc, char **argv)
{
    dt_options_parse(usage, argc, argv);
    char path[DT_PATH_BYTES];
    dt_terrain *terrain = NULL;
    dt_error error;
    dt_status status = dt_path_absolute(path, argv[1], &error);
    if (status == DT_OK)
        status = site_terrain(argv[0], &terrain, &error);
    if (status == DT_OK)
        status = call(terrain, path, &error);
    dt_terrain_log_off(terrain);
    return exit_status(status, &error);
}

int command_save(int argc, char **argv)
{
    const dt_usage usage = {
        "dtctl save", "DIR FILE",
        "Keeps what has changed in the ground in one file, for `dtctl restore`.", .min_operands = 2,
        .max_operands = 2};
    return call_with_file(dt_terrain_save, &usage, argc, argv);
}

int command_restore(int argc, char **argv)
{
    const dt_usage usage = {"dtctl restore",
                            "DIR FILE",
                            "Starts every linked site again from a saved file, or from an archive.",
                            "Each archives what it had in its state folder.",
                            .min_operands = 2,
                            .max_operands = 2};
    return call_with_file(dt_terrain_restore, &usage, argc, argv);
}
