// A view of contiguous elements, in the manner of ara::core::Span.
#ifndef NROS_SAFETY_SPAN_HPP
#define NROS_SAFETY_SPAN_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace nros {
namespace safety {

namespace detail {

template <typename T>
using IsByte =
    std::integral_constant<bool, sizeof(T) == 1 && std::is_trivially_copyable<T>::value &&
                                     !std::is_same<std::remove_cv_t<T>, bool>::value>;

// The same type, or for bytes any other kind of byte, and no loss of const.
template <typename From, typename To>
using IfViewable =
    std::enable_if_t<(std::is_same<std::remove_const_t<From>, std::remove_const_t<To>>::value ||
                      (std::is_same<std::remove_const_t<To>, std::uint8_t>::value &&
                       IsByte<From>::value)) &&
                     (std::is_const<To>::value || !std::is_const<From>::value)>;

template <typename Container>
using ElementOf = std::remove_pointer_t<decltype(std::declval<Container &>().data())>;

} // namespace detail

template <typename T> class Span {
  public:
    constexpr Span() noexcept = default;
    constexpr Span(T *data, std::size_t size) noexcept : data_(data), size_(size) {}

    // A string literal is left out, because its NUL would count.
    template <typename U, std::size_t N, typename = detail::IfViewable<U, T>,
              typename = std::enable_if_t<!std::is_same<U, const char>::value>>
    Span(U (&array)[N]) noexcept : Span(reinterpret_cast<T *>(&array[0]), N) {}

    // Anything with data() and size(): std::array, std::vector, std::string, any vendor's span.
    template <typename Container, typename = detail::IfViewable<detail::ElementOf<Container>, T>,
              typename = std::enable_if_t<!std::is_same<std::decay_t<Container>, Span>::value>>
    Span(Container &&container) noexcept
        : Span(reinterpret_cast<T *>(container.data()),
               static_cast<std::size_t>(container.size())) {}

    constexpr T *data() const noexcept { return data_; }
    constexpr std::size_t size() const noexcept { return size_; }
    constexpr bool empty() const noexcept { return size_ == 0; }
    constexpr T *begin() const noexcept { return data_; }
    constexpr T *end() const noexcept { return data_ + size_; }
    constexpr T &operator[](std::size_t index) const noexcept { return data_[index]; }

    // Both stop at the end of the span.
    constexpr Span first(std::size_t count) const noexcept {
        return {data_, count < size_ ? count : size_};
    }
    constexpr Span subspan(std::size_t offset) const noexcept {
        return offset < size_ ? Span{data_ + offset, size_ - offset} : Span{end(), 0};
    }

  private:
    T *data_ = nullptr;
    std::size_t size_ = 0;
};

namespace detail {

// A span is trivially copyable, and so, alone among what owns its elements, is a std::array.
template <typename T>
struct Owns : std::integral_constant<bool, !std::is_trivially_copyable<T>::value> {};
template <typename T, std::size_t N> struct Owns<std::array<T, N>> : std::true_type {};
template <typename T> struct Owns<const T> : Owns<T> {};
template <typename T> struct Owns<T &> : std::false_type {};

} // namespace detail

// A span that is kept beyond the call, so that a temporary container would leave it dangling.
template <typename T> class KeptSpan : public Span<T> {
  public:
    constexpr KeptSpan() noexcept = default;
    constexpr KeptSpan(T *data, std::size_t size) noexcept : Span<T>(data, size) {}

    template <typename From,
              typename = std::enable_if_t<!std::is_same<std::decay_t<From>, KeptSpan>::value &&
                                          std::is_convertible<From, Span<T>>::value &&
                                          !detail::Owns<From>::value>>
    KeptSpan(From &&from) noexcept : Span<T>(std::forward<From>(from)) {}
};

using KeptBytes = KeptSpan<const std::uint8_t>;
using Bytes = Span<const std::uint8_t>;
using MutableBytes = Span<std::uint8_t>;

} // namespace safety
} // namespace nros

#endif
