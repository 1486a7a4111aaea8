#include "traffic/message/fields.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {

Tree FieldsToTree(const std::vector<Field>& fields) {
  Tree tree = Tree::Object();
  absl::flat_hash_map<std::string_view, int> uses;
  for (const auto& [name, value] : fields) {
    const int use = ++uses[name];
    tree.Add(use == 1 ? name : fmt::format("{}~{}", name, use), value);
  }
  return tree;
}

std::vector<Field> TreeToFields(const Tree& tree) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < tree.keys().size(); ++i) {
    std::string name = tree.keys()[i];
    const std::size_t mark = name.rfind('~');
    if (mark != std::string::npos && IsDigits(name.substr(mark + 1))) name.resize(mark);
    const Tree& value = tree.items()[i];
    fields.push_back({std::move(name), value.is_container() ? ToJson(value) : value.text()});
  }
  return fields;
}

}  // namespace tracelore
