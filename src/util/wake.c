#include "util/wake.h"

#include "util/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

dt_status dt_waker_open(dt_waker *waker, dt_error *error)
{
    int ends[2];
    *waker = DT_NO_WAKER;
    if (pipe(ends) != 0)
        return dt_fail_errno(error, "cannot make a pipe");
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    *waker = (dt_waker){ends[0], ends[1]};
    return DT_OK;
}

void dt_waker_close(dt_waker *waker)
{
    if (waker->fd >= 0) {
        close(waker->fd);
        close(waker->write_fd);
    }
    *waker = DT_NO_WAKER;
}

void dt_waker_wake(const dt_waker *waker)
{
    ssize_t written = write(waker->write_fd, "", 1);
    (void)written; /* a full pipe is awake already */
}

void dt_waker_quiet(const dt_waker *waker)
{
    char bytes[64];
    while (read(waker->fd, bytes, sizeof bytes) == sizeof bytes)
        continue;
}

static dt_waker stop_waker = {-1, -1};
static atomic_bool stop_asked;

static void ask_to_stop(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    stop_asked = true;
    dt_waker_wake(&stop_waker);
    errno = saved;
}

dt_status dt_stop_signals_catch(int *fd, dt_error *error)
{
    if (stop_waker.fd < 0)
        DT_TRY(dt_waker_open(&stop_waker, error));
    struct sigaction action = {.sa_handler = ask_to_stop};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (fd)
        *fd = stop_waker.fd;
    return DT_OK;
}

bool dt_stop_requested(void)
{
    return stop_asked;
}
