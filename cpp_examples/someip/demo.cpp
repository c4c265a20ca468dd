// someip_demo SERVER CLIENT: starts a server and two clients, and is a bad network between them. It
// ends with 0 only if each of them says what it should.
#include "process.hpp"
#include <memory>

namespace {

constexpr int kPatienceMs = 20000;

[[noreturn]] void Fail(const std::string &why) {
    std::printf("FAILED: %s\n", why.c_str());
    std::_Exit(1);
}

// The process's next line must start with `expected`. Events come at any time, and are passed over.
std::string Expect(const Process &process, const char *who, const std::string &expected) {
    std::string line;
    do {
        pollfd waiting = {process.Output(), POLLIN, 0};
        if (poll(&waiting, 1, kPatienceMs) != 1 || !ReadLine(process.Output(), line)) {
            Fail("nothing came in the place of: " + expected);
        }
        std::printf("    %s: %s\n", who, line.c_str());
    } while (line.rfind("events:", 0) == 0);
    if (line.rfind(expected, 0) != 0) {
        Fail("expected: " + expected);
    }
    return line;
}

class Server {
  public:
    explicit Server(const char *program) : program_(program) { Restart(); }

    void Restart() {
        process_ = std::make_unique<Process>(std::vector<std::string>{program_, "0"});
        const std::string line = Says("listening on ");
        port_ = Number(line.substr(line.rfind(' ')).c_str());
    }
    std::string Says(const std::string &expected) const {
        return Expect(*process_, "server", expected);
    }
    Port GetPort() const { return port_; }

  private:
    const char *program_;
    std::unique_ptr<Process> process_;
    Port port_ = 0;
};

// A client, and the stretch of network that it reaches the server by.
class Client {
  public:
    Client(const char *program, const char *id, const Server &server)
        : program_(program), id_(id), server_(server) {
        Restart();
    }

    void Restart() {
        process_ = std::make_unique<Process>(std::vector<std::string>{
            program_, std::to_string(udp_.GetPort()), id_, std::to_string(++run_)});
    }
    void Says(const std::string &expected) const {
        Expect(*process_, ("client " + id_).c_str(), expected);
    }

    // Has it make a call, and gives the request instead of passing it on.
    Packet Asks(const std::string &line) {
        process_->Say(line);
        return Next(&port_);
    }
    // Passes a request on, and gives the response instead of passing it back.
    Packet Serve(const Packet &request, const std::string &what_the_server_says) {
        Forward(request, what_the_server_says);
        Port from = 0;
        return Next(&from);
    }
    void Forward(const Packet &request, const std::string &what_the_server_says) const {
        udp_.Send(request, server_.GetPort());
        server_.Says(what_the_server_says);
    }
    void Gets(const Packet &response, const std::string &what_it_says) const {
        udp_.Send(response, port_);
        Says(what_it_says);
    }

    // A call that goes well as far as its response, and one that does so to its end.
    Packet Squares(int number, const std::string &timeout = "") {
        const std::string question = "square " + std::to_string(number);
        return Serve(Asks(question + timeout), "client " + id_ + ": " + question);
    }
    void Learns(int number, const Packet &response) const {
        Gets(response,
             "square " + std::to_string(number) + " gives " + std::to_string(number * number));
    }
    void Calls(int number) { Learns(number, Squares(number)); }

  private:
    // The next datagram that is no event. Events are passed on.
    Packet Next(Port *from) {
        Packet packet;
        const auto deadline = nros::safety::MonotonicNow() + std::chrono::milliseconds(kPatienceMs);
        while (nros::safety::MonotonicNow() < deadline) {
            udp_.Wait(-1, kPatienceMs);
            const Port sender = udp_.Receive(packet);
            if (packet.size() >= 16 && packet[14] != 0x02) {
                *from = sender;
                return packet;
            }
            udp_.Send(packet, port_);
        }
        Fail("no message came");
    }

    const char *program_;
    std::string id_;
    const Server &server_;
    Udp udp_;
    std::unique_ptr<Process> process_;
    Port port_ = 0;
    int run_ = 0;
};

const char *const kStray = "ignored: wrong_sequence: the response with counter";

void LoseAndDelay(Client &client) {
    std::puts("A lost request fails one call.");
    client.Asks("square 4 100");
    client.Says("square 4 failed: timeout");
    client.Calls(5);

    std::puts("A late answer is not taken for the next call's.");
    const Packet late = client.Squares(6, " 100");
    client.Says("square 6 failed: timeout");
    const Packet own = client.Squares(7);
    client.Gets(late, kStray);
    client.Learns(7, own);

    std::puts("Nor is an answer used twice.");
    client.Gets(own, kStray);
}

void Reorder(Client &first, Client &second) {
    std::puts("Answers may come in any order.");
    const Packet answers[] = {second.Squares(8), second.Squares(9), second.Squares(10)};
    second.Learns(10, answers[2]);
    second.Learns(8, answers[0]);
    second.Learns(9, answers[1]);

    std::puts("A request that was overtaken is refused, and a copy is not served again.");
    const Packet earlier = first.Asks("square 11");
    const Packet later = first.Asks("square 12");
    first.Learns(12, first.Serve(later, "client 1: square 12"));
    first.Gets(first.Serve(earlier, "refused: out_of_order"),
               "square 11 failed: wrong_method: an error reply with return code 0x0c");
    first.Forward(later, "refused: duplicate");

    std::puts("A damaged request gets an E2E error.");
    Packet damaged = second.Asks("square 13");
    damaged.back() ^= 1;
    second.Gets(second.Serve(damaged, "refused: crc_failure"),
                "square 13 failed: unprotected: an error reply with return code 0x0d");
}

void Restart(Server &server, Client &first, Client &second) {
    std::puts("A client restarts, and does not take the answer to its former self.");
    second.Restart();
    const Packet former = second.Squares(14);
    second.Restart();
    const Packet own = second.Squares(15);
    second.Gets(former, kStray);
    second.Learns(15, own);

    std::puts("The server restarts, and only the call in between fails.");
    first.Asks("square 16 100");
    server.Restart();
    first.Says("square 16 failed: timeout");
    first.Calls(17);
    second.Calls(18);
}

} // namespace

int main(int argc, char **argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    if (argc != 3) {
        Fail("give the paths of someip_server and someip_client");
    }
    Server server(argv[1]);
    Client first(argv[2], "1", server);
    Client second(argv[2], "2", server);

    std::puts("Two clients call.");
    first.Calls(2);
    second.Calls(3);
    LoseAndDelay(first);
    Reorder(first, second);
    Restart(server, first, second);
}
