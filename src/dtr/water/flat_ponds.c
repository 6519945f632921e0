/* The flat-surface model's ponds: how they are founded, spread, merge, spill and draw back.
 * If memory runs out, a pond takes no more cells. It keeps its water. */
#include "dtr/water/flat.h"

#include <math.h>
#include <stdlib.h>

/* A broad-crested weir passes q = (2/3)^1.5 sqrt(g) H^1.5 for each metre of its width. */
#define WEIR 1.705

#define MERGE_WITHIN_M (FLAT_SHEET_M / 2)

/* ---- The shore ---- */

static void push_face(flat_pond *pond, flat_face face)
{
    size_t at = FLAT_COUNT(pond->shore, flat_face);
    if (!dt_buffer_extend(&pond->shore, sizeof face))
        return;
    flat_face *heap = &FLAT_AT(pond->shore, flat_face, 0);
    for (; at > 0 && heap[(at - 1) / 2].sill_m > face.sill_m; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = face;
}

static flat_face pop_face(flat_pond *pond)
{
    flat_face *heap = &FLAT_AT(pond->shore, flat_face, 0), lowest = heap[0];
    pond->shore.size -= sizeof lowest;
    size_t count = FLAT_COUNT(pond->shore, flat_face), at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].sill_m < heap[child].sill_m;
        if (heap[child].sill_m >= heap[count].sill_m)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return lowest;
}

static void add_shore(flat_model *model, flat_pond *pond, flat_cell *cell)
{
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        const flat_cell *outside = dt_flat_beside(model, cell, side);
        if (outside ? outside->pond != pond : dt_flat_is_exit(model, cell, side))
            push_face(pond, (flat_face){cell, fmaxf(cell->bed_m, (outside ? outside : cell)->bed_m),
                                        side});
    }
}

/* ---- Coming and going ---- */

static bool take_in(flat_pond *pond, flat_cell *cell)
{
    if (!dt_buffer_reserve(&pond->cells, sizeof(flat_cell *)))
        return false;
    dt_put(&pond->cells, &cell, sizeof(flat_cell *));
    flat_tile_of(cell)->uses += !cell->pond;
    flat_tile_of(cell)->changed = true;
    pond->volume += cell->running_m;
    pond->bed_sum_m += cell->bed_m;
    pond->infiltration_m_s += cell->infiltration_m_s;
    pond->highest_bed_m = fmax(pond->highest_bed_m, cell->bed_m);
    cell->pond = pond;
    cell->running_m = cell->east_m_s = cell->north_m_s = 0;
    return true;
}

/* The pond itself stays in the list until the end of a step. */
static void empty(flat_pond *pond)
{
    dt_buffer_free(&pond->cells);
    dt_buffer_free(&pond->shore);
    *pond = (flat_pond){0};
}

void dt_flat_found(flat_model *model, flat_cell *cell, double tolerance_m)
{
    double level_m = cell->bed_m + cell->running_m;
    flat_pond *pond = malloc(sizeof *pond);
    if (pond)
        *pond = (flat_pond){.highest_bed_m = -INFINITY, .listed_level_m = NAN};
    if (!pond || !dt_buffer_reserve(&model->ponds, sizeof(flat_pond *)) || !take_in(pond, cell)) {
        free(pond);
        return;
    }
    dt_put(&model->ponds, &pond, sizeof(flat_pond *));
    for (size_t i = 0; i < flat_size(pond); i++) {
        cell = FLAT_AT(pond->cells, flat_cell *, i);
        for (int side = 0; side < DT_WATER_SIDES; side++) {
            flat_cell *next = dt_flat_beside(model, cell, side);
            if (next && next->running_m > 0 &&
                fabs(next->bed_m + next->running_m - level_m) <= tolerance_m)
                take_in(pond, next);
        }
        add_shore(model, pond, cell);
    }
}

/* The level at which the pond's water would stand on those of its cells that are below `limit_m`,
 * which is lowered until none of them would stand dry. */
