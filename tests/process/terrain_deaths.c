/* Processes that are killed or paused, and IPC objects that are left over or someone else's. */
#include "support/daemon.h"

#include "services/channel/layout.h"
#include "util/hash.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* The semaphores, the control segment and the ground. */
#define IDLE_OBJECTS 3

/* Adds to one post and takes from another, in one update, for ever. */
static pid_t start_load(const test_daemon *d)
{
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid > 0)
        return pid;
    dt_terrain *terrain = daemon_log_on(d, "load");
    const dtdb_patch patches[] = {{0, DTDB_ADD, {5, 5, 1, 1}, .constant = (float)DTDB_UNIT},
                                  {0, DTDB_ADD, {99, 99, 1, 1}, .constant = (float)-DTDB_UNIT}};
    dt_status status = dt_terrain_subscribe(terrain, true, NULL);
    while (status == DT_OK)
        status = dt_terrain_write(terrain, &(dtdb_update){.patches = patches, .patch_count = 2},
                                  NULL, NULL);
    _exit(status == DT_GONE ? 0 : 1);
}

static void check_balanced(const dt_terrain *terrain)
{
    CHECK(elevation_at(terrain, 5, 5) > 0);
    CHECK_NEAR(elevation_at(terrain, 5, 5) + elevation_at(terrain, 99, 99), 0, 0);
}

TEST(clients_killed_at_random_and_restarted_at_once_give_back_their_slots)
{
    test_daemon d = daemon_configure("d", "maxClients 5");
    daemon_start(&d);
    uint64_t random = test_seed();
    pid_t loads[4];
    for (size_t i = 0; i < DT_COUNT(loads); i++)
        loads[i] = start_load(&d);
    EVENTUALLY(30, daemon_ipc_objects(&d) == IDLE_OBJECTS + 4);
    for (int round = 0; round < 100; round++) {
        dt_clock_sleep(dt_random_below(&random, 3000) * DT_US);
        pid_t *victim = &loads[dt_random_below(&random, DT_COUNT(loads))];
        CHECK_EQ(stop(*victim, SIGKILL), 128 + SIGKILL);
        *victim = start_load(&d);
    }
    for (size_t i = 0; i < DT_COUNT(loads); i++)
        CHECK_EQ(stop(loads[i], SIGKILL), 128 + SIGKILL);
    EVENTUALLY(10, daemon_ipc_objects(&d) == IDLE_OBJECTS);

    dt_terrain *terrain = daemon_log_on(&d, "test");
    check_balanced(terrain);
    dt_terrain_log_off(terrain);
    CHECK_EQ(stop(d.pid, SIGINT), 0);
    CHECK_EQ(daemon_ipc_objects(&d), 0);
}

TEST(a_daemon_killed_under_load_is_gone_to_every_client_and_restarts_whole)
{
    test_daemon d = daemon_configure("d", "journalBytes 4096");
    for (int life = 0; life < 8; life++) {
        daemon_start(&d); /* and the clients with it */
        pid_t loads[] = {start_load(&d), start_load(&d)};
        dt_terrain *watcher = daemon_log_on(&d, "watcher");
        EVENTUALLY(30, daemon_ipc_objects(&d) == IDLE_OBJECTS + 3);
        float before = elevation_at(watcher, 5, 5), value;
        EVENTUALLY(30, elevation_at(watcher, 5, 5) > before + 20 * DTDB_UNIT);
        EVENTUALLY(30, strstr(strstr(daemon_status(watcher), "\"load\"") + 1, "\"load\""));

        stop(d.pid, SIGKILL);
        EVENTUALLY(5, dtdb_point(dt_terrain_ground(watcher), 0, 200, 200, &value) == DT_GONE);
        CHECK_REFUSED(add_to_square(watcher, 1, 1, 1, 1, NULL), DT_GONE, "service gone");
        dt_terrain_log_off(watcher);
        for (size_t i = 0; i < DT_COUNT(loads); i++)
            CHECK_EQ(stop(loads[i], 0), 0);
    }
    daemon_start(&d);
    dt_terrain *terrain = daemon_log_on(&d, "test");
    check_balanced(terrain);
    dt_terrain_log_off(terrain);
}

