/* dtctl status, for a person. It prints whatever a service reports, so a new counter needs no
 * change here. */
#include "status.h"

#include "water.h"

#include "util/text.h"

#include <math.h>

#define LABEL_WIDTH 20
#define LINE_WIDTH 100

/* Lays items out in lines beside a label, and breaks lines between items, or else between words. */
typedef struct paragraph {
    int indent, column;
    const char *parting; /* what goes before the next item */
} paragraph;

static void name_in_words(char *words, size_t size, const char *name)
{
    dt_text_printable(words, size, name);
    for (char *at = words; (at = strchr(at, '_'));)
        *at = ' ';
}

static paragraph begin(const char *label)
{
    char words[128];
    name_in_words(words, sizeof words, label);
    return (paragraph){LABEL_WIDTH + 3, printf("  %-*s ", LABEL_WIDTH, words), ""};
}

static void add_item(paragraph *p, const char *item, const char *next_parting)
{
    int width = (int)strlen(item);
    if (*p->parting && p->column + (int)strlen(p->parting) + width >= LINE_WIDTH) {
        printf("%.*s\n%*s", (int)strcspn(p->parting, " "), p->parting, p->indent, "");
        p->column = p->indent;
    } else {
        p->column += printf("%s", p->parting);
    }
    p->column += printf("%s", item);
    p->parting = next_parting;
}

static bool says_nothing(const dt_json *value)
{
    bool is_list = value->kind == DT_JSON_ARRAY || value->kind == DT_JSON_OBJECT;
    return value->kind == DT_JSON_NULL || dt_json_number(value, 1) == 0 ||
           *dt_json_text(value, "-") == '\0' || (is_list && value->count == 0);
}

/* Zeros are left out, since most counters are of faults that never happened. */
static void add_value(paragraph *p, const dt_json *value, bool named)
{
    if (says_nothing(value))
        return;
    DT_JSON_EACH (part, value)
        add_value(p, part, true);
    char name[160] = "", text[1024] = "", item[sizeof name + sizeof text + 2];
    if (named && value->name)
        name_in_words(name, sizeof name, value->name);
    if (value->kind == DT_JSON_TEXT)
        dt_text_printable(text, sizeof text, value->text);
    else if (value->kind == DT_JSON_NUMBER)
        snprintf(text, sizeof text, "%.15g", value->number);
    else if (value->kind != DT_JSON_BOOL)
        return;
    snprintf(item, sizeof item, "%s%s%s", name, *name && *text ? ": " : "", text);
    add_item(p, *item ? item : "yes", ", ");
}

static void print_row(const char *label, const dt_json *value)
{
    paragraph p = begin(label);
    add_value(&p, value, false);
    puts(*p.parting ? "" : "none");
}

static void print_client(const char *label, const dt_json *client)
{
    char name[160], item[sizeof name + 64];
    dt_text_printable(name, sizeof name, text_in(client, "name"));
    snprintf(item, sizeof item, "%s (%.0f)%s", name, number_in(client, "pid"),
             number_in(client, "behind") ? ", which is behind" : "");
    paragraph p = begin(label);
    add_item(&p, item, "  ");
    DT_JSON_EACH (counter, dt_json_member(client, "counters"))
        add_value(&p, counter, true);
    putchar('\n');
}

static void print_peer(const char *label, const dt_json *peer)
{
    const char *state = text_in(peer, "state");
    double behind = number_in(peer, "items_behind"), heard_s = number_in(peer, "heard_seconds_ago");
    char reason[1024];
    dt_text_printable(reason, sizeof reason, text_in(peer, "reason"));
    printf("  %-*s %s  %s", LABEL_WIDTH, label, text_in(peer, "address"), state);
    if (strcmp(state, "silent") == 0 && heard_s > 0)
        printf(" for %.0f s", heard_s);
    if (*reason)
        printf(": %s", reason);
    else if (strcmp(state, "in step") != 0 && strcmp(state, "silent") != 0 && behind != 0)
        printf(" for %.1f s; at its last word it had %.0f %s changes",
               number_in(peer, "out_of_step_seconds"), fabs(behind), behind > 0 ? "fewer" : "more");
    putchar('\n');
}

static bool is_shown_elsewhere(const char *name)
{
    static const char *const names[] = {"service",
                                        "pid",
                                        "key",
                                        "clients",
                                        "astray_cause",
                                        "other_types",
                                        "other_exercises",
                                        "off_terrain_places"};
    for (size_t i = 0; i < DT_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void print_service(const dt_json *service)
{
    DT_JSON_EACH (member, service) {
        if (is_shown_elsewhere(member->name) || says_nothing(member))
            continue;
        if (member->kind != DT_JSON_ARRAY) {
            print_row(member->name, member);
            continue;
        }
        bool of_peers = strcmp(member->name, "peers") == 0;
        DT_JSON_EACH (row, member)
            (of_peers ? print_peer : print_row)(row == dt_json_first(member) ? member->name : "",
                                                row);
    }
    const char *label = "clients";
    DT_JSON_EACH (client, dt_json_member(service, "clients")) {
        if (strcmp(text_in(client, "name"), "dtctl status") != 0) {
            print_client(label, client);
            label = "";
        }
    }
}

static void print_processes(const survey *s)
{
    puts("Processes");
    if (s->supervisor)
        printf("  %-*s %ld\n", LABEL_WIDTH, SUPERVISOR, (long)s->supervisor);
    for (size_t i = 0; i < s->programs.count; i++) {
        const roster_entry *entry = &s->programs.entries[i];
        char name[4 * PROGRAM_NAME_BYTES];
        dt_text_printable(name, sizeof name, entry->name);
        if (entry->pid)
            printf("  %-*s %ld\n", LABEL_WIDTH, name, (long)entry->pid);
        else
            printf("  %-*s not running\n", LABEL_WIDTH, name);
    }
}

static void print_finding(const char *sentence)
{
    char text[4096];
    dt_text_printable(text, sizeof text, sentence);
    paragraph p = {4, printf("  - "), ""};
    for (char *rest, *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        add_item(&p, word, " ");
    putchar('\n');
}

void survey_print(const survey *s)
{
    print_processes(s);
    const dt_json *terrain = s->terrain.json.root, *entities = s->entities.json.root;
    if (terrain) {
        char extent[RECT_TEXT_BYTES];
        printf("\nTerrain Service, under key 0x%x\n", (unsigned)number_in(terrain, "key"));
        printf("  %-*s %s\n", LABEL_WIDTH, "extent", format_rect(extent, s->extent));
        print_service(terrain);
    }
    if (s->fluid.text) {
        printf("\nFluid Service, under key 0x%x\n", (unsigned)number_in(s->fluid.json.root, "key"));
        printf("  %-*s ", LABEL_WIDTH, "volume of water");
        water_print_balance(&s->water);
        print_service(s->fluid.json.root);
    }
    if (entities) {
        printf("\nEntity Service, under key 0x%x\n", (unsigned)number_in(entities, "key"));
        print_service(entities);
    }
    if (s->land_entities > 0)
        printf("  %-*s %zu on the terrain, at a median height of %.2f m above our ground\n",
               LABEL_WIDTH, "land entities", s->land_entities, s->median_height_m);
    if (s->findings.size > 0)
        puts("\nWorth knowing");
    EACH_FINDING (sentence, s)
        print_finding(sentence);
}
