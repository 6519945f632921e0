/* Reading a file of munitions, a row at a time. */
#ifndef DT_MUNITION_FILE_H
#define DT_MUNITION_FILE_H

#include <dt/munition.h>

/* `path` is as for dt_munitions_load. A row lasts until `visit` returns, and a failure of that
 * counts as a fault of that line. */
dt_status dt_munitions_read(const char *path, const dt_observer *observer,
                            dt_status (*visit)(void *context, const dt_munition *munition,
                                               dt_error *error),
                            void *context, dt_error *error);

#endif
