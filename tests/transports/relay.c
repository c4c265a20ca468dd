/* Usage: relay FROM TO COUNT. Passes COUNT messages on, mistreats five in every fifty, and prints
 * what it did. */
#include "link.h"
#include "options.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CORRUPT = 5, DROP = 15, REPEAT = 25, REORDER = 35, DELAY = 45, CYCLE = 50 };
enum { MOST_DELAYED = 100, DELAY_US = 3200000 };

typedef struct {
    uint8_t data[64];
    uint8_t attachment[NROS_SAFETY_ATTACHMENT_LEN];
    size_t len, attachment_len;
} copy;

static nros_safety_transport from;
static nros_safety_transport to;

static copy take(void) {
    nros_safety_message message = {0};
    int32_t outcome = 0;
    while ((outcome = from.read(from.context, &message)) == 0) {
        sleep_us(200);
    }
    must_succeed(outcome, "read");
    copy taken = {.len = message.len, .attachment_len = message.attachment_len};
    must(message.len <= sizeof taken.data ? NROS_SAFETY_OK : NROS_SAFETY_MESSAGE_TOO_LARGE);
    memcpy(taken.data, message.data, message.len);
    if (message.attachment_len != 0) {
        memcpy(taken.attachment, message.attachment, message.attachment_len);
    }
    return taken;
}

static void pass_on(copy taken) {
    const nros_safety_message message = {taken.data, taken.len, taken.attachment,
                                         taken.attachment_len};
    must_succeed(to.write(to.context, &message), "write");
}

int main(int argc, char **argv) {
    static copy delayed[MOST_DELAYED];
    unsigned did[CYCLE] = {0};
    const long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    must(count > 0 && count <= (long)CYCLE * MOST_DELAYED ? NROS_SAFETY_OK
                                                          : NROS_SAFETY_BAD_ARGUMENT);
    link_keep_bursts();
    to = link_open_writer(argv[2]);
    from = link_open_reader(argv[1]);
    puts("listening");
    fflush(stdout);

    for (long index = 0; index < count; index++) {
        copy taken = take();
        const long treatment = index % CYCLE;
        if (treatment == CORRUPT) {
            taken.data[taken.len - 1] ^= 0x10;
        } else if (treatment == REPEAT) {
            pass_on(taken);
        } else if (treatment == REORDER) {
            pass_on(take());
            index++;
        } else if (treatment == DELAY) {
            delayed[did[DELAY]] = taken;
        }
        if (treatment != DROP && treatment != DELAY) {
            pass_on(taken);
        }
        did[treatment]++;
    }
    sleep_us(DELAY_US);
    for (unsigned index = 0; index < did[DELAY]; index++) {
        pass_on(delayed[index]);
    }
    must_succeed(to.close(to.context), "deliver the last messages");
    link_close();
    printf("{\"corrupted\": %u, \"dropped\": %u, \"repeated\": %u, \"reordered\": %u, \"delayed\": "
           "%u}\n",
           did[CORRUPT], did[DROP], did[REPEAT], did[REORDER], did[DELAY]);
    return 0;
}
