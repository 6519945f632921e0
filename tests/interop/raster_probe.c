/* For the scripts that check terrain files.
 *   raster_probe FILE COLUMN ROW   prints a post, counted from the north-west, as the file has it
 *   raster_probe A B               prints how far apart two files' grids lie, in cells; how many
 *                                  posts are void in just one; and the greatest and the mean
 *                                  difference of the rest */
#include "util/log.h"

#include <dt/raster.h>

#include <math.h>
#include <stdlib.h>

static dtdb_raster load(const char *path)
{
    dtdb_raster raster;
    dt_error error;
    if (dtdb_raster_read(path, NULL, &raster, &error) != DT_OK)
        exit(dt_log_failure(&error));
    return raster;
}

static int compare(const dtdb_raster *a, const dtdb_raster *b)
{
    if (a->columns != b->columns || a->rows != b->rows) {
        dt_log("%u by %u posts against %u by %u", a->columns, a->rows, b->columns, b->rows);
        return 1;
    }
    dt_rect p = dtdb_raster_extent(a), q = dtdb_raster_extent(b);
    double shift = fmax(fmax(fabs(p.x0 - q.x0), fabs(p.x1 - q.x1)) / a->spacing_x,
                        fmax(fabs(p.y0 - q.y0), fabs(p.y1 - q.y1)) / a->spacing_y);
    double most = 0, sum = 0;
    size_t lone_voids = 0, compared = 0;
    for (size_t i = 0; i < (size_t)a->columns * a->rows; i++) {
        double difference = fabs((double)a->posts[i] - b->posts[i]);
        lone_voids += !isnan(a->posts[i]) != !isnan(b->posts[i]);
        if (!isnan(difference)) {
            most = fmax(most, difference);
            sum += difference;
            compared++;
        }
    }
    printf("%g %zu %g %g\n", shift, lone_voids, most, sum / (double)compared);
    return compared == 0;
}

static int print_post(const dtdb_raster *raster, size_t column, size_t row)
{
    if (column >= raster->columns || row >= raster->rows)
        return 1;
    float post = raster->posts[(raster->rows - 1 - row) * raster->columns + column];
    return (isnan(post) ? puts("nodata") : printf("%.9g\n", post)) < 0;
}

int main(int argc, char **argv)
{
    dt_log_open("raster_probe");
    if (argc != 3 && argc != 4)
        return 2;
    dtdb_raster a = load(argv[1]), b = argc == 3 ? load(argv[2]) : (dtdb_raster){0};
    int status = argc == 3 ? compare(&a, &b)
                           : print_post(&a, strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
    dtdb_raster_free(&a);
    dtdb_raster_free(&b);
    return status;
}
