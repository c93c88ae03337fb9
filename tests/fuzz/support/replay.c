/* Stands in for libFuzzer: gives a target each file that is named. */
#include "support/fuzz.h"

#include "os/window.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "Running: %s\n", argv[i]);
        uint64_t size;
        int descriptor = file_open_regular(argv[i], &size, NULL);
        FUZZ_REQUIRE(descriptor >= 0);
        uint8_t *data = malloc(MAX(size, 1));
        FUZZ_REQUIRE(data && file_read_at(descriptor, data, size, 0) == size);
        close(descriptor);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    return 0;
}
