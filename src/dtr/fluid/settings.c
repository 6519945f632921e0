#include "dtr/fluid/settings.h"

#include "dtr/common/checklist.h"
#include "dtr/water/model.h"
#include "util/config.h"
#include "util/hash.h"
#include "util/lines.h"
#include "util/rect.h"
#include "util/text.h"

#include <unistd.h>

#define EVERYWHERE ((dt_rect){-1e11, -1e11, 1e11, 1e11})
#define MODEL_HEADING "HEURISTIC_FLUID_MODEL_CONFIG_FILE"
#define UNSET (-1)

typedef struct reading {
    dt_fluid_settings *settings;
    int model, edges;
    bool edge_given[DT_WATER_SIDES];
    char model_file[DT_PATH_BYTES], depth_file[DT_PATH_BYTES];
    char soils[DT_PATH_BYTES], munitions[DT_PATH_BYTES], detonations[DT_PATH_BYTES];
} reading;

/* ---- Sources ---- */

/* Either `few` or `many` numbers. Those that are left out keep their values. */
static dt_status parse_numbers(const char *value, double *numbers, size_t few, size_t many,
                               const char *form, dt_error *error)
{
    double read[8];
    size_t count = dt_parse_reals(value, read, few) ? few : many;
    if (!dt_parse_reals(value, read, count))
        return dt_fail(error, DT_INVALID, "\"%.60s\" is not %s", value, form);
    memcpy(numbers, read, count * sizeof *read);
    return DT_OK;
}

static dt_status add(dt_fluid_settings *settings, dt_fluid_fixture fixture, dt_error *error)
{
    dt_fluid_source *source = &fixture.source;
    bool has_sign = source->kind == DT_FLUID_SPRING || source->kind == DT_FLUID_LAKE;
    if (fabs(source->amount) > DT_FLUID_MAX_AMOUNT || (source->amount < 0 && !has_sign))
        return dt_fail(error, DT_INVALID, "%g is out of range", source->amount);
    if (source->seconds < 0 || dt_rect_is_empty(source->area))
        return dt_fail(error, DT_INVALID, "a time or a size is negative");
    const double numbers[] = {source->area.x0, source->area.y0, source->area.x1, source->area.y1,
                              source->amount,  source->seconds, source->kind,    fixture.in_cells};
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        source->id = dt_hash_add(source->id, dt_double_bits(numbers[i]));
    const dt_fluid_fixture *others = (const void *)settings->fixtures.data;
    for (size_t i = 0; i < settings->fixtures.size / sizeof fixture; i++)
        source->id += others[i].source.id == source->id; /* a line that is repeated counts again */
    dt_put(&settings->fixtures, &fixture, sizeof fixture);
    return settings->fixtures.failed ? dt_fail_memory(error) : DT_OK;
}

static dt_fluid_fixture at_point(dt_fluid_source_kind kind, const double n[3])
{
    return (dt_fluid_fixture){{0, kind, {n[0], n[1], n[0], n[1]}, .amount = n[2]}, false};
}

static dt_status parse_source(void *settings, char *value, dt_error *error)
{
    double n[4] = {0};
    DT_TRY(parse_numbers(value, n, 3, 4, "X Y RATE, or X Y RATE SECONDS", error));
    dt_fluid_fixture spring = at_point(DT_FLUID_SPRING, n);
    spring.source.seconds = n[3];
    return add(settings, spring, error);
}

static dt_status parse_grid_source(void *settings, char *value, dt_error *error)
{
    double n[3];
    DT_TRY(parse_numbers(value, n, 3, 3, "COLUMN ROW RATE", error));
    dt_fluid_fixture spring = at_point(DT_FLUID_SPRING, n);
    spring.in_cells = true;
    return add(settings, spring, error);
}

static dt_status parse_lake(void *settings, char *value, dt_error *error)
{
    double n[3];
    DT_TRY(parse_numbers(value, n, 3, 3, "X Y LEVEL", error));
    return add(settings, at_point(DT_FLUID_LAKE, n), error);
}

static dt_status parse_rain(void *settings, char *value, dt_error *error)
{
    double n[5] = {0, EVERYWHERE.x0, EVERYWHERE.y0, EVERYWHERE.x1, EVERYWHERE.y1};
    DT_TRY(parse_numbers(value, n, 1, 5, "MM_AN_HOUR, or MM_AN_HOUR X0 Y0 X1 Y1", error));
    const dt_fluid_source rain = {0, DT_FLUID_RAIN, {n[1], n[2], n[3], n[4]}, .amount = n[0]};
    return add(settings, (dt_fluid_fixture){.source = rain}, error);
}

static dt_status parse_raft(void *settings, char *value, dt_error *error)
{
    double n[5] = {0, 0, 4, 2, 0.2};
    DT_TRY(parse_numbers(value, n, 2, 5, "X Y, or X Y LENGTH BEAM DRAUGHT", error));
    dt_rect area = {n[0] - n[3] / 2, n[1] - n[2] / 2, n[0] + n[3] / 2, n[1] + n[2] / 2};
    return add(settings, (dt_fluid_fixture){.source = {0, DT_FLUID_RAFT, area, n[4], 0}}, error);
}

