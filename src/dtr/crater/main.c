/* craterDTR: digs a crater for each detonation on the ground. It takes no role: every site digs
 * what it hears, and the detonation's event key makes one of those craters count. */
#include "dtr/breach/damage.h"
#include "dtr/common/counting.h"
#include "dtr/crater/note.h"
#include "dtr/crater/patches.h"
#include "dtr/crater/settings.h"
#include "util/log.h"
#include "util/rect.h"

#include <dt/dtr.h>
#include <dt/history.h>

#define US_COUNTRY 225
#define BATTLEFIELD_SUPPORT 9 /* a munition's domain */

typedef struct digger {
    dt_crater_settings settings;
    dt_crater_layers layers;
    dt_crater_patches patches;
    bool told_of_astray;
} digger;

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    digger *self = dtr->state;
    return dt_crater_settings_load(path, dtr->observer, &self->settings, error);
}

static dt_status start(dt_dtr *dtr, dt_error *error)
{
    (void)error;
    digger *self = dtr->state;
    self->layers = dt_crater_layers_of(dtr->ground);
    if (!self->settings.do_heat)
        self->layers.temperature = DT_NO_LAYER;
    return DT_OK;
}

static void finish(dt_dtr *dtr)
{
    digger *self = dtr->state;
    dt_crater_settings_free(&self->settings);
    dt_buffer_free(&self->patches.memory);
}

static dt_status pass_over_astray(dt_dtr *dtr, const dt_detonation *detonation)
{
    digger *self = dtr->state;
    if (detonation->position.z < 0 && !self->told_of_astray) {
        char shooter[DT_DIS_TEXT_BYTES];
        dt_log("a detonation from %s lies deep inside the Earth, and digs nothing. Its sender "
               "probably puts degrees or local coordinates where DIS has geocentric metres",
               dt_dis_id_format(shooter, detonation->shooter));
        self->told_of_astray = true;
    }
    return dt_count_outcome(dtr, "impacts far from the Earth's surface");
}

static void count_unknown(dt_dtr *dtr, const dt_descriptor *descriptor)
{
    char type[DT_DIS_TEXT_BYTES], name[64];
    snprintf(name, sizeof name, "unknown %s %s",
             descriptor->kind == DT_DESCRIBES_EXPLOSION ? "explosion" : "munition",
             dt_dis_type_format(type, descriptor->type));
    dt_dtr_count(dtr, name, 1);
}

static dt_crater crater_of(const dt_crater_settings *settings, const dt_detonation *detonation,
                           double tnt_kg, const dt_soil *soil)
{
    dt_point centre = {detonation->position.x, detonation->position.y};
    if (settings->profile == DT_CRATER_BOWL)
        return dt_crater_from_charge(centre, tnt_kg, soil->crater_k);
    dt_crater crater = settings->fixed;
    crater.centre = centre;
    dt_dis_type type = detonation->descriptor.type;
    if (type.country == US_COUNTRY && type.domain == BATTLEFIELD_SUPPORT)
        crater.heat_k = 30; /* section 8.3.4.3 of the report */
    return crater;
}

/* No one fires a mine, so its victim stands for the shooter. */
static void name_cause(char cause[DT_CAUSE_BYTES], const dt_munitions *munitions,
                       const dt_detonation *detonation)
{
    char type[DT_DIS_TEXT_BYTES], what[2 * DT_CAUSE_BYTES];
    const char *name = dt_munitions_name(munitions, detonation->descriptor.type);
    dt_dis_type_format(type, detonation->descriptor.type);
    bool set_off = !dt_dis_id_key(detonation->shooter) && dt_dis_id_key(detonation->target);
    snprintf(what, sizeof what, "%s (%s)%s", name[0] ? name : "crater", type,
             set_off ? " set off" : "");
    dt_cause_format(cause, what, set_off ? detonation->target : detonation->shooter);
}

