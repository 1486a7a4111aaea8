#include "traffic/message/multipart.h"

#include <re2/re2.h>

#include "base/text.h"
#include "traffic/message/fields.h"

namespace tracelore {
namespace {

// Empty if the text does not give one.
std::string Captured(std::string_view text, const RE2& pattern) {
  std::string quoted;
  std::string bare;
  RE2::PartialMatch(text, pattern, &quoted, &bare);
  return quoted + bare;
}

}  // namespace

std::optional<Tree> ParseMultipart(const Headers& headers, std::string_view bytes) {
  static const RE2 boundary(R"re((?i);\s*boundary=(?:"([^"]+)"|([^;\s]+)))re", RE2::Latin1);
  static const RE2 name(R"re((?i);\s*name=(?:"([^"]*)"|([^;\s]+)))re", RE2::Latin1);
  static const RE2 filename(R"re((?i);\s*filename=(?:"([^"]*)"|([^;\s]+)))re", RE2::Latin1);
  static const RE2 type(R"re((?i)\ncontent-type:\s*()([^\r]+))re", RE2::Latin1);
  static const RE2 disposition(R"re((?i)\ncontent-disposition:\s*()([^\r]+))re", RE2::Latin1);
  if (MediaType(headers) != "multipart/form-data") return std::nullopt;
  const std::string mark = Captured(FindHeader(headers, "content-type").value_or(""), boundary);
  const std::vector<std::string> parts = Split("\r\n" + std::string(bytes), "\r\n--" + mark);
  if (mark.empty() || parts.size() < 2 || !parts.back().starts_with("--")) return std::nullopt;

  std::vector<Field> names;
  std::vector<Tree> values;
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::size_t gap = parts[i].find("\r\n\r\n");
    // A part may end with its headers.
    if (gap == std::string::npos && !parts[i].ends_with("\r\n")) return std::nullopt;
    const std::string head = parts[i].substr(0, gap);
    const Tree content = gap == std::string::npos ? "" : parts[i].substr(gap + 4);
    const std::string parameters = Captured(head, disposition);
    const std::string file = Captured(parameters, filename);
    names.push_back({Captured(parameters, name), ""});
    values.push_back(file.empty() ? content
                                  : Tree::Object({{"filename", file},
                                                  {"type", Captured(head, type)},
                                                  {"content", content}}));
  }
  Tree fields = FieldsToTree(names);
  fields.items() = std::move(values);
  return fields;
}

}  // namespace tracelore
