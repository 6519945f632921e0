/* The sources at work. Only its maker writes a source's record, and the holder notes how far it has
 * run in another, so neither can undo the other. */
#include "dtr/fluid/holder.h"

#include "dtr/common/records.h"
#include "util/rect.h"

#include <stdlib.h>

#define FORMAT 1
#define STEPS_AT_ONCE 2
#define LEAST_RAFT_M 0.1
#define INSTANT_S 1e-9

/* ---- Progress ---- */

static void read_progress(const dt_fluid_holder *holder, dt_fluid_task *task)
{
    dtdb_record record;
    if (dtdb_record_get(holder->dtr->water, DT_FLUID_PROGRESS_RECORD, task->source.id, &record) !=
        DT_OK)
        return;
    dt_reader data = dt_record_reader(&record, FORMAT);
    dt_get_u8(&data); /* whether it is configured */
    bool spent = dt_get_u8(&data);
    double run_s = dt_get_f64(&data), x = dt_get_f64(&data), y = dt_get_f64(&data);
    double heading = dt_get_f64(&data);
    if (data.failed || !isfinite(run_s + x + y + heading))
        return;
    task->spent = spent;
    task->run_s = run_s;
    task->raft.motion = (dt_motion){.position = {x, y, 0}, .angles.heading = heading};
}

static void book_task(dt_fluid_holder *holder, const dt_fluid_task *task)
{
    dtdb_record record = {DT_FLUID_PROGRESS_RECORD, task->source.id,
                          .box = dtdb_describe(holder->dtr->water)->extent};
    if (task->spent && !task->configured) {
        record.kind = DT_FLUID_SOURCE_KIND;
        record.deleted = true;
    } else if (task->spent || task->source.seconds > 0 || task->source.kind == DT_FLUID_RAFT) {
        const dt_motion *motion = &task->raft.motion;
        dt_buffer data = dt_record_writer(&record, FORMAT);
        dt_put_u8(&data, task->configured);
        dt_put_u8(&data, task->spent);
        dt_put_f64(&data, task->run_s);
        dt_put_f64(&data, round(10 * motion->position.x) / 10);
        dt_put_f64(&data, round(10 * motion->position.y) / 10);
        dt_put_f64(&data, round(motion->angles.heading));
        record.size = (uint32_t)data.size;
    } else {
        return;
    }
    dt_holder_book(holder, &record);
}

static dt_fluid_task *task_with(const dt_fluid_holder *holder, uint64_t id)
{
    for (size_t i = 0; i < holder->task_count; i++)
        if (holder->tasks[i].source.id == id)
            return &holder->tasks[i];
    return NULL;
}

/* That of a configured source stays, since the next holder's configuration may have it. */
static bool drop_if_orphaned(void *holder, const dtdb_record *progress)
{
    const dt_fluid_task *task = task_with(holder, progress->key);
    dt_reader data = dt_record_reader(progress, FORMAT);
    bool configured = dt_get_u8(&data);
    if (!data.failed && !configured && (!task || task->spent)) {
        dtdb_record gone = *progress;
        gone.deleted = true;
        dt_holder_book(holder, &gone);
    }
    return true;
}

void dt_holder_book_progress(dt_fluid_holder *holder)
{
    for (size_t i = 0; i < holder->task_count; i++)
        book_task(holder, &holder->tasks[i]);
    const dtdb *water = holder->dtr->water;
    dtdb_records(water, DT_FLUID_PROGRESS_RECORD, dtdb_describe(water)->extent, drop_if_orphaned,
                 holder);
}

/* ---- Lakes ---- */

static float nearest_post(const dtdb_raster *raster, double x, double y)
{
    double column = round((x - raster->south_west.x) / raster->spacing_x);
    double row = round((y - raster->south_west.y) / raster->spacing_y);
    bool within = column >= 0 && row >= 0 && column < raster->columns && row < raster->rows;
    return within ? raster->posts[(size_t)row * raster->columns + (size_t)column] : 0;
}

