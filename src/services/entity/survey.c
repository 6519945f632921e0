#include "services/entity/survey.h"

#include "util/rect.h"

#define SAME_PLACE_M 20e3

dt_status dt_survey_open(dt_survey *survey, dt_rect extent, dt_placement placement, dt_error *error)
{
    DT_TRY(dt_frame_open(&(dt_frame_spec){.extent = extent, .placement = placement}, &survey->frame,
                         error));
    survey->axes = dt_frame_axes(survey->frame, survey->frame->centre);
    survey->half = (dt_point){(extent.x1 - extent.x0) / 2, (extent.y1 - extent.y0) / 2};
    /* Scale and height put the plane out in proportion to the distance, and curvature to its
     * square.
     */
    double reach_m = hypot(survey->half.x, survey->half.y);
    survey->doubt_m = reach_m * (0.03 + 4 * reach_m / DT_WGS84_A);
    return DT_OK;
}

void dt_survey_close(dt_survey *survey)
{
    dt_frame_close(survey->frame);
    survey->frame = NULL;
}

/* This runs for every PDU, so only those near the edge are projected. */
static bool is_on_terrain(const dt_survey *survey, dt_vector geocentric)
{
    dt_vector flat = dt_resolve(&survey->axes, dt_difference(geocentric, survey->frame->centre));
    double beyond_x = fabs(flat.x) - survey->half.x, beyond_y = fabs(flat.y) - survey->half.y;
    double beyond_m = beyond_x > beyond_y ? beyond_x : beyond_y;
    if (fabs(beyond_m) > survey->doubt_m)
        return beyond_m < 0 && flat.z > -DT_WGS84_A;
    dt_vector exact = dt_frame_position_from_dis(survey->frame, geocentric);
    return dt_rect_holds(survey->frame->spec.extent, (dt_point){exact.x, exact.y});
}

void dt_survey_note(dt_survey *survey, dt_vector geocentric, dt_dis_id id)
{
    if (!survey->frame || is_on_terrain(survey, geocentric))
        return;
    survey->off_terrain++;
    for (size_t i = 0; i < survey->place_count; i++) {
        dt_vector apart = dt_difference(geocentric, survey->places[i].position);
        if (dt_dot(apart, apart) < SAME_PLACE_M * SAME_PLACE_M) {
            survey->places[i].pdus++;
            return;
        }
    }
    /* When all are taken the last is reused, so that new traffic still shows. */
    survey->place_count += survey->place_count < DT_SURVEY_PLACES;
    survey->places[survey->place_count - 1] = (struct dt_survey_place){geocentric, id, 1};
}

void dt_survey_report(const dt_survey *survey, dt_json_writer *json)
{
    dt_json_begin_array(json, "off_terrain_places");
    for (size_t i = 0; i < survey->place_count; i++) {
        const struct dt_survey_place *place = &survey->places[i];
        dt_geodetic at = dt_geodetic_of(place->position);
        dt_lat_lon lat_lon = dt_geodetic_place(&at);
        dt_vector on_grid = dt_frame_position_from_dis(survey->frame, place->position);
        dt_vector up = dt_level_axes(&at, (dt_turn){1, 0}).z;
        double arc = atan2(dt_length(dt_cross(up, survey->axes.z)), dt_dot(up, survey->axes.z));
        char id[DT_DIS_TEXT_BYTES];
        dt_json_begin_object(json, NULL);
        dt_json_put_count(json, "pdus", place->pdus);
        dt_json_put_text(json, "id", dt_dis_id_format(id, place->id));
        dt_json_put_real(json, "lat", lat_lon.lat);
        dt_json_put_real(json, "lon", lat_lon.lon);
        dt_json_put_real(json, "x", on_grid.x);
        dt_json_put_real(json, "y", on_grid.y);
        dt_json_put_real(json, "distance_m", round(arc * 6371e3));
        dt_json_end_object(json);
    }
    dt_json_end_array(json);
}
