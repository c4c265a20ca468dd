// Plain values as payloads.
#ifndef NROS_SAFETY_VALUE_HPP
#define NROS_SAFETY_VALUE_HPP

#include <nros_safety.h>
#include <nros_safety/span.hpp>
#include <type_traits>
#include <utility>

namespace nros {
namespace safety {

struct Message;
class Sample;

namespace detail {

// Containers, spans, iterators and references: their own bytes are not what they stand for.
template <typename T>
auto HasElements(T *value) -> decltype(value->data(), value->size(), std::true_type{});
template <typename T>
auto IsRange(T *value) -> decltype(value->begin(), value->end(), std::true_type{});
template <typename T> auto IsDereferenced(T *value) -> decltype(**value, std::true_type{});
template <typename T>
auto IsReference(T *value) -> std::is_same<decltype(value->get()), typename T::type &>;
std::false_type HasElements(...);
std::false_type IsRange(...);
std::false_type IsDereferenced(...);
std::false_type IsReference(...);

template <typename T>
struct PointsElsewhere
    : std::integral_constant<bool, decltype(HasElements(std::declval<T *>()))::value ||
                                       decltype(IsRange(std::declval<T *>()))::value ||
                                       decltype(IsDereferenced(std::declval<T *>()))::value ||
                                       decltype(IsReference(std::declval<T *>()))::value> {};
template <> struct PointsElsewhere<Message> : std::true_type {};
template <> struct PointsElsewhere<Sample> : std::true_type {};
template <> struct PointsElsewhere<nros_safety_bytes> : std::true_type {};
template <> struct PointsElsewhere<nros_safety_message> : std::true_type {};

// A bool is left out, because most bytes are no bool.
template <typename T>
using IfValue =
    std::enable_if_t<std::is_trivially_copyable<T>::value &&
                     (std::is_class<T>::value || std::is_union<T>::value ||
                      std::is_enum<T>::value || std::is_arithmetic<T>::value) &&
                     !std::is_same<T, bool>::value &&
                     !std::is_convertible<const T &, Bytes>::value && !PointsElsewhere<T>::value>;

template <typename T> Bytes BytesOf(const T &value) noexcept {
    return {&reinterpret_cast<const std::uint8_t &>(value), sizeof value};
}

} // namespace detail
} // namespace safety
} // namespace nros

#endif
