#include "promises/samples.h"

#include "support/site.h"
#include "util/file.h"
#include "util/pcap.h"

#include <dt/attach.h>
#include <dt/remote.h>

#include <stdlib.h>

#define SITE "samples/site"

static const char *const questions[] = {
    "dtctl digest site",
    "dtctl digest site --layer water_depth",
    "dtctl digest site --layer temperature",
    "dtctl digest site --time end",
    "dtctl query site 20 10",
    "dtctl query site 20 10 --layer loose",
    "dtctl query site 5 5 --layer soil",
    "dtctl query site 44 30 --standing",
    "dtctl query site 56 8 --layer water_depth",
    "dtctl sight site 10,52,1.5 20,52,1.5",
    "dtctl sight site 10,57,1.5 20,57,1.5",
    "dtctl mines site list",
    "dtctl bridges site list",
    "dtctl water site",
    "dtctl history site --json | wc -l",
};

static void write_terrain(void)
{
    RUN("awk 'BEGIN { for (y = 0; y <= 64; y += 2) for (x = 0; x <= 64; x += 2) print x, y, "
        "%d - 2 * (x == 44 && y > 20) - (x > 52 && x < 60 && y > 4 && y < 12) }' >terrain.xyz",
        SAMPLE_BASE_M);
    write_text("wall.geojson", "{\"type\": \"Feature\", \"properties\": {\"material\": \"brick\"}, "
                               "\"geometry\": {\"type\": \"LineString\", "
                               "\"coordinates\": [[15, 48], [15, 60]]}}");
}

static void await_work(const char *dtr)
{
    EVENTUALLY(30,
               shell("dtctl history " SITE " --program %s --json | grep -q .", dtr)->status == 0);
}

/* Each DTR gets something to do, so that each kind of record is left. */
static void play(void)
{
    RUN("dtctl edit " SITE " --rect 4,4,6,6 --add %g", SAMPLE_MOUND_M);
    RUN("dtctl edit " SITE " --rect 4,4,6,6 --layer soil --set CH");
    RUN("dtsources --site " SITE " detonate --at 20,10");
    RUN("dtsources --site " SITE " detonate --from 10,52 --at 15,52,11.5");
    RUN("dtctl mines " SITE " rows --from 30,50 --to 34,50");
    RUN("dtctl bridges " SITE " lay --from 38,30 --to 50,30");
    RUN("dtctl water " SITE " --at 56,8 --level %g", SAMPLE_BASE_M - 0.5);
    RUN("dtctl water " SITE " --at 56,8 --rate 0.001");
    RUN("simHost --site " SITE " --vehicle dozer --route '10,30 14,30' --blade-depth 0.2 "
        "--time-scale 10");
    RUN("dtsources --site " SITE " circle --at 28,38 --radius 4 --speed 5 --seconds 1");
    await_work("craterDTR");
    await_work("breachDTR");
    await_work("trackDTR");
    EVENTUALLY(30, site_query(SITE, "water_depth", 56, 8) > 0.4);
}

static void keep_own_pdu(dt_entities *entities, const char *path)
{
    dt_event event;
    EVENTUALLY(10, dt_entities_event(entities, &event, NULL) == DT_OK && event.own);
    CHECK_OK(dt_file_write(path, event.pdu.bytes, event.pdu.size, &test_error));
}

static void keep_pdus(void)
{
    dt_entities *entities = site_entities(SITE);
    CHECK_OK(dt_entities_subscribe(entities, DT_EVENT_OTHER_PDU, &test_error));
    const dt_attach attach = {{1, 2, 3}, 4,         DT_ATTACH_RECOVER, DT_ATTACH_REFUSED,
                              5,         {6, 7, 8}, {9, 10, 11},       "a reason"};
    CHECK_OK(dt_attach_send(entities, &attach, &test_error));
    keep_own_pdu(entities, "samples/attach.pdu");
    const dt_remote remote = {{1, 2, 3}, {.throttle = 0.5}, DT_ORDER_LAUNCH};
    CHECK_OK(dt_remote_send(entities, &remote, &test_error));
    keep_own_pdu(entities, "samples/remote.pdu");
    dt_entities_log_off(entities);
}

