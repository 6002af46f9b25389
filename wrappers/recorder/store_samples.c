#include "recorder/store_samples.h"

#include "container/sample_log.h"
#include "recorder/store_private.h"
#include "recorder/total_table.h"
#include "support/perf_ring.h"

/* Beyond the first, new totals are for whole functions; beyond the second, for an unknown address. */
enum { MOST_EXACT_TOTALS = 1 << 16, MOST_TOTALS = 1 << 17 };

static struct {
    buffer addresses, log; /* what is not yet written of the two */
    int64_t last_ns;
    const sample_stream *last_stream;
    uint32_t last_count;
} kept;

/* ---- One by one ---- */

static void put(sample_item_kind kind, uint32_t number, int64_t value) {
    sample_log_put(&kept.log, &kept.last_ns, (sample_item){kind, number, value});
}

static void turn_to(const sample_stream *stream) {
    if (kept.last_stream != stream)
        put(SAMPLE_LANE, stream->lane, stream->is_worker ? 0 : (int64_t)stream->thread + 1);
    kept.last_stream = stream;
}

static void log_sample(sample_stream *stream, located_sample sample) {
    turn_to(stream);
    if (sample.count != kept.last_count)
        put(SAMPLE_WEIGHT, sample.count, (int64_t)sample.count * perf_period_ns());
    kept.last_count = sample.count;
    put(SAMPLE_TAKEN, sample_code_number(sample.in, sample.address, false, &kept.addresses), sample.at_ns);
    stream->is_open_in_log = !stream->is_worker;
}

/* ---- As totals ---- */

/* A .live file that is written again keeps the totals so far, which can no longer be changed. */
static recording *ledger_for(sample_stream *stream) {
    recording *ledger = thread_ledger();
    if (ledger->home != PEEK(store.home))
        store_renew_ledger();
    if (stream->home != ledger->home)
        buffer_clear(&stream->open_totals);
    stream->home = ledger->home;
    return ledger;
}

static total *total_of(recording *ledger, total_key key) {
    const total_table *table = &ledger->sums.table;
    if (table->count >= MOST_TOTALS && !total_table_find(table, key))
        key.path = 0;
    if (table->count >= MOST_TOTALS && !total_table_find(table, key))
        key.index = 0;
    return total_table_at(ledger, key);
}

static void add_to(total *sum, int64_t count) {
    sum->value.sums[SAMPLED_NS] += count * perf_period_ns();
    sum->value.sums[SAMPLED_COUNT] += count;
}

static void sum_sample(sample_stream *stream, located_sample sample) {
    recording *ledger = ledger_for(stream);
    bool is_coarse = ledger->sums.table.count >= MOST_EXACT_TOTALS;
    uint32_t number = sample_code_number(sample.in, sample.address, is_coarse, &kept.addresses);
    total *sum =
        total_of(ledger, (total_key){TOTAL_SAMPLED, stream->is_worker ? SAMPLED_WORKER : SAMPLED_OPEN,
                                     .index = (int32_t)number, .extra = (int32_t)stream->thread});
    if (!stream->is_worker && !sum->value.sums[SAMPLED_COUNT])
        buffer_append(&stream->open_totals, (void *)&sum, sizeof(total *));
    add_to(sum, sample.count);
}

static void close_totals(sample_stream *stream, uint16_t path) {
    recording *ledger = ledger_for(stream);
    total **open = (total **)(void *)stream->open_totals.bytes;
    for (size_t i = 0; i < stream->open_totals.length / sizeof(total *); i++) {
        total_key key = open[i]->key;
        key.variant = 0;
        key.path = path;
        total *closed = total_of(ledger, key);
        int64_t count = open[i]->value.sums[SAMPLED_COUNT];
        add_to(open[i], -count);
        add_to(closed, count);
    }
    buffer_clear(&stream->open_totals);
}

/* ---- Either ---- */

void store_samples_begin(void) {
    store_fact(&(fact){.type = FACT_SAMPLE_ADDRESSES});
}

void store_samples_add(sample_stream *stream, located_sample sample) {
    (store.mode && sample.at_ns > store.limit_ns ? sum_sample : log_sample)(stream, sample);
}

void store_samples_close(sample_stream *stream, uint16_t path) {
    if (stream->is_open_in_log) {
        turn_to(stream);
        put(SAMPLE_PATH, path, 0);
    }
    stream->is_open_in_log = false;
    if (stream->open_totals.length)
        close_totals(stream, path);
}

void store_samples_release(sample_stream *stream) {
    store_samples_close(stream, 0);
    buffer_free(&stream->open_totals);
    kept.last_stream = NULL;
}

static void write_log(fact_type type, buffer *log) {
    if (log->length)
        store_write_fact(&(fact){type, .data = log->bytes, .data_length = log->length});
    log->length = 0;
}

/* Each log goes on where it left off, so once a piece is lost, nothing more is written. */
void store_samples_flush(void) {
    if (!(kept.addresses.length || kept.log.length) || !store_lock())
        return;
    if (kept.addresses.failed || kept.log.failed) {
        store_write_fact(&(fact){FACT_PROPERTY, .name = PROPERTY_SAMPLING_LACKS,
                                 .value = "the rest of the run: memory has run out"});
        kept.addresses = kept.log = (buffer){.failed = true};
    } else if (PEEK(store.phase) == STORE_OPEN) {
        write_log(FACT_SAMPLE_ADDRESSES, &kept.addresses);
        write_log(FACT_SAMPLES, &kept.log);
        if (store_is_writable())
            store_check_limits();
    }
    store_unlock();
}
