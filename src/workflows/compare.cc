#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "base/compression.h"
#include "base/limits.h"
#include "base/secrets/values.h"
#include "base/url.h"
#include "net/http_client.h"
#include "report/comparison_report.h"
#include "traffic/addresses.h"
#include "traffic/redaction/pseudonyms.h"
#include "traffic/redaction/substitutions.h"
#include "virtualize/translation.h"
#include "workflows/loop_commands.h"

namespace tracelore {
namespace {

// With so many of a gateway's errors in a row, the service behind it is down.
constexpr std::size_t kGatewayErrors = 10;
// A shorter credential cannot be told from the other text of an answer.
constexpr std::size_t kLeastQuotedBytes = 4;

StatusOr<std::string> FromEnvironment(std::string_view written) {
  if (!written.starts_with("env:")) return std::string(written);
  const char* value = std::getenv(std::string(written.substr(4)).c_str());
  if (value == nullptr)
    return BadInput(written, "this variable is not set", "set it, or give the value itself");
  return std::string(value);
}

StatusOr<std::vector<Field>> ReadPairs(const std::vector<std::string>& written, char mark,
                                       const std::string& flag, const std::string& form) {
  std::vector<Field> pairs;
  for (const std::string& pair : written) {
    const std::size_t at = pair.find(mark);
    if (at == 0 || at == std::string::npos || pair.find_first_of("\r\n") != std::string::npos)
      return BadInput(flag, "this is not " + form, "write it so, on one line");
    ASSIGN_OR_RETURN(const std::string value,
                     FromEnvironment(Trim(std::string_view(pair).substr(at + 1))));
    pairs.push_back({pair.substr(0, at), value});
  }
  return pairs;
}

template <typename Message>
void ReplaceInMessage(Message& message, const std::string& from, const std::string& to) {
  if (from.empty()) return;
  for (Field& header : message.headers) header.value = ReplaceAll(header.value, from, to);
  message.body = ReplaceAll(message.body, from, to);
}

// A service may quote a credential in another case. Its own case is left to its pseudonym.
void HideOtherCases(const std::set<std::string>& secrets, Response& response) {
  const auto find = [&](std::string_view plain, std::vector<Edit>& edits) {
    const std::string lower = Lower(plain);
    for (const std::string& secret : secrets) {
      const std::string sought = Lower(secret);
      for (std::size_t at = 0; (at = lower.find(sought, at)) != std::string::npos;
           at += sought.size()) {
        const bool is_in_word = (at > 0 && absl::ascii_isalnum(lower[at - 1])) ||
                                absl::ascii_isalnum(lower[at + sought.size()]);
        if ((IsDistinctive(secret) || !is_in_word) &&
            !secrets.contains(std::string(plain.substr(at, sought.size()))))
          edits.push_back({at, sought.size(), "HIDDEN"});
      }
    }
    std::ranges::sort(edits, {}, &Edit::start);
  };
  if (secrets.empty()) return;
  RewriteTexts(response, [&](std::string& text, const TextPlace& /*place*/) {
    const std::vector<Edit> edits = EditsInAnySpelling(text, find);
    text = Edited(text, edits);
    return !edits.empty();
  });
}

// Translates between the recordings' terms and the target's.
class RemoteTarget {
 public:
  explicit RemoteTarget(const CompareCommand& command)
      : command_(command), url_(SplitUrl(command.against)) {
    while (url_.target.ends_with('/')) url_.target.pop_back();
  }

  Status Open() {
    if (!IsOneOf(url_.scheme, {"http", "https"}))
      return BadInput("--against", "this is no HTTP URL", "write it like http://localhost:3000");
    ASSIGN_OR_RETURN(client_, HttpClient::Create(command_.client));
    ASSIGN_OR_RETURN(headers_, ReadPairs(command_.headers, ':', "--header", "NAME: VALUE"));
    ASSIGN_OR_RETURN(replacements_,
                     ReadPairs(command_.replacements, '=', "--replace", "RECORDED=REAL"));
    for (const std::string& written : command_.credentials) {
      ASSIGN_OR_RETURN(credentials_.emplace_back(), FromEnvironment(written));
    }
    given_ = {credentials_.begin(), credentials_.end()};
    // The target may quote what it was sent.
    Request sent{.headers = headers_};
    RewriteSecrets(
        sent,
        [&](const std::string& secret, const SecretSite& /*site*/) {
          return *given_.insert(secret).first;
        },
        command_.sources.secrets);
    for (std::size_t i = 0; i < headers_.size(); ++i) {
      const bool is_from_environment = Contains(command_.headers[i], "env:");
      if ((is_from_environment && IsDistinctive(headers_[i].value)) ||
          LooksRandom(headers_[i].value))
        quoted_.Add(headers_[i].value, "HIDDEN");
    }
    quotable_ = given_;
    quotable_.insert(quoted_.sources().begin(), quoted_.sources().end());
    std::erase_if(quotable_,
                  [](const std::string& text) { return text.size() < kLeastQuotedBytes; });
    return OkStatus();
  }

