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

std::optional<std::vector<BodyPart>> SplitMultipart(const Headers& headers,
                                                    std::string_view bytes) {
  static const RE2 boundary(R"re((?i);\s*boundary=(?:"([^"]+)"|([^;\s]+)))re", RE2::Latin1);
  static const RE2 name(R"re((?i);\s*name=(?:"([^"]*)"|([^;\s]+)))re", RE2::Latin1);
  static const RE2 filename(R"re((?i);\s*filename=(?:"([^"]*)"|([^;\s]+)))re", RE2::Latin1);
  if (!MediaType(headers).starts_with("multipart/")) return std::nullopt;
  const std::string mark = Captured(FindHeader(headers, "content-type").value_or(""), boundary);
  const std::vector<std::string> parts = Split("\r\n" + std::string(bytes), "\r\n--" + mark);
  if (mark.empty() || parts.size() < 2 || !parts.back().starts_with("--")) return std::nullopt;

  std::vector<BodyPart> read;
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::size_t gap = parts[i].find("\r\n\r\n");
    // A part may end with its headers.
    if (gap == std::string::npos && !parts[i].ends_with("\r\n")) return std::nullopt;
    BodyPart& part = read.emplace_back();
    for (const std::string& line : Split(parts[i].substr(0, gap), "\r\n")) {
      if (const std::size_t colon = line.find(':'); colon != std::string::npos)
        part.headers.push_back({line.substr(0, colon), std::string(Trim(line.substr(colon + 1)))});
    }
    if (gap != std::string::npos) part.content = parts[i].substr(gap + 4);
    const std::string_view parameters =
        FindHeader(part.headers, "content-disposition").value_or("");
    part.name = Captured(parameters, name);
    part.filename = Captured(parameters, filename);
  }
  return read;
}

std::optional<Tree> ParseMultipart(const Headers& headers, std::string_view bytes) {
  if (MediaType(headers) != "multipart/form-data") return std::nullopt;
  const std::optional<std::vector<BodyPart>> parts = SplitMultipart(headers, bytes);
  if (!parts) return std::nullopt;
  std::vector<Field> names;
  std::vector<Tree> values;
  for (const BodyPart& part : *parts) {
    names.push_back({part.name, ""});
    const std::string type(FindHeader(part.headers, "content-type").value_or(""));
    values.push_back(part.filename.empty() ? Tree(part.content)
                                           : Tree::Object({{"filename", part.filename},
                                                           {"type", type},
                                                           {"content", part.content}}));
  }
  Tree fields = FieldsToTree(names);
  fields.items() = std::move(values);
  return fields;
}

}  // namespace tracelore
