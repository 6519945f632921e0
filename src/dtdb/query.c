/* Area queries. A first pass reads the tiles in place and notes any that have been written since
 * the query began. Those few are then copied, and their samples read again from the copies, so each
 * tile is seen in one state and a busy writer cannot make a query start over. */
#include "dtdb/quick.h"
#include "dtdb/strip.h"

#include "util/order.h"

#include <math.h>
#include <stdlib.h>

/* One output of a query. */
typedef struct reading {
    const dtdb *db;
    const dtdb_plane *plane;
    const dtdb_area *area;
    dtdb_output out; /* with no stride of 0 */
    uint64_t version;
    bool outside, out_of_memory;
    uint64_t *stale; /* the keys of the tiles that were written meanwhile */
    size_t stale_count, stale_capacity;
} reading;

static void note_stale(reading *r, uint32_t x, uint32_t y)
{
    uint64_t key = dtdb_tile_key(r->plane, x, y);
    if (r->stale_count > 0 && r->stale[r->stale_count - 1] == key)
        return;
    uint64_t *stale = dt_array_grow(r->stale, &r->stale_capacity, r->stale_count + 1, sizeof key);
    if (!stale) {
        r->out_of_memory = true;
        return;
    }
    r->stale = stale;
    stale[r->stale_count++] = key;
}

/* ---- Where the samples lie ---- */

typedef struct line {
    dt_point from, to;
    uint32_t count;
    double step;
} line;

static line line_between(dt_point from, dt_point to, uint32_t count)
{
    return (line){from, to, count, dtdb_spread_step(count)};
}

static inline dt_point point_on(const line *l, uint32_t i)
{
    return (dt_point){dtdb_spread(l->from.x, l->to.x, i, l->count, l->step),
                      dtdb_spread(l->from.y, l->to.y, i, l->count, l->step)};
}

static line row_of(const dtdb_area *area, uint32_t row)
{
    line first = line_between(area->corners[0], area->corners[3], area->rows);
    line last = line_between(area->corners[1], area->corners[2], area->rows);
    return line_between(point_on(&first, row), point_on(&last, row), area->columns);
}

static inline void put(float *array, size_t index, uint32_t stride, double value)
{
    if (array)
        array[index * stride] = (float)value;
}

/* Fills x, y, u and v, which do not depend on the ground. */
static void fill_places(reading *r)
{
    const dtdb_output *out = &r->out;
    const dtdb_spec *spec = &r->db->spec;
    double u_scale = spec->texture_scale_s / (spec->extent.x1 - spec->extent.x0);
    double v_scale = spec->texture_scale_t / (spec->extent.y1 - spec->extent.y0);
    size_t index = 0;
    for (uint32_t row = 0; row < r->area->rows; row++) {
        line samples = row_of(r->area, row);
        for (uint32_t i = 0; i < samples.count; i++, index++) {
            dt_point at = point_on(&samples, i);
            bool inside = dtdb_plane_holds(r->plane, at);
            r->outside |= !inside;
            put(out->x, index, out->vertex_stride, at.x - out->origin.x);
            put(out->y, index, out->vertex_stride, at.y - out->origin.y);
            put(out->u, index, out->texture_stride,
                inside ? (at.x - spec->extent.x0) * u_scale : 0);
            put(out->v, index, out->texture_stride,
                inside ? (at.y - spec->extent.y0) * v_scale : 0);
        }
    }
}

/* ---- Any quadrilateral, a sample at a time ---- */

static bool wants_normals(const dtdb_output *out)
{
    return out->nx || out->ny || out->nz;
}

static inline void put_normal(const dtdb_output *out, size_t index, double x, double y, double z)
{
    put(out->nx, index, out->normal_stride, x);
    put(out->ny, index, out->normal_stride, y);
    put(out->nz, index, out->normal_stride, z);
}

static inline void put_slope(const dtdb_output *out, size_t index, dt_point slope)
{
    double up = 1 / sqrt(1 + slope.x * slope.x + slope.y * slope.y);
    put_normal(out, index, 0 - slope.x * up, 0 - slope.y * up, up);
}

