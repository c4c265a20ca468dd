// User data goes from an ara::tsync struct into a secured time-sync sub-TLV, and back.
#include <ara/tsync/synchronized_time_base_status.h>
#include <cstdio>
#include <nros_safety.hpp>

using nros::safety::UserData;

int main() {
    const nros::safety::DataIdList data_ids = {
        {10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25}};
    const std::uint16_t sequence_id = 3;
    ara::tsync::UserData theirs = {3, {{0x11, 0x22, 0x33}}};

    const UserData::Tlv tlv = UserData::FromAra(theirs).Value().ToSecuredTlv(data_ids, sequence_id);
    for (const std::uint8_t byte : tlv) {
        std::printf("%02x ", byte);
    }

    const auto received = UserData::FromSecuredTlv(tlv, data_ids, sequence_id);
    const bool came_back = received && received->ToAra<ara::tsync::UserData>().data == theirs.data;
    std::printf("%s\n", came_back ? "came back whole" : received.Error().Message());

    theirs.size = UserData::kMaxUserDataSize + 1;
    const auto refused = UserData::FromAra(theirs);
    std::printf("a size of 4: %s\n", refused.Error().Message());
    return came_back && !refused ? 0 : 1;
}
