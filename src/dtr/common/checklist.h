/* Loading a configuration and the tables that it names. Each file is read whatever came before, so
 * that --check tells of every fault, and the first failure is the one that is returned. */
#ifndef DT_COMMON_CHECKLIST_H
#define DT_COMMON_CHECKLIST_H

#include <dt/status.h>

/* Start with `error`, the caller's, and the rest zero. Hand each loader `error` as it then is. */
typedef struct dt_checklist {
    dt_error *error; /* NULL once it holds a failure */
    dt_status status;
} dt_checklist;

static inline void dt_checklist_note(dt_checklist *list, dt_status outcome)
{
    if (list->status == DT_OK && outcome != DT_OK)
        *list = (dt_checklist){.status = outcome};
}

#endif
