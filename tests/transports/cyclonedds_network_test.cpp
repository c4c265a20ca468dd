// The Cyclone DDS adapter between two instances of Cyclone, over loopback UDP.
#include "cyclonedds_topics.hpp"

namespace {

// The reader is full and acknowledges nothing, so the writer runs out of room.
void AWriteThatTimedOutReachesNobody(dds_entity_t from, dds_entity_t to) {
    Topic topic(from, to, "stuck", KeepAll(DDS_LENGTH_UNLIMITED).get(), KeepAll(500).get());
    const Path path = topic.Ends();
    CHECK(path.Connects());
    std::vector<std::uint32_t> accepted;
    std::uint32_t number = 2;
    std::int32_t result = 0;
    for (; (result = path.Write(number)) == 0 && !IsOutOfTime(); ++number) {
        accepted.push_back(number);
    }
    CHECK(result == DDS_RETCODE_TIMEOUT && nros_safety_cyclonedds_dropped(&topic.writer) == 0);

    std::vector<std::uint32_t> read;
    accepted.push_back(++number);
    bool is_written = false;
    CHECK(Eventually([&] {
        for (const std::uint32_t one : path.ReadAll()) {
            read.push_back(one);
        }
        is_written = is_written || (read.size() + 1 >= accepted.size() && path.Write(number) == 0);
        return !read.empty() && read.back() == number;
    }));
    CHECK(read == accepted);
}

// As for a process that is frozen: nothing is acknowledged.
void AStuckPeerHoldsUpNoWrite(dds_entity_t from, dds_entity_t to) {
    Topic topic(from, to, "frozen", nullptr, KeepAll(500).get());
    const Path path = topic.Ends();
    CHECK(path.Connects());
    bool all_went = true;
    const std::uint32_t last = 20000;
    for (std::uint32_t number = 2; number <= last && all_went; ++number) {
        all_went = path.Write(number) == 0;
    }
    CHECK(all_went && path.Awaits(last));
}

} // namespace

int main() {
    const dds_entity_t from = RemoteParticipant(45);
    const dds_entity_t to = RemoteParticipant(46);
    for (const int reads : {0, 2}) {
        Topic log(from, to, reads == 0 ? "unread_log" : "slow_log", nullptr, nullptr);
        Topic brake(from, to, "brake", nullptr, nullptr);
        ASlowTopicStarvesNoOther(log.Ends(), 1024, brake.Ends(), reads);
    }
    AWriteThatTimedOutReachesNobody(from, to);
    AStuckPeerHoldsUpNoWrite(from, to);
    dds_delete(DDS_CYCLONEDDS_HANDLE);
    return check_summary();
}
