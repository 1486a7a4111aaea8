#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/recording.h"

namespace tracelore {

// A one-way substitute of the same shape, so that equal secrets stay equal and tokens still look
// like tokens.
std::string Pseudonym(std::string_view secret);

// Replaces long secrets wherever they occur. Short ones could be ordinary words, so it skips them.
class Substitutions {
 public:
  void Add(const std::string& from, const std::string& to);
  void Apply(std::string& text) const;

  template <typename Message>
  void ApplyToContent(Message& message) const {
    for (Field& header : message.headers) Apply(header.value);
    Apply(message.body);
  }

 private:
  static constexpr std::size_t kMinBytes = 12;

  absl::flat_hash_map<std::string, std::string> replacements_;
  absl::flat_hash_map<std::string, std::set<std::size_t, std::greater<>>> lengths_by_prefix_;
};

// Replaces every secret by its pseudonym. Returns the pseudonyms of those that clients brought
// along, as opposed to those that the service issued.
std::set<std::string> Redact(std::vector<Session>& sessions);

}  // namespace tracelore
