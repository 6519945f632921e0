/* The programs' one logger. Libraries do not use it: they are handed dt_log_observer(). */
#ifndef DT_UTIL_LOG_H
#define DT_UTIL_LOG_H

#include "util/error.h"

/* Sets the name that opens each line. dt_options_parse calls it. */
void dt_log_open(const char *program);

/* Adds the time to each line from now on if DT_LOG_TIME is set, as it is in a site's logs. */
void dt_log_stamp_lines(void);

/* Writes "program: message" to standard error. Control characters are shown as escapes, so text
 * from a file or a network cannot forge a line or drive the terminal. */
void dt_log(const char *format, ...) DT_PRINTF(1, 2);

/* Logs the error and returns 1, the exit status of a failure. */
int dt_log_failure(const dt_error *error);

/* Logs warnings, and shows the progress of long work on a terminal. */
const dt_observer *dt_log_observer(void);

/* The same, and logs each fault of a configuration file too: for --check. */
const dt_observer *dt_log_checker(void);

#endif
