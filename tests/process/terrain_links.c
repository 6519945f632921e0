/* Real daemons, linked over loopback. */
#include "support/daemon.h"
#include "support/lossy_link.h"

#include "util/os_udp.h"

#include <signal.h>

static const char *const folders[] = {"a", "b", "c"};

static void log_off_all(dt_terrain **terrains, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dt_terrain_log_off(terrains[i]);
}

TEST(three_daemons_agree_after_200_edits_through_loss_duplicates_and_reordering)
{
    int own[3], to[3][3];
    for (int i = 0; i < 3; i++) {
        own[i] = free_port();
        for (int j = 0; j < 3; j++)
            to[i][j] = i == j ? 0 : free_port();
    }
    for (int i = 0, j = 1; i < 3; i++, j = (j + 1) % 3)
        lossy_link(own[i], to[i][j], own[j], to[j][i], 0.3);
    test_daemon d[3];
    dt_terrain *sites[3];
    for (int i = 0; i < 3; i++) {
        d[i] = daemon_configure(folders[i], "listen %d\nlink 0 localhost %d\nlink 1 127.0.0.1:%d",
                                own[i], to[i][(i + 1) % 3], to[i][(i + 2) % 3]);
        daemon_start(&d[i]);
        sites[i] = daemon_log_on(&d[i], "test");
    }
    for (int i = 0; i < 200; i++)
        CHECK_OK(add_to_square(sites[i % 3], i / 4, i / 4, 60, 0.25F, NULL));
    EVENTUALLY(30, digest_of(sites[0]) == digest_of(sites[1]) &&
                       digest_of(sites[1]) == digest_of(sites[2]));
    CHECK_NEAR(elevation_at(sites[2], 55, 55), 50, 0);
    log_off_all(sites, 3);
}

TEST(daemons_on_one_broadcast_link_share_the_port_and_a_late_one_catches_up)
{
    int shared = free_port();
    test_daemon d[3];
    dt_terrain *sites[3];
    for (int i = 0; i < 3; i++) {
        d[i] = daemon_configure(folders[i], "listen %d\nlink 0 127.255.255.255 %d", free_port(),
                                shared);
        daemon_start(&d[i]);
        sites[i] = daemon_log_on(&d[i], "test");
        CHECK_OK(add_to_square(sites[i], 10, 10, 30, 1, NULL));
    }
    for (int i = 0; i < 3; i++)
        EVENTUALLY(20, elevation_at(sites[i], 20, 20) == 3);
    EVENTUALLY(20, strstr(daemon_status(sites[0]), "\"in step\""));
    log_off_all(sites, 3);
}

TEST(a_client_sites_write_returns_once_it_can_be_read_there_and_a_refusal_comes_back)
{
    int server = free_port(), relay = free_port(), client = free_port();
    int relay_for_client = free_port(), client_for_relay = free_port();
    lossy_link(client, relay_for_client, relay, client_for_relay, 0.3);
    test_daemon d[] = {
        daemon_configure("a", "netConfig server\nlisten %d\nlink 0 127.0.0.1 %d", server, relay),
        daemon_configure("b",
                         "netConfig relay 7\nlisten %d\nlink 3 127.0.0.1 %d\nlink 7 127.0.0.1 %d",
                         relay, client_for_relay, server),
        daemon_configure("c", "netConfig client\nlisten %d\nlink 0 127.0.0.1 %d", client,
                         relay_for_client),
    };
    RUN("sed 's/max_records 1024/max_records 1/' a/dtdb.cfg >small && mv small a/dtdb.cfg");
    dt_terrain *sites[3];
    for (int i = 0; i < 3; i++) {
        daemon_start(&d[i]);
        sites[i] = daemon_log_on(&d[i], "test");
    }
    for (int i = 1; i <= 20; i++) {
        CHECK_OK(add_to_square(sites[2], 10, 10, 30, 1, NULL));
        CHECK_NEAR(elevation_at(sites[2], 20, 20), i, 0);
    }
    CHECK_NEAR(elevation_at(sites[0], 20, 20), 20, 0);

    const dtdb_record two[] = {{.kind = 2000, .key = 1}, {.kind = 2000, .key = 2}};
    CHECK_REFUSED(dt_terrain_write(sites[2], &(dtdb_update){.records = two, .record_count = 2},
                                   NULL, &test_error),
                  DT_FULL, "the server: ");
    log_off_all(sites, 3);
}

