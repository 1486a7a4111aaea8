#include "traffic/rpc/layout.h"

#include <algorithm>

#include "base/text.h"
#include "traffic/rpc/numbered.h"

namespace tracelore::rpc {
namespace {

// The same bytes as the layout reads them.
Tree Reread(const Layout& layout, const Tree& value) {
  if (value.is_object() && layout.is_text && IsUtf8(FromNumbers(value))) return FromNumbers(value);
  if (value.is_string() && !layout.is_text && !layout.fields.empty())
    return ByNumbers(value.text()).value_or(value);
  return value;
}

}  // namespace

void Layout::Note(const Tree& numbered) {
  is_list |= numbered.is_array();
  is_number |= numbered.is_number();
  is_text |= numbered.is_string() && !ByNumbers(numbered.text());
  for (std::size_t i = 0; i < numbered.size(); ++i)
    (numbered.is_array() ? *this : fields[numbered.keys()[i]]).Note(numbered.items()[i]);
}

Tree Layout::NamedItem(const Tree& written) const {
  Tree value = Reread(*this, written);
  if (!value.is_object()) return value;
  Tree named = Tree::Object();
  for (std::size_t i = 0; i < value.size(); ++i) {
    auto field = fields.find(value.keys()[i]);
    for (const char* mark : {kPasswordMark, kTokenMark}) {
      if (field == fields.end()) field = fields.find(value.keys()[i] + mark);
    }
    // These bytes read as text or as a message by chance.
    if (const auto bytes = fields.find(value.keys()[i] + "_bytes");
        field == fields.end() && bytes != fields.end() && !value.items()[i].is_array()) {
      field = bytes;
      value.items()[i] = EncodeBase64(value.items()[i].is_object() ? FromNumbers(value.items()[i])
                                                                   : value.items()[i].text());
    }
    const bool is_known = field != fields.end() && !field->second.name.empty();
    named.Add(is_known ? field->second.name : "field_" + value.keys()[i],
              is_known ? field->second.Named(value.items()[i]) : value.items()[i]);
  }
  // An empty list leaves no trace in a message.
  for (const auto& [key, field] : fields) {
    if (field.is_list && !field.name.empty() && value[key].absent())
      named.Add(field.name, Tree::Array());
  }
  return named;
}

Tree Layout::Named(const Tree& numbered) const {
  if (!numbered.is_array())
    return is_list ? Tree::Array({NamedItem(numbered)}) : NamedItem(numbered);
  Tree list = Tree::Array();
  for (const Tree& item : numbered.items()) list.Push(NamedItem(item));
  return list;
}

Tree Layout::Numbered(const Tree& named) const {
  if (!named.is_container()) return named;
  Tree numbered(named.kind());
  for (std::size_t i = 0; i < named.size(); ++i) {
    const Tree& value = named.items()[i];
    if (named.is_array()) {
      numbered.Push(Numbered(value));
      continue;
    }
    const auto field = std::ranges::find(
        fields, named.keys()[i],
        [](const auto& entry) -> const std::string& { return entry.second.name; });
    field != fields.end() ? numbered.Add(field->first, field->second.Numbered(value))
                          : numbered.Add(named.keys()[i], value);
  }
  return numbered;
}

Tree Layout::ToTree() const {
  Tree tree = Tree::Object({{"name", name.empty() ? Tree() : Tree(name)},
                            {"list", is_list ? Tree::Bool(true) : Tree()},
                            {"text", is_text ? Tree::Bool(true) : Tree()},
                            {"number", is_number ? Tree::Bool(true) : Tree()}});
  for (const auto& [key, field] : fields) tree.Add(key, field.ToTree());
  return tree;
}

Layout Layout::From(const Tree& tree) {
  Layout layout{tree["name"].text(), tree["list"].is_true(), tree["text"].is_true(),
                tree["number"].is_true()};
  for (std::size_t i = 0; i < tree.keys().size(); ++i) {
    if (tree.items()[i].is_object()) layout.fields[tree.keys()[i]] = From(tree.items()[i]);
  }
  return layout;
}

}  // namespace tracelore::rpc
