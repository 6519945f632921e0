/* dtctl check and dtctl config, and the programs started by hand as in the report. */
#include "support/site.h"

#include <signal.h>

TEST(dtctl_check_reports_every_fault_of_a_site_once_by_file_and_line)
{
    site_init("s", "--flat 100x100");
    CHECK_TEXT(RUN("dtctl check s s/dtdb.cfg"), "s: ok\ns/dtdb.cfg: ok\n");
    RUN("cd s && for f in tserv.cfg eserv.cfg dtdb.cfg crater.cfg; do "
        "sed '2s/.*/colour blue/; 3s/.*/size 9/' $f >new && mv new $f; done");
    RUN_FAILS(1, "needs mending", "dtctl check s 2>said; status=$?; cat said >&2; exit $status");
    const char *const files[] = {"tserv", "eserv", "dtdb", "crater"};
    for (size_t i = 0; i < DT_COUNT(files); i++) {
        test_context("%s", read_text("said"));
        CHECK_TEXT(RUN("grep -c 'check: s/%s.cfg:[23]: unknown setting' said", files[i]), "2\n");
        RUN_FAILS(1, ":3: unknown setting \"size\"", "dtctl check s/%s.cfg", files[i]);
    }
    RUN_FAILS(1, "check the file that names it", "dtctl check s/soils.txt");
    RUN_FAILS(1, "No such file", "dtctl check absent.cfg");
}

TEST(a_dtrs_check_names_every_table_that_is_missing_by_its_line)
{
    static const char *const dtrs[][3] = {
        {"crater", "CRATER", "munitions"},
        {"track", "TRACK", "vehicles"},
        {"blade", "BLADE", "blades"},
        {"fluid", "FLUID_DTR", "detonations"},
        {"thermal", "THERMAL", "thermal_model_file"},
    };
    for (size_t i = 0; i < DT_COUNT(dtrs); i++) {
        write_text("c", "%s_CONFIG_FILE\nsoils lost.txt\n%s gone.txt\n", dtrs[i][1], dtrs[i][2]);
        RUN_FAILS(1, "c:2: soils: cannot open lost.txt", "%sDTR --check c", dtrs[i][0]);
        RUN_FAILS(1, "cannot open gone.txt", "%sDTR --check c", dtrs[i][0]);
    }
}

TEST(dtctl_config_changes_one_value_and_keeps_all_else)
{
    write_text("c", "\xEF\xBB\xBF"
                    "CRATER_CONFIG_FILE\r\n# heat\r\n\tDO_HEAT = 1   # yes\r\nradius 2");
    CHECK_TEXT(RUN("dtctl config c do_heat"), "1\n");
    RUN("dtctl config c do_heat no && dtctl config c debug 1 && dtctl config c radius --unset");
    const char *expected = "\xEF\xBB\xBF"
                           "CRATER_CONFIG_FILE\r\n# heat\r\n\tDO_HEAT = no   # yes\r\n"
                           "# radius 2\r\ndebug 1\r\n";
    CHECK_TEXT(read_text("c"), expected);
    CHECK_TEXT(RUN("dtctl config c"), "DO_HEAT no\ndebug 1\n");

    RUN_FAILS(1, "c:3: DO_HEAT: \"maybe\"", "dtctl config c do_heat maybe");
    RUN_FAILS(1, "did you mean \"profile\"", "dtctl config c profil report");
    RUN_FAILS(1, "did you mean debug", "dtctl config c debog");
    RUN_FAILS(2, "one line", "dtctl config c debug '1\nprofile report'");
    CHECK_TEXT(read_text("c"), expected);
    CHECK_TEXT(RUN("ls"), "c\n");
}

TEST(dtctl_config_mends_a_faulty_file_one_setting_at_a_time)
{
    write_text("c", "CRATER_CONFIG_FILE\ndebug 7\nradius -1\n");
    RUN_FAILS(0, "c:3: radius", "dtctl config c debug 1");
    RUN("dtctl config c radius 3 && dtctl check c");
}

TEST(dtctl_config_tells_links_by_their_keys_and_attributes_by_their_lines)
{
    site_init("s", "--flat 100x100 --listen 14000 --link 127.0.0.1:14002");
    RUN("cd s && dtctl config tserv.cfg link 1 127.0.0.1 14004 && "
        "dtctl config tserv.cfg link 10 127.0.0.1 14006 && "
        "dtctl config tserv.cfg link 1 127.0.0.2 14008 && dtctl config tserv.cfg link 0 --unset");
    CHECK_TEXT(RUN("dtctl config s/tserv.cfg link"), "1 127.0.0.2 14008\n10 127.0.0.1 14006\n");

    CHECK_TEXT(RUN("dtctl config s exercise 7 && dtctl config s/eserv.cfg exercise"), "7\n");
    RUN_FAILS(1, "several of the site's files", "dtctl config s maxClients 9");
    RUN_FAILS(1, "pick one with --line", "dtctl config s/dtdb.cfg constant 6");
    RUN("dtctl config s/dtdb.cfg constant 6 --line $(sed -n '/^constant/{=;q;}' s/dtdb.cfg)");
    RUN("dtctl config s/dtdb.cfg origin -33.5 151 && dtctl config s/dtdb.cfg detail_spacing 2");
    CHECK_TEXT(RUN("dtctl config s/dtdb.cfg constant"), "6\n0\n0\n0\n");
    CHECK_TEXT(RUN("dtctl config s/dtdb.cfg origin"), "-33.5 151\n");
}

