#include "learn/versions.h"

#include <re2/re2.h>

#include "base/text.h"

namespace tracelore {
namespace {

// Whether it names what was deployed, as git_sha, deployment and image.tag do.
bool NamesRelease(std::string_view attribute) {
  static const RE2 release(
      "((git|vcs|ref|head|app|service|source|code|commit|docker|is)_)*"
      "(sha|commit|revision|deploy|deployment|rollout|canary|image_tag)(_(id|sha|hash|name))?");
  return RE2::FullMatch(Join(Words(attribute.substr(attribute.rfind(':') + 1)), "_"), release);
}

}  // namespace

bool IsSpelledLikeVersion(const std::string& value) {
  static const RE2 version(R"((v\d+|v?\d+\.\d+(\.\d+)?)([-+][\w.-]+)?)");
  return RE2::FullMatch(value, version);
}

bool IsOlderVersion(const std::string& one, const std::string& other) {
  const auto numbers = [](re2::StringPiece text) {
    static const RE2 next(R"([v.]?(\d{1,9}))");
    std::vector<int> found;
    for (int number = 0; RE2::Consume(&text, next, &number);) found.push_back(number);
    return found;
  };
  return IsSpelledLikeVersion(one) && IsSpelledLikeVersion(other) && numbers(one) < numbers(other);
}

bool HoldsVersions(const Column& column) {
  if (column.role() != Column::Role::kInput) return column.role() == Column::Role::kVersion;
  if (NamesRelease(column.name())) return true;
  if (column.is_numeric()) return false;
  // One may be called "unknown" or "canary".
  std::size_t others = 0;
  for (Code code = kFirstValue; code < column.code_count() && others < 2; ++code)
    others += IsSpelledLikeVersion(column.text(code)) ? 0 : 1;
  return others < 2 && column.code_count() > kFirstValue + 2 * others;
}

}  // namespace tracelore
