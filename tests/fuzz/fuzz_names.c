/* The input is a .names file, and also a function's name. What is accepted must survive being written again.
 */
#include "harness.h"
#include "lib/names_file.h"
#include "lib/short_name.h"
#include <stdlib.h>

static bool read_and_encode(const uint8_t *bytes, size_t length, buffer *out) {
    kept_names all = {0};
    dumpi_error err = {0};
    bool is_read = names_file_read(harness_write("t.names", bytes, length), 0, &all, &err);
    require(is_read || strstr(err.message, "t.names: "), "a refusal names the file");
    names_file_encode(&all, false, out);
    kept_names_free(&all);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    harness_fresh_directory();
    buffer first = {0}, second = {0};
    if (read_and_encode(data, size, &first)) {
        require(read_and_encode(first.bytes, first.length, &second), "written names are readable");
        require(first.length == second.length && memcmp(first.bytes, second.bytes, first.length) == 0,
                "names are written the same way again");
    }
    buffer_free(&first);
    buffer_free(&second);

    char *function = memory_printf("%.*s", (int)size, size ? (const char *)data : ""),
         *name = short_name_of(function);
    require(!*name == !*function, "a short name is not empty");
    free(name);
    free(function);
    return 0;
}