/* The settings of the report's samples, in its spellings, with loopback for its addresses. */
static void write_the_reports_samples(void)
{
    const char *const extent = "p1_x -300.00\np1_y -300.00\np2_x -300.00\np2_y 300.00\n"
                               "p3_x 300.00\np3_y 300.00\np4_x 300.00\np4_y -300.00\n";
    const char *const keys = "controlShmkey 0x5000\nnextShmkey 0x9000\ndeltaShmkey 0x10\n";
    const char *const bicubic = "uniform_nonrational_bicubic_Bspline";
    write_text("square.data",
               "DTDB_DATA_FILE\nnum_points_s 4\nnum_points_t 4\n%s%%\n"
               "0.000 0.000 0.000 0.000 0.000 0.000\n0 0 0 0 0 0\n0 0 0 0\n",
               extent);
    RUN("for f in thermal sample.elevations sample.soiltype sample.cohesion; do "
        "cp square.data $f.data; done");
    write_text("chapter_1.cfg",
               "DTDB_CONFIG_FILE\ntemporary_surface_rep  uniform_nonrational_bilinear_Bspline\n"
               "texture_scale_s 1.0\ntexture_scale_t 1.0\n%snumber_of_attributes 3\n"
               "elevation_data_file sample.elevations.data\n"
               "elevation_surface_rep uniform_nonrational_bilinear_Bspline\n"
               "attribute_key\t1\nattribute_name\tsoil_type\ndata_file\tsample.soiltype.data\n"
               "surface_rep\tbitmap\nattribute_key\t2\nattribute_name\tcohesion\n"
               "data_file\tsample.cohesion.data\nsurface_rep\tstandard_triangle_mesh\n",
               extent);
    write_text("dtddb.cfg",
               "DTDB_CONFIG_FILE\ntemporary_surface_rep %s\ntexture_scale_s 25.0\n"
               "texture_scale_t 25.0\n%snumber_of_attributes 1\nelevation_data_file square.data\n"
               "elevation_surface_rep %s\nattribute_key 1\nattribute_name Thermal\n"
               "data_file thermal.data\nsurface_rep %s\n",
               bicubic, extent, bicubic, bicubic);
    write_text("eserv.cfg", "ESERV_CONFIG_FILE\neservHz 40.0\nport 3000\nmaxClients 10\n"
                            "smoothing hermite\ncontrolShmkey 0x00004000\nnextShmkey 0x00008000\n"
                            "deltaShmkey 0x00000010\n");
    write_text("tserv.cfg",
               "TSERV_CONFIG_FILE\ntservHz 40.0\ndtddbConfigFilename dtddb.cfg\nmaxClients 10\n%s"
               "netConfig distributed\nlink  0  127.0.0.1  4000\n",
               keys);
    write_text("tserv_grail.cfg",
               "TSERV_CONFIG_FILE\ntservHz 40.0\ndtddbConfigFilename dtddb.cfg\nmaxClients 5\n%s"
               "netConfig distributed\nlink 0 127.0.0.38 4000\nlink 1 127.0.0.36 4000\n"
               "link 2 127.0.0.35 4000\nlink 3 127.0.0.34 4000\n",
               keys);
    write_text("crater.cfg", "CRATER_CONFIG_FILE\ndebug 1\ndo_heat 0\nsamplesize 1\nHz 1\n");
}

TEST(dtctl_check_accepts_the_reports_samples_and_the_files_in_config)
{
    write_the_reports_samples();
    RUN("dtctl check *.cfg \"$DT_SOURCE\"/config/*.cfg");
}

/* Other tests run meanwhile, so the files in this folder get the keys and the port of a new site.
 * Leaves craterDTR's options for them in the file "keys". */
static void take_keys_and_port(void)
{
    int port = site_init("donor", "--flat 1x1");
    RUN("for f in tserv.cfg eserv.cfg; do for k in controlShmkey nextShmkey deltaShmkey; do "
        "dtctl config $f $k $(dtctl config donor/$f $k) || exit; done; done");
    RUN("dtctl config eserv.cfg port %d", port);
    RUN("echo --terrain-key $(dtctl config tserv.cfg controlShmkey) "
        "--entity-key $(dtctl config eserv.cfg controlShmkey) >keys");
}

static void run_by_hand_and_detonate(void)
{
    pid_t programs[] = {spawn("craterDTR crater.cfg $(cat keys) --wait 60"),
                        spawn("entityServ eserv.cfg"), spawn("terrainServ tserv.cfg")};
    EVENTUALLY(20, site_counter(".", "craterDTR", "started") > 0);
    double before_m = site_query(".", "elevation", 0, 0);
    RUN("dtsources --site . detonate --at 0,0 --munition 2.9.225.2.75");
    EVENTUALLY(10, site_counter(".", "craterDTR", "craters") == 1);
    CHECK(site_query(".", "elevation", 0, 0) < before_m);
    RUN("passiveClient --site . && activeClient --site .");
    for (size_t i = 0; i < DT_COUNT(programs); i++)
        CHECK_EQ(stop(programs[i], i == 1 ? SIGINT : SIGTERM), 0);
    CHECK_EQ(site_ipc_objects("."), 0);
}

TEST(the_programs_run_by_hand_on_the_files_in_config_without_a_site)
{
    RUN("find \"$DT_SOURCE/config\" -maxdepth 1 -type f -exec cp {} . \\;");
    take_keys_and_port();
    run_by_hand_and_detonate();
}

TEST(the_programs_run_by_hand_on_the_reports_samples_without_a_site)
{
    write_the_reports_samples();
    take_keys_and_port();
    RUN("dtctl config tserv.cfg link 0 127.0.0.1 %d", free_port());
    RUN("dtctl config dtddb.cfg detail_spacing 0.5");
    run_by_hand_and_detonate();
}
