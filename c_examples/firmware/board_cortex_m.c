/* Start-up and SysTick for QEMU's microbit (Cortex-M0) and mps2-an386 (Cortex-M4). */
#include "board.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)
#define COPROCESSOR_ACCESS ((volatile uint32_t *)0xe000ed88)
#define CONFIGURATION ((volatile uint32_t *)0xe000ed14)
#if __ARM_ARCH == 6
#define CYCLES_PER_MS 16000
#else
#define CYCLES_PER_MS 25000
#endif

enum { CONTROL, RELOAD, CURRENT };

extern uint32_t stack_top[];
static void (*timer_handler)(void);

void board_reset(void) {
#if __ARM_ARCH > 6 && !defined(__ARM_FEATURE_UNALIGNED)
    *CONFIGURATION |= 1U << 3; /* trap unaligned accesses */
#endif
#ifdef __ARM_FP
    *COPROCESSOR_ACCESS |= 0xfU << 20;
    __asm__ volatile("dsb; isb");
#endif
    board_run_main();
}

static void fault(void) {
    board_print("fault\n");
    board_exit(1);
}

static void systick(void) { timer_handler(); }

__attribute__((section(".start"), used)) static const struct {
    const uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {stack_top, {board_reset, fault, fault, [14] = systick}};

void board_start_timer(void (*handler)(void)) {
    timer_handler = handler;
    __asm__ volatile("" ::: "memory");
    SYSTICK[RELOAD] = CYCLES_PER_MS - 1;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = 7; /* on, with its interrupt, from the processor's clock */
}

void board_wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

void board_semihosting(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
