/* libdtclient: mines, which are records of the shared ground. minefieldDTR sets them off.
 * docs/formats/records.md gives the records' layout. */
#ifndef DT_MINE_H
#define DT_MINE_H

#include <dt/dis.h>
#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_MINE_KIND 1 /* of record */
#define DT_MINE_MAX_RADIUS_M 100

typedef enum dt_fuse {
    DT_FUSE_PROXIMITY = 0, /* any part of the hull comes within its radius */
    DT_FUSE_PRESSURE = 1   /* a track or a wheel does */
} dt_fuse;

/* Start from dt_mine_default. */
typedef struct dt_mine {
    uint64_t key; /* 0 lets dt_mines_lay choose one */
    dt_point at;
    dt_dis_type munition;
    dt_fuse fuse;
    double radius_m;
    double trigger_kg; /* anything lighter passes */
    uint16_t field;    /* the number that the mines of one field share */
    bool from_file;    /* every start lays it anew under this key, unless it has been removed */
    uint64_t reserved[4];
} dt_mine;

/* An M21 anti-tank mine, with the radius that is usual for that fuse. */
dt_mine dt_mine_default(dt_fuse fuse);

/* Returns DT_NOT_FOUND if there is no live mine under that key. */
dt_status dt_mine_get(const dtdb *ground, uint64_t key, dt_mine *mine);

/* Whether a mine under that key is live, or was from a file and has been removed. */
bool dt_mine_was_laid(const dtdb *ground, uint64_t key);

/* Calls `visit` with each live mine whose radius may reach `rect`, in no order, until it returns
 * false. */
dt_status dt_mines_near(const dtdb *ground, dt_rect rect,
                        bool (*visit)(void *context, const dt_mine *mine), void *context);

/* Each makes one update for every 8,192 mines; a request id in `write`, which may be NULL, is good
 * for one such update. To move a mine, lay it again under its key.
 * dt_mines_lay lays none, and returns DT_INVALID or DT_FULL, if one is unsound or outside the
 * terrain, or if the record store has no room for the new ones. */
dt_status dt_mines_lay(dt_terrain *terrain, dt_mine *mines, size_t count, dt_write *write,
                       dt_error *error);
dt_status dt_mines_remove(dt_terrain *terrain, const dt_mine *mines, size_t count, dt_write *write,
                          dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
