/* dtctl mines. */
#include "actions.h"
#include "commands.h"
#include "site.h"

#include "util/dis_fields.h"
#include "util/hash.h"
#include "util/json_writer.h"
#include "util/raster_options.h"
#include "util/rect.h"
#include "util/text.h"
#include "util/words.h"

#include <dt/mine.h>

#include <stdlib.h>

#define MAX_MINES 10000000

/* Which options were given, for the actions that take or need them. */
enum {
    AT,
    FROM,
    TO,
    SPACING,
    ROWS,
    ROW_SPACING,
    RECT,
    COUNT,
    SEED,
    MUNITION,
    FUSE,
    RADIUS,
    TRIGGER,
    FIELD,
    JSON,
    ALL,
    OPTIONS
};
#define OF_A_MINE (1 << MUNITION | 1 << FUSE | 1 << RADIUS | 1 << TRIGGER | 1 << FIELD)

typedef struct order {
    bool given[OPTIONS];
    double at[2], from[2], to[2], spacing_m, row_spacing_m;
    int rows, count, seed, fuse, field;
    dt_rect rect;
    dt_mine model;

    dt_terrain *terrain;
    dt_buffer mines;
} order;

static dt_mine *mines_of(const order *o, size_t *count)
{
    *count = o->mines.size / sizeof(dt_mine);
    return (void *)o->mines.data;
}

/* ---- Laying ---- */

static bool note_field(void *highest, const dt_mine *mine)
{
    if (mine->field > *(int *)highest)
        *(int *)highest = mine->field;
    return true;
}

static void place(order *o, double x, double y)
{
    o->model.at = (dt_point){x, y};
    dt_put(&o->mines, &o->model, sizeof o->model);
}

static dt_status lay_placed(order *o, dt_error *error)
{
    const dtdb *ground = dt_terrain_ground(o->terrain);
    if (!o->given[FIELD]) {
        dt_status status =
            dt_mines_near(ground, dtdb_describe(ground)->extent, note_field, &o->field);
        if (status != DT_OK)
            return dt_fail_to_read(error, status, "the mines");
        o->field += o->field < UINT16_MAX;
    }
    if (o->mines.failed)
        return dt_fail_memory(error);
    size_t count;
    dt_mine *mines = mines_of(o, &count);
    for (size_t i = 0; i < count; i++)
        mines[i].field = (uint16_t)o->field;
    DT_TRY(dt_mines_lay(o->terrain, mines, count, &(dt_write){.cause = "dtctl mines"}, error));
    printf("Laid %zu mine%s in field %d.\n", count, count == 1 ? "" : "s", o->field);
    return DT_OK;
}

static dt_status lay_one(void *context, dt_error *error)
{
    order *o = context;
    place(o, o->at[0], o->at[1]);
    return lay_placed(o, error);
}

/* Every other row is staggered by half a spacing, so that no straight lane is left. */
static dt_status lay_rows(void *context, dt_error *error)
{
    order *o = context;
    double length_m = hypot(o->to[0] - o->from[0], o->to[1] - o->from[1]);
    if (length_m == 0)
        return dt_fail(error, DT_INVALID, "--from and --to are one point; for one mine, use lay");
    if (!(length_m / o->spacing_m * o->rows <= MAX_MINES))
        return dt_fail(error, DT_INVALID, "that is over %d mines; widen --spacing", MAX_MINES);
    dt_point along = {(o->to[0] - o->from[0]) / length_m, (o->to[1] - o->from[1]) / length_m};
    for (int row = 0; row < o->rows; row++) {
        double left_m = row * o->row_spacing_m, stagger = row % 2 / 2.0;
        for (int i = 0; (i + stagger) * o->spacing_m <= length_m * (1 + 1e-9); i++) {
            double along_m = fmin((i + stagger) * o->spacing_m, length_m);
            place(o, o->from[0] + along_m * along.x - left_m * along.y,
                  o->from[1] + along_m * along.y + left_m * along.x);
        }
    }
    return lay_placed(o, error);
}

