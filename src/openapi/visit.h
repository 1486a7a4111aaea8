#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "openapi/ledger.h"

namespace tracelore::openapi {

// How a request ends, by the document and the ledger.
enum class Verdict : std::uint8_t { kFine, kMissing, kInvalid, kTaken };
inline constexpr std::array kVerdictNames = {"fine", "missing", "invalid", "taken"};

inline const char* NameOf(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}
// The same in all requests that break the schema in this way.
inline std::string NameOf(const Violation& violation) {
  return violation.place + " " + violation.keyword;
}

// One request, and the records that it names.
struct Visit {
  // `tolerated` lists the violations that the real service lets pass.
  Visit(const Contract& contract, Ledger& ledger, Routed route, const Request& request,
        const Tree& tolerated);

  // Enters what the real service, or the model of it, has answered. Gives whether that shows a
  // record which nothing in the session has made.
  bool Observe(const Response& response);
  // Enters the records that its path names, as they must exist. Gives whether any was new.
  bool AssumeRecords();

  // The record or the list within an answer.
  const Tree& PayloadOf(const Tree& answer) const {
    return endpoint.envelope.empty() ? answer : answer[endpoint.envelope];
  }

  const Contract& contract;
  Ledger& ledger;
  const Routed route;
  const Endpoint& endpoint;
  const Request& request;
  Tree sent;  // Without its envelope.
  std::vector<Violation> violations;

  Verdict verdict = Verdict::kFine;
  Scope scope;               // Of its whole path.
  Record* last = nullptr;    // What its last key names, or the key in its body.
  std::string missing_kind;  // If no record of the key was ever seen.
  bool names_own = false;    // A record that only the ledger has, or only it has removed.

 private:
  bool Walk(bool assumes);
  bool Enter(const Tree& shown);
};

}  // namespace tracelore::openapi
