/* fluidServ: the water of one site, as a ground of its own over the terrain's extent. */
#include <dt/fluid.h>

#include "dtdb/edits.h"
#include "dtdb/solids/walls.h"
#include "services/ground/ground.h"
#include "util/hash.h"

typedef struct water {
    double spacing_m;
    int max_cells;
    dtdb_layer layers[3];
} water;

/* Water from a site on other ground would be nonsense here. */
static uint64_t hash_ground(const dtdb_spec *spec)
{
    const dtdb_layer *elevation = &spec->layers[DTDB_ELEVATION];
    size_t posts = elevation->posts ? (size_t)elevation->columns * elevation->rows : 0;
    uint64_t hash = dt_hash_add(0, posts ? posts : dt_float_bits(elevation->constant));
    for (size_t post = 0; post < posts; post++)
        hash = dt_hash_add(hash, dt_float_bits(elevation->posts[post]));
    return dtdb_walls_hash(hash, spec->walls, spec->wall_count);
}

static void shape(void *context, dtdb_spec *spec, dt_replica_options *options)
{
    water *self = context;
    options->is_field = true;
    options->depends_on = hash_ground(spec);

    for (size_t i = 0; i < DT_COUNT(self->layers); i++) {
        self->layers[i].merge = DTDB_LATEST;
        self->layers[i].fades = true;
        self->layers[i].detail_spacing_m = self->spacing_m;
    }
    spec->layers = self->layers;
    spec->layer_count = DT_COUNT(self->layers);
    spec->wall_count = 0;
    /* A wet tile with no wet neighbour takes three more for its borders. fluidDTR works max_cells
     * out again from this. */
    uint32_t wet_tiles = (uint32_t)(self->max_cells + DTDB_TILE_POSTS - 1) / DTDB_TILE_POSTS;
    spec->max_tiles = 4 * wet_tiles * spec->layer_count;
}

int main(int argc, char **argv)
{
    water self = {
        .spacing_m = 1,
        .max_cells = 4 << 20,
        .layers = {[DT_WATER_DEPTH] = {"water_depth"},
                   [DT_WATER_U] = {"water_u"},
                   [DT_WATER_V] = {"water_v"}},
    };
    const dt_field settings[] = {
        {"fluid_spacing", .real = &self.spacing_m, .min = 0.01, .max = 1000},
        {"max_cells", .integer = &self.max_cells, .min = DTDB_TILE_POSTS, .max = 1 << 26},
        {0},
    };
    const dt_ground_kind fluid = {
        .service = {.program = "fluidServ",
                    .summary = "Keeps the water in shared memory for this machine's clients, and\n"
                               "in step with the linked sites.",
                    .heading = "FSERV_CONFIG_FILE",
                    .hz_setting = "fservHz",
                    .settings = settings,
                    .control_key = DT_FLUID_KEY,
                    .next_key = 0x10000},
        .wire_service = 2,
        .state_folder = "state/fluid",
        .pace_setting = "fluid_bytes_per_second",
        .bytes_per_second = 2e6,
        .writing_role = DT_FLUID_ROLE,
        .shape = shape,
        .context = &self,
    };
    return dt_ground_main(&fluid, argc, argv);
}
