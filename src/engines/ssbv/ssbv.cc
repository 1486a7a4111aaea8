// Sequence-to-sequence based virtualization, after Enişer and Sen (2018): a network reads the last
// interactions and the request as characters, and writes the response. See learn/lstm/network.h.

#include <fmt/core.h>

#include "base/text.h"
#include "engines/engines.h"
#include "engines/ssbv/program.h"
#include "learn/lstm/training.h"
#include "traffic/message/body.h"
#include "virtualize/operations/discovery.h"

namespace tracelore {
namespace ssbv {
namespace {

// One session in this many says when to stop.
constexpr std::size_t kHeldOutEvery = 12;
// A word that more than this share of the sessions have names nothing in particular.
constexpr double kCommonShare = 0.02;
constexpr std::size_t kResponsesPerLesson = 16;

struct RoutedSteps {
  const Interaction* interaction;
  std::size_t operation;
};
using Routes = std::vector<std::vector<RoutedSteps>>;

// As all engines give it: without what only describes the transfer.
Response Essence(const Interaction& interaction) {
  Response response = BuildResponse(interaction.status(),
                                    Tree::Object({{"headers", interaction.response["headers"]}}));
  response.body = interaction.exchange->response.body;
  return response;
}

void NoteHabits(const Interaction& interaction, const Interaction& first, Habits& habits) {
  for (const Interaction* one : {&interaction, &first}) {
    for (const std::string& name : one->request["headers"].keys()) {
      if (interaction.request["headers"][name] != first.request["headers"][name])
        habits.varying_request_headers.insert(name);
    }
  }
  const Response response = Essence(interaction);
  const std::string format = ParseBody(response.headers, response.body).format;
  Habits::OfStatus& usual =
      habits.statuses.try_emplace(response.status, Habits::OfStatus{response.headers, format})
          .first->second;
  std::erase_if(usual.headers, [&](const Field& header) {
    return std::ranges::count(response.headers, header) == 0;
  });
  if (usual.format != format) usual.format.clear();
}

Routes Route(Dialogues& dialogues, Program& program, ModelFile& file) {
  const std::vector<Operation>& operations = program.router.operations();
  std::vector<const Interaction*> firsts(operations.size());
  std::map<std::string, std::vector<Duration>> durations;
  program.habits.resize(operations.size());
  Routes routes;
  for (std::vector<Interaction>& dialogue : dialogues) {
    std::vector<RoutedSteps> session;
    for (Interaction& interaction : dialogue) {
      const auto index =
          program.router.Route(interaction.method(), interaction.segments, interaction.request);
      if (!index) continue;
      if (firsts[*index] == nullptr) firsts[*index] = &interaction;
      NoteHabits(interaction, *firsts[*index], program.habits[*index]);
      durations[operations[*index].name()].push_back(interaction.exchange->duration);
      session.push_back({&interaction, *index});
    }
    if (!session.empty()) routes.push_back(std::move(session));
  }
  for (auto& [name, own] : durations) file.latency[name] = Summarise(std::move(own));
  return routes;
}

StatusOr<std::vector<std::vector<Line>>> Spell(const Routes& routes, std::size_t max_bytes,
                                               Program& program) {
  std::vector<std::vector<Line>> sessions;
  std::map<std::string, double> spread;
  for (const std::vector<RoutedSteps>& session : routes) {
    std::set<std::string> words;
    std::vector<Line>& lines = sessions.emplace_back();
    for (const auto& [interaction, operation] : session) {
      const Habits& habits = program.habits[operation];
      Line& line = lines.emplace_back(
          SpellRequest(interaction->exchange->request, interaction->request, operation, habits));
      words.insert(line.words.begin(), line.words.end());
      lstm::Symbols response = SpellResponse(Essence(*interaction), habits);
      if (response.size() > max_bytes) {
        return BadInput(
            program.router.operations()[operation].name(),
            fmt::format("a response of {} bytes is too long for the network, which takes {}",
                        response.size(), max_bytes),
            "raise --max-response, which slows training, or use another engine");
      }
      program.longest_response = std::max(program.longest_response, response.size());
      AddResponse(std::move(response), interaction->status(), line);
    }
    for (const std::string& word : words) ++spread[word];
  }
  for (const auto& [word, count] : spread) {
    if (count > std::max(1.0, kCommonShare * static_cast<double>(sessions.size())))
      program.common_words.insert(word);
  }
  for (std::vector<Line>& lines : sessions) {
    for (Line& line : lines) AddRareWords(program.common_words, line);
  }
  return sessions;
}

void AddLessons(std::vector<Line>& lines, const EngineOptions& options,
                std::vector<lstm::Lesson>& lessons) {
  for (std::size_t own = 0; own < lines.size(); ++own) {
    std::vector<const Line*> past;
    for (std::size_t i = own - std::min(own, options.history); i < own; ++i)
      past.push_back(&lines[i]);
    if (!options.copy) {
      lessons.push_back({{Prefix(past, lines[own]), lines[own].response, {0}}});
      continue;
    }
    MarkPrecedent(past, lines[own]);
    if (own % kResponsesPerLesson == 0) {
      lessons.emplace_back();
      for (const Line* line : past) lessons.back().push_back({line->request, line->response});
    }
    lessons.back().push_back({lines[own].request, lines[own].response, SightOf(past, lines[own])});
  }
}

lstm::Symbols Vocabulary(const std::vector<std::vector<Line>>& sessions) {
  std::set<lstm::Symbol> symbols;
  for (const std::vector<Line>& lines : sessions) {
    for (const Line& line : lines) {
      symbols.insert(line.request.begin(), line.request.end());
      symbols.insert(line.response.begin(), line.response.end());
    }
  }
  return {symbols.begin(), symbols.end()};
}

Status Learn(const std::vector<Session>& sessions, const EngineOptions& options, ModelFile& file) {
  Program program{.history = options.history, .repeated = FindRepeatedElements(sessions)};
  Dialogues dialogues = ParseSessions(sessions, program.repeated);
  program.router = DiscoverOperations(dialogues, options.routes);
  const Routes routes = Route(dialogues, program, file);
  const lstm::TrainingOptions& training = options.network;
  ASSIGN_OR_RETURN(auto spelled, Spell(routes, training.max_response_bytes, program));

  lstm::Course course{.seed = options.seed,
                      .report = [&](const std::string& line) { options.Announce(line); }};
  for (std::size_t i = 0; i < spelled.size(); ++i)
    AddLessons(spelled[i], options,
               (i + 1) % kHeldOutEvery == 0 ? course.held_out : course.lessons);
  lstm::Network network({training.units, training.layers, options.copy, Vocabulary(spelled)},
                        options.seed);
  ASSIGN_OR_RETURN(const lstm::Trained trained, Train(network, course, training));
  if (trained.ran_out_of_time) {
    options.Announce(fmt::format("stopped at the time budget, after {} iterations{}",
                                 trained.iterations,
                                 training.checkpoint.empty() ? "" : "; run it again to go on"));
  }
  Write(program, network, file);
  return OkStatus();
}

}  // namespace
}  // namespace ssbv

const Engine kSsbvEngine{.name = "ssbv", .learn = ssbv::Learn, .load = ssbv::Load, .is_slow = true};

}  // namespace tracelore
