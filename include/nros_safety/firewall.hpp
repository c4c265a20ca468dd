// Calls the user's code, which may throw, or destroy the object that calls it.
#ifndef NROS_SAFETY_FIREWALL_HPP
#define NROS_SAFETY_FIREWALL_HPP

#include <atomic>
#include <cstdint>
#include <nros_safety/result.hpp>

namespace nros {
namespace safety {
namespace detail {

class Firewall {
  public:
    // A stretch of calls on one thread. It learns if the firewall is destroyed meanwhile, so that
    // it never counts an exception in freed memory.
    class Passage {
      public:
        explicit Passage(Firewall &firewall) noexcept : firewall_(&firewall) {
#ifdef NROS_SAFETY_HOSTED
            outer_ = std::exchange(Innermost(), this);
#endif
        }

        Passage(const Passage &) = delete;
        Passage &operator=(const Passage &) = delete;

#ifdef NROS_SAFETY_HOSTED
        ~Passage() { Innermost() = outer_; }
#endif

        // What `call` gives, or `otherwise` if it throws.
        template <typename R, typename Call> R Run(R otherwise, Call &&call) noexcept {
#ifdef __cpp_exceptions
            try {
                return call();
            } catch (...) {
                if (firewall_ != nullptr) {
                    firewall_->caught_.fetch_add(1, std::memory_order_relaxed);
                }
                return otherwise;
            }
#else
            static_cast<void>(otherwise);
            return call();
#endif
        }

        // Whether `call` returned.
        template <typename Call> bool Run(Call &&call) noexcept {
            return Run(false, [&] {
                call();
                return true;
            });
        }

      private:
        friend Firewall;

        Firewall *firewall_;
#ifdef NROS_SAFETY_HOSTED
        Passage *outer_ = nullptr;
#endif
    };

    Firewall() = default;
    Firewall(const Firewall &) = delete;
    Firewall &operator=(const Firewall &) = delete;

#ifdef NROS_SAFETY_HOSTED
    // The owner's end call has waited for other threads, so only this one can be in a callback.
    ~Firewall() {
        for (Passage *passage = Innermost(); passage != nullptr; passage = passage->outer_) {
            if (passage->firewall_ == this) {
                passage->firewall_ = nullptr;
            }
        }
    }
#endif

    template <typename... Arguments> auto Run(Arguments &&...arguments) noexcept {
        return Passage(*this).Run(std::forward<Arguments>(arguments)...);
    }

    std::uint32_t Caught() const noexcept { return caught_.load(std::memory_order_relaxed); }

  private:
#ifdef NROS_SAFETY_HOSTED
    // Visible, so that all shared objects of a program have the same one.
    __attribute__((visibility("default"))) static Passage *&Innermost() noexcept {
        static thread_local Passage *innermost = nullptr;
        return innermost;
    }
#endif

    std::atomic<std::uint32_t> caught_{0};
};

// A callable as the callback of one C call.
template <typename Raw, typename Function> class Visitor {
  public:
    Visitor(Firewall &firewall, Function &function) noexcept
        : passage_(firewall), function_(function) {}

    static void Call(void *context, const Raw *raw) noexcept {
        auto &self = *static_cast<Visitor *>(context);
        self.threw_ |= !self.passage_.Run([&] { self.function_(*raw); });
    }

    // The C call's own error comes first.
    ErrorCode Outcome(ErrorCode code) const noexcept {
        return code == Errc::kOk && threw_ ? Errc::kCallbackThrew : code;
    }

  private:
    Firewall::Passage passage_;
    Function &function_;
    bool threw_ = false;
};

} // namespace detail
} // namespace safety
} // namespace nros

#endif
