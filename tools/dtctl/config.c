/* dtctl config. */
#include "check.h"
#include "commands.h"
#include "programs.h"
#include "roster.h"
#include "settings.h"
#include "site.h"

#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct request {
    const char *path, *name;
    const char *value; /* NULL to get or to unset */
    bool add, unset;
    int line; /* picks among settings of one name; 0 for any */
} request;

/* The lines of a value that runs on are joined, and their comments left out. */
static void print_value(const settings *file, const setting *s)
{
    fputs(s->value, stdout);
    const char *stripped = (const char *)file->lines.text.data;
    const char *text = (const char *)file->text.data;
    for (size_t at = s->value_at; (at += strcspn(text + at, "\r\n")) < s->end_at;) {
        at += strspn(text + at, "\r\n \t");
        if (text[at] != '#')
            printf(" %s", stripped + at);
    }
    putchar('\n');
}

static bool is_link(const char *name)
{
    return dt_name_equal(name, "link");
}

/* Links go by their keys, so "link 2 ..." is about link 2 alone. */
static bool is_meant(const request *r, const setting *s)
{
    if (r->line)
        return s->line == (unsigned)r->line;
    if (!r->value || !is_link(s->name))
        return true;
    size_t key_length = strcspn(r->value, " \t");
    return strcspn(s->value, " \t") == key_length && strncmp(s->value, r->value, key_length) == 0;
}

static dt_status not_set(const settings *file, const request *r, dt_error *error)
{
    dt_guess guess = {.typed = r->name};
    for (size_t i = 0; i < file->count; i++)
        dt_guess_offer(&guess, file->each[i].name);
    if (guess.best && !dt_name_equal(guess.best, r->name))
        return dt_fail(error, DT_NOT_FOUND, "%s does not set %s; did you mean %s?", r->path,
                       r->name, guess.best);
    return dt_fail(error, DT_NOT_FOUND, "%s does not set %s%s", r->path, r->name,
                   r->line || r->value ? " there" : "");
}

static dt_status get(const settings *file, const request *r, dt_error *error)
{
    bool found = !r->name;
    for (const setting *s = file->each; s < file->each + file->count; s++) {
        if ((r->name && !dt_name_equal(s->name, r->name)) || !is_meant(r, s))
            continue;
        if (!r->name)
            printf("%s ", s->name);
        print_value(file, s);
        found = true;
    }
    return found ? DT_OK : not_set(file, r, error);
}

static dt_status find_one(const settings *file, const request *r, const setting **found,
                          dt_error *error)
{
    *found = NULL;
    for (const setting *s = NULL; !r->add && (s = settings_find(file, r->name, s));) {
        if (!is_meant(r, s))
            continue;
        if (*found)
            return dt_fail(error, DT_INVALID, "%s sets %s on lines %u and %u; pick one with --line",
                           r->path, r->name, (*found)->line, s->line);
        *found = s;
    }
    return *found || !(r->unset || r->line) ? DT_OK : not_set(file, r, error);
}

/* Counts the lines of complaint about a file, which is 0 only if it is sound. */
static dt_status count_faults(const char *path, dt_buffer *messages, size_t *faults,
                              dt_error *error)
{
    dt_status status = check_file(path, messages, error);
    *faults = status == DT_INVALID;
    for (size_t i = 0; status == DT_INVALID && i < messages->size; i++)
        *faults += messages->data[i] == '\n';
    return status == DT_INVALID ? DT_OK : status;
}

static void rename_in(dt_buffer *messages, const char *trial, size_t kept)
{
    size_t length = strlen(trial);
    for (char *at = (char *)messages->data; at && (at = strstr(at, trial)); at += kept) {
        memmove(at + kept, at + length, strlen(at + length) + 1);
        messages->size -= length - kept;
    }
}

/* The new text is tried beside the file, where its relative paths hold. A file that has faults
 * already can be mended one setting at a time. */
static dt_status try_out(const char *path, const dt_buffer *changed, dt_error *error)
{
    char trial[DT_PATH_BYTES + 32];
    snprintf(trial, sizeof trial, "%s.%ld.trial", path, (long)getpid());
    dt_buffer before = {0}, after = {0};
    size_t old_faults = 0, new_faults = 0;
    dt_status status = count_faults(path, &before, &old_faults, error);
    if (status == DT_OK)
        status = dt_file_write(trial, changed->data, changed->size, error);
    if (status == DT_OK)
        status = count_faults(trial, &after, &new_faults, error);
    unlink(trial);
    rename_in(&after, trial, strlen(path));
    check_log(&after);
    dt_buffer_free(&before);
    dt_buffer_free(&after);
    if (status == DT_OK && new_faults > old_faults)
        return dt_fail(error, DT_INVALID, "%s was left as it was", path);
    return status;
}

