#include "dtr/object/lattice.h"

#include "dtr/crater/note.h"
#include "dtr/object/earthwork.h"

#define FINEST_STEP_M 0.5
#define CELLS (DT_LATTICE_SIDE * DT_LATTICE_SIDE)
#define FARTHEST_CELL 1e9

typedef struct dt_lattice_block {
    dt_place_key key;
    dt_cell cells[CELLS];
} block;

dt_lattice dt_lattice_of(const dtdb *ground)
{
    dt_rect extent = dtdb_describe(ground)->extent;
    return (dt_lattice){ground,
                        {extent.x0, extent.y0},
                        fmax(FINEST_STEP_M, dt_layer_spacing_m(ground, DTDB_ELEVATION)),
                        .blocks = {.block_bytes = sizeof(block)}};
}

void dt_lattice_clear(dt_lattice *lattice)
{
    dt_sparse_clear(&lattice->blocks);
    lattice->last = NULL;
    lattice->status = DT_OK;
}

dt_point dt_lattice_place(const dt_lattice *lattice, dt_place_key cell)
{
    return (dt_point){lattice->origin.x + cell.x * lattice->step_m,
                      lattice->origin.y + cell.y * lattice->step_m};
}

static int32_t nearest(double steps)
{
    return (int32_t)fmax(-FARTHEST_CELL, fmin(round(steps), FARTHEST_CELL));
}

dt_place_key dt_lattice_nearest(const dt_lattice *lattice, dt_point place)
{
    return (dt_place_key){nearest((place.x - lattice->origin.x) / lattice->step_m),
                          nearest((place.y - lattice->origin.y) / lattice->step_m)};
}

static int32_t block_number(int32_t cell)
{
    return (cell - (cell & (DT_LATTICE_SIDE - 1))) / DT_LATTICE_SIDE;
}

dt_place_key dt_lattice_block_of(dt_place_key cell)
{
    return (dt_place_key){block_number(cell.x), block_number(cell.y)};
}

dt_rect dt_lattice_block_rect(const dt_lattice *lattice, dt_place_key key)
{
    dt_point from =
        dt_lattice_place(lattice, (dt_place_key){key.x * DT_LATTICE_SIDE, key.y * DT_LATTICE_SIDE});
    double side_m = (DT_LATTICE_SIDE - 1) * lattice->step_m;
    return (dt_rect){from.x, from.y, from.x + side_m, from.y + side_m};
}

/* ---- Reading a block ---- */

typedef struct reading {
    dt_rect rect;
    double step_m;
    float changes_m[CELLS];
} reading;

static dt_point place_in(const reading *r, int i)
{
    int column = i % DT_LATTICE_SIDE, row = i / DT_LATTICE_SIDE;
    return (dt_point){r->rect.x0 + column * r->step_m, r->rect.y0 + row * r->step_m};
}

/* The bowl alone is taken away, so that a ditch that has been shelled is still one ditch. */
static void leave_out_bowl(reading *r, dt_point centre, double radius_m, double depth_m)
{
    for (int i = 0; i < CELLS; i++) {
        dt_point p = place_in(r, i);
        double x = (p.x - centre.x) / radius_m, y = (p.y - centre.y) / radius_m;
        if (x * x + y * y < 1)
            r->changes_m[i] += (float)(depth_m * (1 - x * x - y * y));
    }
}

/* With room for its walls to fall in. */
static void leave_out_trench(reading *r, const dt_strip *strip)
{
    dt_turn direction = dt_strip_direction(strip);
    double margin_m = fmax(strip->depth_m, r->step_m), length_m = dt_strip_length_m(strip);
    for (int i = 0; i < CELLS; i++) {
        dt_point p = dt_seen_from(strip->from, direction, place_in(r, i));
        if (p.x > -margin_m && p.x < length_m + margin_m &&
            fabs(p.y) < strip->width_m / 2 + margin_m)
            r->changes_m[i] = 0;
    }
}

static bool leave_out(void *context, const dtdb_record *record)
{
    dt_crater crater;
    dt_earthwork work;
    if (record->kind == DT_CRATER_NOTE_KIND && dt_crater_note_read(record, &crater))
        leave_out_bowl(context, crater.centre, crater.radius_m, crater.depth_m);
    if (record->kind != DT_EARTHWORK_KIND || !dt_earthwork_read(record, &work))
        return true;
    if (work.is_crater)
        leave_out_bowl(context, work.strip.from, work.strip.width_m / 2, work.strip.depth_m);
    else
        leave_out_trench(context, &work.strip);
    return true;
}

static dt_status read_block(const dt_lattice *lattice, block *b)
{
    reading r = {dt_lattice_block_rect(lattice, b->key), lattice->step_m};
    dtdb_area area = dtdb_area_upright(r.rect, DT_LATTICE_SIDE, DT_LATTICE_SIDE);
    const dtdb_output output = {DTDB_ELEVATION, DTDB_CHANGE, .z = r.changes_m};
    dt_status status = dtdb_query(lattice->ground, &area, &output, 1, NULL);
    DT_TRY(status == DT_OUTSIDE ? DT_OK : status);
    DT_TRY(dtdb_records(lattice->ground, 0, r.rect, leave_out, &r));
    for (int i = 0; i < CELLS; i++)
        b->cells[i].depth_m = -r.changes_m[i];
    return DT_OK;
}

static block *block_at(dt_lattice *lattice, dt_place_key key)
{
    block *b = dt_sparse_find(&lattice->blocks, key);
    if (b || lattice->status != DT_OK)
        return b;
    b = dt_sparse_make(&lattice->blocks, key);
    lattice->status = b ? read_block(lattice, b) : DT_NO_MEMORY;
    return b;
}

dt_cell *dt_lattice_cell(dt_lattice *lattice, dt_place_key cell)
{
    dt_place_key key = dt_lattice_block_of(cell);
    if (!lattice->last || lattice->last->key.x != key.x || lattice->last->key.y != key.y)
        lattice->last = block_at(lattice, key);
    if (!lattice->last)
        return &lattice->nowhere;
    int32_t column = cell.x - key.x * DT_LATTICE_SIDE, row = cell.y - key.y * DT_LATTICE_SIDE;
    return &lattice->last->cells[row * DT_LATTICE_SIDE + column];
}
