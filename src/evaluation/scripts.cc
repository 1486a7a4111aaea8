#include "evaluation/scripts.h"

#include "evaluation/generated.h"

namespace tracelore::evaluation {
namespace {

void AddCues(const RoutedTraffic& traffic, std::size_t session, std::span<const Exchange> exchanges,
             const ResponseReader& reader, std::vector<Cue>& cues) {
  for (const Exchange& exchange : exchanges) {
    cues.push_back({&exchange, traffic.OperationOf(session, cues.size()),
                    RequestParts(exchange.request), reader.Parts(exchange.response)});
  }
}

}  // namespace

std::vector<Script> WriteScriptsForOtherRun(const RoutedTraffic& traffic,
                                            const ResponseReader& reader) {
  std::vector<Script> scripts(traffic.sessions().size());
  for (std::size_t session = 0; session < scripts.size(); ++session)
    AddCues(traffic, session, traffic.sessions()[session].exchanges, reader, scripts[session].cues);
  MarkGenerated(scripts, traffic.operations(), /*marks_lasting_times=*/true);
  return scripts;
}

std::vector<Script> WriteScripts(const RoutedTraffic& traffic, const Plan& plan,
                                 const ResponseReader& reader) {
  std::vector<Script> scripts(traffic.sessions().size());
  const auto write = [&](std::size_t session) {
    std::vector<Cue>& cues = scripts[session].cues;
    if (cues.empty())
      AddCues(traffic, session, plan.ExchangesOf(traffic.sessions()[session]), reader, cues);
  };
  for (const Plan::Fold& fold : plan.folds) {
    std::ranges::for_each(fold.learned, write);
    std::ranges::for_each(fold.tested, write);
  }
  MarkGenerated(scripts, traffic.operations());
  return scripts;
}

}  // namespace tracelore::evaluation
