/* Driving a vehicle of `simHost --remote`. */
#include "tools.h"

#include "util/text.h"
#include "util/words.h"

#include <dt/remote.h>

#define MAX_LISTED 256
#define MAX_BLADE_M 2

dt_status tool_drivable(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    (void)request;
    DT_TRY(logons_need(&v->logons, ENTITY, error));
    const dt_exercise *own = dt_entities_exercise(v->logons.entities);
    const dt_entity_filter filter = {.kinds = 1 << DT_KIND_PLATFORM, .id = {own->site}};
    DT_TRY(dt_entities_query(v->logons.entities, &filter, error));
    dt_json_begin_array(answer, "ids");
    size_t listed = 0;
    for (dt_entity one; dt_entities_query_read(v->logons.entities, &one, NULL) == DT_OK;) {
        char id[DT_DIS_TEXT_BYTES];
        if (dt_remote_can_drive(&one) && listed++ < MAX_LISTED)
            dt_json_put_text(answer, NULL, dt_dis_id_format(id, one.id));
    }
    dt_json_end_array(answer);
    return DT_OK;
}

/* Gives its place among the choices, which end with NULL. One that is left out is the first. */
static dt_status member_choice(const dt_json *request, const char *name, const char *const *choices,
                               int *choice, dt_error *error)
{
    const char *text = dt_json_text(dt_json_member(request, name), choices[0]);
    for (*choice = 0; choices[*choice]; ++*choice)
        if (dt_name_equal(text, choices[*choice]))
            return DT_OK;
    return dt_fail(error, DT_INVALID, "there is no such %s", name);
}

dt_status tool_drive(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    static const char *const orders[] = {"none", "launch", "recover", NULL};
    (void)answer;
    dt_remote remote = {0};
    dt_vehicle_controls *controls = &remote.controls;
    int range, order;
    DT_TRY(logons_need(&v->logons, ENTITY, error));
    DT_TRY(
        dt_dis_id_parse(dt_json_text(dt_json_member(request, "id"), ""), &remote.vehicle, error));
    DT_TRY(member_number(request, "throttle", 0, 1, &controls->throttle, error));
    DT_TRY(member_number(request, "brake", 0, 1, &controls->brake, error));
    DT_TRY(member_number(request, "steer", -1, 1, &controls->steer, error));
    DT_TRY(member_choice(request, "range", dt_range_names, &range, error));
    DT_TRY(member_choice(request, "order", orders, &order, error));
    controls->range = (dt_range)range;
    remote.order = (dt_order)order;
    controls->blade_down = controls->auto_depth = dt_json_member(request, "blade");
    if (controls->blade_down)
        DT_TRY(member_number(request, "blade", -MAX_BLADE_M, MAX_BLADE_M, &controls->blade_depth_m,
                             error));
    return dt_remote_send(v->logons.entities, &remote, error);
}