TEST(an_edit_acknowledged_just_before_kill_9_is_there_once_with_old_clients_still_attached)
{
    test_daemon d = daemon_configure("d", " ");
    dt_terrain *old = NULL;
    dt_write write = {0};
    for (int life = 0; life < 10; life++) {
        daemon_start(&d);
        dt_terrain *terrain = daemon_log_on(&d, "test");
        CHECK_NEAR(elevation_at(terrain, 7, 7), life, 0);
        if (old) {
            CHECK_STATUS(add_to_square(old, 7, 7, 1, 1, &write), DT_GONE);
            CHECK_OK(add_to_square(terrain, 7, 7, 1, 1, &write));
            CHECK(write.repeated);
        }
        dt_terrain_log_off(old);
        old = terrain;
        write = (dt_write){0};
        CHECK_OK(add_to_square(terrain, 7, 7, 1, 1, &write));
        stop(d.pid, SIGKILL);
    }
    dt_terrain_log_off(old);
}

TEST(a_daemon_killed_at_any_moment_of_its_start_leaves_nothing_that_lasts)
{
    test_daemon d = daemon_configure("d", " ");
    int64_t began_ns = dt_clock_ns();
    daemon_start(&d);
    dt_terrain_log_off(daemon_log_on(&d, "test"));
    uint64_t start_us = (uint64_t)(dt_clock_ns() - began_ns) / DT_US, random = test_seed();
    for (int life = 0; life < 60; life++) {
        CHECK_EQ(stop(d.pid, SIGKILL), 128 + SIGKILL);
        CHECK(daemon_ipc_objects(&d) <= IDLE_OBJECTS + 1);
        daemon_start(&d);
        dt_clock_sleep(dt_random_below(&random, start_us < 50000 ? start_us : 50000) * DT_US);
    }
    dt_terrain_log_off(daemon_log_on(&d, "test"));
    stop(d.pid, SIGKILL);
    RUN("terrainServ --clean d/tserv.cfg");
    CHECK_EQ(daemon_ipc_objects(&d), 0);
}

TEST(of_daemons_started_together_on_one_key_one_runs_and_the_rest_name_it)
{
    test_daemon d = daemon_configure("d", " ");
    for (int round = 0; round < 5; round++) { /* from the second on, over a leftover */
        pid_t rivals[4];
        for (size_t i = 0; i < DT_COUNT(rivals); i++) {
            daemon_start(&d);
            rivals[i] = d.pid;
        }
        pid_t sum = rivals[0] + rivals[1] + rivals[2] + rivals[3];
        for (size_t i = 1; i < DT_COUNT(rivals); i++) {
            int status;
            sum -= wait(&status);
            CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 1);
        }
        dt_terrain_log_off(daemon_log_on(&d, "test"));
        char name[64];
        snprintf(name, sizeof name, "terrainServ (process %ld) is running under key", (long)sum);
        RUN_FAILS(1, name, "terrainServ d/tserv.cfg");
        RUN_FAILS(1, name, "terrainServ --clean d/tserv.cfg");
        stop(sum, SIGKILL);
    }
}

TEST(a_pause_of_ten_seconds_is_not_taken_for_a_death)
{
    test_daemon paused = daemon_configure("a", " "), steady = daemon_configure("b", " ");
    daemon_start(&paused);
    daemon_start(&steady);
    pid_t load = start_load(&steady);
    dt_terrain *beside = daemon_log_on(&steady, "beside"), *hasty;
    dt_terrain_log_off(daemon_log_on(&paused, "first"));
    dt_logon logon = dt_logon_default("hasty");
    logon.key = paused.key;
    logon.timeout_ms = 2000;
    CHECK_OK(dt_terrain_log_on(&logon, &hasty, &test_error));
    EVENTUALLY(30, elevation_at(beside, 5, 5) > 0);

    kill(load, SIGSTOP);
    kill(paused.pid, SIGSTOP);
    CHECK(waitpid(paused.pid, NULL, WUNTRACED) == paused.pid);
    dt_write write = {0};
    for (int i = 0; i < 5; i++) {
        CHECK_REFUSED(add_to_square(hasty, 7, 7, 1, 1, &write), DT_TIMEOUT, "did not answer");
        CHECK_NEAR(elevation_at(hasty, 7, 7), 0, 0);
        CHECK_OK(add_to_square(beside, 50, 50, 1, 1, NULL));
    }
    kill(load, SIGCONT);
    kill(paused.pid, SIGCONT);
    CHECK_OK(add_to_square(hasty, 7, 7, 1, 1, &write));
    CHECK_NEAR(elevation_at(hasty, 7, 7), 1, 0);
    float before = elevation_at(beside, 5, 5);
    EVENTUALLY(30, elevation_at(beside, 5, 5) > before);
    CHECK_CONTAINS(daemon_status(beside), "\"clients_died\":0");
    dt_terrain_log_off(hasty);
    dt_terrain_log_off(beside);
}