  // The recorded service may have quoted them as the target does.
  void HideQuotes(std::vector<Session>& sessions) const {
    for (Session& session : sessions) {
      for (Exchange& exchange : session.exchanges) HideOtherCases(quotable_, exchange.response);
    }
  }

  void NoteSecrets(const std::vector<Session>& sessions) {
    Recogniser recorded;
    for (const Session& session : sessions) {
      for (const Exchange& exchange : session.exchanges) {
        const Pseudonyms own = exchange.pseudonyms.value_or(Pseudonyms());
        for (const std::string& pseudonym : own.sent) recorded.Add(pseudonym);
        for (const std::string& pseudonym : own.answered) {
          recorded.Add(pseudonym);
          issued_.Add(pseudonym);
        }
      }
    }
    const auto hide = [&](const std::string& secret) {
      std::vector<std::string> pseudonyms = recorded.ByMask(secret, false);
      if (const std::optional<std::string> shaped = recorded.ByShape(secret))
        pseudonyms.insert(pseudonyms.begin(), *shaped);
      hiding_.Add(secret, pseudonyms.empty() ? "HIDDEN" : pseudonyms.front(), true);
      return pseudonyms;
    };
    for (const std::string& secret : credentials_) {
      for (const std::string& pseudonym : hide(secret)) {
        revealing_.Add(pseudonym, secret, true);
        originals_[pseudonym] = secret;
      }
    }
    for (const std::string& secret : given_) hide(secret);
    for (const auto& [recorded_text, real] : replacements_) restoring_.Add(real, recorded_text);
  }

  Status Begin(std::size_t session) {
    session_ = fmt::format("compare-{:x}-{}", run_, session + 1);
    if (command_.reset.empty()) return OkStatus();
    const Url url = SplitUrl(command_.reset);
    const bool is_own = url.scheme.empty() || OriginOf(url) == OriginOf(url_);
    ASSIGN_OR_RETURN(const Response response,
                     client_.Send(OriginOf(is_own ? url_ : url),
                                  {"POST", url.target, is_own ? headers_ : Headers()}));
    if (response.status < 300) return OkStatus();
    return BadInput("--reset", fmt::format("POST {} got status {}", url.target, response.status),
                    "give a URL that resets the target");
  }

  StatusOr<Response> Send(Request request) {
    const std::string base = OriginOf(url_) + url_.target;
    const std::string line = request.method + " " + Abbreviated(request.path());
    Relink(request, kModelBase, base);
    RewriteSecrets(
        request,
        [&](const std::string& pseudonym, const SecretSite& /*site*/) {
          return originals_.contains(pseudonym) ? originals_.at(pseudonym) : pseudonym;
        },
        command_.sources.secrets);
    revealing_.Apply(request);
    for (const auto& [recorded, real] : replacements_) {
      ReplaceInMessage(request, recorded, real);
      request.target = ReplaceAll(request.target, recorded, PercentEncode(real));
    }
    for (const auto& [name, value] : headers_) SetHeader(request.headers, name, value);
    EraseHeader(request.headers, "accept-encoding");
    SetHeader(request.headers, kSessionHeader, session_);
    StatusOr<Response> response = SendOnWire(std::move(request));
    if (!response.ok())
      return absl::UnavailableError(
          fmt::format("at {}: {}", Printable(line), std::string(response.status().message())));
    if (response->status == 429 && !rpc::IsPlainCall(response->headers))
      return BadInput(OriginOf(url_), "the target is throttling (429)",
                      "compare fewer sessions, or lift its limit");
    gateway_errors_ = response->status >= 502 && response->status <= 504 ? gateway_errors_ + 1 : 0;
    if (gateway_errors_ >= kGatewayErrors) return Down();
    // A cookie or key that never changes is the same as the recorded one.
    RewriteSecrets(
        *response,
        [&](const std::string& secret, const SecretSite& site) {
          std::optional<std::string> pseudonym = issued_.ByShape(secret);
          if (!pseudonym && IsGuessable(secret, site.secrecy)) {
            for (const std::string& mask : issued_.ByMask(secret, site.is_number)) pseudonym = mask;
          }
          if (pseudonym) originals_[*pseudonym] = secret;
          return pseudonym.value_or(secret);
        },
        command_.sources.secrets);
    for (const Substitutions* secrets : {&hiding_, &quoted_, &restoring_})
      secrets->Apply(*response);
    HideOtherCases(quotable_, *response);
    for (const auto& [recorded, real] : replacements_) ReplaceInMessage(*response, real, recorded);
    if (!url_.target.empty()) MovePaths(response->headers, url_.target, "");
    std::vector<Session> answered = {{"", {{.origin = base, .response = *std::move(response)}}}};
    DetachFromHosts(answered);
    return std::move(answered[0].exchanges[0].response);
  }

