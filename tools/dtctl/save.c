/* dtctl reset, save and restore, of the ground and the water together.
 *
 * Each service saves and restores a file of its own, which it opens itself. A saved site is the two
 * in one: the magic; big-endian, the format (32 bits), the two sizes (64 each) and a CRC-32 of what
 * follows; then the ground's file and the water's. */
#include "commands.h"
#include "site.h"

#include "util/checksum.h"
#include "util/file.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "DTSAVED\n"
#define MAGIC_BYTES 8
#define FORMAT 1
#define MAX_SAVED_BYTES ((size_t)1 << 36)

typedef struct grounds {
    const char *site, *path;
    dt_terrain *terrain, *fluid; /* the second is NULL at a site without water */
    char scratch[DT_PATH_BYTES]; /* one service's file, on its way */
    dt_buffer contents;
    bool keep;
} grounds;

static dt_status open_grounds(grounds *g, dt_error *error)
{
    DT_TRY(site_terrain(g->site, &g->terrain, error));
    if (site_has_water(g->site))
        DT_TRY(site_fluid(g->site, &g->fluid, error));
    char name[64];
    snprintf(name, sizeof name, ".part-%ld", (long)getpid());
    DT_TRY(dt_path_join(g->scratch, g->site, name, error));
    return dt_path_absolute(g->scratch, g->scratch, error);
}

static int run(grounds *g, dt_status (*work)(grounds *, dt_error *))
{
    dt_error error;
    dt_status status = open_grounds(g, &error);
    if (status == DT_OK) {
        status = work(g, &error);
        unlink(g->scratch);
    }
    dt_buffer_free(&g->contents);
    dt_terrain_log_off(g->fluid);
    dt_terrain_log_off(g->terrain);
    return exit_status(status, &error);
}

static dt_status after_the_ground(dt_status status, dt_error *error)
{
    if (status != DT_OK)
        dt_error_prefix(error, "the ground has been replaced, but the water has not: ");
    return status;
}

/* ---- Resetting ---- */

static dt_status reset(grounds *g, dt_error *error)
{
    DT_TRY(dt_terrain_reset(g->terrain, g->keep, error));
    return g->fluid ? after_the_ground(dt_terrain_reset(g->fluid, g->keep, error), error) : DT_OK;
}

int command_reset(int argc, char **argv)
{
    grounds g = {0};
    const dt_field options[] = {
        {"keep", .help = "keep the ground as it is, and drop only its history", .flag = &g.keep},
        {0},
    };
    const dt_usage usage = {
        "dtctl reset",
        "DIR",
        "Takes every linked site back to the base terrain, and its first water.",
        "Each archives what it had in its state folder, for `dtctl restore` and `dtctl replay`.",
        options,
        1,
        1};
    dt_options_parse(&usage, argc, argv);
    g.site = argv[0];
    return run(&g, reset);
}

/* ---- Saving ---- */

static dt_status refuse_unless_plain(const char *path, dt_error *error)
{
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return dt_fail(error, DT_INVALID, "%s is not a plain file", path);
    return DT_OK;
}

static dt_status append_saved(grounds *g, dt_terrain *service, dt_error *error)
{
    DT_TRY(dt_terrain_save(service, g->scratch, error));
    return dt_file_read(g->scratch, MAX_SAVED_BYTES, &g->contents, error);
}

static dt_status save(grounds *g, dt_error *error)
{
    DT_TRY(refuse_unless_plain(g->path, error));
    DT_TRY(append_saved(g, g->terrain, error));
    size_t ground_bytes = g->contents.size;
    if (g->fluid)
        DT_TRY(append_saved(g, g->fluid, error));
    uint8_t bytes[32];
    dt_buffer head = dt_buffer_over(bytes, sizeof bytes);
    dt_put(&head, MAGIC, MAGIC_BYTES);
    dt_put_u32(&head, FORMAT);
    dt_put_u64(&head, ground_bytes);
    dt_put_u64(&head, g->contents.size - ground_bytes);
    dt_put_u32(&head, dt_crc32(0, g->contents.data, g->contents.size));
    dt_outfile out;
    DT_TRY(dt_outfile_open(&out, g->path, error));
    fwrite(head.data, 1, head.size, out.stream);
    fwrite(g->contents.data, 1, g->contents.size, out.stream);
    return dt_outfile_close_durably(&out, DT_OK, error);
}

