#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "base/mix.h"
#include "base/tree.h"

namespace tracelore::state::examples {

// What names and values look like.

using Hash = std::uint64_t;

// Of texts and integers, in order; the same in every run.
template <typename... Parts>
Hash HashOf(const Parts&... parts) {
  Hash hash = 0;
  const auto add = [&]<typename Part>(const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      hash = Mix(hash ^ StableHash(part));
    } else {
      hash = Mix(hash ^ static_cast<Hash>(part));
    }
  };
  (add(parts), ...);
  return hash;
}

// What a member's name says of its value.
enum class NameRole : std::uint8_t {
  kNone,
  kId,         // The object's own id.
  kName,       // The object's own name.
  kReference,  // The id of something else.
};

NameRole NameRoleOf(std::string_view name);

// Whether it could identify something: an integer, or a text that is not too long.
bool IsKey(const Tree& value);
// Whether a machine seems to have drawn it.
bool LooksMadeUp(std::string_view text);
// Whether it is long enough for two equal ones to be taken for the same thing.
bool IsTelling(std::string_view text);
bool IsInstant(std::string_view text);

// Whether a header, parameter or field of this name changes with every call.
bool NamesPerCallValue(std::string_view name);
// Whether its value stays the same when a client tries a write again.
bool NamesRetryKey(std::string_view name);
bool NamesCount(std::string_view name);
bool NamesNextToken(std::string_view name);
bool NamesSize(std::string_view name);
bool NamesVersion(std::string_view name);

}  // namespace tracelore::state::examples
