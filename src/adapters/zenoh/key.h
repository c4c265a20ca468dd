#ifndef KEY_H
#define KEY_H

#include <zenoh.h>

/* Checks what each open is given. */
static inline z_result_t view_key(z_view_keyexpr_t *view, const z_loaned_session_t *session,
                                  const char *key) {
    if (session == NULL || key == NULL) {
        return Z_ENULL;
    }
    return z_view_keyexpr_from_str(view, key);
}

#endif
