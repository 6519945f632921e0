/* Putting items together from their parts, which may come in any order and from any peer. */
#ifndef DT_REPLICA_ASSEMBLY_H
#define DT_REPLICA_ASSEMBLY_H

#include "services/replica/wire.h"

#define DT_MAX_ASSEMBLIES 512

typedef struct dt_assembly {
    uint64_t key, hash;
    uint32_t item_bytes, missing;
    uint64_t touched; /* to tell the one longest idle */
    uint8_t bytes[];  /* the item, then a byte for each part that has come */
} dt_assembly;

/* Start from all zero. When it is full, the one longest idle is dropped. */
typedef struct dt_assemblies {
    dt_assembly *open[DT_MAX_ASSEMBLIES];
    size_t count, bytes;
    uint64_t touches;
} dt_assemblies;

/* Returns the part's assembly, or NULL when out of memory. One with nothing missing has left the
 * table, and is the caller's to free. `*is_new` says whether this part began it. */
dt_assembly *dt_assemblies_add(dt_assemblies *table, const dt_item_part *part, bool *is_new);

bool dt_assembly_has(const dt_assembly *assembly, size_t index);

void dt_assemblies_clear(dt_assemblies *table);

#endif
