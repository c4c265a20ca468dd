/* Firmware that has no C library but these four functions. It is linked with -nostdlib. */
#include <nros_safety.h>

void *memmove(void *to, const void *from, size_t len) {
    volatile uint8_t *out = to;
    const uint8_t *in = from;
    for (size_t step = 0; step < len; step++) {
        const size_t index = (uintptr_t)to < (uintptr_t)from ? step : len - 1 - step;
        out[index] = in[index];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t len) { return memmove(to, from, len); }

void *memset(void *to, int byte, size_t len) {
    for (size_t index = 0; index < len; index++) {
        ((volatile uint8_t *)to)[index] = (uint8_t)byte;
    }
    return to;
}

int memcmp(const void *left, const void *right, size_t len) {
    int difference = 0;
    for (size_t index = 0; index < len && difference == 0; index++) {
        difference = ((const uint8_t *)left)[index] - ((const uint8_t *)right)[index];
    }
    return difference;
}
