#include "support/exercise.h"

#include "util/json_reader.h"

#include <poll.h>
#include <stdlib.h>

exercise *exercise_prepare(const char *settings)
{
    static exercise e;
    e.address = (dt_address){DT_HOST_LOOPBACK_BROADCAST, (uint16_t)free_port()};
    e.key = 0x68000000 | e.address.port << 10;
    write_text("eserv.cfg",
               "ESERV_CONFIG_FILE\nport %u\ncontrolShmkey %d\nnextShmkey %d\ndeltaShmkey 1\n%s\n",
               e.address.port, e.key, e.key + 1, settings);
    clean_afterwards("entityServ", "eserv.cfg");
    dt_udp_options options = {.local = {DT_HOST_LOOPBACK, 0}, .broadcast = true};
    CHECK_OK(dt_udp_open(&e.mouth, &options, &test_error));
    return &e;
}

dt_entities *exercise_log_on(void)
{
    static dt_entities *kept[16]; /* in reach, so that a test need not log off */
    static size_t count;
    dt_logon logon = dt_logon_default("test");
    logon.site = ".";
    logon.start_wait_ms = 10000;
    CHECK(count < DT_COUNT(kept));
    CHECK_OK(dt_entities_log_on(&logon, &kept[count], &test_error));
    return kept[count++];
}

void exercise_join(exercise *e)
{
    e->service = spawn("entityServ eserv.cfg 2>>eserv.log");
    e->entities = exercise_log_on();
}

exercise *exercise_start(const char *settings)
{
    exercise *e = exercise_prepare(settings);
    exercise_join(e);
    return e;
}

void exercise_add_terrain(const exercise *e)
{
    write_text("ground.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 400\n"
                             "100 140\n100 140\n");
    write_text("dtdb.cfg",
               "DTDB_CONFIG_FILE\np1_x 0\np1_y 0\np2_x 0\np2_y 400\np3_x 400\np3_y 400\n"
               "p4_x 400\np4_y 0\norigin 36 -123\ndetail_spacing 1\n"
               "number_of_attributes 1\nelevation_data_file ground.asc\n"
               "elevation_surface_rep bilinear\n");
    write_text("tserv.cfg",
               "TSERV_CONFIG_FILE\ndtdbConfigFilename dtdb.cfg\ncontrolShmkey %d\nnextShmkey %d\n"
               "deltaShmkey 1\n",
               e->key + 512, e->key + 513);
    clean_afterwards("terrainServ", "tserv.cfg");
}

void exercise_send(const exercise *e, test_pdu datagram)
{
    CHECK_OK(dt_udp_send(&e->mouth, e->address, datagram.bytes, datagram.size, &test_error));
}

void exercise_listen(exercise *e)
{
    dt_udp_options options = {.local = e->address, .shared = true, .interface = DT_HOST_LOOPBACK};
    CHECK_OK(dt_udp_open(&e->ear, &options, &test_error));
    e->inbox = dt_udp_inbox_create(1, sizeof((test_pdu){0}).bytes);
}

test_pdu exercise_hear(exercise *e, int type)
{
    const dt_datagram *datagram;
    int64_t deadline_ns = dt_clock_ns() + 5 * DT_SECOND;
    while (dt_udp_receive(&e->ear, e->inbox, &datagram) == 0 || datagram->bytes[2] != type) {
        if (dt_clock_ns() > deadline_ns)
            FAIL("no PDU of type %d came", type);
        poll(&(struct pollfd){.fd = e->ear.fd, .events = POLLIN}, 1, 100);
    }
    test_pdu pdu = {.size = datagram->size};
    memcpy(pdu.bytes, datagram->bytes, pdu.size);
    return pdu;
}

dt_event next_event(dt_entities *entities)
{
    dt_event event;
    dt_client *client = dt_entities_client(entities);
    dt_status status;
    while ((status = dt_entities_event(entities, &event, &test_error)) == DT_END)
        CHECK_OK(dt_client_wait(&client, 1, 5000, &test_error));
    CHECK_OK(status);
    return event;
}

size_t count_entities(dt_entities *entities, const dt_entity_filter *filter, dt_entity *last)
{
    size_t count = 0;
    dt_entity entity;
    CHECK_OK(dt_entities_query(entities, filter, &test_error));
    for (; dt_entities_query_read(entities, &entity, &test_error) == DT_OK; count++)
        if (last)
            *last = entity;
    return count;
}

double exercise_status(const exercise *e, const char *path)
{
    char *text, *rest, *names = strdup(path);
    dt_json_document document;
    CHECK_OK(dt_client_status(dt_entities_client(e->entities), &text, &test_error));
    CHECK_OK(dt_json_parse(&document, text, strlen(text), "status", &test_error));
    const dt_json *value = document.root;
    for (char *name = strtok_r(names, ".", &rest); name; name = strtok_r(NULL, ".", &rest))
        value = dt_json_member(value && value->kind == DT_JSON_ARRAY ? dt_json_first(value) : value,
                               name);
    double number = dt_json_number(value, NAN);
    if (isnan(number))
        FAIL("no number at %s in %s", path, text);
    dt_json_free(&document);
    free(text);
    free(names);
    return number;
}
