/* dtctl status: the answers to "why do I see nothing?", each with its remedy. */
#include "status.h"

#include <math.h>
#include <stdarg.h>

#define HEIGHT_TOLERANCE_M 3 /* a vehicle's origin may be its centre */
#define MOST_GEOID_M 110     /* it is nowhere further from the ellipsoid */
#define MOST_PLACES 3
#define NEARLY_FULL 0.9

static void find(survey *s, const char *format, ...) DT_PRINTF(2, 3);

static void find(survey *s, const char *format, ...)
{
    char sentence[1536];
    va_list values;
    va_start(values, format);
    vsnprintf(sentence, sizeof sentence, format, values);
    va_end(values);
    dt_put(&s->findings, sentence, strlen(sentence) + 1);
}

/* "1 PDU was" or "3 PDUs were". */
typedef struct phrase {
    char text[64];
} phrase;

static phrase so_many(double count, const char *thing)
{
    phrase said;
    snprintf(said.text, sizeof said.text, "%.0f %s%s", count, thing,
             count == 1 ? " was" : "s were");
    return said;
}

static void judge_processes(survey *s)
{
    bool any_wanted = false, digs = false;
    for (size_t i = 0; i < s->programs.count; i++) {
        const roster_entry *entry = &s->programs.entries[i];
        any_wanted |= entry->wanted;
        digs |= strcmp(entry->name, "craterDTR") == 0;
        if (!entry->pid)
            find(s, "%s is not running. Its log is %s/log/%s.log.", entry->name, s->site,
                 entry->name);
    }
    if (any_wanted && !s->supervisor)
        find(s,
             "The supervisor has gone, so nothing that dies is started again. `dtctl up %s` "
             "brings it back.",
             s->site);
    if (!s->terrain.text)
        find(s, "The Terrain Service gave no answer: %s.", s->terrain_error.message);
    if (!s->entities.text)
        find(s, "The Entity Service gave no answer: %s.", s->entity_error.message);

    DT_JSON_EACH (client, dt_json_member(s->terrain.json.root, "clients"))
        digs |= strcmp(text_in(client, "name"), "craterDTR") == 0;
    if (!digs && number_in(dt_json_member(s->entities.json.root, "heard"), "detonations") > 0)
        find(s, "Detonations were heard, and no craterDTR runs here to dig them.");
}

static void judge_silence(survey *s, const dt_json *service, const dt_json *heard)
{
    if (number_in(heard, "datagrams") > 0)
        return;
    const char *address = text_in(dt_json_member(service, "dis"), "address");
    bool spoke = number_in(dt_json_member(service, "sent"), "pdus") > 0;
    find(s, "No DIS datagram has been heard on %s%s. %s in %s/eserv.cfg.", address,
         spoke ? ", but for the site's own" : "",
         strncmp(address, "127.", 4) == 0
             ? "That is loopback, which stays on this machine. For a network, set address and port"
             : "Check that the simulators send there, that no firewall is in the way, and the "
               "interface",
         s->site);
}

static void judge_places(survey *s, const dt_json *service, const dt_json *heard)
{
    if (number_in(heard, "off_terrain") == 0)
        return;
    char places[512] = "";
    dt_buffer list = dt_buffer_over(places, sizeof places);
    int shown = 0;
    DT_JSON_EACH (place, dt_json_member(service, "off_terrain_places"))
        if (shown++ < MOST_PLACES)
            dt_put_format(&list, "%s %.0f near %.4f,%.4f (%.1f km from its centre)",
                          shown == 1 ? ":" : ";", number_in(place, "pdus"), number_in(place, "lat"),
                          number_in(place, "lon"), number_in(place, "distance_m") / 1000);
    find(s,
         "%s off the terrain%s. %s`dtctl init --origin LAT,LON` puts a terrain where the "
         "exercise is.",
         so_many(number_in(heard, "off_terrain"), "PDU").text, places,
         s->terrain.text && !s->tied_to_globe ? "This terrain has no place on the globe. " : "");
}

