#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracelore {

// An expression of XPath 1.0. Without namespaces, it matches by local names.
class XmlPath {
 public:
  // `namespaces` gives the URI of each prefix. Nothing if the text is no expression.
  static std::optional<XmlPath> Parse(const std::string& text,
                                      std::map<std::string, std::string> namespaces = {});

  // The text of each node that it finds, or for an element its XML. None if `xml` is not XML.
  std::vector<std::string> Evaluate(std::string_view xml) const;

 private:
  std::string text_;
  std::map<std::string, std::string> namespaces_;
};

}  // namespace tracelore
