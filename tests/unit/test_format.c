/* Files put together byte by byte from docs/format.md, with no help from the writer. */
#include "base/checksum.h"
#include "support/transcript.h"
#include <stdio.h>

#define MAGIC "ffaadd44554d5049"
#define BIASES "00000000 00000064"
/* Thread 0, wall time from 1 s 2 ns to 1 s 3 ns. */
#define TIMES "0000 0001 00000002 0001 00000003"
#define SEND "0000 4b" TIMES "00000004 0009 00000001 00000007 0002"
#define SEND_TEXT "MPI_Send 101000000002..101000000003 count=4 datatype=9 dest=1 tag=7 comm=2\n"

enum { RECORDS_AT = 90 };

/* A file with one chunk. */
typedef struct recipe {
    const char *records, *entries;
    uint64_t calls;
    const char *eras; /* CPU and wall */
    const char *counts, *facts;
    const char *gap; /* before the directory */
    uint32_t sends;  /* in the footer */
    uint64_t claimed_records;
} recipe;

typedef struct assembly {
    buffer file, directory;
    uint32_t sections;
    size_t start; /* of the part being written */
} assembly;

/* Ends a part, and returns its offset. */
static size_t end_section(assembly *made, const char *name) {
    size_t offset = made->start, length = made->file.length - offset;
    buffer_str16(&made->directory, name);
    buffer_u64(&made->directory, offset);
    buffer_u64(&made->directory, length);
    buffer_u64(&made->directory, checksum_of(made->file.bytes + offset, length));
    made->sections++;
    made->start = made->file.length;
    return offset;
}

static size_t add_section(assembly *made, const char *name, const char *hex) {
    append_hex(&made->file, hex ? hex : "");
    return end_section(made, name);
}

static void add_chunk(assembly *made, const recipe *parts) {
    buffer *file = &made->file;
    append_hex(file, parts->records);
    size_t records = file->length - RECORDS_AT;
    made->start = file->length;
    size_t entries_at = add_section(made, "end", "0125") + 2;
    append_hex(file, parts->entries ? parts->entries : "");
    size_t entries = file->length - entries_at;
    made->start = file->length;
    uint64_t words[] = {RECORDS_AT,
                        parts->claimed_records ? parts->claimed_records : records,
                        entries_at,
                        entries,
                        0,
                        parts->calls,
                        101000000003,
                        101000000003};
    buffer_u32(file, 88);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        buffer_u64(file, words[i]);
    append_hex(file, parts->eras ? parts->eras : "0000 0000");
    buffer_u32(file, 0);
    buffer_u64(file, checksum_of(file->bytes + RECORDS_AT, records));
    buffer_u64(file, checksum_of(file->bytes + entries_at, entries));
    end_section(made, "chunks");
}

static void assemble(const recipe *parts) {
    assembly made = {0};
    buffer *file = &made.file, index = {0};
    append_hex(file, MAGIC "'dumpi++P' 00000001 00000032 00000000 00000000000000aa 00000002 00000004");
    append_hex(file, "000000006553f100" BIASES "01 'h' 00 01 'u' 00 00000000 00000000");
    buffer_u64(file, checksum_of(file->bytes, file->length));
    add_section(&made, "prologue", BIASES);
    assert_int_equal(file->length, RECORDS_AT);
    add_chunk(&made, parts);

    append_hex(&index, MAGIC);
    buffer_u64(&index, add_section(&made, "sizes", "00000002 00000000 00000008"));
    buffer_u64(&index, add_section(&made, "names", "00000000"));
    buffer_u64(&index, add_section(&made, "counters", "00000000"));
    buffer_u64(&index,
               add_section(&made, "header", "0d0000 000000006553f100 0001 'h' 0001 'u' 00000000 00000000"));
    buffer_u64(&index, RECORDS_AT - 8);
    append_hex(file, "00000000f007fee7");
    for (unsigned slot = 0; slot < 2 * 291; slot++)
        buffer_u32(file, slot == 0 || slot == 290 ? parts->sends : 0);
    buffer_u64(&index, end_section(&made, "footer"));
    buffer_u64(&index, 0);
    add_section(&made, "keyvals", "00000000");
    add_section(&made, "facts", parts->facts);
    add_section(&made, "counts", parts->counts);
    add_section(&made, "from a later release", "'anything'");
    append_hex(file, parts->gap ? parts->gap : "");

    size_t directory_at = file->length;
    buffer_str16(&made.directory, "index");
    buffer_u64(&made.directory, directory_at + 4 + made.directory.length + 24 + 24);
    buffer_u64(&made.directory, index.length);
    buffer_u64(&made.directory, checksum_of(index.bytes, index.length));
    buffer_u32(file, made.sections + 1);
    buffer_append(file, made.directory.bytes, made.directory.length);
    buffer_u64(file, directory_at);
    buffer_u64(file, checksum_of(file->bytes + directory_at, file->length - directory_at));
    append_hex(file, "'dumpi++D'");
    buffer_append(file, index.bytes, index.length);
    file_write("t.bin", file->bytes, file->length);
    buffer_free(file);
    buffer_free(&made.directory);
    buffer_free(&index);
}

