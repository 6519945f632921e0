/* A user's DTR: that of docs/guide/dtr.md, and changing the DTRs of a running site. */
#include "support/site.h"

#include <signal.h>

/* Saves the page's text of a file under that name. */
static void copy_from_the_page(const char *file)
{
    RUN("awk '/^```/ { on = $2 == \"file=%s\"; next } on' \"$DT_SOURCE/docs/guide/dtr.md\" >%s",
        file, file);
}

/* A sanitized build's libraries need their runtime, and so its flags. */
static void build_the_manuals_dtr(void)
{
    copy_from_the_page("repair.c");
    RUN("${CC:-cc} $DT_CFLAGS -I\"$DT_SOURCE/include\" repair.c -L\"$DT_BUILD/lib\" "
        "-ldtclient -ldtdb -lm -pthread -o repairDTR");
}

static double counted(const char *client, const char *counter)
{
    return site_counter("site", client, counter);
}

TEST(a_users_dtr_builds_on_the_public_libraries_and_is_started_again_when_it_dies)
{
    build_the_manuals_dtr();
    site_init("site", "--flat 100x100");
    RUN("dtctl up site --dtr ./repairDTR");

    pid_t first = site_pid("site", "repairDTR");
    kill(first, SIGKILL);
    EVENTUALLY(10, site_pid("site", "repairDTR") != first && counted("repairDTR", "started") > 0);
}

TEST(the_manuals_table_starts_a_dtr_when_its_kind_of_entity_first_appears_and_for_no_other)
{
    build_the_manuals_dtr();
    site_init("site", "--flat 100x100");
    copy_from_the_page("site/arrival.cfg");
    RUN("echo 'start t72 thermal\nstart t80 missing' >>site/arrival.cfg && dtctl up site --dtr "
        "arrival");
    spawn("dtsources --site site circle --type t72 --marking repairDTR");
    EVENTUALLY(20, counted("arrivalDTR", "DTRs started") == 1);
    CHECK(site_pid("site", "thermalDTR") > 0 && site_pid("site", "repairDTR") == 0);

    spawn("dtsources --site site circle --type t80");
    EVENTUALLY(20, strstr(read_text("site/log/arrivalDTR.log"), "no program missingDTR"));
    spawn("dtsources --site site circle --type 1.1.222.3.1 --count 3");
    EVENTUALLY(20, counted("arrivalDTR", "DTRs started") == 2);
    CHECK_EQ(counted("repairDTR", "started"), 1);

    /* They are there already when it starts again. */
    RUN("dtctl up site --dtr none && dtctl up site --dtr arrival");
    EVENTUALLY(20, counted("repairDTR", "started") == 1);
}

TEST(each_fault_in_the_table_of_arrivals_is_reported_by_line)
{
    write_text("arrival.cfg",
               "ARRIVAL_CONFIG_FILE\nstart 1.1\nstart tank soil\nstart 1 ./absent\n");
    const char *said = shell("dtctl check arrival.cfg")->err;
    CHECK_CONTAINS(said, "arrival.cfg:2: start: write a DIS type and a DTR");
    CHECK_CONTAINS(said, "arrival.cfg:3: start: ");
    CHECK_CONTAINS(said, "arrival.cfg:4: start: cannot run");
}

TEST(one_dtr_is_started_stopped_restarted_and_replaced_while_the_rest_run_on)
{
    site_init("site", "--flat 100x100");
    RUN_FAILS(1, "is not running", "dtctl dtr site start soil");
    RUN("dtctl up site --dtr crater && dtctl dtr site start soil");
    pid_t crater = site_pid("site", "craterDTR"), soil = site_pid("site", "soilDTR");
    CHECK_EQ(counted("soilDTR", "started"), 1);
    RUN("dtctl dtr site start soil");
    CHECK_EQ(site_pid("site", "soilDTR"), soil);
    RUN("dtctl dtr site restart soil");
    CHECK(site_pid("site", "soilDTR") > 0 && site_pid("site", "soilDTR") != soil);

    RUN("mkdir 'new one' bad");
    write_text("new one/soilDTR", "#!/bin/sh\necho the new one\nexec soilDTR \"$@\"\n");
    write_text("bad/soilDTR", "#!/bin/sh\necho out of paper\nexit 3\n");
    RUN("chmod +x */soilDTR && dtctl dtr site start 'new one/soilDTR'");
    CHECK_TEXT(RUN("grep -c 'the new one' site/log/soilDTR.log"), "1\n");
    RUN_FAILS(1, "new one/soilDTR runs again", "dtctl dtr site start bad/soilDTR");
    CHECK_EQ(counted("soilDTR", "started"), 1);
    soil = site_pid("site", "soilDTR");
    RUN("dtctl up site --dtr crater,soil");
    CHECK(site_pid("site", "soilDTR") > 0 && site_pid("site", "soilDTR") != soil);

    RUN("dtctl dtr site stop soilDTR");
    CHECK_EQ(site_pid("site", "soilDTR"), 0);
    RUN_FAILS(1, "out of paper", "dtctl dtr site start bad/soilDTR");
    RUN_FAILS(1, "does not run soilDTR", "dtctl dtr site stop soil");
    RUN_FAILS(1, "is a service", "dtctl dtr site stop terrainServ");
    RUN_FAILS(1, "cannot be named", "dtctl dtr site stop ../..");
    RUN_FAILS(2, "restart", "dtctl dtr site pause soil");
    CHECK_EQ(site_pid("site", "craterDTR"), crater);
}
