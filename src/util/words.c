#include "util/words.h"

const char *const dt_material_names[] = {"concrete", "reinforced", "brick", "block", "stone",
                                         "adobe",    "wood",       "metal", "glass", NULL};
const char *const dt_frame_names[] = {"terrain",    "geocentric", "geodetic", "utm",
                                      "flat_earth", "performer",  "esig",     NULL};
const char *const dt_object_form_names[] = {"point", "linear", "areal", NULL};
const char *const dt_attach_action_names[] = {"launch", "recover", "fall", NULL};
const char *const dt_attach_outcome_names[] = {"asked", "done", "refused", NULL};
const char *const dt_force_names[] = {"other", "friendly", "opposing", "neutral", NULL};
const char *const dt_fuse_names[] = {"proximity", "pressure", NULL};
const char *const dt_bridge_type_names[] = {"span", "ribbon", NULL};
const char *const dt_range_names[] = {"neutral", "drive", "low", "reverse", "pivot", NULL};
const char *const dt_rating_names[] = {"go", "slow", "no-go", NULL};
const char *const dt_rating_cause_names[] = {"none", "bridge", "soil", "slope", "step",
                                             "gap",  "water",  "wall", "mine",  NULL};
