/* Files of every format, cut and mutated. Run it under `make sanitize`, and with other DT_SEEDs. */
#include "support/fuzz.h"
#include "support/specimens.h"

#include "util/checksum.h"
#include "util/file.h"
#include "util/hash.h"

enum {
    CUTS = 60,
    MUTATIONS = 240
};

/* `damaged` is the file to spoil, if it is not the one that is read. */
typedef struct specimen {
    const char *path, *damaged;
    bool is_text; /* so a cut may leave a sound, shorter file */
} specimen;

static const specimen specimens[] = {{.path = "lzw.tif"},
                                     {.path = "deflate.tif"},
                                     {.path = "packbits.tif"},
                                     {.path = "ours.tif"},
                                     {.path = "woven.png"},
                                     {.path = "ours.png"},
                                     {.path = "a.dt0"},
                                     {.path = "a.pgm"},
                                     {.path = "esri.bil"},
                                     {.path = "ours.r16"},
                                     {.path = "ours.dtg"},
                                     {.path = "N00E000.hgt"},
                                     {"text.pgm", NULL, true},
                                     {"ours.asc", NULL, true},
                                     {"ours.xyz", NULL, true},
                                     {"ours.data", NULL, true},
                                     {"a.pgm", "a.wld", true},
                                     {"esri.bil", "esri.hdr", true},
                                     {"ours.r16", "ours.r16.hdr", true},
                                     {"ours.asc", "ours.prj", true},
                                     {"ours.png", "ours.png.aux.xml", true}};

static const char *spoilt_file(const specimen *it)
{
    return it->damaged ? it->damaged : it->path;
}

static double ground(double x, double y)
{
    return fmod(3 * x + 7 * y, 100);
}

static void make_specimens(void)
{
    dtdb_raster *grid = grid_of(ground, 500000, 4000000, 2, 19, 18);
    grid->placement = dt_placement_origin((dt_lat_lon){36, 15}, grid->south_west);
    write_tiff("lzw.tif", grid,
               &(tiff_recipe){.compression = 5,
                              .predictor = 3,
                              .tile = 16,
                              .placed = true,
                              .more = {TAG(34735, 1, 1, 0, 3, 1024, 0, 1, 1, 3072, 0, 1, 32633,
                                           3082, 34736, 1, 0),
                                       TAG(34736, 5),
                                       {42113, .text = "-9999"}}});
    write_tiff(
        "deflate.tif", grid,
        &(tiff_recipe){.big_endian = true,
                       .big_tiff = true,
                       .bits = 16,
                       .format = 2,
                       .compression = 8,
                       .predictor = 2,
                       .strip_rows = 5,
                       .more = {TAG(34264, 0.01, 0, 0, 15, 0, -0.01, 0, 36, 0, 0, 0, 0, 0, 0, 0, 1),
                                TAG(34735, 1, 1, 0, 1, 1024, 0, 1, 2)}});
    write_tiff("packbits.tif", grid,
               &(tiff_recipe){.bits = 8,
                              .format = 1,
                              .compression = 32773,
                              .more = {TAG(277, 1), TAG(284, 2), TAG(254, 0)}});
    write_png("woven.png", grid, (png_recipe){.bits = 8, .channels = 3, .interlaced = true});
    write_dted("a.dt0", grid);
    write_raw("a.pgm", "P5 19 18 255\n", grid, 8, 1, true);
    write_text("a.wld", "2\n0\n0\n-2\n500000\n4000000\n");
    write_text("text.pgm", "P2 2 2 9\n1 2\n3 4\n");
    write_raw("esri.bil", "", grid, 16, 2, false);
    write_text("esri.hdr",
               "byteorder I\nlayout bip\nnrows 18\nncols 19\nnbands 1\nnbits 16\nskipbytes 0\n"
               "totalrowbytes 38\nulxmap 5\nulymap 9\nxdim 2\nydim 2\nnodata 7\n");
    write_raw("N00E000.hgt", "", grid_of(ground, 0, 0, 1, 1201, 1201), 16, 2, true);
    static const char *const ours[] = {"ours.tif",  "ours.dtg", "ours.asc", "ours.xyz",
                                       "ours.data", "ours.r16", "ours.png"};
    for (size_t i = 0; i < DT_COUNT(ours); i++)
        CHECK_OK(dtdb_raster_write(grid, ours[i], &(dtdb_export){.height_map = true}, NULL,
                                   &test_error));
}

