/* The line of progress that long work draws on a terminal. */
#include "support/shell.h"
#include "support/terminal.h"

#include "util/log.h"

#include <fcntl.h>
#include <unistd.h>

#define ERASE "\r\033[K"

/* Runs the work with its standard error on `fd`, and then logs "over". */
static void run_on(int fd, void (*work)(void))
{
    int usual = dup(STDERR_FILENO);
    CHECK(usual >= 0 && dup2(fd, STDERR_FILENO) >= 0);
    dt_log_open("dig");
    work();
    dt_log("over");
    CHECK(dup2(usual, STDERR_FILENO) >= 0);
    close(usual);
}

static void check_drawn(void (*work)(void), const char *expected)
{
    test_terminal terminal = terminal_make();
    run_on(terminal.inside, work);
    EVENTUALLY(20, terminal_shows(&terminal, "over\r\n"));
    CHECK_TEXT(terminal.drawn, expected);
}

/* The line is drawn at most four times a second. */
static void toil(const char *task, double done)
{
    dt_clock_sleep(260 * DT_MS);
    dt_progress(dt_log_observer(), task, done);
}

static void long_work(void)
{
    toil("reading", 0);
    toil("reading", 0.25);
    toil("reading", 0.5);
    dt_log("a remark");
    toil("wri\033ting", 0.75);
    toil("writing", 1);
}

static void two_short_works(void)
{
    for (int i = 0; i < 2; i++) {
        toil("reading", 0.5);
        dt_progress(dt_log_observer(), "reading", 1);
    }
}

TEST(progress_redraws_one_line_of_a_terminal_and_clears_it_for_a_message_and_at_the_end)
{
    check_drawn(long_work,
                ERASE "dig: reading 25%" ERASE "dig: reading 50%" ERASE "dig: a remark\r\n" ERASE
                      "dig: wri\\x1bting 75%" ERASE "dig: over\r\n");
}

TEST(progress_of_short_work_is_not_drawn)
{
    check_drawn(two_short_works, "dig: over\r\n");
}

TEST(progress_is_not_written_to_a_file)
{
    int file = open("log", O_WRONLY | O_CREAT, 0600);
    run_on(file, long_work);
    CHECK_TEXT(read_text("log"), "dig: a remark\ndig: over\n");
}
