// A UDP socket on 127.0.0.1, where a port is a whole address.
#ifndef UDP_HPP
#define UDP_HPP

#include <arpa/inet.h>
#include <cstdio>
#include <cstdlib>
#include <nros_safety.hpp>
#include <poll.h>
#include <string>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

using Port = std::uint16_t;
using Packet = std::vector<std::uint8_t>;

// What one Ethernet frame holds of SOME/IP.
constexpr std::size_t kMaxDatagram = 1416;

inline std::uint16_t Number(const char *text) {
    return static_cast<std::uint16_t>(std::strtoul(text, nullptr, 0));
}

class Udp {
  public:
    // With port 0 the system picks one.
    explicit Udp(Port port = 0) : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
        sockaddr_in address = At(port);
        socklen_t size = sizeof address;
        if (bind(socket_, Generic(address), size) != 0 ||
            getsockname(socket_, Generic(address), &size) != 0) {
            std::perror("cannot listen");
            std::_Exit(1);
        }
        port_ = ntohs(address.sin_port);
    }
    Udp(const Udp &) = delete;
    Udp &operator=(const Udp &) = delete;
    ~Udp() { close(socket_); }

    Port GetPort() const { return port_; }

    // A datagram that cannot be sent is lost like any other, and the service reports that.
    void Send(nros::safety::Bytes datagram, Port to) const {
        sockaddr_in address = At(to);
        if (!datagram.empty()) {
            sendto(socket_, datagram.data(), datagram.size(), 0, Generic(address), sizeof address);
        }
    }

    // Waits for a datagram, or for `input` to be readable. Says whether that is.
    bool Wait(int input, int timeout_ms) const {
        pollfd waiting[] = {{socket_, POLLIN, 0}, {input, POLLIN, 0}};
        return poll(waiting, 2, timeout_ms) > 0 && waiting[1].revents != 0;
    }

    // Gives the sender's port, or 0 if no datagram is waiting.
    Port Receive(Packet &datagram) const {
        sockaddr_in from{};
        socklen_t size = sizeof from;
        datagram.resize(kMaxDatagram);
        const ssize_t len =
            recvfrom(socket_, datagram.data(), datagram.size(), MSG_DONTWAIT, Generic(from), &size);
        datagram.resize(len < 0 ? 0 : static_cast<std::size_t>(len));
        return ntohs(from.sin_port);
    }

  private:
    static sockaddr_in At(Port port) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        address.sin_port = htons(port);
        return address;
    }
    static sockaddr *Generic(sockaddr_in &address) {
        return reinterpret_cast<sockaddr *>(&address);
    }

    int socket_;
    Port port_ = 0;
};

// Reads no further than the line, so that poll still tells of the next. False at the input's end.
inline bool ReadLine(int input, std::string &line) {
    line.clear();
    char next = 0;
    while (read(input, &next, 1) == 1 && next != '\n') {
        line += next;
    }
    return next == '\n';
}

#endif
