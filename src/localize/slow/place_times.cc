#include "localize/slow/place_times.h"

#include <absl/container/flat_hash_map.h>

#include "base/mix.h"
#include "base/work.h"
#include "learn/search/sample.h"
#include "learn/statistics.h"

namespace tracelore::slow {
namespace {

using Kind = TimePlace::Kind;

// Fewer traces cannot show a change.
constexpr std::size_t kLeastTraces = 12;
// A busy place is thinned to about so many traces, apart from those among the latest.
constexpr std::size_t kMostTraces = 16'000;
constexpr std::size_t kLatestTraces = 2000;
// The norms come from about so many traces, and from all that pass a rare step.
constexpr std::size_t kTracesForNorm = 1000;
constexpr double kLeastMs = 0.01;
// No call counts as this part of one, so that a first call is a large ratio and a finite one.
constexpr double kNoCall = 0.25;
constexpr std::uint64_t kWorkPerPart = 250;

struct StepTimes {
  Kind kind = Kind::kRequest;
  std::size_t place = 0;
  std::size_t seen = 0;
  std::vector<float> amounts;  // Of one passage.
  double norm = 0;
  std::vector<StepId> calls;  // Of own time: the steps that count the calls of such a visit.

  // A reservoir, so that it is even over time.
  void Note(float amount) {
    if (++seen <= kTracesForNorm) return amounts.push_back(amount);
    if (const std::size_t lot = Mix(seen) % seen; lot < kTracesForNorm) amounts[lot] = amount;
  }
};

class Gatherer {
 public:
  explicit Gatherer(const PreparedTraces& traces)
      : table_(traces.table),
        sample_(search::DrawSample(table_, RowSet(table_.row_count()),
                                   RowSet::Full(table_.row_count()) - traces.faults, false)) {
    std::map<TimePlace, std::size_t> places;
    std::map<std::pair<std::string, std::string>, StepId> visits;
    for (const auto& [id, step] : traces.source.steps.by_id) places.try_emplace(step.place);
    for (auto& [place, index] : places) {
      index = times_.places.size();
      times_.places.push_back({place});
    }
    for (const auto& [id, step] : traces.source.steps.by_id) {
      steps_[id] = {step.place.kind, places[step.place]};
      if (step.place.kind == Kind::kOwn) visits[{step.place.service, step.operation}] = id;
    }
    for (const auto& [id, step] : traces.source.steps.by_id) {
      const auto visit = visits.find({step.place.service, step.operation});
      if (step.place.kind == Kind::kCalls && visit != visits.end())
        steps_[visit->second].calls.push_back(id);
    }
  }

  AllTimes Run() {
    FindNorms();
    for (std::size_t i = 0; i < sample_.rows.size(); ++i) {
      if (timing_.Unpack(table_.timing(sample_.rows[i])))
        AddTrace(sample_.rows[i], i + kLatestTraces >= sample_.rows.size());
    }
    std::erase_if(times_.places,
                  [](const PlaceTimes& it) { return it.traces.size() < kLeastTraces; });
    for (PlaceTimes& times : times_.places) {
      for (Timed& timed : times.traces)
        timed.adjusted = timed.ratio =
            static_cast<float>(Floored(times.place.kind, timed.amount, timed.count)) / timed.ratio;
    }
    return std::move(times_);
  }

 private:
  StepTimes* Find(StepId id) {
    const auto found = steps_.find(id);
    return found == steps_.end() ? nullptr : &found->second;
  }

