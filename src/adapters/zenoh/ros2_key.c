#include "ros2.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

/* The number of words in `name` if single separators part them, or else 0. */
static size_t count_words(const char *name, const char *separator) {
    for (size_t count = 1;; count++) {
        const size_t len = strspn(name, WORD);
        if (len == 0 || name[len] == '\0') {
            return len == 0 ? 0 : count;
        }
        if (strncmp(name + len, separator, strlen(separator)) != 0) {
            return 0;
        }
        name += len + strlen(separator);
    }
}

static int print_key(uint32_t domain, const char *topic, const char *type, const char *hash,
                     char *key, size_t capacity) {
    const char *kind = strchr(type, '/');
    if (kind == NULL) {
        return snprintf(key, capacity, "%u/%s/%s/%s", (unsigned)domain, topic, type, hash);
    }
    /* rmw_zenoh names a type as DDS does. */
    const char *name = strrchr(type, '/');
    return snprintf(key, capacity, "%u/%s/%.*s::%.*s::dds_::%s_/%s", (unsigned)domain, topic,
                    (int)(kind - type), type, (int)(name - kind - 1), kind + 1, name + 1, hash);
}

nros_safety_result nros_safety_zenoh_ros2_key(uint32_t domain, const char *topic, const char *type,
                                              const char *type_hash, char *key, size_t capacity) {
    if (topic == NULL || type == NULL || key == NULL) {
        return NROS_SAFETY_NULL_POINTER;
    }
    topic += topic[0] == '/';
    if (count_words(topic, "/") == 0 ||
        (count_words(type, "/") != 3 && count_words(type, "::") != 4) ||
        (type_hash != NULL && count_words(type_hash, "/") != 1)) {
        return NROS_SAFETY_BAD_ARGUMENT;
    }
    const char *hash = type_hash != NULL ? type_hash : "*";
    const int len = print_key(domain, topic, type, hash, NULL, 0);
    if (len < 0 || (size_t)len >= capacity) {
        return NROS_SAFETY_BUFFER_TOO_SMALL;
    }
    print_key(domain, topic, type, hash, key, capacity);
    return NROS_SAFETY_OK;
}

bool nros_safety_zenoh_is_ros2_name(const char *name) {
    for (const char *at = name; *at != '\0'; at++) {
        if ((at == name || at[-1] == '/') && strchr(DIGITS, *at) != NULL) {
            return false;
        }
    }
    return count_words(name, "/") != 0;
}

/* Ends the text at `slash`, and gives what follows it. */
static const char *cut_at(char *slash) {
    if (slash == NULL) {
        return "";
    }
    *slash = '\0';
    return slash + 1;
}

bool nros_safety_zenoh_split_ros2_key(char *key, ros2_key *parts) {
    parts->hash = cut_at(strrchr(key, '/'));
    parts->type = cut_at(strrchr(key, '/'));
    parts->topic = cut_at(strchr(key, '/'));
    parts->domain = key;
    const size_t digits = strspn(key, DIGITS);
    return digits != 0 && key[digits] == '\0' && count_words(parts->topic, "/") != 0 &&
           count_words(parts->type, "::") == 4 &&
           (count_words(parts->hash, "/") == 1 || strcmp(parts->hash, "*") == 0);
}
