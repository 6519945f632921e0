#include "soak/havoc.h"

#include "soak/programs.h"
#include "soak/range.h"
#include "soak/table.h"
#include "util/hash.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SHORTEST_GAP_S 1
#define LONGEST_GAP_S 4
#define LONGEST_PAUSE_S 6 /* twice as long as a silent site keeps its roles */

typedef struct victim {
    unsigned kills, pauses;
    pid_t paused; /* 0 unless it is */
    double until_s;
} victim;

static victim victims[SITES][MOST_PROGRAMS];
static uint64_t chance;
static double due_s;

int havoc_spared_site(void)
{
    return (int)(test_seed() % SITES);
}

/* A service is picked as often as a DTR, though there are fewer of them. */
static void strike(double now_s)
{
    int site = (int)dt_random_below(&chance, SITES);
    uint32_t dtrs = (uint32_t)program_count - 1 - SERVICES;
    size_t program = 1 + (dt_random_below(&chance, 2) ? dt_random_below(&chance, SERVICES)
                                                      : SERVICES + dt_random_below(&chance, dtrs));
    bool fatal = dt_random_below(&chance, 4) > 0 && site != havoc_spared_site();
    double pause_s = dt_random_between(&chance, 0, LONGEST_PAUSE_S);

    victim *v = &victims[site][program];
    pid_t pid = program_pid(site_names[site], program);
    if (!pid || v->paused || kill(pid, fatal ? SIGKILL : SIGSTOP) != 0)
        return;
    *(fatal ? &v->kills : &v->pauses) += 1;
    v->paused = fatal ? 0 : pid;
    v->until_s = now_s + pause_s;
    FILE *log = fopen("havoc.log", "a");
    CHECK(log);
    fprintf(log, "%.1f s: site %s's %s is ", now_s, site_names[site], program_names[program]);
    fprintf(log, fatal ? "killed\n" : "paused for %.1f s\n", pause_s);
    fclose(log);
}

static void end_pauses(double now_s)
{
    for (int site = 0; site < SITES; site++) {
        for (victim *v = victims[site]; v < victims[site] + MOST_PROGRAMS; v++) {
            if (v->paused && now_s >= v->until_s) {
                kill(v->paused, SIGCONT);
                v->paused = 0;
            }
        }
    }
}

void havoc_wreak(double now_s)
{
    end_pauses(now_s);
    if (now_s < due_s)
        return;
    if (due_s == 0)
        chance = dt_hash_add(test_seed(), 'h');
    else
        strike(now_s);
    due_s += dt_random_between(&chance, SHORTEST_GAP_S, LONGEST_GAP_S);
}

void havoc_cease(void)
{
    end_pauses(INFINITY);
}

static victim sum_of(const char *word)
{
    victim sum = {0};
    for (int site = 0; site < SITES; site++) {
        for (size_t i = 0; i < program_count; i++) {
            if (strstr(program_names[i], word)) {
                sum.kills += victims[site][i].kills;
                sum.pauses += victims[site][i].pauses;
            }
        }
    }
    return sum;
}

unsigned havoc_blows(const char *word)
{
    return sum_of(word).kills + sum_of(word).pauses;
}

unsigned havoc_kills(const char *word)
{
    return sum_of(word).kills;
}

static unsigned starts_of(const char *site, const char *program)
{
    const char *count = shell("grep -c 'started %s as' %s/log/supervisor.log", program, site)->out;
    return (unsigned)strtoul(count, NULL, 10);
}

void havoc_check(void)
{
    for (int site = 0; site < SITES; site++) {
        for (size_t i = 1; i < program_count; i++) {
            unsigned killed = victims[site][i].kills;
            unsigned starts = starts_of(site_names[site], program_names[i]);
            if (starts != killed + 1)
                table_fault("site %s's %s was killed %u times, and started %u times",
                            site_names[site], program_names[i], killed, starts);
        }
    }
    table_row("processes", "%u kills and %u pauses; none ended by itself", sum_of("").kills,
              sum_of("").pauses);
}
