#include "pack/compressor.h"

#include "base/error.h"

#ifdef DUMPI_ZSTD_PATH
#include "base/library.h"
#include <stdlib.h>
#include <zstd.h>

#define ZSTD_FUNCTIONS(DO)                                                                                   \
    DO(ZSTD_createCCtx)                                                                                      \
    DO(ZSTD_freeCCtx)                                                                                        \
    DO(ZSTD_CCtx_reset)                                                                                      \
    DO(ZSTD_CCtx_setParameter)                                                                               \
    DO(ZSTD_compress2)                                                                                       \
    DO(ZSTD_createDCtx)                                                                                      \
    DO(ZSTD_freeDCtx)                                                                                        \
    DO(ZSTD_decompressDCtx)                                                                                  \
    DO(ZSTD_isError)

typedef struct zstd_api {
    ZSTD_FUNCTIONS(LIBRARY_MEMBER)
} zstd_api;

struct compressor {
    zstd_api api;
    ZSTD_CCtx *packing;
    ZSTD_DCtx *unpacking;
};

enum { WORTH_TRYING = 24, FAST_LEVEL = 1, GOOD_LEVEL = 6 };
/* zstd's literalCompressionMode, and its value for "always". A release that lacks it packs a little worse. */
enum { LITERAL_MODE = 1002, CODE_LITERALS = 1 };

dumpi_result compressor_open(compressor **out, dumpi_error *err) {
    *out = NULL;
    void *handle = library_open(DUMPI_ZSTD_PATH); /* it stays loaded */
    zstd_api api = {0};
    bool complete = handle;
    if (handle) {
        ZSTD_FUNCTIONS(LIBRARY_BIND)
    }
    if (!complete)
        return error_set(err, DUMPI_EFORMAT,
                         "packed traces need zstd 1.4 or later (Debian: libzstd1), and %s cannot be loaded",
                         DUMPI_ZSTD_PATH);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return error_no_memory(err);
    (*out)->api = api;
    return DUMPI_OK;
}

void compressor_rest(compressor *tool) {
    tool->api.ZSTD_freeCCtx(tool->packing);
    tool->api.ZSTD_freeDCtx(tool->unpacking);
    tool->packing = NULL;
    tool->unpacking = NULL;
}

void compressor_close(compressor *tool) {
    if (tool)
        compressor_rest(tool);
    free(tool);
}

/* Short matches in noise cost more than they save, so the search for them is all but turned off. */
static void choose_way(const compressor *tool, compress_way way) {
    const zstd_api *api = &tool->api;
    api->ZSTD_CCtx_reset(tool->packing, ZSTD_reset_session_and_parameters);
    api->ZSTD_CCtx_setParameter(tool->packing, ZSTD_c_contentSizeFlag, 0);
    api->ZSTD_CCtx_setParameter(tool->packing, ZSTD_c_compressionLevel,
                                way == COMPRESS_WELL ? GOOD_LEVEL : FAST_LEVEL);
    if (way != COMPRESS_NOISE)
        return;
    api->ZSTD_CCtx_setParameter(tool->packing, ZSTD_c_minMatch, 7);
    api->ZSTD_CCtx_setParameter(tool->packing, ZSTD_c_hashLog, 6);
    api->ZSTD_CCtx_setParameter(tool->packing, ZSTD_c_targetLength, ZSTD_BLOCKSIZE_MAX);
    api->ZSTD_CCtx_setParameter(tool->packing, (ZSTD_cParameter)LITERAL_MODE, CODE_LITERALS);
}

/* `length` if the bytes do not get fewer. */
static size_t shrink(compressor *tool, const uint8_t *bytes, size_t length, compress_way way, uint8_t *room) {
    if (way == COMPRESS_NOT || length < WORTH_TRYING ||
        (!tool->packing && !(tool->packing = tool->api.ZSTD_createCCtx())))
        return length;
    choose_way(tool, way);
    size_t stored = tool->api.ZSTD_compress2(tool->packing, room, length - 1, bytes, length);
    return tool->api.ZSTD_isError(stored) ? length : stored;
}

void compressor_put(compressor *tool, const uint8_t *bytes, size_t length, compress_way way, buffer *out) {
    const size_t lengths_size = 2 * (size_t)VARINT_MAX;
    uint8_t *start = buffer_reserve(out, lengths_size + length);
    if (!start)
        return;
    size_t stored = shrink(tool, bytes, length, way, start + lengths_size);
    uint8_t *at = put_varint(put_varint(start, length), stored);
    if (stored)
        memmove(at, stored < length ? start + lengths_size : bytes, stored);
    out->length += (size_t)(at - start) + stored;
}

bool compressor_take(compressor *tool, cursor *in, size_t most, buffer *out) {
    uint64_t length = cursor_varint(in), stored = cursor_varint(in);
    const uint8_t *bytes = cursor_take(in, stored);
    buffer_clear(out);
    if (in->overrun || length > most || stored > length)
        return false;
    uint8_t *room = buffer_reserve(out, (size_t)length + COMPRESSOR_SLACK);
    if (!room)
        return false;
    memset(room + length, 0, COMPRESSOR_SLACK);
    out->length = (size_t)length;
    if (stored == length)
        return put_bytes(room, bytes, out->length);
    if (!tool->unpacking && !(tool->unpacking = tool->api.ZSTD_createDCtx()))
        out->failed = true;
    return !out->failed &&
           tool->api.ZSTD_decompressDCtx(tool->unpacking, room, out->length, bytes, (size_t)stored) == length;
}

#else

dumpi_result compressor_open(compressor **out, dumpi_error *err) {
    *out = NULL;
    return error_set(err, DUMPI_EFORMAT,
                     "packed traces need zstd, and this dumpi was built without it (Debian: libzstd-dev)");
}

void compressor_rest(compressor *tool) {
    (void)tool;
}

void compressor_close(compressor *tool) {
    (void)tool;
}

void compressor_put(compressor *tool, const uint8_t *bytes, size_t length, compress_way way, buffer *out) {
    (void)tool, (void)bytes, (void)length, (void)way;
    out->failed = true;
}

bool compressor_take(compressor *tool, cursor *in, size_t most, buffer *out) {
    (void)tool, (void)in, (void)most, (void)out;
    return false;
}

#endif
