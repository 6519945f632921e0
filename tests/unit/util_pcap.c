#include "support/fuzz.h"
#include "support/shell.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/pcap.h"

static dt_buffer heard;

static dt_status note(void *context, const dt_packet *packet)
{
    (void)context;
    char from[DT_ADDRESS_BYTES];
    dt_put_format(&heard, "%.3f %s>%u %.*s;", (double)packet->time_ns / 1e9,
                  dt_address_format(from, packet->from), packet->to.port, (int)packet->size,
                  packet->bytes);
    return DT_OK;
}

static dt_status read_back(const uint8_t *bytes, size_t size, dt_pcap_counts *counts)
{
    dt_buffer_clear(&heard);
    dt_put_format(&heard, "%s", "");
    return dt_pcap_read(fuzz_file("capture", bytes, size), note, NULL, counts, &test_error);
}

static size_t from_hex(const char *hex, uint8_t *bytes)
{
    size_t digits = 0;
    for (; *hex; hex++) {
        if (*hex == ' ')
            continue;
        int value = *hex <= '9' ? *hex - '0' : *hex - 'a' + 10;
        bytes[digits / 2] = (uint8_t)(digits % 2 ? bytes[digits / 2] | value : value << 4);
        digits++;
    }
    return digits / 2;
}

static const char *datagrams_in(const char *hex)
{
    uint8_t bytes[1024];
    dt_pcap_counts counts;
    CHECK_OK(read_back(bytes, from_hex(hex, bytes), &counts));
    return (const char *)heard.data;
}

/* 32 bytes: "DIS!" from 127.0.0.2:1 to port 3000. */
#define IP_UDP "45000020 00000000 40110000 7f000002 7f000001  00010bb8 000c0000 44495321"
#define HEARD "127.0.0.2:1>3000 DIS!;"
#define LITTLE_PCAP(link) "d4c3b2a1 02000400 00000000 00000000 ffff0000" link
#define RECORD(size) "02000000 20a10700" size size
#define PCAPNG                                                                                     \
    "0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffff ffffffff 1c000000"                               \
    "01000000 20000000 65000000 00000000 09000100 03000000 00000000 20000000"                      \
    "04000000 10000000 00000000 10000000"                                                          \
    "06000000 40000000 00000000 00000000 c4090000 20000000 20000000" IP_UDP "40000000"

static const char *const files[] = {
    LITTLE_PCAP("65000000") RECORD("20000000") IP_UDP,
    LITTLE_PCAP("00000000") RECORD("24000000") "02000000" IP_UDP,
    LITTLE_PCAP("01000000") RECORD("30000000") "ffffffffffff 000000000000 0800" IP_UDP "0000",
    LITTLE_PCAP("01000000") RECORD("32000000") "ffffffffffff 000000000000 81000005 0800" IP_UDP,
    LITTLE_PCAP("71000000") RECORD("30000000") "0000 0304 0006 0000000000000000 0800" IP_UDP,
    LITTLE_PCAP("14010000")
        RECORD("34000000") "0800 0000 00000001 0304 00 06 0000000000000000" IP_UDP,
    "a1b23c4d 00020004 00000000 00000000 0000ffff 00000065 00000002 1dcd6500 00000020 "
    "00000020" IP_UDP,
    PCAPNG};

TEST(a_pcap_is_read_under_each_link_header)
{
    for (size_t i = 0; i < DT_COUNT(files); i++) {
        test_context("file %zu", i);
        CHECK_TEXT(datagrams_in(files[i]), "2.500 " HEARD);
    }
}

TEST(fragments_in_a_pcap_are_put_together_in_any_order)
{
    CHECK_TEXT(
        datagrams_in(
            LITTLE_PCAP("65000000")
                RECORD("18000000") "45000018 00070001 40110000 7f000002 7f000001 44495321" RECORD(
                    "1c000000") "4500001c 00072000 40110000 7f000002 7f000001 00010bb8 000c0000"),
        "2.500 " HEARD);
}

TEST(a_pcap_that_was_written_reads_back_and_is_refused_once_cut)
{
    dt_buffer file = {0};
    dt_pcap_counts counts;
    dt_packet packet = {
        2500 * DT_MS, {0x7F000002, 1}, {DT_HOST_LOOPBACK, 3000}, (const uint8_t *)"DIS!", 4};
    dt_pcap_put_header(&file);
    dt_pcap_put_packet(&file, &packet);
    dt_pcap_put_packet(&file, &packet);
    CHECK_OK(read_back(file.data, file.size, &counts));
    CHECK_TEXT((const char *)heard.data, "2.500 " HEARD "2.500 " HEARD);
    for (size_t missing = 1; missing < 48; missing++)
        CHECK_REFUSED(read_back(file.data, file.size - missing, &counts), DT_DAMAGED,
                      "cut short after packet 1");
    CHECK_REFUSED(read_back((const uint8_t *)"\x1f\x8b..", 4, &counts), DT_UNSUPPORTED, "gunzip");
    dt_buffer_free(&file);
}

TEST(a_damaged_pcapng_is_read_or_refused_and_never_overrun)
{
    uint64_t random = test_seed();
    int refused = 0;
    for (int round = 0; round < 1000; round++) {
        uint8_t bytes[1024];
        dt_pcap_counts counts;
        uint32_t size = (uint32_t)from_hex(PCAPNG, bytes), at = dt_random_below(&random, size);
        bytes[at] = (uint8_t)dt_random(&random);
        dt_status status = read_back(bytes, size, &counts);
        CHECK(status == DT_OK || status == DT_DAMAGED || status == DT_UNSUPPORTED);
        refused += status != DT_OK;
    }
    CHECK(refused > 200 && refused < 800);
}

static void seed_captures(void)
{
    uint8_t bytes[1024];
    for (size_t i = 0; i < DT_COUNT(files); i++)
        fuzz_seed(bytes, from_hex(files[i], bytes));
}

static bool try_capture(const uint8_t *bytes, size_t size)
{
    return read_back(bytes, size, &(dt_pcap_counts){0}) == DT_OK;
}

FUZZ(pcap, seed_captures, try_capture)
