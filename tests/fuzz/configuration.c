/* The readers of settings and tables, seeded from config/ and data/. */
#include "support/fuzz.h"
#include "support/shell.h"

#include "dtr/blade/fittings.h"
#include "dtr/breach/materials.h"
#include "dtr/crater/settings.h"
#include "dtr/fluid/settings.h"
#include "dtr/minefield/settings.h"
#include "dtr/object/settings.h"
#include "dtr/soil/settings.h"
#include "dtr/thermal/settings.h"
#include "dtr/track/settings.h"
#include "util/file.h"
#include "util/words.h"

#include <dt/vehicle.h>

#include <stdlib.h>

/* A reader that gives settings of that type, and what frees them. */
#define READER(name, type, load, release)                                                          \
    static dt_status name(const char *path)                                                        \
    {                                                                                              \
        static type loaded;                                                                        \
        memset(&loaded, 0, sizeof(type));                                                          \
        dt_status status = load;                                                                   \
        release;                                                                                   \
        return status;                                                                             \
    }
#define FROM_PATH path, NULL, &loaded, &test_error

READER(database, dtdb_spec *, dtdb_spec_load(FROM_PATH), dtdb_spec_free(loaded))
READER(craters, dt_crater_settings, dt_crater_settings_load(FROM_PATH),
       dt_crater_settings_free(&loaded))
READER(water, dt_fluid_settings, dt_fluid_settings_load(FROM_PATH), dt_fluid_settings_free(&loaded))
READER(mines, dt_minefield_settings, dt_minefield_settings_load(FROM_PATH),
       dt_minefield_settings_free(&loaded))
READER(objects, dt_object_settings, dt_object_settings_load(FROM_PATH),
       dt_object_settings_free(&loaded))
READER(ruts, dt_rut_settings, dt_rut_settings_load(FROM_PATH), dt_rut_settings_free(&loaded))
READER(slumps, dt_slump_settings, dt_slump_settings_load(FROM_PATH), dt_soils_free(loaded.soils))
READER(heat, dt_thermal_settings, dt_thermal_settings_load(FROM_PATH), (void)0)
READER(vehicle, dt_vehicle_spec *, dt_vehicle_spec_load(FROM_PATH), dt_vehicle_spec_free(loaded))
READER(shapes, dt_shape_table, dt_shape_table_load(FROM_PATH), dt_shape_table_free(&loaded))
READER(soils, dt_soils *, dt_soils_load(FROM_PATH), dt_soils_free(loaded))
READER(chassis, dt_chassis_table *, dt_chassis_table_load(FROM_PATH), dt_chassis_table_free(loaded))
READER(blade, dt_blade *, dt_blade_load(FROM_PATH), dt_blade_free(loaded))
READER(fittings, dt_fittings *, dt_fittings_load(path, NULL, NULL, &loaded, &test_error),
       dt_fittings_free(loaded))
READER(munitions, dt_munitions *, dt_munitions_load(FROM_PATH), dt_munitions_free(loaded))
READER(detonations, dt_couplings, dt_couplings_load(FROM_PATH), (void)0)

static dt_status materials(const char *path)
{
    dt_masonry loaded[DT_MATERIAL_COUNT];
    return dt_materials_load(path, NULL, loaded, &test_error);
}

/* Add to the end, since a find's first byte is its place here. */
static const struct {
    const char *sample;
    dt_status (*read)(const char *path);
} readers[] = {
    {"dtdb.cfg", database},
    {"crater.cfg", craters},
    {"fluid.cfg", water},
    {"fluidModel.cfg", water},
    {"mines.dat", mines},
    {"object.cfg", objects},
    {"track.cfg", ruts},
    {"soil.cfg", slumps},
    {"thermal.cfg", heat},
    {"dozer.vehicle", vehicle},
    {"objects.txt", shapes},
    {"soils.txt", soils},
    {"vehicles.txt", chassis},
    {"digtool.cfg", blade},
    {"blades.txt", fittings},
    {"munitions.txt", munitions},
    {"detonations.txt", detonations},
    {"materials.txt", materials},
};

static void seed_samples(void)
{
    RUN("cp -R \"$DT_SOURCE\"/config/* \"$DT_SOURCE\"/data/* .");
    for (size_t i = 0; i < DT_COUNT(readers); i++)
        fuzz_seed_file_of_kind((uint8_t)i, readers[i].sample);
}

static bool try_settings(const uint8_t *bytes, size_t size)
{
    if (size == 0 || bytes[0] >= DT_COUNT(readers))
        return false;
    test_error.message[0] = '\0';
    dt_status status = readers[bytes[0]].read(fuzz_file("./input.cfg", bytes + 1, size - 1));
    CHECK(status == DT_OK || test_error.message[0]);
    return status == DT_OK;
}

FUZZ(configuration, seed_samples, try_settings)
