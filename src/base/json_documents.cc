#include "base/json_documents.h"

#include <algorithm>
#include <atomic>

#include "base/json.h"
#include "base/json_mending.h"
#include "base/pipeline.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kBatchBytes = 1 << 19;
// A preview's notes take memory beside the document.
constexpr std::size_t kMaxPreviewedBytes = 1 << 24;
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
  DocumentReader(std::string file, Skipped& skipped, const DocumentVisit& visit,
                 std::string_view first_key, const DocumentPreview& preview)
      : file_(std::move(file)),
        first_key_(first_key),
        skipped_(skipped),
        visit_(visit),
        preview_(preview) {}

  Status Read(Input& input) {
    ASSIGN_OR_RETURN(std::optional<std::string> rest, VisitLines(input, true));
    if (!rest) return documents_ > 0 ? OkStatus() : first_flaw_;
    std::string_view unread;
    RETURN_IF_ERROR(VisitSpanning(*rest, unread));
    std::optional<std::string> mended = Trim(unread).empty() ? std::nullopt : MendedJson(unread);
    if (input.is_cut_off() && documents_ == 0 && !WholeItems(unread).empty())
      mended = WholeItems(mended.value_or(std::string(unread)));
    if (mended) {
      mended->reserve(mended->size() + simdjson::SIMDJSON_PADDING);
      RETURN_IF_ERROR(VisitSpanning(*mended, unread));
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
    DocumentVisit rest_of_visit;
  };

  struct Batch {
    std::string room;
    StatusOr<std::string_view> text;
    simdjson::dom::parser parser;
    std::vector<simdjson::dom::document> trees;
    std::vector<Line> lines;
  };

  void Parse(Batch& batch, std::size_t lane, bool may_be_indented) const {
    batch.lines.clear();
    for (std::string_view rest = batch.text.value_or(""); !rest.empty();) {
      batch.lines.push_back({rest.substr(0, rest.find('\n'))});
      rest.remove_prefix(std::min(batch.lines.back().text.size() + 1, rest.size()));
    }
    batch.trees.resize(batch.lines.size());
    for (std::size_t i = 0; i < batch.lines.size(); ++i) {
      Line& line = batch.lines[i];
      simdjson::dom::document& tree = batch.trees[i];
      const std::string_view text = Trim(line.text);
      if (text.empty() || !StartsJson(text) || (!may_be_indented && text[0] != line.text[0]))
        continue;
      if (tree.capacity() > 16 * text.size() + 4096) tree = {};
      auto root = batch.parser.parse_into_document(tree, text.data(), text.size(), false);
      if (root.error() != simdjson::SUCCESS) {
        if (const std::optional<std::string> mended = MendedJson(text))
          root = batch.parser.parse_into_document(tree, *mended);
      }
      if (root.error() != simdjson::SUCCESS) continue;
      line.root = root.value_unsafe();
      if (preview_ && text.size() <= kMaxPreviewedBytes)
        line.rest_of_visit = preview_(JsonView(*line.root), lane);
    }
  }

  bool MayOpenDocument(const std::vector<Line>& lines, std::size_t index) const {
    const std::string_view text = Trim(lines[index].text);
    if (lines[index].root || text.empty() || !StartsJson(text)) return false;
    if (documents_ > 0) return text.size() <= kOpeningBytes;
    return text.ends_with('[') || text.ends_with(',') || index + 1 == lines.size() ||
           !lines[index + 1].root;
  }

  // From where a document may span lines, if `may_span`, the text goes into `rest`.
  Status VisitBatch(const Batch& batch, bool may_span, std::optional<std::string>& rest) {
    ASSIGN_OR_RETURN(std::string_view text, batch.text);
    for (std::size_t i = 0; !rest && i < batch.lines.size(); ++i) {
      ++line_;
      if (may_span && MayOpenDocument(batch.lines, i)) {
        text.remove_prefix(batch.lines[i].text.data() - text.data());
        rest.emplace();
      } else {
        RETURN_IF_ERROR(VisitLine(batch.lines[i]));
      }
    }
    if (rest) rest->append(text);
    return OkStatus();
  }

  // Stops where a document may span lines, if `may_span`, and returns the input from there on.
  StatusOr<std::optional<std::string>> VisitLines(Input& input, bool may_span) {
    std::vector<Batch> batches(Pipeline::LaneCount());
    std::optional<std::string> rest;
    Status status;
    std::atomic<bool> is_over = false;
    const auto take = [&](std::size_t lane) {
      if (is_over) return false;
      Batch& batch = batches[lane];
      batch.text = input.ReadLinesInto(batch.room, kBatchBytes);
      return !batch.text.ok() || !batch.text->empty();
    };
    const auto finish = [&](std::size_t lane) {
      if (status.ok()) status = VisitBatch(batches[lane], may_span, rest);
      is_over = !status.ok() || rest.has_value();
    };
    Pipeline{take, [&](std::size_t lane) { Parse(batches[lane], lane, may_span); }, finish}.Run();
    RETURN_IF_ERROR(status);
    if (!rest) return rest;
    batches.clear();
    ASSIGN_OR_RETURN(std::string all, input.TakeRest());
    all.reserve(rest->size() + all.size() + simdjson::SIMDJSON_PADDING);
    return std::move(all.insert(0, *rest));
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
      return (line.rest_of_visit ? line.rest_of_visit : visit_)(JsonView(*line.root), line_);
    }
    if (text.empty()) return OkStatus();
    const std::string_view logged = StartsJson(text) ? "" : AfterLogPrefix(text);
    if (!logged.empty()) {
      const auto root = parser_.parse(logged.data(), logged.size());
      if (root.error() == simdjson::SUCCESS) return VisitLine({logged, root.value_unsafe()});
    }
    const bool is_broken = StartsJson(text) || !logged.empty();
    broken_ += is_broken ? 1 : 0;
    if (StartsJson(text) && first_flaw_.ok()) first_flaw_ = ExplainBadJson(text, file_, line_);
    skipped_.Add(is_broken ? "a line of JSON that is broken or cut off" : "a line that is not JSON",
                 AtLine(file_, line_));
    return OkStatus();
  }

  // Leaves in `unread` what follows the last whole document. `all` has room for padding, and may be
  // freed once nothing follows.
  Status VisitSpanning(std::string& all, std::string_view& unread) {
    unread = all;
    const std::size_t tail = unread.find_last_of("}]") + 1;
    if (Trim(unread.substr(tail)) == "```") unread = unread.substr(0, tail);
    const std::string_view text = unread;
    simdjson::dom::document_stream stream;
    if (parser_.parse_many(text.data(), text.size(), text.size()).get(stream) != simdjson::SUCCESS)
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
      const std::size_t first_line = line_;
      advance_to(next.current_index() + next.source().size());
      if (Trim(unread).empty()) {
        unread = "";
        std::string().swap(all);
        return visit_(JsonView(document), first_line);
      }
      RETURN_IF_ERROR(visit_(JsonView(document), first_line));
    }
    return OkStatus();
  }

  std::string file_;
  std::string first_key_;
  Skipped& skipped_;
  const DocumentVisit& visit_;
  const DocumentPreview& preview_;
  simdjson::dom::parser parser_;
  std::size_t line_ = 0;
  std::size_t documents_ = 0;
  std::size_t broken_ = 0;
  Status first_flaw_;
};

}  // namespace

Status ForEachJsonDocument(Input& input, Skipped& skipped, const DocumentVisit& visit,
                           std::string_view first_key, const DocumentPreview& preview) {
  DocumentReader reader(input.name(), skipped, visit, first_key, preview);
  RETURN_IF_ERROR(reader.Read(input));
  reader.CountLosses();
  return OkStatus();
}

}  // namespace tracelore
