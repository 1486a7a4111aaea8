#include "localize/digest/digest_file.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/formats.h"
#include "base/json.h"
#include "base/packing.h"
#include "base/secrets/hiding.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::string_view kDigestMark = R"("tracelore-digest")";
constexpr std::array kKindNames = {"none", "spans", "rows"};
// More rows than chance would let two digests share.
constexpr std::size_t kSharedRows = 3;

std::string HashText(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::optional<std::uint64_t> WholeNumber(const Tree& json, int base = 10) {
  const std::string& text = json.text();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

Tree PartJson(const Digest::Part& part) {
  return Tree::Object({{"seen", Tree::Int(part.seen)},
                       {"kept", Tree::Int(part.rows.size())},
                       {"cap", Tree::Int(part.cap.rows)},
                       {"below", HashText(part.ceiling)}});
}

Tree HeadOf(const TraceDigest& digest) {
  const StreamContext& context = digest.context;
  const auto list = [](const std::set<std::string>& texts) {
    return Tree::Strings({texts.begin(), texts.end()});
  };
  Tree attributes = Tree::Array();
  for (const auto& [key, known] : digest.columns.by_lower_name) attributes.Push(known.name);
  Tree calls = Tree::Array();
  for (const auto& [caller, callee] : context.calls) calls.Push(Tree::Strings({caller, callee}));
  Tree steps = Tree::Array();
  for (const auto& [id, step] : context.steps.by_id) {
    const auto& [kind, service, callee] = step.place;
    steps.Push(Tree::Strings(
        {kPlaceNames.at(static_cast<std::size_t>(kind)), service, callee, step.operation}));
  }
  return Tree::Object({{"format", "tracelore-digest"},
                       {"version", Tree::Int(formats::kDigest.version)},
                       {"of", kKindNames.at(static_cast<std::size_t>(context.kind))},
                       {"failure", digest.failure},
                       {"traces", Tree::Int(digest.traces)},
                       {"spans", Tree::Int(digest.spans)},
                       {"doubtful", digest.doubtful > 0 ? Tree::Int(digest.doubtful) : Tree()},
                       {"faults", PartJson(digest.sample.faults)},
                       {"successes", PartJson(digest.sample.successes)},
                       {"attributes", attributes},
                       {"calls", calls},
                       {"callee_addresses", list(context.callee_addresses)},
                       {"inner_attributes", list(context.inner_columns)},
                       {"steps", steps}});
}

// `places` gives each column's number its place among the attributes.
std::string RowText(const PackedRow& row, const std::vector<std::size_t>& places) {
  std::vector<Tree> values(places.size(), Tree::Null());
  for (Unpacker cells(row.cells); !cells.is_done();) {
    Tree& cell = values[places[cells.Number()]];
    const std::size_t length = cells.Number();
    Tree value = length == 0 ? Tree::Bool(false) : std::string(cells.Bytes(length - 1));
    if (cell.is_string()) cell = Tree::Array({cell});
    cell.is_array() ? cell.Push(std::move(value)) : void(cell = std::move(value));
  }
  while (!values.empty() && values.back() == Tree::Null()) values.pop_back();
  return ToJson(Tree::Array({HashText(row.hash), Tree::Bool(row.is_fault),
                             row.time == Time() ? Tree::Null() : FormatTimestamp(row.time),
                             Tree::Number(row.weight), row.trace_id, Tree::Array(std::move(values)),
                             EncodeBase64(row.timing)})) +
         "\n";
}

std::optional<PackedRow> ReadDigestRow(const Tree& json,
                                       const std::vector<std::uint64_t>& numbers) {
  if (!json.is_array() || (json.size() != 6 && json.size() != 7)) return std::nullopt;
  const std::vector<Tree>& parts = json.items();
  const std::optional<std::uint64_t> hash = WholeNumber(parts[0], 16);
  const std::optional<Time> time = parts[2].is_string() ? ParseTimestamp(parts[2].text()) : Time();
  const double weight = ParseNumber(parts[3].text()).value_or(-1);
  // Version 1 has no timings.
  const std::optional<std::string> timing = parts.size() > 6 ? DecodeBase64(parts[6].text()) : "";
  if (!hash || !time || !timing || weight < 0 || weight > 1e15 || parts[5].size() > numbers.size())
    return std::nullopt;
  Packer cells;
  for (std::size_t i = 0; i < parts[5].size(); ++i) {
    const Tree& cell = parts[5].items()[i];
    for (const Tree& value : cell.is_array() ? std::span(cell.items()) : std::span(&cell, 1)) {
      if (value == Tree::Null()) continue;
      // A digest of an earlier release may hold secrets.
      const std::string text = value.is_string() ? WithSecretsHidden(value.text()) : "";
      cells(numbers[i], value.is_string() ? text.size() + 1 : 0);
      cells.bytes += text;
    }
  }
  return PackedRow{*hash,
                   0,
                   *time,
                   weight,
                   parts[1] == Tree::Bool(true),
                   parts[4].text(),
                   std::move(cells.bytes),
                   *timing};
}

class DigestReader {
 public:
  DigestReader(Input& input, TraceDigest& digest) : input_(input), digest_(digest) {}

  Status ReadAll() {
    while (true) {
      ASSIGN_OR_RETURN(const Tree head, NextLine());
      if (head.absent()) return OkStatus();
      RETURN_IF_ERROR(ReadHead(head));
      RETURN_IF_ERROR(ReadRows(head));
    }
  }

 private:
  std::string Place() const { return AtLine(input_.name(), line_); }
  Status Damage() const {
    return BadInput(Place(), "the digest is damaged or cut off", "make it again");
  }

  // Absent at the end.
  StatusOr<Tree> NextLine() {
    while (true) {
      ASSIGN_OR_RETURN(const std::optional<std::string_view> text, input_.ReadLine());
      if (!text) return Tree();
      ++line_;
      if (Trim(*text).empty()) continue;
      std::optional<Tree> json = ParseJson(*text);
      return json ? StatusOr<Tree>(*std::move(json)) : Damage();
    }
  }

  Status ReadHead(const Tree& head) {
    RETURN_IF_ERROR(
        formats::kDigest.CheckVersion(ParseInteger(head["version"].text()).value_or(0), Place()));
    const auto* kind = std::ranges::find(kKindNames, head["of"].text());
    const std::optional<std::uint64_t> traces = WholeNumber(head["traces"]);
    const std::optional<std::uint64_t> spans = WholeNumber(head["spans"]);
    if (kind == kKindNames.end() || !traces || !spans) return Damage();
    RETURN_IF_ERROR(digest_.AgreeOn(static_cast<StreamContext::Kind>(kind - kKindNames.begin()),
                                    head["failure"].text(), Place()));
    digest_.traces += *traces;
    digest_.spans += *spans;
    digest_.doubtful += WholeNumber(head["doubtful"]).value_or(0);
    numbers_.clear();
    for (const Tree& name : head["attributes"].items()) {
      RETURN_IF_ERROR(digest_.NoteAttribute(name.text(), Place()));
      numbers_.push_back(digest_.columns.by_lower_name.at(Lower(name.text())).number);
    }
    StreamContext& context = digest_.context;
    for (const Tree& call : head["calls"].items()) {
      if (call.size() == 2) context.calls.emplace(call.items()[0].text(), call.items()[1].text());
    }
    for (const Tree& name : head["callee_addresses"].items())
      context.callee_addresses.insert(name.text());
    for (const Tree& name : head["inner_attributes"].items())
      context.inner_columns.insert(name.text());
    TimeSteps steps;
    for (const Tree& step : head["steps"].items()) {
      const auto* place = step.size() == 4 ? std::ranges::find(kPlaceNames, step.items()[0].text())
                                           : kPlaceNames.end();
      if (place == kPlaceNames.end()) return Damage();
      const auto text = [&](std::size_t i) { return step.items()[i].text(); };
      steps.Add(
          {{static_cast<TimePlace::Kind>(place - kPlaceNames.begin()), text(1), text(2)}, text(3)});
    }
    context.steps.Merge(steps);
    return OkStatus();
  }

  // Takes in all but the rows, and gives their number.
  StatusOr<std::uint64_t> MergeTotals(const Tree& json, Digest::Part& part) const {
    const auto seen = WholeNumber(json["seen"]);
    const auto kept = WholeNumber(json["kept"]);
    const auto cap = WholeNumber(json["cap"]);
    const auto ceiling = WholeNumber(json["below"], 16);
    if (!seen || !kept || !cap || !ceiling || *kept > *seen || *seen > std::uint64_t{1} << 53)
      return Damage();
    part.cap.rows = std::min<std::size_t>(part.cap.rows, *cap);
    part.Merge({.seen = *seen - *kept, .ceiling = *ceiling});
    return *kept;
  }

  Status ReadRows(const Tree& head) {
    std::array<std::uint64_t, 2> due{};
    ASSIGN_OR_RETURN(due[0], MergeTotals(head["successes"], digest_.sample.successes));
    ASSIGN_OR_RETURN(due[1], MergeTotals(head["faults"], digest_.sample.faults));
    absl::flat_hash_set<std::pair<std::uint64_t, Time::rep>> known;
    for (const auto& row : digest_.sample.Rows())
      known.emplace(row->hash, row->time.time_since_epoch().count());
    std::size_t shared = 0;
    std::size_t fresh = 0;
    while (due[0] + due[1] > 0) {
      ASSIGN_OR_RETURN(const Tree json, NextLine());
      std::optional<PackedRow> row = ReadDigestRow(json, numbers_);
      if (!row || due.at(row->is_fault ? 1 : 0)-- == 0) return Damage();
      if (known.contains({row->hash, row->time.time_since_epoch().count()})) {
        ++shared;
      } else if (row->hash <
                 (row->is_fault ? digest_.sample.faults : digest_.sample.successes).ceiling) {
        ++fresh;
      }
      digest_.sample.Add(std::make_shared<const PackedRow>(*std::move(row)));
    }
    // Counted twice, chance would look like evidence.
    if (shared < kSharedRows || shared < fresh) return OkStatus();
    return BadInput(input_.name(), "most of its traces are in an earlier digest too",
                    "give each trace once, under an id of its own");
  }

  Input& input_;
  TraceDigest& digest_;
  std::size_t line_ = 0;
  std::vector<std::uint64_t> numbers_;
};

}  // namespace

bool IsDigestFile(std::string_view start) {
  // A tool may have sorted the keys.
  return start.find_first_of("{[") == 0 &&
         Contains(start.substr(0, std::min(start.find('\n'), kDigestHeadBytes)), kDigestMark);
}

std::string DigestText(const TraceDigest& digest) {
  std::vector<std::size_t> places(digest.columns.by_lower_name.size());
  std::size_t place = 0;
  for (const auto& [key, known] : digest.columns.by_lower_name) places[known.number] = place++;
  std::string text = ToJson(HeadOf(digest)) + "\n";
  const PackedRows rows = digest.OrderedRows();
  for (std::size_t i = 0; i < rows.size();) {
    // Rows that share an id and a time go by their text.
    std::vector<std::string> lines;
    for (const PackedRow& first = *rows[i];
         i < rows.size() && rows[i]->hash == first.hash && rows[i]->time == first.time; ++i)
      lines.push_back(RowText(*rows[i], places));
    std::ranges::sort(lines);
    for (const std::string& line : lines) text += line;
  }
  return text;
}

Status MergeDigests(Input& input, TraceDigest& digest) {
  return DigestReader(input, digest).ReadAll();
}

}  // namespace tracelore
