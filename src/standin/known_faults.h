#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "learn/rule.h"
#include "traffic/request_site.h"

namespace tracelore {

// A cause of failure or slowness from production, as far as requests show it. Thread-safe.
struct KnownFault {
  struct Test {
    Condition condition;
    RequestSite site;
    mutable std::atomic<bool> was_shown = false;  // Whether any request had a value there.
  };

  Rule rule;
  Duration delay{};  // If it has one, it slows requests down, and does not fail them.
  std::deque<Test> tests;
  mutable std::atomic<std::size_t> matched = 0;
  mutable std::atomic<std::size_t> injected = 0;

  bool Matches(const Request& request) const {
    bool matches = true;
    for (const Test& test : tests) {
      const std::optional<std::string> value = test.site.ValueIn(request);
      if (value) test.was_shown = true;
      matches = matches && test.condition.Accepts(value);
    }
    if (matches) ++matched;
    return matches;
  }
};

using KnownFaults = std::deque<KnownFault>;

}  // namespace tracelore