static void put_sample(const reading *r, size_t index, const dtdb_place *place,
                       const uint32_t cell[4])
{
    const dtdb_output *out = &r->out;
    if (out->z)
        out->z[index * out->vertex_stride] = dtdb_sample_value(r->plane, out->part, place, cell);
    if (wants_normals(out))
        put_slope(out, index, dtdb_sample_slope(r->plane, out->part, place, cell));
}

static void read_sample(reading *r, size_t index, dt_point at)
{
    if (!dtdb_plane_holds(r->plane, at)) {
        r->outside = true;
        put(r->out.z, index, r->out.vertex_stride, 0);
        put_normal(&r->out, index, 0, 0, -1);
        return;
    }
    dtdb_place place = dtdb_place_at(r->plane, at);
    uint32_t column = place.x.detail.post, row = place.y.detail.post, cell[4];
    uint32_t x = column / DTDB_TILE_SIDE, y = row / DTDB_TILE_SIDE;
    bool base_alone = r->out.part == DTDB_BASE;
    uint32_t number = base_alone ? DTDB_ABSENT : dtdb_tile_find(r->plane, x, y);
    dtdb_tile_cell(r->plane, number, column, row, cell);
    if (base_alone || dtdb_tile_held(r->plane, x, y, number, r->version))
        put_sample(r, index, &place, cell);
    else
        note_stale(r, x, y);
}

static void read_row(reading *r, line samples, size_t index)
{
    const dtdb_plane *plane = r->plane;
    uint64_t version = r->version;
    float *z = r->out.z;
    size_t stride = r->out.vertex_stride;
    bool quick = z && r->out.part == DTDB_VALUE && version != DTDB_ANY_VERSION;
    for (uint32_t i = 0; i < samples.count; i++, index++) {
        dt_point at = point_on(&samples, i);
        if (!quick || !dtdb_quick_value(plane, at.x, at.y, version, &z[index * stride], NULL))
            read_sample(r, index, at);
    }
}

/* The square roots are left for a loop of their own, where they overlap. */
static void read_row_with_normals(reading *r, line samples, size_t index)
{
    const dtdb_output out = r->out;
    bool quick = out.part == DTDB_VALUE && r->version != DTDB_ANY_VERSION;
    for (uint32_t first = 0; first < samples.count;) {
        dt_point slopes[64];
        uint32_t count = 0;
        for (float value; quick && count < DT_COUNT(slopes) && first + count < samples.count;
             count++) {
            dt_point at = point_on(&samples, first + count);
            if (!dtdb_quick_value(r->plane, at.x, at.y, r->version, &value, &slopes[count]))
                break;
            put(out.z, index + first + count, out.vertex_stride, value);
        }
        for (uint32_t i = 0; i < count; i++)
            put_slope(&out, index + first + i, slopes[i]);
        if (count == 0)
            read_sample(r, index + first, point_on(&samples, first));
        first += count > 0 ? count : 1;
    }
}

static void read_any(reading *r)
{
    for (uint32_t row = 0; row < r->area->rows; row++) {
        size_t index = (size_t)row * r->area->columns;
        if (wants_normals(&r->out))
            read_row_with_normals(r, row_of(r->area, row), index);
        else
            read_row(r, row_of(r->area, row), index);
    }
}

/* ---- The values of an upright area ---- */

/* Its samples by x and by y, whichever way its rows run. */
typedef struct lattice {
    line x, y;
    size_t x_stride, y_stride; /* in the output */
} lattice;

static bool lattice_of(const reading *r, lattice *grid)
{
    const dt_point *c = r->area->corners;
    line along = line_between(c[0], c[1], r->area->columns);
    line across = line_between(c[0], c[3], r->area->rows);
    size_t stride = r->out.vertex_stride, row_stride = stride * r->area->columns;
    if (c[0].y == c[1].y && c[3].y == c[2].y && c[0].x == c[3].x && c[1].x == c[2].x)
        *grid = (lattice){along, across, stride, row_stride};
    else if (c[0].x == c[1].x && c[3].x == c[2].x && c[0].y == c[3].y && c[1].y == c[2].y)
        *grid = (lattice){across, along, row_stride, stride};
    else
        return false;
    return grid->x.count >= 4;
}

/* The tiles under a strip, in one row of tiles. */
typedef struct band {
    uint32_t y;
    bool any;
    size_t count;
    uint32_t x[DTDB_STRIP], number[DTDB_STRIP];
    const dtdb_word *columns[DTDB_STRIP];
} band;

