#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/tree.h"

// The syntax of Handlebars, in which WireMock's response templates are written.
namespace tracelore::handlebars {

// A literal, a path, or the call of a helper.
struct Term {
  Tree literal;
  std::string name;  // Of the helper, or the path as it is written.
  bool is_call = false;
  std::vector<Term> arguments;
  std::string option;  // As an argument: the NAME of NAME=VALUE.
};

struct Node {
  std::string text;  // If the term is empty.
  Term term;
  bool is_block = false;
  std::vector<std::string> aliases;  // From "as |item index|".
  std::vector<Node> body;
  std::vector<Node> otherwise;
};

// An error's message is only the cause.
StatusOr<std::vector<Node>> Parse(std::string_view text);

}  // namespace tracelore::handlebars
