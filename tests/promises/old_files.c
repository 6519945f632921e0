/* What each release stored or sent opens whole in this one. */
#include "promises/samples.h"

#include "support/site.h"
#include "util/file.h"
#include "util/pcap.h"

#include <dt/attach.h>
#include <dt/remote.h>

#include <glob.h>
#include <stdlib.h>

#define M107_DEPTH_M 0.38 /* docs/models/craters.md */

/* It gets ports of this test's own, and no link. */
static void adopt_site(void)
{
    RUN("dtctl config site/eserv.cfg port %d", free_port());
    RUN("for file in site/tserv.cfg site/fserv.cfg; do "
        "grep -v -e ^link -e ^listen $file >unlinked && mv unlinked $file || exit; done");
    afterwards("dtctl down site");
    RUN("dtctl check site && dtctl up site --dtr none");
}

static void check_answers(void)
{
    RUN("sed -n 's/^\\$ //p' answers.txt | while read -r command; do echo \"\\$ $command\"; "
        "sh -c \"$command\" </dev/null; done | diff answers.txt - >&2");
}

static void check_ground(const char *site, double late_m)
{
    CHECK_NEAR(site_query(site, "elevation", 5, 5), SAMPLE_BASE_M + SAMPLE_MOUND_M, 0);
    CHECK_NEAR(site_query(site, "elevation", 5, 15), SAMPLE_BASE_M + late_m, 0);
    CHECK_NEAR(site_query(site, "elevation", 20, 10), SAMPLE_BASE_M - M107_DEPTH_M, 0.1);
    CHECK_TEXT(RUN("dtctl query %s 5 5 --layer soil", site), "CH\n");
    CHECK_EQ(atoi(RUN("dtctl mines %s list | wc -l", site)), 2);
    CHECK_EQ(atoi(RUN("dtctl bridges %s list | wc -l", site)), 1);
    CHECK_CONTAINS(RUN("dtctl sight %s 10,52,1.5 20,52,1.5", site), "clear");
}

/* With the late edit made again, it must be the ground that the answers are of. */
static void check_ground_before_the_crash(const char *site)
{
    check_ground(site, 0);
    RUN("dtctl edit %s --rect 4,14,6,16 --add %g", site, SAMPLE_LATE_M);
    RUN("sed -n 2p answers.txt | grep -Fx \"$(dtctl digest %s)\"", site);
}

static void check_saved_files(void)
{
    site_init("fresh", "--like site");
    RUN("dtctl up fresh --dtr none && dtctl restore fresh saved.dts");
    CHECK(site_query("fresh", "water_depth", 56, 8) > 0.4);
    check_ground_before_the_crash("fresh");
    RUN("dtctl reset fresh && dtctl replay fresh sealed.dth --at-once");
    check_ground_before_the_crash("fresh");
    RUN("dtctl restore fresh archive");
    check_ground("fresh", SAMPLE_LATE_M);
    RUN("dtctl down fresh");
}

typedef struct old_peer {
    dt_udp sockets[2];
    int port;
} old_peer;

static dt_status send_again(void *context, const dt_packet *packet)
{
    const old_peer *peer = context;
    uint16_t service = packet->to.port;
    dt_address to = {DT_HOST_LOOPBACK, (uint16_t)(peer->port + service)};
    return dt_udp_send(&peer->sockets[service], to, packet->bytes, packet->size, &test_error);
}

/* Datagrams may be lost, and do no harm twice. */
static bool has_heard(old_peer *peer)
{
    CHECK_OK(dt_pcap_read("links.pcap", send_again, peer, &(dt_pcap_counts){0}, &test_error));
    return strcmp(RUN("dtctl digest linked"), read_text("digest")) == 0 &&
           site_query("linked", "water_depth", 56, 8) > 0.4;
}

