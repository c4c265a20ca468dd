// Domains, QoS and endpoints for the tests of the Cyclone DDS adapter.
#ifndef CYCLONEDDS_TOPICS_HPP
#define CYCLONEDDS_TOPICS_HPP

#include "slow_readers.hpp"
#include <cstdlib>
#include <memory>
#include <nros_safety/cyclonedds.h>
#include <string>
#include <unistd.h>

inline dds_entity_t LoopbackDomain(dds_domainid_t id, const std::string &discovery = "") {
    const std::string config =
        "<General><Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>"
        "<AllowMulticast>false</AllowMulticast></General>" +
        discovery;
    const dds_entity_t domain = dds_create_domain(id, config.c_str());
    if (domain < 0) {
        std::exit(1);
    }
    return domain;
}

// Each such participant has threads and sockets of its own, as another process would. They find
// each other, and nobody else.
inline dds_entity_t RemoteParticipant(dds_domainid_t id) {
    LoopbackDomain(id, "<Discovery><ExternalDomainId>45</ExternalDomainId><Tag>" +
                           std::to_string(getpid()) +
                           "</Tag><ParticipantIndex>auto</ParticipantIndex>"
                           "<Peers><Peer address=\"127.0.0.1\"/></Peers></Discovery>");
    return dds_create_participant(id, nullptr, nullptr);
}

using Qos = std::shared_ptr<dds_qos_t>;

inline Qos KeepLast(std::int32_t depth) {
    Qos qos(dds_create_qos(), dds_delete_qos);
    dds_qset_reliability(qos.get(), DDS_RELIABILITY_RELIABLE, DDS_MSECS(50));
    dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, depth);
    return qos;
}

inline Qos KeepAll(std::int32_t limit) {
    Qos qos = KeepLast(1);
    dds_qset_history(qos.get(), DDS_HISTORY_KEEP_ALL, 0);
    dds_qset_resource_limits(qos.get(), limit, DDS_LENGTH_UNLIMITED, limit);
    return qos;
}

// A writer and a reader, each unless its parent is 0.
struct Topic {
    Topic() = default;
    Topic(dds_entity_t from, dds_entity_t to, const char *name, const dds_qos_t *writing,
          const dds_qos_t *reading) {
        CHECK(to == 0 || nros_safety_cyclonedds_reader_open(&reader, to, name, reading) == 0);
        CHECK(from == 0 || nros_safety_cyclonedds_writer_open(&writer, from, name, writing) == 0);
    }
    Topic(const Topic &) = delete;
    Topic &operator=(const Topic &) = delete;
    ~Topic() {
        nros_safety_cyclonedds_close(&writer);
        nros_safety_cyclonedds_close(&reader);
    }
    Path Ends() {
        return {nros_safety_cyclonedds_transport(&writer),
                nros_safety_cyclonedds_transport(&reader),
                [this] { return nros_safety_cyclonedds_dropped(&reader); },
                DDS_RETCODE_OUT_OF_RESOURCES};
    }

    nros_safety_cyclonedds_endpoint writer{}, reader{};
};

#endif
