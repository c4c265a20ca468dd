// Compiled, never run. With DISCARD defined as nothing, each of the four calls must draw a warning.
#include <nros_safety.hpp>

#ifndef DISCARD
#define DISCARD (void)
#endif

void Ignore(nros::safety::Publisher<32> &publisher, nros::safety::Subscriber &subscriber) {
    DISCARD publisher.Close();
    DISCARD publisher.Publish({});
    DISCARD subscriber.TakeValidated();
    DISCARD subscriber.Deliver({});
    static_cast<void>(publisher.Close());
}