/* ---- The other settings ---- */

static const char *const edge_kinds[] = {"closed", "open", "level", "inflow", NULL};

static dt_status parse_edge(void *context, char *value, dt_error *error)
{
    dt_water_edge *edge = context;
    int kind = DT_WATER_CLOSED;
    char *word = dt_next_word(&value);
    if (!word)
        return dt_fail(error, DT_INVALID, "it has no value");
    DT_TRY(dt_field_store(&(dt_field){.integer = &kind, .choices = edge_kinds}, word, error));
    edge->kind = (dt_water_edge_kind)kind;
    value += strspn(value, " \t");
    if (kind == DT_WATER_LEVEL)
        return dt_field_store(&(dt_field){.real = &edge->level_m, .min = -2e4, .max = 2e4}, value,
                              error);
    if (kind == DT_WATER_INFLOW)
        return dt_field_store(&(dt_field){.real = &edge->inflow_m2_s, .max = 1e3}, value, error);
    return *value ? dt_fail(error, DT_INVALID, "\"%s\" takes no number", word) : DT_OK;
}

static dt_status parse_manning(void *manning_n, char *value, dt_error *error)
{
    if (dt_name_equal(value, "soil"))
        return DT_OK;
    return dt_field_store(&(dt_field){.real = manning_n, .max = 1}, value, error);
}

static dt_status read_model_file(const char *path, const dt_observer *observer,
                                 dt_fluid_settings *settings, dt_error *error)
{
    static const char *const names[4][2] = {
        {"p1_x", "p1_y"}, {"p2_x", "p2_y"}, {"p3_x", "p3_y"}, {"p4_x", "p4_y"}};
    dt_point p[4] = {{0, 0}};
    dt_field fields[11] = {
        {"spacing_s", .real = &settings->spacing_m.x, .min = 0.01, .max = 1000},
        {"spacing_t", .real = &settings->spacing_m.y, .min = 0.01, .max = 1000},
    };
    for (size_t i = 0; i < 4; i++) {
        fields[2 + 2 * i] = (dt_field){names[i][0], .real = &p[i].x, .required = true};
        fields[3 + 2 * i] = (dt_field){names[i][1], .real = &p[i].y, .required = true};
    }
    dt_config config = {path, MODEL_HEADING, fields, .observer = observer};
    DT_TRY(dt_config_read(&config, error));
    for (size_t i = 0; i < 4; i++)
        settings->extent = dt_rect_union(settings->extent, dt_rect_around(p[i], 0));
    if (settings->extent.x0 == settings->extent.x1 || settings->extent.y0 == settings->extent.y1)
        dt_config_fault(&config, 0, "the four corners enclose nothing");
    return dt_config_verdict(&config, error);
}

/* Where the report's second file lies beside the first, the report's model is meant. */
static void choose_model(reading *r, dt_config *config)
{
    dt_water_options *options = &r->settings->options;
    char usual[DT_PATH_BYTES];
    if (!*r->model_file && r->model != DT_WATER_SHALLOW &&
        dt_path_beside(usual, config->path, "fluidModel.cfg", NULL) == DT_OK &&
        access(usual, F_OK) == 0)
        memcpy(r->model_file, usual, sizeof usual);
    options->model = (dt_water_model)(r->model != UNSET ? r->model
                                      : *r->model_file  ? DT_WATER_FLAT
                                                        : DT_WATER_SHALLOW);
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        dt_water_edge *edge = &options->edges[side];
        edge->kind = r->edge_given[side] ? edge->kind : (dt_water_edge_kind)r->edges;
        if (options->model == DT_WATER_FLAT && edge->kind > DT_WATER_OPEN)
            dt_config_fault(config, 0, "the flat model has no %s edge; make it open or closed",
                            edge_kinds[edge->kind]);
    }
}

#define EDGE(name, side)                                                                           \
    {                                                                                              \
        name, .parse = parse_edge, .context = &s->options.edges[side],                             \
              .given = &r->edge_given[side]                                                        \
    }