/* The packets go to port 0 for the terrain and 1 for the water. */
static void keep_datagrams(dt_udp links[2])
{
    dt_udp_inbox *inbox = dt_udp_inbox_create(1, DT_UDP_MAX_BYTES);
    dt_buffer capture = {0};
    dt_pcap_put_header(&capture);
    for (uint16_t service = 0; service < 2; service++) {
        for (const dt_datagram *heard; dt_udp_receive(&links[service], inbox, &heard);)
            dt_pcap_put_packet(
                &capture,
                &(dt_packet){
                    0, heard->from, {DT_HOST_LOOPBACK, service}, heard->bytes, heard->size});
        dt_udp_close(&links[service]);
    }
    CHECK_OK(dt_file_write("samples/links.pcap", capture.data, capture.size, &test_error));
    dt_buffer_free(&capture);
    dt_udp_inbox_free(inbox);
}

static void keep_database(void)
{
    const float posts[] = {SAMPLE_BASE_M, SAMPLE_BASE_M, SAMPLE_BASE_M, SAMPLE_BASE_M};
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = (dt_rect){0, 0, 64, 64};
    spec.layers =
        &(dtdb_layer){"elevation", .detail_spacing_m = 1, .columns = 2, .rows = 2, .posts = posts};
    spec.layer_count = 1;
    spec.max_tiles = spec.max_records = 16;
    size_t bytes;
    CHECK_OK(dtdb_spec_size(&spec, &bytes, &test_error));
    void *memory = memset(aligned_alloc(64, bytes), 0, bytes);
    dtdb *db;
    CHECK_OK(dtdb_create(&spec, memory, bytes, &db, &test_error));
    const dtdb_patch mound = {DTDB_ELEVATION, DTDB_ADD, {4, 4, 3, 3}, .constant = SAMPLE_MOUND_M};
    const dtdb_record record = {2000, 1, .box = {4, 4, 6, 6}, .size = 6, .data = "mound"};
    CHECK_OK(dtdb_apply(db, &(dtdb_update){&mound, 1, &record, 1}, &test_error));
    dtdb_close(db);
    CHECK_OK(dt_file_write("samples/database", memory, bytes, &test_error));
    free(memory);
}

/* The site goes on afterwards, but its state is put back as a crash now would have left it. */
static void keep_state(void)
{
    RUN("dtctl save " SITE " samples/saved.dts");
    RUN("dtctl history " SITE " --save samples/sealed.dth");
    RUN("dtctl edit " SITE " --rect 4,14,6,16 --add %g", SAMPLE_LATE_M);
    for (size_t i = 0; i < DT_COUNT(questions); i++)
        RUN("cd samples && { echo '$ %s' && %s; } >>answers.txt", questions[i], questions[i]);
    RUN("cp -R " SITE "/state crashed && dtctl reset " SITE " && dtctl down " SITE);
    RUN("cd " SITE " && mv state/archive/*.dts ../archive && rm -r state log run && "
        "mv ../../crashed state && find . -name '*.lock' -exec rm {} +");
}

void samples_make(void)
{
    dt_udp links[2];
    int link = free_port();
    for (int service = 0; service < 2; service++) {
        dt_udp_options options = {{DT_HOST_LOOPBACK, (uint16_t)(link + service)},
                                  .receive_bytes = 4 << 20};
        CHECK_OK(dt_udp_open(&links[service], &options, &test_error));
    }
    write_terrain();
    RUN("mkdir samples");
    site_init(SITE,
              "--terrain terrain.xyz --structures wall.geojson --origin 36,-123 --detail 0.5 "
              "--dis-id " SAMPLE_DIS_ID " --dis-out objects --listen %d --link 127.0.0.1:%d",
              free_port(), link);
    RUN("dtctl up " SITE);
    play();
    keep_pdus();
    RUN("dtctl down " SITE);
    keep_datagrams(links);
    RUN("dtctl up " SITE " --dtr none");
    keep_state();
    keep_database();
}
