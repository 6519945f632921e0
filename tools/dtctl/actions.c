#include "actions.h"

#include "util/bytes.h"

static void check_options(const dt_usage *usage, const action *chosen)
{
    for (unsigned i = 0; usage->options[i].name; i++) {
        const dt_field *option = &usage->options[i];
        if (!*option->given && chosen->needs >> i & 1)
            dt_options_refuse(usage, "%s needs --%s", chosen->name, option->name);
        if (*option->given && !((chosen->needs | chosen->takes) >> i & 1))
            dt_options_refuse(usage, "%s takes no --%s", chosen->name, option->name);
    }
}

const action *action_named(const dt_usage *usage, const action *actions, const char *name)
{
    char names[256] = "";
    dt_buffer list = dt_buffer_over(names, sizeof names);
    for (const action *a = actions; a->name; a++) {
        if (strcmp(a->name, name) == 0) {
            check_options(usage, a);
            return a;
        }
        dt_put_format(&list, "%s%s", a == actions ? "" : a[1].name ? ", " : " and ", a->name);
    }
    dt_options_refuse(usage, "\"%s\" is not one of %s", name, names);
}
