#include "codec/fold.h"

#include "codec/limits.h"

/* So that no sum of a file's numbers overflows. */
#define MOST_CALLS UINT64_C(0xffffffff)
#define LONGEST_NS (INT64_C(1) << 40)

/* CPU time nearly always equals the wall time. */
static uint8_t *put_times(uint8_t *at, int64_t wall_ns, int64_t cpu_ns) {
    return put_signed(put_varint(at, (uint64_t)wall_ns), cpu_ns - wall_ns);
}

uint8_t *fold_encode(uint8_t *at, const dumpi_fold *fold, uint32_t anchor) {
    uint8_t *end = put_times(at + ENTRY_HEAD_SIZE, fold->span_ns, fold->cpu_span_ns);
    end = put_times(put_varint(end, fold->long_gaps), fold->long_gap_ns, fold->long_gap_cpu_ns);
    end = put_varint(end, fold->part_count);
    for (const dumpi_fold_part *part = fold->parts; part < fold->parts + fold->part_count; part++) {
        end = put_varint(put_varint(put_varint(end, part->signature->label), part->path), part->count);
        end = put_varint(put_times(end, part->time_ns, part->cpu_ns), (uint64_t)part->longest_ns);
    }
    return entry_close(at, end, ENTRY_FOLD, anchor);
}

static bool are_times(int64_t wall_ns, int64_t cpu_ns) {
    return wall_ns >= 0 && wall_ns <= LONGEST_NS && cpu_ns >= 0 && cpu_ns - wall_ns <= LONGEST_NS;
}

bool fold_is_sound(const dumpi_fold *fold) {
    if (!fold->part_count || fold->part_count > DUMPI_MAX_FOLD_PARTS)
        return false;
    uint64_t polls = 0;
    for (const dumpi_fold_part *part = fold->parts; part < fold->parts + fold->part_count; part++) {
        if (!fold_admits(part->signature) || part->path > LIMIT_PATHS || !part->count ||
            part->count > MOST_CALLS || !are_times(part->time_ns, part->cpu_ns) ||
            !are_times(part->longest_ns, 0))
            return false;
        polls += part->signature->poll_param >= 0 ? part->count : 0;
    }
    return are_times(fold->span_ns, fold->cpu_span_ns) &&
           are_times(fold->long_gap_ns, fold->long_gap_cpu_ns) && fold->long_gaps <= polls + 1;
}

static uint64_t take_up_to(cursor *in, uint64_t most) {
    uint64_t number = cursor_varint(in);
    in->overrun |= number > most;
    return number > most ? 0 : number;
}

static void take_times(cursor *in, int64_t *wall_ns, int64_t *cpu_ns) {
    *wall_ns = (int64_t)take_up_to(in, LONGEST_NS);
    int64_t excess_ns = cursor_signed(in);
    in->overrun |= excess_ns < -*wall_ns || excess_ns > LONGEST_NS;
    *cpu_ns = in->overrun ? 0 : *wall_ns + excess_ns;
}

bool fold_decode(cursor payload, decoded_fold *out) {
    dumpi_fold *fold = &out->shown;
    *fold = (dumpi_fold){.parts = out->parts};
    take_times(&payload, &fold->span_ns, &fold->cpu_span_ns);
    fold->long_gaps = cursor_varint(&payload);
    take_times(&payload, &fold->long_gap_ns, &fold->long_gap_cpu_ns);
    for (uint64_t left = take_up_to(&payload, DUMPI_MAX_FOLD_PARTS); left; left--) {
        dumpi_fold_part part = {
            .signature = dumpi_signature_of((unsigned)take_up_to(&payload, DUMPI_LABEL_LARGE - 1))};
        part.path = (uint32_t)take_up_to(&payload, LIMIT_PATHS);
        part.count = cursor_varint(&payload);
        take_times(&payload, &part.time_ns, &part.cpu_ns);
        part.longest_ns = (int64_t)take_up_to(&payload, LONGEST_NS);
        if (!part.signature)
            return false;
        fold_add_part(fold, out->parts, part);
    }
    return !payload.overrun && fold_is_sound(fold);
}
