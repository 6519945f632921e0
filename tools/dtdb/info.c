/* dtdb info: a file as it stands. Positions are in its own units, and heights in metres. */
#include "commands.h"

#include "util/json_writer.h"
#include "util/log.h"
#include "util/options.h"
#include "util/text.h"

#include <dt/raster.h>

#include <math.h>

typedef struct file_report {
    dtdb_raster raster;
    dtdb_statistics heights;
    double z_unit_m;
    bool on_globe;
    dt_lat_lon south_west;
} file_report;

static bool is_feet(double unit_m)
{
    return fabs(unit_m - 0.3048) < 1e-5;
}

static const char *unit_name(double unit_m)
{
    return unit_m == 1        ? "metres"
           : unit_m == 0.3048 ? "feet"
           : is_feet(unit_m)  ? "US survey feet"
                              : "other units";
}

static const char *axes_name(const dtdb_raster *raster)
{
    static const char *const names[] = {[DTDB_DEGREES] = "degrees",
                                        [DTDB_WEB_MERCATOR] = "Web Mercator metres",
                                        [DTDB_PIXELS] = "pixels"};
    return raster->axes == DTDB_MAP ? unit_name(raster->xy_unit_m) : names[raster->axes];
}

static void measure(file_report *report)
{
    const dtdb_raster *raster = &report->raster;
    report->z_unit_m = raster->z_unit_m > 0         ? raster->z_unit_m
                       : is_feet(raster->xy_unit_m) ? raster->xy_unit_m
                                                    : 1;
    report->heights = dtdb_raster_statistics(raster);
    report->heights.min *= report->z_unit_m;
    report->heights.max *= report->z_unit_m;
    report->heights.mean *= report->z_unit_m;
    report->on_globe = dtdb_raster_locate(raster, raster->south_west, &report->south_west);
}

static dt_status print_json(const file_report *report, dt_error *error)
{
    const dtdb_raster *raster = &report->raster;
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "format", raster->format);
    dt_json_put_count(&json, "columns", raster->columns);
    dt_json_put_count(&json, "rows", raster->rows);
    dt_json_put_real(&json, "spacing_x", raster->spacing_x);
    dt_json_put_real(&json, "spacing_y", raster->spacing_y);
    dt_json_put_real(&json, "x0", raster->south_west.x);
    dt_json_put_real(&json, "y0", raster->south_west.y);
    dt_json_put_text(&json, "units", axes_name(raster));
    dt_json_put_real(&json, "epsg", raster->epsg ? (double)raster->epsg : NAN);
    dt_json_put_real(&json, "lat", report->on_globe ? report->south_west.lat : NAN);
    dt_json_put_real(&json, "lon", report->on_globe ? report->south_west.lon : NAN);
    dt_json_put_count(&json, "voids", report->heights.voids);
    dt_json_put_real(&json, "min", report->heights.min);
    dt_json_put_real(&json, "max", report->heights.max);
    dt_json_put_real(&json, "mean", report->heights.mean);
    dt_json_end_object(&json);
    return dt_json_write_line(&json, stdout, error);
}

static void print_text(const file_report *report)
{
    const dtdb_raster *raster = &report->raster;
    dt_rect extent = dtdb_raster_extent(raster);
    printf("format    %s\n", raster->format);
    printf("posts     %u by %u\n", raster->columns, raster->rows);
    printf("spacing   %.10g by %.10g %s\n", raster->spacing_x, raster->spacing_y,
           axes_name(raster));
    printf("extent    %.12g,%.12g,%.12g,%.12g\n", extent.x0, extent.y0, extent.x1, extent.y1);
    if (raster->epsg)
        printf("system    EPSG:%d\n", raster->epsg);
    if (report->on_globe)
        printf("place     %.7f,%.7f (the south-west post)\n", report->south_west.lat,
               report->south_west.lon);
    else
        printf("place     not tied to the globe; import it with --origin LAT,LON\n");
    printf("voids     %llu\n", (unsigned long long)report->heights.voids);
    if (isnan(report->heights.mean))
        return;
    printf("heights   %.7g to %.7g m, mean %.7g", report->heights.min, report->heights.max,
           report->heights.mean);
    if (report->z_unit_m != 1)
        printf(" (from %s%s)", unit_name(report->z_unit_m),
               raster->z_unit_m > 0 ? "" : ", as its x and y are");
    printf("\n");
}

int command_info(int argc, char **argv)
{
    bool json = false;
    const dt_field options[] = {{"json", .help = "print one JSON object", .flag = &json}, {0}};
    const dt_usage usage = {.name = "dtdb info",
                            .operands = "FILE",
                            .summary = "Describes a terrain file as it stands.",
                            .options = options,
                            .min_operands = 1,
                            .max_operands = 1};
    dt_options_parse(&usage, argc, argv);

    file_report report = {0};
    dt_error error;
    if (dtdb_raster_read(argv[0], dt_log_observer(), &report.raster, &error) != DT_OK)
        return dt_log_failure(&error);
    measure(&report);
    dt_status status = json ? print_json(&report, &error) : DT_OK;
    if (!json)
        print_text(&report);
    dtdb_raster_free(&report.raster);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
