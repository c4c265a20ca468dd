// The zenoh adapter from C++, in one session that opens no socket.
#include "zenoh_topics.hpp"
#include <string>
#include <thread>

using namespace nros::safety;

namespace {

std::string Key(const char *topic, const char *type, const char *hash, std::size_t capacity = 128) {
    char key[128] = "";
    const nros_safety_result result =
        nros_safety_zenoh_ros2_key(7, topic, type, hash, key, capacity);
    return result == NROS_SAFETY_OK ? key : nros_safety_result_name(result) + std::string(key);
}

void Keys() {
    const std::string key = "7/car/brake/std_msgs::msg::dds_::String_/*";
    CHECK(Key("/car/brake", "std_msgs/msg/String", nullptr, key.size() + 1) == key);
    CHECK(Key("/car/brake", "std_msgs/msg/String", nullptr, key.size()) == "buffer_too_small");
    CHECK(Key("brake", "a::msg::dds_::B_", "RIHS01_ab") == "7/brake/a::msg::dds_::B_/RIHS01_ab");
    for (const char *topic : {"", "/", "a//b", "a/", "**", "a$*", "a b"}) {
        CHECK(Key(topic, "a/msg/B", nullptr) == "bad_argument");
    }
    CHECK(Key("a", "a/B", nullptr) == "bad_argument" &&
          Key("a", "a/msg/B", "x/y") == "bad_argument");
}

z_owned_bytes_t InTwoSlices(Bytes bytes) {
    z_owned_bytes_writer_t writer;
    z_bytes_writer_empty(&writer);
    for (const Bytes part : {bytes.first(2), bytes.subspan(2)}) {
        z_owned_bytes_t slice;
        z_bytes_copy_from_buf(&slice, part.data(), part.size());
        z_bytes_writer_append(z_loan_mut(writer), z_move(slice));
    }
    z_owned_bytes_t whole;
    z_bytes_writer_finish(z_move(writer), &whole);
    z_bytes_slice_iterator_t slices = z_bytes_get_slice_iterator(z_loan(whole));
    z_view_slice_t first;
    CHECK(z_bytes_slice_iterator_next(&slices, &first) && z_slice_len(z_loan(first)) == 2);
    return whole;
}

void CountValid(void *count, const nros_safety_sample *sample) {
    *static_cast<int *>(count) += Sample(*sample).IsValid() ? 1 : 100;
}

void ACallbackMayPublishWhileAnotherThreadDoes(const z_loaned_session_t *session) {
    AttachmentSender sender(Gid{});
    AttachmentReceiver receiver;
    Subscriber subscriber(receiver);
    nros_safety_zenoh_writer writer;
    nros_safety_zenoh_listener listener;
    CHECK(nros_safety_zenoh_writer_open(&writer, session, "b", nullptr) == Z_OK);
    Publisher<> publisher(sender, nros_safety_zenoh_writer_transport(&writer));

    // The first call waits for another thread's publish, which delivers to this same listener.
    const auto on_sample = [](void *context, const nros_safety_sample *sample) {
        if (sample->payload == nullptr) {
            std::thread([&] { (void)static_cast<Publisher<> *>(context)->Publish({}); }).join();
        }
    };
    CHECK(nros_safety_zenoh_listener_open(&listener, session, "b", subscriber.Native(), on_sample,
                                          &publisher) == Z_OK);
    z_owned_bytes_t unprotected;
    z_bytes_empty(&unprotected);
    CHECK(z_publisher_put(z_loan(writer.publisher), z_move(unprotected), nullptr) == Z_OK);
    CHECK(Eventually([&] { return subscriber.GetSnapshot()->usable == 1; }));
    CHECK(nros_safety_zenoh_listener_close(&listener) == Z_OK);
}

// The callback of a listener that sticks at its first sample.
struct Stuck {
    static void OnSample(void *context, const nros_safety_sample *sample) {
        auto &self = *static_cast<Stuck *>(context);
        self.statuses.push_back(Sample(*sample).GetVerdict().status);
        if (self.statuses.size() == 1) {
            self.closed = nros_safety_zenoh_listener_close(&self.listener);
            self.has_begun = true;
            Eventually([&] { return self.may_go_on.load(); });
        }
    }

    nros_safety_zenoh_listener listener{};
    std::vector<std::uint8_t> statuses;
    z_result_t closed = Z_OK;
    std::atomic<bool> has_begun{false}, may_go_on{false};
};

void AListenerReportsDropsAndRefusesWhatHasWaited(const z_loaned_session_t *session) {
    static std::atomic<std::int64_t> now_ns{1};
    nros_safety_subscriber_config watched{};
    watched.clock.now_ns = watched.clock.monotonic_ns = [](void *) { return now_ns.load(); };
    watched.watchdog.timeout_ns = 1000;
    AutosarConfig channel(kProfile04);
    channel.max_delta_counter = 10;
    AutosarSender sender(channel);
    AutosarReceiver receiver(channel);
    nros_safety_subscriber subscriber;
    OK(nros_safety_autosar_subscriber_init(&subscriber, receiver.Native(), &watched));
    Stuck stuck;
    const nros_safety_zenoh_listener_config config = {&subscriber, Stuck::OnSample, &stuck, 2,
                                                      watched.clock};
    CHECK(nros_safety_zenoh_listener_open_with(&stuck.listener, session, "d", &config) == Z_OK);
    nros_safety_zenoh_writer writer;
    CHECK(nros_safety_zenoh_writer_open(&writer, session, "d", nullptr) == Z_OK);
    Publisher<32> publisher(sender, nros_safety_zenoh_writer_transport(&writer));

    WORKS(publisher.Publish({}));
    CHECK(Eventually([&] { return stuck.has_begun.load(); }));
    for (int index = 0; index < 4; ++index) {
        WORKS(publisher.Publish({}));
    }
    now_ns += 5000;
    WORKS(publisher.Publish({}));
    CHECK(nros_safety_zenoh_reader_dropped(&stuck.listener.reader) == 3);
    stuck.may_go_on = true;
    CHECK(nros_safety_zenoh_listener_close(&stuck.listener) == Z_OK);

    nros_safety_snapshot counts;
    OK(nros_safety_subscriber_snapshot(&subscriber, &counts));
    CHECK(stuck.closed == Z_EBUSY_MUTEX && stuck.statuses.size() == 3 &&
          stuck.statuses[1] == NROS_SAFETY_STATUS_WAITED_TOO_LONG);
    CHECK(counts.counts[NROS_SAFETY_STATUS_TRANSPORT_ERROR] == 1 && counts.usable == 2);
    OK(nros_safety_end(&subscriber));
}

} // namespace

