#include "base/json_documents.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_mending.h"
#include "base/parallel.h"
#include "base/text.h"

namespace tracelore {
namespace {

using Visit = std::function<Status(JsonView, std::size_t)>;

constexpr std::size_t kBatchBytesPerParser = 1 << 19;
// One for every two threads: parsing is the smaller part, and moving a tree between cores is dear.
constexpr std::size_t kMaxParsers = 8;
// The first line of a document that spans lines is seldom longer.
constexpr std::size_t kOpeningBytes = 40;

// A log line such as "[INFO] ready" does not.
bool StartsJson(std::string_view line) {
  for (int depth = 0; depth < 2 && line.starts_with('['); ++depth) line = Trim(line.substr(1));
  return line.empty() || line.starts_with('{');
}

// Of the first object in the line. Empty if there is none.
std::string_view FirstKey(std::string_view line) {
  line = line.substr(std::min(line.find('{'), line.size()));
  if (!line.empty()) line = Trim(line.substr(1));
  if (!line.starts_with('"')) return "";
  return line.substr(1, line.find('"', 1) - 1);
}

class DocumentReader {
 public:
  DocumentReader(std::string file, Skipped& skipped, const Visit& visit, std::string_view first_key)
      : file_(std::move(file)),
        first_key_(first_key),
        skipped_(skipped),
        visit_(visit),
        parsers_(std::clamp<std::size_t>(ThreadCount() / 2, 1, kMaxParsers)) {}

  Status Read(Input& input) {
    ASSIGN_OR_RETURN(const std::optional<std::string> rest, VisitLines(input, true));
    if (!rest) return documents_ > 0 ? OkStatus() : first_flaw_;
    std::string_view unread = *rest;
    RETURN_IF_ERROR(VisitSpanning(unread));
    std::optional<std::string> mended = Trim(unread).empty() ? std::nullopt : MendedJson(unread);
    if (input.is_cut_off() && documents_ == 0 && !WholeItems(unread).empty())
      mended = WholeItems(mended.value_or(std::string(unread)));
    if (mended) {
      mended->reserve(mended->size() + simdjson::SIMDJSON_PADDING);
      RETURN_IF_ERROR(VisitSpanning(unread = *mended));
    }
    if (Trim(unread).empty()) return OkStatus();

    if (first_flaw_.ok()) first_flaw_ = ExplainBadJson(unread, file_, line_);
    --line_;
    Input lines = Input::FromText(file_, std::string(unread));
    RETURN_IF_ERROR(VisitLines(lines, false).status());
    return documents_ > 0 ? OkStatus() : first_flaw_;
  }

  void CountLosses() const {
    skipped_.CountLoss("lines of JSON are broken", broken_, broken_ + documents_);
  }

 private:
  struct Line {
    std::string_view text;
    std::optional<simdjson::dom::element> root;
  };

  // Threads only parse. Visits come in order, so that results do not depend on them.
  void Parse(std::string_view batch, bool may_be_indented) {
    lines_.clear();
    while (!batch.empty()) {
      lines_.push_back({batch.substr(0, batch.find('\n'))});
      batch.remove_prefix(std::min(lines_.back().text.size() + 1, batch.size()));
    }
    trees_.resize(lines_.size());
    const std::size_t parts = std::min(parsers_.size(), lines_.size());
    ParallelFor(parts, [&](std::size_t part) {
      for (std::size_t i = part; i < lines_.size(); i += parts) {
        const std::string_view text = Trim(lines_[i].text);
        if (text.empty() || !StartsJson(text) || (!may_be_indented && text[0] != lines_[i].text[0]))
          continue;
        if (trees_[i].capacity() > 16 * text.size() + 4096) trees_[i] = {};
        auto root = parsers_[part].parse_into_document(trees_[i], text.data(), text.size(), false);
        if (root.error() != simdjson::SUCCESS) {
          if (const std::optional<std::string> mended = MendedJson(text))
            root = parsers_[part].parse_into_document(trees_[i], *mended);
        }
        if (root.error() == simdjson::SUCCESS) lines_[i].root = root.value_unsafe();
      }
    });
  }

  bool MayOpenDocument(std::size_t index) const {
    const std::string_view text = Trim(lines_[index].text);
    if (documents_ > 0) return text.size() <= kOpeningBytes;
    return text.ends_with('[') || text.ends_with(',') || index + 1 == lines_.size() ||
           !lines_[index + 1].root;
  }

