/* Who may have an answer. The token keeps out whoever was not given the address. The Host check
 * keeps out a page whose own name has been pointed at this machine, and the Origin check any other
 * page in the user's browser. */
#ifndef DTVIS_GUARD_H
#define DTVIS_GUARD_H

#include "http.h"

#define TOKEN_DIGITS 32

typedef struct guard {
    char token[TOKEN_DIGITS + 1];
    const char *host_name; /* one more that this machine goes by; may be NULL */
} guard;

dt_status guard_choose_token(guard *g, dt_error *error);

/* Returns why the request is refused; or NULL, with the rest of its path after the token.
 * `reached` is this machine's address on that connection. */
const char *guard_check(const guard *g, const http_request *request, uint32_t reached,
                        const char **rest);

#endif
