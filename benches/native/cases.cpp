// What the Rust program calls. One case is open at a time.
#include "cases.hpp"
#include <map>

namespace {

std::map<std::string, std::function<Loop(Messages)>> &Cases() {
    static std::map<std::string, std::function<Loop(Messages)>> cases;
    return cases;
}

Loop open_case;

} // namespace

bool Register(const std::string &name, std::function<Loop(Messages)> set_up) {
    return Cases().emplace(name, std::move(set_up)).second;
}

#pragma GCC visibility push(default)
extern "C" {

bool bench_open(const char *name, const nros::safety::MutableBytes *messages, std::size_t count) {
    const auto found = Cases().find(name);
    open_case = found != Cases().end() ? found->second({messages, count}) : nullptr;
    return open_case != nullptr;
}

void bench_run(std::uint64_t calls) { open_case(calls); }

void bench_close() { open_case = nullptr; }
}
#pragma GCC visibility pop
