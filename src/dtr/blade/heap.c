/* Where a stroke lays what it took. See stroke.h.
 *
 * A heap is a tent at the angle of repose, whose inner foot stays on the foot of the ramp. As its
 * crest rises it moves away from the blade, so the crest's height alone fixes it, and that is found
 * by bisection for the volume. Soil fills what lies between the ground and the tent. */
#include "dtr/blade/stroke.h"

#include "dtr/common/dealer.h"

#define OF_REPOSE 0.94 /* so that rounding and rough ground leave a heap at rest */
#define TAPER 0.55     /* the front crest shortens at each end, for each metre that it moves out */
#define SLIDING_SWEEP 0.45 /* the tangent past which soil slides along steel */
#define LEAST_HOLD 0.35    /* of its height that the sharpest V carries */
#define FULL 0.85          /* of the blade's height: the height of a full load */
#define OVERFULL 1.5       /* the same, for the highest load and the highest bank to spill on */
#define SPILL_POWER 5      /* of the blade's fullness: the share of a cut that runs off the ends */
#define TAIL_M 0.75F       /* of a windrow's crest, so that uneven strokes leave it even */
#define BISECTIONS 10

typedef struct heap {
    enum dt_heap_place place;
    double highest_m; /* of the crest, over the foot */
    bool leans;       /* it stands against the blade, and will slump */
} heap;

/* On coarse posts a heap is flatter, or it could fall between them. */
double dt_heap_slope(const dt_blade *blade, const dt_soil *soil, double spacing_m)
{
    double repose = tan(fmax(15, fmin(soil->repose_deg, 60)) * DT_DEGREE);
    return fmin(OF_REPOSE * repose, blade->size.z / (1.5 * spacing_m));
}

dt_point dt_heap_reach(const dt_blade *blade, double slope, double spacing_m)
{
    double run_m = fmax(blade->size.z / slope, 2 * DT_STROKE_M);
    return (dt_point){2 * run_m + 2 * spacing_m, 2 * OVERFULL * run_m};
}

static bool may_hold(const dt_blade_stroke *s, heap h, const dt_stroke_post *post)
{
    if (h.place == DT_FRONT)
        return post->ahead_m > 0;
    return (h.place == DT_RIGHT ? post->x : -post->x) > s->verges[h.place].out_m;
}

/* A heap with its crest at one height. The front one lies across the lane, and rises from the floor
 * of the cut; a windrow's trails behind the blade's end. */
typedef struct tent {
    float across_m, least_across_m, along_m, tail_m, squareness;
    float crest_m, on_floor, slope;
} tent;

static tent tent_of(const dt_blade_stroke *s, heap h, double crest_m)
{
    double run_m = h.leans ? 0 : crest_m / s->slope;
    if (h.place == DT_FRONT)
        return (tent){.across_m = (float)fmax(0, s->to.half_width_m - TAPER * run_m),
                      .along_m = (float)run_m,
                      .squareness = (float)s->squareness,
                      .crest_m = (float)crest_m,
                      .on_floor = 1,
                      .slope = (float)s->slope};
    return (tent){.across_m = (float)(s->verges[h.place].out_m + run_m),
                  .least_across_m = -INFINITY,
                  .tail_m = TAIL_M,
                  .squareness = 1,
                  .crest_m = (float)(s->verges[h.place].height_m + crest_m),
                  .slope = (float)s->slope};
}

/* Between the ground and the tent; negative where the ground is higher. */
static inline float room_of(const tent *t, const dt_stroke_post *post, const int32_t *heights)
{
    float across_m = fabsf(post->x) - t->across_m;
    float along_m = post->ahead_m * t->squareness - t->along_m;
    along_m = along_m > 0 ? along_m : along_m < -t->tail_m ? along_m + t->tail_m : 0;
    across_m = across_m > t->least_across_m ? across_m : t->least_across_m;
    return t->crest_m + t->on_floor * post->floor_m -
           (float)heights[post->index] * (float)DTDB_UNIT -
           t->slope * sqrtf(across_m * across_m + along_m * along_m);
}

/* Of the first `count` posts, in units. */
static double measure_room(const dt_blade_stroke *s, heap h, double crest_m, size_t count)
{
    const tent t = tent_of(s, h, crest_m);
    double sum_m = 0;
    for (dt_stroke_post *post = s->posts; post < s->posts + count; post++) {
        float room_m = room_of(&t, post, s->grid->heights);
        sum_m += post->room_m = (room_m + fabsf(room_m)) / 2;
    }
    return sum_m / DTDB_UNIT;
}

