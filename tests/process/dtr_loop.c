/* The loop that DTRs run in, with a DTR that writes down each call. */
#include "support/site.h"

#include <dt/dtr.h>

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static dt_status note_start(dt_dtr *dtr, dt_error *error)
{
    (void)error;
    fprintf(dtr->state, "start\n");
    return DT_OK;
}

static dt_status note_event(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    fprintf(dtr->state, event->kind == DT_EVENT_FREEZE ? "freeze\n" : "bang\n");
    return dt_fail(error, DT_INVALID, "this one cannot be dealt with");
}

static dt_status note_change(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error)
{
    (void)error;
    if (hey_you->kind == DT_HEY_LAYER)
        fprintf(dtr->state, "change\n");
    return DT_OK;
}

static dt_status note_tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)error;
    fprintf(dtr->state, "tick %f %f\n", elapsed_s, dtr->seconds);
    return DT_OK;
}

static pid_t start_dtr(const char *name, dt_dtr_spec spec)
{
    FILE *notes = fopen(name, "w");
    CHECK(notes && setvbuf(notes, NULL, _IOLBF, 0) == 0);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid > 0) {
        fclose(notes);
        return pid;
    }
    spec.name = name;
    spec.state = notes;
    spec.start = note_start;
    spec.event = note_event;
    spec.hey_you = note_change;
    spec.tick = note_tick;
    char words[][8] = {"dtr", "--site", "s"};
    _exit(dt_dtr_main(&spec, 3, (char *[]){words[0], words[1], words[2], NULL}));
}

static int calls(const char *name, const char *word)
{
    int count = 0;
    for (const char *at = read_text(name); (at = strstr(at, word)); at++)
        count++;
    return count;
}

TEST(a_dtr_outlasts_its_own_failures_and_each_services_death)
{
    int port = site_up("s", "--flat 100x100");
    pid_t dtr = start_dtr("mine", (dt_dtr_spec){.events = DT_EVENT_DETONATION});
    const char *const victims[] = {"terrainServ", "entityServ", NULL};
    for (int life = 1; life <= 3; life++) {
        EVENTUALLY(20, calls("mine", "start") == life);
        int changes = calls("mine", "change");
        site_shoot(port, (shot){50, 50, .event = (uint16_t)life, .result = DT_RESULT_DUD});
        RUN("dtctl edit s --rect 1,1,2,2 --add 1");
        EVENTUALLY(10, calls("mine", "bang") == life && calls("mine", "change") > changes);
        EVENTUALLY(10, site_counter("s", "mine", "started") > 0);
        if (victims[life - 1])
            kill(site_pid("s", victims[life - 1]), SIGKILL);
    }
    CHECK_EQ(calls("mine", "tick"), 0);
    CHECK_EQ(stop(dtr, SIGINT), 0);
}

TEST(a_dtr_stops_cleanly_while_it_waits_for_a_service_to_return)
{
    site_up("s", "--flat 100x100");
    pid_t dtr = start_dtr("mine", (dt_dtr_spec){0});
    EVENTUALLY(10, calls("mine", "start") == 1);
    RUN("dtctl down s");
    CHECK_EQ(stop(dtr, SIGTERM), 0);
    RUN_FAILS(1, "is not running; start it with `dtctl up s`", "craterDTR --site s --wait 0");
}

/* Start/Resume is type 13, of 44 bytes, and Stop/Freeze type 14, of 40. Both go to everyone. */
static void send_to_all(int port, uint8_t type)
{
    uint8_t pdu[44] = {6, 1, type, 5, [9] = type == 13 ? 44 : 40, [13] = 9, [15] = 9};
    memset(pdu + 18, 0xFF, 6);
    site_send(port, pdu, pdu[9]);
}

TEST(a_dtrs_time_stands_still_while_the_exercise_is_frozen)
{
    int port = site_up("s", "--flat 100x100");
    int64_t began_ns = dt_clock_ns();
    pid_t dtr = start_dtr("mine", (dt_dtr_spec){.events = DT_EVENT_FREEZE, .tick_s = 0.02});
    EVENTUALLY(10, calls("mine", "tick") >= 3);
    send_to_all(port, 14);
    EVENTUALLY(10, calls("mine", "freeze") == 1);
    int ticks = calls("mine", "tick");
    dt_clock_sleep(500 * DT_MS);
    CHECK(calls("mine", "tick") <= ticks + 1);
    send_to_all(port, 13);
    EVENTUALLY(10, calls("mine", "tick") >= ticks + 3);
    CHECK_EQ(stop(dtr, SIGTERM), 0);

    double total_s = 0, seconds = 0;
    for (const char *at = read_text("mine"); (at = strstr(at, "tick")); at++) {
        char *end;
        double elapsed_s = strtod(at + 4, &end);
        CHECK(elapsed_s >= 0.02 - 1e-6);
        total_s += elapsed_s;
        seconds = strtod(end, NULL);
    }
    CHECK(total_s <= seconds + 1e-3 && seconds <= (double)(dt_clock_ns() - began_ns) / 1e9 - 0.5);
}

TEST(of_two_dtrs_with_one_role_one_acts_and_the_other_takes_over)
{
    site_up("s", "--flat 100x100");
    const dt_dtr_spec spec = {.role = "slumping", .tick_s = 0.01};
    pid_t first = start_dtr("first", spec);
    EVENTUALLY(10, calls("first", "tick") > 0);
    pid_t second = start_dtr("second", spec);
    EVENTUALLY(10, site_counter("s", "second", "stood by") == 1);
    RUN("dtctl edit s --rect 1,1,2,2 --add 1");
    EVENTUALLY(10, calls("first", "change") > 0);
    CHECK_TEXT(read_text("second"), "");

    stop(first, SIGKILL);
    EVENTUALLY(10, calls("second", "tick") > 0);
    CHECK(strncmp(read_text("second"), "start\n", 6) == 0);
    CHECK_EQ(stop(second, SIGTERM), 0);
}
