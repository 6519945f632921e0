#include "dtr/bridge/requests.h"

#include "dtr/bridge/deck.h"
#include "util/hash.h"
#include "util/rect.h"
#include "util/text.h"

#define PATIENCE_S 10 /* for a takeover; a few times as long as a dead site's roles last */
#define REACH_M 5.0   /* from a launcher's front to the end of a bridge that it can lift */
#define NAME_BYTES 64

bool dt_requests_hear(dt_requests *requests, const dt_attach *attach, double now_s)
{
    dt_request_note *note = requests->notes, *end = note + requests->count;
    while (note < end && dt_dis_id_key(note->attach.launcher) != dt_dis_id_key(attach->launcher))
        note++;
    bool known = note < end && note->attach.number == attach->number &&
                 note->attach.action == attach->action;
    if (attach->outcome != DT_ATTACH_ASKED) {
        if (known)
            *note = (dt_request_note){*attach, .until_s = note->until_s};
        return true;
    }
    if (note == requests->notes + DT_MOST_REQUESTS)
        return false;
    requests->count += note == end;
    if (!known)
        *note = (dt_request_note){.attach = *attach};
    note->answer_owed = true;
    note->until_s = now_s + PATIENCE_S;
    return true;
}

/* ---- The work. DT_INVALID is a refusal ---- */

/* Sites that are cut off from each other then lay one bridge, and not two. */
static uint64_t key_for(const dt_attach *attach)
{
    uint64_t key = dt_hash_add(dt_dis_id_key(attach->launcher), attach->number);
    key = dt_hash_add(key, (uint64_t)llround(attach->from.x));
    return dt_hash_add(key, (uint64_t)llround(attach->from.y)) | 1;
}

static dt_status launch(dt_request_note *note, dt_dtr *dtr, dt_bridge *bridge, dt_error *error)
{
    const dt_attach *asked = &note->attach;
    *bridge = (dt_bridge){asked->bridge ? asked->bridge : key_for(asked),
                          DT_BRIDGE_SPAN,
                          {{asked->from.x, asked->from.y}, {asked->to.x, asked->to.y}},
                          .launcher = asked->launcher};
    dt_status status = dt_bridge_lay(dtr->terrain, dtr->water, bridge, &note->write, error);
    if (status != DT_CONFLICT)
        return status;
    /* A holder laid it, and died before it could answer. */
    DT_TRY(dt_bridge_get(dtr->ground, bridge->key, bridge));
    return dt_dis_id_key(bridge->launcher) == dt_dis_id_key(asked->launcher) ? DT_OK : DT_INVALID;
}

typedef struct reaching {
    dt_point from;
    uint64_t key; /* 0 for any */
    double nearest_m;
    dt_bridge *found;
} reaching;

static bool reach_for(void *context, const dt_bridge *bridge)
{
    reaching *r = context;
    for (int end = 0; end < 2; end++) {
        double away_m = dt_point_distance(bridge->ends[end], r->from);
        if (bridge->type == DT_BRIDGE_SPAN && (r->key == 0 || r->key == bridge->key) &&
            away_m <= r->nearest_m) {
            r->nearest_m = away_m;
            *r->found = *bridge;
        }
    }
    return true;
}

/* A removal whose outcome was unknown may have been made, and then there is nothing to find. */
static dt_status recover(dt_request_note *note, dt_dtr *dtr, dt_bridge *bridge, dt_error *error)
{
    dt_point at = {note->attach.from.x, note->attach.from.y};
    DT_TRY(dt_bridges_near(dtr->ground, dt_rect_around(at, REACH_M), reach_for,
                           &(reaching){at, note->attach.bridge, REACH_M, bridge}));
    if (bridge->sections > 0)
        return dt_bridge_remove(dtr->terrain, bridge, &note->write, error);
    if (note->write.request_id != 0)
        return DT_OK;
    return dt_fail(error, DT_INVALID, "no span ends within %g m of %.1f, %.1f", REACH_M, at.x,
                   at.y);
}

static dt_status work(dt_request_note *note, dt_dtr *dtr, dt_error *error)
{
    dt_attach *attach = &note->attach;
    bool launching = attach->action == DT_ATTACH_LAUNCH;
    char who[DT_DIS_TEXT_BYTES], cause[NAME_BYTES];
    snprintf(cause, sizeof cause, "bridge %s by %s", launching ? "launched" : "recovered",
             dt_dis_id_format(who, attach->launcher));
    dt_bridge bridge = {0};
    dt_error why = {""};
    note->write.cause = cause;
    dt_status status = (launching ? launch : recover)(note, dtr, &bridge, &why);
    note->write.cause = NULL;
    if (status == DT_GONE || status == DT_TIMEOUT)
        return dt_fail(error, status, "%s", why.message);

    attach->outcome = status == DT_OK ? DT_ATTACH_DONE : DT_ATTACH_REFUSED;
    dt_text_copy(attach->reason, sizeof attach->reason, status == DT_OK ? "" : why.message);
    if (status == DT_OK && bridge.sections > 0)
        dt_attach_describe(attach, &bridge);
    dt_dtr_count(dtr,
                 status != DT_OK ? "requests refused"
                 : launching     ? "bridges launched"
                                 : "bridges recovered",
                 1);
    return DT_OK;
}

void dt_attach_describe(dt_attach *attach, const dt_bridge *bridge)
{
    attach->bridge = bridge->key;
    attach->from = (dt_vector){bridge->ends[0].x, bridge->ends[0].y, bridge->bank_z[0]};
    attach->to = (dt_vector){bridge->ends[1].x, bridge->ends[1].y, bridge->bank_z[1]};
}

/* ---- Whose work it is ---- */

static char *role_of(char name[NAME_BYTES], const dt_request_note *note)
{
    char id[DT_DIS_TEXT_BYTES];
    snprintf(name, NAME_BYTES, "launcher %s", dt_dis_id_format(id, note->attach.launcher));
    return name;
}

static dt_status advance(dt_request_note *note, dt_dtr *dtr, dt_error *error)
{
    char role[NAME_BYTES];
    bool held;
    DT_TRY(dt_terrain_role_claim(dtr->terrain, role_of(role, note), &held, error));
    if (!held)
        return DT_OK;
    if (note->attach.outcome == DT_ATTACH_ASKED)
        DT_TRY(work(note, dtr, error));
    DT_TRY(dt_attach_send(dtr->entities, &note->attach, error));
    note->answer_owed = false;
    return DT_OK;
}

/* One that fails holds up no other. */
dt_status dt_requests_settle(dt_requests *requests, dt_dtr *dtr, dt_error *error)
{
    dt_status status = DT_OK;
    for (size_t i = requests->count; i-- > 0 && status != DT_GONE && status != DT_TIMEOUT;) {
        dt_request_note *note = &requests->notes[i];
        dt_status outcome = note->answer_owed ? advance(note, dtr, error) : DT_OK;
        status = outcome == DT_OK ? status : outcome;
        if (dtr->seconds < note->until_s)
            continue;
        char role[NAME_BYTES];
        dt_terrain_role_release(dtr->terrain, role_of(role, note), NULL);
        *note = requests->notes[--requests->count];
    }
    return status;
}