static dt_status change(const settings *file, const request *r, dt_error *error)
{
    const setting *old;
    DT_TRY(find_one(file, r, &old, error));
    dt_buffer changed = {0};
    settings_change(file, old, r->name, r->unset ? NULL : r->value, &changed);
    dt_status status = changed.failed ? dt_fail_memory(error) : try_out(r->path, &changed, error);
    if (status == DT_OK)
        status = dt_file_write(r->path, changed.data, changed.size, error);
    dt_buffer_free(&changed);

    char folder[DT_PATH_BYTES];
    if (status == DT_OK && dt_path_beside(folder, r->path, ".", NULL) == DT_OK &&
        roster_pid(folder, SUPERVISOR))
        dt_log("the site is running; this takes effect after `dtctl down` and `dtctl up`");
    return status;
}

static bool file_sets(const char *path, const char *name)
{
    settings file;
    if (settings_open(&file, path, NULL) != DT_OK)
        return false;
    bool sets = settings_find(&file, name, NULL) != NULL;
    settings_close(&file);
    return sets;
}

/* Given a site, the request is about the one file of it that has the setting. */
static dt_status choose_file(request *r, char chosen[DT_PATH_BYTES], dt_error *error)
{
    if (site_check(r->path, NULL) == DT_NOT_FOUND)
        return DT_OK;
    DT_TRY(site_check(r->path, error));
    int matches = 0;
    for (const program *each = known_programs; r->name; each++) {
        char path[DT_PATH_BYTES];
        DT_TRY(dt_path_join(path, r->path, each->name ? each->config : "dtdb.cfg", error));
        if (file_sets(path, r->name) && matches++ == 0)
            memcpy(chosen, path, sizeof path);
        if (!each->name)
            break;
    }
    if (matches != 1)
        return dt_fail(error, DT_INVALID, "%s; name a file, such as %s/tserv.cfg",
                       !r->name       ? "a site has several files"
                       : matches == 0 ? "none of the site's files has that setting yet"
                                      : "several of the site's files have that setting",
                       r->path);
    r->path = chosen;
    return DT_OK;
}

static dt_status serve(request r, dt_error *error)
{
    char chosen[DT_PATH_BYTES];
    settings file;
    DT_TRY(choose_file(&r, chosen, error));
    DT_TRY(settings_open(&file, r.path, error));
    dt_status status = r.value || r.unset ? change(&file, &r, error) : get(&file, &r, error);
    settings_close(&file);
    return status;
}

/* Words become one value. One that would start a comment is put in quotes. */
static void join_words(const dt_usage *usage, char **words, dt_buffer *value)
{
    for (char **word = words; *word; word++) {
        if (strpbrk(*word, "\r\n"))
            dt_options_refuse(usage, "a value lies on one line");
        const char *quote = strchr(*word, '#') && !strchr(*word, '"') ? "\"" : "";
        dt_put_format(value, "%s%s%s%s", word == words ? "" : " ", quote, *word, quote);
    }
}

int command_config(int argc, char **argv)
{
    request r = {0};
    const dt_field options[] = {
        {"add", .help = "add a line, though the file has one of that name", .flag = &r.add},
        {"unset", .help = "turn the setting into a comment", .flag = &r.unset},
        {"line", .argument = "N", .help = "among settings of one name, the one on this line",
         .integer = &r.line, .min = 1, .max = INT32_MAX},
        {0},
    };
    const dt_usage usage = {
        "dtctl config",
        "FILE|DIR [NAME [VALUE]...]",
        "Prints a configuration file's settings, or one; or sets one, and keeps the comments.",
        "A change that would give the file a new fault is refused. Links go by their keys:\n"
        "  dtctl config site/tserv.cfg link 1 127.0.0.1 4002\n"
        "  dtctl config site/tserv.cfg link 1 --unset",
        options,
        1,
        DT_ANY_NUMBER};
    int operands = dt_options_parse(&usage, argc, argv);
    r.path = argv[0];
    r.name = argv[1];
    if ((r.unset && !r.name) || (r.add && (operands < 3 || r.unset)))
        dt_options_refuse(&usage, "--unset needs a NAME, and --add a NAME and a VALUE");
    if (r.name && (!*r.name || strpbrk(r.name, " \t\r\n#=:")))
        dt_options_refuse(&usage, "\"%s\" is not a setting's name; write NAME VALUE", r.name);
    dt_buffer value = {0};
    if (operands > 2)
        join_words(&usage, argv + 2, &value);
    r.value = (const char *)value.data;

    dt_error error;
    dt_status status = value.failed ? dt_fail_memory(&error) : serve(r, &error);
    dt_buffer_free(&value);
    return exit_status(status, &error);
}
