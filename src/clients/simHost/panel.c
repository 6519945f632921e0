#include "panel.h"

#include "keys.h"
#include "util/text.h"
#include "util/words.h"

#include <math.h>

#define BAR 16

static void draw_bar(dt_buffer *out, const char *label, double from, double to)
{
    char bar[BAR + 1] = "";
    for (int i = 0; i < BAR; i++)
        bar[i] = i + 0.5 > BAR * fmin(from, to) && i + 0.5 < BAR * fmax(from, to) ? '#' : '.';
    dt_put_format(out, "%-9s[%s]    ", label, bar);
}

static void draw_driving(dt_buffer *out, const unit *u)
{
    const dt_vehicle *v = &u->vehicle;
    const dt_vehicle_controls *c = &u->controls;
    draw_bar(out, "Throttle", 0, c->throttle);
    dt_put_format(out, "Speed %6.1f km/h   Range  %s", 3.6 * v->speed_m_s,
                  dt_range_names[c->range]);
    dt_put_format(out, v->gear ? ", gear %d\n" : "\n", v->gear < 0 ? -v->gear : v->gear);
    draw_bar(out, "Brake", 0, c->brake);
    dt_put_format(out, "Engine %5.0f rpm    %s\n", v->engine_rpm,
                  c->parking_brake ? "PARKING BRAKE" : "");
    draw_bar(out, "Steering", 0.5, (1 + c->steer) / 2);
    dt_put_format(out, "Pull %7.0f kN     Slip   %.0f%%\n\n", v->tractive_n / 1000, 100 * v->slip);
}

static void draw_ground(dt_buffer *out, const dt_vehicle *v)
{
    const dt_motion *m = &v->motion;
    dt_put_format(out, "Place    %.1f,%.1f   height %.2f m   driven %.0f m\n", m->position.x,
                  m->position.y, m->position.z, v->odometer_m);
    dt_put_format(out, "Heading  %03.0f   pitch %+.0f   roll %+.0f\n",
                  fmod(round(m->angles.heading) + 360, 360), round(m->angles.pitch) + 0.0,
                  round(m->angles.roll) + 0.0);
    if (v->on_deck)
        dt_put_format(out, "Soil     on a bridge");
    else
        dt_put_format(out, "Soil     cone index %.0f psi, of %.0f needed", v->going.cone_psi,
                      v->going.needed_psi);
    dt_put_format(out, v->water_m > 0 ? "   water %.2f m\n" : "\n", v->water_m);
}

static void draw_equipment(dt_buffer *out, const unit *u)
{
    const dt_vehicle_controls *c = &u->controls;
    if (u->plan->equipment->has_blade)
        dt_put_format(out, "Blade    %s, set to %.2f m, %s\n", c->blade_down ? "down" : "up",
                      c->blade_depth_m, c->auto_depth ? "automatic depth" : "fixed to the hull");
    for (uint32_t i = 0; i < u->report.gauge_count; i++) {
        const gauge *g = &u->report.gauges[i];
        dt_put_format(out, "%s%s %.2f %s%s", i % 3 ? "   " : "         ", g->name, g->value,
                      g->unit, i % 3 == 2 || i + 1 == u->report.gauge_count ? "\n" : "");
    }
}

void panel_draw(dt_buffer *out, const unit *u)
{
    const equipment_kind *equipment = u->plan->equipment;
    char name[64], id[DT_DIS_TEXT_BYTES];
    dt_text_printable(name, sizeof name, unit_name(u));
    dt_put_format(out, "%s  %s\n\n", name, dt_dis_id_format(id, u->id));
    draw_driving(out, u);
    draw_ground(out, &u->vehicle);
    if (equipment)
        draw_equipment(out, u);
    if (u->vehicle.hindrance != DT_UNHINDERED)
        dt_put_format(out, "STUCK    %s", dt_hindrance_text(u->vehicle.hindrance));
    else if (u->report.doing)
        dt_put_format(out, "         %s", u->report.doing);
    dt_put_format(out, "\n\n%s%s%s", KEYS_FOR_DRIVING,
                  equipment && equipment->has_blade ? KEYS_FOR_BLADE : "",
                  equipment && equipment->order ? KEYS_FOR_BRIDGE : "");
}
