#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "virtualize/model.h"

namespace tracelore {

// A 501 whose JSON body gives `reason` and names the nearest of the `known` requests.
Answer AnswerUnknown(const Request& request, std::string_view reason,
                     const std::vector<std::string>& known);

}  // namespace tracelore
