#include "util/words.h"

const char *const dt_material_names[] = {"concrete", "reinforced", "brick", "block", "stone",
                                         "adobe",    "wood",       "metal", "glass", NULL};
const char *const dt_frame_names[] = {"terrain",    "geocentric", "geodetic", "utm",
                                      "flat_earth", "performer",  "esig",     NULL};
const char *const dt_object_form_names[] = {"point", "linear", "areal", NULL};
const char *const dt_attach_action_names[] = {"launch", "recover", "fall", NULL};
const char *const dt_attach_outcome_names[] = {"asked", "done", "refused", NULL};