static double level_below(const flat_pond *pond, double *limit_m)
{
    for (;;) {
        double count = 0, sum_m = 0, highest_m = -INFINITY, lowest_m = INFINITY;
        for (size_t i = 0; i < flat_size(pond); i++) {
            double bed_m = FLAT_AT(pond->cells, flat_cell *, i)->bed_m;
            lowest_m = fmin(lowest_m, bed_m);
            if (bed_m <= *limit_m) {
                count++;
                sum_m += bed_m;
                highest_m = fmax(highest_m, bed_m);
            }
        }
        double level_m = count > 0 ? (pond->volume + sum_m) / count : -INFINITY;
        if (count > 0 && (level_m >= highest_m || highest_m == lowest_m))
            return level_m;
        *limit_m = fmax(level_m, lowest_m);
    }
}

/* Hands the water to the cells that are no higher than `limit_m`, and the list of cells to the
 * caller. */
static dt_buffer give_back(flat_model *model, flat_pond *pond, double limit_m)
{
    double level_m = level_below(pond, &limit_m);
    dt_buffer cells = pond->cells;
    bool wet = pond->volume > 0;
    pond->cells = (dt_buffer){0};
    empty(pond);
    for (size_t i = 0; i < FLAT_COUNT(cells, flat_cell *); i++) {
        flat_cell *cell = FLAT_AT(cells, flat_cell *, i);
        cell->pond = NULL;
        flat_tile_of(cell)->uses--;
        flat_tile_of(cell)->changed = true;
        if (wet && cell->bed_m <= limit_m)
            dt_flat_add(model, cell, level_m - cell->bed_m);
    }
    return cells;
}

void dt_flat_dissolve(flat_model *model, flat_pond *pond)
{
    dt_buffer cells = give_back(model, pond, INFINITY);
    dt_buffer_free(&cells);
}

/* A falling pond may part into several, so it is found afresh. It gives up its shallows too, and
 * then has some way to fall before the next time. */
static void draw_back(flat_model *model, flat_pond *pond)
{
    dt_buffer cells = give_back(model, pond, flat_level_m(pond) - FLAT_SHEET_M / 2);
    for (size_t i = 0; i < FLAT_COUNT(cells, flat_cell *); i++)
        if (FLAT_AT(cells, flat_cell *, i)->running_m > 0)
            dt_flat_found(model, FLAT_AT(cells, flat_cell *, i), 1e-9);
    dt_buffer_free(&cells);
}

/* The smaller goes into the larger, which is returned. */
static flat_pond *merge(flat_pond *a, flat_pond *b)
{
    flat_pond *kept = flat_size(a) >= flat_size(b) ? a : b, *gone = kept == a ? b : a;
    if (!dt_buffer_reserve(&kept->cells, gone->cells.size))
        return NULL;
    for (size_t i = 0; i < flat_size(gone); i++)
        take_in(kept, FLAT_AT(gone->cells, flat_cell *, i));
    for (size_t i = 0; i < FLAT_COUNT(gone->shore, flat_face); i++)
        push_face(kept, FLAT_AT(gone->shore, flat_face, i));
    kept->volume += gone->volume;
    empty(gone);
    return kept;
}

/* ---- A step ---- */

static bool leads_down(flat_model *model, flat_cell *cell, const flat_pond *from)
{
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        const flat_cell *next = dt_flat_beside(model, cell, side);
        if (next && next->pond != from && flat_floor_m(next) < cell->bed_m)
            return true;
    }
    return false;
}

static bool tops_its_shore(const flat_pond *pond)
{
    return pond->shore.size > 0 &&
           FLAT_AT(pond->shore, flat_face, 0).sill_m + FLAT_SHEET_M <= flat_level_m(pond);
}

/* Crosses each face that the pond stands above, lowest first, and leaves in `outlets` those beyond
 * which the water would run away. Returns the pond that now holds this one's water. */
