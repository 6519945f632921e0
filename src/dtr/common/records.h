/* The data of our records begins with a byte that is its format. A reader passes over a format that
 * it does not know, and over bytes that a later release has added at the end. */
#ifndef DT_COMMON_RECORDS_H
#define DT_COMMON_RECORDS_H

#include "util/bytes.h"

#include <dt/dis.h>
#include <dt/dtdb.h>

/* Put the fields, and then set the record's size from the buffer's. */
static inline dt_buffer dt_record_writer(dtdb_record *record, uint8_t format)
{
    dt_buffer out = dt_buffer_over(record->data, sizeof record->data);
    dt_put_u8(&out, format);
    return out;
}

/* It has failed already if the record has another format. */
static inline dt_reader dt_record_reader(const dtdb_record *record, uint8_t format)
{
    dt_reader in = dt_reader_over(record->data, record->size);
    bool known = dt_get_u8(&in) == format;
    in.failed |= !known;
    return in;
}

static inline void dt_record_put_id(dt_buffer *out, dt_dis_id id)
{
    dt_put_u16(out, id.site);
    dt_put_u16(out, id.application);
    dt_put_u16(out, id.number);
}

static inline dt_dis_id dt_record_get_id(dt_reader *in)
{
    uint16_t site = dt_get_u16(in), application = dt_get_u16(in);
    return (dt_dis_id){site, application, dt_get_u16(in)};
}

#endif
