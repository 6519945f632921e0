/* What launchers have asked for, on its way to being done once across all sites.
 *
 * Every site notes each request that it hears, and claims a role named after the launcher. The
 * holder does the work and answers. The others keep the request in mind until they hear the answer,
 * in case it falls to them. A request that comes again gets the same answer again. */
#ifndef DT_BRIDGE_REQUESTS_H
#define DT_BRIDGE_REQUESTS_H

#include <dt/attach.h>
#include <dt/bridge.h>
#include <dt/dtr.h>

#define DT_MOST_REQUESTS 256 /* launchers at work at once */

typedef struct dt_request_note {
    dt_attach attach; /* the request, and then its answer */
    dt_write write;   /* kept, so that one whose outcome is unknown can be tried again */
    bool answer_owed;
    double until_s;
} dt_request_note;

/* Start from all zero. */
typedef struct dt_requests {
    dt_request_note notes[DT_MOST_REQUESTS];
    size_t count;
} dt_requests;

/* Takes in a request or an answer. Returns false if there is no room for it. */
bool dt_requests_hear(dt_requests *requests, const dt_attach *attach, double now_s);

/* Takes each as far as it can go for now. */
dt_status dt_requests_settle(dt_requests *requests, dt_dtr *dtr, dt_error *error);

/* Puts the bridge's key and ends in the event. */
void dt_attach_describe(dt_attach *attach, const dt_bridge *bridge);

#endif
