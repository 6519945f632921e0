/* Bounding the labels. A site that holds too many raises the horizon, which is an item like any
 * other, and every site that hears of it forgets the labels below it and refuses them for good. */
#include "services/replica/internal.h"

#include "util/order.h"

#include <stdlib.h>

/* A label is also what makes the retry of a request safe, so each lasts at least this long. */
#define GRACE_NS (60 * DT_SECOND)

/* Of more labels than this, a sixteenth is sample enough. Keys are hashes, so any will do. */
#define SAMPLED_FROM 32768

static void collect_stamp(void *stamps, const dt_item *item)
{
    if (item->bytes[0] == DT_ITEM_LABEL)
        dt_put(stamps, &(uint64_t){dt_label_stamp(item)}, sizeof(uint64_t));
}

/* The horizon that leaves about three quarters of the limit; 0 if there is no telling. */
static uint64_t choose_horizon(const dt_replica *replica)
{
    const dt_ledger *ledger = &replica->ledger;
    dt_buffer sample = {0};
    dt_store_visit(&ledger->store, (dt_prefix){0, ledger->label_count >= SAMPLED_FROM},
                   collect_stamp, &sample);
    uint64_t *stamps = (uint64_t *)sample.data, horizon = 0;
    size_t count = sample.size / sizeof *stamps;
    if (count > 0) {
        qsort(stamps, count, sizeof *stamps, dt_order_u64);
        size_t kept = count * (replica->options.most_labels * 3 / 4) / ledger->label_count;
        horizon = stamps[count - 1 - kept] + 1;
    }
    dt_buffer_free(&sample);
    return horizon;
}

/* If that fails the labels are still too many, and it is tried again. */
static void raise_horizon(dt_replica *replica, uint64_t stamp)
{
    dt_buffer *batch = &replica->batch;
    dt_buffer_clear(batch);
    size_t begun = dt_batch_begin_item(batch);
    dt_head_put(batch, &(dt_head){DT_ITEM_HORIZON, replica->options.writer, stamp});
    dt_batch_end_item(batch, begun);
    if (!batch->failed && dt_replica_stage_batch(replica, batch, NULL) == DT_OK)
        dt_replica_settle(replica, (dt_origin){0}, NULL);
}

static bool has_too_many(const dt_replica *replica)
{
    return replica->ledger.label_count > replica->options.most_labels &&
           !dt_replica_forwards(replica);
}

int64_t dt_horizon_due_ns(const dt_replica *replica)
{
    if (replica->forgetting.stamp)
        return replica->forgetting.due_ns;
    return has_too_many(replica) ? replica->now.steady_ns : DT_NEVER;
}

void dt_horizon_tick(dt_replica *replica)
{
    dt_forgetting *plan = &replica->forgetting;
    if (plan->stamp && replica->now.steady_ns >= plan->due_ns) {
        uint64_t stamp = plan->stamp;
        plan->stamp = 0;
        if (stamp > replica->ledger.horizon && has_too_many(replica))
            raise_horizon(replica, stamp);
    }
    if (!plan->stamp && has_too_many(replica))
        *plan = (dt_forgetting){choose_horizon(replica), replica->now.steady_ns + GRACE_NS};
    if (plan->stamp)
        dt_replica_wake_by(replica, plan->due_ns);
}
