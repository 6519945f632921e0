/* terrainServ: the ground of one site. */
#include <dt/terrain.h>

#include "services/ground/ground.h"

enum {
    WIRE_SERVICE = 1
};

int main(int argc, char **argv)
{
    const dt_service_kind terrain = {
        .program = "terrainServ",
        .summary =
            "Keeps the ground in shared memory for this machine's clients, and in step with\n"
            "the linked sites.",
        .heading = "TSERV_CONFIG_FILE",
        .hz_setting = "tservHz",
        .control_key = DT_TERRAIN_KEY,
        .next_key = 0x9000,
    };
    return dt_ground_main(terrain, WIRE_SERVICE, argc, argv);
}
