#pragma once

#include "standin/protocols/conversation.h"
#include "standin/protocols/pace.h"
#include "traffic/rpc/codec.h"

// Turns the plain answer to a call, which a delivery holds, into that of the client's protocol.
namespace tracelore {

// kNone unless the request should be read by the codec.
rpc::Dialect DialectFor(const rpc::Codec& codec, const Request& request);

Delivery RefuseCall(const rpc::Dialect& dialect, const Status& cause);

// `request` is as it came. With `is_exact`, a member that the schema lacks is an error.
void AnswerCall(const rpc::Translator& translator, const Request& request, const Pace& pace,
                bool is_exact, Delivery& delivery);
void HoldInCall(Conversation conversation, const rpc::Translator& translator,
                const Request& request, const Pace& pace, std::size_t max_bytes,
                Delivery& delivery);
Delivery OfferReflection(const rpc::Schema& schema, const rpc::Dialect& dialect,
                         const Request& request, std::size_t max_bytes);

// For protobuf over plain HTTP.
void EncodeBody(const rpc::Codec& codec, const Request& request, Delivery& delivery);

}  // namespace tracelore