static void band_open(const reading *r, const dtdb_strip *strip, uint32_t y, band *b)
{
    static const dtdb_word unchanged[DTDB_STORED_POSTS];
    const dtdb_word *words = unchanged;
    size_t count = 0;
    bool any = false;
    uint32_t last = UINT32_MAX;
    for (size_t i = 0; i < strip->count; i++) {
        uint32_t x = strip->detail_post[i] / DTDB_TILE_SIDE;
        if (x != last) {
            uint32_t number = dtdb_tile_find(r->plane, x, y);
            bool found = number != DTDB_ABSENT && number != DTDB_ASTRAY;
            words = found ? r->db->store.words[number] : unchanged;
            any |= found;
            b->x[count] = last = x;
            b->number[count++] = number;
        }
        b->columns[i] = words + strip->detail_post[i] % DTDB_TILE_SIDE;
    }
    b->y = y;
    b->any = any;
    b->count = count;
}

static void band_close(reading *r, const band *b)
{
    for (size_t i = 0; i < b->count; i++)
        if (!dtdb_tile_held(r->plane, b->x[i], b->y, b->number[i], r->version))
            note_stale(r, b->x[i], b->y);
}

static void read_strip(reading *r, const lattice *grid, const dtdb_strip *strip, float *out)
{
    band tiles;
    tiles.y = UINT32_MAX;
    tiles.any = false;
    tiles.count = 0;
    float apart[DTDB_STRIP];
    for (uint32_t j = 0; j < grid->y.count; j++, out += grid->y_stride) {
        double at = point_on(&grid->y, j).y;
        bool inside = dtdb_axis_holds(r->plane, DTDB_Y, at);
        dtdb_along y = dtdb_along_at(r->plane, DTDB_Y, at);
        float *values = grid->x_stride == 1 ? out : apart;
        r->outside |= !inside;
        if (inside && r->out.part != DTDB_CHANGE)
            dtdb_strip_base(strip, &r->plane->base, y.base, values);
        else
            memset(values, 0, strip->count * sizeof *values);

        if (inside && r->out.part != DTDB_BASE) {
            if (y.detail.post / DTDB_TILE_SIDE != tiles.y) {
                band_close(r, &tiles);
                band_open(r, strip, y.detail.post / DTDB_TILE_SIDE, &tiles);
            }
            if (tiles.any)
                dtdb_strip_add_change(strip, tiles.columns, y.detail, values);
        }
        if (values == apart)
            for (size_t i = 0; i < strip->count; i++)
                out[i * grid->x_stride] = apart[i];
    }
    band_close(r, &tiles);
}

static void read_upright(reading *r, const lattice *grid)
{
    for (uint32_t i = 0; i < grid->x.count;) {
        float *out = r->out.z + i * grid->x_stride;
        dtdb_strip strip;
        for (strip.count = 0; i < grid->x.count && strip.count < DTDB_STRIP; i++) {
            double at = point_on(&grid->x, i).x;
            if (!dtdb_axis_holds(r->plane, DTDB_X, at))
                break;
            dtdb_strip_add(&strip, dtdb_along_at(r->plane, DTDB_X, at));
        }
        if (strip.count > 0) {
            read_strip(r, grid, &strip, out);
            continue;
        }
        for (uint32_t j = 0; j < grid->y.count; j++)
            out[j * grid->y_stride] = 0;
        r->outside = true;
        i++;
    }
}

/* ---- The second pass ---- */

static void read_from_copies(const reading *r, const dtdb_tile_copy *copies)
{
    uint64_t last_key = 0;
    const uint64_t *found = NULL;
    size_t index = 0;
    for (uint32_t j = 0; j < r->area->rows; j++) {
        line samples = row_of(r->area, j);
        for (uint32_t i = 0; i < samples.count; i++, index++) {
            dt_point at = point_on(&samples, i);
            dtdb_place place = dtdb_place_at(r->plane, at);
            uint32_t column = place.x.detail.post, row = place.y.detail.post, cell[4];
            uint64_t key = dtdb_tile_key(r->plane, column / DTDB_TILE_SIDE, row / DTDB_TILE_SIDE);
            if (key != last_key)
                found = bsearch(&key, r->stale, r->stale_count, sizeof key, dt_order_u64);
            last_key = key;
            if (found && dtdb_plane_holds(r->plane, at)) {
                dtdb_copy_cell(&copies[found - r->stale], column, row, cell);
                put_sample(r, index, &place, cell);
            }
        }
    }
}

