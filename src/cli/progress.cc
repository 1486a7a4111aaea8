#include "progress.h"

#include <iostream>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::chrono::seconds kPatience{2};

}  // namespace

void Progress::Enter(std::string_view stage) {
  const std::lock_guard lock(mutex_);
  stage_ = stage;
  if (is_long_) Show();
  if (timer_.joinable()) return;
  // A stage that began early may be the long one.
  timer_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock waiting(mutex_);
    never_notified_.wait_for(waiting, stop, kPatience, [] { return false; });
    is_long_ = !stop.stop_requested();
    if (is_long_) Show();
  });
}

void Progress::Show() const {
  if (!stage_.empty()) std::cerr << "tracelore: " + Printable(stage_) + "...\n";
}

}  // namespace tracelore
