/* dtctl up and down, and whole sites under faults. */
#include "support/site.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const processes[] = {"supervisor", "terrainServ", "entityServ", "craterDTR"};
#define PROCESS_COUNT DT_COUNT(processes)

/* The kernel answers for a zombie too, which is only waiting for init. A zombie has no root. */
static bool is_alive(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/root/.", (long)pid);
    return file_exists(path);
}

static void note_pids(const char *site, pid_t pids[PROCESS_COUNT])
{
    for (size_t i = 0; i < PROCESS_COUNT; i++) {
        pids[i] = site_pid(site, processes[i]);
        CHECK(pids[i] > 0 && is_alive(pids[i]));
    }
}

static void check_nothing_is_left(const char *site, const pid_t pids[PROCESS_COUNT])
{
    for (size_t i = 0; i < PROCESS_COUNT; i++)
        CHECK(!is_alive(pids[i]));
    CHECK_EQ(site_ipc_objects(site), 0);
    RUN_FAILS(1, "is not running", "dtctl status '%s'", site);
}

TEST(a_site_goes_down_without_a_trace_and_comes_up_with_its_ground)
{
    site_up("my site", "--flat 100x100");
    pid_t pids[PROCESS_COUNT];
    note_pids("my site", pids);
    CHECK(site_ipc_objects("my site") > 0);
    RUN("dtctl edit 'my site' --rect 10,10,20,20 --add 2 && dtctl up 'my site'");
    CHECK_EQ(site_pid("my site", "terrainServ"), pids[1]);
    RUN("dtctl down 'my site' && dtctl down 'my site'");
    check_nothing_is_left("my site", pids);
    RUN_FAILS(1, "dtctl up my site", "dtctl query 'my site' 15 15");
    RUN("dtctl up 'my site'");
    CHECK_NEAR(site_query("my site", "elevation", 15, 15), 2, 0);
}

TEST(a_site_goes_down_without_a_trace_whatever_was_killed_or_paused)
{
    static const struct {
        unsigned which; /* a bit for each of `processes` */
        int signal_number;
    } faults[] = {{1, SIGKILL}, {1 | 2, SIGKILL}, {15, SIGKILL}, {6, SIGKILL}, {15, SIGSTOP}};
    site_init("s", "--flat 100x100");
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        test_context("fault %zu", i);
        RUN("dtctl up s");
        pid_t pids[PROCESS_COUNT];
        note_pids("s", pids);
        for (size_t k = 0; k < PROCESS_COUNT; k++)
            if (faults[i].which >> k & 1)
                kill(pids[k], faults[i].signal_number);
        RUN("dtctl down s");
        check_nothing_is_left("s", pids);
    }
}

TEST(the_supervisor_takes_its_site_down_on_sigterm)
{
    site_up("s", "--flat 100x100");
    pid_t pids[PROCESS_COUNT];
    note_pids("s", pids);
    kill(pids[0], SIGTERM);
    EVENTUALLY(20, !is_alive(pids[0]));
    check_nothing_is_left("s", pids);
}

TEST(a_site_whose_folder_is_removed_stops_by_itself)
{
    site_up("s", "--flat 100x100");
    pid_t pids[PROCESS_COUNT];
    note_pids("s", pids);
    RUN("mkdir keys && cp s/?serv.cfg keys && rm -r s");
    EVENTUALLY(20, !is_alive(pids[0]));
    check_nothing_is_left("keys", pids);
}

