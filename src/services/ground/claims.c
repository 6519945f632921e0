/* Roles among one site's clients. The replica says whether the site holds a role; the client that
 * claimed it first then does. */
#include "services/ground/internal.h"

#include "util/text.h"

static dt_claim *first_claim(const dt_ground *ground, const char *role, const dt_session *session)
{
    for (size_t i = 0; i < ground->claim_count; i++)
        if ((!role || strcmp(ground->claims[i].role, role) == 0) &&
            (!session || ground->claims[i].session == session))
            return &ground->claims[i];
    return NULL;
}

void dt_claims_role_changed(void *ground, const char *role, bool held)
{
    dt_claim *first = first_claim(ground, role, NULL);
    if (first) {
        first->held = held;
        dt_hey_yous_role(first->session);
    }
}

dt_status dt_claims_add(dt_ground *ground, dt_session *session, const char *role, bool *held,
                        dt_error *error)
{
    dt_claim *claim = first_claim(ground, role, session);
    if (!claim) {
        dt_claim *grown = dt_array_grow(ground->claims, &ground->claim_capacity,
                                        ground->claim_count + 1, sizeof *grown);
        if (!grown)
            return dt_fail_memory(error);
        ground->claims = grown;
        claim = &grown[ground->claim_count++];
        *claim = (dt_claim){.session = session};
        dt_text_copy(claim->role, sizeof claim->role, role);
        dt_status status =
            dt_replica_want_role(ground->replica, dt_moment_now(), role, true, error);
        ground->claim_count -= status != DT_OK;
        DT_TRY(status);
    }
    *held = claim->held;
    return DT_OK;
}

bool dt_claims_holds(const dt_ground *ground, const dt_session *session, const char *role)
{
    const dt_claim *claim = first_claim(ground, role, session);
    return claim && claim->held;
}

void dt_claims_release(dt_ground *ground, dt_session *session, const char *role)
{
    for (dt_claim *claim; (claim = first_claim(ground, role, session));) {
        dt_claim released = *claim;
        const dt_claim *end = ground->claims + --ground->claim_count;
        memmove(claim, claim + 1, (size_t)(end - claim) * sizeof *claim);
        if (!first_claim(ground, released.role, NULL))
            dt_replica_want_role(ground->replica, dt_moment_now(), released.role, false, NULL);
        else if (released.held)
            dt_claims_role_changed(ground, released.role, true);
    }
}