/* It deepens the water to the file's, and takes none away. */
static dt_status pour_depth_file(dt_fluid_holder *holder, dt_error *error)
{
    const dtdb_raster *depths = &holder->settings->depths;
    const dtdb *water = holder->dtr->water;
    dt_rect covered =
        dt_rect_grown(dtdb_raster_extent(depths), fmax(depths->spacing_x, depths->spacing_y) / 2);
    dtdb_window cells = dtdb_window_within(water, DT_WATER_DEPTH, covered);
    if (cells.columns == 0)
        return dt_fail(error, DT_OUTSIDE, "it lies outside the terrain");
    float *row_m = malloc(cells.columns * sizeof *row_m);
    dt_status status = row_m ? DT_OK : dt_fail_memory(error);
    dt_rect rect = dtdb_window_rect(water, DT_WATER_DEPTH, cells);
    for (uint32_t row = 0; row < cells.rows && status == DT_OK; row++) {
        const dtdb_window line = {cells.column - holder->cells.column,
                                  cells.row - holder->cells.row + (int32_t)row, cells.columns, 1};
        dt_water_read(holder->model, line, row_m, NULL, NULL);
        for (uint32_t i = 0; i < cells.columns; i++)
            row_m[i] = fmaxf(row_m[i], nearest_post(depths, rect.x0 + i * holder->spacing_m,
                                                    rect.y0 + row * holder->spacing_m));
        status = dt_water_write(holder->model, line, row_m, NULL, NULL, error);
    }
    free(row_m);
    return status;
}

static void fill_lake(dt_fluid_holder *holder, dt_fluid_task *lake)
{
    dt_error error;
    dt_point seed = dt_rect_centre(lake->source.area);
    bool of_file = lake->source.id == holder->settings->depths_id;
    lake->spent = true;
    if ((of_file ? pour_depth_file(holder, &error)
                 : dt_water_fill(holder->model, seed, lake->source.amount, &error)) == DT_OK)
        return;
    if (of_file)
        dt_warn(holder->dtr->observer, "depth_file: %s", error.message);
    else
        dt_warn(holder->dtr->observer, "no lake at %.10g, %.10g: %s", seed.x, seed.y,
                error.message);
    dt_dtr_count(holder->dtr, "failed: to fill a lake", 1);
}

/* ---- The list ---- */

static bool feeds(const dt_fluid_task *task)
{
    return !task->spent && task->source.kind <= DT_FLUID_RAIN && task->source.amount != 0;
}

static bool is_timed(const dt_fluid_task *task)
{
    return task->source.seconds > 0 && !task->spent;
}

static bool any_task(const dt_fluid_holder *holder, bool (*is)(const dt_fluid_task *task))
{
    for (size_t i = 0; i < holder->task_count; i++)
        if (is(&holder->tasks[i]))
            return true;
    return false;
}

bool dt_holder_is_counting_down(const dt_fluid_holder *holder)
{
    return any_task(holder, is_timed);
}

bool dt_holder_is_fed(const dt_fluid_holder *holder)
{
    return any_task(holder, feeds) || any_task(holder, is_timed);
}

static dt_status set_feeds(dt_fluid_holder *holder, dt_error *error)
{
    dt_water_source *sources = calloc(holder->task_count + 1, sizeof *sources);
    if (!sources)
        return dt_fail_memory(error);
    dt_rect reach = dt_rect_grown(dtdb_describe(holder->dtr->water)->extent, holder->spacing_m);
    double most_m3_s = 1e4 * holder->spacing_m * holder->spacing_m; /* that one cell will take */
    size_t count = 0;
    for (size_t i = 0; i < holder->task_count; i++) {
        const dt_fluid_source *source = &holder->tasks[i].source;
        dt_rect area = dt_rect_intersection(source->area, reach);
        if (!feeds(&holder->tasks[i]) || dt_rect_is_empty(area))
            continue;
        sources[count++] = source->kind == DT_FLUID_RAIN
                               ? (dt_water_source){area, 0, source->amount / 3.6e6}
                               : (dt_water_source){area, fmin(source->amount, most_m3_s), 0};
    }
    dt_status status = dt_water_set_sources(holder->model, sources, count, error);
    free(sources);
    return status;
}

