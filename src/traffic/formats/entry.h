#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/input.h"
#include "base/tree.h"
#include "traffic/recording.h"

// What the readers of all formats share.
namespace tracelore {

// A request and its answer, as a file gives them.
struct Entry {
  struct Message {
    Headers headers;
    std::optional<std::string> body = "";  // Nothing if its base64 is damaged.
  };

  std::string place;
  std::string method;
  std::optional<std::string> url;
  Message request;
  std::int64_t status = 0;
  Message response;
  std::optional<Time> time;
  Duration duration{};
  bool lacks_body = false;  // The file says that there was one, and does not hold it.
  bool is_cached = false;
  bool may_be_revalidated = false;  // A browser may have asked about a copy that tests do not have.
  std::string mount;  // The start of the path, which belongs to the service's address.
  std::optional<Pseudonyms> pseudonyms;
  Tree parts;            // As in har_parts.h.
  Tree socket_messages;  // Likewise.
  bool is_callback = false;
};

// Adds the entries that show the service's behaviour as one session, and counts the others.
void AddSession(const std::string& name, std::vector<Entry> entries, Recording& recording);

// One for each item of the list, with its place.
std::vector<Entry> ReadEntries(const Tree& list, const std::string& file,
                               Entry (*read)(const Tree&));

// From a map of names to a value or a list of them, or from a list of pairs or of "Name: value".
Headers HeadersOf(const Tree& headers);

// The bytes of a list of chunks in hexadecimal or base64. Nothing if it is no such list.
std::optional<std::string> JoinChunks(const Tree& chunks, bool are_hex);

// A body that a tool stored as a text, or parsed if it was JSON.
std::string StoredBody(const Tree& body);

// The rest of the input, which is JSON or YAML.
StatusOr<Tree> ReadDocument(Input& input);

}  // namespace tracelore