TEST(a_waiter_killed_while_it_is_blocked_holds_up_no_one)
{
    test_daemon d = daemon_configure("d", "maxClients 2");
    daemon_start(&d);
    pid_t waiter = start_load(&d);
    dt_terrain *terrain = daemon_log_on(&d, "test");
    EVENTUALLY(30, elevation_at(terrain, 5, 5) > 0);
    kill(d.pid, SIGSTOP);
    CHECK(waitpid(d.pid, NULL, WUNTRACED) == d.pid);
    stop(waiter, SIGKILL);
    kill(d.pid, SIGCONT);
    EVENTUALLY(10, strstr(daemon_status(terrain), "\"clients_died\":1"));
    dt_terrain *heir = daemon_log_on(&d, "heir");
    CHECK_OK(add_to_square(heir, 50, 50, 1, 1, NULL));
    check_balanced(heir);
    dt_terrain_log_off(heir);
    dt_terrain_log_off(terrain);
}

static void *attach(int32_t key, size_t *bytes)
{
    int id = shmget(key, 0, 0);
    struct shmid_ds status;
    CHECK(id >= 0 && shmctl(id, IPC_STAT, &status) == 0);
    *bytes = status.shm_segsz;
    void *memory = shmat(id, NULL, 0);
    CHECK((intptr_t)memory != -1);
    return memory;
}

/* A child stands in for an earlier wait, by being first in line at the bell. */
TEST(a_waiter_hears_of_a_death_whose_ring_was_spent_on_an_earlier_wait)
{
    test_daemon d = daemon_configure("d", " ");
    daemon_start(&d);
    dt_terrain *terrain = daemon_log_on(&d, "test");
    size_t bytes;
    dt_control *control = attach(d.key, &bytes);
    int set = control->semaphores_id;
    kill(d.pid, SIGSTOP);
    CHECK(waitpid(d.pid, NULL, WUNTRACED) == d.pid);
    struct sembuf take = {DT_SEM_ANSWER_BELL(0), -1, IPC_NOWAIT};
    while (semop(set, &take, 1) == 0)
        continue;
    take.sem_flg = 0;

    pid_t earlier = fork();
    if (earlier == 0)
        _exit(semop(set, &take, 1) != 0);
    EVENTUALLY(10, semctl(set, take.sem_num, GETNCNT) == 1);
    control->slots[0].asleep = 0;
    pid_t killer = fork();
    if (killer == 0) {
        EVENTUALLY(10, control->slots[0].asleep);
        _exit(kill(d.pid, SIGKILL) != 0);
    }
    int64_t began_ns = dt_clock_ns();
    CHECK_STATUS(add_to_square(terrain, 1, 1, 1, 1, NULL), DT_GONE);
    CHECK(dt_clock_ns() - began_ns < dt_logon_default("").timeout_ms * DT_MS);
    CHECK_EQ(stop(earlier, 0) + stop(killer, 0), 0);
    stop(d.pid, 0);
    shmdt(control);
    dt_terrain_log_off(terrain);
}

TEST(a_leftover_with_a_damaged_body_or_no_stamp_yet_is_cleared)
{
    test_daemon d = daemon_configure("d", " ");
    uint64_t random = test_seed();
    for (int unstamped = 0; unstamped < 2; unstamped++) {
        daemon_start(&d);
        dt_terrain *terrain = daemon_log_on(&d, "test");
        stop(d.pid, SIGKILL);
        dt_terrain_log_off(terrain);
        for (int32_t key = d.key; key < d.key + 2; key++) {
            size_t bytes;
            uint8_t *memory = attach(key, &bytes);
            for (size_t i = unstamped ? 0 : sizeof(dt_stamp); i < 65536 && i < bytes; i++)
                memory[i] = unstamped ? 0 : (uint8_t)dt_random(&random);
            shmdt(memory);
        }
        dt_logon logon = dt_logon_default("early");
        logon.key = d.key;
        CHECK_REFUSED(dt_terrain_log_on(&logon, &terrain, &test_error), DT_GONE,
                      "start terrainServ first");
    }
    daemon_start(&d);
    dt_terrain_log_off(daemon_log_on(&d, "test"));
    CHECK_EQ(stop(d.pid, SIGTERM), 0);
    CHECK_EQ(daemon_ipc_objects(&d), 0);
}

