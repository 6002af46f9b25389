/* A finished file of ours, read through its directory. */
#include "trace/trace.h"

#include "base/error.h"

static dumpi_result parse_chunks(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    const input *bin = &trace->bin;
    uint32_t entry_size = cursor_u32(&bytes);
    if (entry_size < CHUNK_ENTRY_SIZE || cursor_left(&bytes) % entry_size)
        return input_damaged(bin, offset, err, "the chunk table does not hold whole entries");
    uint64_t body_end = 0, extension_end = 0;
    while (cursor_left(&bytes)) {
        cursor fields = cursor_over(cursor_take(&bytes, entry_size), entry_size);
        chunk_place place = {.body_input = bin, .extension_input = bin};
        chunk *piece = &place.piece;
        chunk_decode(&fields, piece);
        /* Chunks that overlap would let a small file take a long time. */
        if ((piece->body_length && piece->body_offset < body_end) ||
            (piece->extension_length && piece->extension_offset < extension_end))
            return input_damaged(bin, offset, err, "chunk %zu overlaps the one before", trace->chunks.count);
        dumpi_result result = supply_add(&trace->chunks, &place, err);
        if (result)
            return result;
        body_end = piece->body_length ? piece->body_offset + piece->body_length : body_end;
        extension_end =
            piece->extension_length ? piece->extension_offset + piece->extension_length : extension_end;
    }
    return DUMPI_OK;
}

static dumpi_result parse_facts(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    dumpi_result result = DUMPI_OK;
    for (fact item; !result && fact_next(&bytes, &item);)
        result = facts_add(trace, &item, err);
    if (!result && bytes.overrun)
        return input_damaged(&trace->bin, offset, err, "a fact claims more bytes than there are");
    return result;
}

static dumpi_result parse_counts(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    for (int previous = -1; cursor_left(&bytes);) {
        uint16_t label = cursor_u16(&bytes);
        call_count count = {0};
        count.called = cursor_u64(&bytes);
        count.in_body = cursor_u64(&bytes);
        count.in_extension = cursor_u64(&bytes);
        if (bytes.overrun || label <= previous)
            return input_damaged(&trace->bin, offset, err,
                                 "the call counts are not whole entries by rising label");
        counts_add(trace, label, count);
        previous = label;
    }
    return DUMPI_OK;
}

/* The other sections repeat the prologue and the facts for sst-dumpi, so damage to them costs nothing here.
 */
static const struct known_section {
    const char *name;
    section_parser parse;
} known_sections[] = {
    {SECTION_CHUNKS, parse_chunks},       {SECTION_FACTS, parse_facts},
    {SECTION_COUNTS, parse_counts},       {SECTION_FOOTER, classic_parse_footer},
    {SECTION_SIZES, classic_parse_sizes},
};

dumpi_result finished_file_open(dumpi_trace *trace, dumpi_error *err) {
    trace->chunked = true;
    dumpi_result result = directory_read(&trace->bin, &trace->storage, &trace->directory, err);
    buffer bytes = {0};
    for (size_t i = 0; i < COUNT_OF(known_sections) && !result; i++) {
        const section *part = directory_find(&trace->directory, known_sections[i].name);
        if (!part) {
            result = input_damaged(&trace->bin, trace->directory.offset, err,
                                   "the directory lacks the section \"%s\"", known_sections[i].name);
            break;
        }
        result = directory_load(&trace->bin, part, &bytes, err);
        if (!result)
            result =
                known_sections[i].parse(trace, cursor_over(bytes.bytes, bytes.length), part->offset, err);
        result = input_forgive(&trace->bin, result);
    }
    buffer_free(&bytes);
    return result;
}

bool finished_file_reads(const char *section_name) {
    for (size_t i = 0; i < COUNT_OF(known_sections); i++)
        if (strcmp(known_sections[i].name, section_name) == 0)
            return true;
    return false;
}
