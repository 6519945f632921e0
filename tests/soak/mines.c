#include "soak/mines.h"

#include "dtr/crater/note.h"
#include "soak/havoc.h"
#include "soak/table.h"
#include "util/hash.h"
#include "util/rect.h"

#include <dt/mine.h>

#define MINES 2000
#define SAME_PLACE_M 0.01

static dt_mine mines[MINES];

void mines_lay(dt_terrain *terrain)
{
    uint64_t chance = dt_hash_add(test_seed(), 'm');
    for (dt_mine *mine = mines; mine < mines + MINES; mine++) {
        *mine = dt_mine_default(DT_FUSE_PROXIMITY);
        mine->at.x = dt_random_between(&chance, MINEFIELD.x0, MINEFIELD.x1);
        mine->at.y = dt_random_between(&chance, MINEFIELD.y0, MINEFIELD.y1);
    }
    CHECK_OK(dt_mines_lay(terrain, mines, MINES, NULL, &test_error));
}

typedef struct search {
    dt_rect place;
    unsigned craters;
} search;

static bool count_crater(void *context, const dtdb_record *note)
{
    search *s = context;
    s->craters += dt_rect_holds(s->place, dt_rect_centre(note->box));
    return true;
}

/* A program that is struck between removing a mine and sending its PDU loses that one. A site that
 * takes over while it is behind sets off again all that it has not heard of; that is a few in a
 * hundred, and a fault in the roles would make it most of them. */
void mines_check(const dtdb *ground)
{
    unsigned gone = 0, silent = 0, doubled = 0;
    for (const dt_mine *mine = mines; mine < mines + MINES; mine++) {
        search s = {dt_rect_around(mine->at, SAME_PLACE_M)};
        CHECK_OK(dtdb_records(ground, DT_CRATER_NOTE_KIND, s.place, count_crater, &s));
        bool live = dt_mine_get(ground, mine->key, &(dt_mine){0}) == DT_OK;
        if (live && s.craters > 0)
            table_fault("the mine at %.1f, %.1f went off, and is live", mine->at.x, mine->at.y);
        gone += !live;
        silent += !live && s.craters == 0;
        doubled += s.craters > 1;
    }
    if (gone == 0)
        table_fault("no mine went off");
    if (silent > havoc_blows("minefield") + havoc_blows("Serv"))
        table_fault("more mines were silent than the kills and pauses explain");
    if (doubled > gone / 4)
        table_fault("over a quarter went off twice");
    table_row("mines", "%u went off; %u of them left no crater, and %u two", gone, silent, doubled);
}
