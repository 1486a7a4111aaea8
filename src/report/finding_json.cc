#include "report/finding_json.h"

#include <array>
#include <cmath>

#include "report/rules_file.h"
#include "report/slowdown_text.h"

namespace tracelore {
namespace {

template <typename Item, typename Convert>
Tree ListOf(const std::vector<Item>& items, Convert convert) {
  Tree list = Tree::Array();
  for (const Item& item : items) list.Push(convert(item));
  return list;
}

Tree TextOrNull(const std::string& text) { return text.empty() ? Tree::Null() : text; }
Tree Nats(std::optional<double> nats) {
  return nats ? Tree::Number(std::round(*nats * 10) / 10) : Tree::Null();
}
Tree Interval(const FailureRate& rate) {
  return Tree::Array({Tree::Number(rate.low), Tree::Number(rate.high)});
}

Tree RateJson(const FailureRate& rate) {
  return Tree::Object({{"traces", Tree::Number(rate.traces)},
                       {"faults", Tree::Number(rate.faults)},
                       {"rate", Tree::Number(rate.rate())}});
}

Tree MomentJson(const Moment& moment) {
  if (moment.trace.empty()) return Tree::Null();
  return Tree::Object(
      {{"time", moment.time == Time() ? Tree::Null() : FormatTimestamp(moment.time)},
       {"trace", moment.trace},
       {"position", Tree::Int(moment.row + 1)}});
}

Tree RoundedToThousandths(double number) { return Tree::Number(std::round(number * 1000) / 1000); }

Tree PlaceJson(const TimePlace& place) {
  return Tree::Object({{"kind", kPlaceNames.at(static_cast<std::size_t>(place.kind))},
                       {"service", TextOrNull(place.service)},
                       {"callee", TextOrNull(place.callee)}});
}

void AddSlowness(const Finding& finding, Tree& json) {
  const Slowness& it = *finding.slowness;
  for (const char* of_failures : {"share", "before", "message", "alternatives", "evidence", "lead"})
    json.Erase(of_failures);
  json.Add("until", finding.rule.lifetime.last ? MomentJson(finding.last_fault) : Tree::Null());
  json.Add("place", PlaceJson(it.place));
  json.Add("other_places", ListOf(it.other_places, PlaceJson));
  json.Add("operation", TextOrNull(it.operation));
  json.Add("percentile", Tree::Int(it.percentile));
  json.Add("unit", it.place.kind == TimePlace::Kind::kCalls ? "calls" : "ms");
  json.Add("from", RoundedToThousandths(it.from));
  json.Add("to", RoundedToThousandths(it.to));
  json.Add("added_ms", RoundedToThousandths(it.added_ms));
  json.Add("delayed", RoundedToThousandths(it.delayed));
  json.Add("request", TextOrNull(it.request));
  json.Add("request_share", RoundedToThousandths(it.request_share));
  json.Add("fast_example", it.fast_example);
  json.Add("summary", SlowdownSentence(finding));
  json.Add("distribution", Tree::Object({{"first_bound", RoundedToThousandths(it.first_bound)},
                                         {"factor", RoundedToThousandths(it.bin_factor)},
                                         {"like", ListOf(it.before, RoundedToThousandths)},
                                         {"matching", ListOf(it.after, RoundedToThousandths)}}));
}

}  // namespace

Tree FindingJson(const Finding& finding) {
  static constexpr std::array kKinds = {"standing", "new", "worse", "outage"};
  Tree json = KnownRuleJson({finding.rule, finding.inside.traces, finding.inside.faults});
  json.Add("kind", kKinds.at(static_cast<std::size_t>(finding.kind)));
  json.Add("interval", Interval(finding.inside));
  json.Add("rate_elsewhere", Tree::Number(finding.outside.rate()));
  json.Add("interval_elsewhere", Interval(finding.outside));
  json.Add("share", Tree::Number(finding.share));
  json.Add("since", MomentJson(finding.first_fault));
  json.Add("last", MomentJson(finding.last_fault));
  json.Add("before", finding.before ? RateJson(*finding.before) : Tree::Null());
  json.Add("message", TextOrNull(finding.message));
  json.Add("examples", Tree::Strings(finding.examples));
  json.Add("alternatives", ListOf(finding.alternatives, [](const Alternative& alternative) {
             return Tree::Object({{"replaces", alternative.replaces},
                                  {"conditions", ConditionsJson(alternative.conditions)}});
           }));
  json.Add("working", ListOf(finding.working, [](const WorkingCombination& working) {
             Tree combination = RateJson(working.failures);
             combination.Add("conditions", ConditionsJson(working.conditions));
             combination.Add("change", ConditionsJson({working.change}).items()[0]);
             return combination;
           }));
  json.Add(
      "rollouts", ListOf(finding.rollouts, [](const Rollout& rollout) {
        return Tree::Object({{"condition", ConditionsJson({rollout.condition}).items().front()},
                             {"since", MomentJson(rollout.first_seen)}});
      }));
  json.Add("evidence", Nats(finding.evidence));
  json.Add("lead", Nats(finding.lead));
  if (finding.slowness) AddSlowness(finding, json);
  return json;
}

Tree FindingsJson(const std::vector<Finding>& findings) { return ListOf(findings, FindingJson); }

Tree DifferencesJson(const std::vector<Spread>& differences) {
  return ListOf(differences, [](const Spread& difference) {
    return Tree::Object({{"attribute", difference.attribute},
                         {"values", ListOf(difference.values, [](const Spread::Value& it) {
                            return Tree::Object(
                                {{"value", it.text},
                                 {"of_faults", RoundedToThousandths(it.of_faults)},
                                 {"of_successes", RoundedToThousandths(it.of_successes)}});
                          })}});
  });
}

}  // namespace tracelore
