#include "virtualize/unknown_request.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kComparedBytes = 200;

// Edits between two "METHOD /path" texts, segment by segment. "{name}" matches any segment.
std::size_t Distance(const std::vector<std::string>& asked, std::string_view known) {
  const std::vector<std::string> parts = Split(known.substr(0, kComparedBytes), "/");
  std::size_t distance = asked[0] == parts[0] ? 0 : 2;
  for (std::size_t i = 1; i < std::max(asked.size(), parts.size()); ++i) {
    const std::string_view a = i < asked.size() ? asked[i] : std::string_view();
    const std::string_view b = i < parts.size() ? parts[i] : std::string_view();
    distance += b.starts_with('{') && !a.empty() ? 1 : 2 * EditDistance(a, b);
    if (a.empty() != b.empty()) ++distance;
  }
  return distance;
}

}  // namespace

Answer AnswerUnknown(const Request& request, std::string_view reason,
                     const std::vector<std::string>& known) {
  const std::string asked = request.method + " " + std::string(request.path());
  const std::vector<std::string> parts = Split(asked.substr(0, kComparedBytes), "/");
  std::pair<std::size_t, std::string_view> nearest(std::string::npos, "");
  for (const std::string& candidate : known) {
    nearest = std::min(nearest, {Distance(parts, candidate), candidate});
  }
  const Tree body = Tree::Object({{"error", std::string(reason)},
                                  {"request", request.method + " " + request.target},
                                  {"nearest", std::string(nearest.second)},
                                  {"remedy", "record this request, and learn again"}});
  return {{501, {{"Content-Type", "application/json"}}, ToJson(body) + "\n"}, Basis::kUnknown};
}

}  // namespace tracelore
