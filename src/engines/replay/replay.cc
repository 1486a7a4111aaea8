// A cassette. A request gets the recorded answer to the same method, path and query, preferably
// with the same body, credentials and conditions. Answers are played in their recorded order, and
// the last one repeats. The newest session is preferred.
#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include <map>
#include "base/url.h"
#include "engines/engines.h"
#include "traffic/message/body.h"
#include "traffic/message/multipart.h"
#include "traffic/session_lines.h"
#include "virtualize/unknown_request.h"

namespace tracelore {
namespace {

std::string Address(const Request& request) {
  std::vector<Field> query = ParseForm(request.query());
  std::ranges::stable_sort(query, {}, &Field::name);
  return request.method + " " + std::string(request.path()) + (query.empty() ? "" : "?") +
         FormatForm(query);
}

std::string WholeRequest(const Request& request) {
  const std::optional<Tree> parts = ParseMultipart(request.headers, request.body);
  const Body body = parts ? Body{"json", *parts} : ParseBody(request.headers, request.body);
  std::string key = Address(request);
  for (const char* name :
       {"authorization", "if-match", "if-none-match", "if-modified-since", "range"}) {
    key.append("\n").append(FindHeader(request.headers, name).value_or(""));
  }
  return key + "\n" + FormatBody(body.format, body.tree);
}

struct Cassette {
  struct Track {
    std::size_t session = 0;
    Response response;
  };
  // Ascending positions in `tracks`.
  using Index = absl::flat_hash_map<std::string, std::vector<std::size_t>>;

  std::vector<Track> tracks;
  Index by_address;
  Index by_whole_request;
  std::vector<std::string> addresses;
  std::vector<std::string> names;  // Of the sessions.
};

class ReplaySession final : public ModelSession {
 public:
  explicit ReplaySession(const Cassette& cassette) : cassette_(cassette) {}

  Answer Respond(const Call& call) override {
    const auto same_address = cassette_.by_address.find(Address(call.request));
    if (same_address == cassette_.by_address.end()) {
      return AnswerUnknown(call.request, "no such request was recorded", cassette_.addresses);
    }
    const auto same_body = cassette_.by_whole_request.find(WholeRequest(call.request));
    const bool exact = same_body != cassette_.by_whole_request.end();
    const std::size_t track = Choose((exact ? same_body : same_address)->second);
    next_ = track + 1;
    session_ = cassette_.tracks[track].session;
    Answer answer{cassette_.tracks[track].response, exact ? Basis::kRecorded : Basis::kGuessed};
    answer.operation = same_address->first;
    if (call.explain)
      answer.provenance.push_back({"", "recorded exchange " + std::to_string(next_)});
    return answer;
  }

  std::unique_ptr<ModelSession> Clone() const override {
    return std::make_unique<ReplaySession>(*this);
  }

  void Select(std::string_view recording) override {
    const auto is_selected = [&](const std::string& name) {
      return SelectsSession(recording, name);
    };
    session_ = std::ranges::find_if(cassette_.names, is_selected) - cassette_.names.begin();
    next_ = std::ranges::find(cassette_.tracks, session_, &Cassette::Track::session) -
            cassette_.tracks.begin();
  }

 private:
  // The next match in the session being played, else its last, else the first of any session.
  std::size_t Choose(const std::vector<std::size_t>& matches) const {
    const auto next = std::ranges::lower_bound(matches, next_);
    const auto is_playing = [&](auto match) {
      return cassette_.tracks[*match].session == session_;
    };
    if (next != matches.end() && is_playing(next)) return *next;
    if (next != matches.begin() && is_playing(next - 1)) return *(next - 1);
    return matches.front();
  }

  const Cassette& cassette_;
  std::size_t next_ = 0;
  std::size_t session_ = 0;
};

class ReplayModel final : public Model {
 public:
  explicit ReplayModel(std::vector<Session> sessions) {
    std::ranges::stable_sort(sessions, std::greater(),
                             [](const Session& session) { return session.exchanges.front().time; });
    for (std::size_t session = 0; session < sessions.size(); ++session) {
      cassette_.names.push_back(sessions[session].name);
      for (Exchange& exchange : sessions[session].exchanges) {
        const std::string address = Address(exchange.request);
        if (!cassette_.by_address.contains(address)) cassette_.addresses.push_back(address);
        cassette_.by_address[address].push_back(cassette_.tracks.size());
        cassette_.by_whole_request[WholeRequest(exchange.request)].push_back(
            cassette_.tracks.size());
        cassette_.tracks.push_back({session, std::move(exchange.response)});
      }
    }
  }

  std::unique_ptr<ModelSession> Open(std::uint64_t /*seed*/) const override {
    return std::make_unique<ReplaySession>(cassette_);
  }

  std::vector<std::string> Recordings() const override { return cassette_.names; }

 private:
  Cassette cassette_;
};

Status LearnReplay(const std::vector<Session>& sessions, const EngineOptions& /*options*/,
                   ModelFile& file) {
  std::map<std::string, std::vector<Duration>> durations;
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges)
      durations[Address(exchange.request)].push_back(exchange.duration);
  }
  for (auto& [address, own] : durations) file.latency[address] = Summarise(std::move(own));
  file.bulk = ToSessionLines(sessions);
  file.program = Tree::Object({{"exchanges", Tree::Int(file.bulk.size())}});
  return OkStatus();
}

StatusOr<std::unique_ptr<Model>> LoadReplay(const ModelFile& file) {
  if (file.program["exchanges"].text() != std::to_string(file.bulk.size())) {
    return file.Flaw(file.program, "the number of exchanges differs from those stored below");
  }
  ASSIGN_OR_RETURN(std::vector<Session> sessions,
                   FromSessionLines(file.bulk, file.name, file.bulk_line));
  return std::make_unique<ReplayModel>(std::move(sessions));
}

}  // namespace

const Engine kReplayEngine{"replay", LearnReplay, LoadReplay};

}  // namespace tracelore
