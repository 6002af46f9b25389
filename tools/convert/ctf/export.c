/* The export to CTF 1.8: an event for each entry, at its start. Time must not go back within a stream, so
 * each thread has one for each depth of nesting. */
#include "base/bytes.h"
#include "convert/ctf/metadata.h"
#include "lib/progress.h"
#include "lib/threads.h"
#include <stdio.h>
#include <stdlib.h>

#define PACKET_MAGIC UINT32_C(0xc1fc1fc1)

enum {
    PACKET_HEAD = 88,
    PACKET_BYTES = 64 * 1024, /* a packet ends with the event that takes it past this */
    EXTENDED_ID = 0xffff,
    USUAL_FILE_LIMIT = 1000
};

typedef struct ctf_stream {
    output packet; /* starts with room for the head */
    uint32_t thread, depth;
    uint64_t instance, packets, discarded;
    int64_t begin_ns, last_ns;
} ctf_stream;

typedef struct ctf_export {
    const destination *out;
    ctf_metadata about;
    uint64_t stream_count;
} ctf_export;

typedef struct ctf_rank {
    ctf_export *whole;
    ctf_classes classes;
    uint32_t rank, number;
    table streams;
    ctf_stream *recent;
    size_t stream_count;
    dumpi_error *error;
} ctf_rank;

static bool is_empty(const ctf_stream *stream) {
    return output_length(&stream->packet) == PACKET_HEAD;
}

static void write_packet(ctf_rank *to, ctf_stream *stream) {
    uint64_t bits = 8 * (uint64_t)output_length(&stream->packet);
    uint8_t *at = put_u32((uint8_t *)stream->packet.start, PACKET_MAGIC);
    at = put_u64(put_u32(put_bytes(at, to->whole->about.uuid, sizeof to->whole->about.uuid), 0),
                 stream->instance);
    at = put_u64(put_u64(at, (uint64_t)stream->begin_ns), (uint64_t)stream->last_ns);
    at = put_u64(put_u64(put_u64(put_u64(at, bits), bits), stream->packets++), stream->discarded);
    put_u32(put_u32(at, to->rank), stream->thread);

    char name[64];
    int length = snprintf(name, sizeof name, "rank-%04u-thread-%u", to->rank, stream->thread);
    if (stream->depth)
        snprintf(name + length, sizeof name - (size_t)length, "-depth-%u", stream->depth);
    destination_append(to->whole->out, name, &stream->packet, to->error);
    stream->packet.at = stream->packet.start + PACKET_HEAD;
    stream->begin_ns = stream->last_ns;
}

static ctf_stream *stream_of(ctf_rank *to, const export_entry *item) {
    if (to->recent && to->recent->thread == item->thread && to->recent->depth == item->depth)
        return to->recent;
    ctf_stream *stream = table_at(&to->streams, TABLE_KEY(item->thread, item->depth));
    if (!stream->packet.start) {
        *stream = (ctf_stream){.packet = output_in_memory(),
                               .thread = item->thread,
                               .depth = item->depth,
                               .instance = (uint64_t)(to->streams.count - 1) << 32 | item->rank};
        output_take(&stream->packet, PACKET_HEAD);
    }
    return to->recent = stream;
}

static void put_status(output *packet, const dumpi_call_status *status) {
    uint8_t *at = put_u64(output_take(packet, 36), (uint64_t)status->source);
    at = put_u64(put_u64(put_u64(at, (uint64_t)status->tag), (uint64_t)status->bytes),
                 (uint64_t)status->error);
    put_u32(at, (uint32_t)status->cancelled);
}

static void put_string(output *packet, const dumpi_value *text) {
    output_bytes(packet, text->text, strlen(text->text) + 1);
}

