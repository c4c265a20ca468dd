/* Uses this library, another Rust library, and the C library's own sqrt and memcpy. */
#include <errno.h>
#include <math.h>
#include <nros_safety.h>
#include <string.h>

size_t other_rust_digits(uint32_t number);

int main(int argc, char **argv) {
    nros_safety_user_data user_data;
    char first = 0;
    memcpy(&first, argv[0], (size_t)argc);
#ifdef WITH_OTHER_RUST
    if (other_rust_digits(1234) != 4) {
        return 1;
    }
#endif
    /* Rust's sqrt does not set errno. */
    errno = 0;
    const int is_libm = isnan(sqrt(-argc)) && errno == EDOM;
    return is_libm && nros_safety_user_data_set(&user_data, NULL, 0) == NROS_SAFETY_OK ? 0 : 2;
}
