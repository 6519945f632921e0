/* A bulldozer's blade, on push arms. The figures are round ones for a tractor of 20 t. */
#include "rig.h"

static const rig_design design = {
    .blade = "straight",
    .gap_m = 0.8,
    .arm_m = 3,
    .lowest_m = -0.6,
    .highest_m = 1.1,
    .lift_m_s = 0.5,
    .tilt_deg = 12,
    .tilt_deg_s = 10,
    .working_m_s = 1,
};

static dt_status open_dozer(const dt_vehicle_spec *spec, const dt_observer *observer, void **self,
                            dt_error *error)
{
    return rig_open(&design, spec, observer, self, error);
}

const equipment_kind dozer_blade = {
    .name = "dozer",
    .has_blade = true,
    .open = open_dozer,
    .step = rig_step,
    .flush = rig_flush,
    .sum_up = rig_sum_up,
    .close = rig_close,
};
