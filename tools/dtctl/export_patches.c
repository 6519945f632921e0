/* dtctl export --patches: a folder that holds one file for each changed area, and no stale one.
 * To follow the ground it runs in the DTRs' loop, and so outlasts a restart of the service. */
#include "export.h"

#include "areas.h"
#include "site_layer.h"

#include "util/file.h"
#include "util/log.h"
#include "util/rect.h"
#include "util/wake.h"

#include <dt/dtr.h>

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GATHER_S 0.2   /* changes that come this close together are written once */
#define MAX_DIRTY 1024 /* places remembered; past that, the last one grows */
#define STEM_BYTES (DTDB_NAME_BYTES + 32)

typedef struct mirror {
    const export_request *request;
    char layer_name[DTDB_NAME_BYTES];
    area *written;
    size_t written_count;
    dt_rect dirty[MAX_DIRTY];
    size_t dirty_count;
} mirror;

static void name_stem(const mirror *m, int32_t column, int32_t row, char stem[STEM_BYTES])
{
    snprintf(stem, STEM_BYTES, "%s_c%" PRId32 "_r%" PRId32 ".", m->layer_name, column, row);
}

/* Only a file that is named just as a patch of this layer would be, sidecars included. */
static bool is_stale(const mirror *m, const char *file)
{
    size_t length = strlen(m->layer_name);
    if (strncmp(file, m->layer_name, length) != 0 || strncmp(file + length, "_c", 2) != 0)
        return false;
    char *end, stem[STEM_BYTES];
    int32_t column = (int32_t)strtol(file + length + 2, &end, 10);
    int32_t row = strncmp(end, "_r", 2) == 0 ? (int32_t)strtol(end + 2, NULL, 10) : 0;
    name_stem(m, column, row, stem);
    return strncmp(file, stem, strlen(stem)) == 0 &&
           !areas_named(m->written, m->written_count, column, row);
}

static dt_status remove_stale(const mirror *m, dt_error *error)
{
    DIR *folder = opendir(m->request->folder);
    if (!folder)
        return dt_fail_errno(error, "cannot read the folder %s", m->request->folder);
    char path[DT_PATH_BYTES];
    for (const struct dirent *file; (file = readdir(folder));)
        if (is_stale(m, file->d_name) &&
            dt_path_join(path, m->request->folder, file->d_name, NULL) == DT_OK)
            remove(path);
    closedir(folder);
    return DT_OK;
}

/* With one more post all round, its edge is unchanged ground, and meets the base without a seam. */
static dt_rect rect_of(const dtdb *ground, dtdb_layer_id layer, const area *a)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    dt_rect rect = dtdb_window_rect(ground, layer, a->window);
    return dt_rect_intersection(dt_rect_grown(rect, spec->layers[layer].detail_spacing_m),
                                spec->extent);
}

static bool is_current(const mirror *m, const area *a, dt_rect rect)
{
    const area *old = areas_named(m->written, m->written_count, a->column, a->row);
    bool current = old && memcmp(&old->window, &a->window, sizeof a->window) == 0;
    for (size_t i = 0; current && i < m->dirty_count; i++)
        current = !dt_rects_meet(m->dirty[i], rect);
    return current;
}

static dt_status write_area(const mirror *m, const dtdb *ground, const area *a, dt_error *error)
{
    dtdb_sampling sampling = m->request->sampling;
    dt_rect asked = sampling.rect;
    sampling.rect = rect_of(ground, sampling.layer, a);
    bool anywhere = asked.x0 == asked.x1 && asked.y0 == asked.y1;
    if (!(anywhere || dt_rects_meet(asked, sampling.rect)) || is_current(m, a, sampling.rect))
        return DT_OK;
    if (sampling.spacing_m == 0)
        sampling.spacing_m = dtdb_describe(ground)->layers[sampling.layer].detail_spacing_m;

    char stem[STEM_BYTES], name[STEM_BYTES + 64], path[DT_PATH_BYTES];
    name_stem(m, a->column, a->row, stem);
    snprintf(name, sizeof name, "%s%s", stem, m->request->ending);
    DT_TRY(dt_path_join(path, m->request->folder, name, error));
    DT_TRY(export_file(ground, &sampling, m->request->style, path, error));
    puts(path);
    return DT_OK;
}

