/* Point reads. Each layer is given the best reader for its kind and for this processor. */
#include "dtdb/quick.h"
#include "dtdb/sample.h"

#include <math.h>

/* Kept out of line, so that the quick readers need no stack frame. */
__attribute__((noinline)) dt_status dtdb_point_anyhow(const dtdb_plane *plane, double x, double y,
                                                      float *value)
{
    *value = 0;
    if (DTDB_PEEK(plane->db->abandoned))
        return DT_GONE;
    if (!dtdb_plane_holds(plane, (dt_point){x, y}))
        return isfinite(x) && isfinite(y) ? DT_OUTSIDE : DT_INVALID;
    dtdb_place place = dtdb_place_at(plane, (dt_point){x, y});
    uint32_t cell[4];
    DT_TRY(dtdb_cell_read(plane, place.x.detail.post, place.y.detail.post, cell));
    *value = dtdb_sample_value(plane, DTDB_VALUE, &place, cell);
    return DT_OK;
}

static dt_status point_quickly(const dtdb_plane *plane, double x, double y, float *value)
{
    return dtdb_quick_value(plane, x, y, DTDB_ANY_VERSION, value, NULL)
               ? DT_OK
               : dtdb_point_anyhow(plane, x, y, value);
}

/* Instructions with three operands need fewer copies between registers. */
DT_FOR_AVX2 static dt_status point_with_avx2(const dtdb_plane *plane, double x, double y,
                                             float *value)
{
    return dtdb_quick_value(plane, x, y, DTDB_ANY_VERSION, value, NULL)
               ? DT_OK
               : dtdb_point_anyhow(plane, x, y, value);
}

dtdb_point_reader *dtdb_point_reader_for(const dtdb_plane *plane)
{
    if (plane->quick_limit[DTDB_X] == 0)
        return dtdb_point_anyhow;
    return dt_cpu_has_avx2() ? point_with_avx2 : point_quickly;
}

dt_status dtdb_point(const dtdb *db, dtdb_layer_id layer, double x, double y, float *value)
{
    if (layer >= db->spec.layer_count) {
        *value = 0;
        return DT_NOT_FOUND;
    }
    const dtdb_plane *plane = &db->planes[layer];
    return DTDB_PEEK(plane->read_point)(plane, x, y, value);
}
