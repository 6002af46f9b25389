/* Frames of many kinds. Each calls `next`, and does not return before that has. */
#ifndef DUMPI_TESTS_FRAMES_H
#define DUMPI_TESTS_FRAMES_H

typedef void continuation(void);
typedef void frame_maker(continuation *next, unsigned size);

/* In odd_frames.c. */
frame_maker from_rbx, from_r12, without_tables, with_wrong_tables;

/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("")

#endif
