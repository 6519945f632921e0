#include "dtr/object/speaker.h"

#define TICK_S 0.02
#define SETTLE_S 0.5 /* before its first word, so that the linked sites know its voice */
#define SURVEY_S 1.0
#define CENSUS_S 0.1
#define CENSUS_S_FOR_EACH 2e-5 /* thing or mine, which keeps its share of a core small */
#define MAX_BACKLOG_BYTES (1 << 20)

/* ---- The role ---- */

void dt_speaker_free(dt_speaker *s)
{
    dt_survey_free(&s->survey);
    dt_census_free(&s->census);
    dt_roll_free(&s->roll);
    dt_buffer_free(&s->records);
    dt_buffer_free(&s->outbox.letters);
    *s = (dt_speaker){s->dtr, .settings = s->settings};
}

static dt_status take_over(dt_speaker *s, dt_error *error)
{
    dt_dtr *dtr = s->dtr;
    DT_TRY(dt_terrain_subscribe(dtr->terrain, true, error));
    DT_TRY(dt_voice_declare(dtr, dt_voice_of(dtr, s->settings), error));
    dt_survey_free(&s->survey);
    s->survey = dt_survey_of(dtr->ground, s->settings);
    DT_TRY(dt_survey_wake(&s->survey, DT_EVERYWHERE));
    s->speaking = s->census_due = true;
    s->survey_at_s = s->census_at_s = dtr->seconds + SETTLE_S;
    return DT_OK;
}

static dt_status claim(dt_speaker *s, dt_error *error)
{
    bool held = false;
    if (s->settings->output != DT_OUTPUT_OFF)
        DT_TRY(dt_terrain_role_claim(s->dtr->terrain, DT_SPEAKER_ROLE, &held, error));
    return held && !s->speaking ? take_over(s, error) : (s->speaking = held, DT_OK);
}

/* The roll outlasts a restart of a service, so that what went meanwhile is still said to be gone.
 */
dt_status dt_speaker_start(dt_speaker *s, dt_error *error)
{
    s->speaking = false;
    dt_status status = claim(s, error);
    if (status == DT_FULL) /* it would end the DTR, and the listener with it */
        dt_warn(s->dtr->observer, "no objects are sent: %s", error->message);
    return status == DT_FULL ? DT_OK : status;
}

dt_status dt_speaker_heed(dt_speaker *s, const dt_hey_you *news, dt_error *error)
{
    if (news->kind == DT_HEY_ROLE) {
        bool spoke = s->speaking;
        DT_TRY(claim(s, error));
        if (spoke && !s->speaking)
            dt_speaker_free(s);
        return DT_OK;
    }
    if (!s->speaking)
        return DT_OK;
    if (news->kind == DT_HEY_RECORD && !news->own)
        s->census_due |= dt_census_heeds(news->record_kind);
    /* A linked site's crater may come before the record that explains it. */
    bool dug = news->kind == DT_HEY_LAYER ? news->layer == DTDB_ELEVATION
                                          : news->record_kind == DT_EARTHWORK_KIND ||
                                                (news->record_kind == DT_CUT_KIND && !news->own);
    return dug ? dt_survey_wake(&s->survey, news->area) : DT_OK;
}

/* ---- Keeping up with the ground ---- */

static dt_status write_records(dt_speaker *s, const char *cause, dt_error *error)
{
    return dt_object_records_write(s->dtr, (const void *)s->records.data,
                                   s->records.size / sizeof(dtdb_record), cause, error);
}

static dt_status survey(dt_speaker *s, dt_error *error)
{
    s->survey_at_s = s->dtr->seconds + SURVEY_S;
    s->census_due = true; /* a crater may have been filled, too */
    DT_TRY(dt_survey_round(&s->survey, &s->records, error));
    if (s->survey.due.count > 0)
        s->survey_at_s = s->dtr->seconds + 5 * TICK_S;
    dt_status status = write_records(s, "ditches and lanes found", error);
    const dtdb_record *records = (const void *)s->records.data;
    for (size_t i = 0; status != DT_OK && i < s->records.size / sizeof *records; i++)
        dt_survey_wake(&s->survey, records[i].box);
    return status;
}

