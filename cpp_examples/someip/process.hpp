// Another program, with pipes to its input and from its output.
#ifndef PROCESS_HPP
#define PROCESS_HPP

#include "udp.hpp"
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

class Process {
  public:
    explicit Process(std::vector<std::string> words) {
        std::vector<char *> arguments(words.size() + 1);
        for (std::size_t index = 0; index < words.size(); ++index) {
            arguments[index] = &words[index].front();
        }
        int input[2] = {-1, -1};
        int output[2] = {-1, -1};
        posix_spawn_file_actions_t actions;
        if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0 ||
            posix_spawn_file_actions_init(&actions) != 0 ||
            posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO) != 0 ||
            posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO) != 0 ||
            posix_spawn(&id_, words[0].c_str(), &actions, nullptr, arguments.data(), environ) !=
                0) {
            std::fprintf(stderr, "cannot start %s\n", words[0].c_str());
            std::_Exit(1);
        }
        posix_spawn_file_actions_destroy(&actions);
        close(input[0]);
        close(output[1]);
        input_ = input[1];
        output_ = output[0];
    }
    Process(const Process &) = delete;
    Process &operator=(const Process &) = delete;

    // It ends as in a crash, with its calls still open.
    ~Process() {
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
        close(input_);
        close(output_);
    }

    void Say(const std::string &line) const { dprintf(input_, "%s\n", line.c_str()); }
    int Output() const { return output_; }

  private:
    pid_t id_ = 0;
    int input_ = -1;
    int output_ = -1;
};

#endif
