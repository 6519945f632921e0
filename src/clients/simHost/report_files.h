/* The IST report's configuration files (its section 15.3.2.1): a master file, and the seven that it
 * leads to. */
#ifndef SIMHOST_REPORT_FILES_H
#define SIMHOST_REPORT_FILES_H

#include "host.h"

/* Adds their vehicle to the mission, and fills in the settings that are not set yet. */
dt_status report_files_read(const char *master, host_settings *settings, mission *m,
                            dt_error *error);

#endif
