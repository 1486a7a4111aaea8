#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/tree.h"

namespace tracelore::rpc {

// What the recordings show of a message that has no schema. One message cannot tell a list of one
// from a single value, or a short text from a message, and engines follow values by their names.
struct Layout {
  std::string name;
  bool is_list = false;
  bool is_text = false;
  bool is_number = false;
  std::map<std::string, Layout> fields;  // By their keys in ByNumbers().

  // Takes in a message, or a list of them.
  void Note(const Tree& numbered);
  // A field that was never recorded is called field_ and its number.
  Tree Named(const Tree& numbered) const;
  Tree NamedItem(const Tree& written) const;
  Tree Numbered(const Tree& named) const;

  Tree ToTree() const;
  static Layout From(const Tree& tree);
};

// One recorded call, by numbers. A failed one has no response.
struct Sample {
  std::string method;
  Layout* request_layout;
  Tree request;
  Layout* response_layout;
  Tree response;
};

// Gives one name to the fields that carry the same values, and names such as `id` to those that
// name records. The samples are in the order of the recordings.
void NameFields(const std::vector<Sample>& samples);
// Its last step: the size of a page, the token of the next, and the length of a list.
void NamePagingFields(const std::vector<Sample>& samples);

}  // namespace tracelore::rpc
