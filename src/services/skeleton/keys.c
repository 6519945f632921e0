#include "services/skeleton/keys.h"

#include "util/error.h"
#include "util/os_sem.h"
#include "util/text.h"

#include <errno.h>
#include <unistd.h>

static dt_access access_for(const dt_keys *keys, bool clients_write)
{
    unsigned group_mode = clients_write ? 0060 : 0040;
    return (dt_access){keys->group, 0600 | (keys->group_may_use ? group_mode : 0)};
}

/* Key 0 would ask for a private segment, so it stands in for none. */
static int32_t key_at(int32_t next_key, int32_t delta_key, uint32_t index)
{
    return (int32_t)(((uint32_t)next_key + index * (uint32_t)delta_key) & INT32_MAX);
}

dt_status dt_keys_make_segment(const dt_keys *keys, uint32_t likely, size_t bytes,
                               bool clients_write, dt_segment *segment, dt_error *error)
{
    for (uint32_t i = 0; i < DT_KEY_RANGE; i++) {
        int32_t key = key_at(keys->next_key, keys->delta_key, (likely + i) % DT_KEY_RANGE);
        if (key == 0)
            continue;
        dt_status status = dt_segment_create(segment, key, keys->control_key, bytes,
                                             access_for(keys, clients_write), error);
        if (status != DT_CONFLICT)
            return status;
    }
    return dt_fail(error, DT_FULL, "the %d keys from nextShmkey 0x%x are taken; choose another",
                   DT_KEY_RANGE, (unsigned)keys->next_key);
}

static void remove_range(int32_t control_key, int32_t next_key, int32_t delta_key)
{
    for (uint32_t i = 0; i < DT_KEY_RANGE; i++) {
        int32_t key = key_at(next_key, delta_key, i);
        dt_segment left;
        if (key != 0 && key != control_key &&
            dt_segment_recognise(&left, key, control_key) == DT_OK)
            dt_segment_remove(&left);
    }
}

static dt_status refuse_foreign(const dt_keys *keys, const char *what, dt_error *error)
{
    return dt_fail(error, DT_CONFLICT,
                   "the %s under key 0x%x belongs to another program or user (`ipcs` shows whom); "
                   "choose another controlShmkey, or have its owner remove it",
                   what, (unsigned)keys->control_key);
}

/* The old header is only a hint: each segment is recognised by itself before it is removed. */
static dt_status remove_old_segments(const dt_keys *keys, dt_error *error)
{
    dt_segment old = {0};
    if (dt_segment_recognise(&old, keys->control_key, keys->control_key) == DT_CONFLICT)
        return refuse_foreign(keys, "shared memory", error);
    remove_range(keys->control_key, keys->next_key, keys->delta_key);
    const dt_control *control = old.memory;
    if (control && (control->next_key != keys->next_key || control->delta_key != keys->delta_key))
        remove_range(keys->control_key, control->next_key, control->delta_key);
    dt_segment_remove(&old);
    return DT_OK;
}

static dt_status refuse_second(const dt_keys *keys, dt_error *error)
{
    dt_segment theirs = {0};
    const dt_control *control = NULL;
    if (dt_segment_recognise(&theirs, keys->control_key, keys->control_key) == DT_OK)
        control = theirs.memory;
    const char *advice = "stop it, or give this one another controlShmkey";
    if (control && control->stamp.format == DT_CHANNEL_FORMAT && control->pid != 0)
        dt_error_set(error, "%.31s (process %ld) is running under key 0x%x already; %s",
                     control->program, (long)control->pid, (unsigned)keys->control_key, advice);
    else
        dt_error_set(error, "another daemon is starting under key 0x%x; %s",
                     (unsigned)keys->control_key, advice);
    dt_segment_detach(&theirs);
    return DT_CONFLICT;
}