TEST(each_process_of_a_site_comes_back_after_kill_9_and_no_edit_is_lost_or_doubled)
{
    int port = site_up("s", "--flat 100x100");
    pid_t editor = spawn("sh -c 'n=0; until [ -e enough ]; do dtctl edit s --rect 1,1,9,9 --add 1 "
                         "|| exit; n=$((n + 1)); done; echo $n >edits'");
    for (int round = 0; round < 6; round++) {
        const char *name = processes[1 + round % 3];
        pid_t victim = site_pid("s", name), successor;
        CHECK(victim > 0);
        kill(victim, SIGKILL);
        EVENTUALLY(20, (successor = site_pid("s", name)) != 0 && successor != victim);
    }
    write_text("enough", "\n");
    CHECK_EQ(stop(editor, 0), 0);
    CHECK_NEAR(site_query("s", "elevation", 5, 5), strtod(read_text("edits"), NULL), 0);
    RUN("dtctl up s");
    site_shoot(port, (shot){50, .y = 50});
    EVENTUALLY(10, site_query("s", "elevation", 50, 50) < -0.3);
}

TEST(a_new_supervisor_adopts_what_a_killed_one_left_running)
{
    site_up("s", "--flat 100x100");
    pid_t pids[PROCESS_COUNT];
    note_pids("s", pids);
    kill(pids[0], SIGKILL);
    EVENTUALLY(10, !is_alive(pids[0]));
    CHECK_CONTAINS(RUN("dtctl status s"), "The supervisor has gone");
    RUN("dtctl up s");
    CHECK_EQ(site_pid("s", "terrainServ"), pids[1]);
    kill(pids[3], SIGKILL);
    pid_t successor;
    EVENTUALLY(10, (successor = site_pid("s", "craterDTR")) != 0 && successor != pids[3]);
}

TEST(two_sites_run_side_by_side_and_a_second_daemon_is_refused_by_name)
{
    site_up("a", "--flat 100x100");
    site_up("b", "--flat 100x100");
    RUN("dtctl edit a --rect 0,0,9,9 --add 1 && dtctl edit b --rect 0,0,9,9 --add 2");
    RUN_FAILS(1, "terrainServ (process", "terrainServ a/tserv.cfg");
    RUN_FAILS(1, "entityServ (process", "entityServ a/eserv.cfg");
    CHECK_NEAR(site_query("a", "elevation", 5, 5), 1, 0);
    RUN("dtctl down a");
    CHECK_NEAR(site_query("b", "elevation", 5, 5), 2, 0);
}

TEST(the_log_of_a_running_program_does_not_grow_without_bound)
{
    site_up("s", "--flat 100x100");
    pid_t before = site_pid("s", "craterDTR");
    RUN("truncate -s 40M s/log/supervisor.log && echo last words >>s/log/supervisor.log");
    RUN("truncate -s 17M s/log/craterDTR.log");
    EVENTUALLY(10,
               file_exists("s/log/supervisor.log.old") && file_exists("s/log/craterDTR.log.old"));
    CHECK_EQ(site_pid("s", "craterDTR"), before);
    RUN("dtctl down s");
    CHECK_CONTAINS(read_text("s/log/supervisor.log"), "stopped the site");
    RUN("test $(cat s/log/*.log | wc -c) -lt 10000");
    RUN("test $(wc -c <s/log/supervisor.log.old) -lt 20000000");
    RUN("grep -qa 'last words' s/log/supervisor.log*");
}

TEST(a_running_site_can_be_moved)
{
    site_up("s", "--flat 100x100");
    afterwards("dtctl down moved");
    pid_t pids[PROCESS_COUNT];
    note_pids("s", pids);
    RUN("mv s moved && dtctl edit moved --rect 0,0,9,9 --add 1");
    kill(pids[1], SIGKILL);
    EVENTUALLY(10, !is_alive(pids[1]));
    CHECK_NEAR(site_query("moved", "elevation", 5, 5), 1, 0);
    RUN("dtctl down moved");
    check_nothing_is_left("moved", pids);
}