#define SEND_COUNTS(number) "0000 00000000000000" number "00000000000000" number "0000000000000000"

static const recipe one_send = {.records = SEND, .calls = 1, .counts = SEND_COUNTS("01"), .sends = 1};

static void the_smallest_file(void **state) {
    (void)state;
    recipe parts = one_send;
    parts.facts = "0000000a 01 00 00 01 'k' 00 02 'v1' 00   00000007 63 00 00 00 00 00 00"
                  "0000000b 01 00 00 01 'k' 00 02 'v2' 00 ff";
    assemble(&parts);
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, SEND_TEXT);
    assert_sound("t.bin", 1);

    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    assert_true(info->state == DUMPI_TRACE_FINISHED && info->flags == 0 && info->format_version == 1);
    assert_true(info->run_id == 0xaa && info->rank == 2 && info->size == 4 && info->calls == 1);
    assert_int_equal(info->start_time, 1700000000);
    assert_string_equal(info->host, "h");
    assert_string_equal(info->user, "u");
    assert_int_equal(info->property_count, 1);
    assert_string_equal(dumpi_trace_property(trace, "k"), "v2");
    const int32_t *sizes;
    size_t count;
    assert_ok(dumpi_trace_type_sizes(trace, &sizes, &count, &failure));
    assert_true(count == 2 && sizes[1] == 8);
    dumpi_trace_close(trace);
}

static void every_kind_of_entry(void **state) {
    (void)state;
    /* The first record is 33 bytes long. */
    assemble(&(recipe){.records = SEND SEND,
                       .calls = 3,
                       .eras = "0000 0002",
                       .entries = "63 00000000 00000002 abcd"
                                  "01 00000021 00000019 0034 4b" TIMES "4b 02 01 04 00 02 ffff"
                                  "02 00000021 00000013 3c 0a 9901 17 8080808020 12 0e 04 8020 f0a204 ee"});
    assert_transcript("t.bin", DUMPI_VIEW_TRUE,
                      "MPI_Send 131173000000002..131173000000003 count=4 datatype=9 dest=1 tag=7 comm=2\n"
                      "MPI_Barrier 65637000000002..131173000000003 depth 2 extended unfinished comm=2\n"
                      "MPI_Send 131173000000002..131173000000003 thread 70000 error 5/-77 site 1000 "
                      "count=4294967296 datatype=9 dest=7 comm=2\n");
    assert_transcript(
        "t.bin", DUMPI_VIEW_STORED,
        SEND_TEXT
        "MPI_Barrier 65637000000002..131173000000003 depth 2 extended unfinished comm=2\n" SEND_TEXT);
}

/* A library at 0x1000. Its frames: 1 at 0x20 in a function from 0x10, and cut; 2 at 0x18, called by 1; 3 at
 * the first site again, called by 1, and interrupted. The paths end in 2, 3 and 1. */
#define MODULE "0000000e 05 01 8020 04 '/l.s' 00 02 'ab' 00"
#define PATHS                                                                                                \
    "0000000b 06 00 00 00 00 00 00  02 00 01 40"                                                             \
    "00000012 06 00 04 00 00 00 00  11  00 00 01 0f 00  01  0c 01  01  05"

