#include "services/replica/store.h"

#include <stdlib.h>

static unsigned digit_at(uint64_t key, unsigned depth)
{
    return key >> (60 - 4 * depth) & 15;
}

static bool leads_to_branch(const dt_branch *branch, unsigned digit)
{
    return branch->is_branch >> digit & 1;
}

static dt_tally tally_of(const dt_item *item)
{
    return item ? (dt_tally){item->print, 1} : (dt_tally){0, 0};
}

dt_prefix dt_prefix_child(dt_prefix prefix, unsigned digit)
{
    return (dt_prefix){prefix.key | (uint64_t)digit << (60 - 4 * prefix.digits), prefix.digits + 1};
}

static void clear_branch(dt_branch *branch)
{
    for (unsigned digit = 0; digit < 16; digit++) {
        if (leads_to_branch(branch, digit))
            clear_branch(branch->children[digit]);
        free(branch->children[digit]);
    }
    *branch = (dt_branch){0};
}

void dt_store_clear(dt_store *store)
{
    clear_branch(&store->root);
}

/* What lies under a prefix is a branch, or at most one item. */
static const dt_branch *descend(const dt_store *store, dt_prefix prefix, const dt_item **item)
{
    const dt_branch *branch = &store->root;
    *item = NULL;
    for (unsigned depth = 0; depth < prefix.digits; depth++) {
        unsigned digit = digit_at(prefix.key, depth);
        if (!leads_to_branch(branch, digit)) {
            const dt_item *found = branch->children[digit];
            if (found && (found->key ^ prefix.key) >> (64 - 4 * prefix.digits) == 0)
                *item = found;
            return NULL;
        }
        branch = branch->children[digit];
    }
    return branch;
}

const dt_item *dt_store_find(const dt_store *store, uint64_t key)
{
    const dt_item *item;
    descend(store, (dt_prefix){key, DT_KEY_DIGITS}, &item);
    return item;
}

dt_tally dt_store_tally(const dt_store *store, dt_prefix prefix)
{
    const dt_item *item;
    const dt_branch *branch = descend(store, prefix, &item);
    return branch ? branch->tally : tally_of(item);
}

/* Moves the item in the way one level down. */
static bool split(dt_branch *branch, unsigned digit, unsigned depth)
{
    dt_item *item = branch->children[digit];
    dt_branch *below = calloc(1, sizeof *below);
    if (!below)
        return false;
    below->tally = tally_of(item);
    below->children[digit_at(item->key, depth + 1)] = item;
    branch->children[digit] = below;
    branch->is_branch |= 1U << digit;
    return true;
}

static bool swap_in(dt_branch *branch, unsigned depth, uint64_t key, dt_item **item)
{
    unsigned digit = digit_at(key, depth);
    dt_tally added = tally_of(*item);
    const dt_item *there = leads_to_branch(branch, digit) ? NULL : branch->children[digit];
    if (there && there->key != key && !split(branch, digit, depth))
        return false;

    if (!leads_to_branch(branch, digit)) {
        dt_item *old = branch->children[digit];
        branch->children[digit] = *item;
        *item = old;
    } else if (!swap_in(branch->children[digit], depth + 1, key, item)) {
        return false;
    }
    dt_tally removed = tally_of(*item);
    branch->tally.sum += added.sum - removed.sum;
    branch->tally.count += added.count - removed.count;
    return true;
}

bool dt_store_swap(dt_store *store, uint64_t key, dt_item **item)
{
    return swap_in(&store->root, 0, key, item);
}

/* Of a branch that holds one item or none. */
static void *only_child(const dt_branch *branch)
{
    for (unsigned digit = 0; digit < 16; digit++)
        if (branch->children[digit])
            return branch->children[digit];
    return NULL;
}

static void sweep_branch(dt_branch *branch, bool (*is_done)(void *, const dt_item *), void *context)
{
    branch->tally = (dt_tally){0, 0};
    for (unsigned digit = 0; digit < 16; digit++) {
        void *child = branch->children[digit];
        if (leads_to_branch(branch, digit)) {
            dt_branch *below = child;
            sweep_branch(below, is_done, context);
            if (below->tally.count < 2) {
                child = only_child(below);
                branch->is_branch &= ~(1U << digit);
                free(below);
            }
        } else if (child && is_done(context, child)) {
            free(child);
            child = NULL;
        }
        branch->children[digit] = child;
        dt_tally left =
            leads_to_branch(branch, digit) ? ((dt_branch *)child)->tally : tally_of(child);
        branch->tally.sum += left.sum;
        branch->tally.count += left.count;
    }
}

void dt_store_sweep(dt_store *store, bool (*is_done)(void *context, const dt_item *item),
                    void *context)
{
    sweep_branch(&store->root, is_done, context);
}

static void visit_branch(const dt_branch *branch, void (*visit)(void *, const dt_item *),
                         void *context)
{
    for (unsigned digit = 0; digit < 16; digit++) {
        if (leads_to_branch(branch, digit))
            visit_branch(branch->children[digit], visit, context);
        else if (branch->children[digit])
            visit(context, branch->children[digit]);
    }
}

void dt_store_visit(const dt_store *store, dt_prefix prefix,
                    void (*visit)(void *context, const dt_item *item), void *context)
{
    const dt_item *item;
    const dt_branch *branch = descend(store, prefix, &item);
    if (branch)
        visit_branch(branch, visit, context);
    else if (item)
        visit(context, item);
}
