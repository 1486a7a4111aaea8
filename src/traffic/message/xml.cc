#include "traffic/message/xml.h"

#include <absl/container/flat_hash_map.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

std::string LocalName(std::string_view name) {
  return std::string(name.substr(name.find(':') + 1));
}

std::string ParentAndChild(std::string_view parent, std::string_view child) {
  return LocalName(parent) + "/" + LocalName(child);
}

// Absent if it nests too deeply.
Tree FromElement(pugi::xml_node element, const RepeatedElements& repeated, int depth) {
  if (depth > limits::kMaxNesting) return {};
  Tree tree = Tree::Object();
  for (const pugi::xml_attribute attribute : element.attributes()) {
    tree.Add(std::string("@") + attribute.name(), attribute.value());
  }
  std::string text;
  absl::flat_hash_map<std::string_view, std::size_t> places;
  for (const pugi::xml_node child : element.children()) {
    if (child.type() != pugi::node_element) {
      text += child.value();
      continue;
    }
    Tree value = FromElement(child, repeated, depth + 1);
    if (value.absent()) return {};
    const auto [place, is_first] = places.try_emplace(child.name(), tree.size());
    if (is_first && !repeated.contains(ParentAndChild(element.name(), child.name()))) {
      tree.Add(child.name(), std::move(value));
      continue;
    }
    if (is_first) tree.Add(child.name(), Tree::Array());
    Tree& siblings = tree.items()[place->second];
    if (!siblings.is_array()) siblings = Tree::Array({siblings});
    siblings.Push(std::move(value));
  }
  if (tree.size() == 0) return text;
  if (!Trim(text).empty()) tree.Add("#text", text);
  return tree;
}

void Fill(pugi::xml_node element, const Tree& tree) {
  if (tree.is_scalar() && !tree.text().empty()) element.text().set(tree.text().c_str());
  for (std::size_t i = 0; i < tree.keys().size(); ++i) {
    const std::string& name = tree.keys()[i];
    const Tree& value = tree.items()[i];
    if (name.starts_with('@')) {
      element.append_attribute(name.substr(1).c_str()).set_value(value.text().c_str());
    } else if (name == "#text") {
      element.append_child(pugi::node_pcdata).set_value(value.text().c_str());
    } else if (value.is_array()) {
      for (const Tree& item : value.items()) Fill(element.append_child(name.c_str()), item);
    } else {
      Fill(element.append_child(name.c_str()), value);
    }
  }
}

// As in <Topics><member> and <Buckets><Bucket>, of which a recording may show only one.
bool IsItemOfList(const Tree& parent, std::string_view name, const std::string& child) {
  return parent.size() == 1 && parent.items()[0].is_object() && !name.empty() &&
         (IsOneOf(child, {"member", "item", "entry"}) || name == child + "s");
}

void Collect(const Tree& tree, std::string_view name, RepeatedElements& repeated) {
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const Tree& child = tree.items()[i];
    if (tree.is_object() && (child.is_array() || IsItemOfList(tree, name, tree.keys()[i])))
      repeated.insert(ParentAndChild(name, tree.keys()[i]));
    Collect(child, tree.is_object() ? tree.keys()[i] : name, repeated);
  }
}

}  // namespace

std::optional<Tree> ParseXml(std::string_view text, const RepeatedElements& repeated) {
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size(),
                            pugi::parse_default | pugi::parse_ws_pcdata_single)) {
    return std::nullopt;
  }
  Tree tree = FromElement(document, repeated, 0);
  return tree.size() == 1 && !tree.items()[0].is_array() ? std::optional(std::move(tree))
                                                         : std::nullopt;
}

std::string ToXml(const Tree& document) {
  pugi::xml_document built;
  Fill(built, document);
  // A document has one root.
  while (built.first_child() != built.last_child()) built.remove_child(built.last_child());
  std::ostringstream out;
  out << R"(<?xml version="1.0" encoding="UTF-8"?>)" << '\n';
  built.save(out, "", pugi::format_raw | pugi::format_no_declaration);
  return out.str();
}

void CollectRepeated(const Tree& document, RepeatedElements& repeated) {
  Collect(document, "", repeated);
}

Tree WithLocalNames(const Tree& document) {
  if (!document.is_container()) return document;
  Tree local(document.kind());
  for (std::size_t i = 0; i < document.size(); ++i) {
    Tree child = WithLocalNames(document.items()[i]);
    if (document.is_array()) {
      local.Push(std::move(child));
    } else if (const std::string& name = document.keys()[i]; !name.starts_with("@xmlns")) {
      const bool prefixed_attribute = name.starts_with('@') && Contains(name, ":");
      local.Add((prefixed_attribute ? "@" : "") + LocalName(name), std::move(child));
    }
  }
  if (local.is_object() && local.size() == 0) return "";
  return local.keys() == std::vector<std::string>{"#text"} ? local["#text"] : local;
}

}  // namespace tracelore