static void paths_and_their_frames(void **state) {
    (void)state;
    assemble(&(recipe){.records = SEND SEND SEND SEND SEND,
                       .calls = 5,
                       .entries = "04 00000000 00000007 0002 01 800001 ff",
                       .facts = MODULE PATHS});
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    static const uint64_t paths[] = {2, 3, 1, 0, 0}, sites[] = {0x1020, 0x1020, 0x1018, 0, 0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const dumpi_call *call;
        assert_ok(dumpi_trace_next(trace, &call, &failure));
        assert_int_equal(call->path, paths[i]);
        assert_int_equal(call->site, sites[i]);
    }
    const dumpi_frame *outer = dumpi_trace_path(trace, 3), *again = dumpi_trace_path(trace, 2);
    assert_true(!outer->caller && outer->function == 0x1010 && outer->flags == DUMPI_FRAME_CUT);
    assert_true(again->caller == outer && again->number == 3 && again->depth == 2 &&
                again->function == 0x1010 && again->flags == DUMPI_FRAME_INTERRUPTED);
    assert_true(dumpi_trace_path(trace, 1)->caller == outer && !dumpi_trace_path(trace, 1)->function);
    assert_true(!dumpi_trace_path(trace, 0) && !dumpi_trace_path(trace, 4) && !dumpi_trace_frame(trace, 4));
    const dumpi_code_address *code = dumpi_trace_code_address(trace, 0x1018);
    assert_true(code->offset == 0x18 && strcmp(code->file, "/l.s") == 0 && strcmp(code->build_id, "ab") == 0);
    dumpi_trace_close(trace);
}

static void definitions_come_in_their_place(void **state) {
    (void)state;
    char entries[128];
    snprintf(entries, sizeof entries,
             "03 00000021 00000009 %02x 8402 01 30 02 'xy' 00   03 00000021 00000005 7f 02 00 00 00",
             DUMPI_KIND_DATATYPE);
    assemble(&(recipe){.records = SEND SEND, .calls = 2, .entries = entries});
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, SEND_TEXT "define datatype 130 \"xy\" 24\n" SEND_TEXT);
}

static void a_call_of_a_later_release_costs_only_itself(void **state) {
    (void)state;
    assemble(&(recipe){.records = SEND, .calls = 2, .entries = "01 00000000 00000004 03ff 00 00"});
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    const dumpi_call *call;
    assert_fails(dumpi_trace_next(trace, &call, &failure), DUMPI_EFORMAT,
                 "t.bin: offset 125: a call has the unknown label 1023");
    assert_ok(dumpi_trace_next(trace, &call, &failure));
    assert_int_equal(dumpi_trace_next(trace, &call, &failure), DUMPI_END);
    dumpi_trace_close(trace);
}

static void a_later_format_is_refused(void **state) {
    (void)state;
    assemble(&one_send);
    file_flip("t.bin", 19, 1);
    assert_fails(transcript_of("t.bin", DUMPI_VIEW_TRUE).ending, DUMPI_EFORMAT, "format version 3 is newer");
}

