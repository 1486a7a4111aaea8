#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tracelore {

struct JunitCase {
  enum class Result : std::uint8_t { kPassed, kFailed, kError };

  std::string name;
  Result result = Result::kPassed;
  std::string message;
  std::vector<std::string> details;
};

// The report of one command, as CI servers read it.
std::string JunitXml(const std::string& command, const std::vector<JunitCase>& cases);

}  // namespace tracelore
