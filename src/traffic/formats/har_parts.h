#pragma once

#include "base/tree.h"
#include "traffic/recording.h"

// The timed parts of an entry: `_parts`, or `_webSocketMessages` as Chrome writes them.
namespace tracelore {

Tree PartsOf(const Exchange& exchange);
std::vector<Beat> ReadParts(const Tree& parts);

Tree SocketMessagesOf(const Exchange& exchange);
// Sets the bodies and the beats. The exchange must have its time.
void ReadSocketMessages(const Tree& messages, Exchange& exchange);

}  // namespace tracelore