static flat_pond *spread(flat_model *model, flat_pond *pond, dt_buffer *outlets)
{
    while (tops_its_shore(pond)) {
        flat_face face = pop_face(pond);
        flat_cell *outside = dt_flat_beside(model, face.inside, face.side);
        flat_pond *other = outside ? outside->pond : NULL, *merged = NULL;
        if (other == pond)
            continue;
        if (other && fabs(flat_level_m(other) - flat_level_m(pond)) <= MERGE_WITHIN_M)
            merged = merge(pond, other);
        if (merged)
            pond = merged;
        else if (outside && !other && !leads_down(model, outside, pond) && take_in(pond, outside))
            add_shore(model, pond, outside);
        else
            dt_put(outlets, &face, sizeof face);
    }
    return pond;
}

/* `share` is this outlet's part of the most that the pond may lose, so that it never overshoots. */
static void spill(flat_model *model, flat_pond *pond, flat_face face, double share, double seconds)
{
    const dt_water_options *grid = &model->water.options;
    flat_cell *outside = dt_flat_beside(model, face.inside, face.side);
    if (outside ? outside->pond == pond : !dt_flat_is_exit(model, face.inside, face.side))
        return;
    double level_m = flat_level_m(pond), size = (double)flat_size(pond);
    double head_m = level_m - face.sill_m, most = (head_m - 0.99 * FLAT_SHEET_M) * size * share;
    if (outside && outside->pond) {
        double fall_m = level_m - flat_level_m(outside->pond);
        most = fmin(most, fall_m / (1 / size + 1 / (double)flat_size(outside->pond)));
    }
    if (most <= 0)
        return;
    double across_m = face.side <= DT_WATER_EAST ? grid->spacing_x_m : grid->spacing_y_m;
    double flow = fmin(WEIR * head_m * sqrt(head_m) * seconds / across_m, most);
    flow = -dt_flat_add(model, face.inside, -flow);
    if (outside)
        dt_flat_add(model, outside, flow);
    else
        model->balance.outflow_m3 += flow;
}

static void step_pond(flat_model *model, flat_pond *pond, double seconds)
{
    dt_buffer *outlets = &model->scratch;
    dt_buffer_clear(outlets);
    bool stirred = tops_its_shore(pond) || pond->infiltration_m_s > 0;
    pond = spread(model, pond, outlets);
    size_t count = FLAT_COUNT(*outlets, flat_face);
    for (size_t i = 0; i < count; i++) {
        spill(model, pond, FLAT_AT(*outlets, flat_face, i), 1 / (double)count, seconds);
        push_face(pond, FLAT_AT(*outlets, flat_face, i));
    }
    double soaked = fmin(pond->volume, pond->infiltration_m_s * seconds);
    pond->volume -= soaked;
    model->balance.infiltrated_m3 += soaked;
    model->balance.moving_cells += stirred ? count + 1 : 0;
}

static void forget_empty_ponds(flat_model *model)
{
    size_t kept = 0;
    for (size_t i = 0; i < FLAT_COUNT(model->ponds, flat_pond *); i++) {
        flat_pond *pond = FLAT_AT(model->ponds, flat_pond *, i);
        if (flat_size(pond) > 0)
            FLAT_AT(model->ponds, flat_pond *, kept++) = pond;
        else
            free(pond);
    }
    model->ponds.size = kept * sizeof(flat_pond *);
}

void dt_flat_step_ponds(flat_model *model, double seconds)
{
    size_t count = FLAT_COUNT(model->ponds, flat_pond *);
    for (size_t i = 0; i < count && seconds > 0; i++)
        if (flat_size(FLAT_AT(model->ponds, flat_pond *, i)) > 0)
            step_pond(model, FLAT_AT(model->ponds, flat_pond *, i), seconds);
    for (size_t i = 0; i < count; i++) {
        flat_pond *pond = FLAT_AT(model->ponds, flat_pond *, i);
        if (flat_size(pond) > 0 &&
            (pond->volume <= 0 || flat_level_m(pond) < pond->highest_bed_m)) {
            model->balance.moving_cells++;
            draw_back(model, pond);
        }
    }
    forget_empty_ponds(model);
}

void dt_flat_free_ponds(flat_model *model)
{
    for (size_t i = 0; i < FLAT_COUNT(model->ponds, flat_pond *); i++)
        empty(FLAT_AT(model->ponds, flat_pond *, i));
    forget_empty_ponds(model);
    dt_buffer_free(&model->ponds);
}
