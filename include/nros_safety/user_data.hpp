// Up to three application bytes that travel with a time base.
#ifndef NROS_SAFETY_USER_DATA_HPP
#define NROS_SAFETY_USER_DATA_HPP

#include <array>
#include <nros_safety/result.hpp>
#include <nros_safety/span.hpp>

namespace nros {
namespace safety {

constexpr std::size_t kMaxUserDataSize = NROS_SAFETY_USER_DATA_MAX_SIZE;

using DataIdList = std::array<std::uint8_t, 16>;

// Always at most three bytes. The default is the empty value.
class UserData {
  public:
    using Wire = std::array<std::uint8_t, NROS_SAFETY_USER_DATA_WIRE_LEN>;
    using TlvBytes = std::array<std::uint8_t, NROS_SAFETY_USER_DATA_TLV_LEN>;

    // A sub-TLV's seven bytes. Empty user data has no sub-TLV, so its is empty.
    class Tlv : public TlvBytes {
      public:
        Tlv(const TlvBytes &bytes = {}) noexcept : TlvBytes(bytes) {}
        std::size_t size() const noexcept { return size_; }
        bool empty() const noexcept { return size_ == 0; }
        iterator end() noexcept { return begin() + size_; }
        const_iterator end() const noexcept { return begin() + size_; }
        const_iterator cend() const noexcept { return end(); }

      private:
        friend class UserData;
        std::uint8_t size_ = NROS_SAFETY_USER_DATA_TLV_LEN;
    };

    static constexpr std::size_t kMaxUserDataSize = safety::kMaxUserDataSize;

    static Result<UserData> Create(Bytes bytes) noexcept {
        return Read(nros_safety_user_data_set, bytes);
    }
    static Result<UserData> FromWire(Bytes bytes) noexcept {
        return Read(nros_safety_user_data_from_wire, bytes);
    }
    static Result<UserData> FromTlv(Bytes bytes) noexcept {
        return Read(nros_safety_user_data_from_tlv, bytes);
    }
    static Result<UserData> FromSecuredTlv(Bytes bytes, const DataIdList &list,
                                           std::uint16_t sequence_id) noexcept {
        return Read(nros_safety_user_data_from_secured_tlv, bytes, list.data(), sequence_id);
    }

    // From any vendor's ara::tsync::UserData: a struct with `size` and `data`.
    template <typename Vendor> static Result<UserData> FromAra(const Vendor &theirs) noexcept {
        static_assert(sizeof theirs.data >= kMaxUserDataSize && sizeof theirs.data[0] == 1,
                      "not three bytes");
        // The library refuses a size above three before it reads a byte.
        return Create({reinterpret_cast<const std::uint8_t *>(&theirs.data[0]),
                       static_cast<std::size_t>(theirs.size)});
    }

    template <typename Vendor> Vendor ToAra() const noexcept {
        Vendor theirs{};
        theirs.size = static_cast<decltype(theirs.size)>(raw_.size);
        for (std::size_t index = 0; index < kMaxUserDataSize; ++index) {
            theirs.data[index] =
                static_cast<std::remove_reference_t<decltype(theirs.data[0])>>(raw_.data[index]);
        }
        return theirs;
    }

    // The bytes that count.
    const std::uint8_t *data() const noexcept { return raw_.data; }
    std::size_t size() const noexcept { return raw_.size; }

    // Gives how many bytes were copied.
    Result<std::size_t> CopyTo(MutableBytes buffer) const noexcept {
        return detail::Output<std::size_t>(nros_safety_user_data_get, &raw_, buffer.data(),
                                           buffer.size());
    }

    Wire ToWire() const noexcept {
        Wire wire{};
        nros_safety_user_data_to_wire(&raw_, wire.data(), wire.size());
        return wire;
    }
    Tlv ToTlv() const noexcept { return WriteTlv(nros_safety_user_data_to_tlv); }
    Tlv ToSecuredTlv(const DataIdList &list, std::uint16_t sequence_id) const noexcept {
        return WriteTlv(nros_safety_user_data_to_secured_tlv, list.data(), sequence_id);
    }

    friend bool operator==(const UserData &a, const UserData &b) noexcept {
        return detail::Output<bool>(nros_safety_user_data_equal, &a.raw_, &b.raw_).ValueOr(false);
    }
    friend bool operator!=(const UserData &a, const UserData &b) noexcept { return !(a == b); }

  private:
    template <typename Function, typename... Arguments>
    static Result<UserData> Read(Function function, Bytes bytes, Arguments... arguments) noexcept {
        return Result<UserData>::From([&](UserData &value) {
            return detail::Code(function(&value.raw_, arguments..., bytes.data(), bytes.size()));
        });
    }

    template <typename Function, typename... Arguments>
    Tlv WriteTlv(Function function, Arguments... arguments) const noexcept {
        Tlv tlv;
        if (function(&raw_, arguments..., tlv.data(), tlv.size()) != NROS_SAFETY_OK) {
            tlv.size_ = 0;
        }
        return tlv;
    }

    nros_safety_user_data raw_{};
};

} // namespace safety
} // namespace nros

#endif
