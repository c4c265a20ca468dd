#include "options.h"
#include "link.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t was_interrupted = 0;

static void note_interrupt(int signal_number) { was_interrupted = signal_number; }

bool interrupted(void) { return was_interrupted != 0; }

static void usage(void) {
    fprintf(stderr,
            "  -c CHANNEL  zenoh endpoint or DDS topic (%s)\n"
            "  -f FORMAT   frame, attachment or profile7 (%s)\n"
            "  -n COUNT    stop after this many messages, and not only at Ctrl-C\n"
            "  -k          keep a whole burst, and not only its newest messages\n"
            "talker:\n"
            "  -p MICROS   time between messages (100000)\n"
            "  -i ID       a frame's source ID (1)\n"
            "  -m          payloads of mixed sizes, up to 1 MiB\n"
            "listener:\n"
            "  -a MILLIS   maximum age, 0 for none (1000)\n"
            "  -t MILLIS   watchdog timeout, 0 for none (1000)\n"
            "  -u          accept attachments without a CRC\n"
            "  -b          be called back, and do not poll\n"
            "  -q          print violations only\n",
            link_default_channel, link_default_format);
    exit(2);
}

static uint64_t number(uint64_t most) {
    char *end = NULL;
    const unsigned long long value = strtoull(optarg, &end, 10);
    if (end == optarg || *end != '\0' || value > most) {
        fprintf(stderr, "\"%s\" is no number from 0 to %llu\n", optarg, (unsigned long long)most);
        usage();
    }
    return value;
}

static format format_named(const char *name) {
    const char *const names[] = {
        [FRAME] = "frame", [ATTACHMENT] = "attachment", [PROFILE_7] = "profile7"};
    for (format candidate = FRAME; candidate <= PROFILE_7; candidate++) {
        if (strcmp(name, names[candidate]) == 0) {
            return candidate;
        }
    }
    fprintf(stderr, "\"%s\" is no format\n", name);
    usage();
    return FRAME;
}

options parse_options(int argc, char **argv) {
    options chosen = {.channel = link_default_channel,
                      .format = format_named(link_default_format),
                      .count = UINT64_MAX,
                      .period_us = 100000,
                      .max_age_ms = 1000,
                      .timeout_ms = 1000,
                      .source_id = 1};
    for (int letter = 0; (letter = getopt(argc, argv, "c:f:n:kp:i:ma:t:ubq")) != -1;) {
        switch (letter) {
        case 'c': chosen.channel = optarg; break;
        case 'f': chosen.format = format_named(optarg); break;
        case 'n': chosen.count = number(INT64_MAX); break;
        case 'k': link_keep_bursts(); break;
        case 'p': chosen.period_us = number(UINT32_MAX); break;
        case 'i': chosen.source_id = (uint16_t)number(UINT16_MAX); break;
        case 'm': chosen.mixed_sizes = true; break;
        case 'a': chosen.max_age_ms = number(UINT32_MAX); break;
        case 't': chosen.timeout_ms = number(UINT32_MAX); break;
        case 'u': chosen.accept_unprotected = true; break;
        case 'b': chosen.by_callback = true; break;
        case 'q': chosen.quiet = true; break;
        default: usage();
        }
    }
    if (optind != argc) {
        usage();
    }
    signal(SIGINT, note_interrupt);
    setvbuf(stdout, NULL, _IOLBF, 0);
    return chosen;
}

void sleep_us(uint64_t microseconds) {
    const struct timespec time = {(time_t)(microseconds / 1000000),
                                  (long)(microseconds % 1000000 * 1000)};
    nanosleep(&time, NULL);
}

void must(nros_safety_result result) {
    if (result != NROS_SAFETY_OK) {
        fprintf(stderr, "%s\n", nros_safety_result_meaning(result));
        exit(1);
    }
}

void must_succeed(int32_t code, const char *what) {
    if (code < 0) {
        fprintf(stderr, "cannot %s: error %d\n", what, (int)code);
        exit(1);
    }
}
