// What the talker and the listener share: a channel, and a UDP socket on 127.0.0.1.
#ifndef LOOPBACK_HPP
#define LOOPBACK_HPP

#include <arpa/inet.h>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <nros_safety.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr std::size_t kMaxFrame = 64;

inline nros::safety::FrameConfig BrakeChannel() {
    nros::safety::FrameConfig config(/*data=*/1, /*source=*/2);
    config.max_age = std::chrono::milliseconds(500);
    return config;
}

class Loopback {
  public:
    // The port is the program's one argument, or 7500.
    Loopback(int argc, char **argv) : socket_(socket(AF_INET, SOCK_DGRAM, 0)) {
        address_.sin_family = AF_INET;
        address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        address_.sin_port =
            htons(static_cast<std::uint16_t>(argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 7500));
    }
    Loopback(const Loopback &) = delete;
    Loopback &operator=(const Loopback &) = delete;
    ~Loopback() { close(socket_); }

    // Gives the port, which the system picks if 0 was asked for, or 0 on an error.
    unsigned Listen() {
        socklen_t size = sizeof address_;
        return bind(socket_, Address(), size) == 0 && getsockname(socket_, Address(), &size) == 0
                   ? ntohs(address_.sin_port)
                   : 0U;
    }

    std::int32_t Write(const nros::safety::Message &message) {
        return sendto(socket_, message.data.data(), message.data.size(), 0, Address(),
                      sizeof address_) < 0
                   ? -errno
                   : 0;
    }

    std::int32_t Read(nros::safety::Message &message) {
        pollfd waiting = {socket_, POLLIN, 0};
        if (poll(&waiting, 1, 10) == 0) {
            return 0;
        }
        const ssize_t len = recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
        if (len < 0) {
            return -errno;
        }
        message.data = {buffer_.data(), static_cast<std::size_t>(len)};
        return 1;
    }

  private:
    sockaddr *Address() { return reinterpret_cast<sockaddr *>(&address_); }

    int socket_;
    sockaddr_in address_{};
    std::array<std::uint8_t, kMaxFrame> buffer_{};
};

#endif