static dt_status scatter(void *context, dt_error *error)
{
    order *o = context;
    dt_rect extent = dtdb_describe(dt_terrain_ground(o->terrain))->extent;
    char text[RECT_TEXT_BYTES];
    if (!dt_rect_holds(extent, (dt_point){o->rect.x0, o->rect.y0}) ||
        !dt_rect_holds(extent, (dt_point){o->rect.x1, o->rect.y1}))
        return dt_fail(error, DT_INVALID, "the rectangle reaches outside the terrain (%s)",
                       format_rect(text, extent));
    uint64_t random = o->given[SEED] ? (uint64_t)o->seed : dt_random_id();
    for (int i = 0; i < o->count; i++) {
        double x = dt_random_between(&random, o->rect.x0, o->rect.x1);
        place(o, x, dt_random_between(&random, o->rect.y0, o->rect.y1));
    }
    return lay_placed(o, error);
}

/* ---- Listing and clearing ---- */

static bool keep_if_chosen(void *context, const dt_mine *mine)
{
    order *o = context;
    if (dt_rect_holds(o->rect, mine->at) && (!o->given[FIELD] || mine->field == o->field))
        dt_put(&o->mines, mine, sizeof *mine);
    return true;
}

static dt_status choose(order *o, dt_error *error)
{
    const dtdb *ground = dt_terrain_ground(o->terrain);
    if (!o->given[RECT])
        o->rect = dtdb_describe(ground)->extent;
    dt_status status = dt_mines_near(ground, o->rect, keep_if_chosen, o);
    if (status != DT_OK)
        return dt_fail_to_read(error, status, "the mines");
    return o->mines.failed ? dt_fail_memory(error) : DT_OK;
}

