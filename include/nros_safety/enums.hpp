// The constants of nros_safety.h, which says what each means. Generated; do not edit.
#ifndef NROS_SAFETY_ENUMS_HPP
#define NROS_SAFETY_ENUMS_HPP

#include <nros_safety.h>

namespace nros {
namespace safety {

enum class Errc : nros_safety_result {
    kOk = NROS_SAFETY_OK,
    kNullPointer = NROS_SAFETY_NULL_POINTER,
    kMisalignedPointer = NROS_SAFETY_MISALIGNED_POINTER,
    kNotInitialized = NROS_SAFETY_NOT_INITIALIZED,
    kWrongType = NROS_SAFETY_WRONG_TYPE,
    kStateMoved = NROS_SAFETY_STATE_MOVED,
    kBufferTooSmall = NROS_SAFETY_BUFFER_TOO_SMALL,
    kMessageTooLarge = NROS_SAFETY_MESSAGE_TOO_LARGE,
    kWrongLength = NROS_SAFETY_WRONG_LENGTH,
    kBadArgument = NROS_SAFETY_BAD_ARGUMENT,
    kBusy = NROS_SAFETY_BUSY,
    kClosed = NROS_SAFETY_CLOSED,
    kInUse = NROS_SAFETY_IN_USE,
    kTransportFailed = NROS_SAFETY_TRANSPORT_FAILED,
    kNoMessage = NROS_SAFETY_NO_MESSAGE,
    kNoEvent = NROS_SAFETY_NO_EVENT,
    kOutOfResources = NROS_SAFETY_OUT_OF_RESOURCES,
    kStopped = NROS_SAFETY_STOPPED,
    kAbandoned = NROS_SAFETY_ABANDONED,
    kCallbackThrew = NROS_SAFETY_CALLBACK_THREW,
    kQueueFull = NROS_SAFETY_QUEUE_FULL,
    kQueueEmpty = NROS_SAFETY_QUEUE_EMPTY,
    kNotReserved = NROS_SAFETY_NOT_RESERVED,
    kNotPeeked = NROS_SAFETY_NOT_PEEKED,
    kUserDataTooLarge = NROS_SAFETY_USER_DATA_TOO_LARGE,
    kMalformedUserData = NROS_SAFETY_MALFORMED_USER_DATA,
    kUserDataCrcFailure = NROS_SAFETY_USER_DATA_CRC_FAILURE,
    kMalformedSomeip = NROS_SAFETY_MALFORMED_SOMEIP,
    kNotAUsableRequest = NROS_SAFETY_NOT_A_USABLE_REQUEST,
    kNotAMethodProfile = NROS_SAFETY_NOT_A_METHOD_PROFILE,
    kNotUsable = NROS_SAFETY_NOT_USABLE,
    kClockFailed = NROS_SAFETY_CLOCK_FAILED,
    kForked = NROS_SAFETY_FORKED,
    kDuplicateTopic = NROS_SAFETY_DUPLICATE_TOPIC,
    kNotStarted = NROS_SAFETY_NOT_STARTED,
    kUnknownId = NROS_SAFETY_UNKNOWN_ID,
    kNoCounts = NROS_SAFETY_NO_COUNTS,
    kTooManyCalls = NROS_SAFETY_TOO_MANY_CALLS,
    kNoAnswerWanted = NROS_SAFETY_NO_ANSWER_WANTED,
    kBadMaxAgeNs = NROS_SAFETY_BAD_MAX_AGE_NS,
    kBadMaxSkewNs = NROS_SAFETY_BAD_MAX_SKEW_NS,
    kBadSlotSilenceNs = NROS_SAFETY_BAD_SLOT_SILENCE_NS,
    kBadMinPayloadLen = NROS_SAFETY_BAD_MIN_PAYLOAD_LEN,
    kBadMaxPayloadLen = NROS_SAFETY_BAD_MAX_PAYLOAD_LEN,
    kBadSources = NROS_SAFETY_BAD_SOURCES,
    kBadSourceCapacity = NROS_SAFETY_BAD_SOURCE_CAPACITY,
    kBadAllowList = NROS_SAFETY_BAD_ALLOW_LIST,
    kBadAnySource = NROS_SAFETY_BAD_ANY_SOURCE,
    kBadAcceptUnprotected = NROS_SAFETY_BAD_ACCEPT_UNPROTECTED,
    kBadProfile = NROS_SAFETY_BAD_PROFILE,
    kBadDataId = NROS_SAFETY_BAD_DATA_ID,
    kBadDataIdList = NROS_SAFETY_BAD_DATA_ID_LIST,
    kBadDataIdMode = NROS_SAFETY_BAD_DATA_ID_MODE,
    kBadOffsetBits = NROS_SAFETY_BAD_OFFSET_BITS,
    kBadCrcOffsetBits = NROS_SAFETY_BAD_CRC_OFFSET_BITS,
    kBadCounterOffsetBits = NROS_SAFETY_BAD_COUNTER_OFFSET_BITS,
    kBadDataIdNibbleOffsetBits = NROS_SAFETY_BAD_DATA_ID_NIBBLE_OFFSET_BITS,
    kBadMinLen = NROS_SAFETY_BAD_MIN_LEN,
    kBadMaxLen = NROS_SAFETY_BAD_MAX_LEN,
    kBadMaxDeltaCounter = NROS_SAFETY_BAD_MAX_DELTA_COUNTER,
    kBadSyncCounterInit = NROS_SAFETY_BAD_SYNC_COUNTER_INIT,
    kBadMaxNoNewOrRepeatedData = NROS_SAFETY_BAD_MAX_NO_NEW_OR_REPEATED_DATA,
    kBadBeforeRelease42 = NROS_SAFETY_BAD_BEFORE_RELEASE_4_2,
    kBadInvertCrc = NROS_SAFETY_BAD_INVERT_CRC,
    kBadSourceId = NROS_SAFETY_BAD_SOURCE_ID,
    kBadMessageType = NROS_SAFETY_BAD_MESSAGE_TYPE,
    kBadMessageResult = NROS_SAFETY_BAD_MESSAGE_RESULT,
    kBadCounter = NROS_SAFETY_BAD_COUNTER,
    kBadStandardReceiver = NROS_SAFETY_BAD_STANDARD_RECEIVER,
    kBadSomeip = NROS_SAFETY_BAD_SOMEIP,
    kBadWindowSizeInit = NROS_SAFETY_BAD_WINDOW_SIZE_INIT,
    kBadWindowSizeValid = NROS_SAFETY_BAD_WINDOW_SIZE_VALID,
    kBadWindowSizeInvalid = NROS_SAFETY_BAD_WINDOW_SIZE_INVALID,
    kBadMinOkInit = NROS_SAFETY_BAD_MIN_OK_INIT,
    kBadMinOkValid = NROS_SAFETY_BAD_MIN_OK_VALID,
    kBadMinOkInvalid = NROS_SAFETY_BAD_MIN_OK_INVALID,
    kBadMaxErrorInit = NROS_SAFETY_BAD_MAX_ERROR_INIT,
    kBadMaxErrorInvalid = NROS_SAFETY_BAD_MAX_ERROR_INVALID,
    kBadClearToInvalid = NROS_SAFETY_BAD_CLEAR_TO_INVALID,
    kBadTransitToInvalidExtended = NROS_SAFETY_BAD_TRANSIT_TO_INVALID_EXTENDED,
    kBadKeepWindowOnError = NROS_SAFETY_BAD_KEEP_WINDOW_ON_ERROR,
    kBadDepth = NROS_SAFETY_BAD_DEPTH,
    kBadQueueMaxLen = NROS_SAFETY_BAD_QUEUE_MAX_LEN,
    kBadTopic = NROS_SAFETY_BAD_TOPIC,
    kBadTransport = NROS_SAFETY_BAD_TRANSPORT,
    kBadClock = NROS_SAFETY_BAD_CLOCK,
    kBadTimeoutNs = NROS_SAFETY_BAD_TIMEOUT_NS,
    kBadIntervalNs = NROS_SAFETY_BAD_INTERVAL_NS,
    kBadThresholds = NROS_SAFETY_BAD_THRESHOLDS,
    kBadEventLog = NROS_SAFETY_BAD_EVENT_LOG,
    kBadTicksPerSecond = NROS_SAFETY_BAD_TICKS_PER_SECOND,
    kBadWatch = NROS_SAFETY_BAD_WATCH,
    kBadFrameLen = NROS_SAFETY_BAD_FRAME_LEN,
    kBadBytes = NROS_SAFETY_BAD_BYTES,
    kBadPaddedLen = NROS_SAFETY_BAD_PADDED_LEN,
    kBadPeriodMs = NROS_SAFETY_BAD_PERIOD_MS,
    kBadTimeoutMs = NROS_SAFETY_BAD_TIMEOUT_MS,
    kBadFirstTimeoutMs = NROS_SAFETY_BAD_FIRST_TIMEOUT_MS,
    kBadChannelCount = NROS_SAFETY_BAD_CHANNEL_COUNT,
    kRepeatedId = NROS_SAFETY_REPEATED_ID,
    kBadGroups = NROS_SAFETY_BAD_GROUPS,
    kBadChecksumOffsetBits = NROS_SAFETY_BAD_CHECKSUM_OFFSET_BITS,
    kBadChecksumBigEndian = NROS_SAFETY_BAD_CHECKSUM_BIG_ENDIAN,
    kBadCrcStart = NROS_SAFETY_BAD_CRC_START,
    kBadPrepended = NROS_SAFETY_BAD_PREPENDED,
    kBadAppended = NROS_SAFETY_BAD_APPENDED,
    kBadConstant = NROS_SAFETY_BAD_CONSTANT,
    kBadConstants = NROS_SAFETY_BAD_CONSTANTS,
    kBadCounterBits = NROS_SAFETY_BAD_COUNTER_BITS,
    kBadCounterPlace = NROS_SAFETY_BAD_COUNTER_PLACE,
    kBadCounterModulus = NROS_SAFETY_BAD_COUNTER_MODULUS,
    kBadCounterStep = NROS_SAFETY_BAD_COUNTER_STEP,
    kBadRole = NROS_SAFETY_BAD_ROLE,
    kBadDirection = NROS_SAFETY_BAD_DIRECTION,
    kBadChannelOrder = NROS_SAFETY_BAD_CHANNEL_ORDER,
    kBadResponse = NROS_SAFETY_BAD_RESPONSE,
    kBadMethodCoverage = NROS_SAFETY_BAD_METHOD_COVERAGE,
    kBadRun = NROS_SAFETY_BAD_RUN,
    kBadCalls = NROS_SAFETY_BAD_CALLS,
    kBadClients = NROS_SAFETY_BAD_CLIENTS,
    kBadLongestDelayNs = NROS_SAFETY_BAD_LONGEST_DELAY_NS,
    kBadInterfaceVersion = NROS_SAFETY_BAD_INTERFACE_VERSION,
};

#ifdef NROS_SAFETY_E2E

enum class Status : nros_safety_status {
    kNotChecked = NROS_SAFETY_STATUS_NOT_CHECKED,
    kOk = NROS_SAFETY_STATUS_OK,
    kSequenceGap = NROS_SAFETY_STATUS_SEQUENCE_GAP,
    kRestarted = NROS_SAFETY_STATUS_RESTARTED,
    kHeaderTooShort = NROS_SAFETY_STATUS_HEADER_TOO_SHORT,
    kMalformedHeader = NROS_SAFETY_STATUS_MALFORMED_HEADER,
    kUnprotected = NROS_SAFETY_STATUS_UNPROTECTED,
    kCrcFailure = NROS_SAFETY_STATUS_CRC_FAILURE,
    kWrongDataId = NROS_SAFETY_STATUS_WRONG_DATA_ID,
    kWrongSource = NROS_SAFETY_STATUS_WRONG_SOURCE,
    kSchemaViolation = NROS_SAFETY_STATUS_SCHEMA_VIOLATION,
    kStaleSample = NROS_SAFETY_STATUS_STALE_SAMPLE,
    kFutureSample = NROS_SAFETY_STATUS_FUTURE_SAMPLE,
    kTooManySources = NROS_SAFETY_STATUS_TOO_MANY_SOURCES,
    kDuplicate = NROS_SAFETY_STATUS_DUPLICATE,
    kOutOfOrder = NROS_SAFETY_STATUS_OUT_OF_ORDER,
    kTooLarge = NROS_SAFETY_STATUS_TOO_LARGE,
    kWrongLengthField = NROS_SAFETY_STATUS_WRONG_LENGTH_FIELD,
    kWrongMethod = NROS_SAFETY_STATUS_WRONG_METHOD,
    kWrongSequence = NROS_SAFETY_STATUS_WRONG_SEQUENCE,
    kInitial = NROS_SAFETY_STATUS_INITIAL,
    kSynchronizing = NROS_SAFETY_STATUS_SYNCHRONIZING,
    kNoNewData = NROS_SAFETY_STATUS_NO_NEW_DATA,
    kTimeout = NROS_SAFETY_STATUS_TIMEOUT,
    kTransportError = NROS_SAFETY_STATUS_TRANSPORT_ERROR,
    kProbation = NROS_SAFETY_STATUS_PROBATION,
    kRepeatedRun = NROS_SAFETY_STATUS_REPEATED_RUN,
    kWaitedTooLong = NROS_SAFETY_STATUS_WAITED_TOO_LONG,
    kStateChanged = NROS_SAFETY_STATUS_STATE_CHANGED,
    kLivenessChanged = NROS_SAFETY_STATUS_LIVENESS_CHANGED,
    kUnknownId = NROS_SAFETY_STATUS_UNKNOWN_ID,
    kSuspended = NROS_SAFETY_STATUS_SUSPENDED,
};

enum class Hint : nros_safety_hint {
    kNone = NROS_SAFETY_HINT_NONE,
    kSharedIdentity = NROS_SAFETY_HINT_SHARED_IDENTITY,
    kSteadyDelay = NROS_SAFETY_HINT_STEADY_DELAY,
    kBlankHeader = NROS_SAFETY_HINT_BLANK_HEADER,
    kPadded = NROS_SAFETY_HINT_PADDED,
    kErrorReply = NROS_SAFETY_HINT_ERROR_REPLY,
    kStrayResponse = NROS_SAFETY_HINT_STRAY_RESPONSE,
    kOvertaken = NROS_SAFETY_HINT_OVERTAKEN,
};

enum class AutosarStatus : nros_safety_autosar_status {
    kNone = NROS_SAFETY_AUTOSAR_STATUS_NONE,
    kOk = NROS_SAFETY_AUTOSAR_STATUS_OK,
    kOkSomeLost = NROS_SAFETY_AUTOSAR_STATUS_OK_SOME_LOST,
    kRepeated = NROS_SAFETY_AUTOSAR_STATUS_REPEATED,
    kWrongSequence = NROS_SAFETY_AUTOSAR_STATUS_WRONG_SEQUENCE,
    kNoNewData = NROS_SAFETY_AUTOSAR_STATUS_NO_NEW_DATA,
    kError = NROS_SAFETY_AUTOSAR_STATUS_ERROR,
    kWrongCrc = NROS_SAFETY_AUTOSAR_STATUS_WRONG_CRC,
    kInitial = NROS_SAFETY_AUTOSAR_STATUS_INITIAL,
    kSync = NROS_SAFETY_AUTOSAR_STATUS_SYNC,
    kInputError = NROS_SAFETY_AUTOSAR_STATUS_INPUT_ERROR,
};

enum class ProfileCheckStatus : nros_safety_check_status {
    kCheckDisabled = 255, // ara::com's name; no check here can be disabled
    kNotAvailable = NROS_SAFETY_CHECK_STATUS_NOT_AVAILABLE,
    kOk = NROS_SAFETY_CHECK_STATUS_OK,
    kRepeated = NROS_SAFETY_CHECK_STATUS_REPEATED,
    kWrongSequence = NROS_SAFETY_CHECK_STATUS_WRONG_SEQUENCE,
    kError = NROS_SAFETY_CHECK_STATUS_ERROR,
    kNoNewData = NROS_SAFETY_CHECK_STATUS_NO_NEW_DATA,
};

enum class SMState : nros_safety_channel_state {
    kStateMDisabled = NROS_SAFETY_CHANNEL_DISABLED, // ara::com's name
    kNoData = NROS_SAFETY_CHANNEL_NO_DATA,
    kInit = NROS_SAFETY_CHANNEL_INIT,
    kValid = NROS_SAFETY_CHANNEL_VALID,
    kInvalid = NROS_SAFETY_CHANNEL_INVALID,
    kDisabled = NROS_SAFETY_CHANNEL_DISABLED,
};

enum class Liveness : nros_safety_liveness {
    kWaiting = NROS_SAFETY_LIVENESS_WAITING,
    kAlive = NROS_SAFETY_LIVENESS_ALIVE,
    kSilent = NROS_SAFETY_LIVENESS_SILENT,
    kNeverSpoke = NROS_SAFETY_LIVENESS_NEVER_SPOKE,
    kUnwatched = NROS_SAFETY_LIVENESS_UNWATCHED,
};

enum class DataIdMode : nros_safety_data_id_mode {
    kBoth = NROS_SAFETY_DATA_ID_BOTH,
    kAlt = NROS_SAFETY_DATA_ID_ALT,
    kLow = NROS_SAFETY_DATA_ID_LOW,
    kNibble = NROS_SAFETY_DATA_ID_NIBBLE,
};

enum class MessageType : nros_safety_message_type {
    kRequest = NROS_SAFETY_MESSAGE_TYPE_REQUEST,
    kResponse = NROS_SAFETY_MESSAGE_TYPE_RESPONSE,
};

enum class MessageResult : nros_safety_message_result {
    kOk = NROS_SAFETY_MESSAGE_RESULT_OK,
    kError = NROS_SAFETY_MESSAGE_RESULT_ERROR,
};

enum class SomeipCoverage : nros_safety_someip_coverage {
    kFromRequestId = NROS_SAFETY_SOMEIP_FROM_REQUEST_ID,
    kFromPayload = NROS_SAFETY_SOMEIP_FROM_PAYLOAD,
};

enum class ReportKind : nros_safety_report_kind {
    kUnknown = NROS_SAFETY_REPORT_UNKNOWN,
    kEvent = NROS_SAFETY_REPORT_EVENT,
    kRequest = NROS_SAFETY_REPORT_REQUEST,
    kAnswer = NROS_SAFETY_REPORT_ANSWER,
    kErrorReply = NROS_SAFETY_REPORT_ERROR_REPLY,
    kTimeout = NROS_SAFETY_REPORT_TIMEOUT,
    kStrayResponse = NROS_SAFETY_REPORT_STRAY_RESPONSE,
    kChange = NROS_SAFETY_REPORT_CHANGE,
};

#endif // NROS_SAFETY_E2E

} // namespace safety
} // namespace nros

#endif
