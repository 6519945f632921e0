/* dtsinks, the report's Sinks: prints and records what a site hears. */
#include "choices.h"
#include "show.h"

#include "util/clock.h"
#include "util/file.h"
#include "util/log.h"
#include "util/pcap.h"
#include "util/wake.h"

#include <inttypes.h>
#include <signal.h>

/* News that is taken in one turn, so that a flood holds up neither the entities nor Ctrl-C. */
#define NEWS_AT_ONCE 4096

typedef struct sink {
    choices chosen;
    dt_entities *entities;
    dt_terrain *terrain; /* NULL if that service is not running */
    dt_frame *geodetic;
    printer out;

    dt_outfile recording;
    dt_buffer packet;
    dt_address dis_address;
    dt_error error;
} sink;

static dt_status log_on(sink *s)
{
    const choices *chosen = &s->chosen;
    dt_logon logon = dt_logon_default("dtsinks");
    logon.site = chosen->site;
    logon.key = chosen->entity_key;
    logon.channel_bytes = (size_t)128 << 20;
    DT_TRY(dt_entities_log_on(&logon, &s->entities, &s->error));

    dt_frame_spec frame = dt_entities_frame_spec(s->entities, (dt_frame_kind)chosen->frame);
    frame.utm_zone = chosen->utm_zone;
    logon.key = chosen->terrain_key;
    logon.channel_bytes = (size_t)1 << 20;
    dt_status status = dt_terrain_log_on(&logon, &s->terrain, &s->error);
    if (status == DT_OK) {
        frame.extent = dtdb_describe(dt_terrain_ground(s->terrain))->extent;
        frame.placement = dtdb_describe(dt_terrain_ground(s->terrain))->placement;
    } else if (chosen->shows_given && chosen->shows & SHOW_TERRAIN) {
        return status;
    }
    DT_TRY(dt_entities_set_frame(s->entities, &frame, &s->error));
    DT_TRY(dt_frame_open(&(dt_frame_spec){.kind = DT_FRAME_GEODETIC}, &s->geodetic, &s->error));
    s->out = (printer){
        .json = chosen->json, .frame = dt_entities_frame(s->entities), .geodetic = s->geodetic};
    return DT_OK;
}

static dt_status show_entities(sink *s)
{
    DT_TRY(dt_entities_query(s->entities, &s->chosen.filter, &s->error));
    double seconds = dt_entities_time(s->entities).seconds;
    dt_entity entity;
    dt_status status;
    while ((status = dt_entities_query_read(s->entities, &entity, &s->error)) == DT_OK)
        if (dt_dis_prefix_matches(s->chosen.type, entity.type))
            show_entity(&s->out, &entity, seconds);
    return status == DT_END ? DT_OK : status;
}

static dt_status write_out(sink *s)
{
    if (s->packet.failed)
        return dt_fail_memory(&s->error);
    if (fwrite(s->packet.data, s->packet.size, 1, s->recording.stream) != 1)
        return dt_fail_errno(&s->error, "cannot write %s", s->chosen.record);
    dt_buffer_clear(&s->packet);
    return DT_OK;
}

static dt_status record(sink *s, const dt_event *event)
{
    double age_s = dt_entities_time(s->entities).seconds - event->seconds;
    dt_packet packet = {.time_ns = dt_clock_wall_ns() - (int64_t)(age_s * 1e9),
                        .from = {event->pdu.sender_address, event->pdu.sender_port},
                        .to = s->dis_address,
                        .bytes = event->pdu.bytes,
                        .size = event->pdu.size};
    dt_pcap_put_packet(&s->packet, &packet);
    return write_out(s);
}

static dt_status take_events(sink *s, int limit)
{
    for (int taken = 0; taken < limit; taken++) {
        dt_event event;
        dt_status status = dt_entities_event(s->entities, &event, &s->error);
        if (status != DT_OK)
            return status == DT_END ? DT_OK : status;
        if (s->chosen.record && event.kind & (DT_EVENT_PDU | DT_EVENT_OTHER_PDU))
            DT_TRY(record(s, &event));
        if (s->chosen.record && event.kind == DT_EVENT_DROPPED)
            dt_log("fell behind: up to %" PRIu64 " PDUs are missing from %s", event.dropped,
                   s->chosen.record);
        dt_attach attach;
        if (s->chosen.shows & SHOW_ATTACHES &&
            dt_attach_read(&event, s->out.frame, &attach) == DT_OK)
            show_attach(&s->out, &attach, event.seconds);
        if (event.kind == DT_EVENT_OTHER_PDU && s->chosen.shows & SHOW_OBJECTS)
            show_object(&s->out, &event.pdu, event.seconds);
        if (event.kind == DT_EVENT_OTHER_PDU && s->chosen.shows & SHOW_MINEFIELDS)
            show_minefield(&s->out, &event.pdu, event.seconds);
        if (event.kind & (s->chosen.shows | DT_EVENT_DROPPED))
            show_event(&s->out, &event);
    }
    return DT_OK;
}

