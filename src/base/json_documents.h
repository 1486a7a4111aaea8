#pragma once

#include <functional>

#include "base/input.h"
#include "base/json_view.h"
#include "base/skipped.h"

namespace tracelore {

using DocumentVisit = std::function<Status(JsonView, std::size_t line)>;
// Does what it can of a visit on the thread of a Pipeline's lane, and returns the rest, which is
// then called in place of the visit, or dropped.
using DocumentPreview = std::function<DocumentVisit(JsonView, std::size_t lane)>;

// Visits each JSON document of the input, in order, with the line on which it starts: a single one,
// one on each line, or several in a row. Broken lines and lines of other text are counted in
// `skipped`. Broken JSON is an error only if no document is whole. A document after the prefix of a
// log line counts if its first key is `first_key`, or that of the first line of plain JSON.
// Visits may come from other threads, one at a time. Only some documents have a preview.
Status ForEachJsonDocument(Input& input, Skipped& skipped, const DocumentVisit& visit,
                           std::string_view first_key = "", const DocumentPreview& preview = {});

}  // namespace tracelore
