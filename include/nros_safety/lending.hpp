// A sender's or receiver's state, which a publisher or subscriber takes over and hands back.
#ifndef NROS_SAFETY_LENDING_HPP
#define NROS_SAFETY_LENDING_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <nros_safety/result.hpp>

namespace nros {
namespace safety {
namespace detail {

// One end of the two-way link between a lender and its borrower.
class Link {
  public:
    explicit Link(void *storage) noexcept : storage_(storage) {}
    Link(const Link &) = delete;
    Link &operator=(const Link &) = delete;
    ~Link() { Cut(); }

    // The storage at the other end, or NULL if there is none.
    void *Far() const noexcept { return peer_ != nullptr ? peer_->storage_ : nullptr; }

    void Join(Link &peer) noexcept {
        peer_ = &peer;
        peer.peer_ = this;
    }

    void Cut() noexcept {
        if (peer_ != nullptr) {
            std::exchange(peer_, nullptr)->peer_ = nullptr;
        }
    }

    void TakePlaceOf(Link &other) noexcept {
        Cut();
        if (other.peer_ != nullptr) {
            Join(*std::exchange(other.peer_, nullptr));
        }
    }

  private:
    void *storage_;
    Link *peer_ = nullptr;
};

// While its state is lent it is a proxy for the borrower's, wherever it is moved to.
template <typename State> class Lender : private Object<State> {
  public:
    using Object<State>::InitResult;

    // For the C API and the adapters. The address changes when a loan begins or ends.
    State *Native() noexcept {
        return link_.Far() != nullptr ? static_cast<State *>(link_.Far()) : Object<State>::Native();
    }
    const State *Native() const noexcept {
        return link_.Far() != nullptr ? static_cast<State *>(link_.Far()) : Object<State>::Native();
    }

  protected:
    Lender() = default;
    ~Lender() = default;

    Lender(Lender &&other) noexcept { *this = std::move(other); }
    Lender &operator=(Lender &&other) noexcept {
        if (this != &other) {
            link_.TakePlaceOf(other.link_);
            Object<State>::operator=(std::move(other));
        }
        return *this;
    }

    using Object<State>::Initialized;

  private:
    template <typename...> friend class Borrower;

    Link link_{Object<State>::Native()};
};

// Room for the state of any format. Because the state lies here, nothing that happens to the lender
// can take it away or swap it for another's.
template <typename... States> class Borrower {
  public:
    Borrower() = default;
    Borrower(const Borrower &) = delete;
    Borrower &operator=(const Borrower &) = delete;
    ~Borrower() { HandBack(); }

    // Takes the lender's state over for `use(State *)`, and keeps it if that succeeds.
    template <typename State, typename Use>
    nros_safety_result Borrow(Lender<State> &lender, Use use) noexcept {
        if (lender.link_.Far() != nullptr) {
            return NROS_SAFETY_IN_USE;
        }
        len_ = sizeof(State);
        std::memcpy(Room<State>(), lender.Native(), len_);
        std::memset(lender.Native(), 0, len_);
        link_.Join(lender.link_);
        const nros_safety_result result = use(Room<State>());
        if (result != NROS_SAFETY_OK) {
            HandBack();
        }
        return result;
    }

    template <typename State> State *Room() noexcept {
        static_assert(sizeof(State) <= sizeof room_, "there is no room for this format");
        return reinterpret_cast<State *>(&room_);
    }

  private:
    void HandBack() noexcept {
        if (void *const home = link_.Far()) {
            std::memcpy(home, &room_, len_);
            link_.Cut();
        }
    }

    std::uint64_t room_[std::max({sizeof(States)...}) / sizeof(std::uint64_t)] = {};
    std::size_t len_ = 0;
    Link link_{&room_};
};

} // namespace detail
} // namespace safety
} // namespace nros

#endif
