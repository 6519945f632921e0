#include "dtr/mobility/finding.h"

#define LEAST_PULL 0.03 /* over weight: with less, it only creeps */

dt_finding dt_finding_of_soil(const dt_vehicle_spec *spec, const dt_going *going)
{
    if (going->pull < LEAST_PULL)
        return (dt_finding){DT_RATING_NO_GO, DT_RATED_BY_SOIL, going->cone_psi, going->needed_psi};
    if (going->cone_psi < spec->vci50_psi)
        return (dt_finding){DT_RATING_SLOW, DT_RATED_BY_SOIL, going->cone_psi, spec->vci50_psi};
    return (dt_finding){0};
}

static void explain(dt_finding f, char *text, size_t size)
{
    bool slow = f.rating == DT_RATING_SLOW;
    switch (f.cause) {
    case DT_RATED_BY_NOTHING:
        snprintf(text, size, "nothing hinders it");
        break;
    case DT_RATED_BY_BRIDGE:
        snprintf(text, size, "a bridge carries it");
        break;
    case DT_RATED_BY_SOIL:
        snprintf(text, size, "soft soil, with a cone index of %.0f psi; it needs %s%.0f%s",
                 f.amount, slow ? "" : "over ", f.limit, slow ? " for fifty passes" : "");
        break;
    case DT_RATED_BY_SLOPE:
        if (f.amount == 0)
            snprintf(text, size, "an edge that would tilt it past %.0f%%", 100 * f.limit);
        else
            snprintf(text, size, "a slope of %.0f%%; its limit there is %.0f%%", 100 * f.amount,
                     100 * f.limit);
        break;
    case DT_RATED_BY_STEP:
        snprintf(text, size, "a step or bank %s the %g m that it climbs",
                 slow ? "of over half" : "higher than", f.limit);
        break;
    case DT_RATED_BY_GAP:
        snprintf(text, size, "a gap %s the %g m that it spans", slow ? "within" : "wider than",
                 f.limit);
        break;
    case DT_RATED_BY_WATER:
        snprintf(text, size, "water %.2f m deep; it fords %g m", f.amount, f.limit);
        break;
    case DT_RATED_BY_WALL:
        snprintf(text, size, "a wall, with no opening there for its width of %g m", f.limit);
        break;
    case DT_RATED_BY_MINE:
        snprintf(text, size, "a mine that it would set off");
        break;
    }
}

dt_mobility_verdict dt_finding_verdict(dt_finding finding, dt_point at, double along_m)
{
    dt_mobility_verdict verdict = {finding.rating, finding.cause, at, along_m};
    explain(finding, verdict.reason, sizeof verdict.reason);
    return verdict;
}
