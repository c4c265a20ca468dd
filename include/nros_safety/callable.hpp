// Lambdas stored in place.
#ifndef NROS_SAFETY_CALLABLE_HPP
#define NROS_SAFETY_CALLABLE_HPP

#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

namespace nros {
namespace safety {

constexpr std::size_t kMaxCallableSize = 64;
// The transport error of a transport that threw.
constexpr std::int32_t kTransportThrew = std::numeric_limits<std::int32_t>::min();

namespace detail {

// Whether it holds only references and plain values, and cannot change them.
template <typename F, typename... Arguments>
constexpr auto IsPlainLambda(int /*preferred*/)
    -> decltype(void(std::declval<const F &>()(std::declval<Arguments>()...)), bool{}) {
    return std::is_trivially_copy_constructible<F>::value &&
           std::is_trivially_destructible<F>::value && !std::is_copy_assignable<F>::value;
}
template <typename F, typename... Arguments> constexpr bool IsPlainLambda(long /*otherwise*/) {
    return false;
}

template <typename... Arguments> struct HasOutput : std::false_type {};
template <typename T>
struct HasOutput<T &> : std::integral_constant<bool, !std::is_const<T>::value> {};

} // namespace detail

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
        // A copy may destroy its owner and go on, but must not lend out a capture.
        constexpr bool kRunsAsCopy =
            detail::IsPlainLambda<F, Arguments...>(0) && !detail::HasOutput<Arguments...>::value;
        std::conditional_t<kRunsAsCopy, F, F &> runner = *static_cast<F *>(function);
        return static_cast<R>(runner(arguments...));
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

} // namespace safety
} // namespace nros

#endif