static void wrong_structures_under_right_checksums(void **state) {
    (void)state;
    static const struct {
        recipe parts;
        const char *message;
    } cases[] = {
        {{.records = "0080 00", .calls = 1}, "offset 90: chunk 0: a call has the unknown label 128"},
        {{.records = SEND "0000 4b", .calls = 2},
         "offset 123: chunk 0: a call claims more bytes than there are"},
        {{.records = "0020 00 00000001 03ffffff 00", .calls = 1}, "a call claims more bytes than there are"},
        {{.records = "0020 00 00000001 04000001 00", .calls = 1},
         "a vector claims more than 67,108,864 elements"},
        {{.records = "0081 00 01000001 00", .calls = 1}, "a text claims more than 16,777,216 bytes"},
        {{.records = "007d 80 01", .calls = 1}, "not as many as the file's counter labels"},
        {{.records = "007d 80 81", .calls = 1}, "more than 128 counters"},
        {{.records = "004e 00 0003 00000001 00000001 00000002 000000000000000000000000 0004", .calls = 1},
         "a range has not three numbers"},
        {{.records = SEND, .calls = 2}, "its calls are not as many as the chunk table says"},
        {{.records = SEND, .calls = 99}, "chunk 0 claims more calls than it has room for"},
        {{.records = SEND, .calls = 1, .claimed_records = 1 << 30}, "claims 1073741824 bytes of records"},
        {{.records = SEND, .entries = "02 00000022 00000001 00", .calls = 1},
         "offset 125: chunk 0: an entry's anchor is out of place"},
        {{.records = SEND, .entries = "63 00000005 00000000", .calls = 1}, "a call claims more bytes"},
        {{.records = SEND, .entries = "02 00000021 00000001 00", .calls = 1}, "an amendment has no record"},
        {{.records = SEND, .entries = "02 00000000 7fffffff 00", .calls = 1}, "an entry claims more bytes"},
        {{.records = SEND, .entries = "02 00000000 00000002 08 20", .calls = 1},
         "more arguments than its function"},
        {{.records = SEND, .entries = "02 00000000 00000005 40 00 808008", .calls = 1},
         "more than 65,535 eras"},
        {{.records = "", .entries = "01 00000000 00000009 0020 00 08 02 ffffff1f", .calls = 1},
         "a call claims more bytes"},
        {{.records = SEND, .entries = "03 00000000 00000003 01 02 7f", .calls = 1},
         "a definition claims more bytes"},
        {{.records = SEND, .calls = 1, .facts = "000000ff 01"}, "a fact claims more bytes"},
        {{.records = SEND, .calls = 1, .facts = "00000012 01 00 00 0a 'clock.init' 00 01 '5' 00"},
         "the property clock.init is not three times"},
        {{.records = SEND, .calls = 1, .facts = PATHS}, "a site has an unknown module"},
        {{.records = SEND, .calls = 1, .facts = MODULE MODULE}, "a module's number is out of order"},
        {{.records = SEND, .calls = 1, .facts = "00000008 06 00 00 00 00 00 00  01"},
         "a path has an unknown frame"},
        {{.records = SEND, .calls = 1, .facts = "0000000c 06 00 00 00 00 00 00  08 00 00 02 00"},
         "a frame has an unknown caller"},
        {{.records = SEND, .entries = "04 00000000 00000004 0001 80 00", .calls = 1, .facts = MODULE PATHS},
         "an entry of paths is malformed"},
        {{.records = SEND SEND, .entries = "04 00000021 00000002 0001", .calls = 2, .facts = MODULE PATHS},
         "an entry of paths is malformed or out of place"},
        {{.records = SEND, .calls = 1, .counts = "0000 01"}, "the call counts are not whole entries"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assemble(&cases[i].parts);
        transcript lines = transcript_of("t.bin", DUMPI_VIEW_TRUE);
        assert_fails(lines.ending, DUMPI_EDAMAGED, cases[i].message);
        assert_fails(dumpi_trace_verify("t.bin", NULL, NULL, NULL, &failure), DUMPI_EDAMAGED,
                     cases[i].message);
        buffer_free(&lines.text);
    }
}

static void verify_finds_what_reading_does_not(void **state) {
    (void)state;
    recipe parts = one_send;
    parts.gap = "000000";
    assemble(&parts);
    assert_findings("t.bin", "2636: 3 bytes belong to no part of the file\n");

    parts = one_send;
    parts.sends = 2;
    assemble(&parts);
    assert_findings("t.bin", "262: the footer disagrees with the call counts\n");

    parts.counts = SEND_COUNTS("02");
    assemble(&parts);
    assert_findings(
        "t.bin", "2602: the call counts say that 2 of 2 calls of MPI_Send are recorded, but there are 1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_smallest_file),
        SCRATCH_TEST(every_kind_of_entry),
        SCRATCH_TEST(definitions_come_in_their_place),
        SCRATCH_TEST(a_call_of_a_later_release_costs_only_itself),
        SCRATCH_TEST(a_later_format_is_refused),
        SCRATCH_TEST(paths_and_their_frames),
        SCRATCH_TEST(wrong_structures_under_right_checksums),
        SCRATCH_TEST(verify_finds_what_reading_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
