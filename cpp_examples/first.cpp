#include <array>
#include <chrono>
#include <cstdio>
#include <nros_safety.hpp>

namespace safety = nros::safety;

int main() {
    safety::FrameConfig config(/*data=*/1, /*source=*/2);
    config.max_age = std::chrono::milliseconds(50);
    safety::FrameSender sender(config);
    safety::FrameReceiver receiver(config);

    std::array<std::uint8_t, safety::kFrameHeaderLen + 1> frame{};
    frame.back() = 80;
    const auto now = std::chrono::system_clock::now();
    if (!sender.Protect(frame, now)) {
        return 1;
    }

    const safety::Sample sample = receiver.Validate(frame, now);
    if (const auto payload = sample.Payload()) {
        std::printf("brake at %d%%\n", (*payload)[0]);
        return 0;
    }
    std::printf("refused: %s\n", sample.Explain().data());
    return 1;
}
