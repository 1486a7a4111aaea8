#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/tree.h"

namespace tracelore {

// The JSON at the end of a text, which may have a short prefix, as the packets of Socket.IO do.
struct PrefixedJson {
  std::string prefix;
  Tree json;

  static std::optional<PrefixedJson> In(std::string_view text);
};

// Carries the values that a client has in place of recorded ones over into recorded messages.
class Carrier {
 public:
  // Times near `then` move to `now`.
  Carrier(Time then, Time now)
      : then_(then), shift_(std::chrono::floor<std::chrono::seconds>(now - then)) {}

  // Pairs the values that stand in the same places. The last word on a value counts.
  void Equate(const Tree& old, const Tree& now, const std::string& name = "");
  // Makes up others for the random ids that have none yet.
  void Renew(const Tree& recorded, std::string_view salt, const std::string& name = "");

  Tree Carried(const Tree& recorded, const std::string& name = "") const;

 private:
  std::string CarriedText(const std::string& text) const;
  std::optional<Tree> Moved(const Tree& value) const;

  Time then_;
  std::chrono::seconds shift_;
  std::map<std::pair<std::string, std::string>, Tree> by_name_;
  std::map<std::string, std::string> texts_;  // Those that would not stand anywhere by chance.
};

}  // namespace tracelore
