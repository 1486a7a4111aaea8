#pragma once

#include <functional>
#include <string>
#include <vector>

#include "standin/options.h"
#include "workflows/hosting.h"
#include "workflows/sources.h"

namespace tracelore {

// Adds a repair to the recordings, and takes it away again unless a stand-in then answers so.
// `recordings` has read nothing yet. `learn` makes a model from sources like them.
StatusOr<Relearned> KeepRepair(
    Session repair, const Sources& recordings,
    const std::function<StatusOr<std::shared_ptr<const Model>>(Sources&)>& learn);

// The real service has answered the test, so its repairs in the folder are hidden from reading.
void RetireRepairs(const std::string& recordings, const std::string& session, const Remark& remark);

}  // namespace tracelore
