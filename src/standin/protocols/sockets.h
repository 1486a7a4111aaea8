#pragma once

#include "standin/protocols/conversation.h"
#include "standin/protocols/pace.h"

namespace tracelore {

// Accepts the request as a WebSocket, and holds the conversation on it.
void HoldOnSocket(Conversation conversation, const Request& request, const Pace& pace,
                  std::size_t max_bytes, Delivery& delivery);

}  // namespace tracelore
