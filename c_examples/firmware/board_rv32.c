/* Start-up and the machine timer for QEMU's RV32 virt board. */
#include "board.h"

#define TIMER_COMPARE ((volatile uint64_t *)0x02004000)
#define TIMER_NOW ((volatile uint64_t *)0x0200bff8)
#define WITH_CSR(code) ".option push; .option arch, +zicsr; " code "; .option pop"
#define TIMER_CAUSE 0x80000007U

enum { TICKS_PER_MS = 10000, TIMER_ENABLE = 0x80, INTERRUPTS_ENABLE = 0x8 };

static void (*timer_handler)(void);

__attribute__((interrupt("machine"), aligned(4))) void board_trap(void) {
    uint32_t cause = 0;
    __asm__ volatile(WITH_CSR("csrr %0, mcause") : "=r"(cause));
    if (cause != TIMER_CAUSE) {
        board_print("fault\n");
        board_exit(1);
    }
    *TIMER_COMPARE += TICKS_PER_MS;
    timer_handler();
}

__attribute__((section(".start"), naked)) void board_reset(void) {
    __asm__(WITH_CSR("la sp, stack_top; la t0, board_trap; csrw mtvec, t0; j board_run_main"));
}

void board_start_timer(void (*handler)(void)) {
    timer_handler = handler;
    *TIMER_COMPARE = *TIMER_NOW + TICKS_PER_MS;
    __asm__ volatile(WITH_CSR("csrs mie, %0; csrs mstatus, %1")::"r"(TIMER_ENABLE),
                     "r"(INTERRUPTS_ENABLE)
                     : "memory");
}

void board_wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

void board_semihosting(uint32_t operation, uintptr_t argument) {
    register uint32_t a0 __asm__("a0") = operation;
    register uintptr_t a1 __asm__("a1") = argument;
    /* The debugger knows the call by these three uncompressed instructions on one page. */
    __asm__ volatile(".balign 16; .option push; .option norvc; slli x0, x0, 31; ebreak; srai x0, "
                     "x0, 7; .option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
}