/* New files come before stale ones go, so a changed place is never without one. */
static dt_status refresh(mirror *m, const dtdb *ground, dt_error *error)
{
    area *areas;
    size_t count;
    DT_TRY(dt_folder_make(m->request->folder, error));
    DT_TRY(areas_find(ground, m->request->sampling.layer, &areas, &count, error));
    dt_status status = DT_OK;
    for (size_t i = 0; i < count && status == DT_OK; i++)
        status = write_area(m, ground, &areas[i], error);
    if (status == DT_OK) {
        free(m->written);
        m->written = areas;
        m->written_count = count;
        m->dirty_count = 0;
        status = remove_stale(m, error);
    } else {
        free(areas);
    }
    fflush(stdout);
    return status;
}

static dt_status write_all(mirror *m, const dtdb *ground, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    if (m->request->sampling.layer >= spec->layer_count)
        return dt_fail(error, DT_NOT_FOUND, "the site has the layer %s no more", m->layer_name);
    memcpy(m->layer_name, spec->layers[m->request->sampling.layer].name, sizeof m->layer_name);
    for (char *slash; (slash = strchr(m->layer_name, '/'));)
        *slash = '_';
    m->written_count = 0;
    return refresh(m, ground, error);
}

static const dtdb *ground_of(const dt_dtr *dtr)
{
    return dtr->water ? dtr->water : dtr->ground;
}

static dt_status start(dt_dtr *dtr, dt_error *error)
{
    return write_all(dtr->state, ground_of(dtr), error);
}

static dt_status note_change(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error)
{
    (void)error;
    mirror *m = dtr->state;
    if (hey_you->kind != DT_HEY_LAYER || hey_you->layer != m->request->sampling.layer)
        return DT_OK;
    if (m->dirty_count == MAX_DIRTY)
        m->dirty[MAX_DIRTY - 1] = dt_rect_union(m->dirty[MAX_DIRTY - 1], hey_you->area);
    else
        m->dirty[m->dirty_count++] = hey_you->area;
    dtr->tick_s = GATHER_S;
    return DT_OK;
}

/* After a failure, such as a full disk, the ticks go on and try again. */
static dt_status catch_up(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    DT_TRY(refresh(dtr->state, ground_of(dtr), error));
    dtr->tick_s = 0;
    return DT_OK;
}

static bool should_stop(void *state)
{
    (void)state;
    return dt_stop_requested();
}

static dt_status follow(mirror *m, dt_error *error)
{
    bool of_water = site_layer_is_water(m->request->layer_name);
    const dt_dtr_spec spec = {.name = "dtctl export --follow",
                              .entities = DT_DTR_UNUSED,
                              .state = m,
                              .start = start,
                              .hey_you = of_water ? NULL : note_change,
                              .fluid_hey_you = of_water ? note_change : NULL,
                              .tick = catch_up};
    const dt_dtr_options options = {
        .site = m->request->site, .observer = dt_log_observer(), .should_stop = should_stop};
    DT_TRY(dt_stop_signals_catch(NULL, error));
    return dt_dtr_run(&spec, &options, error);
}

static dt_status write_once(mirror *m, const dtdb *ground, dt_error *error)
{
    DT_TRY(write_all(m, ground, error));
    if (m->written_count == 0)
        dt_log("the %s has not changed anywhere, so there is no patch", m->layer_name);
    return DT_OK;
}

dt_status export_patches(const export_request *request, const dtdb *ground, dt_error *error)
{
    mirror m = {.request = request};
    dt_status status = request->follow ? follow(&m, error) : write_once(&m, ground, error);
    free(m.written);
    return status;
}
