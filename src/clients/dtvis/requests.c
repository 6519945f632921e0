#include "tools.h"

#include "say.h"

#include "util/rect.h"

#include <stdlib.h>

#define FAR_M 1e9
#define LATE_S 1e11

dt_status member_number(const dt_json *request, const char *name, double least, double most,
                        double *number, dt_error *error)
{
    *number = dt_json_number(dt_json_member(request, name), NAN);
    if (*number >= least && *number <= most)
        return DT_OK;
    return dt_fail(error, DT_INVALID, "%s must be a number from %g to %g", name, least, most);
}

dt_status member_numbers(const dt_json *request, const char *name, double *numbers, size_t count,
                         dt_error *error)
{
    const dt_json *item = dt_json_first(dt_json_member(request, name));
    for (size_t i = 0; i < count; i++, item = item->next) {
        numbers[i] = dt_json_number(item, NAN);
        if (!item || !(fabs(numbers[i]) <= FAR_M))
            return dt_fail(error, DT_INVALID, "%s must be a list of %zu numbers", name, count);
    }
    return DT_OK;
}

dt_status member_place(const viewer *v, const dt_json *request, const char *name, dt_point *place,
                       dt_error *error)
{
    double at[2];
    DT_TRY(member_numbers(request, name, at, 2, error));
    *place = (dt_point){at[0], at[1]};
    if (dt_rect_holds(v->scene.extent, *place))
        return DT_OK;
    return dt_fail(error, DT_INVALID, "%.10g, %.10g is outside the terrain", at[0], at[1]);
}

/* ---- What the page is to be shown ---- */

/* Takes the next item of a list. */
static dt_status take_whole(const dt_json **item, uint32_t *whole, dt_error *error)
{
    double number = dt_json_number(*item, NAN);
    if (!*item || !(number >= 0 && number <= UINT32_MAX) || number != floor(number))
        return dt_fail(error, DT_DAMAGED, "a list of patches is cut short, or not whole numbers");
    *whole = (uint32_t)number;
    *item = (*item)->next;
    return DT_OK;
}

static dt_status serve_want(viewer *v, const dt_json *request, dt_error *error)
{
    for (const dt_json *item = dt_json_first(dt_json_member(request, "patches")); item;) {
        uint32_t n[5];
        for (size_t i = 0; i < DT_COUNT(n); i++)
            DT_TRY(take_whole(&item, &n[i], error));
        DT_TRY(patches_want(&v->patches, &v->scene, n[0], (patch_place){n[1], n[2], n[3], n[4]},
                            error));
    }
    return DT_OK;
}

static dt_status serve_drop(viewer *v, const dt_json *request, dt_error *error)
{
    dt_buffer ids = {0};
    dt_status status = DT_OK;
    for (const dt_json *item = dt_json_first(dt_json_member(request, "ids"));
         item && status == DT_OK;) {
        uint32_t id = 0;
        status = take_whole(&item, &id, error);
        dt_put(&ids, &id, sizeof id);
    }
    if (status == DT_OK && ids.size > 0)
        patches_drop(&v->patches, (uint32_t *)ids.data, ids.size / sizeof(uint32_t));
    dt_buffer_free(&ids);
    return status;
}

static dt_status serve_look(viewer *v, const dt_json *request, dt_error *error)
{
    dt_point focus;
    DT_TRY(member_number(request, "x", -FAR_M, FAR_M, &focus.x, error));
    DT_TRY(member_number(request, "y", -FAR_M, FAR_M, &focus.y, error));
    nearby_look(&v->nearby, focus);
    return DT_OK;
}

static dt_status serve_time(viewer *v, const dt_json *request, dt_error *error)
{
    double seconds = dt_json_number(dt_json_member(request, "seconds"), NAN);
    if (!isnan(seconds))
        DT_TRY(member_number(request, "seconds", 0, LATE_S, &seconds, error));
    news_show_time(v, seconds);
    return DT_OK;
}

/* ---- Tools ---- */

static const struct {
    const char *name;
    tool *use;
    bool changes;
} tools[] = {
    {"probe", tool_probe},
    {"profile", tool_profile},
    {"sight", tool_sight},
    {"overview", tool_overview},
    {"history", tool_history},
    {"drivable", tool_drivable},
    {"drive", tool_drive, .changes = true},
    {"detonate", tool_detonate, .changes = true},
    {"shape", tool_shape, .changes = true},
    {"pour", tool_pour, .changes = true},
    {"mines", tool_mines, .changes = true},
};

static dt_status use_tool(viewer *v, const char *name, const dt_json *request,
                          dt_json_writer *answer, dt_error *error)
{
    for (size_t i = 0; i < DT_COUNT(tools); i++) {
        if (strcmp(name, tools[i].name) != 0)
            continue;
        if (tools[i].changes && v->settings->read_only)
            return dt_fail(error, DT_INVALID, "this viewer is read-only");
        if (tools[i].changes && v->review.past)
            return dt_fail(error, DT_INVALID, "the past cannot be changed; go back to Live first");
        DT_TRY(logons_need(&v->logons, TERRAIN, error));
        return tools[i].use(v, request, answer, error);
    }
    return dt_fail(error, DT_NOT_FOUND, "there is no such tool");
}

static dt_json_writer begin_answer(const dt_json *request)
{
    dt_json_writer answer = say_begin("answer");
    dt_json_put_real(&answer, "ask", dt_json_number(dt_json_member(request, "ask"), NAN));
    return answer;
}

static void serve_tool(viewer *v, const char *name, const dt_json *request)
{
    dt_json_writer answer = begin_answer(request);
    dt_error error = {""};
    dt_status status = use_tool(v, name, request, &answer, &error);
    if (status != DT_OK) {
        dt_buffer_free(&answer.text);
        answer = begin_answer(request);
        dt_json_put_text(&answer, "error", *error.message ? error.message : dt_status_text(status));
    }
    say_end(&answer, &v->outbox.bytes);
}

dt_status request_serve(viewer *v, const dt_buffer *text, dt_error *error)
{
    dt_json_document request;
    DT_TRY(dt_json_parse(&request, text->size ? (const char *)text->data : "", text->size,
                         "a message", error));
    const char *name = dt_json_text(dt_json_member(request.root, "say"), "");
    dt_status status = DT_OK;
    if (strcmp(name, "want") == 0)
        status = serve_want(v, request.root, error);
    else if (strcmp(name, "drop") == 0)
        status = serve_drop(v, request.root, error);
    else if (strcmp(name, "look") == 0)
        status = serve_look(v, request.root, error);
    else if (strcmp(name, "time") == 0)
        status = serve_time(v, request.root, error);
    else
        serve_tool(v, name, request.root);
    dt_json_free(&request);
    return status;
}
