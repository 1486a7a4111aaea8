#include "localize/prepare/repeats.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>
#include <cmath>
#include <ranges>

#include "base/mix.h"
#include "base/secrets/names.h"
#include "base/text.h"
#include "localize/prepare/attribute_names.h"

namespace tracelore {
namespace {

constexpr std::size_t kLeastClients = 50;
constexpr std::size_t kManyRepeats = 10;
constexpr std::size_t kProbedRows = 1000;
constexpr std::size_t kManyColumns = 8;
constexpr std::size_t kManyKinds = 1000;
// A client that keeps failing is a cause like any other once its faults are this share of the
// traces, and more than one request's retries.
constexpr double kHeavyClientShare = 0.05;
constexpr double kLeastHeavyFaults = 20;
// A twin counts as near if one that near would come by chance at most this often.
constexpr double kChanceTwins = 0.3;

bool IdentifiesClients(const Column& column, const PreparedTraces& traces) {
  const std::string& name = column.name();
  const std::size_t distinct = column.code_count() - kFirstValue;
  if (column.is_numeric() || distinct < kLeastClients || distinct == column.size() ||
      name == traces.time_column)
    return false;
  if (IsOneOf(KeyOf(name), {"client.address", "http.client_ip"})) return true;
  if (NamesPlumbing(name) || NamesTime(name) || NamesEffect(name) ||
      HasWord(name, {"agent", "version"}))
    return false;
  static const RE2 client(
      "((user|enduser|session|client|device|visitor)(name|id|ip|key|hash|uuid)?|(request|order|"
      "idempotency|correlation)(id|key)|"
      "(^|remote|source|src)(ip|addr|address))$");
  return 4 * distinct > column.size() || RE2::PartialMatch(Join(Words(KeyOf(name)), ""), client);
}

void SpareHeavyClients(const Column& clients, std::vector<std::size_t>& repeated_faults,
                       Repeats& repeats) {
  const double heavy =
      std::max(kLeastHeavyFaults, kHeavyClientShare * static_cast<double>(clients.size()));
  for (Code client = kFirstValue; client < clients.code_count(); ++client) {
    if (static_cast<double>(repeated_faults[client]) < heavy) continue;
    repeated_faults[client] = 0;
    repeats.heavy_attributes.insert(clients.name());
    for (RowId row = 0; row < clients.size(); ++row) {
      if (clients[row] == client) repeats.of_heavy_clients.Add(row);
    }
  }
}

void AddRepeats(const Column& clients, PreparedTraces& traces) {
  std::vector<char> last_failed(clients.code_count());
  std::vector<std::size_t> repeated_faults(clients.code_count());
  for (RowId row = 0; row < clients.size(); ++row) {
    const Code client = clients[row];
    if (client < kFirstValue) continue;
    const bool fails = traces.faults.Has(row);
    if (std::exchange(last_failed[client], fails ? 1 : 0) == 0) continue;
    if (IsNullId(clients.text(client))) continue;
    traces.repeats.rows.Add(row);
    repeated_faults[client] += fails ? 1 : 0;
  }
  SpareHeavyClients(clients, repeated_faults, traces.repeats);
  const auto worst =
      static_cast<Code>(std::ranges::max_element(repeated_faults) - repeated_faults.begin());
  Repeats& repeats = traces.repeats;
  if (repeated_faults[worst] < std::max(kManyRepeats, repeats.its_faults) ||
      NamesSecret(KeyOf(clients.name())))
    return;
  const std::size_t rows = clients.Counts()[worst];
  // A busy client has some faults in a row by chance.
  if (2 * repeated_faults[worst] < rows) return;
  repeats.attribute = clients.name();
  repeats.value = clients.text(worst);
  repeats.its_traces = rows;
  repeats.its_faults = 0;
  traces.faults.ForEach([&](RowId row) { repeats.its_faults += clients[row] == worst ? 1 : 0; });
}

std::vector<std::uint64_t> Signatures(const std::vector<const Column*>& columns, std::size_t rows) {
  constexpr std::size_t kBlock = 4096;
  std::vector<std::uint64_t> signatures(rows);
  for (std::size_t first = 0; first < rows; first += kBlock) {
    std::uint64_t factor = 0;
    for (const Column* column : columns) {
      factor = Mix(factor) | 1;
      column->cells().Visit([&, factor](const auto& codes) {
        const auto* cells = codes.data();
        for (std::size_t row = first, end = std::min(first + kBlock, rows); row < end; ++row)
          signatures[row] += factor * cells[row];
      });
    }
  }
  return signatures;
}

// Whether one or two of the row's values are common, and yet no success has them. A request that
// is merely sent again shares its common values with many that succeed.
bool HasDeadlyValues(RowId row, const std::vector<const Column*>& columns,
                     const RowSet& successes) {
  constexpr std::size_t kMostColumns = 40;
  // So many successes would have been expected.
  constexpr double kMissedSuccesses = 20;
  const auto all = static_cast<double>(successes.Count());
  std::vector<RowSet> sharing;
  for (const Column* column : columns) {
    if (column->code_count() * kMissedSuccesses > all || sharing.size() == kMostColumns) continue;
    RowSet& alike = sharing.emplace_back(column->size());
    successes.ForEach([&](RowId other) {
      if ((*column)[other] == (*column)[row]) alike.Add(other);
    });
    if (alike.empty()) return true;
    for (const RowSet& earlier : sharing) {
      const double expected = static_cast<double>(alike.Count() * earlier.Count()) / all;
      if (expected >= kMissedSuccesses && alike.CountShared(earlier) == 0) return true;
    }
  }
  return false;
}

// A number that unlike faults share, as they do the size of an error page, would make twins of
// faults alone.
void DropSharedNumbers(const RowSet& faults, std::vector<const Column*>& columns) {
  constexpr std::size_t kKindsPerValue = 2;
  constexpr std::size_t kLeastValues = 20;
  const auto is_measure = [](const Column* column) {
    return column->is_numeric() && column->code_count() > kLeastValues;
  };
  if (std::ranges::none_of(columns, is_measure)) return;
  std::vector<RowId> rows = faults.ToVector();
  rows.resize(std::min(rows.size(), kProbedRows));
  const auto kinds = [&](const std::vector<const Column*>& among) {
    absl::flat_hash_set<std::uint64_t> seen;
    for (const RowId row : rows) {
      std::uint64_t signature = 0;
      for (const Column* column : among) signature = Mix(signature + (*column)[row]);
      seen.insert(signature);
    }
    return seen.size();
  };
  const std::size_t all = kinds(columns);
  std::erase_if(columns, [&](const Column* column) {
    if (!is_measure(column)) return false;
    const std::size_t values = kinds({column});
    return kKindsPerValue * values < all && kLeastValues * values < column->code_count();
  });
}

// Finds the rows that are twins of a fault.
class Twins {
 public:
  Twins(const std::vector<const Column*>& columns, const RowSet& faults, std::size_t rows)
      : faults_(faults), signatures_(Signatures(columns, rows)) {
    faults.ForEach([&](RowId row) { kinds_[signatures_[row]].has_fault = true; });
    std::vector<RowId> probes;
    for (std::size_t row = 0; row < rows; row += rows / kProbedRows + 1) {
      if (!faults.Has(row)) kinds_.try_emplace(signatures_[probes.emplace_back(row)]);
    }
    for (RowId row = 0; row < rows; ++row) {
      const auto kind = kinds_.find(signatures_[row]);
      if (kind == kinds_.end()) continue;
      if (kind->second.count++ == 0) kind->second.first = row;
      kind->second.last = row;
      if (kind->second.has_fault) candidates_.push_back(row);
    }
    SpareCauses(columns);
    // With many attributes, a request that recurs but is one kind among thousands was replayed.
    const std::size_t usual =
        columns.size() >= kManyColumns ? std::max<std::size_t>(1, rows / kManyKinds) : 1;
    std::size_t healthy = 0;
    std::size_t common = 0;
    for (const RowId row : probes) {
      const Kind& kind = kinds_[signatures_[row]];
      healthy += kind.has_fault ? 0 : 1;
      common += !kind.has_fault && kind.count > usual ? 1 : 0;
    }
    are_rare_ = healthy >= 20 && 50 * common < healthy;
  }