  // Stops where a document may span lines, if `may_span`, and returns the input from there on.
  StatusOr<std::optional<std::string>> VisitLines(Input& input, bool may_span) {
    while (true) {
      ASSIGN_OR_RETURN(const std::string_view batch,
                       input.ReadLines(kBatchBytesPerParser * parsers_.size()));
      if (batch.empty()) return std::nullopt;
      Parse(batch, may_span);
      for (std::size_t i = 0; i < lines_.size(); ++i) {
        ++line_;
        const std::string_view text = Trim(lines_[i].text);
        if (may_span && !lines_[i].root && !text.empty() && StartsJson(text) &&
            MayOpenDocument(i)) {
          std::string rest(batch.substr(lines_[i].text.data() - batch.data()));
          ASSIGN_OR_RETURN(const std::string_view more, input.ReadRest());
          rest.reserve(rest.size() + more.size() + simdjson::SIMDJSON_PADDING);
          return std::move(rest.append(more));
        }
        RETURN_IF_ERROR(VisitLine(lines_[i]));
      }
    }
  }

  // Empty unless the line goes on with a document like the others.
  std::string_view AfterLogPrefix(std::string_view line) const {
    const std::size_t key = first_key_.empty() ? line.npos : line.find('"' + first_key_ + '"');
    const std::size_t start = key == line.npos ? key : line.rfind('{', key);
    if (start == line.npos || FirstKey(line.substr(start)) != first_key_) return "";
    // The line may be the end of a document whose start was cut off.
    return Contains(line.substr(0, start), "\":") ? "" : line.substr(start);
  }

  Status VisitLine(const Line& line) {
    const std::string_view text = Trim(line.text);
    if (line.root) {
      ++documents_;
      if (first_key_.empty()) first_key_ = FirstKey(text);
      return visit_(JsonView(*line.root), line_);
    }
    if (text.empty()) return OkStatus();
    const std::string_view logged = StartsJson(text) ? "" : AfterLogPrefix(text);
    if (!logged.empty()) {
      const auto root = parsers_[0].parse(logged.data(), logged.size());
      if (root.error() == simdjson::SUCCESS) return VisitLine({logged, root.value_unsafe()});
    }
    const bool is_broken = StartsJson(text) || !logged.empty();
    broken_ += is_broken ? 1 : 0;
    if (StartsJson(text) && first_flaw_.ok()) first_flaw_ = ExplainBadJson(text, file_, line_);
    skipped_.Add(is_broken ? "a line of JSON that is broken or cut off" : "a line that is not JSON",
                 AtLine(file_, line_));
    return OkStatus();
  }

  // Leaves in `unread` what follows the last whole document. The text has room for padding.
  Status VisitSpanning(std::string_view& unread) {
    const std::size_t tail = unread.find_last_of("}]") + 1;
    if (Trim(unread.substr(tail)) == "```") unread = unread.substr(0, tail);
    const std::string_view text = unread;
    trees_.clear();
    simdjson::dom::document_stream stream;
    if (parsers_[0].parse_many(text.data(), text.size(), text.size()).get(stream) !=
        simdjson::SUCCESS)
      return OkStatus();
    const auto advance_to = [&](std::size_t offset) {
      const std::string_view passed = unread.substr(0, offset - (text.size() - unread.size()));
      line_ += std::ranges::count(passed, '\n');
      unread.remove_prefix(passed.size());
    };
    for (auto next = stream.begin(); next != stream.end(); ++next) {
      simdjson::dom::element document;
      if ((*next).get(document) != simdjson::SUCCESS) break;
      advance_to(next.current_index());
      ++documents_;
      RETURN_IF_ERROR(visit_(JsonView(document), line_));
      advance_to(next.current_index() + next.source().size());
    }
    return OkStatus();
  }

  std::string file_;
  std::string first_key_;
  Skipped& skipped_;
  const Visit& visit_;
  std::vector<simdjson::dom::parser> parsers_;
  std::vector<simdjson::dom::document> trees_;
  std::vector<Line> lines_;
  std::size_t line_ = 0;
  std::size_t documents_ = 0;
  std::size_t broken_ = 0;
  Status first_flaw_;
};

}  // namespace

Status ForEachJsonDocument(Input& input, Skipped& skipped, const Visit& visit,
                           std::string_view first_key) {
  DocumentReader reader(input.name(), skipped, visit, first_key);
  RETURN_IF_ERROR(reader.Read(input));
  reader.CountLosses();
  return OkStatus();
}

}  // namespace tracelore
