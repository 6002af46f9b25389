/* dumpi2ascii FILE | visible_parts FILE lists, in hexadecimal, all that sst-dumpi's reader looks at in a
 * trace, apart from what differs between two runs: the date, host, user, and the times that the text states.
 * It goes by docs/format.md, and shares no code with the product. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define END_OF_BODY "\x01\x25" /* no argument in the samples has these bytes */

enum { MOST_BYTES = 1 << 20, INDEX_BYTES = 64, FOOTER_BYTES = 2336, TIMES_BYTES = 24, BYTES_PER_LINE = 32 };
enum { MAGIC, SIZES, NAMES, COUNTERS, HEADER, BODY, FOOTER, KEYVALS }; /* the index */

static uint8_t file[MOST_BYTES];
static size_t file_size, at;

static void require(bool holds, const char *problem) {
    if (holds)
        return;
    fprintf(stderr, "visible_parts: %s\n", problem);
    exit(1);
}

static void pass_over(size_t bytes) {
    require(at <= file_size && bytes <= file_size - at, "a part ends beyond the file");
    at += bytes;
}

static uint64_t take(size_t bytes) {
    uint64_t number = 0;
    pass_over(bytes);
    for (size_t i = at - bytes; i < at; i++)
        number = number << 8 | file[i];
    return number;
}

/* Prints the bytes from `start` to the present place. */
static void show(const char *name, size_t start) {
    printf("%s ", name);
    for (size_t i = start; i < at; i++)
        printf("%s%02x", i > start && (i - start) % BYTES_PER_LINE == 0 ? "\n    " : "", file[i]);
    putchar('\n');
}

static void show_next(const char *name, size_t bytes) {
    pass_over(bytes);
    show(name, at - bytes);
}

static size_t go_to(size_t part) {
    at = file_size - INDEX_BYTES + 8 * part;
    return at = take(8);
}

static void show_list(const char *name, size_t part, size_t number_bytes, bool has_text) {
    size_t start = go_to(part);
    for (uint64_t left = take(4); left > 0; left--) {
        pass_over(number_bytes);
        pass_over(has_text ? take(2) : 0);
    }
    show(name, start);
}

static void show_header(void) {
    go_to(HEADER);
    show_next("version", 3);
    pass_over(8);
    pass_over(take(2));
    pass_over(take(2));
    size_t start = at;
    pass_over(4 * take(4));
    pass_over(4 * take(4));
    show("mesh", start);
}

static void put_time(uint8_t *to, const char *text, int64_t bias) {
    char *point;
    uint64_t seconds = (uint64_t)(strtoll(text, &point, 10) - bias);
    uint64_t time = seconds << 32 | strtoull(point + 1, NULL, 10);
    for (int i = 0; i < 6; i++)
        to[i] = (uint8_t)(time >> 8 * (5 - i));
}

/* Reads the next call of the text, and makes the bytes of its times: CPU, then wall, each at entry and
 * return.
 */
static bool read_times(uint8_t *times, int64_t cpu_bias, int64_t wall_bias) {
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        const char *wall = strstr(line, " at walltime "), *cpu = strstr(line, ", cputime ");
        if (!wall || !cpu)
            continue;
        size_t place = strstr(line, " returning at ") ? 6 : 0;
        put_time(times + place, cpu + strlen(", cputime "), cpu_bias);
        put_time(times + 12 + place, wall + strlen(" at walltime "), wall_bias);
        if (place)
            return true;
    }
    return false;
}

/* Records have no lengths, so a line is what lies between two records' times. A call of the text that is not
 * found is a newer one, or has no times. */
static void show_body(void) {
    size_t footer = go_to(FOOTER), body = go_to(BODY);
    require(body + 8 < footer && footer < file_size, "the footer does not follow the body");
    int64_t cpu_bias = (int32_t)take(4), wall_bias = (int32_t)take(4);
    for (uint8_t times[TIMES_BYTES] = {0}; read_times(times, cpu_bias, wall_bias);) {
        const uint8_t *found = memmem(file + at, file_size - at, times, sizeof times);
        /* The body ends before the first newer call. */
        if (!found || memmem(file + at, (size_t)(found - file) - at, END_OF_BODY, 2))
            continue;
        show_next("records", (size_t)(found - file) - at);
        pass_over(sizeof times);
    }
    const uint8_t *end = memmem(file + at, file_size - at, END_OF_BODY, 2);
    require(end && end < file + footer, "the body has no end");
    show_next("records", (size_t)(end - file) + 2 - at);
}

int main(int argc, char **argv) {
    FILE *in = argc == 2 ? fopen(argv[1], "rb") : NULL;
    require(in, "name a trace that can be read");
    file_size = fread(file, 1, sizeof file, in);
    require(fclose(in) == 0 && file_size > INDEX_BYTES && file_size < sizeof file, "too short or too long");
    show_next("magic", 8);
    at = file_size - INDEX_BYTES;
    show_next("index", 8);
    printf("keyvals at %zu\n", go_to(KEYVALS));
    show_header();
    show_body();
    go_to(FOOTER);
    show_next("footer", FOOTER_BYTES);
    show_list("counters", COUNTERS, 0, true);
    show_list("names", NAMES, 8, true);
    show_list("sizes", SIZES, 4, false);
    return 0;
}
