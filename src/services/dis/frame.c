#include "services/dis/frame.h"

#include "util/file.h"
#include "util/words.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

dt_located dt_frame_locate(const dt_frame *frame, dt_vector geocentric)
{
    if (frame->shape == DT_SHAPE_PLANE) {
        const dt_flat_earth *plane = &frame->plane;
        return (dt_located){dt_resolve(&plane->from_dis, dt_difference(geocentric, plane->origin)),
                            plane->from_dis};
    }
    dt_geodetic at = dt_geodetic_of(geocentric);
    dt_turn convergence = {1, 0};
    dt_point point;
    if (frame->shape == DT_SHAPE_GLOBE) {
        dt_lat_lon place = dt_geodetic_place(&at);
        point = (dt_point){place.lon, place.lat};
    } else {
        dt_turn east = dt_turn_add(at.lon, frame->from_meridian);
        point = dt_projection_forward_turns(&frame->projection, at.lat, east, &convergence);
    }
    return (dt_located){{point.x, point.y, at.height_m - frame->geoid_offset_m},
                        dt_level_axes(&at, convergence)};
}

dt_vector dt_frame_position_from_dis(const dt_frame *frame, dt_vector geocentric)
{
    return dt_frame_locate(frame, geocentric).position;
}

dt_axes dt_frame_axes(const dt_frame *frame, dt_vector geocentric)
{
    return dt_frame_locate(frame, geocentric).axes;
}

dt_vector dt_frame_position_to_dis(const dt_frame *frame, dt_vector position)
{
    if (frame->shape == DT_SHAPE_PLANE)
        return dt_sum(frame->plane.origin, dt_resolve(&frame->plane.to_dis, position));
    dt_lat_lon place = {position.y, position.x};
    if (frame->shape == DT_SHAPE_GRID)
        place = dt_projection_inverse(&frame->projection, (dt_point){position.x, position.y});
    dt_geodetic at = dt_geodetic_at(place, position.z + frame->geoid_offset_m);
    return dt_geocentric_of(&at);
}

dt_motion dt_frame_motion_of_body(const dt_frame *frame, const dt_body *body)
{
    dt_located at = dt_frame_locate(frame, body->position);
    dt_axes euler = dt_euler_axes(&at.axes, frame->z_up);
    dt_axes own = dt_resolve_axes(&euler, dt_rotation_axes(body->attitude));
    return (dt_motion){.position = at.position,
                       .velocity = dt_resolve(&at.axes, body->velocity),
                       .acceleration = dt_resolve(&at.axes, body->acceleration),
                       .angles = dt_frame_swap_heading(frame, dt_angles_of_axes(&own)),
                       .angular_velocity = dt_frame_swap_body_axes(frame, body->spin)};
}

dt_motion dt_frame_motion_from_dis(const dt_frame *frame, const dt_motion *geocentric)
{
    const dt_body body = dt_body_of(geocentric);
    return dt_frame_motion_of_body(frame, &body);
}

dt_motion dt_frame_motion_to_dis(const dt_frame *frame, const dt_motion *motion)
{
    dt_vector position = dt_frame_position_to_dis(frame, motion->position);
    dt_axes axes = dt_frame_axes(frame, position), euler = dt_euler_axes(&axes, frame->z_up);
    dt_axes own =
        dt_rotation_axes(dt_rotation_of_angles(dt_frame_swap_heading(frame, motion->angles)));
    own =
        (dt_axes){dt_compose(&euler, own.x), dt_compose(&euler, own.y), dt_compose(&euler, own.z)};
    return (dt_motion){.position = position,
                       .velocity = dt_compose(&axes, motion->velocity),
                       .acceleration = dt_compose(&axes, motion->acceleration),
                       .angles = dt_angles_of_axes(&own),
                       .angular_velocity =
                           dt_frame_swap_body_axes(frame, motion->angular_velocity)};
}

dt_placement dt_placement_default(dt_rect extent)
{
    bool far = hypot(extent.x0, extent.y0) > 100e3;
    return dt_placement_origin((dt_lat_lon){0, 0},
                               far ? (dt_point){extent.x0, extent.y0} : (dt_point){0, 0});
}

