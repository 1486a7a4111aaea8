#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/tree.h"

// WireMock's helpers that only compute a value.
namespace tracelore::handlebars {

// The most that a helper or a template makes.
inline constexpr std::size_t kMaxRenderedBytes = 16 << 20;

struct Invocation {
  std::string_view name;
  std::vector<Tree> arguments;  // The body of a block comes last.
  Tree options = Tree::Object();
  Time now;
  std::mt19937_64& random;

  // Absent past the last.
  const Tree& operator[](std::size_t index) const;
  std::string Text(std::size_t index) const;
};

using Helper = Tree (*)(const Invocation&);

// Null if there is none of this name.
Helper FindHelper(std::string_view name);
// Whether, as a block, it chooses between the body and the `else`.
bool IsCondition(std::string_view name);

// A container with a text of its own, such as the values of a header, is shown as that.
std::string Shown(const Tree& value);
bool IsTruthy(const Tree& value);
// By its name or its index, which may count from the end.
const Tree& MemberOf(const Tree& value, const std::string& name);
// A list that is shown as its first value.
Tree Several(const std::vector<std::string>& values);

}  // namespace tracelore::handlebars
