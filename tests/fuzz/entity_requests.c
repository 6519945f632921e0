/* What a client may put in entityServ's mailbox, and what clients then make of the PDUs in it. */
#include "support/exercise.h"
#include "support/fuzz.h"

#include "services/client/connection.h"
#include "services/entity/server.h"
#include "util/thread.h"

#include <dt/attach.h>
#include <dt/remote.h>

static dt_entities *entities;

/* In a thread of this process, where the fuzzer sees what it does. */
static void *serve(void *unused)
{
    char name[] = "entityServ", path[] = "eserv.cfg";
    CHECK_EQ(dt_entity_main(2, (char *[]){name, path, NULL}), 0);
    return unused;
}

static void seed_pdu(uint8_t type, test_pdu pdu)
{
    fuzz_seed_of_kind(type, pdu.bytes, pdu.size);
}

static void seed_own_pdu(dt_status sent)
{
    CHECK_OK(sent);
    dt_event event = next_event(entities);
    fuzz_seed_of_kind(DT_ASK_SEND, event.pdu.bytes, event.pdu.size);
}

static void seed_requests(void)
{
    exercise_prepare("maxEntities 50");
    pthread_t thread;
    CHECK_OK(dt_thread_start(&thread, serve, NULL, &test_error));
    CHECK(pthread_detach(thread) == 0);
    entities = exercise_log_on();

    CHECK_OK(dt_entities_subscribe(entities, DT_EVENT_OTHER_PDU, &test_error));
    seed_own_pdu(dt_attach_send(entities, &(dt_attach){.reason = "why"}, &test_error));
    seed_own_pdu(dt_remote_send(entities, &(dt_remote){{1, 2, 3}}, &test_error));
    const test_state tank = {1, .position = {EQUATOR_M}, .velocity = {0, 5}, .algorithm = 4};
    test_pdu state = state_pdu(tank);
    add_part(&state, DT_CLASS_TURRET + DT_METRIC_AZIMUTH, 1);
    seed_pdu(DT_ASK_WRITE_STATES, state);
    seed_pdu(DT_ASK_SEND, update_pdu(tank));
    seed_pdu(DT_ASK_SEND, detonation_pdu(1, tank.position));
    seed_pdu(DT_ASK_SEND, order_pdu(false, (dt_dis_id){0xFFFF, 0xFFFF, 0xFFFF}));
    fuzz_seed_of_kind(DT_ASK_ENTITIES, &(dt_entity_question){{1}, 0.5}, sizeof(dt_entity_question));
    fuzz_seed_of_kind(DT_ASK_EVENTS, "\0\0\0\1", 4);
}

static bool read_datum(void *sum, const dt_dis_datum *datum)
{
    for (uint32_t i = 0; i < datum->bits / 8; i++)
        *(unsigned *)sum += datum->value[i];
    return true;
}

static void read_everything(void)
{
    for (dt_event event; dt_entities_event(entities, &event, NULL) == DT_OK;) {
        dt_attach_read(&event, dt_entities_frame(entities), &(dt_attach){0});
        dt_remote_read(entities, &event, &(dt_remote){0});
        if (event.kind == DT_EVENT_OTHER_PDU)
            dt_dis_datums(event.pdu.bytes, event.pdu.size, read_datum, &(unsigned){0});
    }
    count_entities(entities, NULL, NULL);
}

static bool try_request(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return false;
    CHECK_OK(dt_entities_subscribe(entities, DT_EVENT_DROPPED - 1, &test_error));
    dt_client *client = dt_entities_client(entities);
    dt_buffer body;
    CHECK_OK(dt_connection_begin(client, DT_UPDATE, &body, &test_error));
    dt_put(&body, bytes + 1, size - 1);
    dt_status status = dt_connection_finish(client, DT_UPDATE, bytes[0], &body, NULL, &test_error);
    CHECK(status != DT_GONE && status != DT_TIMEOUT);
    read_everything();
    return status == DT_OK;
}

FUZZ(entity_requests, seed_requests, try_request)
