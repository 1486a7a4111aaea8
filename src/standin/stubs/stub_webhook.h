#pragma once

#include <random>
#include <vector>

#include "standin/conditions.h"
#include "standin/templates/text_template.h"

namespace tracelore {

// A call that a stub makes after its answer, as WireMock's `webhook` listener does.
class StubWebhook {
 public:
  // From `serveEventListeners` and `postServeActions`. `stub` is all of it.
  static StatusOr<std::vector<StubWebhook>> ReadAll(const Tree& stub);

  StatusOr<Callback> After(const Addressed& asked, Time now, std::mt19937_64& random) const;

 private:
  static StatusOr<StubWebhook> Read(const Tree& json, const std::string& pointer);

  std::vector<std::string> header_names_;
  std::vector<TextTemplate> texts_;  // The method, the URL, the body and each header.
  Delay delay_;
  Tree parameters_;
  std::string path_template_;
};

}  // namespace tracelore
