/* The sizes of one rank's datatypes. */
#ifndef DUMPI_RESOLVE_TYPE_BOOK_H
#define DUMPI_RESOLVE_TYPE_BOOK_H

#include "resolve/form.h"
#include "resolve/lookup.h"
#include <dumpi/reader.h>

enum { SIZE_UNKNOWN = -1 };

typedef struct type_book {
    int64_t recent_id, recent_size;
    lookup sizes; /* plus 2, so that SIZE_UNKNOWN is not 0 */
    const int32_t *table;
    size_t table_size;
    bool is_classic;
} type_book;

void type_book_begin(type_book *book, dumpi_trace *trace);
void type_book_set(memory_pool *memory, type_book *book, int64_t id, int64_t size);
/* For ACTION_DATATYPE in a trace of sst-dumpi, whose table is wrong for an id that was used twice. */
void type_book_enter(memory_pool *memory, type_book *book, const dumpi_call *call);

int64_t type_book_usual_size(const type_book *book, int64_t id);

static inline int64_t type_book_size(const type_book *book, int64_t id) {
    uint64_t known = lookup_number(&book->sizes, KEY(id, 0));
    return known ? (int64_t)known - 2 : type_book_usual_size(book, id);
}

static inline int64_t type_book_recall(type_book *book, int64_t id) {
    if (book->recent_id != id) {
        book->recent_id = id;
        book->recent_size = type_book_size(book, id);
    }
    return book->recent_size;
}

/* The most that one operation is believed to move, so that sums of sizes cannot overflow soon. */
#define LARGEST_SIZE (INT64_C(1) << 56)

static inline int64_t size_times(int64_t size, int64_t count) {
    int64_t product;
    if (count == 0)
        return 0;
    return size < 0 || count < 0 || __builtin_mul_overflow(size, count, &product) || product > LARGEST_SIZE
               ? SIZE_UNKNOWN
               : product;
}

static inline int64_t size_plus(int64_t size, int64_t more) {
    return size < 0 || more < 0 || size + more > LARGEST_SIZE ? SIZE_UNKNOWN : size + more;
}

#endif
