#include "services/ground/pager.h"

#include "dtdb/edits.h"
#include "util/os_pages.h"
#include "util/thread.h"
#include "util/wake.h"

#include <poll.h>
#include <stdlib.h>

#define REST_MS 1000

struct dt_pager {
    const dtdb *db;
    pthread_t thread;
    dt_waker stop;
    size_t done[DTDB_FILLED_PARTS]; /* bytes of each */
};

/* False if there was no whole page to move. */
static bool move_a_page(dt_pager *pager)
{
    dtdb_filled parts[DTDB_FILLED_PARTS];
    dtdb_filled_parts(pager->db, parts);
    for (size_t i = 0; i < DTDB_FILLED_PARTS; i++) {
        size_t done = pager->done[i];
        pager->done[i] += dt_pages_join_first(parts[i].start + done, parts[i].bytes - done);
        if (pager->done[i] != done)
            return true;
    }
    return false;
}

static void *run(void *context)
{
    dt_pager *pager = context;
    struct pollfd stop = {.fd = pager->stop.fd, .events = POLLIN};
    while (poll(&stop, 1, move_a_page(pager) ? 0 : REST_MS) <= 0)
        continue;
    return NULL;
}

dt_pager *dt_pager_start(const dtdb *db)
{
    dt_pager *pager = calloc(1, sizeof *pager);
    if (!pager)
        return NULL;
    *pager = (dt_pager){db, .stop = DT_NO_WAKER};
    if (dt_waker_open(&pager->stop, NULL) == DT_OK &&
        dt_thread_start(&pager->thread, run, pager, NULL) == DT_OK)
        return pager;
    dt_waker_close(&pager->stop);
    free(pager);
    return NULL;
}

void dt_pager_stop(dt_pager *pager)
{
    if (!pager)
        return;
    dt_waker_wake(&pager->stop);
    pthread_join(pager->thread, NULL);
    dt_waker_close(&pager->stop);
    free(pager);
}
