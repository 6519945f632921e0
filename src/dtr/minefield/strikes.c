#include "dtr/minefield/strikes.h"

#include "util/bytes.h"

#include <dt/history.h>

#include <inttypes.h>
#include <stdlib.h>

#define PATIENCE_S 10 /* for a takeover; a few times as long as a dead site's roles last */
#define LINGER_S 3    /* the mine's role is kept so long, for its removal to reach every site */
#define ROLE_BYTES 32

typedef struct dt_strike {
    dt_mine mine;
    dt_detonation detonation;
    dt_write removal; /* kept, so that a removal whose outcome is unknown can be tried again */
    double until_s;
    bool ours, claimed, over;
} strike;

bool dt_strikes_note(dt_strikes *strikes, const dt_mine *mine, const dt_mover *victim,
                     dt_point under, double now_s)
{
    for (size_t i = 0; i < strikes->count; i++)
        if (strikes->list[i].mine.key == mine->key && !strikes->list[i].over)
            return true;
    strike *grown =
        dt_array_grow(strikes->list, &strikes->capacity, strikes->count + 1, sizeof *grown);
    if (!grown)
        return false;
    strikes->list = grown;

    /* The victim's simulator judges the damage on its own terrain, so the height is the victim's.
     * A ground impact digs its crater whatever the height. */
    const dt_detonation detonation = {.target = victim->id,
                                      .descriptor = {.type = mine->munition, .quantity = 1},
                                      .result = DT_RESULT_GROUND_IMPACT,
                                      .position = {mine->at.x, mine->at.y, victim->z},
                                      .on_target = {under.y, under.x, 0}};
    grown[strikes->count++] = (strike){*mine, detonation, .until_s = now_s + PATIENCE_S};
    return true;
}

static char *role_of(char name[ROLE_BYTES], const strike *s)
{
    snprintf(name, ROLE_BYTES, "mine %016" PRIx64, s->mine.key);
    return name;
}

static void end(strike *s, double now_s)
{
    s->over = true;
    s->until_s = s->claimed ? now_s + LINGER_S : now_s;
}

/* A PDU whose fate is unknown is not sent again. */
static dt_status set_off(strike *s, dt_dtr *dtr, dt_error *error)
{
    char type[DT_DIS_TEXT_BYTES], what[2 * DT_CAUSE_BYTES], cause[DT_CAUSE_BYTES];
    snprintf(what, sizeof what, "mine (%s) struck", dt_dis_type_format(type, s->mine.munition));
    s->removal.cause = dt_cause_format(cause, what, s->detonation.target);
    dt_status status = dt_mines_remove(dtr->terrain, &s->mine, 1, &s->removal, error);
    s->removal.cause = NULL;
    DT_TRY(status);
    end(s, dtr->seconds);
    return dt_entities_write_detonation(dtr->entities, &s->detonation, error);
}

static dt_status advance(strike *s, dt_dtr *dtr, const dt_watch *watch, dt_error *error)
{
    if (s->removal.request_id != 0)
        return set_off(s, dtr, error);
    dt_mine now;
    dt_status status = dt_mine_get(dtr->ground, s->mine.key, &now);
    if (status == DT_NOT_FOUND ||
        (status == DT_OK && (now.at.x != s->mine.at.x || now.at.y != s->mine.at.y))) {
        end(s, dtr->seconds);
        return DT_OK;
    }
    DT_TRY(status);
    s->ours |= dt_watch_acts_for(watch, s->detonation.target);
    if (!s->ours)
        return DT_OK;

    char role[ROLE_BYTES];
    bool held;
    DT_TRY(dt_terrain_role_claim(dtr->terrain, role_of(role, s), &held, error));
    s->claimed = true;
    return held ? set_off(s, dtr, error) : DT_OK;
}

/* One that fails holds up no other. */
dt_status dt_strikes_settle(dt_strikes *strikes, dt_dtr *dtr, const dt_watch *watch,
                            dt_error *error)
{
    dt_status status = DT_OK;
    uint64_t sent = 0;
    for (size_t i = strikes->count; i-- > 0 && status != DT_GONE && status != DT_TIMEOUT;) {
        strike *s = &strikes->list[i];
        if (!s->over) {
            dt_status outcome = advance(s, dtr, watch, error);
            status = outcome == DT_OK ? status : outcome;
            sent += outcome == DT_OK && s->removal.request_id != 0;
        }
        if (dtr->seconds < s->until_s)
            continue;
        char role[ROLE_BYTES];
        if (s->claimed)
            dt_terrain_role_release(dtr->terrain, role_of(role, s), NULL);
        *s = strikes->list[--strikes->count];
    }
    if (sent > 0)
        dt_dtr_count(dtr, "mines set off", sent);
    return status;
}

void dt_strikes_free(dt_strikes *strikes)
{
    free(strikes->list);
    *strikes = (dt_strikes){0};
}
