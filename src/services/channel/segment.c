#include "services/channel/segment.h"

#include "util/error.h"
#include "util/hash.h"
#include "util/os_pages.h"

#include <errno.h>
#include <sys/shm.h>
#include <unistd.h>

#define MAGIC UINT64_C(0x44594E5445525221) /* "DYNTERR!" */
#define PAGE 4096

/* The odd part of a page with which each segment of this owner ends. */
static size_t signature(int32_t owner_key)
{
    return dt_hash_mix((uint32_t)owner_key) % PAGE | 1;
}

static bool set_group(int id, gid_t group)
{
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) != 0)
        return false;
    status.shm_perm.gid = group;
    return shmctl(id, IPC_SET, &status) == 0;
}

dt_status dt_segment_create(dt_segment *segment, int32_t key, int32_t owner_key, size_t bytes,
                            dt_access access, dt_error *error)
{
    size_t signed_bytes = (bytes + PAGE - 1) / PAGE * PAGE + signature(owner_key);
    int id = shmget(key, signed_bytes, IPC_CREAT | IPC_EXCL | (int)access.mode);
    if (id < 0 && errno == EEXIST)
        return dt_fail(error, DT_CONFLICT, "key 0x%x is taken", (unsigned)key);
    if (id < 0)
        return dt_fail_errno(error,
                             "cannot get %zu bytes of shared memory (the sysctls kernel.shmmax, "
                             "shmall and shmmni limit it)",
                             signed_bytes);

    dt_status status = set_group(id, access.group)
                           ? dt_segment_attach(segment, id, false, error)
                           : dt_fail_errno(error, "cannot give shared memory to its group");
    if (status != DT_OK) {
        shmctl(id, IPC_RMID, NULL);
        return status;
    }
    dt_stamp *stamp = segment->memory;
    stamp->format = DT_CHANNEL_FORMAT;
    stamp->owner_key = owner_key;
    stamp->magic = MAGIC;
    return DT_OK;
}

dt_status dt_segment_attach(dt_segment *segment, int id, bool read_only, dt_error *error)
{
    *segment = (dt_segment){.id = id};
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) == 0) {
        int flags = read_only ? SHM_RDONLY : 0;
        void *memory = shmat(id, dt_pages_find_room(status.shm_segsz), flags);
        if ((intptr_t)memory == -1) /* another thread may have taken the room */
            memory = shmat(id, NULL, flags);
        if ((intptr_t)memory != -1) {
            *segment = (dt_segment){id, memory, status.shm_segsz};
            return DT_OK;
        }
    }
    if (errno == EINVAL || errno == EIDRM)
        return dt_fail(error, DT_GONE, "the service's shared memory is gone");
    return dt_fail_errno(error, "cannot attach shared memory");
}

void dt_segment_detach(dt_segment *segment)
{
    if (segment->memory)
        shmdt(segment->memory);
    segment->memory = NULL;
}

void dt_segment_remove(dt_segment *segment)
{
    if (segment->memory)
        shmctl(segment->id, IPC_RMID, NULL);
    dt_segment_detach(segment);
}

bool dt_segment_is_stamped(const dt_segment *segment, int32_t owner_key)
{
    const dt_stamp *stamp = segment->memory;
    return segment->bytes >= sizeof *stamp && stamp->magic == MAGIC &&
           stamp->owner_key == owner_key;
}

dt_status dt_segment_recognise(dt_segment *segment, int32_t key, int32_t owner_key)
{
    int id = shmget(key, 0, 0);
    if (id < 0)
        return errno == ENOENT ? DT_NOT_FOUND : DT_CONFLICT;
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) != 0 || status.shm_perm.cuid != geteuid() ||
        status.shm_segsz < PAGE || status.shm_segsz % PAGE != signature(owner_key) ||
        dt_segment_attach(segment, id, true, NULL) != DT_OK)
        return DT_CONFLICT;

    const dt_stamp *stamp = segment->memory;
    if (stamp->magic == 0 || dt_segment_is_stamped(segment, owner_key))
        return DT_OK;
    dt_segment_detach(segment);
    return DT_CONFLICT;
}
