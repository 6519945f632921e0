/* The files that describe blades, and the table that fits them to vehicles. */
#include "support/mutation.h"
#include "support/pdus.h"
#include "support/shell.h"

#include "dtr/blade/fittings.h"

#include <stdlib.h>

static dt_status measure(const char *name, dt_vector *size)
{
    dt_blade *blade;
    DT_TRY(dt_blade_load(name, NULL, &blade, &test_error));
    *size = dt_blade_size_m(blade);
    dt_blade_free(blade);
    return DT_OK;
}

static dt_status load(const char *name)
{
    return measure(name, &(dt_vector){0});
}

static void check_size(const char *name, double width_m, double length_m, double height_m)
{
    dt_vector size = {0};
    CHECK_OK(measure(name, &size));
    CHECK_VECTOR(size, width_m, length_m, height_m, 0.001);
}

/* With each of the report's settings. */
static void write_tool(const char *more)
{
    write_text("tool.cfg",
               "DIG_TOOL_CONFIG\ndata_file ./make.mesh\ndigging_plane      3\nref_point_x  0.0\n"
               "ref_point_y  0.0\nref_point_z  0.0\nddv_init 0.0\ndigging_step 100.0\n"
               "piling_step 330.0\nscale_x  50.0\nscale_y  50.0\nscale_z 50.0\nrotate_x 0.0\n"
               "rotate_y 0.0\nrotate_z 0.0\nloc_x 1000.0\nloc_y 1000.0\nloc_z 200.0\n"
               "upleft_x -3.0\nupleft_y 11.0\nupright_x 12.0\nupright_y 11.0\nlowright_x 12.0\n"
               "lowright_y 0.0\nlowleft_x -3.0\nlowleft_y 0.0\n%s",
               more);
}

static void write_v_mesh(void)
{
    write_text("make.mesh",
               "4 8 2 1\n0 0 0 norm -0.6 -0.3 0.7\n5 2 0 norm 0 0 0\n5 2 2 norm 0 0 0\n"
               "0 0 2 norm 0 0 0\n5 2 0 norm 0 0 0\n10 0 0 norm 0 0 0\n"
               "10 0 2 norm 0 0 0\n5 2 2 norm 0 0 0\n");
}

TEST(the_reports_blade_is_read_from_its_stretches_or_else_from_its_mesh)
{
    write_tool("stretch_count 3\n2.0 0.0\n7.0 2.0\n12.0 0.0\n");
    check_size("tool.cfg", 10, 2, 1.2);
    write_tool("");
    write_v_mesh();
    check_size("tool.cfg", 10, 2, 2);
    write_tool("unit_m 0.5\nstretch_count 0\n");
    check_size("tool.cfg", 5, 1, 1);

    check_size("straight", 3.7, 0, 1.2);
    check_size("vee", 4.5, 1.3, 1.1);
    RUN("cp \"$DT_SOURCE/config/digtool.cfg\" .");
    check_size("digtool.cfg", 4, 0.4, 1.4);
}

TEST(a_blade_of_triangles_may_stand_in_any_plane)
{
    static const char *const meshes[] = {"0 0 0\n4 0 -1\n4 2 -1\n0 0 0\n4 2 -1\n0 2 0\n",
                                         "0 0 0\n1 4 0\n1 4 2\n0 0 0\n1 4 2\n0 0 2\n",
                                         "0 0 0\n4 1 0\n4 1 2\n0 0 0\n4 1 2\n0 0 2\n"};
    for (int plane = 1; plane <= 3; plane++) {
        write_text("b.cfg", "DIG_TOOL_CONFIG\ndata_file b.mesh\ndigging_plane %d\n", plane);
        write_text("b.mesh", "3 6 2 0\n%s", meshes[plane - 1]);
        check_size("b.cfg", 4, 1, 2);
    }
}

