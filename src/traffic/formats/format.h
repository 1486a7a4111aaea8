#pragma once

#include <string>
#include <string_view>

#include "base/input.h"
#include "traffic/recording.h"

namespace tracelore {

struct RecordingFormat {
  std::string_view name;
  bool (*recognises)(std::string_view start);
  // `name` is what the file's sessions are called.
  Status (*read)(Input& input, const std::string& name, Recording& recording);
};

extern const RecordingFormat kHar;
extern const RecordingFormat kZippedHar;
extern const RecordingFormat kCassette;
extern const RecordingFormat kNock;
extern const RecordingFormat kTestProxy;
extern const RecordingFormat kApiDocument;
extern const RecordingFormat kHoverfly;
extern const RecordingFormat kWireMock;

}  // namespace tracelore