/* A set without the magic is ours only if no operation has touched it yet. */
static bool is_our_set(int set)
{
    struct semid_ds status = {0};
    if (!dt_sem_stat(set, &status) || status.sem_nsems != DT_SEM_COUNT ||
        status.sem_perm.cuid != geteuid())
        return false;
    return status.sem_otime == 0 || semctl(set, DT_SEM_MAGIC, GETVAL) == DT_SEM_MAGIC_VALUE;
}

/* Removes the set that is there, with its segments, unless its daemon lives. Gives DT_OK also if
 * another starting daemon removed it first. */
static dt_status clear_old_set(const dt_keys *keys, dt_error *error)
{
    int set = semget(keys->control_key, 0, 0);
    if (set < 0 || !is_our_set(set))
        return set >= 0 && semget(keys->control_key, 0, 0) == set
                   ? refuse_foreign(keys, "semaphore set", error)
                   : DT_OK;

    /* In one operation, so that the set is never touched yet without its magic. */
    struct sembuf mark[] = {{.sem_num = DT_SEM_MAGIC, .sem_op = 0, .sem_flg = IPC_NOWAIT},
                            {.sem_num = DT_SEM_MAGIC, .sem_op = DT_SEM_MAGIC_VALUE}};
    semop(set, mark, 2);
    dt_status status = dt_token_take(set, DT_SEM_DAEMON_TOKEN);
    if (status == DT_CONFLICT)
        return refuse_second(keys, error);
    if (status != DT_OK)
        return DT_OK;
    status = remove_old_segments(keys, error);
    semctl(set, 0, IPC_RMID);
    return status;
}

/* Returns DT_GONE if it should be tried again. */
static dt_status make_set(dt_keys *keys, dt_error *error)
{
    int set = semget(keys->control_key, DT_SEM_COUNT, IPC_CREAT | IPC_EXCL | 0600);
    if (set < 0 && errno != EEXIST)
        return dt_fail_errno(error, "cannot get %d semaphores (the sysctl kernel.sem limits them)",
                             DT_SEM_COUNT);
    if (set < 0) {
        DT_TRY(clear_old_set(keys, error));
        return DT_GONE;
    }
    /* This fails if another starting daemon took the set for a leftover. */
    struct sembuf claim[] = {{.sem_num = DT_SEM_MAGIC, .sem_op = 0, .sem_flg = IPC_NOWAIT},
                             {.sem_num = DT_SEM_MAGIC, .sem_op = DT_SEM_MAGIC_VALUE},
                             {.sem_num = DT_SEM_DAEMON_TOKEN, .sem_op = 1, .sem_flg = SEM_UNDO}};
    keys->semaphores_id = set;
    return semop(set, claim, 3) == 0 ? DT_OK : DT_GONE;
}

static dt_status make_control(dt_keys *keys, const char *program, dt_error *error)
{
    dt_access access = access_for(keys, true);
    if (!dt_sem_set_access(keys->semaphores_id, access.group, access.mode))
        return dt_fail_errno(error, "cannot give the semaphores to their group");
    DT_TRY(remove_old_segments(keys, error));
    DT_TRY(dt_segment_create(&keys->control, keys->control_key, keys->control_key,
                             sizeof(dt_control), access, error));
    dt_control *control = keys->control.memory;
    control->next_key = keys->next_key;
    control->delta_key = keys->delta_key;
    control->semaphores_id = keys->semaphores_id;
    control->shared_id = -1;
    dt_text_copy(control->program, sizeof control->program, program);
    control->pid = getpid();
    return DT_OK;
}

dt_status dt_keys_take(dt_keys *keys, const char *program, dt_error *error)
{
    dt_status status = DT_GONE;
    for (int attempt = 0; attempt < 100 && status == DT_GONE; attempt++)
        status = make_set(keys, error);
    if (status == DT_GONE)
        return refuse_second(keys, error);
    if (status == DT_OK && (status = make_control(keys, program, error)) != DT_OK)
        dt_keys_give_up(keys);
    return status;
}

void dt_keys_give_up(dt_keys *keys)
{
    dt_segment_remove(&keys->control);
    semctl(keys->semaphores_id, 0, IPC_RMID);
}