int command_save(int argc, char **argv)
{
    const dt_usage usage = {
        "dtctl save", "DIR FILE",
        "Keeps the changes to the ground, and the water, in one file for `dtctl restore`.",
        .min_operands = 2, .max_operands = 2};
    dt_options_parse(&usage, argc, argv);
    return run(&(grounds){.site = argv[0], .path = argv[1]}, save);
}

/* ---- Restoring ---- */

/* The service's message names the scratch file, which means nothing to the user. */
static dt_status restore_part(grounds *g, dt_terrain *service, const uint8_t *bytes, size_t size,
                              dt_error *error)
{
    DT_TRY(dt_file_write(g->scratch, bytes, size, error));
    dt_error said;
    dt_status status = dt_terrain_restore(service, g->scratch, &said);
    if (status == DT_OK)
        return DT_OK;
    const char *named = strstr(said.message, g->scratch);
    if (!named)
        return dt_fail(error, status, "%s", said.message);
    return dt_fail(error, status, "%.*s%s%s", (int)(named - said.message), said.message, g->path,
                   named + strlen(g->scratch));
}

static dt_status dry_out(grounds *g, dt_error *error)
{
    return g->fluid ? after_the_ground(dt_terrain_reset(g->fluid, false, error), error) : DT_OK;
}

/* One service's own file, such as an archive. Old water does not belong on other ground. */
static dt_status restore_plain(grounds *g, dt_error *error)
{
    dt_status status = restore_part(g, g->terrain, g->contents.data, g->contents.size, error);
    if (status == DT_OK)
        return dry_out(g, error);
    bool is_water =
        g->fluid && restore_part(g, g->fluid, g->contents.data, g->contents.size, NULL) == DT_OK;
    return is_water ? DT_OK : status;
}

static dt_status restore(grounds *g, dt_error *error)
{
    DT_TRY(refuse_unless_plain(g->path, error));
    DT_TRY(dt_file_read(g->path, MAX_SAVED_BYTES, &g->contents, error));
    dt_reader file = dt_reader_over(g->contents.data, g->contents.size);
    const uint8_t *magic = dt_get(&file, MAGIC_BYTES);
    if (!magic || memcmp(magic, MAGIC, MAGIC_BYTES) != 0)
        return restore_plain(g, error);
    uint32_t format = dt_get_u32(&file);
    if (!file.failed && dt_format_check(format, FORMAT, error) != DT_OK) {
        dt_error_prefix(error, "cannot restore %s: ", g->path);
        return DT_UNSUPPORTED;
    }
    uint64_t ground_bytes = dt_get_u64(&file), water_bytes = dt_get_u64(&file);
    uint32_t crc = dt_get_u32(&file);
    if (file.failed || ground_bytes > file.left || water_bytes > file.left - ground_bytes)
        return dt_fail(error, DT_DAMAGED, "cannot restore %s: it is cut short at byte %zu", g->path,
                       g->contents.size);
    if (ground_bytes + water_bytes != file.left || dt_crc32(0, file.at, file.left) != crc)
        return dt_fail(error, DT_DAMAGED, "cannot restore %s: it is damaged", g->path);

    DT_TRY(restore_part(g, g->terrain, file.at, ground_bytes, error));
    if (!g->fluid || water_bytes == 0)
        return dry_out(g, error);
    return after_the_ground(restore_part(g, g->fluid, file.at + ground_bytes, water_bytes, error),
                            error);
}

int command_restore(int argc, char **argv)
{
    const dt_usage usage = {"dtctl restore",
                            "DIR FILE",
                            "Starts every linked site again from a saved file, or from an archive.",
                            "Each archives what it had in its state folder.",
                            .min_operands = 2,
                            .max_operands = 2};
    dt_options_parse(&usage, argc, argv);
    return run(&(grounds){.site = argv[0], .path = argv[1]}, restore);
}