/* Moves the posts that the highest tent covers to the front of the list, and counts them. */
static size_t gather(const dt_blade_stroke *s, heap h)
{
    const tent t = tent_of(s, h, h.highest_m);
    size_t count = 0;
    for (dt_stroke_post *post = s->posts; post < s->posts + s->count; post++) {
        if (may_hold(s, h, post) && room_of(&t, post, s->grid->heights) > 0) {
            dt_stroke_post first = s->posts[count];
            s->posts[count++] = *post;
            *post = first;
        }
    }
    return count;
}

/* In proportion to each post's room. */
static void deal(dt_blade_stroke *s, size_t count, double room, int64_t units)
{
    dt_dealer dealer = dt_dealer_of((double)units, room * DTDB_UNIT);
    for (size_t i = 0; i < count; i++)
        dt_stroke_move(s, s->posts[i].index, dt_deal(&dealer, s->posts[i].room_m));
}

/* Returns the units that did not fit. */
static int64_t pour(dt_blade_stroke *s, heap h, int64_t units)
{
    size_t count = units > 0 && h.highest_m > 0 ? gather(s, h) : 0;
    double low_m = 0, high_m = h.highest_m, room = measure_room(s, h, high_m, count);
    if (room < 1)
        return units;
    if (room > (double)units) {
        for (int i = 0; i < BISECTIONS; i++) {
            double middle_m = (low_m + high_m) / 2;
            *(measure_room(s, h, middle_m, count) < (double)units ? &low_m : &high_m) = middle_m;
        }
        room = measure_room(s, h, high_m, count);
    }
    int64_t fitting = room < (double)units ? (int64_t)room : units;
    deal(s, count, room, fitting);
    s->crest_m[h.place] = h.leans ? s->crest_m[h.place] : high_m / s->slope;
    return units - fitting;
}

/* A load stands so high on the ground that is being cut. A blade that is swept back sheds its soil
 * sooner. */
static heap load_of(const dt_blade_stroke *s)
{
    double sweep = fmax(s->verges[DT_LEFT].sweep, s->verges[DT_RIGHT].sweep);
    double hold = fmax(LEAST_HOLD, fmin(1, 1 - sweep / SLIDING_SWEEP));
    double height_m = s->to.blade->size.z;
    return (heap){DT_FRONT, fmin(s->work.depth_m + hold * FULL * height_m, OVERFULL * height_m)};
}

/* Out of too deep a slot, there is none. */
static heap windrow_of(const dt_blade_stroke *s, enum dt_heap_place side)
{
    double height_m = s->to.blade->size.z;
    return (heap){side, s->verges[side].wall_m < OVERFULL * height_m ? height_m : 0};
}

/* At the terrain's edge there may be no post ahead at all. */
static void scatter(dt_blade_stroke *s, int64_t units)
{
    for (size_t i = 0; i < s->count; i++)
        s->posts[i].room_m = 1;
    deal(s, s->count, (double)s->count / DTDB_UNIT, units);
}

void dt_stroke_heap(dt_blade_stroke *s)
{
    heap load = load_of(s);
    double fullness = fmin(1, s->load_top_m / load.highest_m);
    int64_t spilt = llround((double)s->fresh * pow(fullness, SPILL_POWER));
    spilt += pour(s, load, s->taken[DT_FRONT] - spilt);
    double lean = (s->verges[DT_RIGHT].sweep - s->verges[DT_LEFT].sweep) / SLIDING_SWEEP;
    int64_t right = llround((double)spilt * fmax(0, fmin(1, 0.5 + lean / 2)));
    int64_t left_over = pour(s, windrow_of(s, DT_LEFT), s->taken[DT_LEFT] + spilt - right);
    left_over += pour(s, windrow_of(s, DT_RIGHT), s->taken[DT_RIGHT] + right);

    double height_m = s->to.blade->size.z;
    left_over = pour(s, (heap){DT_FRONT, OVERFULL * height_m}, left_over);
    for (int times = 2; times <= 32; times *= 2)
        left_over = pour(s, (heap){DT_FRONT, times * height_m, .leans = true}, left_over);
    if (left_over > 0)
        scatter(s, left_over);
}
