#pragma once

#include <optional>
#include <string>

#include "base/tree.h"
#include "traffic/recording.h"

namespace tracelore {

// The body that the `response` of a mapping gives; nothing if its base64 is damaged.
std::optional<std::string> MappedBody(const Tree& response);

// Among equals, the mapping with the highest wins.
std::int64_t InsertionIndex(const Mapping& mapping);

// WireMock loads every such file, whichever key comes first.
bool IsAmongMappings(const std::string& file);

// Makes a session of the mappings of each folder that stand for one exchange.
void AddMappedSessions(Recording& recording);

}  // namespace tracelore
