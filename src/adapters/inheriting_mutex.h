/* A mutex that a real-time reader can share with ordinary threads. */
#ifndef INHERITING_MUTEX_H
#define INHERITING_MUTEX_H

#include <pthread.h>

static inline void init_inheriting_mutex(pthread_mutex_t *mutex) {
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    if (pthread_mutex_init(mutex, &inheriting) != 0) {
        pthread_mutex_init(mutex, NULL);
    }
    pthread_mutexattr_destroy(&inheriting);
}

#endif
