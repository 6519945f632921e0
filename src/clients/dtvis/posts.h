/* The coding of a rectangle of posts, as docs/formats/viewer.md lays it out. */
#ifndef DTVIS_POSTS_H
#define DTVIS_POSTS_H

#include "util/bytes.h"
#include "util/key_index.h"

#define PATCH_CELLS 64
#define PATCH_POSTS 67 /* along a side: the cells' own, and a border of one */

/* From the first column and row up to, but without, the last. All zero is empty. */
typedef struct post_rect {
    uint8_t column, row, end_column, end_row;
} post_rect;

#define WHOLE_PATCH ((post_rect){0, 0, PATCH_POSTS, PATCH_POSTS})

static inline bool post_rect_is_empty(post_rect rect)
{
    return rect.column >= rect.end_column || rect.row >= rect.end_row;
}

post_rect post_rect_union(post_rect a, post_rect b);

/* A field's values or differences, in its steps. They wrap, so they are unsigned. */
typedef struct patch_posts {
    uint32_t at[PATCH_POSTS][PATCH_POSTS]; /* by row and column */
} patch_posts;

/* A message being made. Start from all zero, and add the message's first byte. */
typedef struct posts_message {
    dt_buffer bytes;
    dt_key_index rectangles; /* where each one that it holds begins, by a hash of it */
} posts_message;

void posts_put(posts_message *message, uint32_t id, post_rect rect, const patch_posts *differences);
void posts_free(posts_message *message);

#endif