TEST(a_copy_of_a_site_is_never_taken_for_the_original)
{
    site_up("s", "--flat 100x100");
    afterwards("dtctl down copy");
    pid_t original = site_pid("s", "terrainServ");
    RUN("dtctl edit s --rect 0,0,9,9 --add 1 && cp -a s copy");
    RUN_FAILS(1, "is a copy", "dtctl edit copy --rect 0,0,9,9 --add 1");
    RUN_FAILS(1, "is not running", "dtctl status copy");
    RUN_FAILS(1, "of copy is not running", "dtdb compare s copy");
    RUN_FAILS(1, "of copy is not running", "dtsources --site copy detonate --at 5,5");
    RUN("dtctl down copy && dtctl up copy --dtr none && dtctl edit copy --rect 0,0,9,9 --add 5");
    CHECK_NEAR(site_query("copy", "elevation", 5, 5), 6, 0);
    RUN("grep -h '^siteId\\|^applicationId' s/eserv.cfg >one");
    RUN("! grep -h '^siteId\\|^applicationId' copy/eserv.cfg | cmp -s - one");
    RUN("dtctl down copy");
    CHECK_EQ(site_pid("s", "terrainServ"), original);
    CHECK_NEAR(site_query("s", "elevation", 5, 5), 1, 0);
}

TEST(a_daemon_that_is_started_by_hand_in_a_copy_serves_that_copy)
{
    site_init("s", "--flat 100x100");
    RUN("cp -a s copy");
    pid_t by_hand = spawn("terrainServ copy/tserv.cfg");
    dt_terrain_log_off(site_terrain("copy"));
    CHECK_EQ(stop(by_hand, SIGTERM), 0);
}

TEST(a_site_of_a_later_release_is_refused_by_its_format)
{
    site_up("s", "--flat 100x100");
    RUN("cp s/identity sound && sed 1s/_1/_2/ sound >s/identity");
    const char *const commands[] = {"dtctl up s", "dtctl query s 1 1", "dtctl config s exercise",
                                    "dtctl init t --like s", "dtsinks --site s --once"};
    afterwards("cp sound s/identity && dtctl down s");
    for (size_t i = 0; i < DT_COUNT(commands); i++)
        RUN_FAILS(1, "s/identity: cannot use this site: it has format 2", "%s", commands[i]);
    RUN("cp sound s/identity");
}

TEST(a_site_that_cannot_start_says_why_and_leaves_nothing)
{
    site_init("s", "--flat 100x100");
    const char *const files[] = {"tserv.cfg", "eserv.cfg", "crater.cfg", "dtdb.cfg"};
    for (size_t i = 0; i < DT_COUNT(files); i++) {
        RUN("cp s/%s sound && echo 'colour blue' >>s/%s", files[i], files[i]);
        RUN_FAILS(1, "unknown setting \"colour\"", "dtctl up s");
        CHECK_EQ(site_ipc_objects("s"), 0);
        RUN_FAILS(1, "is not running", "dtctl status s");
        RUN("cp sound s/%s", files[i]);
    }
    RUN_FAILS(1, "is not a site", "dtctl up nowhere");
    CHECK(!file_exists("nowhere"));
}

TEST(dtctl_leaves_alone_a_daemon_that_was_started_by_hand)
{
    site_init("s", "--flat 100x100");
    pid_t by_hand = spawn("terrainServ s/tserv.cfg");
    dt_terrain_log_off(site_terrain("s"));
    CHECK_EQ(site_pid("s", "terrainServ"), by_hand);
    RUN_FAILS(1, "already", "dtctl up s");
    RUN_FAILS(1, "already", "dtctl down s");
    CHECK_NEAR(site_query("s", "elevation", 5, 5), 0, 0);
    CHECK_EQ(stop(by_hand, SIGTERM), 0);
    CHECK_EQ(site_ipc_objects("s"), 0);
}

