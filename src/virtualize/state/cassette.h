#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <map>
#include <span>
#include "traffic/recording.h"

namespace tracelore::state {

// The recorded sessions, parsed when first needed. Thread-safe.
class Cassettes {
 public:
  explicit Cassettes(std::vector<std::string> lines) : lines_(std::move(lines)) {}
  const std::vector<Session>& sessions() const;
  // The exchanges with the path of this request, the newest last.
  std::span<const Exchange* const> AtPath(const Request& request) const;

 private:
  mutable std::vector<std::string> lines_;
  mutable std::once_flag parsed_;
  mutable std::vector<Session> sessions_;
  mutable std::map<std::string, std::vector<const Exchange*>, std::less<>> by_path_;
};

// Follows a client for as long as it repeats a recorded session.
class Playhead {
 public:
  explicit Playhead(const Cassettes& cassettes) : cassettes_(&cassettes) {}

  // The recorded answer, with times moved to the present and with echoes of the new request.
  // Nothing once the client has left the recordings.
  std::optional<Response> Play(const Request& request, Time now);
  // The newest recorded answer to the same request, whoever sent it. It has the given status,
  // unless that is 0.
  std::optional<Response> Newest(const Request& request, int status, Time now) const;
  void Leave() { candidates_ = std::vector<std::size_t>(); }

 private:
  // `earlier` ends with the exchange. `differences` are where the client's request departs from it.
  Response Present(std::span<const Exchange> earlier, const Request& request,
                   const std::vector<Field>& differences, Time now);
  std::string Move(const std::string& instant, std::span<const Exchange> earlier, Time now);

  const Cassettes* cassettes_;
  std::optional<std::vector<std::size_t>> candidates_;  // Sessions; all of them if unset.
  std::size_t position_ = 0;
  // What this client has in place of a recorded value.
  std::vector<Field> substitutes_;
};

}  // namespace tracelore::state
