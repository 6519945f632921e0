#include "dtr/track/laying.h"

#include "dtr/bridge/deck.h"
#include "dtr/common/counting.h"
#include "util/rect.h"

#define LONGEST_STROKE_M 2.0 /* the soil is looked up once for each */
#define TURN_ARM_M 10.0      /* so that a stroke turns by 11 degrees at most */
#define MOST_SHEETS 512      /* in one update, which holds the service up for as long as it takes */
#define RESUME_SHARE 0.9     /* of the tiles at which ruts stop */
#define RECORD_SHARE 0.9     /* of the record store, past which no bookmark is added */

bool dt_laying_wants(const dt_laying *laying, const dt_mover *mover)
{
    return dt_data_set_of(&laying->settings, mover->type) ||
           (laying->settings.use_table && mover->chassis && mover->chassis->gear != DT_GEAR_FEET);
}

/* ---- Room ---- */

/* How many more tiles ruts may take. */
static double room_of(const dt_laying *laying, const dtdb *ground, double share)
{
    return share * laying->settings.store_share * dtdb_describe(ground)->max_tiles -
           dtdb_usage_now(ground).tiles;
}

static bool has_room_for_bookmark(const dt_laying *laying, const dtdb *ground)
{
    size_t waiting = laying->canvas.records.size / sizeof(dtdb_record);
    return (double)(dtdb_usage_now(ground).records + waiting) <
           RECORD_SHARE * dtdb_describe(ground)->max_records;
}

static void review_room(dt_laying *laying, dt_dtr *dtr)
{
    bool full = room_of(laying, dtr->ground, laying->stopped ? RESUME_SHARE : 1) < DT_CANVAS_LAYERS;
    if (full && !laying->stopped)
        dt_warn(dtr->observer,
                "ruts have stopped: the tile store is nearly full, at %u of %u tiles, and the rest "
                "is kept for craters and edits. Raise max_tiles in the DTDB configuration file",
                dtdb_usage_now(dtr->ground).tiles, dtdb_describe(dtr->ground)->max_tiles);
    if (!full && laying->stopped)
        dt_warn(dtr->observer, "the tile store has room again, and ruts go on");
    laying->stopped = full;
}

dt_status dt_laying_write(dt_laying *laying, dt_dtr *dtr, dt_error *error)
{
    dtdb_update update;
    if (laying->canvas.sheet_count > 0) {
        DT_TRY(dt_canvas_take(&laying->canvas, &update, error));
        if (update.patch_count > 0)
            DT_TRY(dt_terrain_write(dtr->terrain, &update, &(dt_write){.cause = "ruts"}, error));
    }
    dt_count_whole(dtr, "metres driven", &laying->laid_m);
    dt_count_whole(dtr, "metres without ruts, for want of tiles", &laying->not_laid_m);
    return DT_OK;
}

static dt_status make_room(dt_laying *laying, dt_dtr *dtr, dt_error *error)
{
    size_t sheets = laying->canvas.sheet_count;
    if (sheets > 0 && sheets < MOST_SHEETS &&
        (double)(DT_CANVAS_LAYERS * sheets) < room_of(laying, dtr->ground, 1))
        return DT_OK;
    if (sheets > 0)
        DT_TRY(dt_laying_write(laying, dtr, error));
    review_room(laying, dtr);
    return DT_OK;
}

/* ---- Strokes ---- */

/* One vehicle, while its trail is being laid. */
typedef struct pass {
    const dt_chassis *chassis;
    const dt_point *points;
    size_t point_count;
    const dt_soil *soil; /* that `rut` is for */
    dt_rut rut;
    double heat_k;
    double z;
    bool near_bridge, marked;
} pass;

static dt_status fit_rut_to_soil(const dt_laying *laying, pass *p, dt_point at)
{
    const dt_canvas *canvas = &laying->canvas;
    at = dt_rect_nearest(dtdb_describe(canvas->ground)->extent, at);
    float number = 0;
    if (canvas->soil != DT_NO_LAYER)
        DT_TRY(dtdb_point(canvas->ground, canvas->soil, at.x, at.y, &number));
    const dt_soil *soil = dt_soils_get(laying->settings.soils, number);
    if (soil != p->soil)
        p->rut = dt_chassis_rut(p->chassis, soil);
    p->soil = soil;
    return DT_OK;
}

