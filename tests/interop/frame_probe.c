/* frame_probe from|to KIND ZONE LAT LON: converts each "X Y Z" of standard input from or to
 * geocentric. The terrain is a point, x = y = 0, at that latitude and longitude. */
#include "util/log.h"
#include "util/text.h"
#include "util/words.h"

#include <dt/frame.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    dt_lat_lon origin = {strtod(argv[4], NULL), strtod(argv[5], NULL)};
    dt_frame_spec spec = {.placement = dt_placement_origin(origin, (dt_point){0, 0}),
                          .utm_zone = (int)strtol(argv[3], NULL, 10)};
    while (dt_frame_names[spec.kind] && strcmp(dt_frame_names[spec.kind], argv[2]) != 0)
        spec.kind++;
    dt_frame *frame;
    dt_error error;
    if (dt_frame_open(&spec, &frame, &error) != DT_OK)
        return dt_log_failure(&error);

    char line[256];
    double v[3];
    while (fgets(line, sizeof line, stdin) && dt_parse_reals(strtok(line, "\n"), v, 3)) {
        dt_vector in = {v[0], v[1], v[2]};
        dt_vector out = strcmp(argv[1], "to") == 0 ? dt_frame_position_to_dis(frame, in)
                                                   : dt_frame_position_from_dis(frame, in);
        printf("%.17g %.17g %.17g\n", out.x, out.y, out.z);
    }
    dt_frame_close(frame);
    return 0;
}
