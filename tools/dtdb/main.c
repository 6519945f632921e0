/* dtdb: terrain files, with no service running. */
#include "commands.h"

#include "util/options.h"

int main(int argc, char **argv)
{
    static const dt_command commands[] = {
        {"info", "describe a terrain file", info_command},
        {"convert", "import, join, crop and resample files, and write another format",
         convert_command},
        {"surface", "resample a terrain through one of the four surfaces", surface_command},
        {"fractal", "add fractal detail, or make a terrain from nothing", fractal_command},
        {"burn", "burn GeoJSON roads and areas into a layer", burn_command},
        {"compare", "say how two terrains differ: files, meshes or live sites", compare_command},
        {"viewshed", "map what is seen from a point", viewshed_command},
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb", .operands = "COMMAND ...", .summary = "Works on terrain files."};
    return dt_options_dispatch(&usage, commands, argc, argv);
}
