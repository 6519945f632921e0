#include "water.h"

#include "site.h"

#include <math.h>
#include <stdlib.h>

#define MOST_BODIES_SHOWN 20

typedef struct findings {
    dt_fluid_balance balance;
    dt_fluid_source *sources;
    dt_fluid_body *bodies;
    size_t source_count, body_count;
} findings;

static const struct {
    const char *name, *member, *words;
} kinds[] = {
    [DT_FLUID_SPRING] = {"spring", "rate_m3_s", "m3/s"},
    [DT_FLUID_RAIN] = {"rain", "rain_mm_h", "mm/h"},
    [DT_FLUID_LAKE] = {"lake", "level_m", "m high"},
    [DT_FLUID_RAFT] = {"raft", "draught_m", "m of draught"},
};

static double unexplained_m3(const dt_fluid_balance *b)
{
    return b->stored_m3 - (b->added_m3 - b->drained_m3 - b->infiltrated_m3 - b->outflow_m3);
}

void water_print_balance(const dt_fluid_balance *b)
{
    printf("%.3f m3 = %.3f added - %.3f drained - %.3f soaked in - %.3f out, to %.1g\n",
           b->stored_m3, b->added_m3, b->drained_m3, b->infiltrated_m3, b->outflow_m3,
           fabs(unexplained_m3(b)));
}

void water_put_balance(dt_json_writer *json, const char *name, const dt_fluid_balance *b)
{
    dt_json_begin_object(json, name);
    dt_json_put_real(json, "stored_m3", b->stored_m3);
    dt_json_put_real(json, "added_m3", b->added_m3);
    dt_json_put_real(json, "drained_m3", b->drained_m3);
    dt_json_put_real(json, "infiltrated_m3", b->infiltrated_m3);
    dt_json_put_real(json, "outflow_m3", b->outflow_m3);
    dt_json_put_real(json, "unexplained_m3", unexplained_m3(b));
    dt_json_put_real(json, "refused_m3", b->refused_m3);
    dt_json_put_real(json, "pace", b->pace);
    dt_json_put_bool(json, "held_back", b->held_back);
    dt_json_end_object(json);
}

static void print_text(const findings *f)
{
    char place[RECT_TEXT_BYTES];
    printf("balance  ");
    water_print_balance(&f->balance);
    for (const dt_fluid_source *s = f->sources; s && s < f->sources + f->source_count; s++) {
        if (s->area.x0 == s->area.x1 && s->area.y0 == s->area.y1)
            snprintf(place, sizeof place, "%.10g,%.10g", s->area.x0, s->area.y0);
        else
            format_rect(place, s->area);
        bool drains = s->kind == DT_FLUID_SPRING && s->amount < 0;
        printf("%-8s %g %s at %s", drains ? "drain" : kinds[s->kind].name, s->amount,
               kinds[s->kind].words, place);
        if (s->seconds > 0)
            printf(", for %g s", s->seconds);
        putchar('\n');
    }
    for (size_t i = 0; i < f->body_count && i < MOST_BODIES_SHOWN; i++) {
        const dt_fluid_body *b = &f->bodies[i];
        printf("body     %.3f m3 over %.10g m2, level %.3f m, %.3f m deep at %.10g,%.10g\n",
               b->volume_m3, b->area_m2, b->level_m, b->depth_m, b->deepest.x, b->deepest.y);
    }
    if (f->body_count > MOST_BODIES_SHOWN)
        printf("and %zu smaller bodies, which --json lists\n", f->body_count - MOST_BODIES_SHOWN);
}

static void put_numbers(dt_json_writer *json, const char *name, const double *numbers, size_t count)
{
    dt_json_begin_array(json, name);
    for (size_t i = 0; i < count; i++)
        dt_json_put_real(json, NULL, numbers[i]);
    dt_json_end_array(json);
}

static void put_body(dt_json_writer *json, const dt_fluid_body *body)
{
    dt_json_begin_object(json, NULL);
    dt_json_put_real(json, "volume_m3", body->volume_m3);
    dt_json_put_real(json, "area_m2", body->area_m2);
    dt_json_put_real(json, "level_m", body->level_m);
    dt_json_put_real(json, "depth_m", body->depth_m);
    put_numbers(json, "deepest", (double[]){body->deepest.x, body->deepest.y}, 2);
    dt_json_begin_array(json, "outline");
    for (size_t i = 0; i < body->outline_count; i++)
        put_numbers(json, NULL, (double[]){body->outline[i].x, body->outline[i].y}, 2);
    dt_json_end_array(json);
    dt_json_end_object(json);
}

static dt_status print_json(const findings *f, dt_error *error)
{
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    water_put_balance(&json, "balance", &f->balance);
    dt_json_begin_array(&json, "sources");
    for (const dt_fluid_source *s = f->sources; s && s < f->sources + f->source_count; s++) {
        dt_json_begin_object(&json, NULL);
        dt_json_put_text(&json, "kind", kinds[s->kind].name);
        put_numbers(&json, "area", (double[]){s->area.x0, s->area.y0, s->area.x1, s->area.y1}, 4);
        dt_json_put_real(&json, kinds[s->kind].member, s->amount);
        dt_json_put_real(&json, "seconds", s->seconds > 0 ? s->seconds : NAN);
        dt_json_end_object(&json);
    }
    dt_json_end_array(&json);
    dt_json_begin_array(&json, "bodies");
    for (size_t i = 0; i < f->body_count; i++)
        put_body(&json, &f->bodies[i]);
    dt_json_end_array(&json);
    dt_json_end_object(&json);
    return dt_json_write_line(&json, stdout, error);
}

dt_status water_list(const dtdb *water, const dtdb *ground, double least_depth_m, bool as_json,
                     dt_error *error)
{
    findings f = {0};
    dt_fluid_balance_get(water, &f.balance);
    dt_status status = dt_fluid_sources(water, &f.sources, &f.source_count, error);
    if (status == DT_OK)
        status = dt_fluid_bodies(water, ground, least_depth_m, &f.bodies, &f.body_count, error);
    if (status == DT_OK && as_json)
        status = print_json(&f, error);
    else if (status == DT_OK)
        print_text(&f);
    free(f.sources);
    dt_fluid_bodies_free(f.bodies, f.body_count);
    return status;
}
