/* long_arguments FILE.bin writes a rank whose arguments are longer than the arrays and strings of Heph. */
#include "container/writer.h"
#include <stdio.h>
#include <string.h>

enum { NUMBERS = 70000, BYTES = 40000 };

int main(int argc, char **argv) {
    static int64_t numbers[NUMBERS];
    static char text[BYTES + 1];
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = i;
    memset(text, 0xff, BYTES);
    const dumpi_value word = {.number = BYTES, .text = text},
                      init[] = {{.number = 1}, {.number = 1, .items = &word}},
                      start[] = {{.number = NUMBERS}, {.number = NUMBERS, .numbers = numbers}};
    const dumpi_call calls[] = {
        {.signature = dumpi_signature_of(DUMPI_CALL_Init), .args = init, .present = 3, .mask = 0x43},
        {.signature = dumpi_signature_of(DUMPI_CALL_Startall), .args = start, .present = 3, .mask = 0x43}};
    dumpi_error err = {.message = "usage: long_arguments FILE.bin"};
    writer *out;
    if (argc == 2 &&
        !writer_open(argv[1], &(prologue){.size = 1, .host = "h", .user = "u"}, NULL, &out, &err) &&
        !writer_call(out, &calls[0], &err) && !writer_call(out, &calls[1], &err) &&
        !writer_close(out, "finalize", &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
