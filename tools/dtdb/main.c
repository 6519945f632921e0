/* dtdb: terrain files, with no service running. */
#include "commands.h"

#include "util/options.h"

int main(int argc, char **argv)
{
    static const dt_command commands[] = {
        {"info", "describe a terrain file", command_info},
        {"convert", "import, join, crop and resample files, and write another format",
         command_convert},
        {"surface", "resample a terrain through one of the four surfaces", command_surface},
        {"fractal", "add fractal detail, or make a terrain from nothing", command_fractal},
        {"burn", "burn GeoJSON roads and areas into a layer", command_burn},
        {"compare", "say how two terrains differ: files, meshes or live sites", command_compare},
        {"viewshed", "map what is seen from a point", command_viewshed},
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb", .operands = "COMMAND ...", .summary = "Works on terrain files."};
    return dt_options_dispatch(&usage, commands, argc, argv);
}
