#include "choices.h"

#include "util/dis_fields.h"
#include "util/key_options.h"
#include "util/options.h"
#include "util/text.h"
#include "util/words.h"

#include <stdlib.h>

typedef struct word {
    const char *name, *also;
    uint32_t bits;
} word;

/* A list of words, parted by commas, that adds up to a set of bits. */
typedef struct word_set {
    uint32_t *bits;
    const word *words; /* ends with {0} */
    bool takes_numbers;
} word_set;

static const word shows[] = {
    {"entity", "entities", SHOW_ENTITIES},
    {"fire", "fires", DT_EVENT_FIRE},
    {"detonation", "detonations", DT_EVENT_DETONATION},
    {"collision", "collisions", DT_EVENT_COLLISION},
    {"attach", "attaches", SHOW_ATTACHES},
    {"object", "objects", SHOW_OBJECTS},
    {"minefield", "minefields", SHOW_MINEFIELDS},
    {"came", NULL, DT_EVENT_CAME},
    {"went", NULL, DT_EVENT_WENT},
    {"freeze", "resume", DT_EVENT_FREEZE | DT_EVENT_RESUME},
    {"terrain", "hey-you", SHOW_TERRAIN},
    {"pdu", "pdus", DT_EVENT_OTHER_PDU},
    {"none", NULL, 0},
    {0},
};
static const word kinds[] = {{"platform", NULL, 1 << DT_KIND_PLATFORM},
                             {"munition", NULL, 1 << DT_KIND_MUNITION},
                             {"life-form", NULL, 1 << DT_KIND_LIFE_FORM},
                             {"environmental", NULL, 1 << DT_KIND_ENVIRONMENTAL},
                             {"cultural", NULL, 1 << DT_KIND_CULTURAL_FEATURE},
                             {0}};
static const word domains[] = {
    {"land", NULL, 1 << DT_DOMAIN_LAND},       {"air", NULL, 1 << DT_DOMAIN_AIR},
    {"surface", NULL, 1 << DT_DOMAIN_SURFACE}, {"subsurface", NULL, 1 << DT_DOMAIN_SUBSURFACE},
    {"space", NULL, 1 << DT_DOMAIN_SPACE},     {0}};
static const word forces[] = {{"other", NULL, 1 << DT_FORCE_OTHER},
                              {"friendly", NULL, 1 << DT_FORCE_FRIENDLY},
                              {"opposing", NULL, 1 << DT_FORCE_OPPOSING},
                              {"neutral", NULL, 1 << DT_FORCE_NEUTRAL},
                              {0}};

static dt_status add_word(const word_set *set, const char *text, dt_error *error)
{
    int64_t number;
    if (set->takes_numbers && dt_parse_integer(text, &number) && number >= 0 && number < 32) {
        *set->bits |= UINT32_C(1) << number;
        return DT_OK;
    }
    char names[256] = "";
    dt_buffer list = dt_buffer_over(names, sizeof names);
    for (const word *w = set->words; w->name; w++) {
        if (dt_name_equal(text, w->name) || (w->also && dt_name_equal(text, w->also))) {
            *set->bits |= w->bits;
            return DT_OK;
        }
        dt_put_format(&list, "%s%s", list.size ? ", " : "", w->name);
    }
    return dt_fail(error, DT_INVALID, "\"%s\" is none of %s", text, names);
}

static dt_status parse_words(void *set, char *text, dt_error *error)
{
    char *rest;
    for (char *one = strtok_r(text, ", ", &rest); one; one = strtok_r(NULL, ", ", &rest))
        DT_TRY(add_word(set, one, error));
    return DT_OK;
}

static dt_status parse_zone(void *zone, char *text, dt_error *error)
{
    char *end;
    long number = strtol(text, &end, 10);
    bool south = dt_name_equal(end, "s");
    if (number < 1 || number > 60 || (*end && !south && !dt_name_equal(end, "n")))
        return dt_fail(error, DT_INVALID, "\"%s\" is not a zone from 1 to 60, as in 33N or 56S",
                       text);
    *(int *)zone = (int)(south ? -number : number);
    return DT_OK;
}

