#include "base/json_documents.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {
namespace {

using Visit = std::function<Status(JsonView, std::size_t)>;

bool SameName(std::string_view written, std::string_view name) {
  for (const char c : written) {
    if (c == '_' || c == '-' || c == ' ') continue;
    if (name.empty() || absl::ascii_tolower(c) != absl::ascii_tolower(name.front())) return false;
    name.remove_prefix(1);
  }
  return name.empty();
}

// A log line such as "[INFO] ready" does not.
bool StartsJson(std::string_view line) {
  if (line.starts_with('[')) line = Trim(line.substr(1));
  return line.empty() || line.starts_with('{');
}

// `text` starts with a document that spans lines, and runs to the end of the input.
Status VisitRemainder(std::string text, const std::string& file, std::size_t line,
                      const Visit& visit) {
  const std::size_t tail = text.find_last_of("}]") + 1;
  if (Trim(std::string_view(text).substr(tail)) == "```") text.resize(tail);
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);

  simdjson::dom::parser parser;
  simdjson::dom::document_stream documents;
  if (parser.parse_many(text, text.size()).get(documents) != simdjson::SUCCESS) {
    return ExplainBadJson(text, file, line);
  }
  std::string_view unread = text;
  const auto advance_to = [&](std::size_t offset) {
    const std::string_view passed = unread.substr(0, offset - (text.size() - unread.size()));
    line += std::ranges::count(passed, '\n');
    unread.remove_prefix(passed.size());
  };
  for (auto next = documents.begin(); next != documents.end(); ++next) {
    simdjson::dom::element document;
    if ((*next).get(document) != simdjson::SUCCESS) return ExplainBadJson(unread, file, line);
    advance_to(next.current_index());
    RETURN_IF_ERROR(visit(JsonView(document), line));
    advance_to(next.current_index() + next.source().size());
  }
  return Trim(unread).empty() ? OkStatus() : ExplainBadJson(unread, file, line);
}

}  // namespace

JsonView JsonView::operator[](std::string_view name) const {
  simdjson::dom::object object;
  if (!element_ || element_->get(object) != simdjson::SUCCESS) return {};
  for (const auto& [key, value] : object) {
    if (SameName(key, name)) return JsonView(value);
  }
  return {};
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> items;
  simdjson::dom::array array;
  simdjson::dom::object object;
  if (element_ && element_->get(array) == simdjson::SUCCESS) {
    for (const simdjson::dom::element item : array) items.emplace_back(item);
  } else if (element_ && element_->get(object) == simdjson::SUCCESS) {
    for (const auto& member : object) items.emplace_back(member.value);
  }
  return items;
}

std::string JsonView::text() const {
  if (!element_ || element_->is_null()) return "";
  std::string_view content;
  if (element_->get(content) == simdjson::SUCCESS) return std::string(content);
  if (element_->is_int64()) return std::to_string(element_->get_int64().value_unsafe());
  if (element_->type() == simdjson::dom::element_type::DOUBLE) {
    return FormatNumber(element_->get_double().value_unsafe());
  }
  return simdjson::minify(*element_);
}

std::optional<std::int64_t> JsonView::integer() const { return ParseInteger(Trim(text())); }

Status ForEachJsonDocument(Input& input, Skipped& skipped, const Visit& visit) {
  simdjson::dom::parser parser;
  for (std::size_t number = 1;; ++number) {
    ASSIGN_OR_RETURN(const std::optional<std::string_view> line, input.ReadLine());
    if (!line) return OkStatus();
    const std::string_view content = Trim(*line);
    if (content.empty()) continue;
    simdjson::dom::element document;
    if (!StartsJson(content)) {
      skipped.Add("a line that is not JSON", AtLine(input.name(), number));
    } else if (parser.parse(content.data(), content.size()).get(document) == simdjson::SUCCESS) {
      RETURN_IF_ERROR(visit(JsonView(document), number));
    } else {
      std::string text(*line);
      ASSIGN_OR_RETURN(const std::string_view rest, input.ReadRest());
      if (!rest.empty()) text.append("\n").append(rest);
      return VisitRemainder(std::move(text), input.name(), number, visit);
    }
  }
}

}  // namespace tracelore
