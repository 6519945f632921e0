/* Checking a spec, and laying it out in memory. */
#ifndef DTDB_SPEC_H
#define DTDB_SPEC_H

#include <dt/dtdb.h>

/* Offsets from the start of the memory. */
typedef struct dtdb_layout {
    size_t layers, bases, walls;
    size_t buckets, freed, heads, words;
    size_t records_by_name, records_by_cell, record_heads, record_data;
    size_t bytes;
    uint32_t bucket_count, record_bucket_count; /* powers of two */
} dtdb_layout;

/* Checks all of the spec but the values of its posts. */
dt_status dtdb_spec_lay_out(const dtdb_spec *spec, dtdb_layout *layout, dt_error *error);

/* From the start of a layer's base to the start of the next one's. */
uint64_t dtdb_base_bytes(const dtdb_layer *layer);

/* The layer's detail spacing, with the default worked out. */
double dtdb_spec_spacing(const dtdb_spec *spec, dtdb_layer_id layer);

#endif
