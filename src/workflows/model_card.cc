#include "workflows/model_card.h"

#include <filesystem>
#include <future>
#include <mutex>

#include "engines/engines.h"
#include "evaluation/examiner.h"
#include "evaluation/plan.h"
#include "report/fidelity_report.h"
#include "state_learner/splitting.h"
#include "traffic/abridged.h"

namespace tracelore {
namespace {

// The recordings are read again, so that a stand-in that nobody looks at need not keep them.
Tree MeasureAgain(Sources& recordings, const ModelDescription& model,
                  const EngineOptions& options) {
  recordings.remark = [](const std::string& /*line*/) {};
  const StatusOr<Recording> recording = recordings.ReadUsableTraffic();
  if (!recording.ok()) return Tree::Null();
  const RoutedTraffic traffic(Abridged(recording->sessions), options.routes);
  Learning learning{.survey = Survey(traffic, *recording),
                    .held_out = CheckFidelity(traffic, options).value_or(std::nullopt)};
  learning.advice = Advise(traffic, model, learning.held_out ? &*learning.held_out : nullptr);
  return MeasuredJson(learning);
}

}  // namespace

StatusOr<std::optional<Evaluation>> CheckFidelity(const RoutedTraffic& traffic,
                                                  EngineOptions options) {
  std::optional<RoutedTraffic> split;
  if (traffic.sessions().size() == 1) {
    split.emplace(AsRoutedTests(traffic.sessions(), options.routes));
    options.routes = split->operations();
  }
  const RoutedTraffic& tests = split ? *split : traffic;
  const Plan plan = QuickCheck(Summarise(tests));
  if (plan.folds.empty()) return std::nullopt;
  options.progress = nullptr;
  options.network.time_budget /= static_cast<int>(4 * plan.folds.size());
  return Evaluate(tests, plan, options, 1);
}

std::function<Tree()> ModelCard(const ModelFile& file, Sources* recordings,
                                const EngineOptions& options) {
  const auto is_file = [](const std::string& path) {
    std::error_code missing;
    return std::filesystem::is_regular_file(path, missing);
  };
  const bool can_measure = recordings != nullptr && !IsSlowToLearn(file.engine) &&
                           std::ranges::all_of(recordings->paths, is_file);
  const auto measuring = std::make_shared<std::pair<std::once_flag, std::shared_future<Tree>>>();
  return [=, engine = file.engine, stored = file.measured, model = DescribeModel(file)] {
    Tree card = ModelJson(engine, model);
    Tree measured = stored.absent() ? Tree::Null() : stored;
    bool is_measuring = false;
    if (can_measure) {
      std::call_once(measuring->first, [&] {
        measuring->second =
            std::async(std::launch::async, MeasureAgain, std::ref(*recordings), model, options);
      });
      is_measuring = measuring->second.wait_for(Duration()) != std::future_status::ready;
      if (!is_measuring) measured = measuring->second.get();
    }
    card.Add("measuring", Tree::Bool(is_measuring));
    card.Add("measured", std::move(measured));
    return card;
  };
}

}  // namespace tracelore
