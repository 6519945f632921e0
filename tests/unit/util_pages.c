#include "support/check.h"

#include "util/os_pages.h"

#include <sys/shm.h>

TEST(shared_memory_that_moves_to_huge_pages_keeps_its_contents_and_stays_shared)
{
    const size_t count = 900000, bytes = count * sizeof(uint64_t);
    int id = shmget(IPC_PRIVATE, bytes, 0600);
    uint64_t *writer = shmat(id, dt_pages_find_room(bytes), 0);
    const uint64_t *reader = shmat(id, dt_pages_find_room(bytes), SHM_RDONLY);
    shmctl(id, IPC_RMID, NULL);
    CHECK((intptr_t)writer != -1 && (intptr_t)reader != -1);
    for (size_t i = 0; i < count; i++)
        writer[i] = i;
    CHECK_EQ(reader[count / 2], count / 2);

    size_t done = sizeof *writer;
    for (size_t more; (more = dt_pages_join_first((char *)writer + done, bytes - done));) {
        done += more;
        CHECK(done <= bytes);
    }
    for (size_t i = 0; i < count; i++) {
        writer[i] *= 3;
        CHECK_EQ(reader[i], 3 * i);
    }
    shmdt(writer);
    shmdt(reader);
}
