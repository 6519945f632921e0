#include "terminal.h"

#include "panel.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/text.h"

#include <poll.h>
#include <unistd.h>

#define FRAME_NS (100 * DT_MS)

/* The other screen, with no cursor and no wrapping; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

static void warn(void *context, const char *message)
{
    terminal *t = context;
    if (t->drawing)
        dt_text_printable(t->message, sizeof t->message, message);
    else
        dt_log("%s", message);
}

/* A job in the background would be stopped if it read its terminal. The keys that suspend and abort
 * are turned off, since they would leave the terminal as we have it. */
static void begin(terminal *t, const unit *u)
{
    bool is_terminal = tcgetattr(STDIN_FILENO, &t->saved) == 0;
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    t->begun = true;
    t->reading = foreground == -1 || foreground == getpgrp();
    if (is_terminal && t->reading) {
        struct termios raw = t->saved;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        raw.c_cc[VMIN] = 1;
        raw.c_cc[VTIME] = 0;
        raw.c_cc[VSUSP] = raw.c_cc[VQUIT] = _POSIX_VDISABLE;
        t->raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
    }
    t->drawing = t->raw && isatty(STDOUT_FILENO);
    char id[DT_DIS_TEXT_BYTES];
    if (t->drawing)
        fputs(ENTER, stdout);
    else
        dt_log("%s is entity %s, at %.1f,%.1f", unit_name(u), dt_dis_id_format(id, u->id),
               u->vehicle.motion.position.x, u->vehicle.motion.position.y);
}

/* At the end of the input the vehicle goes on as it was left. */
static bool read_keys(terminal *t, unit *u)
{
    if (!t->reading || poll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0)
        return true;
    char keys[256];
    ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
    t->reading = count > 0;
    for (ssize_t i = 0; i < count; i++)
        if (!keyboard_take(&t->keyboard, u, keys[i]))
            return false;
    return true;
}

static void draw(const terminal *t, const unit *u, const char *note)
{
    char text[4096] = "";
    dt_buffer out = dt_buffer_over(text, sizeof text);
    panel_draw(&out, u);
    dt_put_format(&out, "\n%s", note ? note : t->message);
    fputs("\033[H", stdout);
    for (const char *c = text; *c; c++) {
        if (*c == '\n')
            fputs("\033[K", stdout);
        putchar(*c);
    }
    fputs("\033[J", stdout);
    fflush(stdout);
}

static bool attend(void *context, unit *u, const char *note)
{
    terminal *t = context;
    if (!t->begun)
        begin(t, u);
    if (t->drawing && dt_clock_ns() >= t->draw_ns) {
        t->draw_ns = dt_clock_ns() + FRAME_NS;
        draw(t, u, note);
    }
    return read_keys(t, u);
}

void terminal_open(terminal *t)
{
    *t = (terminal){{attend, t, &t->observer}, .observer = {warn, .context = t}};
}

void terminal_close(terminal *t)
{
    if (t->drawing) {
        fputs(LEAVE, stdout);
        fflush(stdout);
    }
    if (t->raw)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &t->saved);
}
