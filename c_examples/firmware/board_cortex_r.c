/* Start-up and a timer for a Cortex-R core on QEMU's versatilepb board. */
#include "board.h"

#define TIMER ((volatile uint32_t *)0x101e2000)
#define INTERRUPTS_ENABLE ((volatile uint32_t *)0x10140010)

enum { LOAD, VALUE, CONTROL, CLEAR };
enum { TICKS_PER_MS = 1000, TIMER_INTERRUPT = 1 << 4 };

static void (*timer_handler)(void);

__attribute__((used)) static void fault(void) {
    board_print("fault\n");
    board_exit(1);
}

__attribute__((used)) static void tick(void) {
    TIMER[CLEAR] = 1;
    timer_handler();
}

__attribute__((used)) static void set_up(void) {
#ifndef __ARM_FEATURE_UNALIGNED
    /* Trap unaligned accesses. */
    __asm__ volatile("mrc p15, 0, r0, c1, c0, 0; orr r0, #2; mcr p15, 0, r0, c1, c0, 0" ::: "r0");
#endif
#ifdef __ARM_FP
    __asm__ volatile("mcr p15, 0, %0, c1, c0, 2; isb; vmsr fpexc, %1" ::"r"(0xfU << 20),
                     "r"(1U << 30));
#endif
    board_run_main();
}

#ifdef __ARM_FP
#define KEEPING_FLOAT_REGISTERS(code) "vpush {d0-d7};" code "vpop {d0-d7};"
#else
#define KEEPING_FLOAT_REGISTERS(code) code
#endif

/* The vectors. An interrupt's stack lies above the RAM that board.ld hands out. */
__attribute__((section(".start"), naked, target("arm"))) void board_reset(void) {
    __asm__("b 1f; b 2f; b 2f; b 2f; b 2f; b 2f;"
            "sub lr, #4; push {r0-r3, r12, lr};");
    __asm__(KEEPING_FLOAT_REGISTERS("bl tick;"));
    __asm__("ldm sp!, {r0-r3, r12, pc}^;"
            "1: cps #0x12; ldr sp, =stack_top + 4096; cps #0x13; ldr sp, =stack_top; bl set_up;"
            "2: cps #0x13; bl fault; .ltorg");
}

void board_start_timer(void (*handler)(void)) {
    timer_handler = handler;
    TIMER[LOAD] = TICKS_PER_MS;
    TIMER[CONTROL] = 0xe2; /* on, periodic, with its interrupt, 32 bits */
    *INTERRUPTS_ENABLE = TIMER_INTERRUPT;
    __asm__ volatile("cpsie i" ::: "memory");
}

void board_wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

__attribute__((target("arm"))) void board_semihosting(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("svc 0x123456" : "+r"(r0) : "r"(r1) : "memory", "lr");
}