static dt_fluid_source placed(const dt_fluid_holder *holder, const dt_fluid_fixture *fixture)
{
    const dt_fluid_settings *settings = holder->settings;
    dt_fluid_source source = fixture->source;
    dt_rect grid = dt_rect_is_empty(settings->extent) ? dtdb_describe(holder->dtr->water)->extent
                                                      : settings->extent;
    dt_point step = settings->spacing_m;
    if (fixture->in_cells) {
        double x = grid.x0 + source.area.x0 * (step.x > 0 ? step.x : holder->spacing_m);
        double y = grid.y0 + source.area.y0 * (step.y > 0 ? step.y : holder->spacing_m);
        source.area = (dt_rect){x, y, x, y};
    }
    return source;
}

/* It carries on from where this holder, or the one before, had got to. */
static dt_fluid_task task_for(dt_fluid_holder *holder, dt_fluid_source source, bool configured)
{
    dt_fluid_task *known = task_with(holder, source.id), task = {source, .configured = configured};
    dt_point centre = dt_rect_centre(source.area);
    if (known) {
        task = *known;
        task.source = source;
        known->entity = (dt_dis_id){0};
    } else {
        task.raft.motion.position = (dt_vector){centre.x, centre.y, 0};
        read_progress(holder, &task);
        dt_rect modelled = dtdb_window_rect(holder->dtr->water, DT_WATER_DEPTH, holder->cells);
        modelled = dt_rect_grown(modelled, holder->spacing_m / 2);
        if (source.kind != DT_FLUID_LAKE &&
            dt_rect_is_empty(dt_rect_intersection(source.area, modelled))) {
            dt_warn(holder->dtr->observer, "the source at %.10g, %.10g is outside the water's grid",
                    centre.x, centre.y);
            dt_dtr_count(holder->dtr, "failed: to place a source", 1);
        }
    }
    task.raft.length_m = fmax(source.area.y1 - source.area.y0, LEAST_RAFT_M);
    task.raft.beam_m = fmax(source.area.x1 - source.area.x0, LEAST_RAFT_M);
    task.raft.draught_m = source.amount;
    return task;
}

dt_status dt_holder_read_sources(dt_fluid_holder *holder, dt_error *error)
{
    const dt_fluid_settings *settings = holder->settings;
    const dt_fluid_fixture *fixtures = (const void *)settings->fixtures.data;
    size_t fixture_count = settings->fixtures.size / sizeof *fixtures, record_count, count = 0;
    dt_fluid_source *records;
    DT_TRY(dt_fluid_sources(holder->dtr->water, &records, &record_count, error));
    dt_fluid_task *tasks = calloc(1 + fixture_count + record_count, sizeof *tasks);
    if (tasks && settings->depths.posts)
        tasks[count++] =
            task_for(holder, (dt_fluid_source){settings->depths_id, .kind = DT_FLUID_LAKE}, true);
    for (size_t i = 0; tasks && i < fixture_count; i++)
        tasks[count++] = task_for(holder, placed(holder, &fixtures[i]), true);
    for (size_t i = 0; tasks && i < record_count; i++)
        tasks[count++] = task_for(holder, records[i], false);
    free(records);
    if (!tasks)
        return dt_fail_memory(error);

    for (size_t i = 0; i < holder->task_count; i++)
        dt_holder_withdraw_raft(holder, &holder->tasks[i]);
    free(holder->tasks);
    holder->tasks = tasks;
    holder->task_count = count;
    for (size_t i = 0; i < count; i++)
        if (tasks[i].source.kind == DT_FLUID_LAKE && !tasks[i].spent)
            fill_lake(holder, &tasks[i]);
    return set_feeds(holder, error);
}

double dt_holder_advance(dt_fluid_holder *holder, double seconds)
{
    dt_fluid_task *const end = holder->tasks + holder->task_count;
    for (const dt_fluid_task *task = holder->tasks; task < end; task++)
        if (is_timed(task))
            seconds = fmin(seconds, task->source.seconds - task->run_s);
    seconds = dt_water_advance(holder->model, seconds, STEPS_AT_ONCE);
    bool any_ended = false;
    for (dt_fluid_task *task = holder->tasks; task < end; task++) {
        if (!is_timed(task))
            continue;
        task->run_s += seconds;
        task->spent = task->run_s + INSTANT_S >= task->source.seconds;
        any_ended |= task->spent;
    }
    if (any_ended)
        set_feeds(holder, NULL);
    return seconds;
}