  std::size_t gateway_errors() const { return gateway_errors_; }
  Status Down() const {
    return BadInput(OriginOf(url_), "the target is down: it answers only 502, 503 or 504",
                    "check that the service is running");
  }

 private:
  // A call goes out as protobuf, and comes back in its plain form.
  StatusOr<Response> SendOnWire(Request request) {
    const rpc::Codec& codec = command_.sources.protocols().codec;
    const auto dialect =
        rpc::Dialect::Of({{"content-type", std::string(rpc::WireType(request.headers))}});
    if (dialect.kind != rpc::Dialect::Kind::kNone) {
      ASSIGN_OR_RETURN(request, rpc::Translator(codec, request, dialect).Wire(request));
    }
    Request mounted = request;
    mounted.target.insert(0, url_.target);
    ASSIGN_OR_RETURN(Response response, client_.Send(OriginOf(url_), mounted));
    RETURN_IF_ERROR(DecodeContent(response.headers, response.body, limits::kMaxDocumentBytes));
    const rpc::Dialect answered = dialect.is_call() ? dialect : rpc::Dialect::Of(response.headers);
    if (!dialect.is_call() &&
        (answered.kind != rpc::Dialect::Kind::kBare || response.status >= 300))
      return response;
    // An answer that cannot be read differs from the recorded one.
    return rpc::Translator(codec, request, answered)
        .Plain(response, limits::kMaxDocumentBytes)
        .value_or(response);
  }

  const CompareCommand& command_;
  Url url_;
  HttpClient client_;
  Headers headers_;
  std::vector<Field> replacements_;
  Substitutions revealing_;
  Substitutions hiding_;
  Substitutions quoted_;
  Substitutions restoring_;
  std::vector<std::string> credentials_;
  std::set<std::string> given_;  // Those, and the secrets in the headers.
  std::set<std::string> quotable_;
  Recogniser issued_;
  std::map<std::string, std::string> originals_;
  // A stand-in keeps the states of earlier runs.
  unsigned run_ = std::random_device()();
  std::string session_;
  std::size_t gateway_errors_ = 0;
};

Status CheckOneService(const Recording& recording) {
  for (const Session& session : recording.sessions) {
    std::set<std::string> hosts;
    for (const Exchange& exchange : session.exchanges)
      hosts.insert(SplitUrl(exchange.origin).authority);
    if (hosts.size() > 1)
      return BadInput(session.name,
                      "this session calls several hosts: " +
                          Abbreviated(Join({hosts.begin(), hosts.end()}, ", "), 200),
                      "choose one with --only-host");
  }
  return OkStatus();
}

}  // namespace

Status Run(CompareCommand& command, const Style& style, std::ostream& out) {
  RemoteTarget remote(command);
  RETURN_IF_ERROR(remote.Open());
  ASSIGN_OR_RETURN(Recording recording, command.sources.ReadUsableTraffic());
  RETURN_IF_ERROR(CheckOneService(recording));
  const std::size_t exchanges = recording.ExchangeCount();
  remote.HideQuotes(recording.sessions);
  const RoutedTraffic traffic(std::move(recording.sessions));
  remote.NoteSecrets(traffic.sessions());
  const auto begin = [&](std::size_t session) {
    constexpr std::size_t kSessionsInStage = 50;
    if (session % kSessionsInStage == 0)
      command.progress(fmt::format("session {} of {}", session + 1, traffic.sessions().size()));
    return remote.Begin(session);
  };
  ASSIGN_OR_RETURN(
      comparison::Compared compared,
      comparison::Compare(traffic,
                          {begin, [&](Request request) { return remote.Send(std::move(request)); }},
                          command.options));
  command.progress("");
  if (compared.exchanges == 0)
    return BadInput(command.sources.paths.front(), "every request is a write, or depends on one",
                    "give --allow-writes, if the target's data may change");
  if (compared.differing > 0 && remote.gateway_errors() >= compared.exchanges) return remote.Down();
  compared.may_be_leftovers =
      command.options.allows_writes && command.reset.empty() && compared.differing > 0;
  out << DescribeComparison(compared, style);
  if (!command.fail_on_findings) return OkStatus();
  const std::size_t left_out = compared.unsent_writes + compared.dependent;
  if (compared.differences.empty() && left_out > compared.exchanges)
    return NoVerdict(
        "--fail-on-findings",
        fmt::format("{} of {} exchanges are writes or depend on one, and could not be compared",
                    left_out, left_out + compared.exchanges),
        "give --allow-writes");
  if (compared.differences.empty())
    RETURN_IF_ERROR(CheckMostlyUsable(recording.skipped, exchanges, "--fail-on-findings"));
  if (compared.differences.empty()) return OkStatus();
  return GateFailed("--fail-on-findings: " +
                    Counted(static_cast<double>(compared.differences.size()), "difference"));
}

}  // namespace tracelore