static void mutate(dt_buffer *file, uint64_t *random)
{
    static const char *const words[] = {"\xFF\xFF\xFF\xFF",
                                        "\x7F\xFF",
                                        "-",
                                        "9999999",
                                        "e308",
                                        "nan",
                                        "\n",
                                        "0 ",
                                        "e-99",
                                        "{",
                                        "\"",
                                        ","};
    for (uint32_t count = 1 + dt_random_below(random, 3); count > 0; count--) {
        /* Headers and directories stand at either end. */
        uint32_t size = (uint32_t)file->size, kind = dt_random_below(random, 3);
        uint32_t at = dt_random_below(random, kind == 0 || size < 300 ? size
                                              : kind == 1             ? 130
                                                                      : 300);
        at = kind == 2 ? size - 1 - at : at;
        const char *word = words[dt_random_below(random, DT_COUNT(words))];
        if (dt_random_below(random, 3) == 0 && at + strlen(word) <= size)
            memcpy(file->data + at, word, strlen(word) * sizeof *word);
        else
            file->data[at] =
                (uint8_t)(dt_random(random) % 2 ? dt_random(random) : dt_random(random) % 10);
    }
}

/* Or nearly every mutation would stop at a checksum. */
static void mend_checksums(dt_buffer *file)
{
    uint8_t *data = file->data;
    if (file->size > 128 && memcmp(data + 1, "DTG", 3) == 0)
        dt_store_be32(data + 124, dt_crc32(0, data, 124));
    for (size_t at = 8, size; memcmp(data + 1, "PNG", 3) == 0 && at + 12 <= file->size;
         at += 12 + size) {
        size = dt_load_be32(data + at);
        if (at + 12 + size <= file->size)
            dt_store_be32(data + at + 8 + size, dt_crc32(0, data + at + 4, size + 4));
    }
}

/* It gives an error that names the file, or else terrain that a database could use. */
static dt_status try_with(const specimen *it, const void *bytes, size_t size)
{
    fuzz_file(spoilt_file(it), bytes, size);
    dtdb_raster ready;
    dt_status status = dtdb_raster_import(&it->path, 1, NULL, NULL, &ready, &test_error);
    if (status != DT_OK) {
        CHECK(status != DT_NO_MEMORY && !ready.posts);
        CHECK_CONTAINS(test_error.message, it->path);
        return status;
    }
    dtdb_statistics found = dtdb_raster_statistics(&ready);
    dt_rect extent = dtdb_raster_extent(&ready);
    CHECK(found.voids == 0 && isfinite(found.max - found.min));
    CHECK(extent.x1 > extent.x0 && extent.y1 > extent.y0 && isfinite(extent.x1 + extent.y1));
    dtdb_raster_free(&ready);
    return DT_OK;
}

TEST(cut_or_mutated_file_of_any_format_gives_an_error_or_sound_terrain)
{
    make_specimens();
    uint64_t random = test_seed();
    for (const specimen *it = specimens; it < specimens + DT_COUNT(specimens); it++) {
        dt_buffer sound = {0}, copy = {0};
        CHECK_OK(dt_file_read(spoilt_file(it), 1 << 22, &sound, &test_error));
        int rarely = sound.size > 1 << 20 ? 60 : 1;
        for (int i = 0; i < CUTS; i += rarely) {
            size_t size = i == 0 ? sound.size - 1 : dt_random_below(&random, (uint32_t)sound.size);
            test_context("%s (%s) cut to %zu bytes", it->path, it->damaged ? it->damaged : "itself",
                         size);
            CHECK(try_with(it, sound.data, size) != DT_OK || it->is_text);
        }
        for (int i = 0; i < MUTATIONS; i += rarely) {
            test_context("%s (%s), mutation %d", it->path, it->damaged ? it->damaged : "itself", i);
            dt_buffer_clear(&copy);
            dt_put(&copy, sound.data, sound.size);
            mutate(&copy, &random);
            mend_checksums(&copy);
            try_with(it, copy.data, copy.size);
        }
        CHECK_OK(try_with(it, sound.data, sound.size));
        dt_buffer_free(&sound);
        dt_buffer_free(&copy);
    }
}

static dt_buffer sound_files[DT_COUNT(specimens)];

static void seed_specimens(void)
{
    make_specimens();
    for (size_t i = 0; i < DT_COUNT(specimens); i++) {
        dt_buffer *sound = &sound_files[i];
        CHECK_OK(dt_file_read(spoilt_file(&specimens[i]), SIZE_MAX, sound, &test_error));
        if (sound->size < 1 << 20) /* an SRTM tile has nothing to parse, and would slow the rest */
            fuzz_seed_of_kind((uint8_t)i, sound->data, sound->size);
    }
}

static bool try_specimen(const uint8_t *bytes, size_t size)
{
    if (size < 5 || bytes[0] >= DT_COUNT(specimens))
        return false;
    const specimen *it = &specimens[bytes[0]];
    dt_buffer copy = {0};
    dt_put(&copy, bytes + 1, size - 1);
    mend_checksums(&copy);
    dt_status status = try_with(it, copy.data, copy.size);
    dt_buffer_free(&copy);
    fuzz_file(spoilt_file(it), sound_files[bytes[0]].data, sound_files[bytes[0]].size);
    return status == DT_OK;
}

FUZZ(terrain_files, seed_specimens, try_specimen)
