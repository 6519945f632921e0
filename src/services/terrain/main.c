/* terrainServ: the ground of one site. */
#include <dt/terrain.h>

#include "services/ground/ground.h"

int main(int argc, char **argv)
{
    const dt_ground_kind terrain = {
        .service = {.program = "terrainServ",
                    .summary = "Keeps the ground in shared memory for this machine's clients, and\n"
                               "in step with the linked sites.",
                    .heading = "TSERV_CONFIG_FILE",
                    .hz_setting = "tservHz",
                    .control_key = DT_TERRAIN_KEY,
                    .next_key = 0x9000},
        .wire_service = 1,
        .state_folder = "state",
        .keeps_history = true,
        .pace_setting = "repairBytesPerSecond",
        .bytes_per_second = dt_replica_options_default().repair_bytes_per_second,
    };
    return dt_ground_main(&terrain, argc, argv);
}
