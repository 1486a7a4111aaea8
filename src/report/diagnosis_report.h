#pragma once

#include <string>

#include "localize/diagnosis.h"
#include "report/style.h"

namespace tracelore {

// The counts and the findings, without what was set aside.
std::string DiagnosisText(const Diagnosis& diagnosis, const Style& style);

// The report of `localize`.
std::string DescribeDiagnosis(const Diagnosis& diagnosis, const Style& style);

}  // namespace tracelore
