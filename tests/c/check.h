/* The C tests' few tools. They run on firmware too, so they need no heap and no stdio. */
#ifndef CHECK_H
#define CHECK_H

#include <nros_safety.h>
#include <string.h>

#define TEXT(value) #value
#define WHERE(line) __FILE__ ":" TEXT(line) ": "
#define CHECK(condition) check((condition), WHERE(__LINE__) #condition)
#define GIVES(call, result) check((call) == NROS_SAFETY_##result, WHERE(__LINE__) #result)
#define OK(call) GIVES(call, OK)
#define COUNT(array) (sizeof(array) / sizeof *(array))

#ifdef __cplusplus
extern "C" {
#endif

void check(bool holds, const char *what);
/* Prints the closing line, and gives the exit status. */
int check_summary(void);
/* Gives how many bytes `hex` spells. */
size_t from_hex(const char *hex, uint8_t *bytes);

void test_user_data(void);
void test_queue(void);
void test_frame(void);
void test_attachment(void);
void test_autosar(void);
void test_misuse(void);
void test_supervision(void);
void test_channel(void);
void test_runtime(void);
void test_threads(void);
void test_waiting(void);
void test_reentry(void);
void test_ending(void);
void test_monitors(void);
void test_memory(void);

#ifdef __cplusplus
}
#endif

#endif