static dt_status read_stale_again(reading *r, dt_error *error)
{
    qsort(r->stale, r->stale_count, sizeof *r->stale, dt_order_u64);
    size_t count = 1;
    for (size_t i = 1; i < r->stale_count; i++)
        if (r->stale[i] != r->stale[count - 1])
            r->stale[count++] = r->stale[i];
    r->stale_count = count;

    dtdb_tile_copy *copies = malloc(count * sizeof *copies);
    dt_status status = copies ? DT_OK : dt_fail_memory(error);
    for (size_t i = 0; i < count && status == DT_OK; i++)
        status = dtdb_tile_read(r->db, dtdb_tile_of_key(r->stale[i]), &copies[i], error);
    if (status == DT_OK)
        read_from_copies(r, copies);
    free(copies);
    return status;
}

/* ---- Queries ---- */

static dt_status read_output(reading *r, dt_error *error)
{
    dtdb_output *out = &r->out;
    out->vertex_stride += out->vertex_stride == 0;
    out->normal_stride += out->normal_stride == 0;
    out->texture_stride += out->texture_stride == 0;
    if (out->x || out->y || out->u || out->v)
        fill_places(r);

    lattice grid;
    if (out->z && !wants_normals(out) &&
        (r->plane->merge == DTDB_ADDITIVE || out->part == DTDB_BASE) && lattice_of(r, &grid))
        read_upright(r, &grid);
    else
        read_any(r);

    dt_status status = DT_OK;
    if (r->out_of_memory)
        status = dt_fail_memory(error);
    else if (r->stale_count > 0)
        status = read_stale_again(r, error);
    free(r->stale);
    return status;
}

static dt_status check_output(const dtdb *db, const dtdb_output *out, dt_error *error)
{
    if ((unsigned)out->part > DTDB_CHANGE)
        return dt_fail(error, DT_INVALID, "a query asks for the value, the base or the change");
    if (!(fabs(out->origin.x) <= DTDB_MAX_VALUE && fabs(out->origin.y) <= DTDB_MAX_VALUE))
        return dt_fail(error, DT_INVALID, "the output's origin is not finite, or is out of range");
    return dtdb_check_layer(db, out->layer, error);
}

dt_status dtdb_query(const dtdb *db, const dtdb_area *area, const dtdb_output *outputs,
                     size_t output_count, dt_error *error)
{
    DT_TRY(dtdb_check_area(area, error));
    for (size_t i = 0; i < output_count; i++)
        DT_TRY(check_output(db, &outputs[i], error));

    bool outside = false;
    for (size_t i = 0; i < output_count; i++) {
        reading r = {.db = db,
                     .plane = &db->planes[outputs[i].layer],
                     .area = area,
                     .out = outputs[i],
                     .version = DTDB_ACQUIRE(db->header->version)};
        DT_TRY(read_output(&r, error));
        outside |= r.outside;
    }
    return outside ? dtdb_fail_outside(db, "the query reaches", error) : DT_OK;
}

dtdb_area dtdb_area_upright(dt_rect rect, uint32_t columns, uint32_t rows)
{
    return (dtdb_area){
        {{rect.x0, rect.y0}, {rect.x1, rect.y0}, {rect.x1, rect.y1}, {rect.x0, rect.y1}},
        .rows = rows,
        .columns = columns};
}

dtdb_output dtdb_output_interlaced(dtdb_layer_id layer, float (*vertices)[3], float (*normals)[3],
                                   float (*textures)[2])
{
    float *vertex = (float *)vertices, *normal = (float *)normals, *texture = (float *)textures;
    return (dtdb_output){.layer = layer,
                         .x = vertex,
                         .y = vertex ? vertex + 1 : NULL,
                         .z = vertex ? vertex + 2 : NULL,
                         .nx = normal,
                         .ny = normal ? normal + 1 : NULL,
                         .nz = normal ? normal + 2 : NULL,
                         .u = texture,
                         .v = texture ? texture + 1 : NULL,
                         .vertex_stride = 3,
                         .normal_stride = 3,
                         .texture_stride = 2};
}
