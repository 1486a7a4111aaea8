#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace tracelore {

// Shows the stages of a run on standard error, once it has lasted a while. Thread-safe.
class Progress {
 public:
  // An empty stage means that the work is done.
  void Enter(std::string_view stage);

 private:
  void Show() const;

  std::mutex mutex_;
  std::condition_variable_any never_notified_;
  std::string stage_;
  bool is_long_ = false;
  std::jthread timer_;  // Last, so that it stops before the rest is gone.
};

}  // namespace tracelore