static dt_status take_hey_yous(sink *s)
{
    for (int taken = 0; s->terrain && taken < NEWS_AT_ONCE; taken++) {
        dt_hey_you hey_you;
        dt_status status = dt_terrain_hey_you(s->terrain, &hey_you, &s->error);
        if (status != DT_OK)
            return status == DT_END ? DT_OK : status;
        show_hey_you(&s->out, &hey_you, dt_terrain_ground(s->terrain),
                     dt_entities_time(s->entities).seconds);
    }
    return DT_OK;
}

static dt_status subscribe(sink *s)
{
    uint32_t kinds = s->chosen.shows & (DT_EVENT_DROPPED - 1);
    if (s->chosen.record)
        kinds |= DT_EVENT_PDU | DT_EVENT_OTHER_PDU;
    if (s->chosen.shows & (SHOW_ATTACHES | SHOW_OBJECTS | SHOW_MINEFIELDS))
        kinds |= DT_EVENT_OTHER_PDU;
    if (s->terrain && s->chosen.shows & SHOW_TERRAIN) {
        DT_TRY(dt_terrain_subscribe(s->terrain, true, &s->error));
    } else if (s->terrain) {
        dt_terrain_log_off(s->terrain);
        s->terrain = NULL;
    }
    DT_TRY(dt_entities_subscribe(s->entities, kinds, &s->error));
    const dt_exercise *exercise = dt_entities_exercise(s->entities);
    dt_log("listening to exercise %u on %s:%u", exercise->number, exercise->address,
           exercise->port);
    return DT_OK;
}

static dt_status follow(sink *s)
{
    DT_TRY(subscribe(s));
    dt_client *clients[] = {dt_entities_client(s->entities),
                            s->terrain ? dt_terrain_client(s->terrain) : NULL};
    int64_t now_ns = dt_clock_ns(), end_ns = now_ns + (int64_t)(s->chosen.seconds * 1e9);
    int64_t period_ns = (int64_t)(1e9 / s->chosen.rate_hz);
    int64_t show_ns = s->chosen.shows & SHOW_ENTITIES ? now_ns : DT_NEVER;
    for (; !dt_stop_requested() && now_ns < end_ns; now_ns = dt_clock_ns()) {
        DT_TRY(take_events(s, NEWS_AT_ONCE));
        DT_TRY(take_hey_yous(s));
        if (now_ns >= show_ns) {
            DT_TRY(show_entities(s));
            show_ns += ((now_ns - show_ns) / period_ns + 1) * period_ns;
        }
        if (fflush(stdout) != 0)
            return dt_fail_errno(&s->error, "cannot write to standard output");
        int64_t wake_ns = dt_earlier(dt_earlier(show_ns, end_ns), now_ns + DT_SECOND);
        dt_client_wait(clients, DT_COUNT(clients), dt_clock_ms_until(wake_ns), NULL);
    }
    DT_TRY(dt_entities_subscribe(s->entities, 0, &s->error));
    DT_TRY(take_events(s, INT32_MAX));
    return take_hey_yous(s);
}

static dt_status follow_and_record(sink *s)
{
    const dt_exercise *exercise = dt_entities_exercise(s->entities);
    dt_host_parse(exercise->address, &s->dis_address.host);
    s->dis_address.port = exercise->port;
    signal(SIGPIPE, SIG_IGN);
    DT_TRY(dt_outfile_open(&s->recording, s->chosen.record, &s->error));
    dt_pcap_put_header(&s->packet);
    dt_status status = write_out(s);
    if (status == DT_OK)
        status = follow(s);
    /* What was recorded is good, whatever else ended the run. */
    DT_TRY(dt_outfile_close(&s->recording, DT_OK, &s->error));
    return status;
}

static dt_status run(sink *s)
{
    DT_TRY(log_on(s));
    if (s->chosen.once) {
        DT_TRY(show_entities(s));
    } else {
        DT_TRY(dt_stop_signals_catch(NULL, &s->error));
        DT_TRY(s->chosen.record ? follow_and_record(s) : follow(s));
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        return dt_fail_errno(&s->error, "cannot write to standard output");
    return DT_OK;
}

int main(int argc, char **argv)
{
    sink s = {.chosen = read_choices(argc, argv)};
    dt_status status = run(&s);
    dt_entities_log_off(s.entities);
    if (s.terrain)
        dt_terrain_log_off(s.terrain);
    dt_frame_close(s.geodetic);
    dt_buffer_free(&s.out.line.text);
    dt_buffer_free(&s.packet);
    return status == DT_OK ? 0 : dt_log_failure(&s.error);
}
