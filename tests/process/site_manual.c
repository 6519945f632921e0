/* What the manual tells a user to type works as it stands. */
#include "support/site.h"

#include <signal.h>

/* Builds the nth C example of docs/guide/client.md. A sanitized build's libraries need their
 * runtime. */
static void build_example(int number, const char *name)
{
    RUN("awk '/^```/ { on = /c$/ && ++n == %d; next } on' \"$DT_SOURCE/docs/guide/client.md\" "
        ">%s.c",
        number, name);
    RUN("${CC:-cc} $DT_CFLAGS -Wall -Wextra -Werror -I\"$DT_SOURCE/include\" %s.c "
        "-L\"$DT_BUILD/lib\" -ldtmodel -ldtclient -ldtdb -lm -pthread -o %s",
        name, name);
}

TEST(the_manuals_client_and_dtr_build_against_the_public_headers_and_run)
{
    build_example(1, "height");
    build_example(2, "dudDTR");
    int port = site_init("site", "--flat 100x100");
    RUN("dtctl up site --dtr all,./dudDTR");
    site_shoot(port, (shot){50, 50, .result = DT_RESULT_DUD});
    EVENTUALLY(10, strcmp(RUN("./height site"), "0.5\n") == 0);
}
