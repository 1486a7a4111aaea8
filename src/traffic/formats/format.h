#pragma once

#include <string_view>

#include "base/input.h"
#include "traffic/recording.h"

namespace tracelore {

struct RecordingFormat {
  std::string_view name;
  bool (*recognises)(std::string_view start);
  Status (*read)(Input& input, Recording& recording);
};

extern const RecordingFormat kHar;

}  // namespace tracelore
