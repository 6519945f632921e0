/* Each folder of the source includes only what docs/architecture.md says that it may use. */
#include "support/shell.h"

#include <stdio.h>
#include <string.h>

#define CHANNEL "services/channel dtdb"
#define GROUND "services/ground services/skeleton services/replica services/recorder " CHANNEL

/* Every folder may also use itself, util and the public headers. The first row that fits counts. */
static const struct {
    const char *folder, *may_use;
} rules[] = {
    {"src/util/", ""},
    {"src/dtdb/", "dtdb"},
    {"src/services/channel/", "dtdb"},
    {"src/services/dis/", CHANNEL},
    {"src/services/client/", "services/dis " CHANNEL},
    {"src/services/history/", CHANNEL},
    {"src/services/skeleton/", CHANNEL},
    {"src/services/replica/", "services/history services/dis " CHANNEL},
    {"src/services/recorder/", "services/history services/replica " CHANNEL},
    {"src/services/ground/", GROUND},
    {"src/services/terrain/", GROUND},
    {"src/services/fluid/", GROUND},
    {"src/services/entity/", "services/skeleton services/dis " CHANNEL},
    {"src/dtr/", "dtr"},
    {"src/clients/", ""},
    {"tools/bench/", "support sim services dtdb dtr"},
    {"tools/", ""},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_under_one_of(const char *header, const char *folders)
{
    for (const char *at = folders; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strncmp(header, at, length) == 0 && header[length] == '/')
            return true;
        at += length;
    }
    return false;
}

/* A header is named from src/, or by its name alone if it is beside the file. */
static bool may_include(const char *file, const char *header)
{
    const char *name = strrchr(header, '/');
    if (!name || is_under_one_of(header, "dt util"))
        return true;
    if (starts_with(file, "src/") &&
        strncmp(file + strlen("src/"), header, (size_t)(name - header) + 1) == 0)
        return true;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (starts_with(file, rules[i].folder))
            return is_under_one_of(header, rules[i].may_use);
    return false;
}

TEST(each_folder_includes_only_what_it_may_use)
{
    const char *lines =
        RUN("cd \"$DT_SOURCE\" && grep -r --include='*.[ch]' '^#include \"' src tools");
    char file[256], header[256];
    int count = 0;
    while (sscanf(lines, " %255[^:]:#include \"%255[^\"]\"", file, header) == 2) {
        test_context("%s includes %s", file, header);
        CHECK(may_include(file, header));
        lines += strcspn(lines, "\n") + 1;
        count++;
    }
    CHECK(count > 1000);
    CHECK_EQ(strlen(lines), 0);
    CHECK(!may_include("src/dtdb/point.c", "services/channel/ring.h"));
}

TEST(the_database_library_uses_no_sockets_ipc_or_log)
{
    RUN("cd \"$DT_SOURCE\" && ! grep -rE '#include.*(socket|sys/(shm|ipc|msg|sem)|"
        "util/(log|os_udp|os_address|os_sem))[.]h' src/dtdb");
}
