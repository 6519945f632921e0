/* A DTR that also works on files, with no service, has a second command line for that. */
#ifndef DT_COMMON_ALONE_H
#define DT_COMMON_ALONE_H

#include <stdbool.h>
#include <string.h>

static inline bool dt_alone_is_asked(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--alone") == 0)
            return true;
    return false;
}

#endif
