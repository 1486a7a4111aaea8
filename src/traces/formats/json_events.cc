// Objects that are each a row, one on each line or all in an array. Nested names get dots, and what
// an object lacks is absent.
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/json_documents.h"
#include "base/limits.h"
#include "base/text.h"
#include "traces/formats/format.h"
#include "traces/json_fields.h"

namespace tracelore {
namespace {

// One object alone is more likely some other kind of file.
bool HoldsObjects(std::string_view start) {
  static const RE2 objects(
      R"re((?m)\A(?:[^,;\t|\n]*\n|[^{\n]*\n)?\s*\[\s*\{\s*"|^\s*\{.*\}\s*\n(?:.*\n)?\s*\{\s*"|^\}\s*\n\{)re",
      RE2::Latin1);
  return RE2::PartialMatch(start, objects);
}

bool IsJsonEvents(std::string_view start) {
  static const RE2 wrapped(
      R"re((?is)^\s*\{.*?"(data|rows|results?|records|hits|logs|entries|values?|items|events)"\s*:\s*\[\s*\{)re",
      RE2::Latin1);
  return HoldsObjects(start) || RE2::PartialMatch(start, wrapped);
}

// The rows within an API's answer, such as {"data": [...]}; else the document itself.
JsonView Unwrapped(JsonView document, int depth = 0) {
  // An event may list its own items, though seldom so many.
  constexpr std::size_t kManyItems = 20;
  JsonView rows = document;
  std::size_t most = 0;
  document.ForEachMember([&](std::string_view name, JsonView member) {
    if (member.is_object() && depth == 0) member = Unwrapped(member, 1);
    const std::vector<JsonView> items =
        member.is_array() ? member.items() : std::vector<JsonView>();
    const bool holds_rows = IsOneOf(Lower(name), {"data", "rows", "result", "results", "records",
                                                  "hits", "logs", "entries", "value"});
    if (items.size() <= most || !items[0].is_object() ||
        items.size() < (holds_rows ? 2 : kManyItems))
      return;
    rows = member;
    most = items.size();
  });
  return rows;
}

class EventReader {
 public:
  EventReader(std::string file, TraceData& data) : file_(std::move(file)), data_(data) {}

  Status Read(JsonView document, std::size_t line) {
    if (!document.is_array()) return ReadEvent(document, line);
    for (const JsonView event : document.items())
      RETURN_IF_ERROR(ReadEvent(event["_source"].is_object() ? event["_source"] : event, line));
    return OkStatus();
  }

 private:
  Status ReadEvent(JsonView event, std::size_t line) {
    Table& table = data_.table;
    if (!event.is_object()) {
      data_.skipped.Add("an event that is not an object", AtLine(file_, line));
      return OkStatus();
    }
    const RowId row = table.AddRow(data_.RowAt(line), kAbsent);
    // Healthy events may say no more than that their error is null.
    if (row == 0) {
      event.ForEachMember([&](std::string_view name, JsonView value) {
        if (EqualsIgnoringCase(name, "error") && !value.is_object()) ColumnOf(name);
      });
    }
    ForEachJsonField(event, [&](std::string_view name, std::string_view value) {
      value = Trim(value);
      if (value.empty() || table.columns().size() > limits::kMaxColumns) return;
      Column& column = table.column(ColumnOf(name));
      column.AddValue(row, column.Encode(value));
    });
    if (table.columns().size() <= limits::kMaxColumns) return OkStatus();
    return BadInput(AtLine(file_, line),
                    fmt::format("more than {} different fields", Grouped(limits::kMaxColumns)),
                    "keep ids out of the names of fields");
  }

  // Names that differ only in letter case are one column.
  std::size_t ColumnOf(std::string_view name) {
    const std::uint32_t spelling = spellings_.Add(name);
    if (spelling < columns_.size()) return columns_[spelling];
    const auto [first, is_new] = by_lower_name_.try_emplace(Lower(Trim(name)));
    if (is_new) first->second = data_.table.AddColumn(Trim(name), kAbsent);
    return columns_.emplace_back(first->second);
  }

  std::string file_;
  TraceData& data_;
  StringPool spellings_;
  std::vector<std::size_t> columns_;
  std::map<std::string, std::size_t> by_lower_name_;
};

Status ReadJsonEvents(Input& input, TraceData& data) {
  EventReader reader(input.name(), data);
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kSniffBytes));
  const bool is_alone = !HoldsObjects(start.substr(0, kSniffBytes)) &&
                        Trim(start).starts_with('{') && start.find("}\n{") == start.npos;
  return ForEachJsonDocument(input, data.skipped, [&](JsonView document, std::size_t line) {
    return reader.Read(is_alone ? Unwrapped(document) : document, line);
  });
}

}  // namespace

const TraceFormat kJsonEvents{"JSON events", IsJsonEvents, ReadJsonEvents};

}  // namespace tracelore
