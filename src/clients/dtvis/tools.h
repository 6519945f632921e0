/* The page's tools. Each reads its request's members and writes its answer's. A failure is told to
 * the user, and the page goes on. Each is called only while the Terrain Service is there. */
#ifndef DTVIS_TOOLS_H
#define DTVIS_TOOLS_H

#include "viewer.h"

#include "util/json_reader.h"

typedef dt_status tool(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error);

/* tools_read.c */
tool tool_probe, tool_profile, tool_sight, tool_overview, tool_history;

/* tools_drive.c */
tool tool_drivable, tool_drive;

/* tools_change.c */
tool tool_detonate, tool_shape, tool_pour, tool_mines;

/* ---- A request's members. Each fails with a sentence that names the member. ---- */

dt_status member_number(const dt_json *request, const char *name, double least, double most,
                        double *number, dt_error *error);

/* An array of that many numbers. */
dt_status member_numbers(const dt_json *request, const char *name, double *numbers, size_t count,
                         dt_error *error);

/* [x, y], on the terrain. */
dt_status member_place(const viewer *v, const dt_json *request, const char *name, dt_point *place,
                       dt_error *error);

#endif
