#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/http.h"
#include "base/status.h"
#include "base/tree.h"
#include "standin/stubs/request_parts.h"

namespace tracelore {

// The `request` of a WireMock stub, or the pattern of a verification.
class RequestPattern {
 public:
  static StatusOr<RequestPattern> Read(const Tree& json, const std::string& pointer);

  bool Matches(const Addressed& asked) const;
  // From 0 for a match to 1.
  double Distance(const Addressed& asked) const;

 private:
  using Test = std::function<bool(const Addressed&)>;
  using Source = std::function<std::vector<std::string>(const Addressed&, const std::string& name)>;

  Status ReadUrl(const Tree& json, const std::string& pointer);
  Status ReadTest(const Tree& matcher, const std::string& pointer, const Source& source,
                  const std::string& name);
  Status ReadNamedTests(const Tree& json, const std::string& pointer);
  Status ReadPartTest(const Tree& json, const std::string& pointer);

  std::string url_;  // As it was written.
  Test url_test_;
  std::vector<Test> tests_;
};

}  // namespace tracelore
