/* Telling clients what changed. Once a client's ring is full, its changes pile up as one area for
 * each layer, and go out when it has caught up. */
#include "services/ground/internal.h"

#include <dt/terrain.h>

#include "util/rect.h"

#include <stdlib.h>

static bool post(dt_session *session, dt_hey_you_news news)
{
    return dt_session_post(session, DT_NEWS_HEY_YOU, &news, sizeof news);
}

/* Also the place of the records' area in `owed`. */
static uint32_t layer_count(const dt_ground *ground)
{
    return dtdb_describe(ground->db)->layer_count;
}

dt_status dt_hey_yous_subscribe(dt_ground *ground, dt_session *session, bool on, dt_error *error)
{
    dt_listener *listener = dt_session_data(session);
    if (on && !listener->owed) {
        listener->owed = malloc((layer_count(ground) + 1) * sizeof *listener->owed);
        if (!listener->owed)
            return dt_fail_memory(error);
        for (uint32_t i = 0; i <= layer_count(ground); i++)
            listener->owed[i] = DT_NO_RECT;
    }
    listener->subscribed = on;
    return DT_OK;
}

static void tell_all(dt_ground *ground, dt_hey_you_news news, const void *author)
{
    for (dt_session *s = NULL; (s = dt_service_next_session(ground->service, s));) {
        dt_listener *listener = dt_session_data(s);
        news.own = s == author;
        if (!listener->subscribed || (!listener->behind && post(s, news)))
            continue;
        dt_rect *owed =
            &listener->owed[news.kind == DT_HEY_LAYER ? news.layer : layer_count(ground)];
        *owed = dt_rect_union(*owed, news.area);
        listener->behind = true;
    }
}

void dt_hey_yous_changed(void *ground, const dt_change *change, void *author)
{
    dt_hey_you_news news = {.kind = change->record_kind ? DT_HEY_RECORD : DT_HEY_LAYER,
                            .layer = change->layer,
                            .record_kind = change->record_kind,
                            .record_key = change->record_key,
                            .area = change->area};
    tell_all(ground, news, author);
}

static dt_hey_you_news news_of_area(const dt_ground *ground, uint32_t place, dt_rect area)
{
    return place < layer_count(ground)
               ? (dt_hey_you_news){.kind = DT_HEY_LAYER, .layer = place, .area = area}
               : (dt_hey_you_news){.kind = DT_HEY_RECORD, .area = area};
}

void dt_hey_yous_replaced(void *context)
{
    dt_ground *ground = context;
    for (uint32_t place = 0; place <= layer_count(ground); place++)
        tell_all(ground, news_of_area(ground, place, dtdb_describe(ground->db)->extent), NULL);
}

void dt_hey_yous_role(dt_session *session)
{
    dt_listener *listener = dt_session_data(session);
    listener->owes_role = !post(session, (dt_hey_you_news){.kind = DT_HEY_ROLE});
}

void dt_hey_yous_caught_up(void *context, dt_session *session)
{
    dt_ground *ground = context;
    dt_listener *listener = dt_session_data(session);
    if (listener->owes_role)
        dt_hey_yous_role(session);
    for (uint32_t place = 0; listener->behind && place <= layer_count(ground); place++) {
        dt_rect *owed = &listener->owed[place];
        if (!dt_rect_is_empty(*owed) && !post(session, news_of_area(ground, place, *owed)))
            return;
        *owed = DT_NO_RECT;
    }
    listener->behind = false;
}
