#include "soak/ether.h"

#include "util/hash.h"
#include "util/os_udp.h"

static dt_udp mouth, ears[SITES];
static dt_udp_inbox *inbox;
static uint64_t chance;
static double loss = LOSS;

void ether_open(const int dis_ports[SITES])
{
    dt_udp_options options = {
        .local = {DT_HOST_LOOPBACK, 0}, .broadcast = true, .interface = DT_HOST_LOOPBACK};
    CHECK_OK(dt_udp_open(&mouth, &options, &test_error));
    for (int i = 0; i < SITES; i++) {
        options = (dt_udp_options){.local = {DT_HOST_LOOPBACK_BROADCAST, (uint16_t)dis_ports[i]},
                                   .shared = true,
                                   .interface = DT_HOST_LOOPBACK,
                                   .receive_bytes = 4 << 20};
        CHECK_OK(dt_udp_open(&ears[i], &options, &test_error));
    }
    inbox = dt_udp_inbox_create(64, sizeof((test_pdu){0}).bytes);
    CHECK(inbox);
    chance = dt_hash_add(test_seed(), 'e');
}

static void spread(const uint8_t *bytes, size_t size, const dt_udp *but)
{
    for (const dt_udp *ear = ears; ear < ears + SITES; ear++)
        if (ear != but && dt_random_between(&chance, 0, 1) >= loss)
            dt_udp_send(&mouth, ear->local, bytes, size, NULL);
}

void ether_send(const test_pdu *pdu)
{
    spread(pdu->bytes, pdu->size, NULL);
}

void ether_relay(void)
{
    const dt_datagram *heard;
    for (const dt_udp *ear = ears; ear < ears + SITES; ear++)
        for (size_t count; (count = dt_udp_receive(ear, inbox, &heard)) > 0;)
            for (size_t i = 0; i < count; i++)
                if (heard[i].from.port != mouth.local.port)
                    spread(heard[i].bytes, heard[i].size, ear);
}

void ether_clear_up(void)
{
    loss = 0;
}
