#include "check.h"

#ifdef NROS_SAFETY_HOSTED
#include <stdio.h>
static void board_print(const char *text) { fputs(text, stdout); }
static void board_print_number(uint32_t number) { printf("%u", (unsigned)number); }
#else
#include "board.h"
#endif

static uint32_t held = 0;
static uint32_t broken = 0;

void check(bool holds, const char *what) {
    if (holds) {
        held++;
        return;
    }
    broken++;
    board_print(what);
    board_print("\n");
}

int check_summary(void) {
    board_print_number(held);
    board_print(" checks held, ");
    board_print_number(broken);
    board_print(" did not\n");
    return held > 0 && broken == 0 ? 0 : 1;
}

static int digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }

size_t from_hex(const char *hex, uint8_t *bytes) {
    size_t len = 0;
    for (; *hex != '\0'; hex += 2) {
        bytes[len++] = (uint8_t)(digit(hex[0]) << 4 | digit(hex[1]));
    }
    return len;
}
