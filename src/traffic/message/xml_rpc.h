#pragma once

#include <optional>

#include "base/tree.h"

// XML-RPC messages as plain trees: {methodName, params: [...]}, {params: [...]} or {fault: ...}.
// Values of type int, double, boolean, string, nil, array and struct become their JSON equals. Any
// other keeps its tag, as in {"#i4": 7}, and a value without a tag is {"#value": "text"}.
namespace tracelore {

// `document` is as ParseXml() gives it. Nothing if it is no XML-RPC message.
std::optional<Tree> FromXmlRpc(const Tree& document);
Tree ToXmlRpc(const Tree& message);

}  // namespace tracelore