/* The lengths and then all texts, since babeltrace2 2.0 cannot read a sequence inside another. */
static void put_text_lists(output *packet, const dumpi_value *lists) {
    uint32_t total = 0;
    put_u32(output_take(packet, 4), (uint32_t)lists->number);
    for (int64_t i = 0; i < lists->number; i++) {
        put_u32(output_take(packet, 4), (uint32_t)lists->items[i].number);
        total += (uint32_t)lists->items[i].number;
    }
    put_u32(output_take(packet, 4), total);
    for (int64_t i = 0; i < lists->number; i++)
        for (int64_t j = 0; j < lists->items[i].number; j++)
            put_string(packet, &lists->items[i].items[j]);
}

static void put_value(output *packet, dumpi_shape shape, const dumpi_value *value) {
    if (shape == DUMPI_SHAPE_SCALAR) {
        put_u64(output_take(packet, 8), (uint64_t)value->number);
    } else if (shape == DUMPI_SHAPE_TEXT) {
        put_string(packet, value);
    } else if (shape == DUMPI_SHAPE_TEXT_LISTS) {
        put_text_lists(packet, value);
    } else if (shape == DUMPI_SHAPE_STATUS) {
        put_status(packet, value->statuses);
    } else {
        put_u32(output_take(packet, 4), (uint32_t)value->number);
        for (int64_t i = 0; i < value->number; i++) {
            if (shape == DUMPI_SHAPE_STATUSES)
                put_status(packet, &value->statuses[i]);
            else if (shape == DUMPI_SHAPE_TEXTS)
                put_string(packet, &value->items[i]);
            else
                put_u64(output_take(packet, 8), (uint64_t)value->numbers[i]);
        }
    }
}

static void put_fields(output *packet, const dumpi_param *params, const dumpi_value *values,
                       uint32_t present) {
    for (; present; present &= present - 1)
        put_value(packet, params[__builtin_ctz(present)].shape, &values[__builtin_ctz(present)]);
}

static void put_header(ctf_stream *stream, uint32_t id, int64_t ns) {
    if (is_empty(stream))
        stream->begin_ns = stream->last_ns = ns;
    if (id < EXTENDED_ID && ns - stream->last_ns <= UINT32_MAX)
        put_u32(put_u16(output_take(&stream->packet, 6), (uint16_t)id), (uint32_t)ns);
    else
        put_u64(put_u32(put_u16(output_take(&stream->packet, 14), EXTENDED_ID), id), (uint64_t)ns);
    stream->last_ns = ns;
}

static void put_entry(void *self, export_entry *item) {
    ctf_rank *to = self;
    ctf_stream *stream = stream_of(to, item);
    output *packet = &stream->packet;
    to->rank = item->rank;
    entry_place(item, stream->last_ns);
    ctf_class *class = ctf_classes_find(&to->classes, item);
    if (UNLIKELY(class->id == CTF_NO_ID))
        class->id = ctf_metadata_id(&to->whole->about, class);
    put_header(stream, class->id, item->start_ns);
    put_u32(output_take(packet, 4), to->number++);
    if (entry_is_call(item)) {
        put_u64(output_take(packet, 8), (uint64_t)(item->end_ns - item->start_ns));
        const dumpi_value *counters = &item->details[DETAIL_COUNTERS];
        for (int64_t i = 0; item->details_present >> DETAIL_COUNTERS & 1 && i < counters->number; i++)
            put_u64(output_take(packet, 8), (uint64_t)counters->numbers[i]);
        put_fields(packet, entry_details, item->details, item->details_present & ~(1U << DETAIL_COUNTERS));
    }
    put_fields(packet, item->signature->params, item->args, item->present);
    if (output_length(packet) >= PACKET_BYTES)
        write_packet(to, stream);
}

/* A reader learns of a loss from the difference between two packets. */
static void lose(void *self, uint64_t calls) {
    ctf_rank *to = self;
    write_packet(to, to->recent);
    to->recent->discarded += calls;
    write_packet(to, to->recent);
}

static void begin_rank(void *self, void *whole, loop_piece *piece) {
    ctf_rank *to = self;
    to->whole = whole;
    to->error = &piece->error;
    to->streams = TABLE_OF(ctf_stream);
    ctf_classes_begin(&to->classes);
}

