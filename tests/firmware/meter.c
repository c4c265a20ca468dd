/* An instruction takes 1024 ns, which is 25.6 ticks of SysTick. */
#include "meter.h"
#include "board.h"
#include <stddef.h>

#define SYSTICK ((volatile uint32_t *)0xe000e010)
#define PAINT 0x5afe5afeU
enum { CONTROL, RELOAD, CURRENT, TICK_MASK = 0xffffff, PAINTED_WORDS = 256 };

static uint32_t deepest;

void start_meter(void) {
    SYSTICK[RELOAD] = TICK_MASK;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = 5; /* on, from the processor's clock */
}

__attribute__((noinline)) static uint32_t with_overhead(void (*volatile call)(void)) {
    const uint32_t start = SYSTICK[CURRENT];
    call();
    return (((start - SYSTICK[CURRENT]) & TICK_MASK) * 10 + 128) / 256;
}

static void nothing(void) {}

uint32_t instructions(void (*call)(void)) { return with_overhead(call) - with_overhead(nothing); }

void note_stack(void (*call)(void)) {
    volatile uint32_t *top = NULL;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int depth = 1; depth <= PAINTED_WORDS; depth++) {
        top[-depth] = PAINT;
    }
    call();
    int depth = PAINTED_WORDS;
    while (depth > 0 && top[-depth] == PAINT) {
        depth--;
    }
    deepest = (uint32_t)depth * 4 > deepest ? (uint32_t)depth * 4 : deepest;
}

uint32_t take_deepest_stack(void) {
    const uint32_t taken = deepest;
    deepest = 0;
    return taken;
}

void print_field(const char *name, uint32_t suffix, uint32_t value) {
    board_print(", \"");
    board_print(name);
    if (suffix != 0) {
        board_print_number(suffix);
    }
    board_print("\": ");
    board_print_number(value);
}
