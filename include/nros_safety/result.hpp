// A value or an error, in the manner of ara::core::Result.
#ifndef NROS_SAFETY_RESULT_HPP
#define NROS_SAFETY_RESULT_HPP

#include <cstdint>
#include <cstdlib>
#include <nros_safety/enums.hpp>
#include <utility>
#ifdef NROS_SAFETY_HOSTED
#include <cstdio>
#endif

namespace nros {
namespace safety {

// GCC takes the standard attribute in C++14 too, and only that one works on a class there.
#if __cplusplus >= 201703L || (!defined(__clang__) && defined(__GNUC__) && __GNUC__ >= 7)
#define NROS_SAFETY_NODISCARD [[nodiscard]]
#elif defined(__clang__)
#define NROS_SAFETY_NODISCARD __attribute__((warn_unused_result))
#else
#define NROS_SAFETY_NODISCARD
#endif

class ErrorCode {
  public:
    constexpr ErrorCode(Errc value = Errc::kOk, std::int32_t support_data = 0) noexcept
        : value_(value), support_data_(support_data) {}

    constexpr Errc Value() const noexcept { return value_; }
    // With Errc::kTransportFailed, what the transport gave.
    constexpr std::int32_t SupportData() const noexcept { return support_data_; }
    const char *Name() const noexcept {
        return nros_safety_result_name(static_cast<nros_safety_result>(value_));
    }
    const char *Message() const noexcept {
        return nros_safety_result_meaning(static_cast<nros_safety_result>(value_));
    }

    friend constexpr bool operator==(ErrorCode a, ErrorCode b) noexcept {
        return a.value_ == b.value_;
    }
    friend constexpr bool operator!=(ErrorCode a, ErrorCode b) noexcept { return !(a == b); }

  private:
    Errc value_;
    std::int32_t support_data_;
};

template <typename T> class Result;

template <> class NROS_SAFETY_NODISCARD Result<void> {
  public:
    constexpr Result(ErrorCode error = {}) noexcept : error_(error) {}

    constexpr bool HasValue() const noexcept { return error_ == Errc::kOk; }
    constexpr explicit operator bool() const noexcept { return HasValue(); }
    constexpr ErrorCode Error() const noexcept { return error_; }
    // Ends the program if there is an error, as ara::core does. A hosted one says why first.
    void Value() const noexcept {
        if (!HasValue()) {
#ifdef NROS_SAFETY_HOSTED
            static_cast<void>(std::fprintf(stderr, "nros-safety: Value() of the error %s: %s\n",
                                           error_.Name(), error_.Message()));
#endif
            std::abort();
        }
    }

  private:
    ErrorCode error_;
};

template <typename T> class NROS_SAFETY_NODISCARD Result : private Result<void> {
  public:
    // `call` fills in the value where it lies, and gives an ErrorCode.
    template <typename Call> static Result From(Call &&call) {
        Result result;
        static_cast<Result<void> &>(result) = call(result.value_);
        return result;
    }

    using Result<void>::HasValue;
    using Result<void>::operator bool;
    using Result<void>::Error;

    const T &Value() const &noexcept {
        Result<void>::Value();
        return value_;
    }
    T Value() &&noexcept { return static_cast<const Result &>(*this).Value(); }
    const T &operator*() const &noexcept { return Value(); }
    T operator*() &&noexcept { return Value(); }
    const T *operator->() const noexcept { return &Value(); }
    T ValueOr(T other) const noexcept { return HasValue() ? value_ : other; }

  private:
    Result() = default;

    T value_{};
};

namespace detail {

constexpr ErrorCode Code(nros_safety_result result, std::int32_t support_data = 0) noexcept {
    return {static_cast<Errc>(result), support_data};
}

// The value that a C call writes through its last argument, as a T.
template <typename T, typename Raw = T, typename Function, typename... Arguments>
Result<T> Output(Function function, Arguments... arguments) {
    return Result<T>::From([&](T &value) {
        Raw raw{};
        const ErrorCode code = Code(function(arguments..., &raw));
        value = static_cast<T>(raw);
        return code;
    });
}

// The C state of an object. It stays zeroed, and so refuses every call, unless init succeeds.
template <typename State> class Object {
  public:
    Object(const Object &) = delete;
    Object &operator=(const Object &) = delete;

    Result<void> InitResult() const noexcept { return init_; }
    // For the C API and the adapters.
    State *Native() noexcept { return &state_; }
    const State *Native() const noexcept { return &state_; }

  protected:
    Object() = default;
    ~Object() = default;

    // The source is left uninitialized, so that there is never a second sender.
    Object(Object &&other) noexcept
        : state_(std::exchange(other.state_, State{})),
          init_(std::exchange(other.init_, Errc::kNotInitialized)) {}
    Object &operator=(Object &&other) noexcept {
        state_ = std::exchange(other.state_, State{});
        init_ = std::exchange(other.init_, Errc::kNotInitialized);
        return *this;
    }

    void Initialized(nros_safety_result result) noexcept { init_ = Code(result); }

  private:
    State state_{};
    ErrorCode init_ = Errc::kNotInitialized;
};

// The same, for state that must stay where it is.
template <typename State> class PinnedObject : public Object<State> {
  public:
    PinnedObject(const PinnedObject &) = delete;
    PinnedObject &operator=(const PinnedObject &) = delete;

  protected:
    PinnedObject() = default;
    ~PinnedObject() = default;
};

} // namespace detail

inline const char *Version() noexcept { return nros_safety_version(); }

} // namespace safety
} // namespace nros

#endif