static void end_rank(void *self) {
    ctf_rank *to = self;
    size_t position = 0;
    for (ctf_stream *stream; (stream = table_next(&to->streams, &position));) {
        if (!is_empty(stream))
            write_packet(to, stream);
        output_free(&stream->packet);
    }
    to->stream_count = to->streams.count;
    table_free(&to->streams);
}

static void gather_rank(void *self, void *whole) {
    const ctf_rank *own = self;
    ctf_export *to = whole;
    ctf_metadata_add(&to->about, &own->classes);
    to->stream_count += own->stream_count;
}

static void release_rank(void *self) {
    ctf_classes_free(&((ctf_rank *)self)->classes);
}

/* ---- In a team ---- */

static void serialise_whole(serialiser *data, void *whole, conversion *job) {
    ctf_export *to = whole;
    to->out = job->out;
    if (data->is_read)
        pthread_mutex_init(&to->about.lock, NULL);
    SERIALISE(data, to->about.uuid);
    ctf_classes_serialise(data, &to->about.classes);
}

static void release_whole(void *whole) {
    ctf_classes_free(&((ctf_export *)whole)->about.classes);
}

static void serialise_rank(serialiser *data, void *self) {
    ctf_rank *own = self;
    SERIALISE(data, own->stream_count);
    ctf_classes_serialise(data, &own->classes);
}

static const sink_sharing sharing = {sizeof(ctf_export), serialise_whole, release_whole, serialise_rank};

/* ---- Numbering the classes ---- */

/* Whether an entry has its true times as details depends on its stream, so this follows those. */
static void try_entry(void *self, export_entry *item) {
    ctf_rank *to = self;
    ctf_stream *stream = stream_of(to, item);
    entry_place(item, stream->last_ns);
    stream->last_ns = item->start_ns;
    ctf_classes_find(&to->classes, item);
}

static void ignore_loss(void *self, uint64_t calls) {
    (void)self, (void)calls;
}

/* Gives the classes the ids that they get when one rank is written after the other. */
static void number_classes(conversion *job, ctf_export *to) {
    static const entry_sink sink = {sizeof(ctf_rank), begin_rank,   try_entry,        ignore_loss, end_rank,
                                    gather_rank,      release_rank, .is_quiet = true, &sharing};
    const double share = 0.3;
    progress_phase(0, share);
    entries_walk(job, &sink, to, NULL);
    progress_phase(share, 1);
    to->stream_count = 0;
}

static bool write_ctf(conversion *job) {
    static const entry_sink sink = {sizeof(ctf_rank), begin_rank,  put_entry,    lose,
                                    end_rank,         gather_rank, release_rank, .sharing = &sharing};
    ctf_export to = {.out = job->out};
    ctf_metadata_begin(&to.about, job);
    if ((threads_count() > 1 || team_size() > 1) && job->in->rank_count > 1)
        number_classes(job, &to);
    output metadata;
    bool written = entries_walk(job, &sink, &to, NULL) &&
                   destination_create(job->out, "metadata", &metadata, &job->out->error);
    if (written) {
        ctf_metadata_print(&to.about, &metadata);
        written = destination_close(&metadata, &job->out->error);
    }
    if (to.stream_count > USUAL_FILE_LIMIT)
        job->advice = memory_printf("babeltrace2 opens all streams at once: first run 'ulimit -n %llu'",
                                    (unsigned long long)to.stream_count + 64);
    ctf_classes_free(&to.about.classes);
    return written;
}

const converter ctf_converter = {
    .name = "ctf",
    .summary = "a CTF 1.8 directory with every argument, for babeltrace2 and Trace Compass",
    .use = "read it with babeltrace2 or Trace Compass",
    .shape = {.is_directory = true,
              .patterns =
                  (const char *const[]){"metadata", "rank-+([0-9])-thread-+([0-9])?(-depth-+([0-9]))", NULL}},
    .write = write_ctf,
};
