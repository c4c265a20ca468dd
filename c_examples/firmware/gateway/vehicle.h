/* Stands in for the rest of a car, and for the gateway's CAN controller. */
#ifndef VEHICLE_H
#define VEHICLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The drive's times, in milliseconds. */
enum {
    DAMAGE_AT = 1000, /* one frame of Brake has a flipped bit */
    OUTAGE_AT = 1500, /* Steering falls silent for a second */
    LOOP_AT = 3500,   /* a stuck gateway repeats three frames of WheelSpeed for two seconds */
    SLEEP_AT = 6500,
    WAKE_AT = 8500,
    END_AT = 9500
};

/* `on_frame` is called from an interrupt. */
void vehicle_start(void (*on_frame)(uint32_t id, const uint8_t *frame, size_t len));
uint32_t vehicle_time_ms(void);

/* While the controller is off, no interrupt brings a frame. */
void can_enable(bool is_enabled);
void can_send(uint32_t id, const uint8_t *frame, size_t len);

/* How many of the gateway's frames the car could use. */
uint32_t vehicle_usable_frames(void);

#endif
