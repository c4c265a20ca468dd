/* One middleware, as the talker and the listener use it. Each call ends the program if it fails. */
#ifndef LINK_H
#define LINK_H

#include <nros_safety.h>

/* A channel is a zenoh endpoint, or a DDS topic. */
extern const char link_default_channel[];
extern const char link_default_format[];

/* Makes what is opened from now on hold a whole burst, and not only its newest messages. */
void link_keep_bursts(void);
/* Waits until somebody listens. */
nros_safety_transport link_open_writer(const char *channel);
nros_safety_transport link_open_reader(const char *channel);
/* The other way to read: another thread calls back. */
void link_listen(const char *channel, nros_safety_subscriber *subscriber,
                 nros_safety_sample_callback on_sample);
/* Prints why a read failed, and returns if reading can go on. */
void link_explain(int32_t transport_error);
void link_make_gid(uint8_t *gid);
void link_close(void);

#endif
