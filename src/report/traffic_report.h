#pragma once

#include <string>

#include "report/style.h"
#include "virtualize/operations/survey.h"

namespace tracelore {

// The counts and what was skipped.
std::string TrafficHeadline(const TrafficSurvey& survey);
std::string OperationsText(const TrafficSurvey& survey);
Tree TrafficJson(const TrafficSurvey& survey);

// The report of `inspect`.
std::string DescribeTraffic(const TrafficSurvey& survey, const Style& style);

// The report of `learn`.
std::string DescribeLearning(const TrafficSurvey& survey, const std::string& engine,
                             const std::string& model_path, const Style& style);

}  // namespace tracelore