int main() {
    Keys();
    z_owned_config_t config;
    z_owned_session_t session;
    zc_config_from_str(&config, "{listen: {endpoints: []}, scouting: {multicast: {enabled: false}, "
                                "gossip: {enabled: false}}}");
    if (!z_internal_check(config) || z_open(&session, z_move(config), nullptr) != Z_OK) {
        return 1;
    }

    Gid gid{};
    Gid other{};
    nros_safety_zenoh_random_gid(gid.data());
    nros_safety_zenoh_random_gid(other.data());
    CHECK(gid != other);
    AttachmentSender sender(gid);
    AttachmentReceiver polled_receiver;
    AttachmentReceiver called_receiver;
    nros_safety_zenoh_writer writer;
    nros_safety_zenoh_reader reader;
    nros_safety_zenoh_listener listener;
    Subscriber called(called_receiver);
    int valid = 0;
    CHECK(nros_safety_zenoh_writer_open(&writer, z_loan(session), "a//b", nullptr) < 0);
    CHECK(nros_safety_zenoh_writer_open(&writer, z_loan(session), "a", nullptr) == Z_OK);
    CHECK(nros_safety_zenoh_reader_open(&reader, z_loan(session), "a", 0) == Z_OK);
    CHECK(nros_safety_zenoh_listener_open(&listener, z_loan(session), "a", called.Native(),
                                          CountValid, &valid) == Z_OK);
    SubscriberConfig polling;
    polling.transport = nros_safety_zenoh_reader_transport(&reader);
    Subscriber polled(polled_receiver, polling);
    Publisher<> publisher(sender, nros_safety_zenoh_writer_transport(&writer));

    const std::string text = "brake";
    z_owned_bytes_t payload = InTwoSlices(text);
    z_owned_bytes_t attachment = InTwoSlices(*sender.Protect(text, Now()));
    z_publisher_put_options_t options;
    z_publisher_put_options_default(&options);
    options.attachment = z_move(attachment);
    CHECK(z_publisher_put(z_loan(writer.publisher), z_move(payload), &options) == Z_OK);
    CHECK(z_publisher_delete(z_loan(writer.publisher), nullptr) == Z_OK);
    WORKS(publisher.Publish({}));

    const Bytes joined = *polled.TakeValidated()->Payload();
    CHECK(std::string(joined.begin(), joined.end()) == text && polled.TakeValidated()->IsValid());
    FAILS(polled.TakeValidated(), kNoMessage);
    CHECK(nros_safety_zenoh_listener_close(&listener) == Z_OK &&
          nros_safety_zenoh_listener_close(&listener) == Z_OK && valid == 2);

    // A reader that is not read drops its oldest samples, and both the drop and its size are
    // reported.
    for (int index = 0; index < 64 + 3; ++index) {
        WORKS(publisher.Publish(text));
    }
    CHECK(polled.TakeValidated().Error().SupportData() == Z_EUNAVAILABLE);
    CHECK(polled.TakeValidated()->GetVerdict().gap == 3);
    CHECK(*polled.Dispatch(100, [](const Sample &) {}) == 63);
    CHECK(nros_safety_zenoh_reader_dropped(&reader) == 3 &&
          Count(*polled.GetSnapshot(), Status::kTransportError) == 1);
    for (const std::uint32_t depth : {1U, 2U, 7U}) {
        TheNewestWaitAndTheRestIsCounted(Topic(z_loan(session), z_loan(session), "c", depth).Ends(),
                                         depth);
    }
    EverySampleIsReadOrCounted(Topic(z_loan(session), z_loan(session), "c", 3).Ends());
    nros_safety_zenoh_reader too_deep;
    CHECK(nros_safety_zenoh_reader_open(&too_deep, z_loan(session), "a", SIZE_MAX) == Z_EINVAL);
    AListenerReportsDropsAndRefusesWhatHasWaited(z_loan(session));
    ACallbackMayPublishWhileAnotherThreadDoes(z_loan(session));

    z_close(z_loan_mut(session), nullptr);
    CHECK(publisher.Publish(text).Error().SupportData() < 0);
    CHECK(polled.TakeValidated().Error().SupportData() == Z_ESESSION_CLOSED);
    CHECK(nros_safety_zenoh_reader_close(&reader) == Z_OK &&
          nros_safety_zenoh_reader_close(&reader) == Z_OK);
    WORKS(publisher.Close());
    z_drop(z_move(session));
    return check_summary();
}