static dt_status parse_area(void *context, char *text, dt_error *error)
{
    dt_entity_filter *filter = context;
    double v[4];
    if (!dt_parse_reals(text, v, 4) || v[0] > v[2] || v[1] > v[3])
        return dt_fail(error, DT_INVALID, "\"%s\" is not X0,Y0,X1,Y1 from south-west to north-east",
                       text);
    filter->within = true;
    filter->area = (dt_rect){v[0], v[1], v[2], v[3]};
    return DT_OK;
}

choices read_choices(int argc, char **argv)
{
    choices c = {.rate_hz = 1, .seconds = 1e9};
    word_set show = {&c.shows, shows, false}, kind = {&c.filter.kinds, kinds, true};
    word_set domain = {&c.filter.domains, domains, true}, force = {&c.filter.forces, forces, true};
    const dt_field options[] = {
        {"site", .argument = "DIR", .text = &c.site, .help = "the site to listen to"},
        DT_ENTITY_KEY_OPTION(&c.entity_key),
        DT_TERRAIN_KEY_OPTION(&c.terrain_key),
        {"json", .flag = &c.json, .help = "one JSON object a line, with every field"},
        {"once", .flag = &c.once, .help = "print the entities, and end"},
        {"record", .argument = "FILE.pcap", .text = &c.record,
         .help = "save every PDU of the exercise; the file appears at the end"},
        {"show", .also = "kind kinds", .argument = "KIND,...", .parse = parse_words,
         .context = &show, .given = &c.shows_given, .help = "what to print (all but pdu)"},
        {"frame", .integer = &c.frame, .choices = dt_frame_names,
         .help = "of x, y and z (terrain)"},
        {"zone", .argument = "33N", .parse = parse_zone, .context = &c.utm_zone,
         .help = "of the utm frame (the terrain's)"},
        {"rate", .argument = "HZ", .real = &c.rate_hz, .min = 1e-3, .max = 1000,
         .help = "how often the entities are printed (1)"},
        {"seconds", .argument = "T", .real = &c.seconds, .min = 1e-3, .max = 1e9,
         .help = "stop after so long, and not at Ctrl-C"},
        {"entity-kind", .argument = "KIND,...", .parse = parse_words, .context = &kind,
         .help = "only entities of these kinds: platform, munition, life-form, ..."},
        {"domain", .argument = "DOMAIN,...", .parse = parse_words, .context = &domain,
         .help = "... of these domains: land, air, surface, ..."},
        {"force", .argument = "FORCE,...", .parse = parse_words, .context = &force,
         .help = "... of these forces: friendly, opposing, neutral, other"},
        {"type", .argument = "TYPE", .parse = dt_field_parse_prefix, .context = &c.type,
         .help = "... whose type starts so"},
        {"id", .argument = "S:A:N", .parse = dt_field_parse_id, .context = &c.filter.id,
         .help = "... with this id, where 0 matches any"},
        {"rect", .also = "area", .argument = "X0,Y0,X1,Y1", .parse = parse_area,
         .context = &c.filter, .help = "... within this area of the frame"},
        {0},
    };
    const dt_usage usage = {
        .name = "dtsinks",
        .summary = "Prints what a site hears: entities, events and changes of the ground.",
        .details =
            "The kinds to show are entity, fire, detonation, collision, came, went, freeze,\n"
            "attach, object, minefield, terrain, pdu (the types that the service does not\n"
            "read), and none.",
        .options = options,
    };
    dt_options_parse(&usage, argc, argv);
    if (c.once && c.record)
        dt_options_refuse(&usage,
                          "--once ends before there is anything to --record; use --seconds");
    if (!c.shows_given)
        c.shows = ~(uint32_t)(DT_EVENT_PDU | DT_EVENT_OTHER_PDU);
    return c;
}
