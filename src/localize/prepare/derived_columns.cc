#include "localize/prepare/derived_columns.h"

#include "base/limits.h"
#include "base/templates.h"
#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "traces/facts.h"

namespace tracelore {
namespace {

// The first may be a scanner's garbage.
constexpr Code kProbedValues = 5;

bool MayHoldIds(const Column& column) {
  const std::string& name = column.name();
  if (name.ends_with(kTemplateSuffix) ||
      IsOneOf(name, {kFailureMessageColumn, kFailurePathColumn}) || NamesEffect(name) ||
      NamesId(name) || NamesVersion(name) || column.is_numeric() ||
      HasWord(KeyOf(name), {"referer", "referrer", "route", "process", "upstream"}))
    return false;
  if (HasWord(KeyOf(name), {"message", "msg", "operation", "destination", "topic", "subject"}))
    return true;
  for (Code code = kFirstValue; code < std::min(column.code_count(), kFirstValue + kProbedValues);
       ++code) {
    if (IsUrlOrSql(column.text(code))) return true;
  }
  return false;
}

template <typename Change>
Column Recoded(const Column& column, std::string name, Change change) {
  Column changed(std::move(name));
  std::vector<Code> codes = {kUnknown, kAbsent};
  for (Code code = kFirstValue; code < column.code_count(); ++code)
    codes.push_back(changed.Encode(change(column.text(code))));
  changed.AppendRecoded(column, codes);
  return changed;
}

}  // namespace

void AddTemplates(Table& table) {
  for (std::size_t i = 0, count = table.columns().size();
       i < count && table.columns().size() < limits::kMaxColumns; ++i) {
    const Column& column = table.columns()[i];
    std::string name = column.name() + std::string(kTemplateSuffix);
    if (MayHoldIds(column) && table.Find(name) == nullptr)
      table.PutColumn(Recoded(column, std::move(name), WithoutIds));
  }
}

void KeepLastUpstream(Table& table) {
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    Column& column = table.column(i);
    if (!HasWord(column.name(), {"upstream"}) || HasWord(column.name(), {"error", "reason"}))
      continue;
    const auto last = [](const std::string& text) {
      return Contains(text, ", ") || Contains(text, " : ") ? text.substr(text.rfind(' ') + 1)
                                                           : text;
    };
    column = Recoded(column, column.name(), last);
  }
}

}  // namespace tracelore
