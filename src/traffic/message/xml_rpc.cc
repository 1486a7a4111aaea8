#include "traffic/message/xml_rpc.h"

#include "base/json.h"
#include "base/text.h"

namespace tracelore {
namespace {

std::vector<Tree> EachElement(const Tree& element) {
  if (element.absent()) return {};
  return element.is_array() ? element.items() : std::vector{element};
}

Tree FromValue(const Tree& value) {
  if (value.keys().empty()) return Tree::Object({{"#value", value.text()}});
  const std::string& type = value.keys().front();
  const Tree& content = value.items().front();
  if (type == "array") {
    Tree array = Tree::Array();
    for (const Tree& item : EachElement(content["data"]["value"])) array.Push(FromValue(item));
    return array;
  }
  if (type == "struct") {
    Tree object = Tree::Object();
    for (const Tree& member : EachElement(content["member"]))
      object.Add(member["name"].text(), FromValue(member["value"]));
    // A lone member with such a name would be read back as a tag.
    if (object.size() != 1 || !object.keys().front().starts_with('#')) return object;
  }
  if (type == "string") return content.text();
  if (type == "nil") return Tree::Null();
  if (type == "boolean") return Tree::Bool(content.text() == "1");
  Tree number = IsOneOf(type, {"int", "i4", "i8", "double"})
                    ? ParseJson(content.text()).value_or(Tree())
                    : Tree();
  if (number.is_number() && type == (ParseInteger(number.text()) ? "int" : "double")) return number;
  return Tree::Object({{"#" + type, number.is_number() ? number : content}});
}

Tree ToValue(const Tree& value) {
  const auto tagged = [](const std::string& tag, const Tree& content) {
    return Tree::Object({{tag, content}});
  };
  if (value.size() == 1 && value.is_object() && value.keys().front().starts_with('#')) {
    const Tree& content = value.items().front();
    return value.keys().front() == "#value" ? content
                                            : tagged(value.keys().front().substr(1), content);
  }
  Tree parts = Tree::Array();
  for (std::size_t i = 0; i < value.size(); ++i) {
    const Tree item = ToValue(value.items()[i]);
    parts.Push(value.is_array() ? item
                                : Tree::Object({{"name", value.keys()[i]}, {"value", item}}));
  }
  // The common libraries put a line end in an empty container.
  const auto content = [&](const std::string& tag) {
    return value.size() == 0 ? Tree("\n") : tagged(tag, parts);
  };
  if (value.is_array()) return tagged("array", tagged("data", content("value")));
  if (value.is_object()) return tagged("struct", content("member"));
  if (value.is_number()) return tagged(ParseInteger(value.text()) ? "int" : "double", value);
  if (value.kind() == Tree::Kind::kBool)
    return tagged("boolean", value.text() == "true" ? "1" : "0");
  return value.is_string() ? tagged("string", value) : tagged("nil", "");
}

}  // namespace

std::optional<Tree> FromXmlRpc(const Tree& document) {
  if (!IsOneOf(document.keys().front(), {"methodCall", "methodResponse"})) return std::nullopt;
  const Tree& root = document.items().front();
  if (!root["fault"].absent()) return Tree::Object({{"fault", FromValue(root["fault"]["value"])}});
  Tree parameters = Tree::Array();
  for (const Tree& parameter : EachElement(root["params"]["param"]))
    parameters.Push(FromValue(parameter["value"]));
  return Tree::Object({{"methodName", root["methodName"]}, {"params", parameters}});
}

Tree ToXmlRpc(const Tree& message) {
  Tree parameters = Tree::Array();
  for (const Tree& parameter : message["params"].items())
    parameters.Push(Tree::Object({{"value", ToValue(parameter)}}));
  const Tree root =
      message["fault"].absent()
          ? Tree::Object({{"methodName", message["methodName"]},
                          {"params", Tree::Object({{"param", parameters}})}})
          : Tree::Object({{"fault", Tree::Object({{"value", ToValue(message["fault"])}})}});
  return Tree::Object({{message["methodName"].absent() ? "methodResponse" : "methodCall", root}});
}

}  // namespace tracelore
