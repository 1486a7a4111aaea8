#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/delivery.h"

// How tests steer the recorder and the stand-in, which is the same for both.
namespace tracelore {

constexpr std::string_view kSessionHeader = "X-Tracelore-Session";
constexpr std::string_view kRecordingHeader = "X-Tracelore-Recording";
constexpr std::string_view kBasisHeader = "X-Tracelore-Basis";
constexpr std::string_view kDoubtsHeader = "X-Tracelore-Doubts";
constexpr std::string_view kEvidenceHeader = "X-Tracelore-Evidence";
// In the file of a repair: kRepaired on the answer that was put right, and on each answer before it
// the basis that the stand-in gave it.
constexpr std::string_view kRepairHeader = "X-Tracelore-Repair";
constexpr std::string_view kRepaired = "repaired";
constexpr std::string_view kSessionPrefix = "/__session/";
constexpr std::string_view kAdminPath = "/__admin";

struct SessionChoice {
  std::string name;    // Empty if the request names none.
  std::string prefix;  // What was taken from the start of its path.
};

// Removes "/__session/NAME" from the start of the path. That name wins over the header's.
SessionChoice TakeSession(Request& request);

// The URL that the client has for the server, with the prefix.
std::string BaseUrl(const Request& request, const Envelope& envelope, const SessionChoice& session);

// The answer to POST /__admin/test/begin?name=NAME is the URL of this session. Its name is safe in
// a URL and as a file's, and differs for names that differ. Empty if the request gives none.
std::string SessionOfTest(const Request& begin);
Response UrlOfTest(const std::string& session, const Request& begin);

// Only requests to the server itself are.
bool IsAdminRequest(const Request& request, const Envelope& envelope);

struct AdminAccess {
  std::string token;        // If set, every call needs it.
  bool is_exposed = false;  // The server listens beyond loopback, so there must be a token.

  // The answer to a call that may not be made.
  std::optional<Response> Refuse(const Request& request) const;
};

}  // namespace tracelore
