/* What all processors do alike. */
#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, EXIT_SUCCEEDED = 0x20026, EXIT_FAILED = 0x20023 };

/* From board.ld. */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

void board_run_main(void) {
    const uint32_t *from = data_image;
    for (uint32_t *word = data_start; word != data_end; word++) {
        *word = *from++;
    }
    for (uint32_t *word = bss_start; word != bss_end; word++) {
        *word = 0;
    }
    board_exit(main());
}

void board_print(const char *text) { board_semihosting(WRITE_TEXT, (uintptr_t)text); }

void board_print_number(uint32_t number) {
    char digits[11] = {0};
    char *first = &digits[10];
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    board_print(first);
}

void board_exit(int status) { board_semihosting(EXIT, status == 0 ? EXIT_SUCCEEDED : EXIT_FAILED); }
