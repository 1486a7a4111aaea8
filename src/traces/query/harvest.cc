#include "traces/query/harvest.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "learn/statistics.h"
#include "traces/span.h"

namespace tracelore {
namespace {

using std::chrono::hours;

constexpr std::size_t kLimit = 1000;
// For a period that cannot be split.
constexpr std::size_t kLargestLimit = 16'000;
// No server is set to give fewer.
constexpr std::size_t kLeastCap = 10;
constexpr std::array<Duration, 4> kLookbacks = {hours(1), hours(24), hours(24 * 7),
                                                hours(24 * 366 * 50)};
// Going back further costs too many searches.
constexpr int kMostSearchesBack = 10;

class Harvester {
 public:
  Harvester(const QueryApi& api, const HttpGet& get, const HarvestOptions& options,
            const std::function<Status(Input&)>& read)
      : api_(api), get_(get), options_(options), read_(read) {}

  StatusOr<Harvest> Run() {
    std::vector<std::string> services = {options_.service};
    if (api_.list_services != nullptr) {
      ASSIGN_OR_RETURN(services, api_.list_services(get_));
      const auto is_other = [&](const std::string& it) {
        return !EqualsIgnoringCase(it, options_.service);
      };
      // Otherwise, what is read says which services there are.
      if (!std::ranges::all_of(services, is_other)) std::erase_if(services, is_other);
    }
    Time last = options_.until;
    for (const Duration lookback : kLookbacks) {
      if (lookback / kMostSearchesBack > api_.longest_search) break;
      harvest_.since = options_.since.value_or(std::max(options_.until - lookback, Time(hours(1))));
      for (const std::string& service : services)
        RETURN_IF_ERROR(TakePeriod({service, harvest_.since, last, kLimit}));
      if (options_.since || harvest_.traces > 0) break;
      last = harvest_.since;
    }
    if (const auto cut = instants_.find(least_cut_); cut != instants_.end()) NoteCut(cut->second);
    if (lost_ > 0)
      harvest_.gap = fmt::format("{} listed {} that it could not give", options_.name,
                                 Counted(static_cast<double>(lost_), "trace"));
    return harvest_;
  }

 private:
  using Ids = absl::flat_hash_set<SpanId>;

  bool IsFull() {
    if (harvest_.traces < options_.max_traces) return false;
    harvest_.gap = fmt::format(
        "these are only the first {} that {} gave, so they are a sample; narrow the period, or "
        "raise --max-traces",
        Counted(static_cast<double>(harvest_.traces), "trace"), options_.name);
    return true;
  }

  Status TakePeriod(TraceSearch search) {
    for (const Time first = search.first; search.last > first && !IsFull();
         search.last = search.first) {
      search.first =
          search.last - first > api_.longest_search ? search.last - api_.longest_search : first;
      RETURN_IF_ERROR(Take(search).status());
    }
    return OkStatus();
  }

  Status Keep(std::vector<ListedTrace>& listed) {
    std::string lines;
    for (ListedTrace& trace : listed) {
      if (seen_.contains(ToSpanId(trace.id)) || IsFull()) continue;
      seen_.insert(ToSpanId(trace.id));
      const StatusOr<std::string> json =
          api_.fetch != nullptr ? api_.fetch(get_, trace.id) : std::move(trace.json);
      if (absl::IsNotFound(json.status())) {
        ++lost_;
        continue;
      }
      RETURN_IF_ERROR(json.status());
      lines += *json + "\n";
      ++harvest_.traces;
      if (options_.progress) options_.progress(harvest_.traces);
    }
    Input input = Input::FromText(options_.name, lines);
    return lines.empty() ? OkStatus() : read_(input);
  }

  // Gives all the ids that were found in the period.
  StatusOr<Ids> Take(const TraceSearch& search) {
    ASSIGN_OR_RETURN(std::vector<ListedTrace> listed, api_.search(get_, search));
    RETURN_IF_ERROR(Keep(listed));
    Ids ids;
    std::vector<Time> starts;
    for (const ListedTrace& trace : listed) {
      ids.insert(ToSpanId(trace.id));
      starts.push_back(trace.start);
    }
    listed = {};
    // A server may have a lower limit of its own. So the largest answer so far is split once, to
    // see.
    const std::size_t count = starts.size();
    if ((count < search.limit && (count < kLeastCap || count <= largest_whole_)) || IsFull())
      return ids;
    if (search.last - search.first < api_.resolution)
      return TakeInstant(search, count, std::move(ids));
    const Time median = Floored(QuantileOf(starts, 0.5));
    const Time middle =
        median > search.first && median <= search.last
            ? median
            : Floored(search.first + (search.last - search.first + api_.resolution) / 2);
    for (const auto& [first, last] :
         {std::pair(middle, search.last), {search.first, middle - Duration(1)}}) {
      if (last < first || last - first == search.last - search.first) continue;
      ASSIGN_OR_RETURN(const Ids more, Take({search.service, first, last, search.limit}));
      ids.insert(more.begin(), more.end());
    }
    if (ids.size() == count && count < search.limit)
      largest_whole_ = std::max(largest_whole_, count);
    if (ids.size() > count) least_cut_ = std::min(least_cut_, count);
    return ids;
  }

  StatusOr<Ids> TakeInstant(TraceSearch search, std::size_t count, Ids ids) {
    if (count >= search.limit && search.limit < kLargestLimit) {
      search.limit *= 4;
      StatusOr<Ids> more = Take(search);
      // The server may refuse such a limit.
      if (more.ok()) return more;
    } else if (count < search.limit) {
      instants_.try_emplace(count, search.first);
      return ids;
    }
    NoteCut(search.first);
    return ids;
  }

  void NoteCut(Time instant) {
    harvest_.gap =
        fmt::format("{} cut its answer for {}, which cannot be split, so these traces are a sample",
                    options_.name, FormatTimestamp(instant));
  }

  Time Floored(Time time) const { return time - time.time_since_epoch() % api_.resolution; }

  const QueryApi& api_;
  const HttpGet& get_;
  const HarvestOptions& options_;
  const std::function<Status(Input&)>& read_;
  Harvest harvest_;
  Ids seen_;
  std::size_t lost_ = 0;
  std::size_t largest_whole_ = 0;  // Of the answers that were shown not to be cut.
  std::size_t least_cut_ = ~std::size_t{0};
  // By the size of their answer. The server's own limit may show only later.
  std::map<std::size_t, Time> instants_;
};

}  // namespace

StatusOr<Harvest> HarvestTraces(const QueryApi& api, const HttpGet& get,
                                const HarvestOptions& options,
                                const std::function<Status(Input&)>& read) {
  return Harvester(api, get, options, read).Run();
}

}  // namespace tracelore
