// Lambdas stored in place, and called so that no exception leaves them.
#ifndef NROS_SAFETY_CALLABLE_HPP
#define NROS_SAFETY_CALLABLE_HPP

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <nros_safety/result.hpp>
#include <type_traits>
#include <utility>

namespace nros {
namespace safety {

constexpr std::size_t kMaxCallableSize = 64;
// The transport error of a transport that threw.
constexpr std::int32_t kTransportThrew = std::numeric_limits<std::int32_t>::min();

template <typename Signature> class Callable;

// Like std::function, without a heap.
template <typename R, typename... Arguments> class Callable<R(Arguments...)> {
  public:
    Callable() = default;

    template <typename F, typename = std::enable_if_t<!std::is_same<F, Callable>::value>,
              typename Given = decltype(std::declval<F &>()(std::declval<Arguments>()...))>
    Callable(F function) : operations_(OperationsOf<F>()) {
        static_assert(sizeof(F) <= kMaxCallableSize,
                      "this callable is too large: capture by reference");
        static_assert(alignof(F) <= alignof(std::max_align_t), "this callable is over-aligned");
        static_assert(!std::is_same<Given, bool>::value || !std::is_same<R, std::int32_t>::value,
                      "a transport gives 0 for success, so a bool would be read backwards");
        static_assert(!std::is_same<R, bool>::value || std::is_same<Given, bool>::value ||
                          std::is_class<Given>::value,
                      "a type check gives a bool: an error code would pass as true");
        new (storage_) F(std::move(function));
    }

    Callable(const Callable &other) { CopyFrom(other); }

    Callable &operator=(const Callable &other) {
        if (this != &other) {
            Clear();
            CopyFrom(other);
        }
        return *this;
    }

    ~Callable() { Clear(); }

    explicit operator bool() const noexcept { return operations_ != nullptr; }
    R operator()(Arguments... arguments) { return operations_->call(storage_, arguments...); }

  private:
    struct Operations {
        R (*call)(void *, Arguments...);
        void (*copy)(void *, const void *);
        void (*destroy)(void *);
    };

    template <typename F> static R Call(void *function, Arguments... arguments) {
        return static_cast<R>((*static_cast<F *>(function))(arguments...));
    }
    template <typename F> static void Copy(void *to, const void *from) {
        new (to) F(*static_cast<const F *>(from));
    }
    template <typename F> static void Destroy(void *function) { static_cast<F *>(function)->~F(); }
    template <typename F> static const Operations *OperationsOf() noexcept {
        static constexpr Operations kOperations = {Call<F>, Copy<F>, Destroy<F>};
        return &kOperations;
    }

    void CopyFrom(const Callable &other) {
        if (other) {
            other.operations_->copy(storage_, other.storage_);
            operations_ = other.operations_;
        }
    }

    void Clear() noexcept {
        if (operations_ != nullptr) {
            std::exchange(operations_, nullptr)->destroy(storage_);
        }
    }

    alignas(std::max_align_t) unsigned char storage_[kMaxCallableSize] = {};
    const Operations *operations_ = nullptr;
};

namespace detail {

// Stands between the library and the user's code.
class Firewall {
  public:
    // What `call` gives, or `otherwise` if it throws.
    template <typename R, typename Call> R Run(R otherwise, Call &&call) noexcept {
#ifdef __cpp_exceptions
        try {
            return call();
        } catch (...) {
            caught_.fetch_add(1, std::memory_order_relaxed);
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

    std::uint32_t Caught() const noexcept { return caught_.load(std::memory_order_relaxed); }

  private:
    std::atomic<std::uint32_t> caught_{0};
};

// A callable as the callback of one C call.
template <typename Raw, typename Function> class Visitor {
  public:
    Visitor(Firewall &firewall, Function &function) noexcept
        : firewall_(firewall), function_(function) {}

    static void Call(void *context, const Raw *raw) noexcept {
        auto &self = *static_cast<Visitor *>(context);
        self.threw_ |= !self.firewall_.Run([&] { self.function_(*raw); });
    }

    // The C call's own error comes first.
    ErrorCode Outcome(ErrorCode code) const noexcept {
        return code == Errc::kOk && threw_ ? Errc::kCallbackThrew : code;
    }

  private:
    Firewall &firewall_;
    Function &function_;
    bool threw_ = false;
};

} // namespace detail

} // namespace safety
} // namespace nros

#endif
