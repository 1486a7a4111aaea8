#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

// The latest version of each stored format. tests/fixtures holds a file of every version, and each
// must always open.
namespace tracelore::formats {

struct Format {
  std::string_view name;
  std::int64_t version;
  std::string_view mark;  // What its files call their format, if they say it in text.

  // An error if a later program wrote the file.
  Status CheckVersion(std::int64_t found, std::string_view where) const;
  // The same for a file that is about to be replaced, and an error if it is of another kind.
  // `flag` gave the path.
  Status CheckBeforeReplacing(const std::string& path, std::string_view flag) const;
};

constexpr Format kRecording{"recording", 1};
constexpr Format kModel{"model", 3, "tracelore-model"};
constexpr Format kOverrides{"overrides file", 1};
constexpr Format kRules{"rules file", 1, "tracelore-rules"};
constexpr Format kDigest{"digest", 2, "tracelore-digest"};
constexpr Format kStore{"store", 1};
constexpr Format kCheckpoint{"checkpoint", 1};
constexpr Format kProbes{"journal of probes", 1};
constexpr Format kSettings{"settings file", 1};

inline constexpr std::array kAll = {kRecording, kModel,      kOverrides, kRules,   kDigest,
                                    kStore,     kCheckpoint, kProbes,    kSettings};

}  // namespace tracelore::formats
