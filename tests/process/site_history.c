/* After-action review, on real sites and through dtctl. */
#include "support/site.h"

#include "util/text.h"

#include <dt/history.h>

#include <signal.h>
#include <stdlib.h>
#include <time.h>

typedef struct moment {
    char time[48], digest[24];
} moment;

static moment take_moment(const char *site)
{
    moment now;
    dt_text_copy(now.digest, sizeof now.digest, RUN("dtctl digest %s", site));
    int64_t us = dt_clock_wall_ns() / DT_US;
    struct tm utc;
    size_t used = strftime(now.time, sizeof now.time, "%Y-%m-%dT%H:%M:%S",
                           gmtime_r(&(time_t){us / 1000000}, &utc));
    snprintf(now.time + used, sizeof now.time - used, ".%06dZ", (int)(us % 1000000));
    return now;
}

static void check_moments(const char *site, const moment *moments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CHECK_TEXT(RUN("dtctl digest %s --time %s", site, moments[i].time), moments[i].digest);
}

static int count_entries(const char *site, const char *options)
{
    return atoi(RUN("dtctl history %s --json %s >entries && wc -l <entries", site, options));
}

static void shell_at(const char *site, const char *options)
{
    int before = count_entries(site, "");
    RUN("dtsources --site %s detonate %s", site, options);
    EVENTUALLY(20, count_entries(site, "") > before);
}

/* Every kind of change, with offsets too large and fine for one float among them. */
static void play_exercise(const char *site, moment moments[4])
{
    moments[0] = take_moment(site);
    RUN("dtctl edit %s --rect 10,10,20,20 --add 3", site);
    RUN("dtctl edit %s --rect 0,0,30,30 --layer soil --set CL", site);
    moments[1] = take_moment(site);
    shell_at(site, "--at 60,60 --shooter 1:3001:4");
    RUN("dtctl mines %s lay --at 80,20", site);
    RUN("dtctl edit %s --rect 98,98,100,100 --add 9000", site);
    RUN("dtctl edit %s --rect 98,98,100,100 --add 0.0001", site);
    moments[2] = take_moment(site);
    dt_terrain *terrain = site_terrain(site);
    const dtdb_patch reverts[] = {{DTDB_ELEVATION, DTDB_REVERT, {0, 0, 100, 100}},
                                  {1, DTDB_REVERT, {0, 0, 50, 50}}};
    CHECK_OK(dt_terrain_write(terrain, &(dtdb_update){reverts, 2},
                              &(dt_write){.cause = "a \"revert\"\n\x1b[0m"}, &test_error));
    dt_terrain_log_off(terrain);
    moments[3] = take_moment(site);
}

