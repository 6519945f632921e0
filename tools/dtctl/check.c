/* dtctl check. */
#include "check.h"

#include "commands.h"
#include "programs.h"
#include "settings.h"
#include "site.h"

#include "util/text.h"

#include <dt/blade.h>

#include <sys/stat.h>
#include <unistd.h>

static void collect_fault(void *messages, const char *message)
{
    dt_put_format(messages, "%s\n", message);
}

static void collect_warning(void *messages, const char *message)
{
    dt_put_format(messages, "warning: %s\n", message);
}

static dt_status check_database(const char *path, dt_buffer *messages)
{
    const dt_observer observer = {collect_warning, collect_fault, .context = messages};
    dtdb_spec *spec;
    size_t bytes;
    dt_error error;
    dt_status status = dtdb_spec_load(path, &observer, &spec, &error);
    if (status == DT_OK) {
        status = dtdb_spec_size(spec, &bytes, &error);
        dtdb_spec_free(spec);
        if (status != DT_OK)
            dt_error_prefix(&error, "%s: ", path);
    }
    if (status != DT_OK)
        collect_fault(messages, error.message);
    return status == DT_OK ? DT_OK : DT_INVALID;
}

static dt_status check_blade(const char *path, dt_buffer *messages)
{
    const dt_observer observer = {collect_warning, collect_fault, .context = messages};
    dt_blade *blade;
    dt_error error;
    dt_status status = dt_blade_load(path, &observer, &blade, &error);
    dt_blade_free(blade);
    if (status != DT_OK)
        collect_fault(messages, error.message);
    return status == DT_OK ? DT_OK : DT_INVALID;
}

/* The program's name is taken off its lines, so that two programs' word on one file is the same. */
static dt_status ask_owner(const program *owner, const char *path, dt_buffer *messages,
                           dt_error *error)
{
    dt_buffer said = {0};
    dt_put_format(&said, "%s", "");
    const char *const arguments[] = {owner->name, "--check", "--", path, NULL};
    dt_status status = program_run(arguments, &said, error);
    size_t prefix = strlen(owner->name);
    for (char *rest, *line = said.failed ? NULL : strtok_r((char *)said.data, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        bool signed_by_it = strncmp(line, owner->name, prefix) == 0 && line[prefix] == ':';
        collect_fault(messages, signed_by_it ? line + prefix + 2 : line);
    }
    dt_buffer_free(&said);
    return status;
}

static const program viewer = {"dtvis", "vis.cfg", "VIS_CONFIG_FILE", false};

/* The program that reads such a file, or NULL. The report's vis.cfg has no heading. */
static const program *owner_of(const char *path, const char *heading)
{
    for (const program *each = known_programs; each->name; each++)
        if (dt_name_equal(each->heading, heading))
            return each;
    if (dt_name_equal(heading, "HEURISTIC_FLUID_MODEL_CONFIG_FILE"))
        return program_named("fluidDTR");
    const char *slash = strrchr(path, '/');
    bool is_named_so = strcmp(slash ? slash + 1 : path, viewer.config) == 0;
    return is_named_so || dt_name_equal(heading, viewer.heading) ? &viewer : NULL;
}

static dt_status refuse_unknown(const char *path, const char *heading, dt_error *error)
{
    char known[512] = "DTDB_CONFIG_FILE, DIG_TOOL_CONFIG, VIS_CONFIG_FILE";
    dt_buffer list = dt_buffer_over(known, sizeof known);
    list.size = strlen(known);
    for (const program *each = known_programs; each->name; each++)
        dt_put_format(&list, ", %s", each->heading);
    return dt_fail(error, DT_UNSUPPORTED,
                   "%s begins with \"%.40s\", and a configuration file begins with one of %s. To "
                   "check a table or a terrain, check the file that names it",
                   path, heading, known);
}

dt_status check_file(const char *path, dt_buffer *messages, dt_error *error)
{
    settings file;
    DT_TRY(settings_open(&file, path, error));
    const program *owner = owner_of(path, file.heading);
    dt_status status;
    if (owner)
        status = ask_owner(owner, path, messages, error);
    else if (dt_name_equal(file.heading, "DTDB_CONFIG_FILE"))
        status = check_database(path, messages);
    else if (dt_name_equal(file.heading, "DIG_TOOL_CONFIG"))
        status = check_blade(path, messages);
    else
        status = refuse_unknown(path, file.heading, error);
    settings_close(&file);
    return status == DT_INVALID ? dt_fail(error, status, "%s needs mending", path) : status;
}

void check_log(const dt_buffer *messages)
{
    const char *text = messages->size > 0 ? (const char *)messages->data : "";
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1) {
        size_t length = strcspn(line, "\n");
        const char *first = text;
        while (strncmp(first, line, length + 1) != 0)
            first += strcspn(first, "\n") + 1;
        if (first == line)
            dt_log("%.*s", (int)length, line);
    }
}

dt_status check_programs(const char *site, dt_error *error)
{
    dt_buffer messages = {0};
    bool sound = true;
    for (const program *each = known_programs; each->name; each++) {
        char path[DT_PATH_BYTES];
        dt_error failure;
        dt_status status = dt_path_join(path, site, each->config, &failure);
        if (status == DT_OK && program_suits(each, site) &&
            (each->is_service || access(path, F_OK) == 0))
            status = ask_owner(each, path, &messages, &failure);
        if (status != DT_OK && (status != DT_INVALID || messages.size == 0))
            collect_fault(&messages, failure.message);
        sound &= status == DT_OK;
    }
    check_log(&messages);
    dt_buffer_free(&messages);
    return sound ? DT_OK : dt_fail(error, DT_INVALID, "%s needs mending", site);
}

static dt_status check_either(const char *path, dt_error *error)
{
    struct stat found;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode)) {
        DT_TRY(site_check(path, error));
        return check_programs(path, error);
    }
    dt_buffer messages = {0};
    dt_status status = check_file(path, &messages, error);
    check_log(&messages);
    dt_buffer_free(&messages);
    return status;
}

int command_check(int argc, char **argv)
{
    const dt_usage usage = {"dtctl check", "DIR|FILE...",
                            "Reports every fault in a site or a configuration file, by line.",
                            .min_operands = 1, .max_operands = DT_ANY_NUMBER};
    int operands = dt_options_parse(&usage, argc, argv), failed = 0;
    for (int i = 0; i < operands; i++) {
        dt_error error;
        if (check_either(argv[i], &error) == DT_OK)
            printf("%s: ok\n", argv[i]);
        else
            failed = dt_log_failure(&error);
    }
    return failed;
}
