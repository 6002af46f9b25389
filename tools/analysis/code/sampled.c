#include "analysis/code/sampled.h"
bool trace_is_sampled(const dumpi_trace *trace) {
    (void)trace;
    return false;
}
void sampled_free(run_code *all) {
    (void)all;
}
#define S(f)                                                                                                 \
    sampled_share f(run_code *all, uint32_t rank, const stretch *one) {                                      \
        (void)all;                                                                                           \
        (void)rank;                                                                                          \
        (void)one;                                                                                           \
        return (sampled_share){0};                                                                           \
    }
S(sampled_most) S(sampled_extra) S(sampled_in_longest) sampled_share sampled_top(run_code *all) {
    (void)all;
    return (sampled_share){0};
}
void sampled_print(output *out, sampled_share found, int64_t ns) {
    (void)out;
    (void)found;
    (void)ns;
}
