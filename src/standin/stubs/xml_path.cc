#include "standin/stubs/xml_path.h"

#include <re2/re2.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/limits.h"

namespace tracelore {
namespace {

std::string WithoutPrefixes(const std::string& expression) {
  static const RE2 prefix(R"re(('[^']*'|"[^"]*"|[\w-]+::)|[A-Za-z_][\w.-]*:)re");
  std::string plain = expression;
  RE2::GlobalReplace(&plain, prefix, "\\1");
  return plain;
}

// The library compares names as they are written, so each gets the expression's own prefix.
class Renamer final : public pugi::xml_tree_walker {
 public:
  explicit Renamer(const std::map<std::string, std::string>& namespaces)
      : namespaces_(namespaces) {}

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    node.set_name(NameIn(node, node.name()).c_str());
    for (pugi::xml_attribute attribute : node.attributes()) {
      const std::string name = attribute.name();
      if (name.find(':') != std::string::npos && !name.starts_with("xmlns"))
        attribute.set_name(NameIn(node, name).c_str());
    }
    return depth() < limits::kMaxNesting;
  }

 private:
  std::string NameIn(pugi::xml_node node, const std::string& name) const {
    const std::size_t colon = name.find(':');
    const std::string declaration =
        colon == std::string::npos ? "xmlns" : "xmlns:" + name.substr(0, colon);
    while (!node.empty() && node.attribute(declaration.c_str()).empty()) node = node.parent();
    for (const auto& [prefix, uri] : namespaces_) {
      if (uri == node.attribute(declaration.c_str()).value())
        return prefix + ":" + name.substr(colon + 1);
    }
    return name.substr(colon + 1);
  }

  const std::map<std::string, std::string>& namespaces_;
};

std::string TextOfNode(const pugi::xpath_node& found) {
  if (!found.attribute().empty()) return found.attribute().value();
  if (found.node().type() != pugi::node_element) return found.node().value();
  std::ostringstream xml;
  found.node().print(xml, "", pugi::format_raw);
  return xml.str();
}

}  // namespace

std::optional<XmlPath> XmlPath::Parse(const std::string& text,
                                      std::map<std::string, std::string> namespaces) {
  XmlPath path;
  path.text_ = namespaces.empty() ? WithoutPrefixes(text) : text;
  path.namespaces_ = std::move(namespaces);
  try {
    const pugi::xpath_query trial(path.text_.c_str());
  } catch (const pugi::xpath_exception&) {
    return std::nullopt;
  }
  return path;
}

std::vector<std::string> XmlPath::Evaluate(std::string_view xml) const {
  pugi::xml_document document;
  Renamer renamer(namespaces_);
  if (!document.load_buffer(xml.data(), xml.size()) || !document.traverse(renamer)) return {};
  const pugi::xpath_query query(text_.c_str());
  if (query.return_type() != pugi::xpath_type_node_set) return {query.evaluate_string(document)};
  pugi::xpath_node_set nodes = query.evaluate_node_set(document);
  nodes.sort();
  std::vector<std::string> texts;
  for (const pugi::xpath_node& node : nodes) texts.push_back(TextOfNode(node));
  return texts;
}

}  // namespace tracelore
