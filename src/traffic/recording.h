#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/http.h"
#include "base/skipped.h"
#include "base/tree.h"

namespace tracelore {

// The pseudonyms that stand in one exchange.
struct Pseudonyms {
  std::set<std::string> sent;
  std::set<std::string> answered;
  std::set<std::string>
      marked;  // Of recordings without masks: those sent that only a user's rule calls secret.

  bool operator==(const Pseudonyms&) const = default;
};

// When one part of a stream or a conversation was whole, from the start of its exchange.
struct Beat {
  // kEnd is where the client said that it had no more.
  enum class Kind : std::uint8_t { kSent, kReceived, kEnd };

  Kind kind = Kind::kReceived;
  Duration at{};

  bool operator==(const Beat&) const = default;
};

// Bodies are decoded, and headers that describe only the transfer are gone.
struct Exchange {
  // "https://host:port", with the path below which the service lies, if any. Empty if unknown.
  std::string origin;
  Request request;
  Response response;
  Time time;
  Duration duration{};                   // Until the answer was whole; 0 if unknown.
  std::optional<Pseudonyms> pseudonyms;  // Set once its secrets are replaced.
  std::vector<Beat> beats;               // Empty if unknown.
  bool is_callback = false;              // The service called the client.

  // The bodies of a WebSocket are lists of messages: a text, or {"base64": BYTES}.
  bool is_socket() const { return response.status == 101; }

  bool operator==(const Exchange&) const = default;
};

// What one client did, in order, starting from the service's initial state.
struct Session {
  std::string name;  // Its file and page, as in "users/create/page_1".
  std::vector<Exchange> exchanges;
};

// Of what was asked and answered, and not of its name or its times.
std::uint64_t ContentHash(const Session& session);
// An order that does not depend on how they were listed.
void SortByContent(std::vector<Session>& sessions);

// Whether a test that asks for `wanted` means the session of this name: any run of its steps does.
bool SelectsSession(std::string_view wanted, std::string_view name);

// A WireMock stub, with the content of its body file.
struct Mapping {
  std::string place;
  std::string set;  // The name of the folder that it was read with.
  Tree stub;
  std::string files;  // The folder of its body files.
  std::string flaw;   // Why it cannot answer, if reading it showed that.
  // If a session holds it too: the service that its links name, or else empty.
  std::optional<std::string> learned_origin;
};

// An OpenAPI document as its file has it.
struct ApiDocument {
  std::string file;
  Tree tree;
};

struct Recording {
  std::vector<Session> sessions;
  std::vector<Mapping> mappings;
  std::vector<ApiDocument> documents;
  std::set<std::string> descriptors;  // Sets of protobuf's descriptors.
  std::set<std::string> side_files;   // The full paths of those that other files refer to.
  std::vector<std::string> mangled;   // The places of entries whose JSON does not parse.
  Skipped skipped;                    // Entries that are not usable exchanges.
  Skipped ignored;                    // Text around the entries.
  std::map<std::string, std::size_t> redacted;  // How many secrets were replaced, by place.

  std::size_t ExchangeCount() const {
    std::size_t count = 0;
    for (const Session& session : sessions) count += session.exchanges.size();
    return count;
  }
};

}  // namespace tracelore
