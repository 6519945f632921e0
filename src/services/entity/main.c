/* entityServ: a DIS exercise, for this machine's clients. */
#include "services/entity/server.h"

int main(int argc, char **argv)
{
    return dt_entity_main(argc, argv);
}
