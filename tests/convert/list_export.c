/* list_export heph|ovni FILE... prints a line for each packet or event. It shares no code with the exports,
 * and fails on anything that the formats do not allow. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *in;
static uint64_t position;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "list_export: offset %" PRIu64 ": %s\n", position, what);
    exit(1);
}

static int byte(void) {
    int next = getc_unlocked(in);
    require(next != EOF, "the file ends");
    position++;
    return next;
}

static bool has_more(void) {
    return ungetc(getc(in), in) != EOF;
}

static uint64_t big_endian(int bytes) {
    uint64_t value = 0;
    while (bytes--)
        value = value << 8 | (uint64_t)byte();
    return value;
}

static void native(void *value, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)value)[i] = (char)byte();
}

static void echo(uint64_t length) {
    while (length--)
        putchar_unlocked(byte());
}

static void print_heph_attribute(void) {
    putchar(' ');
    echo(big_endian(2));
    int type = byte(), element = type & 0x7f;
    require(element == 1 || element == 2 || element == 4, "an unexpected type");
    fputs(type & 0x80 ? "=[" : "=", stdout);
    for (uint64_t left = type & 0x80 ? big_endian(2) : 1; left; left--) {
        if (element == 4)
            echo(big_endian(2));
        else
            printf("%" PRId64, (int64_t)big_endian(8));
        fputs(left > 1 ? "," : "", stdout);
    }
    fputs(type & 0x80 ? "]" : "", stdout);
}

/* SIZE epoch NS, or SIZE STREAM COUNTER SUBSTREAM START END NAME ATTRIBUTE... */
static void print_heph_packet(void) {
    uint64_t start = position, magic = big_endian(4), size = big_endian(4);
    printf("%" PRIu64 " ", size);
    if (magic == 0x75d11d4d) {
        echo(big_endian(2));
        printf(" %" PRIu64, big_endian(8));
    } else {
        require(magic == 0xc1fc1fb7, "no magic");
        for (int i = 0; i < 5; i++)
            printf("%" PRIu64 " ", big_endian(i < 2 ? 4 : 8));
        echo(big_endian(2));
        while (position < start + size)
            print_heph_attribute();
    }
    require(position == start + size, "the packet's size is wrong");
}

/* CODE CLOCK, then the CPU of a thread's start, or the type and value of a mark. */
static void print_ovni_event(void) {
    char head[5] = {0};
    int64_t clock, value;
    int32_t numbers[4];
    native(head, 4);
    if (position == 4 && strcmp(head, "ovni") == 0) {
        native(numbers, 4);
        printf("header %d", numbers[0]);
        return;
    }
    native(&clock, 8);
    printf("%s %" PRId64, head + 1, clock);
    if (head[0] == 11) {
        native(&value, 8);
        native(numbers, 4);
        printf(" %d %" PRId64, numbers[0], value);
    } else if (head[0]) {
        require(head[0] == 15, "an unexpected payload");
        native(numbers, 16);
        printf(" %d", numbers[0]);
    }
}

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        in = fopen(argv[i], "rb");
        require(in, argv[i]);
        for (position = 0; has_more(); putchar('\n'))
            (strcmp(argv[1], "heph") == 0 ? print_heph_packet : print_ovni_event)();
        fclose(in);
    }
    return 0;
}
