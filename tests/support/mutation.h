/* Damaging a file in seeded ways, for the readers of meshes and shapes. */
#ifndef TESTS_MUTATION_H
#define TESTS_MUTATION_H

#include "support/check.h"

/* Hands `read` that many cut or mutated copies of a file that it accepts. A refusal must leave a
 * message in test_error that names the file, and some copies must be refused. */
void mutate_and_read(const char *path, int rounds, dt_status (*read)(const char *path));

#endif
