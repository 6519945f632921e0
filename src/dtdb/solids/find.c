/* The solids of a database, walls and records alike; and the surface that one stands on. */
#include "dtdb/database.h"

#include "util/rect.h"

dt_status dt_solid_get(const dtdb *db, uint64_t key, dt_holed_solid *holed)
{
    if (key - 1 < db->walls.count) {
        holed->solid = db->walls.solids[key - 1];
    } else {
        dtdb_record record;
        DT_TRY(dtdb_record_get(db, DT_SOLID_KIND, key, &record));
        if (!dt_solid_from_record(&record, &holed->solid))
            return DT_NOT_FOUND;
    }
    return dtdb_holes_read(db, holed);
}

typedef struct search {
    const dtdb *db;
    bool (*visit)(void *context, const dt_holed_solid *holed);
    void *context;
    dt_status status;
    bool stopped;
} search;

static bool offer(void *context, const dt_solid *solid)
{
    search *s = context;
    dt_holed_solid holed;
    holed.solid = *solid;
    s->status = dtdb_holes_read(s->db, &holed);
    s->stopped = s->status != DT_OK || !s->visit(s->context, &holed);
    return !s->stopped;
}

dt_status dt_solids_near(const dtdb *db, dt_rect rect,
                         bool (*visit)(void *context, const dt_holed_solid *holed), void *context)
{
    search s = {db, visit, context, DT_OK, false};
    DT_TRY(dtdb_laid_solids(db, rect, offer, &s));
    if (!s.stopped)
        dtdb_walls_within(&db->walls, rect, offer, &s);
    return s.status;
}

typedef struct footing {
    dt_point at;
    double ceiling_z, z;
    uint64_t deck;
} footing;

static bool step_onto(void *context, const dt_holed_solid *holed)
{
    footing *f = context;
    const dt_solid *solid = &holed->solid;
    dt_point local = dt_solid_to_local(solid, f->at);
    if (solid->use != DT_SOLID_DECK || local.x < 0 || local.x > dt_solid_length_m(solid) ||
        fabs(local.y) > solid->width_m / 2)
        return true;
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
    for (size_t i = 0, count = dt_solid_spans(holed, local.x, spans); i < count; i++) {
        double z = spans[i].top_z;
        if (z <= f->ceiling_z && (z > f->z || (z == f->z && solid->key > f->deck))) {
            f->z = z;
            f->deck = solid->key;
        }
    }
    return true;
}

dt_status dt_standing_surface(const dtdb *db, dt_point at, double ceiling_z, double *z,
                              uint64_t *deck)
{
    float ground_z = 0;
    dt_status status =
        isnan(ceiling_z) ? DT_INVALID : dtdb_point(db, DTDB_ELEVATION, at.x, at.y, &ground_z);
    if (status != DT_OK && status != DT_OUTSIDE)
        return status;
    footing f = {at, ceiling_z, ground_z, 0};
    search s = {db, step_onto, &f, DT_OK, false};
    DT_TRY(dtdb_laid_solids(db, dt_rect_around(at, 0), offer, &s));
    DT_TRY(s.status);
    *z = f.z;
    if (deck)
        *deck = f.deck;
    return status;
}
