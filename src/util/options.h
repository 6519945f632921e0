/* The one parser of command lines. It is for programs: it answers --help and --version, and ends a
 * wrong call with a message and status 2.
 *
 * An option is --name VALUE, --name=VALUE, -n VALUE or -nVALUE, anywhere among the operands.
 * A word such as -12.5 is an operand, and so is everything after "--". */
#ifndef DT_UTIL_OPTIONS_H
#define DT_UTIL_OPTIONS_H

#include "util/field.h"

#define DT_ANY_NUMBER (-1)

typedef struct dt_usage {
    const char *name;     /* "dtctl query" */
    const char *operands; /* "DIR [X Y]" */
    const char *summary;
    const char *details;     /* follows the options in the help; may be NULL */
    const dt_field *options; /* ends with {0}; may be NULL */
    int min_operands, max_operands;
} dt_usage;

/* Stores the options, moves the operands to argv[0] and on, and returns how many there are. */
int dt_options_parse(const dt_usage *usage, int argc, char **argv);

/* Ends a call that is wrong in a way that the table cannot express. */
_Noreturn void dt_options_refuse(const dt_usage *usage, const char *format, ...) DT_PRINTF(2, 3);

/* One of a program's commands. Its argv[0] is the command's name. */
typedef struct dt_command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} dt_command;

/* Runs the command (of a table ended by {0}) that the first operand names, and returns its status.
 * usage->options are those that may stand before the name; they are handed on unparsed.
 * A command that succeeds, but whose standard output could not be written, fails. */
int dt_options_dispatch(const dt_usage *usage, const dt_command *commands, int argc, char **argv);

#endif
