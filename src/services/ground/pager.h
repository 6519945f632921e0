/* Moves what a shared database has filled onto huge pages, which spares clients' scattered reads a
 * walk of the page tables. The kernel may take long to find one, so a thread of its own asks. */
#ifndef DT_GROUND_PAGER_H
#define DT_GROUND_PAGER_H

#include <dt/dtdb.h>

typedef struct dt_pager dt_pager;

/* NULL if it cannot start, which costs only speed. */
dt_pager *dt_pager_start(const dtdb *db);
void dt_pager_stop(dt_pager *pager);

#endif