static void become_grid(dt_frame *frame, dt_placement placement)
{
    frame->shape = DT_SHAPE_GRID;
    frame->projection = dt_projection_of(&placement);
    frame->from_meridian = dt_turn_of(-placement.origin.lon * DT_DEGREE);
    frame->geoid_offset_m = placement.geoid_offset_m;
}

/* `frame` is the terrain's so far. */
static dt_status become_plane(dt_frame *frame, dt_vector middle, const char *folder,
                              dt_error *error)
{
    dt_axes axes = dt_frame_axes(frame, frame->centre);
    frame->shape = DT_SHAPE_PLANE;
    frame->plane =
        (dt_flat_earth){.origin = dt_difference(frame->centre, dt_compose(&axes, middle)),
                        .from_dis = axes,
                        .to_dis = dt_axes_transposed(&axes)};
    if (!folder)
        return DT_OK;

    char name[32], path[DT_PATH_BYTES];
    snprintf(name, sizeof name, "CC.%s.cfg", dt_frame_names[frame->spec.kind]);
    DT_TRY(dt_path_join(path, folder, name, error));
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return DT_OK;
    DT_TRY(dt_flat_earth_read(path, &frame->plane, error));
    frame->z_up = dt_dot(frame->plane.from_dis.z, frame->plane.origin) >= 0;
    return DT_OK;
}

static dt_status build(dt_frame *frame, const char *folder, dt_error *error)
{
    dt_frame_spec *spec = &frame->spec;
    if (!dt_placement_is_set(&spec->placement)) {
        double geoid_offset_m = spec->placement.geoid_offset_m;
        spec->placement = dt_placement_default(spec->extent);
        spec->placement.geoid_offset_m = geoid_offset_m;
    }
    become_grid(frame, spec->placement);
    dt_vector middle = {(spec->extent.x0 + spec->extent.x1) / 2,
                        (spec->extent.y0 + spec->extent.y1) / 2, 0};
    frame->centre = dt_frame_position_to_dis(frame, middle);
    if (!isfinite(dt_length(frame->centre)))
        return dt_fail(error, DT_INVALID, "the terrain's extent or placement is not finite");
    if (spec->utm_zone == 0) {
        dt_geodetic centre = dt_geodetic_of(frame->centre);
        dt_lat_lon place = dt_geodetic_place(&centre);
        spec->utm_zone = dt_utm_zone(place.lon) * (place.lat < -1e-9 ? -1 : 1);
    }

    const dt_axes same = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    switch (spec->kind) {
    case DT_FRAME_TERRAIN:
        return DT_OK;
    case DT_FRAME_GEOCENTRIC:
        frame->shape = DT_SHAPE_PLANE;
        frame->plane = (dt_flat_earth){.from_dis = same, .to_dis = same};
        frame->z_up = false;
        return DT_OK;
    case DT_FRAME_GEODETIC:
        frame->shape = DT_SHAPE_GLOBE;
        frame->geoid_offset_m = 0;
        return DT_OK;
    case DT_FRAME_UTM:
        become_grid(frame, dt_placement_utm(abs(spec->utm_zone), spec->utm_zone < 0));
        return DT_OK;
    case DT_FRAME_FLAT_EARTH:
    case DT_FRAME_PERFORMER:
    case DT_FRAME_ESIG:
        return become_plane(frame, middle, folder, error);
    }
    return dt_fail(error, DT_INVALID, "there is no frame of kind %d", (int)spec->kind);
}

dt_status dt_frame_open(const dt_frame_spec *spec, dt_frame **frame, dt_error *error)
{
    if (spec->utm_zone < -60 || spec->utm_zone > 60)
        return dt_fail(error, DT_INVALID, "there is no UTM zone %d; they run from 1 to 60",
                       spec->utm_zone);
    dt_frame built = {.spec = *spec, .z_up = true};
    built.spec.folder = NULL;
    DT_TRY(build(&built, spec->folder, error));
    *frame = malloc(sizeof built);
    if (!*frame)
        return dt_fail_memory(error);
    **frame = built;
    return DT_OK;
}

void dt_frame_close(dt_frame *frame)
{
    free(frame);
}

const dt_frame_spec *dt_frame_describe(const dt_frame *frame)
{
    return &frame->spec;
}
