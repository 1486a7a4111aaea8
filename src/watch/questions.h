#pragma once

#include "base/http.h"
#include "base/tree.h"
#include "localize/options.h"
#include "watch/board.h"

namespace tracelore {

// The routes that go through the kept traces. They take time, and change nothing.
bool IsQuestion(const Request& request);
Response AnswerQuestion(const Request& request, const Board& board, const LocalizeOptions& options);

// What /api/rules gives.
Tree StateJson(const Snapshot& state);

}  // namespace tracelore
