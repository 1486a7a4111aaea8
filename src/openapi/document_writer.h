#pragma once

#include <string>

#include "virtualize/operations/routed_traffic.h"

namespace tracelore {

// An OpenAPI 3.1 document of the traffic. `origins` are where its service was recorded.
Tree OpenApiDocument(const RoutedTraffic& traffic, const std::string& title,
                     const std::vector<std::string>& origins);

}  // namespace tracelore
