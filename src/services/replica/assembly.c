#include "services/replica/assembly.h"

#include <stdlib.h>

#define MAX_BYTES (8 * DT_MAX_ITEM_BYTES)

static dt_assembly *take_out(dt_assemblies *table, size_t place)
{
    dt_assembly *taken = table->open[place];
    table->open[place] = table->open[--table->count];
    table->bytes -= taken->item_bytes;
    return taken;
}

static void drop_idlest(dt_assemblies *table)
{
    size_t idlest = 0;
    for (size_t i = 1; i < table->count; i++)
        if (table->open[i]->touched < table->open[idlest]->touched)
            idlest = i;
    free(take_out(table, idlest));
}

static bool begin(dt_assemblies *table, const dt_item_part *part)
{
    while (table->count == DT_MAX_ASSEMBLIES ||
           (table->count > 0 && table->bytes + part->item_bytes > MAX_BYTES))
        drop_idlest(table);
    size_t parts = dt_part_count(part->item_bytes);
    dt_assembly *begun = calloc(1, sizeof *begun + part->item_bytes + parts);
    if (!begun)
        return false;
    *begun = (dt_assembly){part->key, part->hash, part->item_bytes, (uint32_t)parts, 0};
    table->open[table->count++] = begun;
    table->bytes += part->item_bytes;
    return true;
}

dt_assembly *dt_assemblies_add(dt_assemblies *table, const dt_item_part *part, bool *is_new)
{
    size_t place = 0;
    while (place < table->count && (table->open[place]->hash != part->hash ||
                                    table->open[place]->item_bytes != part->item_bytes))
        place++;
    *is_new = place == table->count;
    if (*is_new) {
        if (!begin(table, part))
            return NULL;
        place = table->count - 1;
    }

    dt_assembly *assembly = table->open[place];
    assembly->touched = ++table->touches;
    if (!dt_assembly_has(assembly, part->index)) {
        memcpy(assembly->bytes + (size_t)part->index * DT_ITEM_PART_BYTES, part->bytes.at,
               part->bytes.left);
        assembly->bytes[assembly->item_bytes + part->index] = 1;
        assembly->missing--;
    }
    return assembly->missing == 0 ? take_out(table, place) : assembly;
}

bool dt_assembly_has(const dt_assembly *assembly, size_t index)
{
    return assembly->bytes[assembly->item_bytes + index];
}

void dt_assemblies_clear(dt_assemblies *table)
{
    while (table->count > 0)
        free(take_out(table, 0));
}