  void FindNorms() {
    for (const RowId row : sample_.rows) {
      if (!timing_.Unpack(table_.timing(row))) continue;
      requests_[timing_.request].Note(timing_.total);
      for (const Timing::Part& part : timing_.parts) {
        if (StepTimes* step = Find(part.step))
          step->Note(part.amount / static_cast<float>(part.count));
      }
      counted_work += kWorkPerPart * timing_.parts.size();
    }
    for (auto& [id, request] : requests_) request.norm = QuantileOf(request.amounts, kNormQuantile);
    std::vector<std::size_t> seen(times_.places.size());
    for (auto& [id, step] : steps_) {
      if (step.seen == 0) continue;
      step.norm = Floored(step.kind, QuantileOf(step.amounts, kNormQuantile), 1);
      seen[step.place] += step.seen;
    }
    for (auto& [id, visit] : steps_) {
      std::erase_if(visit.calls, [&](StepId call) { return Find(call)->seen == 0; });
      for (const StepId call : visit.calls) {
        StepTimes& step = *Find(call);
        if (static_cast<double>(step.seen) < (1 - kNormQuantile) * static_cast<double>(visit.seen))
          step.norm = kNoCall;
        seen[step.place] += visit.seen - std::min(visit.seen, step.seen);
      }
    }
    for (const auto& [id, step] : steps_) {
      if (step.seen > 0) times_.places[step.place].norms[id] = step.norm;
    }
    for (const std::size_t count : seen) strides_.push_back(count / kMostTraces + 1);
  }

  // Null if the place does not keep this trace. Its ratio holds the sum of the norms for now.
  Timed* At(const StepTimes& step, StepId id, const Timed& request, bool is_latest) {
    const std::size_t stride = is_latest ? 1 : strides_[step.place];
    if (stride > 1 && Mix(~std::uint64_t{request.row}) % stride != 0) return nullptr;
    std::vector<Timed>& traces = times_.places[step.place].traces;
    if (!traces.empty() && traces.back().row == request.row) return &traces.back();
    Timed& timed = traces.emplace_back(request);
    timed.step = id;
    timed.weight *= static_cast<float>(stride);
    return &timed;
  }

  void AddTrace(RowId row, bool is_latest) {
    const Timed request{.row = row,
                        .request = timing_.request,
                        .weight = static_cast<float>(sample_.success_weight * timing_.stands_for),
                        .total = timing_.total,
                        .usual_total = static_cast<float>(requests_[timing_.request].norm),
                        .ratio = 0};
    times_.requests.push_back(request);
    for (const Timing::Part& part : timing_.parts) {
      const StepTimes* step = Find(part.step);
      if (step == nullptr) continue;
      const auto expect = [&](Timed& timed, const StepTimes& passed) {
        timed.count += static_cast<float>(part.count);
        timed.ratio += static_cast<float>(passed.norm * part.count);
      };
      if (Timed* timed = At(*step, part.step, request, is_latest)) {
        if (part.amount > timed->amount) timed->step = part.step;
        timed->amount += part.amount;
        timed->waited += part.waited;
        if (step->kind != Kind::kCalls) expect(*timed, *step);
      }
      // A visit counts also if it made no call.
      for (const StepId id : step->calls) {
        if (Timed* timed = At(*Find(id), id, request, is_latest)) expect(*timed, *Find(id));
      }
    }
    // The visit of a call may be among the parts that a large trace has lost.
    for (const Timing::Part& part : timing_.parts) {
      const StepTimes* step = Find(part.step);
      if (step == nullptr || step->kind != Kind::kCalls) continue;
      std::vector<Timed>& traces = times_.places[step->place].traces;
      if (!traces.empty() && traces.back().count == 0) traces.pop_back();
    }
  }

  const Table& table_;
  const search::Sample sample_;
  absl::flat_hash_map<StepId, StepTimes> steps_;
  absl::flat_hash_map<StepId, StepTimes> requests_;
  std::vector<std::size_t> strides_;
  Timing timing_;
  AllTimes times_;
};

}  // namespace

AllTimes GatherTimes(const PreparedTraces& traces) { return Gatherer(traces).Run(); }

double Floored(Kind kind, double amount, double count) {
  return std::max(amount, count * (kind == Kind::kCalls ? kNoCall : kLeastMs));
}

double QuantileAmong(const PlaceTimes& times, const Picked& picked, float Timed::*measure,
                     double share) {
  std::vector<float> values;
  values.reserve(picked.size());
  for (const std::uint32_t i : picked) values.push_back(times.traces[i].*measure);
  return QuantileOf(values, share);
}

double WeightOf(const PlaceTimes& times, const Picked& picked) {
  double weight = 0;
  for (const std::uint32_t i : picked) weight += times.traces[i].weight;
  return weight;
}

}  // namespace tracelore::slow