static dt_status take_census(dt_speaker *s, dt_error *error)
{
    dt_dtr *dtr = s->dtr;
    dt_dis_id voice = dt_voice_of(dtr, s->settings);
    size_t left_out = s->roll.left_out;
    s->census_at_s = dtr->seconds + 1; /* should it fail */
    DT_TRY(dt_voice_declare(dtr, voice, error));
    DT_TRY(dt_census_take(&s->census, dtr->ground, s->settings, error));
    DT_TRY(dt_roll_call(&s->roll, &s->census, dtr->ground, voice, (size_t)s->settings->max_objects,
                        &s->records, error));
    s->next_fresh = 0;
    s->quiet_until_s = 0;
    dt_status status = write_records(s, "ids for DIS objects", error);
    if (status != DT_OK) {
        dt_roll_free(&s->roll);
        return status;
    }
    size_t size = s->census.things.size / sizeof(dt_thing) + s->census.mines.size / sizeof(dt_mine);
    s->census_due = false;
    s->census_at_s = dtr->seconds + CENSUS_S + CENSUS_S_FOR_EACH * (double)size;
    if (s->roll.left_out > left_out)
        dt_dtr_count(dtr, "things not sent, for want of ids or records",
                     s->roll.left_out - left_out);
    return DT_OK;
}

/* ---- Speaking ---- */

static dt_words words_of(dt_speaker *s)
{
    const dt_entities *entities = s->dtr->entities;
    return (dt_words){s->dtr->ground,
                      dt_entities_frame(entities),
                      dt_entities_exercise(entities)->dis_version,
                      s->settings,
                      &s->census,
                      &s->outbox};
}

static double repeat_at_s(const dt_speaker *s, const dt_thing *thing)
{
    return thing->said_once || thing->farewells >= DT_FAREWELLS
               ? INFINITY
               : thing->said_s + s->settings->heartbeat_s;
}

/* What has changed comes first, and then the rest in turn. NULL if nothing is due. */
static dt_thing *next_thing(dt_speaker *s)
{
    dt_roll *roll = &s->roll;
    for (; s->next_fresh < roll->count; s->next_fresh++)
        if (roll->things[s->next_fresh].fresh)
            return &roll->things[s->next_fresh];
    if (s->dtr->seconds < s->quiet_until_s)
        return NULL;
    double soonest_s = INFINITY;
    for (size_t tried = 0; tried < roll->count; tried++) {
        dt_thing *thing = &roll->things[s->next_repeat++ % roll->count];
        if (repeat_at_s(s, thing) <= s->dtr->seconds) {
            s->next_repeat %= roll->count;
            return thing;
        }
        soonest_s = fmin(soonest_s, repeat_at_s(s, thing));
    }
    s->quiet_until_s = soonest_s;
    return NULL;
}

static bool fill_outbox(dt_speaker *s)
{
    const dt_words words = words_of(s);
    for (dt_thing *thing; dt_outbox_bytes(&s->outbox) == 0 && (thing = next_thing(s));) {
        dt_words_say(&words, thing);
        thing->fresh = false;
        thing->farewells += thing->gone;
        thing->said_s = s->dtr->seconds;
    }
    return dt_outbox_bytes(&s->outbox) > 0;
}

static dt_status speak(dt_speaker *s, double elapsed_s, dt_error *error)
{
    double rate = s->settings->pdus_per_second;
    s->allowance = fmin(s->allowance + rate * elapsed_s, 1 + rate * 2 * TICK_S);
    uint64_t sent = 0;
    for (; s->allowance >= 1 && fill_outbox(s); sent++) {
        s->allowance--;
        DT_TRY(dt_outbox_send(&s->outbox, s->dtr->entities, error));
    }
    if (sent > 0)
        dt_dtr_count(s->dtr, "PDUs sent", sent);
    return DT_OK;
}