  // Where twins are common, only if faults have more near twins than chance gives.
  RowSet Repeats() {
    RowSet repeats(signatures_.size());
    double expected = 0;
    for (const RowId row : candidates_) {
      Kind& kind = kinds_[signatures_[row]];
      if (kind.is_cause) continue;
      if (row <= kind.near_until && row != kind.first) repeats.Add(row);
      kind.near_until = 0;
      if (!faults_.Has(row) || kind.count == 1) continue;
      // A few rows say nothing about the period in which their kind occurs.
      const double period =
          kind.count > 10 ? kind.last - kind.first : static_cast<double>(signatures_.size());
      const double density = (kind.count - 1) / period;
      const double reach = are_rare_ ? period : std::floor(kChanceTwins / density);
      kind.near_until = row + reach;
      expected += 1 - std::pow(1 - density, reach);
    }
    const bool is_telling = are_rare_ || static_cast<double>(repeats.Count()) >
                                             1.5 * expected + 3 * std::sqrt(expected);
    return is_telling ? repeats : RowSet(signatures_.size());
  }

 private:
  struct Kind {
    bool has_fault = false;
    bool is_cause = false;
    std::uint32_t count = 0;
    RowId first = 0;
    RowId last = 0;
    double near_until = 0;
  };

  // A cause may leave all its requests alike.
  void SpareCauses(const std::vector<const Column*>& columns) {
    constexpr std::size_t kMostKinds = 20;
    std::vector<Kind*> large;
    for (auto& [signature, kind] : kinds_) {
      if (kind.has_fault && kind.count >= kManyRepeats) large.push_back(&kind);
    }
    std::ranges::sort(large, std::greater(),
                      [](const Kind* kind) { return std::pair(kind->count, kind->first); });
    const RowSet successes = RowSet::Full(signatures_.size()) - faults_;
    for (Kind* kind : large | std::views::take(kMostKinds))
      kind->is_cause = faults_.Has(kind->first) && faults_.Has(kind->last) &&
                       HasDeadlyValues(kind->first, columns, successes);
  }

