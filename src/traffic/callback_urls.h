#pragma once

#include <vector>

#include "base/http.h"

namespace tracelore {

// The URLs at which a request asks to be called back, each with its place, such as json.hook.url.
std::vector<Field> FindCallbackUrls(const Request& request);

}  // namespace tracelore