static dt_status dig(dt_dtr *dtr, const dt_detonation *detonation, dt_crater crater,
                     dt_error *error)
{
    digger *self = dtr->state;
    bool shrunk = dt_crater_fit(&crater, dtr->ground, self->layers);
    DT_TRY(dt_crater_patches_make(&self->patches, &crater, dtr->ground, self->layers, error));
    if (self->patches.dug_m3 == 0)
        return dt_count_outcome(dtr, "craters too small for the detail spacing");

    char cause[DT_CAUSE_BYTES];
    name_cause(cause, self->settings.munitions, detonation);
    const dtdb_record note = dt_crater_note(&crater, detonation->event_key);
    bool noted = dt_crater_note_fits(dtr->ground);
    const dtdb_update update = {self->patches.patches, self->patches.count, &note, noted ? 1 : 0};
    dt_write write = {.event_key = detonation->event_key, .cause = cause};
    DT_TRY(dt_terrain_write(dtr->terrain, &update, &write, error));

    dt_dtr_count(dtr, write.repeated ? "craters that were there already" : "craters", 1);
    if (!noted && !write.repeated)
        dt_dtr_count(dtr, "craters without a record, for want of room", 1);
    if (shrunk)
        dt_dtr_count(dtr, "craters cut down to the largest size", 1);
    if (self->settings.debug && !write.repeated)
        dt_log("%s at %.2f, %.2f: %.2f m wide, %.2f m deep, %.3f cubic metres", cause,
               crater.centre.x, crater.centre.y, 2 * crater.radius_m, crater.depth_m,
               self->patches.dug_m3);
    return DT_OK;
}

static dt_status hear(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    const digger *self = dtr->state;
    const dt_crater_settings *settings = &self->settings;
    const dt_detonation *detonation = &event->detonation;
    dt_vector at = detonation->position;
    if (detonation->astray)
        return pass_over_astray(dtr, detonation);
    dt_coupling coupling = settings->couplings.by_result[detonation->result];
    if (coupling.share == 0)
        return dt_count_outcome(dtr, "detonations whose result digs nothing");
    if (!dt_rect_holds(dtdb_describe(dtr->ground)->extent, (dt_point){at.x, at.y}))
        return dt_count_outcome(dtr, "impacts outside");

    float ground_m = 0, soil = 0;
    if (isfinite(coupling.height_m))
        DT_TRY(dtdb_point(dtr->ground, DTDB_ELEVATION, at.x, at.y, &ground_m));
    if (at.z - ground_m > coupling.height_m)
        return dt_count_outcome(dtr, "detonations too high above the ground");
    if (self->layers.soil != DT_NO_LAYER)
        DT_TRY(dtdb_point(dtr->ground, self->layers.soil, at.x, at.y, &soil));

    double past_walls;
    DT_TRY(dt_share_past_walls(dtr->ground, detonation, &past_walls));
    if (past_walls == 0)
        return dt_count_outcome(dtr, "detonations on walls");

    double tnt_kg;
    if (!dt_munitions_charge(settings->munitions, &detonation->descriptor, &tnt_kg)) {
        count_unknown(dtr, &detonation->descriptor);
        tnt_kg = settings->default_tnt_kg;
    }
    dt_crater crater = crater_of(settings, detonation, coupling.share * past_walls * tnt_kg,
                                 dt_soils_get(settings->soils, soil));
    if (tnt_kg == 0 || crater.radius_m == 0)
        return dt_count_outcome(dtr, "munitions that dig nothing");
    return dig(dtr, detonation, crater, error);
}

int main(int argc, char **argv)
{
    digger self = {0};
    const dt_dtr_spec spec = {
        .name = "craterDTR",
        .summary = "Digs a crater for each DIS detonation on the ground.",
        .config_name = "crater.cfg",
        .events = DT_EVENT_DETONATION,
        .state = &self,
        .configure = configure,
        .start = start,
        .event = hear,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