static void check_datagrams(void)
{
    old_peer peer = {.port = free_port()};
    int link = free_port();
    for (int service = 0; service < 2; service++)
        CHECK_OK(dt_udp_open(&peer.sockets[service],
                             &(dt_udp_options){{DT_HOST_LOOPBACK, (uint16_t)(link + service)}},
                             &test_error));
    site_init("linked", "--like site --listen %d --link 127.0.0.1:%d", peer.port, link);
    RUN("dtctl up linked --dtr none && dtctl edit linked --rect 4,14,6,16 --add %g", SAMPLE_LATE_M);
    RUN("sed -n 2p answers.txt >digest");
    EVENTUALLY(20, has_heard(&peer));
    RUN("dtctl down linked");
}

static dt_event event_of(const char *path, dt_buffer *file)
{
    file->size = 0;
    CHECK_OK(dt_file_read(path, SIZE_MAX, file, &test_error));
    return (dt_event){DT_EVENT_OTHER_PDU, .pdu = {file->data, file->size}};
}

static void check_pdus(void)
{
    dt_entities *entities = site_entities("site");
    dt_buffer file = {0};
    dt_event event = event_of("attach.pdu", &file);
    dt_attach attach;
    CHECK_OK(dt_attach_read(&event, dt_entities_frame(entities), &attach));
    CHECK(attach.launcher.number == 3 && attach.number == 4 && attach.bridge == 5);
    CHECK(attach.action == DT_ATTACH_RECOVER && attach.outcome == DT_ATTACH_REFUSED);
    CHECK_NEAR(attach.to.y, 10, 0.001);
    CHECK_TEXT(attach.reason, "a reason");

    event = event_of("remote.pdu", &file);
    dt_remote remote;
    CHECK(dt_remote_read(entities, &event, &remote));
    CHECK(remote.vehicle.number == 3 && remote.order == DT_ORDER_LAUNCH);
    CHECK_NEAR(remote.controls.throttle, 0.5, 0);
    dt_buffer_free(&file);
    dt_entities_log_off(entities);
}

static void check_database(void)
{
    dt_buffer file = {0};
    CHECK_OK(dt_file_read("database", SIZE_MAX, &file, &test_error));
    void *memory = memcpy(aligned_alloc(64, file.size), file.data, file.size);
    dtdb *db;
    CHECK_OK(dtdb_attach(memory, file.size, &db, &test_error));
    float z;
    CHECK_OK(dtdb_point(db, DTDB_ELEVATION, 5, 5, &z));
    CHECK_NEAR(z, SAMPLE_BASE_M + SAMPLE_MOUND_M, 0);
    dtdb_record record;
    CHECK_OK(dtdb_record_get(db, 2000, 1, &record));
    CHECK_TEXT((const char *)record.data, "mound");
    dtdb_close(db);
    free(memory);
    dt_buffer_free(&file);
}

/* The DTRs take up the old records: they neither do the work again, nor undo it. */
static void check_dtrs(void)
{
    RUN("dtctl down site && dtctl up site");
    check_ground("site", SAMPLE_LATE_M);
    CHECK_TEXT(RUN("cat site/log/*DTR.log"), "");
    RUN("dtctl down site");
}

static void check_samples(void)
{
    adopt_site();
    check_answers();
    check_ground("site", SAMPLE_LATE_M);
    check_saved_files();
    check_datagrams();
    check_pdus();
    check_database();
    check_dtrs();
}

TEST(the_samples_of_every_release_open_whole)
{
    char pattern[DT_PATH_BYTES];
    snprintf(pattern, sizeof pattern, "%s/tests/promises/samples/*", getenv("DT_SOURCE"));
    glob_t releases;
    CHECK(glob(pattern, 0, NULL, &releases) == 0);
    for (size_t i = 0; i < releases.gl_pathc; i++) {
        test_context("%s", releases.gl_pathv[i]);
        RUN("rm -rf ./* && cp -R '%s'/* . && chmod -R u+w .", releases.gl_pathv[i]);
        check_samples();
    }
    globfree(&releases);
}

/* `make promises` keeps them, by setting DT_KEEP_SAMPLES. */
TEST(the_samples_that_this_release_makes_open_whole)
{
    samples_make();
    RUN("cp -R samples/* .");
    check_samples();
    if (getenv("DT_KEEP_SAMPLES"))
        RUN("test ! -e \"$DT_KEEP_SAMPLES\" && cp -R samples \"$DT_KEEP_SAMPLES\"");
}
