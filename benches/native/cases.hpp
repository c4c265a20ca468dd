// A case sets itself up for some messages, and gives the loop that is timed.
#ifndef CASES_HPP
#define CASES_HPP

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <nros_safety.hpp>
#include <string>

using Messages = nros::safety::Span<const nros::safety::MutableBytes>;
using Loop = std::function<void(std::uint64_t calls)>;

// Gives true, so that a file can register its cases in an initializer.
bool Register(const std::string &name, std::function<Loop(Messages)> set_up);

// A case that goes wrong must not give a figure.
inline void Require(bool holds) {
    if (!holds) {
        std::fputs("a benchmark's call did not give what it should\n", stderr);
        std::abort();
    }
}

// Goes round and round the messages, as Messages::cycle does in Rust.
template <typename Begin, typename Visit>
Loop Cycle(Messages messages, Begin begin_round, Visit visit) {
    return [=](std::uint64_t calls) mutable {
        while (calls > 0) {
            const Messages round = messages.first(calls);
            begin_round();
            for (const nros::safety::MutableBytes &message : round) {
                visit(message);
            }
            calls -= round.size();
        }
    };
}

template <typename Visit> Loop Cycle(Messages messages, Visit visit) {
    return Cycle(
        messages, [] {}, visit);
}

// Two cases that send each message through a Middleware's Out() and take it from its In().
template <typename Middleware, typename MakeSender, typename MakeReceiver>
bool RegisterMiddleware(const std::string &name, MakeSender make_sender,
                        MakeReceiver make_receiver) {
    Register(name + " bare", [](Messages messages) {
        auto middleware = std::make_shared<Middleware>();
        return Cycle(messages, [middleware, out = middleware->Out(),
                                in = middleware->In()](auto bytes) {
            nros_safety_message message = {bytes.data(), bytes.size(), nullptr, 0};
            Require(out.write(out.context, &message) == 0 && in.read(in.context, &message) == 1);
        });
    });

    struct Ends {
        Ends(MakeSender make_tx, MakeReceiver make_rx) : sender(make_tx()), receiver(make_rx()) {}
        nros::safety::SubscriberConfig Reading() {
            nros::safety::SubscriberConfig config;
            config.transport = middleware.In();
            return config;
        }

        Middleware middleware;
        decltype(make_sender()) sender;
        decltype(make_receiver()) receiver;
        nros::safety::Publisher<> publisher{sender, middleware.Out()};
        nros::safety::Subscriber subscriber{receiver, Reading()};
    };
    return Register(name + " protected", [=](Messages messages) {
        return Cycle(messages,
                     [ends = std::make_shared<Ends>(make_sender, make_receiver)](auto bytes) {
                         Require(ends->publisher.PublishInPlace(bytes).HasValue() &&
                                 ends->subscriber.TakeValidated()->IsValid());
                     });
    });
}

#endif
