#include "dtr/traffic/trail.h"

#include "dtr/common/records.h"

#define EASING_M 4.0        /* of travel, in which a correction shrinks to 1/e */
#define LONGEST_WAIT_M 50.0 /* for a vehicle that a PDU has put back */
#define TRACK_ARM_M 1.5     /* about how far a track lies from the middle */
#define ON_TRAIL_M 2.0      /* how far two sites may disagree on a path */
#define LONGEST_GAP_S 5     /* that a restarted DTR fills with a straight line */
#define FORMAT 1

static void add_stop(dt_trail *trail, dt_pose pose, bool driven)
{
    if (trail->count == DT_TRAIL_STOPS) {
        const size_t dropped = DT_TRAIL_STOPS / 4;
        trail->count -= dropped;
        memmove(trail->stops, trail->stops + dropped, trail->count * sizeof *trail->stops);
        trail->laid = trail->laid > dropped ? trail->laid - dropped : 0;
        trail->inherited = false;
    }
    trail->stops[trail->count++] = (dt_trail_stop){pose, driven};
}

/* Each PDU moves the dead-reckoned vehicle a little, sideways or back, where no vehicle drove. So
 * the path only ever goes ahead, drifting over as it does, and waits for a vehicle that is behind.
 */
static dt_pose ease(dt_pose eased, const dt_mover *mover)
{
    dt_point lag = dt_point_less(mover->to.at, eased.at), velocity = mover->velocity;
    double speed = dt_point_length(velocity);
    if (dt_point_length(lag) > LONGEST_WAIT_M)
        return mover->to;
    if (speed < 0.1) {
        /* It stands, pivots, or does not tell its speed. */
        dt_point way = dt_point_less(mover->to.at, mover->from.at);
        bool put_back = dt_point_dot(lag, mover->old_velocity) < 0;
        bool follows = !put_back && dt_point_length(way) > 0.001;
        return (dt_pose){follows ? mover->to.at : eased.at, mover->to.heading_rad};
    }
    double ahead_s = dt_point_share(lag, velocity, INFINITY);
    if (ahead_s == 0)
        return eased;
    dt_point aside = dt_point_plus(lag, -ahead_s, velocity);
    return (dt_pose){dt_point_plus(mover->to.at, -exp(-ahead_s * speed / EASING_M), aside),
                     mover->to.heading_rad};
}

void dt_trail_extend(dt_trail *trail, const dt_mover *mover, double least_m)
{
    if (trail->count == 0)
        trail->before = mover->from;
    if (mover->arrived || trail->count == 0) {
        add_stop(trail, mover->from, false);
        trail->head = mover->from;
    }
    trail->head = ease(trail->head, mover);
    if (dt_pose_travel(trail->stops[trail->count - 1].pose, trail->head, TRACK_ARM_M) >= least_m)
        add_stop(trail, trail->head, true);
}

static void put_pose(dt_buffer *out, dt_pose pose)
{
    dt_put_f64(out, pose.at.x);
    dt_put_f64(out, pose.at.y);
    dt_put_f64(out, pose.heading_rad);
}

static dt_pose get_pose(dt_reader *in)
{
    dt_pose pose;
    pose.at.x = dt_get_f64(in);
    pose.at.y = dt_get_f64(in);
    pose.heading_rad = dt_get_f64(in);
    in->failed |= !isfinite(pose.at.x + pose.at.y) || !(fabs(pose.heading_rad) <= 2 * DT_PI);
    return pose;
}

dtdb_record dt_trail_bookmark(const dt_trail *trail, uint32_t kind, dt_dis_id id)
{
    dt_pose pose = trail->stops[trail->laid].pose;
    dtdb_record record = {kind, dt_dis_id_key(id),
                          .box = {pose.at.x, pose.at.y, pose.at.x, pose.at.y}};
    dt_buffer out = dt_record_writer(&record, FORMAT);
    put_pose(&out, pose);
    put_pose(&out, trail->before);
    record.size = (uint32_t)out.size;
    return record;
}

/* How far a pose is from the stretch that starts at a stop. Turns count, for a pivot. */
static double miss_of(const dt_trail *trail, size_t stop, dt_pose pose)
{
    dt_pose from = trail->stops[stop].pose;
    bool goes_on = stop + 1 < trail->count && trail->stops[stop + 1].driven;
    dt_pose to = goes_on ? trail->stops[stop + 1].pose : from;
    double share =
        dt_point_share(dt_point_less(pose.at, from.at), dt_point_less(to.at, from.at), 1);
    return dt_pose_travel(dt_pose_between(from, to, share), pose, TRACK_ARM_M);
}

static bool lies_just_behind(const dt_trail *trail, const dt_mover *mover, dt_point place)
{
    dt_point way = dt_point_less(trail->stops[0].pose.at, place);
    double gap_s = dt_point_share(way, mover->velocity, LONGEST_GAP_S);
    return dt_point_length(dt_point_plus(way, -gap_s, mover->velocity)) <=
           ON_TRAIL_M + 0.2 * gap_s * dt_point_length(mover->velocity);
}

void dt_trail_resume(dt_trail *trail, const dt_mover *mover, const dtdb_record *bookmark)
{
    dt_reader in = dt_record_reader(bookmark, FORMAT);
    dt_pose mark = get_pose(&in);
    dt_pose before = get_pose(&in);
    if (in.failed)
        return;

    /* The latest time that the vehicle passed it. */
    size_t found = trail->count;
    double least_m = ON_TRAIL_M;
    for (size_t stop = trail->count; stop-- > 0;) {
        double miss_m = miss_of(trail, stop, mark);
        if (miss_m < least_m) {
            found = stop;
            least_m = miss_m;
        } else if (found < trail->count) {
            break;
        }
    }
    if (found == trail->count) {
        if (!trail->inherited || !lies_just_behind(trail, mover, mark.at))
            return;
        found = 0;
    }
    /* The two paths may lie side by side, and a short first stroke would then go sideways. */
    while (found + 2 < trail->count && trail->stops[found + 1].driven &&
           trail->stops[found + 2].driven &&
           dt_pose_travel(mark, trail->stops[found + 1].pose, TRACK_ARM_M) < ON_TRAIL_M)
        found++;
    trail->laid = found;
    trail->stops[found].pose = mark;
    trail->before = before;
}

void dt_trail_catch_up(const dtdb *ground, uint32_t kind, const dt_mover *mover)
{
    dtdb_record bookmark;
    if (dtdb_record_get(ground, kind, dt_dis_id_key(mover->id), &bookmark) == DT_OK)
        dt_trail_resume(mover->trail, mover, &bookmark);
}

bool dt_trail_unmark(const dtdb *ground, uint32_t kind, const dt_mover *mover, dtdb_record *removal)
{
    bool found = dtdb_record_get(ground, kind, dt_dis_id_key(mover->id), removal) == DT_OK;
    removal->deleted = true;
    return found;
}
