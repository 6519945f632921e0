/* dtdb convert: the report's formatter. */
#include "commands.h"

#include "util/log.h"
#include "util/options.h"
#include "util/raster_options.h"

#include <sys/stat.h>

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int convert_command(int argc, char **argv)
{
    static const char *const contents[] = {"heights", "quantities", "differences", "classes", NULL};
    dtdb_import import = {0};
    dtdb_export export = {0};
    int content = DTDB_HEIGHTS;
    const dt_field options[] = {
        DT_IMPORT_OPTIONS(&import),
        {"keep-voids", .help = "do not fill the voids", .flag = &import.keep_voids},
        {"content", .argument = "KIND", .help = "heights, quantities, differences or classes",
         .integer = &content, .choices = contents},
        {"title", .argument = "TEXT", .help = "of a picture's legend", .text = &export.title},
        DT_EXPORT_OPTIONS(&export),
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb convert",
        .operands = "IN... OUT",
        .summary = "Makes one terrain, in metres and with no voids, of one or more files.",
        .details =
            "IN is known by its content: GeoTIFF, DTED, SRTM .hgt, ESRI ASCII, .flt or .bil with\n"
            "a .hdr, XYZ, PNG, PGM, DTDB data or .dtg. Where files overlap, the later one counts.\n"
            "OUT is known by its ending: .tif, .asc, .xyz, .data (DTDB), .dtg, .png (a picture,\n"
            "or with --height-map 16-bit heights), .r16 or .raw (16-bit heights).",
        .options = options,
        .min_operands = 2,
        .max_operands = DT_ANY_NUMBER};
    size_t inputs = (size_t)dt_options_parse(&usage, argc, argv) - 1;
    const char *out = argv[inputs];
    import.content = export.content = (dtdb_content)content;

    dt_error error;
    if (dtdb_raster_can_write(out, &error) != DT_OK)
        dt_options_refuse(&usage, "%s", error.message);
    for (size_t i = 0; i < inputs; i++)
        if (is_same_file(argv[i], out))
            dt_options_refuse(&usage, "%s is both IN and OUT; give OUT another name", out);

    dtdb_raster raster;
    dt_status status = dtdb_raster_import((const char *const *)argv, inputs, &import,
                                          dt_log_observer(), &raster, &error);
    if (status == DT_OK)
        status = dtdb_raster_write(&raster, out, &export, dt_log_observer(), &error);
    dtdb_raster_free(&raster);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
