#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "traffic/recording.h"

// Sessions as model files hold them: a line of JSON for each exchange.
namespace tracelore {

std::vector<std::string> ToSessionLines(const std::vector<Session>& sessions);

// `first_line` is the line of `file` that holds lines[0].
StatusOr<std::vector<Session>> FromSessionLines(const std::vector<std::string>& lines,
                                                std::string_view file, std::size_t first_line);

}  // namespace tracelore
