#include "traffic/formats/entry.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <re2/re2.h>
#include <algorithm>

#include "base/compression.h"
#include "base/foreign_yaml.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/har_parts.h"
#include "traffic/rpc/codec.h"

namespace tracelore {
namespace {

using Validators = absl::flat_hash_set<std::string>;

bool IsThrottled(const Entry& entry) {
  // A call's RESOURCE_EXHAUSTED is as often about a size or a quota.
  if (rpc::IsPlainCall(entry.request.headers)) return false;
  const auto says_to_wait = [](const Field& header) {
    const std::string name = Lower(header.name);
    return name == "retry-after" ||
           (Contains(name, "limit") && name.ends_with("remaining") && Trim(header.value) == "0");
  };
  return entry.status == 429 || ((entry.status == 403 || entry.status == 503) &&
                                 std::ranges::any_of(entry.response.headers, says_to_wait));
}

// A cached copy of these is as good as any, and a page does not load without them.
bool IsStaticAsset(const Headers& headers) {
  return HasWord(MediaType(headers), {"image", "font", "css", "javascript", "wasm"});
}

// A browser's 304 is behaviour only if it answers a condition on something that the recording
// shows.
bool ConfirmsOlderCopy(const Entry& entry, const Validators& shown) {
  if (entry.status != 304 || !entry.may_be_revalidated || !IsSafeMethod(entry.method)) return false;
  const Headers& headers = entry.request.headers;
  const std::optional<std::string_view> tag = FindHeader(headers, "if-none-match");
  const std::string_view held = tag.value_or(FindHeader(headers, "if-modified-since").value_or(""));
  return held != "*" && !shown.contains(ReplaceAll(held, "\"", ""));
}

// Why the entry is unusable, or null.
const char* FlawOf(const Entry& entry, const Url& url, const Validators& shown) {
  if (entry.method.empty() || !entry.url) return "an entry without a request";
  if (entry.status < 100 || entry.status > 999) return "a request that got no answer";
  if (entry.status == 101 && entry.socket_messages.is_array()) return nullptr;
  if (!IsOneOf(url.scheme, {"", "http", "https"}) || entry.status < 200 ||
      entry.method == "CONNECT")
    return "a tunnel, a socket or a URL that is not HTTP";
  if (!entry.request.body || !entry.response.body) return "a body that is not valid base64";
  if (IsThrottled(entry)) return "a request that was throttled";
  if ((entry.is_cached && !IsStaticAsset(entry.response.headers)) ||
      ConfirmsOlderCopy(entry, shown))
    return "an answer from the client's cache";
  const bool needs_body = entry.status / 100 != 3 && entry.status != 204 && entry.method != "HEAD";
  return needs_body && entry.lacks_body ? "an exchange whose body was not saved" : nullptr;
}

// A short text in Brotli may be plain ASCII, apart from a few control characters.
bool LooksPacked(std::string_view body) {
  return !IsUtf8(body) || std::ranges::any_of(body, [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
}

// As when a filter has put a bare word in place of a secret.
bool IsMangled(const Headers& headers, std::string_view body) {
  body = Trim(body);
  if (!body.starts_with('{') && !body.starts_with('[')) return false;
  return MediaType(headers).ends_with("json") && !IsJson(body) &&
         !IsJson(body.substr(0, body.find('\n')));
}

// Some tools store a body as it was sent, and others decode it and keep the header.
void DropTransfer(Entry::Message& message, bool keeps_length) {
  keeps_length &= !FindHeader(message.headers, "content-encoding");
  if (FindHeader(message.headers, "content-encoding") && LooksPacked(*message.body))
    DecodeContent(message.headers, *message.body, limits::kMaxBodyBytes).IgnoreError();
  std::erase_if(message.headers, [&](const Field& header) {
    return header.name.empty() || (IsTransferHeader(header.name) &&
                                   !(keeps_length && IsNamed(header.name, "content-length")));
  });
}

Exchange ToExchange(Entry entry, Url url) {
  if (url.scheme.starts_with("ws")) url.scheme.replace(0, 2, "http");
  for (Entry::Message* message : {&entry.request, &entry.response}) {
    if (!message->body) message->body = "";
  }
  DropTransfer(entry.request, false);
  DropTransfer(entry.response, entry.method == "HEAD");
  // A browser records the body from its cache.
  if (entry.status == 304) entry.response.body->clear();
  if (!url.target.starts_with(entry.mount)) entry.mount.clear();
  url.target.erase(0, entry.mount.size());
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  Exchange exchange{.origin = url.scheme.empty() ? "" : OriginOf(url) + entry.mount,
                    .request = {std::move(entry.method), std::move(url.target),
                                std::move(entry.request.headers), std::move(*entry.request.body)},
                    .response = {static_cast<int>(entry.status), std::move(entry.response.headers),
                                 std::move(*entry.response.body)},
                    .time = *entry.time,
                    .duration = std::max(entry.duration, Duration()),
                    .pseudonyms = std::move(entry.pseudonyms),
                    .beats = ReadParts(entry.parts),
                    .is_callback = entry.is_callback};
  if (exchange.is_socket()) ReadSocketMessages(entry.socket_messages, exchange);
  return exchange;
}

// The latest time that the answer to a write stamps on a record.
std::optional<Time> StampedTime(const Entry& entry) {
  static const RE2 stamp(R"re((?i)"(?:created|updated|modified)\w*"\s*:\s*"([^"]{19,35})")re",
                         RE2::Latin1);
  if (entry.method == "GET" || !entry.response.body) return std::nullopt;
  std::optional<Time> latest;
  re2::StringPiece rest(*entry.response.body);
  for (std::string text; RE2::FindAndConsume(&rest, stamp, &text);)
    latest = std::max(latest, ParseTimestamp(text));
  return latest;
}

// An entry without a time has that of its Date header, of its stamp, or of its neighbour.
void FillTimes(std::vector<Entry>& entries) {
  std::optional<Time> latest;
  for (Entry& entry : entries) {
    if (!entry.time)
      entry.time = ParseHttpDate(FindHeader(entry.response.headers, "date").value_or(""));
    if (!entry.time) entry.time = StampedTime(entry);
    if (!latest) latest = entry.time;
  }
  for (Entry& entry : entries) latest = entry.time = entry.time.value_or(latest.value_or(Time()));
}

}  // namespace

void AddSession(const std::string& name, std::vector<Entry> entries, Recording& recording) {
  FillTimes(entries);
  Session session{name};
  Validators shown;
  for (Entry& entry : entries) {
    entry.method = absl::AsciiStrToUpper(std::string(Trim(entry.method)));
    Url url = SplitUrl(Trim(entry.url.value_or("")));
    if (const char* flaw = FlawOf(entry, url, shown)) {
      recording.skipped.Add(flaw, entry.place);
      continue;
    }
    for (const char* validator : {"etag", "last-modified"}) {
      if (const auto value = FindHeader(entry.response.headers, validator))
        shown.insert(ReplaceAll(*value, "\"", ""));
    }
    const std::string place = entry.place;
    const Exchange& added =
        session.exchanges.emplace_back(ToExchange(std::move(entry), std::move(url)));
    // A test may send broken JSON on purpose.
    if (IsMangled(added.response.headers, added.response.body) ||
        (added.response.status < 400 && IsMangled(added.request.headers, added.request.body)))
      recording.mangled.push_back(place);
  }
  if (!session.exchanges.empty()) recording.sessions.push_back(std::move(session));
}

std::vector<Entry> ReadEntries(const Tree& list, const std::string& file,
                               Entry (*read)(const Tree&)) {
  std::vector<Entry> entries;
  for (const Tree& item : list.items()) {
    entries.push_back(read(item));
    entries.back().place = file + ": entry " + std::to_string(entries.size());
  }
  return entries;
}

Headers HeadersOf(const Tree& headers) {
  Headers fields;
  const auto add = [&](std::string_view name, const Tree& value) {
    if (value.is_scalar() && value.kind() != Tree::Kind::kNull)
      fields.push_back({std::string(Trim(name)), std::string(Trim(value.text()))});
  };
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const Tree& item = headers.items()[i];
    if (headers.is_object()) {
      add(headers.keys()[i], item);
      for (const Tree& value : item.items()) add(headers.keys()[i], value);
    } else if (const std::size_t colon = item.text().find(':'); colon != std::string::npos) {
      add(item.text().substr(0, colon), item.text().substr(colon + 1));
    } else if (item.is_array() && item.size() == 2 && item.items()[0].is_string()) {
      add(item.items()[0].text(), item.items()[1]);
    } else {
      std::ranges::move(HeadersOf(item), std::back_inserter(fields));
    }
  }
  return fields;
}

std::optional<std::string> JoinChunks(const Tree& chunks, bool are_hex) {
  if (!chunks.is_array() || chunks.size() == 0) return std::nullopt;
  std::string bytes;
  for (const Tree& chunk : chunks.items()) {
    const auto part = are_hex ? DecodeHex(chunk.text()) : DecodeBase64(chunk.text());
    if (!part || !chunk.is_string()) return std::nullopt;
    bytes += *part;
  }
  return bytes;
}

std::string StoredBody(const Tree& body) {
  return body.is_container() ? ToJson(body) : body.kind() == Tree::Kind::kNull ? "" : body.text();
}

StatusOr<Tree> ReadDocument(Input& input) {
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  if (Trim(text).find_first_of("{[/") != 0) return ParseForeignYaml(text, input.name());
  std::optional<Tree> document = ParseCommentedJson(text);
  if (!document) return ExplainBadJson(text, input.name());
  return *std::move(document);
}

}  // namespace tracelore
