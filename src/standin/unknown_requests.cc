#include "standin/unknown_requests.h"

#include <fmt/core.h>

#include <utility>

#include "base/json.h"
#include "base/secrets/hiding.h"
#include "base/text.h"
#include "traffic/redaction/redaction.h"

namespace tracelore {
namespace {

// The first is nearly always the cause of the others.
constexpr std::size_t kMostNamedUnknown = 5;
constexpr std::size_t kMostLineBytes = 300;

std::string AsLine(std::string_view text) { return Printable(Abbreviated(text, kMostLineBytes)); }

}  // namespace

void UnknownRequests::Add(const Request& request, const Response& refusal) {
  if (++count_ > kMostNamedUnknown) return;
  const Tree body = ParseJson(WithoutSecrets(refusal, request).body).value_or(Tree());
  lines_ += fmt::format("  {} {}\n    Cause: {}.\n", AsLine(request.method),
                        AsLine(WithoutSecrets(request).target), AsLine(body["error"].text()));
  if (!body["nearest"].text().empty())
    lines_ += fmt::format("    Nearest known request: {}\n", AsLine(body["nearest"].text()));
}

std::string UnknownRequests::Take() {
  const auto count = static_cast<double>(std::exchange(count_, 0));
  if (count == 0) return "";
  return fmt::format(
      "The stand-in did not know {} of this test.\n{}To record the test, run it with "
      "TRACELORE_RECORD set to the URL of the real service.\n",
      Counted(count, "request"), std::exchange(lines_, ""));
}

}  // namespace tracelore
