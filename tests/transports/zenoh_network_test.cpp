// The zenoh adapter between two sessions, over one loopback TCP link.
#include "zenoh_topics.hpp"
#include <arpa/inet.h>
#include <cstdlib>
#include <set>
#include <string>
#include <unistd.h>

using namespace nros::safety;

namespace {

std::string FreeEndpoint() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t len = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(probe, reinterpret_cast<sockaddr *>(&address), len) == 0 &&
          getsockname(probe, reinterpret_cast<sockaddr *>(&address), &len) == 0);
    close(probe);
    return "'tcp/127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "'";
}

z_owned_session_t Open(const std::string &id, const std::string &listen,
                       const std::string &connect) {
    const std::string text =
        "{id: '" + id + "', listen: {endpoints: [" + listen + "]}, connect: {endpoints: [" +
        connect + "]}, scouting: {multicast: {enabled: false}, gossip: {enabled: false}}}";
    z_owned_config_t config;
    z_owned_session_t session;
    if (zc_config_from_str(&config, text.c_str()) != Z_OK ||
        z_open(&session, z_move(config), nullptr) != Z_OK) {
        std::exit(1);
    }
    return session;
}

using Session = const z_loaned_session_t *;

void Stick(void *may_go_on, const nros_safety_sample *) {
    Eventually([&] { return static_cast<std::atomic<bool> *>(may_go_on)->load(); });
}

void AStuckCallbackStarvesNoOtherTopic(Session from, Session to) {
    AttachmentReceiver receiver;
    Subscriber subscriber(receiver);
    std::atomic<bool> may_go_on{false};
    nros_safety_zenoh_listener listener;
    CHECK(nros_safety_zenoh_listener_open(&listener, to, "log", subscriber.Native(), Stick,
                                          &may_go_on) == Z_OK);
    Topic log(from, to, "log", 0);
    Topic brake(from, to, "brake", 0);
    ASlowTopicStarvesNoOther(log.Ends(), 64, brake.Ends(), 0);
    CHECK(nros_safety_zenoh_reader_dropped(&listener.reader) > 10000);
    may_go_on = true;
    CHECK(nros_safety_zenoh_listener_close(&listener) == Z_OK);
    CHECK(Count(*subscriber.GetSnapshot(), Status::kTransportError) != 0);
}

using Tokens = std::set<std::string>;

// Asks as rmw_zenoh does when it starts.
Tokens Graph(Session session) {
    z_view_keyexpr_t all;
    z_view_keyexpr_from_str(&all, "@ros2_lv/**");
    z_owned_closure_reply_t closure;
    z_owned_fifo_handler_reply_t replies;
    z_fifo_channel_reply_new(&closure, &replies, 100);
    z_liveliness_get(session, z_loan(all), z_move(closure), nullptr);
    Tokens tokens;
    for (z_owned_reply_t reply; z_recv(z_loan(replies), &reply) == Z_OK; z_drop(z_move(reply))) {
        if (z_reply_is_ok(z_loan(reply))) {
            z_view_string_t key;
            z_keyexpr_as_view_string(z_sample_keyexpr(z_reply_ok(z_loan(reply))), &key);
            tokens.emplace(z_string_data(z_loan(key)), z_string_len(z_loan(key)));
        }
    }
    z_drop(z_move(replies));
    return tokens;
}

void EndpointsAreInTheGraph(Session ours, Session ros) {
    const auto shows = [&](const Tokens &tokens) {
        return Eventually([&] { return Graph(ros) == tokens; });
    };
    const std::string type = "/std_msgs::msg::dds_::String_/";
    const std::string node = "@ros2_lv/7/a1/0/0/NN/%/%/nros_safety_a1";
    const std::string topic = "/%/%/nros_safety_a1/%car%brake" + type + "RIHS01_ab/";
    const std::string subscription = "@ros2_lv/7/a1/0/1/MS" + topic + "::,10:,:,:,,";

    std::deque<Topic> no_ros_topics;
    for (const std::string &key :
         {std::string("7"), "7" + type + "h", "x/a" + type + "h", "*/a" + type + "h",
          "7/**" + type + "h", std::string("7/a/String/h"), "7/a" + type + "**"}) {
        no_ros_topics.emplace_back(ours, ours, key.c_str(), 0);
    }
    Topic brake(ours, ours, ("7/car/brake" + type + "RIHS01_ab").c_str(), 10);
    CHECK(shows({node, subscription, "@ros2_lv/7/a1/0/2/MP" + topic + "::2,:,:,:,,"}));
    // The node stays for as long as any of its endpoints.
    nros_safety_zenoh_writer_close(&brake.writer);
    CHECK(shows({node, subscription}));
    nros_safety_zenoh_reader_close(&brake.reader);
    CHECK(shows({}));

    for (const std::string &name :
         {std::string(), std::string("/"), std::string("a//b"), std::string("a/"),
          std::string("car/1a"), std::string("a%b"), std::string(256, 'a')}) {
        GIVES(nros_safety_zenoh_ros2_name_node(name.c_str()), BAD_ARGUMENT);
    }
    OK(nros_safety_zenoh_ros2_name_node("/car/front/brakes"));
    z_publisher_options_t dropping;
    z_publisher_options_default(&dropping);
    dropping.congestion_control = Z_CONGESTION_CONTROL_DROP;
    CHECK(nros_safety_zenoh_writer_open(&brake.writer, ours, ("0/a" + type + "*").c_str(),
                                        &dropping) == Z_OK);
    CHECK(shows({"@ros2_lv/0/a1/0/0/NN/%/%car%front/brakes",
                 "@ros2_lv/0/a1/0/3/MP/%/%car%front/brakes/%a" + type +
                     "TypeHashNotSupported/::,:,:,:,,"}));
}

} // namespace

int main() {
    const std::string endpoint = FreeEndpoint();
    z_owned_session_t to = Open("b2", endpoint, "");
    z_owned_session_t from = Open("a1", "", endpoint);
    for (const int reads : {0, 2}) {
        // Keys of their own: news of a former reader's end could stop a new writer for a moment.
        const std::string round = std::to_string(reads);
        Topic log(z_loan(from), z_loan(to), ("log" + round).c_str(), 0);
        Topic brake(z_loan(from), z_loan(to), ("brake" + round).c_str(), 0);
        ASlowTopicStarvesNoOther(log.Ends(), 64, brake.Ends(), reads);
    }
    AStuckCallbackStarvesNoOtherTopic(z_loan(from), z_loan(to));
    EndpointsAreInTheGraph(z_loan(from), z_loan(to));
    z_drop(z_move(from));
    z_drop(z_move(to));
    return check_summary();
}
