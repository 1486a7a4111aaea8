#pragma once

#include <string>

#include "base/http.h"

namespace tracelore {

// Those of one session, kept apart from the journal, which may overflow or be off.
class UnknownRequests {
 public:
  void Add(const Request& request, const Response& refusal);
  // The message that fails a test. Empty if there was none since the last call.
  std::string Take();

 private:
  std::string lines_;
  std::size_t count_ = 0;
};

}  // namespace tracelore
