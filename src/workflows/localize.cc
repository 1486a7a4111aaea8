#include "localize/methods.h"
#include "report/diagnosis_report.h"
#include "report/tree_report.h"
#include "workflows/commands.h"

namespace tracelore {

Status Run(LocalizeCommand& command, const Style& style, std::ostream& out) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Learner> learner, MakeLearner(command.options));
  ASSIGN_OR_RETURN(PreparedTraces traces,
                   command.sources.ReadTraces(command.options, command.settings));
  const Diagnosis diagnosis = Diagnose(std::move(traces), *learner);
  if (command.tree_format.empty()) {
    out << DescribeDiagnosis(diagnosis, style);
    return OkStatus();
  }
  const auto* tree = dynamic_cast<const DecisionTree*>(diagnosis.classifier.get());
  if (tree == nullptr) {
    return BadInput("--tree", "no tree was learned",
                    "give traces that fail and traces that succeed");
  }
  out << (command.tree_format == "dot" ? TreeDot(*tree) : TreeText(*tree, diagnosis.traces.table));
  return OkStatus();
}

}  // namespace tracelore
