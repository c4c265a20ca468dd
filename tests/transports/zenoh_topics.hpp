// A writer and a reader, for the tests of the zenoh adapter.
#ifndef ZENOH_TOPICS_HPP
#define ZENOH_TOPICS_HPP

#include "slow_readers.hpp"
#include <nros_safety/zenoh.h>

struct Topic {
    Topic(const z_loaned_session_t *from, const z_loaned_session_t *to, const char *key,
          std::size_t depth) {
        CHECK(nros_safety_zenoh_reader_open(&reader, to, key, depth) == Z_OK);
        CHECK(nros_safety_zenoh_writer_open(&writer, from, key, nullptr) == Z_OK);
    }
    Topic(const Topic &) = delete;
    Topic &operator=(const Topic &) = delete;
    ~Topic() {
        nros_safety_zenoh_writer_close(&writer);
        nros_safety_zenoh_reader_close(&reader);
    }
    Path Ends() {
        return {nros_safety_zenoh_writer_transport(&writer),
                nros_safety_zenoh_reader_transport(&reader),
                [this] { return nros_safety_zenoh_reader_dropped(&reader); }, Z_EUNAVAILABLE};
    }

    nros_safety_zenoh_writer writer{};
    nros_safety_zenoh_reader reader{};
};

#endif
