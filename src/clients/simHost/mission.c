#include "mission.h"

#include "util/config.h"
#include "util/lines.h"
#include "util/log.h"
#include "util/text.h"
#include "util/words.h"

#include <ctype.h>
#include <stdlib.h>

#define HEADING "SIMHOST_SCRIPT"

dt_status mission_add_vehicle(mission *m, const char *name, dt_error *error)
{
    if (m->count == MAX_VEHICLES)
        return dt_fail(error, DT_FULL, "one simHost runs at most %d vehicles", MAX_VEHICLES);
    plan *grown = dt_array_grow(m->plans, &m->capacity, m->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    m->plans = grown;
    plan *p = &grown[m->count];
    *p = (plan){.entity = {.force = DT_FORCE_FRIENDLY, .algorithm = DT_RECKON_RPW}};
    DT_TRY(dt_vehicle_spec_load(name, dt_log_checker(), &p->spec, error));
    m->count++;
    dt_status status = model_find(p->spec->model, &p->model, error);
    if (status == DT_OK && *p->spec->equipment)
        status = equipment_find(p->spec->equipment, &p->equipment, error);
    if (status != DT_OK) {
        dt_error_prefix(error, "%s: ", name);
        return DT_INVALID;
    }
    p->entity.type = p->spec->type;
    dt_text_copy(p->entity.marking, sizeof p->entity.marking, p->spec->name);
    return DT_OK;
}

/* ---- Commands ---- */

static dt_status parse_place(void *place, char *value, dt_error *error)
{
    double xy[2];
    if (!dt_parse_reals(value, xy, 2))
        return dt_fail(error, DT_INVALID, "\"%.60s\" is not a place; write X,Y", value);
    *(dt_point *)place = (dt_point){xy[0], xy[1]};
    return DT_OK;
}

static dt_status parse_marking(void *context, char *value, dt_error *error)
{
    dt_entity *entity = context;
    if (!dt_text_copy(entity->marking, sizeof entity->marking, value))
        return dt_fail(error, DT_INVALID, "DIS allows a marking 11 bytes; shorten it");
    return DT_OK;
}

/* For the last vehicle. Two with one id would show as one that leaps between their places. */
static dt_status parse_id(void *context, char *value, dt_error *error)
{
    mission *m = context;
    plan *last = &m->plans[m->count - 1];
    dt_dis_id id;
    DT_TRY(dt_dis_id_parse(value, &id, error));
    if (id.site == UINT16_MAX || id.application == UINT16_MAX || id.number == 0 ||
        id.number > LAST_ENTITY_NUMBER)
        return dt_fail(error, DT_INVALID,
                       "DIS reserves that id; keep SITE and APP under %d, and N from 1 to %d",
                       UINT16_MAX, LAST_ENTITY_NUMBER);
    for (const plan *p = m->plans; p < last; p++)
        if (dt_dis_id_key(p->entity.id) == dt_dis_id_key(id))
            return dt_fail(error, DT_INVALID,
                           "the vehicle of line %u has it already; choose another", p->line);
    last->entity.id = id;
    return DT_OK;
}

static dt_status parse_signal(void *signal, char *value, dt_error *error)
{
    if (!dt_text_copy(signal, SIGNAL_BYTES, value))
        return dt_fail(error, DT_INVALID, "a signal's name has at most %d bytes", SIGNAL_BYTES - 1);
    return DT_OK;
}

static dt_status parse_blade(void *context, char *value, dt_error *error)
{
    action *a = context;
    if (dt_name_equal(value, "up")) {
        a->kind = STOW_BLADE;
        return DT_OK;
    }
    const dt_field depth = {.real = &a->amount, .min = -DEEPEST_M, .max = DEEPEST_M};
    return dt_field_store(&depth, value, error);
}

static dt_status add_action(plan *p, const action *a, dt_error *error)
{
    if (a->kind == SET_BLADE && !(p->equipment && p->equipment->has_blade))
        return dt_fail(error, DT_INVALID, "the %s has no blade; take a dozer or a breacher",
                       p->spec->name);
    if (a->kind == GIVE_ORDER && !(p->equipment && p->equipment->order))
        return dt_fail(error, DT_INVALID, "the %s carries no bridge; take an avlb", p->spec->name);
    action *grown = dt_array_grow(p->actions, &p->capacity, p->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    p->actions = grown;
    grown[p->count++] = *a;
    return DT_OK;
}

static dt_status take_equipment_file(const mission *m, plan *p, const char *file, dt_error *error)
{
    if (!p->equipment)
        return dt_fail(error, DT_INVALID, "the %s has no equipment", p->spec->name);
    if (!p->equipment_path && !(p->equipment_path = calloc(1, DT_PATH_BYTES)))
        return dt_fail_memory(error);
    p->spec->equipment_path = p->equipment_path;
    return dt_path_beside(p->equipment_path, m->script ? m->script : "", file, error);
}

static dt_status refuse_command(const dt_field *commands, const char *name, dt_error *error)
{
    const char *meant = dt_field_guess(commands, name);
    if (meant)
        return dt_fail(error, DT_INVALID, "unknown command \"%.60s\"; did you mean \"%s\"?", name,
                       meant);
    return dt_fail(error, DT_INVALID, "unknown command \"%.60s\"; simHost --help lists them", name);
}

dt_status mission_command(mission *m, const char *name, char *value, unsigned line, dt_error *error)
{
    static const action begun[] = {
        {.kind = GO_TO},
        {.kind = BACK_TO},
        {.kind = TRY_TO},
        {.kind = FACE},
        {.kind = SET_SPEED},
        {.kind = SET_BLADE},
        {.kind = WAIT},
        {GIVE_ORDER, .order = DT_ORDER_LAUNCH},
        {GIVE_ORDER, .order = DT_ORDER_RECOVER},
        {.kind = SIGNAL},
        {.kind = AWAIT},
    };
    plan *p = &m->plans[m->count - 1];
    action a = {0};
    char file[DT_PATH_BYTES] = "";
    int force = p->entity.force;
    const dt_field commands[] = {
        /* The actions, in the order of `begun`. */
        {"to", .parse = parse_place, .context = &a.place},
        {"back", .parse = parse_place, .context = &a.place},
        {"try", .parse = parse_place, .context = &a.place},
        {"face", .real = &a.amount, .min = -360, .max = 360},
        {"speed", .real = &a.amount, .min = 0.1, .max = 100},
        {"blade", .parse = parse_blade, .context = &a},
        {"wait", .real = &a.amount, .max = 1e6},
        {.name = "launch"},
        {.name = "recover"},
        {"signal", .parse = parse_signal, .context = a.signal},
        {"await", .parse = parse_signal, .context = a.signal},

        {"at", .parse = parse_place, .context = &p->start, .given = &p->has_start},
        {"heading", .real = &p->heading_deg, .min = -360, .max = 360, .given = &p->has_heading},
        {"marking", .parse = parse_marking, .context = &p->entity},
        {"force", .integer = &force, .choices = dt_force_names},
        {"equipment_file", .path = file},
        {"id", .parse = parse_id, .context = m},
        {0},
    };
    const dt_field *command = dt_field_find(commands, name);
    if (!command)
        return refuse_command(commands, name, error);
    size_t index = (size_t)(command - commands);
    bool acts = index < DT_COUNT(begun);
    if (acts)
        a = begun[index];
    a.line = line;

    dt_status status = DT_OK;
    if ((a.kind == GIVE_ORDER) != (*value == '\0'))
        status = dt_fail(error, DT_INVALID, *value ? "it takes no value" : "it needs a value");
    if (status == DT_OK)
        status = dt_field_store(command, value, error);
    p->entity.force = (uint8_t)force;
    if (status == DT_OK && *file)
        status = take_equipment_file(m, p, file, error);
    if (status == DT_OK && acts)
        status = add_action(p, &a, error);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", command->name);
    return status;
}

/* ---- Routes and scripts ---- */

static dt_status take_word(mission *m, char *word, dt_error *error)
{
    if (isalpha((unsigned char)*word))
        return mission_command(m, word, dt_config_cut_name(word), 0, error);
    plan *p = &m->plans[m->count - 1];
    action a = {.kind = GO_TO};
    DT_TRY(parse_place(&a.place, word, error));
    if (p->has_start)
        return add_action(p, &a, error);
    p->start = a.place;
    p->has_start = true;
    return DT_OK;
}

dt_status mission_read_route(mission *m, const char *route, dt_error *error)
{
    char *copy = strdup(route), *rest = copy;
    if (!copy)
        return dt_fail_memory(error);
    const plan *p = &m->plans[m->count - 1];
    size_t before = p->count;
    dt_status status = DT_OK;
    for (char *word; status == DT_OK && (word = dt_next_route_word(&rest));)
        status = take_word(m, word, error);
    free(copy);
    if (status == DT_OK && (!p->has_start || p->count == before))
        return dt_fail(error, DT_INVALID, "it needs a start and a goal, as in \"10,10 50,10\"");
    return status;
}

/* A vehicle file is looked for beside the script first. */
static dt_status add_named_in_script(mission *m, char *value, unsigned line, dt_error *error)
{
    const char *name = dt_next_word(&value);
    if (!name || dt_next_word(&value))
        return dt_fail(error, DT_INVALID, "vehicle: it takes one name, or a path in double quotes");
    char beside[DT_PATH_BYTES];
    DT_TRY(dt_path_beside(beside, m->script, name, error));
    DT_TRY(mission_add_vehicle(m, strpbrk(name, "./") ? beside : name, error));
    m->plans[m->count - 1].line = line;
    return DT_OK;
}

static dt_status take_line(mission *m, char *line, unsigned number, dt_error *error)
{
    char *value = dt_config_cut_name(line);
    if (dt_name_equal(line, "vehicle"))
        return add_named_in_script(m, value, number, error);
    if (m->count == 0)
        return dt_fail(error, DT_INVALID, "name a vehicle first, as in \"vehicle dozer\"");
    return mission_command(m, line, value, number, error);
}

static dt_status blame(const mission *m, unsigned line, dt_error *error)
{
    if (m->script)
        dt_error_prefix(error, "%s:%u: ", m->script, line);
    return DT_INVALID;
}

static dt_status take_lines(mission *m, dt_lines *lines, dt_error *error)
{
    char *line = dt_lines_next(lines);
    if (!line || !dt_name_equal(line, HEADING))
        return dt_fail(error, DT_INVALID, "%s: the file must begin with the line " HEADING,
                       m->script);
    while ((line = dt_lines_next(lines)))
        if (take_line(m, line, lines->number, error) != DT_OK)
            return blame(m, lines->number, error);
    if (m->count == 0)
        return dt_fail(error, DT_INVALID, "%s: it names no vehicle; add one", m->script);
    for (size_t i = 0; i < m->count; i++) {
        if (!m->plans[i].has_start) {
            dt_error_set(error, "this vehicle has no start; add \"at X,Y\"");
            return blame(m, m->plans[i].line, error);
        }
    }
    return DT_OK;
}

dt_status mission_read_script(mission *m, const char *path, dt_error *error)
{
    dt_lines lines;
    DT_TRY(dt_lines_open(&lines, path, error));
    m->script = path;
    dt_status status = take_lines(m, &lines, error);
    dt_lines_close(&lines);
    return status;
}

/* ---- Checks ---- */

static bool is_given(const mission *m, const char *signal)
{
    for (const plan *p = m->plans; p < m->plans + m->count; p++)
        for (size_t i = 0; i < p->count; i++)
            if (p->actions[i].kind == SIGNAL && dt_name_equal(p->actions[i].signal, signal))
                return true;
    return false;
}

dt_status mission_check_signals(const mission *m, dt_error *error)
{
    for (const plan *p = m->plans; p < m->plans + m->count; p++) {
        for (size_t i = 0; i < p->count; i++) {
            const action *a = &p->actions[i];
            if (a->kind == AWAIT && !is_given(m, a->signal)) {
                dt_error_set(error, "await: no vehicle has the line \"signal %s\"", a->signal);
                return blame(m, a->line, error);
            }
        }
    }
    return DT_OK;
}

dt_status mission_check_places(const mission *m, const dt_vehicle_world *world, dt_error *error)
{
    for (const plan *p = m->plans; p < m->plans + m->count; p++) {
        if (p->has_start && dt_vehicle_check_place(world, p->start, error) != DT_OK) {
            dt_error_prefix(error, "the start ");
            return blame(m, p->line, error);
        }
        for (size_t i = 0; i < p->count; i++) {
            const action *a = &p->actions[i];
            if (action_is_leg(a) && dt_vehicle_check_place(world, a->place, error) != DT_OK) {
                dt_error_prefix(error, "the route's point ");
                return blame(m, a->line, error);
            }
        }
    }
    return DT_OK;
}

void mission_free(mission *m)
{
    for (size_t i = 0; i < m->count; i++) {
        dt_vehicle_spec_free(m->plans[i].spec);
        free(m->plans[i].equipment_path);
        free(m->plans[i].actions);
    }
    free(m->plans);
}
