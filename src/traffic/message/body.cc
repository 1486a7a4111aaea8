#include "traffic/message/body.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/message/events.h"
#include "traffic/message/fields.h"
#include "traffic/message/xml_rpc.h"

namespace tracelore {
namespace {

struct Content {
  std::string_view bytes;
  std::string media_type;
  const RepeatedElements& repeated;
  bool is_streamed = false;
};

struct BodyFormat {
  std::string_view name;
  std::optional<Tree> (*parse)(const Content&);
  std::string (*format)(const Tree&);
};

std::string_view Unmarked(std::string_view bytes) {
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::optional<Tree> FromJson(const Content& content) {
  const bool is_container = Trim(Unmarked(content.bytes)).find_first_of("{[") == 0;
  return is_container || Contains(content.media_type, "json") ? ParseJson(Unmarked(content.bytes))
                                                              : std::nullopt;
}

template <BinaryJson kFormat>
std::optional<Tree> FromBinaryJson(const Content& content) {
  // Almost any bytes start one, so only the declared type can tell.
  const bool is_declared =
      kFormat == BinaryJson::kCbor
          ? Contains(content.media_type, "cbor")
          : Contains(content.media_type, "msgpack") || Contains(content.media_type, "messagepack");
  return is_declared ? ParseBinaryJson(kFormat, content.bytes) : std::nullopt;
}

template <BinaryJson kFormat>
std::string ToBinary(const Tree& tree) {
  return ToBinaryJson(kFormat, tree);
}

std::optional<Tree> FromXml(const Content& content) {
  // Markup with text between its elements does not survive as a tree.
  if (Contains(content.media_type, "html") || Contains(content.media_type, "svg") ||
      !Trim(Unmarked(content.bytes)).starts_with('<')) {
    return std::nullopt;
  }
  return ParseXml(content.bytes, content.repeated);
}

std::optional<Tree> FromRemoteCall(const Content& content) {
  const std::optional<Tree> document =
      Contains(content.bytes, "<method") ? FromXml(content) : std::nullopt;
  return document ? FromXmlRpc(*document) : std::nullopt;
}

std::string ToRemoteCall(const Tree& tree) { return ToXml(ToXmlRpc(tree)); }

std::optional<Tree> FromEvents(const Content& content) {
  return content.media_type == "text/event-stream" ? ParseEvents(Unmarked(content.bytes))
                                                   : std::nullopt;
}

std::optional<Tree> FromJsonLines(const Content& content) {
  return content.is_streamed ? ParseJsonLines(content.bytes) : std::nullopt;
}

std::optional<Tree> FromForm(const Content& content) {
  if (content.media_type != "application/x-www-form-urlencoded" || !Contains(content.bytes, "=")) {
    return std::nullopt;
  }
  return FieldsToTree(ParseForm(content.bytes));
}

std::string ToForm(const Tree& tree) { return FormatForm(TreeToFields(tree)); }

std::optional<Tree> FromText(const Content& content) {
  if (!IsUtf8(content.bytes) || Contains(content.bytes, {"\0", 1})) return std::nullopt;
  return std::string(content.bytes);
}

std::string ToText(const Tree& tree) { return tree.is_container() ? ToJson(tree) : tree.text(); }

constexpr std::string_view LineEnd(bool crlf) { return crlf ? "\r\n" : "\n"; }

// The last line is empty if the text ends with a line end.
template <bool kCrlf>
std::optional<Tree> FromLines(const Content& content) {
  if (!Contains(content.bytes, LineEnd(kCrlf)) || !FromText(content)) return std::nullopt;
  return Tree::Strings(Split(content.bytes, LineEnd(kCrlf)));
}

template <bool kCrlf>
std::string ToLines(const Tree& tree) {
  std::vector<std::string> lines;
  for (const Tree& line : tree.items()) lines.push_back(ToText(line));
  return Join(lines, LineEnd(kCrlf));
}

std::optional<Tree> FromBytes(const Content& content) { return EncodeBase64(content.bytes); }

std::string ToBytes(const Tree& tree) { return DecodeBase64(tree.text()).value_or(""); }

// The first that parses a body names its format.
constexpr std::array kBodyFormats = {
    BodyFormat{"msgpack", FromBinaryJson<BinaryJson::kMessagePack>,
               ToBinary<BinaryJson::kMessagePack>},
    BodyFormat{"cbor", FromBinaryJson<BinaryJson::kCbor>, ToBinary<BinaryJson::kCbor>},
    BodyFormat{"events", FromEvents, FormatEvents},
    BodyFormat{"json_lines", FromJsonLines, FormatJsonLines},
    BodyFormat{"json", FromJson, ToJson},
    BodyFormat{"xmlrpc", FromRemoteCall, ToRemoteCall},
    BodyFormat{"xml", FromXml, ToXml},
    BodyFormat{"form", FromForm, ToForm},
    BodyFormat{"crlf_lines", FromLines<true>, ToLines<true>},
    BodyFormat{"lines", FromLines<false>, ToLines<false>},
    BodyFormat{"text", FromText, ToText},
    BodyFormat{"bytes", FromBytes, ToBytes},
};

}  // namespace

Body ParseBody(const Headers& headers, std::string_view bytes, const RepeatedElements& repeated) {
  if (bytes.empty()) return {};
  const Content content{bytes, MediaType(headers), repeated, IsEventStream(headers)};
  for (const BodyFormat& format : kBodyFormats) {
    if (std::optional<Tree> tree = format.parse(content)) {
      return {std::string(format.name), std::move(*tree)};
    }
  }
  return {};
}

bool IsBodyFormat(std::string_view name) {
  return std::ranges::find(kBodyFormats, name, &BodyFormat::name) != kBodyFormats.end();
}

std::string FormatBody(std::string_view format, const Tree& tree) {
  const auto* found = std::ranges::find(kBodyFormats, format, &BodyFormat::name);
  return found == kBodyFormats.end() ? "" : found->format(tree);
}

}  // namespace tracelore
