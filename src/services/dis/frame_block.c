/* Converting a query's bodies a block at a time. Each step is a loop, with no branch, over arrays
 * of one number for each body, which a compiler turns into vector code. The few bodies that need a
 * branch are converted again by frame.c, whose bits these steps give. */
#include "services/dis/frame.h"

#define EACH_BODY(i) for (size_t i = 0; (i) < DT_BLOCK; (i)++)

/* Fewer than this are quicker one by one. */
#define FEWEST (DT_BLOCK / 4)

typedef struct vectors {
    double x[DT_BLOCK], y[DT_BLOCK], z[DT_BLOCK];
} vectors;

typedef struct block {
    vectors position, velocity, acceleration; /* geocentric, and then the frame's */
    double attitude_w[DT_BLOCK];
    vectors attitude_v;

    vectors axes[3];      /* the frame's, where the body is */
    vectors body_axes[3]; /* along the frame's Euler axes */
    vectors angles;
} block;

DT_INLINE dt_vector get(const vectors *all, size_t i)
{
    return (dt_vector){all->x[i], all->y[i], all->z[i]};
}

DT_INLINE void put(vectors *all, size_t i, dt_vector v)
{
    all->x[i] = v.x;
    all->y[i] = v.y;
    all->z[i] = v.z;
}

DT_INLINE dt_axes get_axes(const vectors all[3], size_t i)
{
    return (dt_axes){get(&all[0], i), get(&all[1], i), get(&all[2], i)};
}

DT_INLINE void put_axes(vectors all[3], size_t i, dt_axes axes)
{
    put(&all[0], i, axes.x);
    put(&all[1], i, axes.y);
    put(&all[2], i, axes.z);
}

/* The last body fills the rest of the block. */
DT_INLINE void gather(block *b, const dt_body *const *bodies, size_t count)
{
    EACH_BODY (i) {
        const dt_body *body = bodies[i < count ? i : count - 1];
        put(&b->position, i, body->position);
        put(&b->velocity, i, body->velocity);
        put(&b->acceleration, i, body->acceleration);
        put(&b->attitude_v, i, body->attitude.v);
        b->attitude_w[i] = body->attitude.w;
    }
}

DT_INLINE void locate_on_grid(const dt_frame *frame, block *b)
{
    const dt_turn from_meridian = frame->from_meridian;
    const double geoid_offset_m = frame->geoid_offset_m;
    dt_projected_block places;
    dt_turns lon;
    EACH_BODY (i) {
        dt_geodetic at = dt_geodetic_near(get(&b->position, i));
        dt_turns_put(&places.lat, i, at.lat);
        dt_turns_put(&places.east, i, dt_turn_add(at.lon, from_meridian));
        dt_turns_put(&lon, i, at.lon);
        b->position.z[i] = at.height_m - geoid_offset_m;
    }
    dt_projection_forward_block(&frame->projection, &places);
    EACH_BODY (i) {
        dt_geodetic at = {dt_turns_get(&places.lat, i), dt_turns_get(&lon, i)};
        put_axes(b->axes, i, dt_level_axes(&at, dt_turns_get(&places.convergence, i)));
        b->position.x[i] = places.x[i];
        b->position.y[i] = places.y[i];
    }
}

DT_INLINE void locate_one_by_one(const dt_frame *frame, block *b)
{
    EACH_BODY (i) {
        dt_located at = dt_frame_locate(frame, get(&b->position, i));
        put(&b->position, i, at.position);
        put_axes(b->axes, i, at.axes);
    }
}

DT_INLINE void turn(block *b, bool z_up)
{
    EACH_BODY (i) {
        dt_axes axes = get_axes(b->axes, i), euler = dt_euler_axes(&axes, z_up);
        dt_rotation attitude = {b->attitude_w[i], get(&b->attitude_v, i)};
        put(&b->velocity, i, dt_resolve(&axes, get(&b->velocity, i)));
        put(&b->acceleration, i, dt_resolve(&axes, get(&b->acceleration, i)));
        put_axes(b->body_axes, i, dt_resolve_axes(&euler, dt_rotation_axes(attitude)));
    }
}

DT_INLINE void find_angles(block *b)
{
    EACH_BODY (i) {
        dt_axes body = get_axes(b->body_axes, i);
        dt_angles angles = dt_angles_unless_plumb(&body);
        put(&b->angles, i, (dt_vector){angles.heading, angles.pitch, angles.roll});
    }
}

DT_INLINE void convert(const dt_frame *frame, const dt_body *const *bodies, size_t count,
                       dt_motion *motions)
{
    block b;
    gather(&b, bodies, count);
    if (frame->shape == DT_SHAPE_GRID)
        locate_on_grid(frame, &b);
    else
        locate_one_by_one(frame, &b);
    if (frame->z_up)
        turn(&b, true);
    else
        turn(&b, false);
    find_angles(&b);

    for (size_t i = 0; i < count; i++) {
        dt_angles angles = {b.angles.x[i], b.angles.y[i], b.angles.z[i]};
        motions[i] = (dt_motion){get(&b.position, i), get(&b.velocity, i), get(&b.acceleration, i),
                                 dt_frame_swap_heading(frame, angles),
                                 dt_frame_swap_body_axes(frame, bodies[i]->spin)};
        if (dt_globe_is_astray(bodies[i]->position) || dt_is_plumb(get(&b.body_axes[0], i)))
            motions[i] = dt_frame_motion_of_body(frame, bodies[i]);
    }
}

DT_FOR_AVX2 static void convert_with_avx2(const dt_frame *frame, const dt_body *const *bodies,
                                          size_t count, dt_motion *motions)
{
    convert(frame, bodies, count, motions);
}

void dt_frame_motions_of_bodies(const dt_frame *frame, const dt_body *const *bodies, size_t count,
                                dt_motion *motions)
{
    if (count < FEWEST)
        for (size_t i = 0; i < count; i++)
            motions[i] = dt_frame_motion_of_body(frame, bodies[i]);
    else if (dt_cpu_has_avx2())
        convert_with_avx2(frame, bodies, count, motions);
    else
        convert(frame, bodies, count, motions);
}