TEST(the_dtrs_of_a_running_site_can_be_changed)
{
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr none && dtctl up s");
    pid_t service = site_pid("s", "terrainServ");
    CHECK_EQ(site_pid("s", "craterDTR"), 0);
    RUN_FAILS(2, "no program cratreDTR", "dtctl up s --dtr cratre");

    write_text("mine", "#!/bin/sh\necho out of paper\nexit 3\n");
    RUN_FAILS(1, "out of paper", "chmod +x mine && dtctl up s --dtr ./mine");
    RUN("dtctl up s");

    write_text("mine", "#!/bin/sh\ncraterDTR \"$@\"\nexit\n");
    RUN("dtctl up s --dtr crater --dtr ./mine");
    pid_t crater = site_pid("s", "craterDTR"), script = site_pid("s", "mine");
    CHECK(crater > 0 && script > 0);
    RUN("dtctl up s --dtr none");
    CHECK(!is_alive(crater) && !is_alive(script));
    EVENTUALLY(10, site_status("s", "terrain/clients/craterDTR") == NULL);
    CHECK_EQ(site_pid("s", "terrainServ"), service);
}

TEST(a_site_with_a_stuck_service_says_so_and_goes_down_though_an_up_is_waiting)
{
    site_up("s", "--flat 100x100");
    pid_t pids[PROCESS_COUNT];
    note_pids("s", pids);
    kill(pids[1], SIGSTOP);
    pid_t up = spawn("dtctl up s");
    CHECK_CONTAINS(RUN("dtctl status s"), "The Terrain Service gave no answer");
    RUN("dtctl down s");
    CHECK(stop(up, 0) <= 1);
    check_nothing_is_left("s", pids);
}

TEST(several_ups_at_once_start_one_site)
{
    site_init("s", "--flat 100x100");
    pid_t ups[4];
    for (size_t i = 0; i < DT_COUNT(ups); i++)
        ups[i] = spawn("dtctl up s");
    for (size_t i = 0; i < DT_COUNT(ups); i++)
        CHECK_EQ(stop(ups[i], 0), 0);
    int programs = 0;
    DT_JSON_EACH (process, site_status("s", "processes"))
        programs++;
    CHECK(programs >= 3);
    RUN("test $(grep -c started s/log/supervisor.log) = %d", programs);
}

TEST(in_the_breach_demo_a_tank_is_stopped_and_then_crosses_with_no_mine_set_off)
{
    const char *said = RUN("mkdir tmp && TMPDIR=$PWD/tmp dtctl demo --scenario breach --out out");
    const char *story[] = {"DITCH arrived",
                           "SPOIL arrived",
                           "was stopped at 7",
                           "too wide to cross",
                           "no-go at 3",
                           "a mine",
                           "breacher arrived",
                           "launched 1",
                           "a bridge carries",
                           "m1a1 arrived at 108.0,36.0",
                           "Of 53 mines, 53 are still live"};
    for (size_t i = 0; i < DT_COUNT(story); i++) {
        CHECK_CONTAINS(said, story[i]);
        said = strstr(said, story[i]);
    }
    RUN("rmdir tmp && test -s out/obstacle.png && ! cmp -s out/obstacle.png out/breached.png");
}

TEST(the_demo_draws_its_craters_and_cleans_up)
{
    const char *said = RUN("mkdir tmp && TMPDIR=$PWD/tmp dtctl demo --out pictures");
    CHECK_CONTAINS(said, "60 detonations dug 46 craters");
    CHECK_CONTAINS(said, "The bombs breached the road");
    CHECK_CONTAINS(said, "strikes a mine at 60.0, 5.0");
    const char *settled = strstr(said, " degrees to ");
    CHECK(settled);
    CHECK_NEAR(strtod(settled + strlen(" degrees to "), NULL), 34, 2); /* dry sand's repose */
    RUN("! cmp -s pictures/heat.png pictures/cooled.png");
    RUN("rmdir tmp && cd pictures && test -s before.png && test -s heat.png");
    RUN("! cmp -s pictures/lake.png pictures/flood.png");
    RUN("! cmp -s pictures/before.png pictures/after.png");
}
