#include "support/specimens.h"

#include "util/checksum.h"
#include "util/compress.h"
#include "util/file.h"

#include <stdlib.h>

static void save(const char *path, dt_buffer *bytes)
{
    CHECK(!bytes->failed);
    CHECK_OK(dt_file_write(path, bytes->data, bytes->size, &test_error));
    dt_buffer_free(bytes);
}

static void put_number(dt_buffer *to, uint64_t value, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        dt_put_u8(to, (uint8_t)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

/* Off the raster it is 0. */
static uint64_t sample_at(const dtdb_raster *raster, uint32_t x, uint32_t down, unsigned bits,
                          unsigned format)
{
    float post = x < raster->columns && down < raster->rows
                     ? *grid_post(raster, x, raster->rows - 1 - down)
                     : 0;
    return format != 3  ? (uint64_t)(int64_t)post
           : bits == 32 ? dt_float_bits(post)
                        : dt_double_bits(post);
}

void write_raw(const char *path, const char *head, const dtdb_raster *raster, unsigned bits,
               unsigned format, bool big_endian)
{
    dt_buffer file = {0};
    dt_put(&file, head, strlen(head));
    for (uint32_t y = 0; y < raster->rows; y++)
        for (uint32_t x = 0; x < raster->columns; x++)
            put_number(&file, sample_at(raster, x, y, bits, format), bits / 8, big_endian);
    save(path, &file);
}

/* ---- Compression ---- */

typedef struct code_writer {
    dt_buffer *out;
    uint32_t bits;
    unsigned count;
} code_writer;

static void put_code(code_writer *to, unsigned code, unsigned next)
{
    unsigned width = next < 512 ? 9 : next < 1024 ? 10 : next < 2048 ? 11 : 12;
    to->bits = to->bits << width | code;
    for (to->count += width; to->count >= 8; to->count -= 8)
        dt_put_u8(to->out, (uint8_t)(to->bits >> (to->count - 8)));
}

void pack_lzw(const uint8_t *bytes, size_t size, dt_buffer *out)
{
    static uint16_t longer[4096][256];
    static uint16_t *made[4096];
    code_writer to = {.out = out};
    unsigned next = 258, code = bytes[0];
    put_code(&to, 256, next);
    for (size_t i = 1; i <= size; i++) {
        if (i < size && longer[code][bytes[i]]) {
            code = longer[code][bytes[i]];
            continue;
        }
        put_code(&to, code, next);
        made[next] = &longer[code][i < size ? bytes[i] : 0];
        *made[next] = (uint16_t)next;
        if (++next == 4094 || i == size) {
            put_code(&to, i == size ? 257 : 256, next);
            while (next > 258)
                *made[--next] = 0;
        }
        code = i < size ? bytes[i] : 0;
    }
    if (to.count > 0)
        dt_put_u8(out, (uint8_t)(to.bits << (8 - to.count)));
}

static void pack(const dt_buffer *plain, unsigned compression, dt_buffer *out)
{
    if (compression == 5) {
        pack_lzw(plain->data, plain->size, out);
    } else if (compression == 8) {
        dt_deflater deflater = {0};
        dt_deflate(&deflater, plain->data, plain->size, true);
        dt_put(out, deflater.out.data, deflater.out.size);
        dt_buffer_free(&deflater.out);
    } else if (compression == 32773) {
        for (size_t at = 0, run; at < plain->size; at += run) {
            for (run = 1;
                 run < 128 && at + run < plain->size && plain->data[at + run] == plain->data[at];)
                run++;
            dt_put_u8(out, (uint8_t)(1 - run));
            dt_put_u8(out, plain->data[at]);
        }
    } else {
        dt_put(out, plain->data, plain->size);
    }
}

/* ---- TIFF ---- */

static void put_tiff_row(dt_buffer *to, const dtdb_raster *raster, const tiff_recipe *r,
                         uint32_t west, uint32_t width, uint32_t down)
{
    size_t size = r->bits / 8;
    uint64_t before = 0;
    for (size_t plane = 0; plane < (r->predictor == 3 ? size : 1); plane++) {
        for (uint32_t x = west; x < west + width; x++) {
            uint64_t sample = sample_at(raster, x, down, r->bits, r->format);
            sample >>= r->predictor == 3 ? 8 * (size - 1 - plane) : 0;
            put_number(to, sample - before, r->predictor == 3 ? 1 : size, r->big_endian);
            before = r->predictor > 1 ? sample : 0;
        }
    }
}

static void put_entry(dt_buffer *entries, dt_buffer *file, const tiff_recipe *r,
                      const tiff_tag *tag)
{
    bool doubles = tag->tag == 33550 || tag->tag == 33922 || tag->tag == 34264 || tag->tag == 34736;
    size_t word = r->big_tiff ? 8 : 4, count = tag->text ? strlen(tag->text) + 1 : tag->count;
    dt_buffer values = {0};
    for (size_t i = 0; i < count; i++)
        put_number(&values,
                   tag->text ? (uint64_t)tag->text[i]
                   : doubles ? dt_double_bits(tag->numbers[i])
                             : (uint64_t)tag->numbers[i],
                   tag->text ? 1
                   : doubles ? 8
                             : 4,
                   r->big_endian);
    put_number(entries, tag->tag, 2, r->big_endian);
    put_number(entries, tag->text ? 2 : doubles ? 12 : 4, 2, r->big_endian);
    put_number(entries, count, word, r->big_endian);
    if (values.size > word) {
        put_number(entries, file->size, word, r->big_endian);
        dt_put(file, values.data, values.size);
    } else {
        dt_put(entries, values.data, values.size);
        put_number(entries, 0, word - values.size, false);
    }
    dt_buffer_free(&values);
}

static void put_blocks(dt_buffer *file, const dtdb_raster *raster, const tiff_recipe *r,
                       tiff_tag *offsets, tiff_tag *sizes)
{
    uint32_t width = r->tile ? r->tile : raster->columns,
             height = r->tile ? r->tile : r->strip_rows;
    for (uint32_t north = 0; north < raster->rows; north += height) {
        for (uint32_t west = 0; west < raster->columns; west += width) {
            dt_buffer plain = {0};
            for (uint32_t y = north; y < north + height && (r->tile || y < raster->rows); y++)
                put_tiff_row(&plain, raster, r, west, width, y);
            size_t start = file->size;
            pack(&plain, r->compression, file);
            dt_buffer_free(&plain);
            CHECK(offsets->count < DT_COUNT(offsets->numbers));
            offsets->numbers[offsets->count++] = (double)start;
            sizes->numbers[sizes->count++] = (double)(file->size - start);
        }
    }
}

void write_tiff(const char *path, const dtdb_raster *raster, const tiff_recipe *recipe)
{
    tiff_recipe r = *recipe;
    r.bits = r.bits ? r.bits : 32;
    r.format = r.format ? r.format : 3;
    r.strip_rows = r.strip_rows ? r.strip_rows : raster->rows;
    size_t word = r.big_tiff ? 8 : 4, count = 0;
    dt_buffer file = {0}, entries = {0}, header = {0};
    CHECK(dt_buffer_extend(&file, 2 * word));

    double dx = raster->spacing_x, dy = raster->spacing_y;
    tiff_tag tags[] = {{.tag = r.tile ? 324 : 273},
                       {.tag = r.tile ? 325 : 279},
                       TAG(256, raster->columns),
                       TAG(257, raster->rows),
                       TAG(258, r.bits),
                       TAG(259, r.compression ? r.compression : 1),
                       TAG(262, 1),
                       TAG(r.tile ? 322 : 0, r.tile),
                       TAG(r.tile ? 323 : 278, r.tile ? r.tile : r.strip_rows),
                       TAG(r.predictor ? 317 : 0, r.predictor),
                       TAG(339, r.format),
                       TAG(r.placed ? 33550 : 0, dx, dy, 0),
                       TAG(r.placed ? 33922 : 0, 0, 0, 0, raster->south_west.x - dx / 2,
                           raster->south_west.y + (raster->rows - 0.5) * dy, 0)};
    put_blocks(&file, raster, &r, &tags[0], &tags[1]);
    for (const tiff_tag *more = r.more; more < r.more + DT_COUNT(r.more) && more->tag;
         more++, count++) {
        put_entry(&entries, &file, &r, more);
        for (size_t i = 0; i < DT_COUNT(tags); i++)
            tags[i].tag = tags[i].tag == more->tag ? 0 : tags[i].tag;
    }
    for (size_t i = 0; i < DT_COUNT(tags); i++) {
        count += tags[i].tag != 0;
        if (tags[i].tag)
            put_entry(&entries, &file, &r, &tags[i]);
    }

    header = dt_buffer_over(file.data, 2 * word);
    dt_put(&header, r.big_endian ? "MM" : "II", 2);
    put_number(&header, 42 + r.big_tiff, 2, r.big_endian);
    put_number(&header, 8, r.big_tiff ? 2 : 0, r.big_endian);
    put_number(&header, 0, r.big_tiff ? 2 : 0, r.big_endian);
    put_number(&header, file.size, word, r.big_endian);
    put_number(&file, count, r.big_tiff ? 8 : 2, r.big_endian);
    dt_put(&file, entries.data, entries.size);
    put_number(&file, 0, word, false);
    dt_buffer_free(&entries);
    save(path, &file);
}

/* ---- PNG ---- */

static void put_chunk(dt_buffer *file, const char *name, const void *data, size_t size)
{
    dt_put_u32(file, (uint32_t)size);
    dt_put(file, name, 4);
    dt_put(file, data, size);
    dt_put_u32(file, dt_crc32(0, file->data + file->size - size - 4, size + 4));
}

static int predict(int filter, int a, int b, int c)
{
    int p = a + b - c, pa = abs(p - a), pb = abs(p - b), pc = abs(p - c);
    const int guesses[] = {0, a, b, (a + b) / 2, pa <= pb && pa <= pc ? a : pb <= pc ? b : c};
    return guesses[filter];
}

static void put_png_pass(dt_buffer *to, const dtdb_raster *raster, png_recipe r, int pass)
{
    static const char pattern[8][9] = {"16462646", "77777777", "56565656", "77777777",
                                       "36463646", "77777777", "56565656", "77777777"};
    uint8_t above[1024] = {0}, bytes[1024];
    size_t pixel = r.channels * r.bits / 8;
    for (uint32_t y = 0; y < raster->rows; y++) {
        dt_buffer row = dt_buffer_over(bytes, sizeof bytes);
        for (uint32_t x = 0; x < raster->columns; x++)
            for (unsigned c = 0;
                 c < r.channels && (!r.interlaced || pattern[y % 8][x % 8] == '0' + pass); c++)
                put_number(&row, sample_at(raster, x, y, r.bits, 1) + (c == 1 ? r.tint : 0),
                           r.bits / 8, true);
        if (row.size > 0)
            dt_put_u8(to, (uint8_t)(y % 5));
        for (size_t i = 0; i < row.size; i++)
            dt_put_u8(to,
                      (uint8_t)(bytes[i] - predict((int)(y % 5), i >= pixel ? bytes[i - pixel] : 0,
                                                   above[i], i >= pixel ? above[i - pixel] : 0)));
        memcpy(above, bytes, row.size);
    }
}

void write_png(const char *path, const dtdb_raster *raster, png_recipe recipe)
{
    static const uint8_t forms[] = {0, 0, 4, 2, 6};
    dt_buffer file = {0}, plain = {0}, packed = {0};
    uint8_t header[13] = {
        [8] = (uint8_t)recipe.bits, [9] = forms[recipe.channels], [12] = recipe.interlaced};
    dt_store_be32(header, raster->columns);
    dt_store_be32(header + 4, raster->rows);
    for (int pass = 1; pass <= (recipe.interlaced ? 7 : 1); pass++)
        put_png_pass(&plain, raster, recipe, pass);
    pack(&plain, 8, &packed);
    CHECK(packed.data && packed.size > 5);
    dt_put(&file, "\x89PNG\r\n\x1A\n", 8);
    put_chunk(&file, "IHDR", header, sizeof header);
    put_chunk(&file, "IDAT", packed.data, 5);
    put_chunk(&file, "IDAT", packed.data + 5, packed.size - 5);
    put_chunk(&file, "IEND", NULL, 0);
    dt_buffer_free(&plain);
    dt_buffer_free(&packed);
    save(path, &file);
}

/* ---- DTED ---- */

void write_dted(const char *path, const dtdb_raster *raster)
{
    dt_buffer file = {0};
    dt_put_format(&file, "UHL10340000W0120000S03000300NA  U  %12s%04u%04u%-25s%-648s%-2700s", "",
                  raster->columns, raster->rows, "0", "DSI", "ACC");
    for (uint32_t x = 0; x < raster->columns; x++) {
        size_t start = file.size;
        dt_put_u32(&file, 0xAA000000 | x);
        dt_put_u32(&file, x << 16);
        for (uint32_t y = 0; y < raster->rows; y++) {
            float z = *grid_post(raster, x, y);
            dt_put_u16(&file, (uint16_t)(isnan(z) ? 0xFFFF : z < 0 ? 0x8000 - z : z));
        }
        uint32_t sum = 0;
        for (size_t i = start; i < file.size; i++)
            sum += file.data[i];
        dt_put_u32(&file, sum);
    }
    save(path, &file);
}
