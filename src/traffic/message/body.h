#pragma once

#include <string>
#include <string_view>

#include "base/http.h"
#include "base/tree.h"
#include "traffic/message/xml.h"

namespace tracelore {

// `format` is json, events, json_lines, msgpack, cbor, xmlrpc, xml, form, lines, crlf_lines, text
// or bytes; empty for an empty body. Bytes are one base64 string.
struct Body {
  std::string format;
  Tree tree;
};

// The content counts for more than the declared type, which services often get wrong.
Body ParseBody(const Headers& headers, std::string_view bytes,
               const RepeatedElements& repeated = {});

bool IsBodyFormat(std::string_view name);
std::string FormatBody(std::string_view format, const Tree& tree);

}  // namespace tracelore
