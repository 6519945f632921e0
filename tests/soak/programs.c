#include "soak/programs.h"

#include "support/site.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

const char *program_names[MOST_PROGRAMS] = {"supervisor"};
size_t program_count = 1;

void programs_list(const char *site)
{
    DT_JSON_EACH (process, site_status(site, "processes")) {
        CHECK(program_count < MOST_PROGRAMS);
        CHECK((strstr(process->name, "Serv") != NULL) == (program_count <= SERVICES));
        program_names[program_count++] = strdup(process->name);
    }
    CHECK(program_count > 1 + SERVICES);
}

pid_t program_pid(const char *site, size_t program)
{
    char path[128];
    snprintf(path, sizeof path, "%s/run/%s.lock", site, program_names[program]);
    struct flock lock = {.l_type = F_WRLCK};
    int file = open(path, O_RDONLY);
    CHECK(file >= 0 && fcntl(file, F_GETLK, &lock) == 0);
    close(file);
    return lock.l_type == F_UNLCK ? 0 : lock.l_pid;
}
