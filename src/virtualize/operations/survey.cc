#include "virtualize/operations/survey.h"

#include "traffic/message/message.h"
#include "traffic/redaction/redaction.h"
#include "virtualize/operations/discovery.h"

namespace tracelore {

TrafficSurvey Survey(Recording recording) {
  TrafficSurvey survey{recording.sessions.size(), recording.ExchangeCount(), recording.skipped,
                       recording.ignored};
  Redact(recording.sessions);
  Dialogues dialogues = ParseSessions(recording.sessions, FindRepeatedElements(recording.sessions));
  const Router router = DiscoverOperations(dialogues);
  for (const std::string& name : router.Names()) survey.operations.push_back({name});
  for (auto& dialogue : dialogues) {
    for (Interaction& interaction : dialogue) {
      const auto index =
          router.Route(interaction.method(), interaction.segments, interaction.request);
      if (!interaction.exchange->origin.empty())
        survey.origins.insert(interaction.exchange->origin);
      if (index) ++survey.operations[*index].statuses[interaction.status()];
    }
  }
  return survey;
}

}  // namespace tracelore
