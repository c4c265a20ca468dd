// Span, Result, Callable, UserData and Queue.
#include "tests.hpp"
#include <memory>
#include <string>
#include <vector>

using namespace nros::safety;

namespace {

enum class VendorByte : unsigned char {};

struct VendorSpan {
    const VendorByte *data() const { return bytes; }
    std::ptrdiff_t size() const { return len; }
    const VendorByte *bytes;
    std::ptrdiff_t len;
};

struct VendorUserData {
    std::uint16_t size;
    VendorByte data[3];
};

static_assert(!std::is_convertible<const std::vector<std::uint8_t> &, MutableBytes>::value,
              "const is kept");
static_assert(!std::is_convertible<std::vector<std::uint16_t> &, Bytes>::value,
              "only bytes are bytes");
static_assert(!std::is_convertible<const char (&)[3], Bytes>::value, "a literal's NUL would count");
static_assert(!std::is_move_constructible<Queue<1, 1>>::value, "a queue points into itself");
static_assert(!std::is_convertible<Result<int>, bool>::value, "the conversion is explicit");

void SpansTakeEveryContainer() {
    const VendorByte theirs[] = {VendorByte(1), VendorByte(2)};
    std::vector<std::uint8_t> vector = {1, 2};
    const std::string text = "\1\2";
    for (const Bytes bytes : {Bytes(theirs), Bytes(VendorSpan{theirs, 2}), Bytes(vector),
                              Bytes(text), Bytes(MutableBytes(vector))}) {
        CHECK(bytes.size() == 2 && bytes[1] == 2 && bytes.subspan(1)[0] == 2);
        CHECK(bytes.subspan(3).empty() && bytes.first(3).size() == 2);
    }
}

void CallablesOwnTheirCaptures() {
    const auto shared = std::make_shared<int>(7);
    {
        const Callable<int()> first = [shared] { return *shared; };
        Callable<int()> second = [] { return 0; };
        second = first;
        CHECK(second() == 7 && shared.use_count() == 3 && !Callable<int()>());
    }
    CHECK(shared.use_count() == 1);
}

void UserDataIsChecked() {
    VendorUserData theirs = {2, {VendorByte(1), VendorByte(2), VendorByte(9)}};
    const UserData ours = UserData::FromAra(theirs).Value();
    CHECK(ours.size() == 2 && ours != UserData() &&
          ours.ToWire() == (UserData::Wire{{2, 1, 2, 0}}));
    CHECK(ours.ToAra<VendorUserData>().data[2] == VendorByte(0) &&
          ours.ToAra<VendorUserData>().size == 2);
    CHECK(*UserData::FromWire(ours.ToWire()) == ours && *UserData::FromTlv(ours.ToTlv()) == ours);
    FAILS(UserData::FromSecuredTlv(ours.ToSecuredTlv({{1}}, 0), {{1}}, 1), kUserDataCrcFailure);
    const UserData::Tlv none = UserData().ToTlv();
    CHECK(none.begin() == none.end() && Bytes(UserData().ToSecuredTlv({{1}}, 0)).empty());
    CHECK(*UserData::FromTlv(UserData::Tlv{{0x61, 5, 2, 1, 2, 0, 0}}) == ours);
    FAILS(UserData::FromTlv(UserData::Tlv{{0x61, 5, 0, 0, 0, 0, 0}}), kMalformedUserData);

    CHECK(*ours.CopyTo(theirs.data) == 2 && theirs.data[2] == VendorByte(9));

    theirs.size = 257;
    const Result<UserData> refused = UserData::FromAra(theirs);
    CHECK(!refused.HasValue() && refused.ValueOr(ours) == ours);
    CHECK(strcmp(refused.Error().Name(), "user_data_too_large") == 0);
}

void TheQueueHasEveryForm() {
    Queue<40, 4> queue;
    std::array<std::uint8_t, 4> buffer{};
    FAILS(queue.Pop(buffer), kQueueEmpty);
    WORKS(queue.Push(std::string("abcd")));
    FAILS(queue.Pop(MutableBytes(buffer).first(3)), kBufferTooSmall);
    CHECK(queue.Pop(buffer)->size() == 4 && buffer[3] == 'd');

    queue.Reserve().Value()[0] = 9;
    WORKS(queue.Commit(1));
    CHECK(queue.Peek()->size() == 1 && queue.Peek().Value()[0] == 9);
    WORKS(queue.Release());

    std::vector<std::vector<std::uint8_t>> messages;
    messages.reserve(70);
    for (std::uint8_t index = 0; index < 70; ++index) {
        messages.emplace_back(index % 4 + 1, index);
    }
    Queue<40, 4>::Batch<36> batch;
    CHECK(queue.PushBatch(messages) == 40);
    WORKS(queue.PopBatch(batch));
    CHECK(batch.size() == 36 && batch[34].size() == 3 && batch[34][2] == 34);
    CHECK(queue.Stats().len == 4 && queue.Stats().refused == 1);
}

} // namespace

void TestValues() {
    SpansTakeEveryContainer();
    CallablesOwnTheirCaptures();
    UserDataIsChecked();
    TheQueueHasEveryForm();
}
