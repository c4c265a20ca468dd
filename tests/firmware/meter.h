/* Counts instructions and stack on QEMU's mps2-an386, under `-icount shift=10`. */
#ifndef METER_H
#define METER_H

#include <stdint.h>

void start_meter(void);
/* All that `call` does, the set-up of its own calls' arguments included. */
uint32_t instructions(void (*call)(void));

/* Notes how much stack a call takes. */
void note_stack(void (*call)(void));
uint32_t take_deepest_stack(void);

/* Adds a number to a line of JSON. A suffix other than 0 is appended to its name. */
void print_field(const char *name, uint32_t suffix, uint32_t value);

#endif