static dt_status read_file(const char *path, const dt_observer *observer, reading *r,
                           dt_error *error)
{
    static const char *const models[] = {"shallow", "flat", NULL};
    static const char *const plain_edges[] = {"closed", "open", NULL};
    dt_fluid_settings *s = r->settings;
    double rate_hz = 1 / s->period_s;
    int threads = 1, samples; /* the report's query size has no work left to do */
    const dt_field fields[] = {
        {"model", .integer = &r->model, .choices = models},
        {"model_file", .path = r->model_file},
        {"Hz", .real = &rate_hz, .min = 0.1, .max = 1000},
        {"num_cycles_per_update", .integer = &s->cycles_per_update, .min = 1, .max = 1000},
        {"max_samples_per_query", .integer = &samples},
        {"cpu_share", .real = &s->cpu_share, .min = 0.001, .max = 0.95},
        {"threads", .integer = &threads, .min = 1, .max = DT_WATER_MAX_THREADS},
        {"visible_depth", .real = &s->visible_m, .min = 0.001, .max = 1},
        {"manning", .parse = parse_manning, .context = &s->manning_n},
        {"infiltration", .flag = &s->infiltration},
        {"viscosity", .real = &s->options.viscosity_m2_s, .max = 1e3},
        {"edges", .integer = &r->edges, .choices = plain_edges},
        EDGE("edge_west", DT_WATER_WEST),
        EDGE("edge_east", DT_WATER_EAST),
        EDGE("edge_south", DT_WATER_SOUTH),
        EDGE("edge_north", DT_WATER_NORTH),
        {"wakes", .flag = &s->wakes},
        {"hull", .real = s->hull_m, .count = 3, .min = 0.01, .max = 500},
        {"source", .parse = parse_source, .context = s, .repeats = true},
        {"fluid_source", .parse = parse_grid_source, .context = s, .repeats = true},
        {"rain", .parse = parse_rain, .context = s, .repeats = true},
        {"lake", .parse = parse_lake, .context = s, .repeats = true},
        {"raft", .parse = parse_raft, .context = s, .repeats = true},
        {"depth_file", .path = r->depth_file},
        {"soils", .path = r->soils},
        {"default_tnt_kg", .real = &s->default_tnt_kg, .max = 1e6},
        {"munitions", .path = r->munitions},
        {"detonations", .path = r->detonations},
        {0},
    };
    dt_config config = {path, "FLUID_DTR_CONFIG_FILE", fields, .observer = observer};
    dt_status status = dt_config_read(&config, error);
    s->period_s = 1 / rate_hz;
    s->options.threads = (uint32_t)threads;
    choose_model(r, &config);
    return config.faults ? dt_config_verdict(&config, error) : status;
}

static dt_status read_depths(const char *path, const dt_observer *observer,
                             dt_fluid_settings *settings, dt_error *error)
{
    const dtdb_import import = {.content = DTDB_QUANTITIES, .keep_voids = true};
    dtdb_raster *depths = &settings->depths;
    DT_TRY(dtdb_raster_import(&path, 1, &import, observer, depths, error));
    dtdb_statistics found = dtdb_raster_statistics(depths);
    if (found.min < 0 || found.max > 2e4)
        return dt_fail(error, DT_INVALID,
                       "%s holds %g to %g, which are not depths of water in metres", path,
                       found.min, found.max);
    for (size_t i = 0; i < (size_t)depths->columns * depths->rows; i++) {
        depths->posts[i] = isnan(depths->posts[i]) ? 0 : depths->posts[i];
        settings->depths_id = dt_hash_add(settings->depths_id, dt_float_bits(depths->posts[i]));
    }
    return DT_OK;
}

/* Given alone, such a file means the flat model with the defaults. */
static bool is_model_file(const char *path)
{
    dt_lines lines;
    if (dt_lines_open(&lines, path, NULL) != DT_OK)
        return false;
    const char *heading = dt_lines_next(&lines);
    bool is = heading && dt_name_equal(heading, MODEL_HEADING);
    dt_lines_close(&lines);
    return is;
}

dt_status dt_fluid_settings_load(const char *path, const dt_observer *observer,
                                 dt_fluid_settings *settings, dt_error *error)
{
    *settings = (dt_fluid_settings){.extent = DT_NO_RECT,
                                    .period_s = 0.125,
                                    .cpu_share = 0.9,
                                    .visible_m = 0.002,
                                    .cycles_per_update = 2,
                                    .manning_n = UNSET,
                                    .wakes = true,
                                    .default_tnt_kg = DT_USUAL_TNT_KG,
                                    .hull_m = {8, 3.5, 0.5}};
    reading r = {.settings = settings, .model = UNSET};
    dt_checklist list = {observer, error};
    if (path && is_model_file(path)) {
        settings->options.model = DT_WATER_FLAT;
        dt_text_copy(r.model_file, sizeof r.model_file, path);
    } else if (path) {
        dt_checklist_note(&list, read_file(path, observer, &r, &list.fault));
    }

    if (*r.model_file)
        dt_checklist_note(&list, read_model_file(r.model_file, observer, settings, &list.fault));
    if (*r.depth_file)
        dt_checklist_note(&list, read_depths(r.depth_file, observer, settings, &list.fault));
    dt_checklist_note(&list, dt_soils_load(r.soils, observer, &settings->soils, &list.fault));
    dt_checklist_note(&list,
                      dt_munitions_load(r.munitions, observer, &settings->munitions, &list.fault));
    dt_checklist_note(
        &list, dt_couplings_load(r.detonations, observer, &settings->couplings, &list.fault));
    return list.status;
}

void dt_fluid_settings_free(dt_fluid_settings *settings)
{
    dt_buffer_free(&settings->fixtures);
    dtdb_raster_free(&settings->depths);
    dt_soils_free(settings->soils);
    dt_munitions_free(settings->munitions);
    *settings = (dt_fluid_settings){0};
}
