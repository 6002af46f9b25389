#include "recorder/error_class.h"

#include "natives.h"
#include "support/map.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static map added; /* each class plus one, by code */

int32_t error_class_of(int code) {
    if (code == MPI_SUCCESS)
        return 0;
    pthread_mutex_lock(&lock);
    uintptr_t remembered = (uintptr_t)map_get(&added, (uint64_t)code);
    pthread_mutex_unlock(&lock);
#ifdef MPICH
    enum { CLASS_BITS = 0x7f }; /* the other bits of a code lead to its message */
    code = code > 0 && (code & CLASS_BITS) ? code & CLASS_BITS : code;
#elif !defined(OPEN_MPI) /* whose codes are classes */
    if (!remembered && code > MPI_ERR_LASTCODE)
        PMPI_Error_class(code, &code);
#endif
    return (int32_t)native_error(remembered ? (int)(remembered - 1) : code);
}

void error_class_remember(int code, int error_class) {
    pthread_mutex_lock(&lock);
    map_put(&added, (uint64_t)code, (void *)((uintptr_t)(unsigned)error_class + 1));
    pthread_mutex_unlock(&lock);
}
