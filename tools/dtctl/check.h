/* Checking configuration files. Each is judged by the very code that will read it. */
#ifndef DTCTL_CHECK_H
#define DTCTL_CHECK_H

#include "util/bytes.h"

/* Appends each fault and warning to `messages`, a line each. Returns DT_INVALID if it has faults,
 * and DT_UNSUPPORTED if no program here reads such a file. */
dt_status check_file(const char *path, dt_buffer *messages, dt_error *error);

/* Logs the faults in the files of a site's services and DTRs, and in those that they name. */
dt_status check_programs(const char *site, dt_error *error);

/* Logs each line, but none twice. */
void check_log(const dt_buffer *messages);

#endif