TEST(a_stranger_and_nonsense_from_a_link_are_counted_and_get_no_reply)
{
    int port = free_port();
    dt_udp link, stranger;
    dt_udp_options options = {.local = {DT_HOST_LOOPBACK, 0}};
    CHECK_OK(dt_udp_open(&link, &options, &test_error));
    CHECK_OK(dt_udp_open(&stranger, &options, &test_error));
    test_daemon d = daemon_configure("a", "listen %d\nlink 0 127.0.0.1 %d", port, link.local.port);
    daemon_start(&d);
    dt_terrain *terrain = daemon_log_on(&d, "test");

    dt_udp_inbox *inbox = dt_udp_inbox_create(1, 2000);
    const dt_datagram *summary;
    EVENTUALLY(20, dt_udp_receive(&link, inbox, &summary) == 1);
    dt_address site = {DT_HOST_LOOPBACK, (uint16_t)port};
    CHECK(dt_address_equal(summary->from, site));
    CHECK_OK(dt_udp_send(&stranger, site, summary->bytes, summary->size, &test_error));
    static const uint8_t nonsense[9000] = {7, 1, 222, 129};
    static const size_t sizes[] = {0, 5, 60, 1401, sizeof nonsense};
    for (size_t i = 0; i < DT_COUNT(sizes); i++)
        CHECK_OK(dt_udp_send(&link, site, nonsense, sizes[i], &test_error));
    EVENTUALLY(20, strstr(daemon_status(terrain), "\"from_strangers\":1,\"damaged\":5,"));
    CHECK_EQ(dt_udp_receive(&stranger, inbox, &summary), 0);
    dt_udp_inbox_free(inbox);
    dt_terrain_log_off(terrain);
}

TEST(faults_in_the_network_settings_are_all_named_by_line)
{
    daemon_configure("a", "netConfig relay 5\nlink 0 127.0.0.1 4000\nlink 0 127.0.0.1 4002\n"
                          "link 1 127.0.0.1\nlink 2 127.0.0.1 99999\nlink 3\nport 4004\n"
                          "link 4 127.0.0.1 4000");
    const shell_result *result = shell("terrainServ --check a/tserv.cfg");
    CHECK_EQ(result->status, 1);
    CHECK_CONTAINS(result->err, "a/tserv.cfg:8: link: line 7 has the same key");
    CHECK_CONTAINS(result->err, "a/tserv.cfg:9: link: write a key, a host and a port");
    CHECK_CONTAINS(result->err, "a/tserv.cfg:10: link: 99999 is out of range");
    CHECK_CONTAINS(result->err, "a/tserv.cfg:11: link: it lacks a host or a port");
    CHECK_CONTAINS(result->err, "a/tserv.cfg:13: link: an earlier link goes to the same place");

    daemon_configure("b", "netConfig client");
    RUN_FAILS(1, "a client needs a link that leads to the server", "terrainServ b/tserv.cfg");
}

TEST(the_reports_link_to_itself_and_its_second_spellings_work)
{
    test_daemon d = daemon_configure("a",
                                     "dbservHz 40.0\nnumber_of_udp_links 1\n"
                                     "link 0\naddress 127.0.0.1\nport %d",
                                     free_port());
    daemon_start(&d);
    dt_terrain *terrain = daemon_log_on(&d, "test");
    CHECK_OK(add_to_square(terrain, 1, 1, 1, 1, NULL));
    EVENTUALLY(20, strstr(daemon_status(terrain), "\"state\":\"this site\""));
    CHECK_NEAR(elevation_at(terrain, 1, 1), 1, 0);
    dt_terrain_log_off(terrain);
}
