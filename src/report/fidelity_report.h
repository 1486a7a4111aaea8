#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluation/advice.h"
#include "report/style.h"
#include "virtualize/operations/survey.h"

namespace tracelore {

// The report of `eval`.
std::string DescribeEvaluation(const TrafficSurvey& survey, const Evaluation& evaluation,
                               const Style& style);

// The same for several engines.
std::string DescribeSideBySide(const TrafficSurvey& survey,
                               const std::vector<Evaluation>& evaluations, const Style& style);

struct Learning {
  TrafficSurvey survey;
  std::string engine;
  std::string model_path;
  ModelDescription model;
  // Nothing if the check was skipped, or if there is only one session.
  std::optional<Evaluation> held_out;
  std::vector<Advice> advice;
  Tree documents;  // As DocumentsJson() gives it.
};

// The part that a model file keeps.
Tree MeasuredJson(const Learning& learning);
Tree ModelJson(const std::string& engine, const ModelDescription& model);

// The report of `learn`.
std::string DescribeLearning(const Learning& learning, const Style& style);

}  // namespace tracelore
