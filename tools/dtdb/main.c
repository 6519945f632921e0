/* dtdb: terrain files, with no service running. */
#include "commands.h"

#include "util/options.h"

int main(int argc, char **argv)
{
    static const dt_command commands[] = {
        {"info", "describe a terrain file", info_command},
        {"convert", "import, join, crop and resample files, and write another format",
         convert_command},
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb", .operands = "COMMAND ...", .summary = "Works on terrain files."};
    return dt_options_dispatch(&usage, commands, argc, argv);
}