  const RowSet& faults_;
  std::vector<std::uint64_t> signatures_;
  absl::flat_hash_map<std::uint64_t, Kind> kinds_;
  std::vector<RowId> candidates_;
  bool are_rare_ = false;
};

}  // namespace

bool IsNullId(std::string_view id) {
  // A shorter one may be a number that counts from zero.
  constexpr std::size_t kLeastBytes = 8;
  return id.size() >= kLeastBytes && id.find_first_not_of("0-") == std::string_view::npos;
}

void FindRepeatsByClient(PreparedTraces& traces) {
  traces.repeats.rows = traces.repeats.of_heavy_clients = RowSet(traces.table.row_count());
  for (const Column& column : traces.table.columns()) {
    if (!traces.weights_are_counts && IdentifiesClients(column, traces)) AddRepeats(column, traces);
  }
}

void FindRepeatsByContent(PreparedTraces& traces) {
  if (traces.weights_are_counts || traces.faults.empty()) return;
  // A retry may reach other replicas, and those may run other versions.
  std::vector<const Column*> columns;
  for (const Column::Role role : {Column::Role::kInput, Column::Role::kVersion}) {
    const std::size_t before = columns.size();
    for (const Column& column : traces.table.columns()) {
      if (column.role() == role) columns.push_back(&column);
    }
    if (columns.size() == before) continue;
    DropSharedNumbers(traces.faults, columns);
    traces.repeats.rows |= Twins(columns, traces.faults, traces.table.row_count()).Repeats();
  }
  traces.repeats.rows -= traces.repeats.of_heavy_clients;
}

}  // namespace tracelore