/* One search for all that is about to be laid spares most vehicles several for each stroke. */
static bool is_near_bridge(const dtdb *ground, const dt_trail *trail)
{
    dt_rect way = DT_NO_RECT;
    for (size_t i = trail->laid; i < trail->count; i++) {
        dt_point at = trail->stops[i].pose.at;
        way = dt_rect_union(way, dt_rect_around(at, 0));
    }
    return dt_bridges_any(ground, dt_rect_grown(way, TURN_ARM_M));
}

static bool is_carried(const dt_laying *laying, const pass *p, dt_point from, dt_point to)
{
    return p->near_bridge && (dt_bridge_carries(laying->canvas.ground, from, p->z) ||
                              dt_bridge_carries(laying->canvas.ground, to, p->z));
}

static dt_status lay_step(dt_laying *laying, pass *p, dt_pose before, dt_pose from, dt_pose to,
                          dt_error *error)
{
    if (is_carried(laying, p, from.at, to.at))
        return DT_OK;
    for (size_t i = 0; i < p->point_count; i++) {
        const dt_rut_stroke stroke = {dt_pose_to_map(from, p->points[i]),
                                      dt_pose_to_map(to, p->points[i]),
                                      dt_pose_to_map(before, p->points[i])};
        if (is_carried(laying, p, stroke.from, stroke.to))
            continue;
        dt_point middle = {(stroke.from.x + stroke.to.x) / 2, (stroke.from.y + stroke.to.y) / 2};
        if (p->rut.profile == DT_RUT_PRESSED)
            DT_TRY(fit_rut_to_soil(laying, p, middle));
        DT_TRY(dt_canvas_stroke(&laying->canvas, &p->rut, p->heat_k, &stroke, &p->marked, error));
    }
    return DT_OK;
}

/* From the stop that is laid to the next. */
static dt_status lay_stretch(dt_laying *laying, dt_dtr *dtr, pass *p, dt_trail *trail,
                             dt_error *error)
{
    dt_pose start = trail->stops[trail->laid].pose, end = trail->stops[trail->laid + 1].pose;
    double longest_m = fmax(LONGEST_STROKE_M, 4 * laying->canvas.grid.spacing_m);
    int steps = (int)ceil(dt_pose_travel(start, end, TURN_ARM_M) / longest_m);
    dt_pose from = start;
    for (int step = 1; step <= steps; step++) {
        dt_pose to = dt_pose_between(start, end, (double)step / steps);
        DT_TRY(make_room(laying, dtr, error));
        if (!laying->stopped)
            DT_TRY(lay_step(laying, p, trail->before, from, to, error));
        if (dt_rect_holds(dtdb_describe(dtr->ground)->extent, to.at))
            *(laying->stopped ? &laying->not_laid_m : &laying->laid_m) +=
                dt_pose_travel(from, to, 0);
        trail->before = from;
        from = to;
    }
    return DT_OK;
}

dt_status dt_laying_add(dt_laying *laying, dt_dtr *dtr, const dt_mover *mover, dt_error *error)
{
    const dt_chassis *chassis = mover->chassis;
    const dt_data_set *set = dt_data_set_of(&laying->settings, mover->type);
    double half_gauge_m = chassis ? chassis->gauge_m / 2 : 0;
    const dt_point sides[] = {{half_gauge_m, 0}, {-half_gauge_m, 0}};
    pass p = {chassis, sides, half_gauge_m > 0 ? 2 : 1, .soil = NULL};
    if (set)
        p = (pass){chassis, set->points, set->point_count, .rut = set->rut};
    p.heat_k = chassis && laying->settings.do_heat ? chassis->heat_k : 0;

    dt_trail *trail = mover->trail;
    p.z = mover->z;
    p.near_bridge = is_near_bridge(dtr->ground, trail);
    for (; trail->laid + 1 < trail->count; trail->laid++) {
        if (trail->stops[trail->laid + 1].driven)
            DT_TRY(lay_stretch(laying, dtr, &p, trail, error));
        else
            trail->before = trail->stops[trail->laid + 1].pose;
    }
    if (p.marked && has_room_for_bookmark(laying, dtr->ground)) {
        dtdb_record bookmark = dt_trail_bookmark(trail, DT_RUT_END_KIND, mover->id);
        dt_canvas_add_record(&laying->canvas, &bookmark);
    }
    return DT_OK;
}
