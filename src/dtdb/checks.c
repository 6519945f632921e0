/* What every read and update checks first, and the readers' wait for the writer. */
#include "dtdb/database.h"

#include "util/clock.h"

#include <math.h>

/* A write to a tile takes less time than these tries, unless the writer has lost its processor. */
#define EAGER_TRIES 200
#define NAP_NS (20 * DT_US)
#define PATIENCE_S 3

dt_status dtdb_check_alive(const dtdb *db, dt_error *error)
{
    if (DTDB_PEEK(db->abandoned))
        return dt_fail(error, DT_GONE, "the service that kept this ground has stopped");
    return DT_OK;
}

dt_status dtdb_check_layer(const dtdb *db, dtdb_layer_id layer, dt_error *error)
{
    if (layer >= db->spec.layer_count)
        return dt_fail(error, DT_NOT_FOUND, "there is no layer %u; the last is %u", layer,
                       db->spec.layer_count - 1);
    return dtdb_check_alive(db, error);
}

dt_status dtdb_check_shape(uint32_t columns, uint32_t rows, dt_error *error)
{
    if ((uint64_t)columns * rows > DTDB_MAX_SAMPLES)
        return dt_fail(error, DT_INVALID, "%u by %u is more than the 2^30 values of one array",
                       columns, rows);
    return DT_OK;
}

dt_status dtdb_check_area(const dtdb_area *area, dt_error *error)
{
    if (area->columns == 0 || area->rows == 0)
        return dt_fail(error, DT_INVALID, "an area needs at least one row and one column");
    for (int i = 0; i < 4; i++)
        if (!(fabs(area->corners[i].x) <= DTDB_MAX_VALUE &&
              fabs(area->corners[i].y) <= DTDB_MAX_VALUE))
            return dt_fail(error, DT_INVALID,
                           "the area's corner (%g, %g) is not finite, or is out of range",
                           area->corners[i].x, area->corners[i].y);
    return dtdb_check_shape(area->columns, area->rows, error);
}

dt_status dtdb_fail_outside(const dtdb *db, const char *what, dt_error *error)
{
    dt_rect extent = db->spec.extent;
    return dt_fail(error, DT_OUTSIDE,
                   "%s outside the terrain, which runs from (%.12g, %.12g) to (%.12g, %.12g)", what,
                   extent.x0, extent.y0, extent.x1, extent.y1);
}

dt_status dtdb_wait(const dtdb *db, dtdb_patience *patience, dt_error *error)
{
    DT_TRY(dtdb_check_alive(db, error));
    if (++patience->tries < EAGER_TRIES)
        return DT_OK;
    int64_t now_ns = dt_clock_ns();
    if (patience->deadline_ns == 0)
        patience->deadline_ns = now_ns + PATIENCE_S * DT_SECOND;
    if (now_ns > patience->deadline_ns)
        return dt_fail(error, DT_TIMEOUT,
                       "the ground has been in the middle of a write for %d s; its writer may "
                       "have been paused or killed",
                       PATIENCE_S);
    if (patience->tries % 8 == 0)
        dt_clock_sleep(NAP_NS);
    return DT_OK;
}
