// Weka's attribute-relation file format, dense or sparse. The last attribute is the outcome.
#include <fmt/core.h>
#include <re2/re2.h>

#include <span>

#include "base/text.h"
#include "traces/formats/format.h"
#include "traces/formats/table_columns.h"

namespace tracelore {
namespace {

bool IsArff(std::string_view start) {
  static const RE2 declaration(R"((?im)^\s*@(relation|attribute)\s)", RE2::Latin1);
  return RE2::PartialMatch(start, declaration);
}

struct Token {
  std::string text;
  bool quoted = false;

  bool Is(std::string_view bare) const { return !quoted && EqualsIgnoringCase(text, bare); }
};

char Unescaped(char c) {
  const std::size_t known = std::string_view("ntr").find(c);
  return known == std::string_view::npos ? c : "\n\t\r"[known];
}

// Reads from the quote at `at` to past its closing one.
std::optional<std::string> ReadQuoted(std::string_view line, std::size_t& at) {
  const char quote = line[at++];
  std::string text;
  while (at < line.size()) {
    const char c = line[at++];
    if (c == quote) return text;
    text += c == '\\' && at < line.size() ? Unescaped(line[at++]) : c;
  }
  return std::nullopt;
}

// Commas and spaces separate, braces stand alone, and % starts a comment. Nothing for an open
// quote.
std::optional<std::vector<Token>> Tokenize(std::string_view line) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < line.size() && line[at] != '%';) {
    const char first = line[at];
    if (first == '\'' || first == '"') {
      std::optional<std::string> text = ReadQuoted(line, at);
      if (!text) return std::nullopt;
      tokens.push_back({std::move(*text), true});
    } else if (Contains(", \t\r", line.substr(at, 1))) {
      ++at;
    } else {
      const std::size_t end = std::max(at + 1, line.find_first_of(", \t\r{}%", at));
      tokens.push_back({std::string(line.substr(at, end - at))});
      at = end;
    }
  }
  return tokens;
}

class ArffReader {
 public:
  ArffReader(std::string file, TraceData& data) : file_(std::move(file)), data_(data) {}

  Status ReadLine(std::string_view text) {
    ++line_;
    const std::optional<std::vector<Token>> tokens = Tokenize(text);
    if (!tokens) return Flaw("a quote is never closed", "close it");
    if (tokens->empty()) return OkStatus();
    if (!IsUtf8(text)) return NotUtf8(AtLine(file_, line_));
    if (!columns_.empty()) return ReadRow(*tokens);
    if (tokens->front().Is("@attribute")) return Declare(*tokens);
    return tokens->front().Is("@data") ? StartData() : OkStatus();
  }

  Status Finish() const {
    if (!columns_.empty()) return OkStatus();
    return Flaw("the file ends before @data", "copy it again if it is cut off");
  }

 private:
  struct Declaration {
    Column::Type type = Column::Type::kText;
    std::vector<std::string> values;  // Empty if any value is allowed.
  };

  Status Flaw(std::string_view cause, std::string_view remedy) const {
    return BadInput(AtLine(file_, line_), cause, remedy);
  }

  Status Declare(const std::vector<Token>& tokens) {
    Declaration declared;
    const std::string type = tokens.size() < 3 ? "" : Lower(tokens[2].text);
    if (IsOneOf(type, {"numeric", "real", "integer"})) {
      declared.type = Column::Type::kNumber;
    } else if (type == "{" && tokens.back().Is("}")) {
      for (std::size_t i = 3; i + 1 < tokens.size(); ++i) declared.values.push_back(tokens[i].text);
    } else if (IsOneOf(type, {"string", "date"})) {
      declared.type = Column::Type::kUndecided;
    } else {
      return Flaw("the attribute has no usable type", "use numeric, string, date or {a, b}");
    }
    names_.push_back(tokens[1].text);
    declarations_.push_back(std::move(declared));
    return OkStatus();
  }

  Status StartData() {
    if (names_.empty()) return Flaw("@data comes before any @attribute", "declare the attributes");
    ASSIGN_OR_RETURN(columns_, AddHeader(names_, AtLine(file_, line_), data_.table));
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      Column& column = data_.table.column(columns_[i]);
      if (column.code_count() == kFirstValue) column.set_type(declarations_[i].type);
      for (const std::string& value : declarations_[i].values) column.Encode(value);
    }
    data_.outcome_column = data_.table.column(columns_.back()).name();
    return OkStatus();
  }

  // "{1 x, 4 y}" leaves the other attributes at 0 or at their first value.
  StatusOr<std::vector<Token>> ExpandSparse(std::span<const Token> pairs) const {
    std::vector<Token> cells;
    cells.reserve(declarations_.size());
    for (const Declaration& declared : declarations_) {
      cells.push_back({declared.values.empty() ? "0" : declared.values.front(), true});
    }
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      const std::int64_t index = ParseInteger(pairs[i].text).value_or(-1);
      if (index < 0 || index >= std::ssize(cells) || i + 1 == pairs.size()) {
        return Flaw("a sparse row has a bad index", "write {INDEX VALUE, ...}, counting from 0");
      }
      cells[index] = pairs[i + 1];
    }
    return cells;
  }

  Status ReadRow(std::vector<Token> cells) {
    RowInfo info = data_.RowAt(line_);
    if (cells.size() > 3 && cells[cells.size() - 3].Is("{") && cells.back().Is("}")) {
      info.weight = ParseNumber(cells[cells.size() - 2].text).value_or(0);
      if (info.weight <= 0) return Flaw("the weight is not a positive number", "correct it");
      cells.resize(cells.size() - 3);
    }
    if (cells.front().Is("{") && cells.back().Is("}")) {
      ASSIGN_OR_RETURN(cells, ExpandSparse(std::span(cells).subspan(1, cells.size() - 2)));
    }
    if (cells.size() != columns_.size()) {
      return Flaw(fmt::format("{} values for {} attributes", cells.size(), columns_.size()),
                  "write ? for a missing value, or copy the file again if it is cut off");
    }
    const RowId row = data_.table.AddRow(info);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].Is("?")) continue;
      Column& column = data_.table.column(columns_[i]);
      const bool allowed = column.is_numeric()
                               ? ParseNumber(cells[i].text).has_value()
                               : declarations_[i].values.empty() || column.Find(cells[i].text);
      if (!allowed) {
        return Flaw(fmt::format("'{}' is not a value of {}", Abbreviated(cells[i].text), names_[i]),
                    "correct it or its @attribute line");
      }
      column.Set(row, column.Encode(cells[i].text));
    }
    return OkStatus();
  }

  std::string file_;
  TraceData& data_;
  std::size_t line_ = 0;
  std::vector<std::string> names_;
  std::vector<Declaration> declarations_;
  std::vector<std::size_t> columns_;
};

Status ReadArff(Input& input, TraceData& data) {
  ArffReader reader(input.name(), data);
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<std::string_view> line, input.ReadLine());
    if (!line) return reader.Finish();
    RETURN_IF_ERROR(reader.ReadLine(*line));
  }
}

}  // namespace

const TraceFormat kArff{"ARFF", IsArff, ReadArff};

}  // namespace tracelore
