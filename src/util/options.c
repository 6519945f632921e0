#include "util/options.h"

#include "util/log.h"
#include "util/text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

static const dt_field no_options[] = {{0}};

void dt_options_refuse(const dt_usage *usage, const char *format, ...)
{
    dt_error wrong;
    va_list values;
    va_start(values, format);
    vsnprintf(wrong.message, sizeof wrong.message, format, values);
    va_end(values);
    dt_log("%s (see `%s --help`)", wrong.message, usage->name);
    exit(2);
}

static void print_row(const char *left, const char *right)
{
    enum {
        WIDTH = 26
    };
    if (strlen(left) > WIDTH)
        printf("  %s\n  %*s  %s\n", left, WIDTH, "", right);
    else
        printf("  %-*s  %s\n", WIDTH, left, right);
}

static void print_option(const dt_field *option)
{
    char left[160] = "";
    dt_buffer text = dt_buffer_over(left, sizeof left);
    if (option->also && strlen(option->also) == 1)
        dt_put_format(&text, "-%s, ", option->also);
    dt_put_format(&text, "--%s", option->name);
    if (option->argument)
        dt_put_format(&text, " %s", option->argument);
    else if (option->choices)
        for (size_t i = 0; option->choices[i]; i++)
            dt_put_format(&text, "%c%s", i ? '|' : ' ', option->choices[i]);
    print_row(left, option->help ? option->help : "");
}

static void print_help(const dt_usage *usage, const dt_command *commands)
{
    printf("Usage: %s [OPTION]...%s%s\n%s\n", usage->name, usage->operands ? " " : "",
           usage->operands ? usage->operands : "", usage->summary);
    if (commands)
        printf("\nCommands, each with its own --help:\n");
    for (; commands && commands->name; commands++)
        print_row(commands->name, commands->summary);
    printf("\nOptions:\n");
    for (const dt_field *option = usage->options; option && option->name; option++)
        print_option(option);
    print_row("-h, --help", "show this");
    print_row("--version", "show the version");
    if (usage->details)
        printf("\n%s\n", usage->details);
}

static void answer_help_or_version(const dt_usage *usage, const dt_command *commands,
                                   const char *word)
{
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_help(usage, commands);
    else if (strcmp(word, "--version") == 0)
        printf("%.*s (Dynamic Terrain) %s\n", (int)strcspn(usage->name, " "), usage->name,
               DT_VERSION);
    else
        return;
    exit(fflush(stdout) == 0 ? 0 : 1);
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && !strchr("0123456789.", word[1]);
}

/* Finds the option that `word` names, and the value attached to it, if there is one. */
static const dt_field *find_option(const dt_usage *usage, char *word, char **attached)
{
    const dt_field *options = usage->options ? usage->options : no_options;
    bool is_long = word[1] == '-';
    char *start = word + 1 + is_long;
    size_t length = is_long ? strcspn(start, "=") : 1;
    *attached = start[length] ? start + length + is_long : NULL;

    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)length, start);
    const dt_field *option = dt_field_find(options, name);
    if (option)
        return option;
    const char *meant = dt_field_guess(options, is_long ? name : start);
    if (meant)
        dt_options_refuse(usage, "unknown option %s; did you mean --%s?", word, meant);
    dt_options_refuse(usage, "unknown option %s", word);
}

int dt_options_parse(const dt_usage *usage, int argc, char **argv)
{
    dt_log_open(usage->name);
    bool seen[DT_MAX_FIELDS] = {false}, options_ended = false;
    int operands = 0;
    for (int i = 1; i < argc; i++) {
        if (options_ended || !is_option(argv[i])) {
            argv[operands++] = argv[i];
            continue;
        }
        if (strcmp(argv[i], "--") == 0) {
            options_ended = true;
            continue;
        }
        answer_help_or_version(usage, NULL, argv[i]);
        char *value, yes[] = "1";
        const dt_field *option = find_option(usage, argv[i], &value);
        if (!value && !option->flag && i + 1 == argc)
            dt_options_refuse(usage, "--%s needs a value", option->name);
        if (!value)
            value = option->flag ? yes : argv[++i];
        dt_error wrong;
        if (dt_field_store(option, value, &wrong) != DT_OK)
            dt_options_refuse(usage, "--%s: %s", option->name, wrong.message);
        seen[option - usage->options] = true;
    }

    for (size_t i = 0; usage->options && usage->options[i].name; i++) {
        assert(i < DT_MAX_FIELDS);
        if (usage->options[i].required && !seen[i])
            dt_options_refuse(usage, "--%s is missing", usage->options[i].name);
    }
    if (operands < usage->min_operands)
        dt_options_refuse(usage, "it needs %s", usage->operands);
    if (usage->max_operands != DT_ANY_NUMBER && operands > usage->max_operands)
        dt_options_refuse(usage, "\"%s\" is one argument too many", argv[usage->max_operands]);
    argv[operands] = NULL;
    return operands;
}

static const dt_command *find_command(const dt_usage *usage, const dt_command *commands,
                                      const char *name)
{
    dt_guess guess = {.typed = name};
    for (; commands->name; commands++) {
        if (strcmp(commands->name, name) == 0)
            return commands;
        dt_guess_offer(&guess, commands->name);
    }
    if (guess.best)
        dt_options_refuse(usage, "unknown command \"%s\"; did you mean \"%s\"?", name, guess.best);
    dt_options_refuse(usage, "unknown command \"%s\"", name);
}

int dt_options_dispatch(const dt_usage *usage, const dt_command *commands, int argc, char **argv)
{
    dt_log_open(usage->name);
    int at = 1;
    for (; at < argc && is_option(argv[at]); at++) {
        answer_help_or_version(usage, commands, argv[at]);
        char *attached;
        const dt_field *option = find_option(usage, argv[at], &attached);
        at += !option->flag && !attached;
    }
    if (at >= argc)
        dt_options_refuse(usage, "it needs a command");

    char *name = argv[at];
    const dt_command *command = find_command(usage, commands, name);
    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof *argv);
    argv[1] = name;
    int status = command->run(argc - 1, argv + 1);
    if (status == 0 && (fflush(stdout) != 0 || ferror(stdout))) {
        dt_error error;
        dt_error_set_errno(&error, "cannot write to standard output");
        return dt_log_failure(&error);
    }
    return status;
}