dt_status dt_speaker_tick(dt_speaker *s, double elapsed_s, dt_error *error)
{
    if (!s->speaking)
        return DT_OK;
    if (s->survey.due.count > 0 && s->dtr->seconds >= s->survey_at_s)
        DT_TRY(survey(s, error));
    if (s->census_due && s->dtr->seconds >= s->census_at_s)
        DT_TRY(take_census(s, error));
    return speak(s, elapsed_s, error);
}

double dt_speaker_pause_s(const dt_speaker *s)
{
    if (!s->speaking)
        return INFINITY;
    bool busy = dt_outbox_bytes(&s->outbox) > 0 || s->next_fresh < s->roll.count;
    double next_s = busy ? 0 : s->quiet_until_s;
    if (s->survey.due.count > 0)
        next_s = fmin(next_s, s->survey_at_s);
    if (s->census_due)
        next_s = fmin(next_s, s->census_at_s);
    return fmax(TICK_S, next_s - s->dtr->seconds);
}

/* ---- Questions ---- */

static bool addresses(dt_dis_id asked, dt_dis_id id)
{
    return (asked.site == id.site || asked.site == UINT16_MAX) &&
           (asked.application == id.application || asked.application == UINT16_MAX) &&
           (asked.number == id.number || asked.number == UINT16_MAX);
}

/* Returns whether it is about a field of ours. */
static bool answer(dt_speaker *s, const dt_minefield_query *query, const dt_minefield_nack *nack)
{
    const dt_words words = words_of(s);
    dt_dis_id asked = (nack ? nack->request : query->request).minefield;
    bool ours = false, refused = false;
    for (size_t i = 0; i < s->roll.count && !refused; i++) {
        const dt_thing *thing = &s->roll.things[i];
        if (thing->kind != DT_THING_MINEFIELD || thing->gone || !addresses(asked, thing->id))
            continue;
        ours = true;
        refused = dt_outbox_bytes(&s->outbox) > MAX_BACKLOG_BYTES;
        if (!refused)
            dt_words_say_mines(&words, thing, query, nack);
    }
    if (ours)
        dt_dtr_count(s->dtr,
                     refused ? "queries refused, with too many waiting"
                     : nack  ? "NACKs answered"
                             : "queries answered",
                     1);
    return ours;
}

static void answer_again(dt_speaker *s, const dt_minefield_nack *nack)
{
    const dt_minefield_request *about = &nack->request;
    for (size_t back = 1; back <= s->queries_heard && back <= DT_COUNT(s->queries); back++) {
        const dt_minefield_query *query =
            &s->queries[(s->queries_heard - back) % DT_COUNT(s->queries)];
        if (query->request.number == about->number &&
            addresses(query->request.minefield, about->minefield) &&
            dt_dis_id_key(query->request.requester) == dt_dis_id_key(about->requester)) {
            answer(s, query, nack);
            return;
        }
    }
    if (about->number == 0)
        answer(s, &DT_USUAL_QUERY(about->minefield), nack);
}

void dt_speaker_hear(dt_speaker *s, const dt_raw_pdu *pdu)
{
    if (!s->speaking || s->settings->output != DT_OUTPUT_OBJECTS)
        return;
    dt_minefield_query query;
    dt_minefield_nack nack;
    dt_status as_query = dt_minefield_query_read(pdu->bytes, pdu->size, &query);
    dt_status as_nack = dt_minefield_nack_read(pdu->bytes, pdu->size, &nack);
    if (as_query == DT_OK && answer(s, &query, NULL))
        s->queries[s->queries_heard++ % DT_COUNT(s->queries)] = query;
    if (as_nack == DT_OK)
        answer_again(s, &nack);
    if (as_query == DT_DAMAGED || as_nack == DT_DAMAGED)
        dt_dtr_count(s->dtr, "malformed queries", 1);
}
