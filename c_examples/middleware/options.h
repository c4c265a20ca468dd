/* The command line of the talker and the listener, and their few helpers. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <nros_safety.h>

#define MS INT64_C(1000000)
enum { DATA_ID = 1, LONGEST_PAYLOAD = 1 << 20, LONGEST_HEADER = 20 };

typedef enum { FRAME, ATTACHMENT, PROFILE_7 } format;

typedef struct {
    const char *channel;
    format format;
    uint64_t count;
    uint64_t period_us;
    uint64_t max_age_ms;
    uint64_t timeout_ms;
    uint16_t source_id;
    bool mixed_sizes;
    bool accept_unprotected;
    bool by_callback;
    bool quiet;
} options;

/* From here on, Ctrl-C makes `interrupted` true. */
options parse_options(int argc, char **argv);
bool interrupted(void);
void sleep_us(uint64_t microseconds);
void must(nros_safety_result result);
/* For a middleware's calls, which give a negative error. */
void must_succeed(int32_t code, const char *what);

#endif
