/* dtctl: makes, runs, inspects and changes a site. docs/reference/dtctl.md is its manual. */
#include "commands.h"
#include "programs.h"

int main(int argc, char **argv)
{
    static const dt_command commands[] = {
        {"demo", "play a short exercise on a site of its own, and draw it", command_demo},
        {"init", "write a site, from terrain files or flat", command_init},
        {"up", "start a site's services and DTRs, and keep them running", command_up},
        {"down", "stop them", command_down},
        {"dtr", "start, stop or restart DTRs of a running site", command_dtr},
        {"status", "show processes, clients, peers, roles and counters", command_status},
        {"query", "print the ground at points", command_query},
        {"edit", "change the ground in a rectangle", command_edit},
        {"mines", "lay, list or clear mines", command_mines},
        {"bridges", "lay, list or remove bridges", command_bridges},
        {"mobility", "map where a vehicle can go, or judge a point or a route", command_mobility},
        {"sight", "tell whether one point sees another", command_sight},
        {"temperature", "print the ambient plus the excess at a point", command_temperature},
        {"digest", "print a hash of the ground, equal on sites that agree", command_digest},
        {"water", "add springs, drains, rain and lakes; list the water", command_water},
        {"export", "write the ground as a raster, a mesh or a picture", command_export},
        {"history", "list what changed, when, where and by whom; save it", command_history},
        {"replay", "play a history into a site, at any speed or at once", command_replay},
        {"reset", "take every linked site back to the base terrain", command_reset},
        {"save", "keep the ground in one file", command_save},
        {"restore", "start every linked site again from such a file", command_restore},
        {"check", "report every fault in a site or a configuration file", command_check},
        {"config", "get or set a value in a configuration file", command_config},
        {0},
    };
    static const dt_usage usage = {
        .name = "dtctl",
        .operands = "COMMAND [DIR]...",
        .summary = "Makes and runs a site: a folder with a terrain, its services and its DTRs.",
    };
    programs_remember_own_path(argv[0]);
    return dt_options_dispatch(&usage, commands, argc, argv);
}
