/* Meshes out and in. The OBJ text is parsed here, so the check of the error owes nothing to our
 * reader; the OpenFlight files are built from the specification's offsets. */
#include "support/fuzz.h"
#include "support/grids.h"
#include "support/mutation.h"
#include "util/endian.h"
#include "util/file.h"
#include "util/hash.h"

#include <stdlib.h>

static double hills(double x, double y)
{
    return 300 + 3 * sin(x / 7) * cos(y / 5) + (x > 30 && y > 20 ? 2 : 0);
}

static double noise(double x, double y)
{
    return (double)(dt_hash_add(dt_double_bits(x) + test_seed(), dt_double_bits(y)) % 4);
}

static double ramp(double x, double y)
{
    return 5 + x / 2 - y / 4;
}

static void write_mesh(const dtdb_raster *raster, const char *path, double error_m)
{
    CHECK_OK(dtdb_raster_write(raster, path, &(dtdb_export){.mesh_error_m = error_m}, NULL,
                               &test_error));
}

/* Twice the area from the edge a b to (x, y). */
static double span(const double *a, const double *b, double x, double y)
{
    return (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
}

static double check_triangle(const dtdb_raster *raster, const double *a, const double *b,
                             const double *c, double error_m)
{
    double area = span(a, b, c[0], c[1]);
    CHECK(area > 0);
    for (uint32_t row = 0; row < raster->rows; row++)
        for (uint32_t column = 0; column < raster->columns; column++) {
            double wa = span(b, c, column, row), wb = span(c, a, column, row), wc = area - wa - wb;
            if (wa >= 0 && wb >= 0 && wc >= 0)
                CHECK_NEAR((wa * a[2] + wb * b[2] + wc * c[2]) / area,
                           *grid_post(raster, column, row), error_m + 2e-5);
        }
    return area;
}

/* For posts 1 m apart from (0, 0). Returns the number of triangles. */
static size_t check_obj(const dtdb_raster *raster, const char *path, double error_m)
{
    static double vertices[10000][3];
    size_t count = 0, triangles = 0, on_border = 0;
    double area = 0, east = raster->columns - 1, north = raster->rows - 1;
    for (char *line = (char *)read_text(path); *line; line = strchr(line, '\n') + 1) {
        char kind = *line++;
        double n[3];
        for (int i = 0; i < 3 && (kind == 'v' || kind == 'f'); i++)
            n[i] = strtod(line, &line);
        if (kind == 'v') {
            memcpy(vertices[++count], n, sizeof n);
            on_border += n[0] == 0 || n[0] == east || n[1] == 0 || n[1] == north;
        } else if (kind == 'f') {
            area += check_triangle(raster, vertices[(int)n[0]], vertices[(int)n[1]],
                                   vertices[(int)n[2]], error_m);
            triangles++;
        }
    }
    CHECK(area == 2 * east * north);
    CHECK_EQ(triangles, 2 * count - on_border - 2); /* Euler: no vertex lies on another's edge */
    return triangles;
}

TEST(a_mesh_covers_the_terrain_without_cracks_and_within_its_error)
{
    const dtdb_raster *rasters[] = {grid_of(hills, 0, 0, 1, 61, 43),
                                    grid_of(noise, 0, 0, 1, 23, 31),
                                    grid_of(noise, 0, 0, 1, 2, 50)};
    for (size_t i = 0; i < DT_COUNT(rasters); i++) {
        size_t fewer = 0;
        for (int step = 0; step < 5; step++) {
            double error_m = 2 * pow(0.2, step);
            test_context("raster %zu, error %g", i, error_m);
            write_mesh(rasters[i], "a.obj", error_m);
            size_t triangles = check_obj(rasters[i], "a.obj", error_m);
            CHECK(triangles >= fewer);
            fewer = triangles;
        }
    }
    write_mesh(rasters[0], "a.obj", 0.4);
    CHECK(check_obj(rasters[0], "a.obj", 0.4) < 60 * 42 * 2 / 10);
    dtdb_raster *plane = grid_of(ramp, 0, 0, 1, 50, 50);
    write_mesh(plane, "a.obj", 0);
    CHECK_EQ(check_obj(plane, "a.obj", 0), 2);
    CHECK_CONTAINS(read_text("a.obj"), "within 0.05 m");
}

TEST(our_meshes_read_back_on_their_own_posts_and_place)
{
    dtdb_raster *source = grid_of(hills, 564425.1, 5146425.3, 0.3, 90, 70);
    source->spacing_y = 0.7;
    source->placement = dt_placement_utm(33, false);
    static const char *const paths[] = {"a.obj", "a.gltf", "a.glb"};
    for (size_t i = 0; i < DT_COUNT(paths); i++) {
        test_context("%s", paths[i]);
        write_mesh(source, paths[i], 0.01);
        dtdb_raster *back = grid_read(paths[i]);
        CHECK(back->columns == 90 && back->rows == 70 && back->spacing_y == 0.7);
        CHECK(back->placement.origin.lon == 15);
        CHECK_NEAR(back->south_west.x, 564425.1, 1e-5);
        CHECK_NEAR(back->south_west.y, 5146425.3, 1e-5);
        for (size_t k = 0; k < (size_t)90 * 70; k++)
            CHECK_NEAR(back->posts[k], source->posts[k], 0.0101);
    }
}

TEST(a_mesh_of_voids_or_of_one_row_is_refused_and_leaves_no_file)
{
    dtdb_raster *holed = grid_of(ramp, 0, 0, 1, 3, 3);
    holed->posts[4] = NAN;
    CHECK_REFUSED(dtdb_raster_write(holed, "a.glb", NULL, NULL, &test_error), DT_INVALID, "voids");
    CHECK_REFUSED(dtdb_raster_write(grid_of(ramp, 0, 0, 1, 3, 1), "a.glb", NULL, NULL, &test_error),
                  DT_INVALID, "2 posts");
    CHECK(!file_exists("a.glb"));
}

static const char *dropped(const char *path)
{
    return grid_text(grid_import(path, (dtdb_import){.spacing_m = 1, .keep_voids = true}));
}

static const char concave_obj[] = "# an L, with a roof over one corner\r\n"
                                  "mtllib a.mtl\r\n"
                                  "v 3 0 3\r\nv 3 1 3\r\nv 1 1 1 0.5 0.5 0.5\r\n"
                                  "v 1 3 1\r\nv 0 3 0\r\nv 0 0 0\r\nvt 0 0\r\n"
                                  "f 1/1 2/1 3//1 \\\r\n 4/1/1 5 6 # ground\r\n"
                                  "v 0 0 9\r\nv\t1 0 9\r\nv 0 1 9\r\nf -1 -2 -3\r\nl 1 2\r\n";

TEST(posts_land_on_the_highest_face_and_miss_the_notch_of_a_concave_one)
{
    write_text("a.obj", "%s", concave_obj);
    CHECK_TEXT(dropped("a.obj"), "0 1 nan nan / 0 1 nan nan / 9 1 2 3 / 9 9 2 3");
}

TEST(an_obj_with_y_up_is_stood_up_and_the_user_told)
{
    write_text("a.obj", "v 0 1 0\nv 2 1 0\nv 2 2 -2\nv 0 2 -2\nf 1 2 3 4\n");
    CHECK_TEXT(dropped("a.obj"), "2 2 2 / 1.5 1.5 1.5 / 1 1 1");
    CHECK_CONTAINS(heard(), "y is taken as up");
    dtdb_raster *chosen = grid_read("a.obj");
    CHECK(chosen->columns == 257 && chosen->rows == 257);
    CHECK_CONTAINS(heard(), "--spacing");
}

TEST(a_broken_obj_is_refused_by_line)
{
    static const char *const cases[][2] = {
        {"v 0 0 0\nv 1 0\n", "a.obj:2: a vertex needs three"},
        {"v 0 0 0\n\nf 1 2 3\n", "a.obj:3: a face names vertex \"2\""},
        {"v 0 0 nan\n", "a.obj:1: a vertex is not finite"},
        {"v 0 0 0\nv 1 1 1\n", "no faces"},
        {"v 0 0 0\nv 1 0 0\nv 0 1e300 0\nf 1 2 3\n", "a vertex lies at"}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        write_text("a.obj", "%s", cases[i][0]);
        CHECK_REFUSED(grid_try_read("a.obj"), DT_DAMAGED, cases[i][1]);
    }
}

/* ---- glTF as others write it ---- */

/* A fan of four positions in a file beside it, under a turned, scaled and moved node. */
static void write_foreign_gltf(const char *more)
{
    static const float positions[] = {0, 0, 0, 1, 1, 0, 1, 1, -1, 0, 0, -1};
    uint8_t bytes[4 * 16 + 4] = {[64] = 0, 1, 2, 3};
    for (size_t i = 0; i < DT_COUNT(positions); i++)
        dt_store_le(bytes + i / 3 * 16 + i % 3 * 4, dt_float_bits(positions[i]), 4);
    CHECK_OK(dt_file_write("the data.bin", bytes, sizeof bytes, &test_error));
    write_text(
        "a.gltf",
        "{\"asset\":{\"version\":\"2.0\"},%s\"scenes\":[{\"nodes\":[1]}],\"nodes\":["
        "{\"mesh\":0,\"scale\":[2,4,1],\"rotation\":[0,0.7071067811865476,0,0.7071067811865476]},"
        "{\"children\":[0],\"matrix\":[1,0,0,0,0,1,0,0,0,0,1,0,11,1,-20,1]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1,\"mode\":6}]}]"
        ","
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
        "{\"bufferView\":1,\"componentType\":5121,\"count\":4,\"type\":\"SCALAR\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":64,\"byteStride\":16},"
        "{\"buffer\":0,\"byteOffset\":64,\"byteLength\":4}],"
        "\"buffers\":[{\"uri\":\"the%%20data.bin\",\"byteLength\":68}]}",
        more);
}

TEST(a_gltf_scene_is_read_through_its_nodes_and_compression_is_refused_by_name)
{
    write_foreign_gltf("");
    CHECK_TEXT(dropped("a.gltf"), "5 5 / 3 3 / 1 1");
    dtdb_raster *raster = grid_read("a.gltf");
    CHECK_NEAR(raster->south_west.x, 10, 1e-9);
    CHECK_NEAR(raster->south_west.y, 20, 1e-9);
    write_foreign_gltf("\"extensionsRequired\":[\"KHR_draco_mesh_compression\"],");
    CHECK_REFUSED(grid_try_read("a.gltf"), DT_UNSUPPORTED, "KHR_draco_mesh_compression");
}

/* ---- OpenFlight ---- */

static uint8_t flight[8192];
static size_t flight_size, palette_at;

static uint8_t *record(uint16_t opcode, uint16_t length)
{
    uint8_t *at = memset(flight + flight_size, 0, length);
    dt_store_be16(at, opcode);
    dt_store_be16(at + 2, length);
    flight_size += length;
    return at;
}

static void put_position(uint8_t *at, double x, double y, double z)
{
    dt_store_be64(at, dt_double_bits(x));
    dt_store_be64(at + 8, dt_double_bits(y));
    dt_store_be64(at + 16, dt_double_bits(z));
}

/* A header, and a palette with the corners of a square of that side at height 0. */
static void begin_flight(uint8_t unit, double side)
{
    flight_size = 0;
    uint8_t *header = record(1, 324);
    dt_store_be32(header + 12, 1640);
    header[62] = unit;
    palette_at = flight_size;
    dt_store_be32(record(67, 8) + 4, 8 + 4 * 40);
    for (int i = 0; i < 4; i++)
        put_position(record(68, 40) + 8, i == 1 || i == 2 ? side : 0, i >= 2 ? side : 0, 0);
    record(10, 4);
}

static void end_flight(const char *path)
{
    record(11, 4);
    CHECK_OK(dt_file_write(path, flight, flight_size, &test_error));
}

static void move_by(float x, float y, float z)
{
    uint8_t *matrix = record(49, 68) + 4;
    const float numbers[16] = {1, [5] = 1, [10] = 1, [12] = x, y, z, 1};
    for (size_t i = 0; i < 16; i++)
        dt_store_be32(matrix + 4 * i, dt_float_bits(numbers[i]));
}

/* The square, at a height. Its vertex list runs on into a continuation. */
static void square(float z, uint32_t flags)
{
    dt_store_be32(record(5, 80) + 44, flags);
    move_by(0, 0, z);
    record(10, 4);
    for (uint32_t half = 0; half < 2; half++) {
        uint8_t *list = record(half ? 23 : 72, 12);
        dt_store_be32(list + 4, 8 + 80 * half);
        dt_store_be32(list + 8, 48 + 80 * half);
    }
    record(11, 4);
}

static void level_of_detail(double near, float z)
{
    dt_store_be64(record(73, 80) + 24, dt_double_bits(near));
    record(10, 4);
    square(z, 0);
    record(11, 4);
}

static void strip_from(double x, double z)
{
    record(84, 84);
    uint8_t *pool = record(85, 12 + 4 * 36);
    dt_store_be32(pool + 4, 4);
    dt_store_be32(pool + 8, 0x90000000); /* a position and a normal */
    for (size_t i = 0; i < 4; i++)
        put_position(pool + 12 + 36 * i, x + (i & 1 ? 1 : 0), i & 2 ? 1 : 0, z);
    record(10, 4);
    uint8_t *primitive = record(86, 20);
    dt_store_be32(primitive + 4, 0x00010002);
    dt_store_be32(primitive + 8, 4);
    dt_store_be64(primitive + 12, 0x0000000100020003);
    record(11, 4);
}

/* Four squares in a row from x = 0, at heights 1 to 4, each made another way. */
static void write_flight(const char *part)
{
    begin_flight(5, 1 / 0.0254);
    square(0, 0);
    end_flight("part.flt");

    begin_flight(0, 1);
    level_of_detail(0, 1);
    level_of_detail(500, 50);
    square(60, 0x04000000);
    record(19, 4);
    square(70, 0);
    record(20, 4);
    strip_from(2, 2);
    record(62, 8)[7] = 9;
    record(10, 4);
    square(80, 0);
    record(11, 4);
    record(2, 44);
    move_by(4, 0, 0);
    record(999, 12);
    record(10, 4);
    record(61, 8)[7] = 9;
    move_by(0, 0, -77);
    record(11, 4);
    memcpy(record(63, 216) + 4, part, strlen(part) + 1);
    move_by(6, 0, 4);
    end_flight("a.flt");
}

TEST(openflight_gives_its_finest_visible_faces_through_matrices_instances_and_other_files)
{
    write_flight("C:\\models\\part.flt");
    CHECK_TEXT(dropped("a.flt"), "1 1 2 2 3 3 4 4 / 1 1 2 2 3 3 4 4");
}

TEST(openflight_that_is_cut_refers_to_itself_or_lacks_a_part_is_refused)
{
    write_flight("a.flt");
    CHECK_REFUSED(grid_try_read("a.flt"), DT_FULL, "in a circle");
    write_flight("lost.flt");
    CHECK_REFUSED(grid_try_read("a.flt"), DT_NOT_FOUND, "lost.flt");
    write_flight("part.flt");
    CHECK_OK(dt_file_write("a.flt", flight, flight_size - 4, &test_error));
    CHECK_REFUSED(grid_try_read("a.flt"), DT_DAMAGED, "cut short");
    flight[palette_at + 9] = 70 + 30;
    CHECK_OK(dt_file_write("a.flt", flight, flight_size, &test_error));
    CHECK_REFUSED(grid_try_read("a.flt"), DT_DAMAGED, "a vertex that is not there");
    flight[95] = 6;
    CHECK_OK(dt_file_write("a.flt", flight, flight_size, &test_error));
    CHECK_REFUSED(grid_try_read("a.flt"), DT_UNSUPPORTED, "geocentric");
}

/* ---- Damage ---- */

/* The crop keeps a mesh that was stretched by the damage from taking all the memory. */
static dt_status import_a_corner(const char *path)
{
    dtdb_import import = {.spacing_m = 1, .crop = {-1e3, -1e3, 30, 30}, .keep_voids = true};
    dtdb_raster raster;
    dt_status status = dtdb_raster_import(&path, 1, &import, NULL, &raster, &test_error);
    CHECK(status == DT_OK ? raster.columns >= 2 && raster.rows >= 2 : !raster.posts);
    dtdb_raster_free(&raster);
    return status;
}

static const char *const meshes[] = {"a.flt", "a.gltf", "a.obj", "b.glb", "b.gltf"};

static void write_meshes(void)
{
    write_flight("part.flt");
    write_foreign_gltf("");
    write_text("a.obj", "%s", concave_obj);
    write_mesh(grid_of(noise, 0, 0, 1, 4, 4), "b.glb", 0);
    write_mesh(grid_of(noise, 0, 0, 1, 4, 4), "b.gltf", 0);
}

TEST(a_cut_or_mutated_mesh_is_read_or_refused_with_its_name)
{
    write_meshes();
    for (size_t i = 0; i < DT_COUNT(meshes); i++)
        mutate_and_read(meshes[i], 1500, import_a_corner);
}

static void seed_meshes(void)
{
    write_meshes();
    for (size_t i = 0; i < DT_COUNT(meshes); i++)
        fuzz_seed_file(meshes[i]);
}

static bool try_mesh(const uint8_t *bytes, size_t size)
{
    return import_a_corner(fuzz_file("input", bytes, size)) == DT_OK;
}

FUZZ(meshes, seed_meshes, try_mesh)
