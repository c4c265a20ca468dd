/* What the example needs from a board. Those here are QEMU's, and print by semihosting. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

void board_print(const char *text);
void board_print_number(uint32_t number);
void board_exit(int status);

/* Calls `handler` from an interrupt, every millisecond. */
void board_start_timer(void (*handler)(void));
void board_wait_for_interrupt(void);

/* Between the two halves of a board. */
void board_run_main(void);
void board_semihosting(uint32_t operation, uintptr_t argument);

#endif