TEST(foreign_objects_on_our_keys_are_never_touched)
{
    test_daemon d = daemon_configure("d", " ");
    afterwards("ipcrm -M %d -M %d -S %d", d.key, d.key + 1, d.key);
    int segment = shmget(d.key, 8192, IPC_CREAT | IPC_EXCL | 0600);
    RUN_FAILS(1, "belongs to another program or user", "terrainServ d/tserv.cfg");
    CHECK_EQ(daemon_ipc_objects(&d), 1);
    CHECK(shmctl(segment, IPC_RMID, NULL) == 0);

    int set = semget(d.key, 2, IPC_CREAT | IPC_EXCL | 0600);
    RUN_FAILS(1, "the semaphore set under key", "terrainServ d/tserv.cfg");
    CHECK(semctl(set, 0, IPC_RMID) == 0);

    segment = shmget(d.key + 1, 100, IPC_CREAT | IPC_EXCL | 0600);
    daemon_start(&d);
    dt_terrain_log_off(daemon_log_on(&d, "test"));
    CHECK_EQ(stop(d.pid, SIGTERM), 0);
    CHECK(shmctl(segment, IPC_RMID, NULL) == 0);
}

/* Only root can make an object of another user's; anyone else checks the mode that keeps one out.
 */
TEST(a_leftover_of_another_user_is_refused_and_ours_are_private)
{
    test_daemon d = daemon_configure("d", " ");
    daemon_start(&d);
    dt_terrain_log_off(daemon_log_on(&d, "test"));
    struct shmid_ds status;
    CHECK(shmctl(shmget(d.key, 0, 0), IPC_STAT, &status) == 0);
    CHECK_EQ(status.shm_perm.mode & 0777, 0600);
    CHECK_EQ(stop(d.pid, SIGTERM), 0);
    if (geteuid() != 0)
        return;

    afterwards("ipcrm -M %d", d.key);
    pid_t other = fork();
    if (other == 0)
        _exit(setuid(65534) != 0 || shmget(d.key, status.shm_segsz, IPC_CREAT | 0600) < 0);
    CHECK_EQ(stop(other, 0), 0);
    RUN_FAILS(1, "belongs to another program or user", "terrainServ d/tserv.cfg");
    CHECK_EQ(daemon_ipc_objects(&d), 1);
}

TEST(a_daemon_whose_semaphores_are_removed_says_so_and_clears_up)
{
    test_daemon d = daemon_configure("d", " ");
    daemon_start(&d);
    dt_terrain *terrain = daemon_log_on(&d, "test");
    CHECK(semctl(semget(d.key, 0, 0), 0, IPC_RMID) == 0);
    CHECK_EQ(stop(d.pid, 0), 1);
    CHECK_CONTAINS(read_text("d/log"), "RemoveIPC");
    CHECK_STATUS(add_to_square(terrain, 1, 1, 1, 1, NULL), DT_GONE);
    dt_terrain_log_off(terrain);
    CHECK_EQ(daemon_ipc_objects(&d), 0);
}

TEST(a_journal_that_cannot_grow_refuses_updates_and_keeps_those_before)
{
    test_daemon d = daemon_configure("d", " ");
    d.pid = spawn("sh -c 'ulimit -f 4; exec terrainServ d/tserv.cfg 2>d/log'");
    dt_terrain *terrain = daemon_log_on(&d, "test");
    int accepted = 0;
    while (add_to_square(terrain, 7, 7, 1, 1, NULL) == DT_OK)
        CHECK(++accepted < 1000);
    CHECK_CONTAINS(test_error.message, "cannot write d/state/journal: File too large");
    CHECK(accepted > 0);
    CHECK_NEAR(elevation_at(terrain, 7, 7), accepted, 0);
    dt_terrain_log_off(terrain);

    stop(d.pid, SIGKILL);
    daemon_start(&d);
    terrain = daemon_log_on(&d, "test");
    CHECK_NEAR(elevation_at(terrain, 7, 7), accepted, 0);
    CHECK_CONTAINS(daemon_status(terrain), "\"damage\":null");
    dt_terrain_log_off(terrain);
}

TEST(two_daemons_cannot_share_a_state_folder)
{
    test_daemon first = daemon_configure("a", " ");
    test_daemon second = daemon_configure("b", "stateFolder ../a/state");
    daemon_start(&first);
    dt_terrain_log_off(daemon_log_on(&first, "test"));
    RUN_FAILS(1, "give each its own stateFolder", "terrainServ b/tserv.cfg");
    CHECK_EQ(daemon_ipc_objects(&second), 0);
}
