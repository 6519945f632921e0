/* dtctl's commands. Each takes its own name as argv[0], and returns the exit status. Each is in the
 * file of its name, but that reset and restore are with save. */
#ifndef DTCTL_COMMANDS_H
#define DTCTL_COMMANDS_H

#include "util/log.h"
#include "util/options.h"

int command_demo(int argc, char **argv);
int command_init(int argc, char **argv);
int command_up(int argc, char **argv);
int command_down(int argc, char **argv);
int command_dtr(int argc, char **argv);
int command_status(int argc, char **argv);
int command_query(int argc, char **argv);
int command_edit(int argc, char **argv);
int command_mines(int argc, char **argv);
int command_bridges(int argc, char **argv);
int command_mobility(int argc, char **argv);
int command_sight(int argc, char **argv);
int command_temperature(int argc, char **argv);
int command_digest(int argc, char **argv);
int command_export(int argc, char **argv);
int command_history(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_water(int argc, char **argv);
int command_reset(int argc, char **argv);
int command_save(int argc, char **argv);
int command_restore(int argc, char **argv);
int command_check(int argc, char **argv);
int command_config(int argc, char **argv);

static inline int exit_status(dt_status status, const dt_error *error)
{
    return status == DT_OK ? 0 : dt_log_failure(error);
}

#endif
