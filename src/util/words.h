/* The words by which files, options and JSON name the values of the public enumerations.
 * Each list is in the order of its values, and ends with NULL. */
#ifndef DT_UTIL_WORDS_H
#define DT_UTIL_WORDS_H

#include <dt/solid.h>

#define DT_MATERIAL_COUNT (DT_MATERIAL_GLASS + 1)

extern const char *const dt_material_names[DT_MATERIAL_COUNT + 1];
extern const char *const dt_frame_names[];
extern const char *const dt_object_form_names[];
extern const char *const dt_attach_action_names[];
extern const char *const dt_attach_outcome_names[];
extern const char *const dt_force_names[];
extern const char *const dt_fuse_names[];
extern const char *const dt_bridge_type_names[];
extern const char *const dt_range_names[];
extern const char *const dt_rating_names[];
extern const char *const dt_rating_cause_names[];

#endif
