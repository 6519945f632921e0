#include "dtr/object/earthwork.h"

#include "dtr/object/trench.h"
#include "util/hash.h"

#define STRETCH_M 16.0 /* a ditch that grows digs at most this much over again */
#define MAX_POSTS (1 << 20)

/* ---- From an object ---- */

static double in_millimetres(double metres)
{
    return round(1000 * metres) / 1000 + 0.0; /* which leaves no -0 to hash */
}

static dt_strip rounded(dt_strip s)
{
    return (dt_strip){{in_millimetres(s.from.x), in_millimetres(s.from.y)},
                      {in_millimetres(s.to.x), in_millimetres(s.to.y)},
                      in_millimetres(s.width_m),
                      in_millimetres(s.depth_m)};
}

typedef struct planner {
    const dt_object *object;
    const dt_shape_row *row;
    const dt_object_settings *limits;
    double length_left_m;
    bool cut_down;
    dt_buffer *list;
} planner;

static double size_of(planner *p, double given_m, double usual_m, double limit_m)
{
    double size_m = given_m > 0 ? given_m : usual_m;
    p->cut_down |= size_m > limit_m;
    return fmin(size_m, limit_m);
}

/* Many senders leave the percentage 0 in a finished object. */
static double share_complete(const dt_object_part *part)
{
    unsigned percent = part->general & DT_OBJECT_PERCENT_COMPLETE;
    return percent > 0 && percent < 100 ? percent / 100.0 : 1;
}

static void plan(planner *p, dt_earthwork work)
{
    work.owner = p->object->id;
    work.update = p->object->update;
    work.strip = rounded(work.strip);
    work.before = rounded(work.before);
    work.after = rounded(work.after);
    dt_put(p->list, &work, sizeof work);
}

static void plan_crater(planner *p, const dt_object_part *part)
{
    double given_m = (part->specific & 0xFF) * (p->row->shape == DT_DIGS_POTHOLE ? 0.1 : 1);
    double width_m = size_of(p, given_m, p->row->width_m, p->limits->max_width_m);
    double depth_m =
        size_of(p, (part->specific >> 8 & 0xFF) / 100.0,
                p->row->depth_m > 0 ? p->row->depth_m : width_m / 4, p->limits->max_depth_m);
    dt_point centre = {part->position.x, part->position.y};
    if (width_m >= 0.01)
        plan(p, (dt_earthwork){.is_crater = true, .strip = {centre, centre, width_m, depth_m}});
}

/* A segment of a line, or all of a point's trench. One that is deactivated has no length. */
typedef struct segment {
    dt_point start;
    dt_turn direction;
    double length_m, width_m, depth_m;
} segment;

static segment segment_of(planner *p, const dt_object_part *part)
{
    const dt_shape_row *row = p->row;
    segment s = {{part->position.x, part->position.y},
                 dt_turn_of((90 - part->angles.heading) * DT_DEGREE)};
    if (part->general & DT_OBJECT_DEACTIVATED)
        return s;
    s.length_m = size_of(p, part->length_m, row->length_m, p->length_left_m);
    s.width_m = size_of(p, part->width_m, row->width_m, p->limits->max_width_m);
    s.depth_m =
        size_of(p, part->depth_m, row->depth_m, p->limits->max_depth_m) * share_complete(part);
    p->length_left_m -= s.length_m;
    if (p->object->form == DT_OBJECT_POINT)
        s.start = dt_point_along(s.start, s.direction, -s.length_m / 2);
    return s;
}

static dt_strip stretch_of(const segment *s, double from_m, double to_m)
{
    return (dt_strip){dt_point_along(s->start, s->direction, fmax(0, from_m)),
                      dt_point_along(s->start, s->direction, fmin(to_m, s->length_m)), s->width_m,
                      s->depth_m};
}

static dt_strip if_near(dt_strip neighbour, const dt_strip *strip)
{
    bool near = dt_strip_length_m(&neighbour) > 0 &&
                dt_rects_meet(dt_strip_box(&neighbour, neighbour.width_m / 2),
                              dt_strip_box(strip, dt_trench_reach_m(strip, 0)));
    return near ? neighbour : (dt_strip){0};
}

/* Only the near end of a neighbour counts, so that the far end may grow and change nothing here. */
static void plan_segment(planner *p, const segment *before, const segment *s, const segment *after)
{
    dt_strip last = stretch_of(before, before->length_m - STRETCH_M, INFINITY);
    dt_strip first = stretch_of(after, 0, STRETCH_M);
    for (int i = 0; i * STRETCH_M + 0.01 < s->length_m; i++) {
        dt_strip strip = stretch_of(s, i * STRETCH_M, (i + 1) * STRETCH_M);
        plan(p, (dt_earthwork){.strip = strip, if_near(last, &strip), if_near(first, &strip)});
    }
}

bool dt_earthworks_of(const dt_object *object, const dt_shape_row *row,
                      const dt_object_settings *limits, dt_buffer *list)
{
    planner p = {object, row, limits, limits->max_length_m, .list = list};
    dt_buffer_clear(list);
    if (row->shape != DT_DIGS_TRENCH) {
        if (!(object->parts->general & DT_OBJECT_DEACTIVATED))
            plan_crater(&p, object->parts);
        return p.cut_down;
    }
    segment segments[1 + DT_PDU_MAX_LIST + 1] = {0};
    for (size_t i = 0; i < object->part_count; i++)
        segments[1 + i] = segment_of(&p, &object->parts[i]);
    for (size_t i = 1; i <= object->part_count; i++)
        plan_segment(&p, &segments[i - 1], &segments[i], &segments[i + 1]);
    return p.cut_down;
}