static void judge_refusals(survey *s, const dt_json *service, const dt_json *heard)
{
    DT_JSON_EACH (other, dt_json_member(service, "other_exercises"))
        find(s,
             "%s of exercise %.0f, and this site is in exercise %.0f. To join that one, set "
             "exercise in %s/eserv.cfg.",
             so_many(number_in(other, "pdus"), "PDU").text, number_in(other, "exercise"),
             number_in(dt_json_member(service, "dis"), "exercise"), s->site);
    if (number_in(heard, "malformed") > 0)
        find(s, "%s malformed, the last from %s. Something else may be using the port.",
             so_many(number_in(heard, "malformed"), "datagram").text,
             text_in(service, "last_malformed_from"));
    if (number_in(heard, "astray") > 0)
        find(s, "%s far from the Earth's surface: %s.",
             so_many(number_in(heard, "astray"), "PDU").text, text_in(service, "astray_cause"));

    static const struct {
        const char *counter, *thing, *words;
    } plain[] = {
        {"other_version", "PDU", "of a DIS version other than 5, 6 and 7. Have the sender change."},
        {"id_conflicts", "PDU",
         "from another sender, about an entity of ours. Choose another siteId in eserv.cfg."},
        {"over_limit", "PDU", "of entities for which there is no room. Raise maxEntities."},
        {"overflowed", "datagram",
         "dropped by the kernel, for want of buffer. Raise the sysctl net.core.rmem_max."},
    };
    for (size_t i = 0; i < DT_COUNT(plain); i++)
        if (number_in(heard, plain[i].counter) > 0)
            find(s, "%s %s", so_many(number_in(heard, plain[i].counter), plain[i].thing).text,
                 plain[i].words);
}

static void judge_heights(survey *s)
{
    double height_m = s->median_height_m, offset_m = s->geoid_offset_m + height_m;
    if (s->land_entities == 0 || fabs(height_m) <= HEIGHT_TOLERANCE_M)
        return;
    char cause[1200] =
        "That is more than the geoid explains, so their simulator has another terrain";
    if (fabs(offset_m) <= MOST_GEOID_M)
        snprintf(cause, sizeof cause,
                 "If both terrains are of one place, set geoid_offset to %.1f in %s/dtdb.cfg",
                 offset_m, s->site);
    find(s,
         "Land entities stand %.1f m %s our ground, at the median. %s. Ground impacts dig all the "
         "same.",
         fabs(height_m), height_m > 0 ? "above" : "below", cause);
}

static void judge_exercise(survey *s, const dt_json *service)
{
    const dt_json *dis = dt_json_member(service, "dis"), *heard = dt_json_member(service, "heard");
    judge_silence(s, service, heard);
    judge_refusals(s, service, heard);
    judge_places(s, service, heard);
    if (number_in(dis, "frozen"))
        find(s, "The exercise is frozen, and stands still until a Start/Resume PDU comes.");
    judge_heights(s);
}

static void judge_counter(survey *s, const char *client, const dt_json *counter)
{
    const char *unknown = "unknown munition ";
    if (strncmp(counter->name, unknown, strlen(unknown)) == 0)
        find(s,
             "The munition %s is not known, so it got the default charge. Give it a row in "
             "%s/munitions.txt.",
             counter->name + strlen(unknown), s->site);
    else if (strcmp(counter->name, "impacts outside") == 0)
        find(s, "%s outside the terrain, and dug nothing.",
             so_many(dt_json_number(counter, 0), "impact").text);
    else if (strcmp(counter->name, "metres without ruts, for want of tiles") == 0)
        find(s,
             "Vehicles drove %.0f m and left no ruts, because the tile store was nearly full. "
             "Raise max_tiles in %s/dtdb.cfg.",
             dt_json_number(counter, 0), s->site);
    else if (strstr(counter->name, "for want of") && strstr(counter->name, "record"))
        find(s, "%s counts %.0f %s. Raise max_records in %s/dtdb.cfg%s.", client,
             dt_json_number(counter, 0), counter->name, s->site,
             strstr(counter->name, "ids") ? ", or max_objects in object.cfg" : "");
    else if (strncmp(counter->name, "failed", strlen("failed")) == 0)
        find(s, "%s %s, %.0f times. Its log says why.", client, counter->name,
             dt_json_number(counter, 0));
}