TEST(a_broken_blade_file_is_refused_with_its_line_and_the_remedy)
{
    static const char *const cases[][3] = {
        {"data_file b.mesh", "", "b.mesh:1: the mesh is empty"},
        {"data_file b.mesh", "5 5 1 0", "b.mesh:1: a mesh begins with four numbers"},
        {"data_file b.mesh", "4 6 2 0", "b.mesh:1: 2 faces of 4 corners need 8 points"},
        {"data_file b.mesh", "3 3 1 0\n0 0 0\n1 0 0", "ends after 2 of its 3 points"},
        {"data_file b.mesh", "3 3 1 0\n0 0 0\n1 nan 0\n1 0 1", "b.mesh:3: \"1 nan 0\" is not a"},
        {"data_file b.mesh", "3 3 1 0\n0 0 0\n1 0 0\n1 0 1\n2 2 2", "b.mesh:5: there are more"},
        {"data_file b.mesh", "3 3 1 0\n0 0 0\n3000 0 0\n0 0 900", "check unit_m"},
        {"data_file b.mesh", "3 3 1 0\n0 0 0\n0 3 0\n0 0 1", "0 m wide"},
        {"data_file none.mesh", "", "none.mesh"},
        {"stretch_count 3\n0 0\n1 1", "", "b.cfg:2: stretch_count: write how many points"},
        {"digging_plane 4", "", "b.cfg:2: digging_plane: 4 is out of range"},
        {"hieght_m 1", "", "did you mean \"height_m\""},
        {"swell 0.1", "", "b.cfg: the blade has no shape"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        write_text("b.cfg", "DIG_TOOL_CONFIG\n%s\n", cases[i][0]);
        write_text("b.mesh", "%s", cases[i][1]);
        CHECK(load("b.cfg") != DT_OK);
        CHECK_CONTAINS(test_error.message, cases[i][2]);
    }
    CHECK_REFUSED(load("strait"), DT_NOT_FOUND, "straight and vee");
}

static dt_status load_mesh(const char *path)
{
    write_text("mutant.cfg", "DIG_TOOL_CONFIG\ndata_file %s\n", path);
    return load("mutant.cfg");
}

TEST(no_damage_to_a_blades_mesh_does_harm)
{
    write_v_mesh();
    mutate_and_read("make.mesh", 300, load_mesh);
}

static bool find(const dt_fittings *table, const char *type, dt_part part, dt_held_blade *held)
{
    const dt_part parts[] = {part, {.parameter = 3424 + 11, .value = 0.5F}};
    dt_entity entity = {.parts = parts, .part_count = 2};
    CHECK_OK(dt_dis_type_parse(type, &entity.type, &test_error));
    return dt_fittings_find(table, &entity, held);
}

TEST(a_vehicles_blade_is_that_of_the_longest_type_whose_part_it_has)
{
    dt_fittings *table;
    dt_held_blade held;
    CHECK_OK(dt_fittings_load(NULL, NULL, NULL, &table, &test_error));
    CHECK(find(table, "1.1.225.3.31", (dt_part){.parameter = 3424 + 9, .value = 0.25F}, &held));
    CHECK_NEAR(dt_blade_size_m(held.blade).x, 4.5, 1e-9);
    CHECK_NEAR(held.lift_m, -0.25, 0);
    CHECK_NEAR(held.slew_deg, 28.65, 0.01);
    CHECK(find(table, "1.1.225.3.31", (dt_part){.parameter = 3424 + 13, .value = -0.1F}, &held));
    CHECK_NEAR(dt_blade_size_m(held.blade).x, 3.7, 1e-9);
    CHECK_NEAR(held.lift_m, -0.25, 1e-6);
    CHECK(!find(table, "m1a1", (dt_part){.parameter = 4096 + 11}, &held));
    CHECK(!find(table, "m1a1", (dt_part){.parameter = 3424 + 9, .value = NAN}, &held));
    CHECK(!find(table, "uh60", (dt_part){.parameter = 3424 + 9}, &held));
    dt_fittings_free(table);

    static const char *const faults[][2] = {
        {"1.1 3433 z 0 -1 3 vee", "t.txt:3: part: a class is a multiple of 32, such as 3424"},
        {"1.1 3424 z 0 -2 3 vee", "t.txt:3: this type has a row for that part already"},
        {"1.1.225 3424 z 0 -1 3 mine.cfg", "t.txt:3: there is no blade"}};
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        write_text("t.txt", "type part metric rest_m rise_m ahead_m blade\n%s\n%s\n",
                   "1.1 3424 z 0 -1 3 straight", faults[i][0]);
        CHECK_REFUSED(dt_fittings_load("t.txt", NULL, NULL, &table, &test_error), DT_INVALID,
                      faults[i][1]);
    }
}
