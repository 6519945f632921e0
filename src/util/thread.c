#include "util/thread.h"

#include "util/error.h"

#include <errno.h>
#include <signal.h>

/* As much as a main thread usually has. musl would give 128 KiB. */
#define THREAD_STACK_BYTES ((size_t)8 << 20)

dt_status dt_thread_start(pthread_t *thread, void *(*run)(void *), void *context, dt_error *error)
{
    pthread_attr_t attributes;
    int failure = pthread_attr_init(&attributes);
    if (!failure) {
        sigset_t all, before;
        sigfillset(&all);
        pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        failure = pthread_create(thread, &attributes, run, context);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        pthread_attr_destroy(&attributes);
    }
    errno = failure;
    return failure ? dt_fail_errno(error, "cannot start a thread") : DT_OK;
}
