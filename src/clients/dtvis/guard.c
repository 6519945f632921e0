#include "guard.h"

#include "util/os_udp.h"

#include <stdio.h>
#include <strings.h>

dt_status guard_choose_token(guard *g, dt_error *error)
{
    uint8_t bytes[TOKEN_DIGITS / 2];
    FILE *source = fopen("/dev/urandom", "rb");
    bool filled = source && fread(bytes, sizeof bytes, 1, source) == 1;
    dt_status status = filled ? DT_OK : dt_fail_errno(error, "cannot read /dev/urandom");
    if (source)
        fclose(source);
    for (size_t i = 0; filled && i < sizeof bytes; i++)
        snprintf(g->token + 2 * i, 3, "%02x", bytes[i]);
    return status;
}

/* Any port will do, so that a tunnel works. */
static bool is_own_host(const guard *g, const char *host, uint32_t reached)
{
    char name[256];
    size_t length = strcspn(host, ":");
    const char *port = host[length] ? host + length + 1 : "";
    if (length >= sizeof name || port[strspn(port, "0123456789")] != '\0')
        return false;
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    uint32_t address;
    return strcasecmp(name, "localhost") == 0 ||
           (g->host_name && strcasecmp(name, g->host_name) == 0) ||
           (dt_host_parse(name, &address) && (address == reached || dt_host_is_loopback(address)));
}

static bool is_own_origin(const char *origin, const char *host)
{
    size_t scheme = strncmp(origin, "http://", 7) == 0    ? 7
                    : strncmp(origin, "https://", 8) == 0 ? 8
                                                          : 0;
    return scheme > 0 && strcasecmp(origin + scheme, host) == 0;
}

/* It takes as long however much of the token is right. */
static bool starts_with_token(const guard *g, const char *text)
{
    if (strcspn(text, "/") != TOKEN_DIGITS)
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        difference |= (unsigned)(text[i] ^ g->token[i]);
    return difference == 0;
}

const char *guard_check(const guard *g, const http_request *request, uint32_t reached,
                        const char **rest)
{
    if (!is_own_host(g, request->host, reached))
        return "dtvis does not answer to that name. Start it with --host-name if it should.\n";
    if (request->origin && !is_own_origin(request->origin, request->host))
        return "dtvis answers only its own page.\n";
    if (!starts_with_token(g, request->path + 1))
        return "Open the whole address that dtvis printed. It is new each time dtvis starts.\n";
    *rest = request->path + 1 + TOKEN_DIGITS;
    return NULL;
}
