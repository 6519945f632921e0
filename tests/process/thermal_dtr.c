/* thermalDTR on whole sites. */
#include "support/site.h"

static uint32_t tiles_in_use(dt_terrain *terrain)
{
    return dtdb_usage_now(dt_terrain_ground(terrain)).tiles;
}

TEST(a_craters_heat_fades_and_its_tiles_are_given_back)
{
    int port = site_init("s", "--flat 100x100");
    RUN("printf 'heated_depth 0.0005\\nHz 10\\n' >>s/thermal.cfg && dtctl up s --dtr crater");
    site_shoot(port, (shot){50, .y = 50});
    EVENTUALLY(10, site_query("s", "temperature", 50, 50) == 80);
    dt_terrain *terrain = site_terrain("s");
    uint32_t with_heat = tiles_in_use(terrain);
    RUN("dtctl digest s >before && dtctl up s --dtr crater,thermal");
    EVENTUALLY(20, site_counter("s", "thermalDTR", "tiles cooled") > 0 &&
                       site_query("s", "temperature", 50, 50) == 0);
    CHECK(site_counter("s", "thermalDTR", "tiles rewritten") > 0);
    EVENTUALLY(10, tiles_in_use(terrain) < with_heat);
    RUN("dtctl digest s | cmp - before");
    dt_terrain_log_off(terrain);
}

TEST(the_reports_three_files_run_thermal_dtr_at_their_cooling_rate)
{
    site_init("s", "--flat 256x256");
    RUN("dtctl up s --dtr none && mkdir old");
    write_text("old/thermal.cfg", "# No heading.\nterrain_portal_file terrain_portal.cfg\n"
                                  "thermal_model_file thermal_model.cfg\n");
    write_text(
        "old/terrain_portal.cfg",
        "application_name Thermal_DTR\ninterface_cycle_rate 10\ncontrol_shared_memory_key %s",
        RUN("dtctl config s/tserv.cfg controlShmkey"));
    write_text("old/thermal_model.cfg",
               "number_of_columns_per_patch 16\nnumber_of_rows_per_patch 16\n"
               "number_of_patch_columns 16\nnumber_of_patch_rows 16\nsouth_west_X 0.0f\n"
               "south_west_Y 0.0f\nnorth_east_X 256.0f\nnorth_east_Y 256.0f\n"
               "ambient_temperature 25.0f\ncooling_rate 0.3f\n");
    spawn("thermalDTR old/thermal.cfg --entity-key $(dtctl config s/eserv.cfg controlShmkey)");
    EVENTUALLY(10, strcmp(RUN("dtctl temperature s 10,10"), "25.00\n") == 0);
    RUN("dtctl edit s --layer temperature --rect 0,0,200,200 --set 50");
    EVENTUALLY(30, site_query("s", "temperature", 10, 10) == 0);

    RUN("dtctl reset s");
    EVENTUALLY(10, strcmp(RUN("dtctl temperature s 10 10"), "25.00\n") == 0);
}

TEST(under_an_afternoon_sun_sand_has_more_heat_than_rock_and_the_excess_lies_on_top)
{
    site_init("s", "--flat 100x100 --soil SP");
    RUN("dtctl config s/thermal.cfg sun 500 && echo start_hour 13 >>s/thermal.cfg && "
        "echo cooling_rate 0 >>s/thermal.cfg && dtctl up s --dtr thermal && "
        "dtctl edit s --layer soil --rect 0,0,20,20 --set ROCK && "
        "dtctl edit s --layer temperature --rect 70,70,72,72 --set 10");
    EVENTUALLY(10, strcmp(RUN("dtctl temperature s 50 50"), "15.00\n") != 0);
    RUN("echo $(dtctl temperature s 10 10; dtctl temperature s 50 50; dtctl temperature s 71 71) | "
        "awk '{ exit !($1 > 20 && $2 > $1 + 5 && $3 - $2 > 9.98 && $3 - $2 < 10.02) }'");
}

TEST(each_fault_in_the_files_of_heat_is_reported_by_file_and_line)
{
    RUN("thermalDTR --check \"$DT_SOURCE/config/thermal.cfg\"");
    write_text("thermal.cfg", "thermal_model_file model.cfg\nsunn 3\n");
    write_text("model.cfg", "thermal_model_file model.cfg\ncooling_rate 10\n");
    RUN_FAILS(1, "thermal.cfg:2: unknown setting \"sunn\"", "thermalDTR --check thermal.cfg");
    RUN_FAILS(1, "model.cfg:2: cooling_rate", "thermalDTR --check thermal.cfg");
}
