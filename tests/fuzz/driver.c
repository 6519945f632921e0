/* libFuzzer's way into the target that DT_FUZZ names. It stands in for the runner of the tests. */
#include "support/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const fuzz_target *target;

void test_register(const char *file, const char *name, void (*run)(void))
{
    (void)file, (void)name, (void)run;
}

/* libFuzzer keeps the input of a run that aborts. */
_Noreturn void test_end_in_failure(void)
{
    abort();
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("DT_FUZZ");
    CHECK(name);
    target = fuzz_named(name);
    target->prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->attempt(bytes, size);
    return 0;
}