static void judge_peer(survey *s, const dt_json *peer)
{
    const char *address = text_in(peer, "address"), *state = text_in(peer, "state");
    if (strcmp(state, "refused") == 0)
        find(s, "The site at %s is refused: %s.", address, text_in(peer, "reason"));
    else if (strcmp(state, "silent") == 0 && !dt_json_member(peer, "heard_seconds_ago"))
        find(s,
             "Nothing has been heard from the link to %s. That site must be up, listen there, and "
             "have a link back to this one.",
             address);
}

static void judge_storage(survey *s, const dt_json *service)
{
    const dt_json *ground = dt_json_member(service, "ground");
    const dt_json *journal = dt_json_member(service, "journal");
    const dt_json *replication = dt_json_member(service, "replication");
    if (number_in(ground, "tiles") > NEARLY_FULL * number_in(ground, "max_tiles"))
        find(s,
             "The ground has room for %.0f more tiles of change. Raise max_tiles in %s/dtdb.cfg.",
             number_in(ground, "max_tiles") - number_in(ground, "tiles"), s->site);
    if (*text_in(journal, "trouble"))
        find(s, "The ground cannot be kept on disk: %s.", text_in(journal, "trouble"));
    if (*text_in(dt_json_member(service, "history"), "trouble"))
        find(s, "The history has paused: %s.",
             text_in(dt_json_member(service, "history"), "trouble"));
    if (*text_in(journal, "damage"))
        find(s, "The stored ground was damaged: %s.", text_in(journal, "damage"));
    if (*text_in(replication, "diverged"))
        find(s, "This site has diverged from the others: %s.", text_in(replication, "diverged"));
    if (number_in(replication, "from_strangers") > 0)
        find(s, "%s from a sender that is not a link. Each of two sites needs a link to the other.",
             so_many(number_in(replication, "from_strangers"), "terrain datagram").text);
}

static void judge_terrain(survey *s, const dt_json *service)
{
    judge_storage(s, service);
    DT_JSON_EACH (peer, dt_json_member(service, "peers"))
        judge_peer(s, peer);
    DT_JSON_EACH (client, dt_json_member(service, "clients"))
        DT_JSON_EACH (counter, dt_json_member(client, "counters"))
            judge_counter(s, text_in(client, "name"), counter);
}

/* What is wrong with a link is wrong for both services, and is told once. */
static void judge_water(survey *s, const dt_json *service)
{
    if (!service) {
        find(s, "The Fluid Service gave no answer: %s.", s->fluid_error.message);
        return;
    }
    if (s->water.pace < 1)
        find(s,
             "The water has outgrown its time, and runs at %.2f of the exercise's pace. Raise "
             "threads "
             "in fluid.cfg or fluid_spacing in fserv.cfg.",
             s->water.pace);
    if (s->water.held_back)
        find(s,
             "The water has outgrown its cells, and is held back; %.6g cubic metres were not let "
             "in. "
             "Raise max_cells in %s/fserv.cfg.",
             s->water.refused_m3, s->site);
    const char *trouble = text_in(dt_json_member(service, "journal"), "trouble");
    if (*trouble)
        find(s, "The water cannot be kept on disk: %s.", trouble);
    const dt_json *twin = dt_json_first(dt_json_member(s->terrain.json.root, "peers"));
    DT_JSON_EACH (peer, dt_json_member(service, "peers")) {
        if (strcmp(text_in(peer, "state"), text_in(twin, "state")) != 0)
            judge_peer(s, peer);
        twin = twin ? twin->next : NULL;
    }
}

void survey_judge(survey *s)
{
    judge_processes(s);
    if (s->entities.text)
        judge_exercise(s, s->entities.json.root);
    judge_terrain(s, s->terrain.json.root);
    if (site_has_water(s->site))
        judge_water(s, s->fluid.json.root);
}
