/* Loading a configuration and the files that it names. Each is read whatever came before, so that
 * --check tells of every fault. The first failure is the one that is returned. */
#ifndef DT_COMMON_CHECKLIST_H
#define DT_COMMON_CHECKLIST_H

#include "util/error.h"

/* Start from the caller's observer and error, and the rest zero. */
typedef struct dt_checklist {
    const dt_observer *observer;
    dt_error *error;
    dt_status status;
    dt_error fault; /* for each loader to fill in */
} dt_checklist;

static inline void dt_checklist_note(dt_checklist *list, dt_status outcome)
{
    if (outcome == DT_OK)
        return;
    if (list->status == DT_OK)
        list->status = dt_fail(list->error, outcome, "%s", list->fault.message);
    else if (list->observer && list->observer->fault)
        list->observer->fault(list->observer->context, list->fault.message);
}

#endif
