/* On its own, so that a program that only attaches does not link the file formats. */
#include "util/error.h"

#include <dt/dtdb.h>

dt_status dtdb_open(const char *path, const dt_observer *observer, dtdb **db, dt_error *error)
{
    *db = NULL;
    dtdb_spec *spec;
    DT_TRY(dtdb_spec_load(path, observer, &spec, error));
    dt_status status = dtdb_create(spec, NULL, 0, db, error);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", path);
    dtdb_spec_free(spec);
    return status;
}