TEST(dtctl_lists_a_history_and_reads_its_past_whether_the_site_is_up_or_down)
{
    site_init("s", "--flat 100x100");
    RUN_FAILS(1, "no history yet", "dtctl history s");
    RUN("dtctl up s --dtr crater");
    moment moments[4];
    play_exercise("s", moments);
    check_moments("s", moments, 4);
    RUN("dtctl down s");
    check_moments("s", moments, 4);

    const char *then = moments[1].time;
    CHECK_TEXT(RUN("dtctl query s 15 15 --time %s", then), "3\n");
    CHECK_TEXT(RUN("dtctl query s 5 5 --layer soil --time %s", then), "CL\n");
    CHECK_CONTAINS(RUN("dtctl sight s 5,15,1 25,15,1 --time %s", then), "blocked");
    CHECK_TEXT(RUN("dtctl sight s 5,15,1 25,15,1 --time end"), "clear\n");
    CHECK_CONTAINS(RUN("dtctl export s then.asc --time %s && dtdb info then.asc --json", then),
                   "\"max\":3,");
    CHECK_TEXT(RUN("dtctl export s --patches p --time %s | wc -l", then), "1\n");
    RUN_FAILS(1, "does not keep it", "dtctl query s 1 1 --layer temperature --time end");
    RUN_FAILS(1, "does not keep it", "dtctl query s 1 1 --layer water_depth --time end");
    RUN_FAILS(1, "before the history", "dtctl query s 1 1 --time -1h");

    CHECK_EQ(count_entries("s", ""), 7);
    CHECK_EQ(count_entries("s", "--rect 55,55,65,65"), 1);
    CHECK_EQ(count_entries("s", "--program dtctl"), 5);
    CHECK_EQ(count_entries("s", "--cause m107 --shooter 1:3001:4 --program crater"), 1);
    CHECK_EQ(count_entries("s", "--shooter 1:3001:5"), 0);
    CHECK_EQ(count_entries("s", "--program dtctl --last 2 --cause edit"), 2);
    CHECK_TEXT(RUN("dtctl history s --json --from %s --until %s | wc -l", then, moments[2].time),
               "4\n");
    RUN_FAILS(1, "--from is later", "dtctl history s --from %s --until %s", moments[2].time, then);
    const char *text = RUN("dtctl history s");
    CHECK_CONTAINS(text, "155 mm M107 (2.9.225.2.14.2.0) by 1:3001:4\n");
    CHECK_CONTAINS(text, "a \"revert\"\\x0");
    dt_json_document json;
    text = RUN("dtctl history s --geojson");
    CHECK_OK(dt_json_parse(&json, text, strlen(text), "GeoJSON", &test_error));
    dt_json_free(&json);

    /* Each way of writing the crater's time, in a zone that is not the machine's. */
    CHECK_TEXT(RUN("export TZ=XYZ-5:30; set -- $(dtctl history s --program crater | tail -1); "
                   "for t in $1 $1+05:30 ${1#*T} $2 ${2}s 0h${2#+}s '0s ago' 99d start; do "
                   "dtctl query s 60 60 --time \"$t\" | cut -c1; done | tr -d '\\n'"),
               "--------0");
    static const char *const wrong[] = {"noon", "25:00", "2031-02-30T10:00", "+", "1e400", "-5x"};
    for (size_t i = 0; i < DT_COUNT(wrong); i++)
        RUN_FAILS(2, "is not a time", "dtctl digest s --time=%s", wrong[i]);
}

TEST(a_history_replays_into_a_fresh_site_to_the_originals_digest_at_any_speed_or_at_once)
{
    site_up("s", "--flat 100x100");
    moment moments[4];
    play_exercise("s", moments);
    RUN("dtctl history s --save run.dth");
    site_init("fresh", "--like s");
    RUN("dtctl up fresh --dtr none && dtctl replay fresh run.dth --speed 20");
    CHECK_TEXT(RUN("dtctl digest fresh"), moments[3].digest);
    CHECK_EQ(count_entries("fresh", ""), 7);
    CHECK_EQ(count_entries("fresh", "--shooter 1:3001:4"), 1);
    CHECK_TEXT(RUN("dtctl reset fresh && dtctl replay fresh s --at-once && dtctl digest fresh"),
               moments[3].digest);
    CHECK_TEXT(RUN("dtctl reset fresh && dtctl replay fresh run.dth --at-once --until %s && "
                   "dtctl digest fresh",
                   moments[2].time),
               moments[2].digest);

    /* What --keep keeps is the next history's starting state, and the last is archived. */
    RUN("dtctl reset s --keep");
    CHECK_EQ(count_entries("s", ""), 0);
    CHECK_EQ(count_entries("s/state/archive/epoch-0-*.dth", ""), 7);
    RUN("dtctl edit s --rect 50,50,70,70 --set -1");
    moment last = take_moment("s");
    CHECK_TEXT(RUN("dtctl reset fresh && dtctl replay fresh s && dtctl digest fresh"), last.digest);

    /* A slow replay is still at its first entry when it is stopped. */
    RUN("dtctl reset fresh");
    pid_t slow =
        spawn("dtctl replay fresh run.dth --speed 0.001 --from %s 2>slow.log", moments[1].time);
    EVENTUALLY(20, count_entries("fresh", "--shooter 1:3001:4") == 1);
    CHECK_EQ(stop(slow, SIGINT), 1);
    CHECK_CONTAINS(read_text("slow.log"), "stopped before");
    CHECK_EQ(site_query("fresh", "elevation", 15, 15), 3);

    RUN("dtctl reset fresh && head -c 900 run.dth >cut.dth && cp run.dth bad.dth && "
        "printf blot | dd of=bad.dth bs=1 seek=700 conv=notrunc && cp run.dth new.dth && "
        "printf '\\002' | dd of=new.dth bs=1 seek=11 conv=notrunc");
    RUN_FAILS(1, "cut.dth is cut short at byte 900", "dtctl replay fresh cut.dth");
    RUN_FAILS(1, "bad.dth is damaged at byte", "dtctl replay fresh bad.dth");
    RUN_FAILS(1, "it has format 2", "dtctl replay fresh new.dth");
    RUN_FAILS(1, "does not begin as a history", "dtctl replay fresh s/tserv.cfg");
    CHECK_TEXT(RUN("dtctl digest fresh"), moments[0].digest);
    site_init("other", "--flat 100x100 --soil CH");
    RUN("dtctl config other/tserv.cfg historyBytes 0 && dtctl up other --dtr none");
    RUN_FAILS(1, "other terrain: the base of \"soil\" differs", "dtctl replay other run.dth");
    RUN_FAILS(1, "keeps no history", "dtctl history other");
}

