/* dtdb convert: the report's formatter. */
#include "commands.h"
#include "terrain.h"

#include "util/log.h"
#include "util/options.h"
#include "util/raster_options.h"

int command_convert(int argc, char **argv)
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
            "a .hdr, XYZ, PNG, PGM, DTDB data or .dtg; or a mesh to drop posts onto: OBJ, glTF or\n"
            "OpenFlight. Where files overlap, the later one counts.\n"
            "OUT is known by its ending: .tif, .asc, .xyz, .data (DTDB), .dtg, .png (a picture,\n"
            "or with --height-map 16-bit heights), .r16 or .raw (16-bit heights), or the meshes\n"
            ".glb, .gltf and .obj.",
        .options = options,
        .min_operands = 2,
        .max_operands = DT_ANY_NUMBER};
    size_t inputs = (size_t)dt_options_parse(&usage, argc, argv) - 1;
    const char *out = argv[inputs];
    import.content = export.content = (dtdb_content)content;
    check_output(&usage, out, argv, inputs);

    dt_error error;
    dtdb_raster raster;
    dt_status status = dtdb_raster_import((const char *const *)argv, inputs, &import,
                                          dt_log_observer(), &raster, &error);
    return finish_with(status, &raster, out, &export, &error);
}