static int compare_mines(const void *left, const void *right)
{
    const dt_mine *a = left, *b = right;
    if (a->field != b->field)
        return a->field < b->field ? -1 : 1;
    if (a->at.y != b->at.y)
        return a->at.y < b->at.y ? -1 : 1;
    if (a->at.x != b->at.x)
        return a->at.x < b->at.x ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static dt_status print_json(const dt_mine *mine, dt_error *error)
{
    char type[DT_DIS_TEXT_BYTES];
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_real(&json, "x", mine->at.x);
    dt_json_put_real(&json, "y", mine->at.y);
    dt_json_put_count(&json, "field", mine->field);
    dt_json_put_text(&json, "munition", dt_dis_type_format(type, mine->munition));
    dt_json_put_text(&json, "fuse", dt_fuse_names[mine->fuse]);
    dt_json_put_real(&json, "radius_m", mine->radius_m);
    dt_json_put_real(&json, "trigger_kg", mine->trigger_kg);
    dt_json_put_key(&json, "key", mine->key);
    dt_json_end_object(&json);
    return dt_json_write_line(&json, stdout, error);
}

static dt_status list(void *context, dt_error *error)
{
    order *o = context;
    DT_TRY(choose(o, error));
    size_t count;
    dt_mine *mines = mines_of(o, &count);
    if (count > 0)
        qsort(mines, count, sizeof *mines, compare_mines);
    for (size_t i = 0; i < count; i++) {
        const dt_mine *mine = &mines[i];
        char type[DT_DIS_TEXT_BYTES];
        if (o->given[JSON])
            DT_TRY(print_json(mine, error));
        else
            printf("%.2f %.2f  field %u  %s  %s %g m  %g kg\n", mine->at.x, mine->at.y, mine->field,
                   dt_dis_type_format(type, mine->munition), dt_fuse_names[mine->fuse],
                   mine->radius_m, mine->trigger_kg);
    }
    return DT_OK;
}

static dt_status clear(void *context, dt_error *error)
{
    order *o = context;
    DT_TRY(choose(o, error));
    size_t count;
    const dt_mine *mines = mines_of(o, &count);
    DT_TRY(dt_mines_remove(o->terrain, mines, count, &(dt_write){.cause = "dtctl mines"}, error));
    printf("Cleared %zu mine%s.\n", count, count == 1 ? "" : "s");
    return DT_OK;
}

/* ---- The command line ---- */

static const action actions[] = {
    {"lay", lay_one, 1 << AT, OF_A_MINE},
    {"rows", lay_rows, 1 << FROM | 1 << TO,
     1 << SPACING | 1 << ROWS | 1 << ROW_SPACING | OF_A_MINE},
    {"scatter", scatter, 1 << RECT | 1 << COUNT, 1 << SEED | OF_A_MINE},
    {"list", list, 0, 1 << RECT | 1 << FIELD | 1 << JSON},
    {"clear", clear, 0, 1 << RECT | 1 << FIELD | 1 << ALL},
    {0},
};

static const char details[] =
    "Actions:\n"
    "  lay --at X,Y                    one mine\n"
    "  rows --from X,Y --to X,Y        a row between the two, and any more to its left\n"
    "  scatter --rect ... --count N    at random\n"
    "  list [--rect ...] [--field N]   the live mines, one a line\n"
    "  clear (--rect ... | --field N | --all)";

int command_mines(int argc, char **argv)
{
    order o = {.spacing_m = 4, .row_spacing_m = 8, .rows = 1};
    o.model = dt_mine_default(DT_FUSE_PROXIMITY);
    dt_field options[OPTIONS + 1] = {
        [AT] = {"at", .argument = "X,Y", .help = "where the mine goes", .real = o.at, .count = 2},
        [FROM] = {"from", .argument = "X,Y", .help = "the first row's start", .real = o.from,
                  .count = 2},
        [TO] = {"to", .argument = "X,Y", .help = "and its end", .real = o.to, .count = 2},
        [SPACING] = {"spacing", .argument = "M", .help = "within a row (4)", .real = &o.spacing_m,
                     .min = 0.01, .max = 1e6},
        [ROWS] = {"rows", .argument = "N", .help = "how many (1)", .integer = &o.rows, .min = 1,
                  .max = 10000},
        [ROW_SPACING] = {"row-spacing", .argument = "M",
                         .help = "between rows; negative is to the right (8)",
                         .real = &o.row_spacing_m, .min = -1e6, .max = 1e6},
        [RECT] = {"rect", .argument = "X0,Y0,X1,Y1", .help = "edges included",
                  .parse = dt_parse_rect, .context = &o.rect},
        [COUNT] = {"count", .argument = "N", .help = "how many to scatter", .integer = &o.count,
                   .min = 1, .max = MAX_MINES},
        [SEED] = {"seed", .argument = "N", .help = "the same seed scatters the same way",
                  .integer = &o.seed},
        [MUNITION] = {"munition", .argument = "TYPE", .help = "by number or name (m21)",
                      .parse = dt_field_parse_type, .context = &o.model.munition},
        [FUSE] = {"fuse", .help = "set off by the hull, or by a track or wheel (proximity)",
                  .integer = &o.fuse, .choices = dt_fuse_names},
        [RADIUS] = {"radius", .argument = "M",
                    .help = "how near that must come (0.5; for pressure, 0.1)",
                    .real = &o.model.radius_m, .max = DT_MINE_MAX_RADIUS_M},
        [TRIGGER] = {"trigger-kg", .argument = "KG", .help = "anything lighter passes (150)",
                     .real = &o.model.trigger_kg, .max = 1e7},
        [FIELD] = {"field", .argument = "N", .help = "the field's number (when laying, the next)",
                   .integer = &o.field, .max = UINT16_MAX},
        [JSON] = {"json", .help = "list one JSON object a line", .flag = &o.given[JSON]},
        [ALL] = {"all", .help = "clear every mine", .flag = &o.given[ALL]},
    };
    for (size_t i = 0; i < OPTIONS; i++)
        options[i].given = &o.given[i];
    const dt_usage usage = {"dtctl mines",
                            "DIR ACTION",
                            "Lays, lists or clears mines, at every linked site.",
                            details,
                            options,
                            2,
                            2};
    dt_options_parse(&usage, argc, argv);
    const action *chosen = action_named(&usage, actions, argv[1]);
    if (chosen->run == clear && o.given[ALL] == (o.given[RECT] || o.given[FIELD]))
        dt_options_refuse(&usage, "clear needs --rect or --field, or else --all");
    o.model.fuse = (dt_fuse)o.fuse;
    if (!o.given[RADIUS])
        o.model.radius_m = dt_mine_default(o.model.fuse).radius_m;

    dt_error error;
    dt_status status = site_terrain(argv[0], &o.terrain, &error);
    if (status == DT_OK)
        status = chosen->run(&o, &error);
    dt_terrain_log_off(o.terrain);
    dt_buffer_free(&o.mines);
    return exit_status(status, &error);
}