TEST(in_a_history_a_wall_is_whole_before_its_breach_and_the_hole_replays)
{
    write_text("wall.json", "{\"type\":\"LineString\",\"coordinates\":[[20,10],[20,30]]}");
    site_init("s", "--flat 60x60 --structures wall.json");
    site_init("fresh", "--like s");
    RUN("dtctl up s --dtr breach && dtctl up fresh --dtr none");
    shell_at("s", "--from 5,20 --at 19.85,20,1.5 --munition c4 --shooter 1:2:3");
    const char *sight = "10,20,1.5 30,20,1.5";
    CHECK_CONTAINS(RUN("dtctl sight s %s --time start", sight), "blocked");
    CHECK_TEXT(RUN("dtctl sight s %s --time end", sight), "clear\n");
    CHECK_EQ(count_entries("s", "--program breachDTR --shooter 1:2:3"), 1);
    RUN("dtctl down s && dtctl up s --dtr none"); /* or rubble might land after the replay */
    CHECK_TEXT(RUN("dtctl replay fresh s && dtctl sight fresh %s", sight), "clear\n");
    RUN("test \"$(dtctl digest s)\" = \"$(dtctl digest fresh)\"");
}

TEST(each_of_two_sites_has_its_own_exact_history_across_kill_9_and_folds)
{
    int ports[] = {free_port(), free_port()};
    site_up("a", "--flat 100x100 --listen %d --link 127.0.0.1:%d", ports[0], ports[1]);
    site_init("b", "--like a --listen %d --link 127.0.0.1:%d", ports[1], ports[0]);
    RUN("dtctl config b/tserv.cfg historyBytes 65536 && dtctl up b --dtr none");
    moment at_a[4], at_b[4];
    for (int round = 0; round < 4; round++) {
        pid_t editor = spawn("sh -c 'until rm stop; do dtctl edit a --rect 1,1,50,50 --add 0.01; "
                             "done; true' 2>/dev/null");
        int before = count_entries("a", "");
        EVENTUALLY(20, count_entries("a", "") > before + 3);
        pid_t victim = site_pid(round % 2 ? "a" : "b", "terrainServ");
        CHECK(victim > 0 && kill(victim, SIGKILL) == 0);
        RUN("touch stop");
        CHECK_EQ(stop(editor, 0), 0);
        EVENTUALLY(30, shell("dtctl edit a --rect 60,60,61,61 --add 1")->status == 0);
        EVENTUALLY(30,
                   shell("a=$(dtctl digest a) && test $a = \"$(dtctl digest b)\"")->status == 0);
        at_a[round] = take_moment("a");
        at_b[round] = take_moment("b");
        check_moments("b", &at_b[round], 1);
    }
    check_moments("a", at_a, 4);
    CHECK_CONTAINS(RUN("dtctl history b --last 1"), "(at another site");
    RUN("for i in $(seq 20); do dtctl edit b --rect 1,1,99,99 --add 1; done");
    EVENTUALLY(20, dt_json_number(site_status("b", "terrain/history/bytes"), 1e9) <= 65536);
    RUN_FAILS(1, "folded into its starting state", "dtctl digest b --time 2000-01-01T00:00Z");
    moment last = take_moment("b");
    check_moments("b", &last, 1);
}

TEST(a_cause_keeps_its_shooter_in_the_history_however_long_the_rest)
{
    char text[DT_CAUSE_BYTES], what[100] = "";
    memset(what, 'x', sizeof what - 1);
    CHECK_CONTAINS(dt_cause_format(text, what, (dt_dis_id){65535, 2, 3}), "xx by 65535:2:3");
    CHECK_TEXT(dt_cause_format(text, "a slump", (dt_dis_id){0}), "a slump");
}
