// nros-safety for C++14 and later: the C API as classes, in namespace nros::safety.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// The contracts are those of nros_safety.h. Beyond them:
//
// - Objects embed their storage, and nothing here uses the heap, exceptions or RTTI.
// - A constructor cannot fail. InitResult() says whether it accepted its config; if not, every call
//   on the object is refused with Errc::kNotInitialized, and no sample is usable.
// - Senders and receivers can be moved but not copied. What others point into can be neither.
// - A publisher or a subscriber holds the state of its sender or receiver, which may be moved or
//   destroyed meanwhile. On a hosted system, objects may end in any order and from most callbacks.
// - A lambda is stored in place, and may capture up to kMaxCallableSize bytes.
// - An exception from a transport, a callback or a clock is caught before it reaches the library.
//   A transport's becomes the transport error kTransportThrew. Each is counted by the object's
//   ExceptionCount(). Dispatch and Poll also give Errc::kCallbackThrew for their own callback's.
#ifndef NROS_SAFETY_HPP
#define NROS_SAFETY_HPP

#include <nros_safety/queue.hpp>
#include <nros_safety/user_data.hpp>

#ifdef NROS_SAFETY_E2E
#include <nros_safety/attachment.hpp>
#include <nros_safety/autosar.hpp>
#include <nros_safety/bus.hpp>
#include <nros_safety/channel.hpp>
#include <nros_safety/frame.hpp>
#include <nros_safety/publisher.hpp>
#include <nros_safety/service.hpp>
#include <nros_safety/subscriber.hpp>
#ifdef NROS_SAFETY_HOSTED
#include <nros_safety/threads.hpp>
#endif
#endif

#endif