/* ---- As a record ---- */

static void put_shape(dt_buffer *out, const dt_earthwork *work)
{
    const dt_strip *strips[] = {&work->strip, &work->before, &work->after};
    dt_record_put_id(out, work->owner);
    dt_put_u8(out, work->is_crater);
    for (size_t i = 0; i < DT_COUNT(strips); i++) {
        const dt_strip *s = strips[i];
        const double numbers[] = {s->from.x, s->from.y, s->to.x, s->to.y, s->width_m, s->depth_m};
        for (size_t k = 0; k < DT_COUNT(numbers); k++)
            dt_put_f64(out, numbers[k]);
    }
}

static dt_strip get_strip(dt_reader *in)
{
    double n[6];
    for (size_t k = 0; k < DT_COUNT(n); k++) {
        n[k] = dt_get_f64(in);
        in->failed |= k < 4 ? !(fabs(n[k]) < 1e12) : !(n[k] >= 0 && n[k] <= 200);
    }
    return (dt_strip){{n[0], n[1]}, {n[2], n[3]}, n[4], n[5]};
}

uint64_t dt_earthwork_key(const dt_earthwork *work)
{
    uint8_t bytes[DTDB_RECORD_BYTES];
    dt_buffer out = dt_buffer_over(bytes, sizeof bytes);
    put_shape(&out, work);
    return dt_hash_bytes(DT_EARTHWORK_KIND, bytes, out.size);
}

dt_rect dt_earthwork_box(const dt_earthwork *work)
{
    const dt_strip *strip = &work->strip;
    return dt_strip_box(strip, work->is_crater ? strip->width_m : dt_trench_reach_m(strip, 0));
}

dtdb_record dt_earthwork_record(const dt_earthwork *work)
{
    dtdb_record record = {DT_EARTHWORK_KIND, dt_earthwork_key(work), .box = dt_earthwork_box(work)};
    dt_buffer out = dt_record_writer(&record, DT_OBJECT_FORMAT);
    put_shape(&out, work);
    dt_put_u16(&out, work->update);
    dt_put_u8(&out, work->generation);
    dt_put_u8(&out, work->disowned);
    record.size = (uint32_t)out.size;
    return record;
}

bool dt_earthwork_read(const dtdb_record *record, dt_earthwork *work)
{
    dt_reader in = dt_record_reader(record, DT_OBJECT_FORMAT);
    work->owner = dt_record_get_id(&in);
    work->is_crater = dt_get_u8(&in) != 0;
    work->strip = get_strip(&in);
    work->before = get_strip(&in);
    work->after = get_strip(&in);
    work->update = dt_get_u16(&in);
    work->generation = dt_get_u8(&in);
    work->disowned = dt_get_u8(&in) != 0;
    return !in.failed;
}

/* ---- As patches ---- */

static dt_status trench_patches(const dt_earthwork *work, const dtdb *ground, dtdb_layer_id loose,
                                dt_crater_patches *made, dt_error *error)
{
    double spacing_m = dt_layer_spacing_m(ground, DTDB_ELEVATION);
    dt_rect reach = dt_strip_box(&work->strip, dt_trench_reach_m(&work->strip, spacing_m));
    dtdb_window window = dtdb_window_within(ground, DTDB_ELEVATION, reach);
    size_t posts = (size_t)window.columns * window.rows;
    if (posts > MAX_POSTS)
        return dt_fail(error, DT_FULL,
                       "a trench %.1f m wide would span over %d detail posts in one stretch, and "
                       "is not dug; lower max_width in object.cfg",
                       work->strip.width_m, MAX_POSTS);
    dt_buffer_clear(&made->memory);
    float *offsets = dt_buffer_extend(&made->memory, (2 * posts + 1) * sizeof *offsets);
    if (!offsets)
        return dt_fail_memory(error);

    dt_rect rect = dtdb_window_rect(ground, DTDB_ELEVATION, window);
    const dt_grid grid = {{rect.x0, rect.y0}, spacing_m, window.columns, window.rows};
    made->dug_m3 = dt_trench_dig(&(dt_trench){work->strip, work->before, work->after}, &grid,
                                 offsets, offsets + posts);
    made->patches[0] = (dtdb_patch){DTDB_ELEVATION, DTDB_ADD, window, .values = offsets};
    made->patches[1] = (dtdb_patch){loose, DTDB_ADD, window, .values = offsets + posts};
    made->count = dt_layer_spacing_m(ground, loose) == spacing_m ? 2 : 1;
    return DT_OK;
}

static void negate(dt_crater_patches *made)
{
    float *memory = (void *)made->memory.data;
    for (const dtdb_patch *patch = made->patches; patch < made->patches + made->count; patch++) {
        float *values = memory + (patch->values - memory);
        for (size_t i = 0; i < (size_t)patch->window.columns * patch->window.rows; i++)
            values[i] = -values[i];
    }
}

dt_status dt_earthwork_patches(const dt_earthwork *work, bool undo, const dtdb *ground,
                               dt_crater_patches *made, dt_error *error)
{
    dt_crater_layers layers = dt_crater_layers_of(ground);
    layers.temperature = DT_NO_LAYER; /* nothing says how old it is */
    if (work->is_crater) {
        const dt_strip *s = &work->strip;
        dt_crater crater = {DT_CRATER_BOWL, s->from, s->width_m / 2, .depth_m = s->depth_m};
        dt_crater_fit(&crater, ground, layers);
        DT_TRY(dt_crater_patches_make(made, &crater, ground, layers, error));
    } else {
        DT_TRY(trench_patches(work, ground, layers.loose, made, error));
    }
    if (undo)
        negate(made);
    return DT_OK;
}
