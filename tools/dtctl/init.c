/* dtctl init: making a site whole or not at all. */
#include "init.h"

#include "check.h"
#include "commands.h"
#include "site.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void note_written(plan *p, const char *path)
{
    dt_put(&p->written, path, strlen(path) + 1);
}

/* Makes the folders that lead to `path`, noting each that is new. */
static dt_status make_way(plan *p, const char *path, dt_error *error)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[DT_PATH_BYTES];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) != 0)
            note_written(p, folder);
        DT_TRY(dt_folder_make(folder, error));
    }
    return DT_OK;
}

dt_status init_claim(plan *p, const char *name, char path[DT_PATH_BYTES], dt_error *error)
{
    DT_TRY(dt_path_join(path, p->site, name, error));
    struct stat found;
    if (lstat(path, &found) == 0)
        return dt_fail(error, DT_CONFLICT, "%s is in the way; remove it, or choose another folder",
                       path);
    DT_TRY(make_way(p, path, error));
    note_written(p, path);
    return DT_OK;
}

dt_status init_write(plan *p, const char *name, dt_buffer *text, dt_error *error)
{
    char path[DT_PATH_BYTES];
    dt_status status = text->failed ? dt_fail_memory(error) : init_claim(p, name, path, error);
    if (status == DT_OK)
        status = dt_file_write(path, text->data, text->size, error);
    dt_buffer_free(text);
    return status;
}

dt_status init_copy_from(plan *p, const char *from, const char *name, dt_error *error)
{
    char to[DT_PATH_BYTES];
    DT_TRY(init_claim(p, name, to, error));
    FILE *source = fopen(from, "rb");
    if (!source)
        return dt_fail_errno(error, "cannot open %s", from);
    dt_outfile copy;
    dt_status status = dt_outfile_open(&copy, to, error);
    if (status == DT_OK) {
        char block[1 << 16];
        for (size_t got; (got = fread(block, 1, sizeof block, source)) > 0;)
            fwrite(block, 1, got, copy.stream);
        status = ferror(source) ? dt_fail_errno(error, "cannot read %s", from) : DT_OK;
        status = dt_outfile_close(&copy, status, error);
    }
    fclose(source);
    return status;
}

dt_status init_copy(plan *p, const char *name, dt_error *error)
{
    char from[DT_PATH_BYTES];
    DT_TRY(dt_path_join(from, p->like, name, error));
    return init_copy_from(p, from, name, error);
}

/* The latest first, so that each folder is empty when its turn comes. */
static void undo(const plan *p)
{
    const char *paths = (const char *)p->written.data;
    for (size_t at = p->written.size; at-- > 0;)
        if (at == 0 || paths[at - 1] == '\0')
            remove(paths + at);
}

static dt_status write_site(plan *p, dt_error *error)
{
    if (site_check(p->site, NULL) == DT_OK)
        return dt_fail(error, DT_CONFLICT,
                       "%s is a site already; choose another folder, or take it down and remove it",
                       p->site);
    if (p->like)
        DT_TRY(site_check(p->like, error));
    DT_TRY(init_write_ground(p, error));
    DT_TRY(init_write_configs(p, error));

    char path[DT_PATH_BYTES];
    DT_TRY(init_claim(p, DT_SITE_IDENTITY_FILE, path, error));
    DT_TRY(identity_record(p->site, &p->drawn, error));
    const char *const folders[] = {"state/", "log/"};
    for (size_t i = 0; i < DT_COUNT(folders); i++) {
        DT_TRY(dt_path_join(path, p->site, folders[i], error));
        DT_TRY(make_way(p, path, error));
    }
    if (check_programs(p->site, error) != DT_OK)
        return dt_fail(error, DT_INVALID, "such a site could not run, so it was not written");
    return DT_OK;
}

static void describe(const plan *p)
{
    char extent[RECT_TEXT_BYTES];
    bool tied = dt_placement_is_set(&p->placement);
    dt_placement placement = tied ? p->placement : dt_placement_default(p->extent);
    dt_lat_lon corner = dt_placement_unproject(&placement, (dt_point){p->extent.x0, p->extent.y0});
    printf("%s: %s\n", p->site, format_rect(extent, p->extent));
    printf("Its south-west post is at %.6f,%.6f%s.\n", corner.lat + 0.0, corner.lon + 0.0,
           tied ? "" : " for want of a place on the globe; --origin gives one");
}

int command_init(int argc, char **argv)
{
    static plan p = {.detail_m = 0.25,
                     .fluid_spacing_m = 1,
                     .dis = {"127.255.255.255", 3000},
                     .exercise = 1,
                     .listen.host = "127.0.0.1"};
    p.chosen = p.drawn = identity_draw();
    init_read_options(&p, argc, argv);
    dt_error error;
    dt_status status = write_site(&p, &error);
    if (status == DT_OK)
        describe(&p);
    else
        undo(&p);
    dt_buffer_free(&p.written);
    return exit_status(status, &error);
}
