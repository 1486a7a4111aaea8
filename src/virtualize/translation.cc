#include "virtualize/translation.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <map>

#include "base/text.h"
#include "base/url.h"
#include "traffic/redaction/redaction.h"
#include "traffic/redaction/secret_sites.h"

namespace tracelore {
namespace {

// Leaves a longer host or port that merely starts with `from`.
void ReplaceHost(std::string& text, std::string_view from, std::string_view to) {
  std::string replaced;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
    const std::size_t end = at + from.size();
    const bool joins = end < text.size() && Contains(".-:", text.substr(end, 1));
    if (at < done || absl::ascii_isalnum(text[joins ? end + 1 : end])) continue;
    replaced.append(text, done, at - done).append(to);
    done = end;
  }
  if (done > 0) text = replaced + text.substr(done);
}

template <typename Message>
void Relink(Message& message, std::string_view from, std::string_view to) {
  for (Field& header : message.headers) ReplaceHost(header.value, from, to);
  ReplaceHost(message.body, from, to);
}

template <typename Message>
void Detach(Message& message, const Url& origin) {
  const std::string host(kModelHost);
  for (const char* slashes : {"://", ":\\/\\/"}) {
    Relink(message, origin.scheme + slashes + origin.authority, "http" + (slashes + host));
  }
  // Without a port, a bare host may be data, such as the end of a mail address.
  if (Contains(origin.authority, ":")) Relink(message, origin.authority, host);
}

// The host goes into bodies, so anything but a plain name and port is not used.
std::string CalledHost(const Request& request) {
  static const RE2 plain(R"(([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d+)?)");
  const std::string_view host = FindHeader(request.headers, "host").value_or("");
  return std::string(RE2::FullMatch(host, plain) ? host : "localhost");
}

class TranslatedSession final : public ModelSession {
 public:
  TranslatedSession(std::unique_ptr<ModelSession> inner, const std::set<std::string>& secrets)
      : inner_(std::move(inner)), secrets_(secrets) {}

  Answer Respond(const Call& call) override {
    Request request = call.request;
    const std::string host = CalledHost(request);
    Detach(request, {"http", host});
    if (!secrets_.empty()) Hide(request);
    Answer answer = inner_->Respond({request, call.now, call.explain});
    if (!sent_.originals.empty()) Reveal(answer.response);
    Relink(answer.response, kModelHost, host);
    return answer;
  }

  std::unique_ptr<ModelSession> Clone() const override {
    auto clone = std::make_unique<TranslatedSession>(inner_->Clone(), secrets_);
    clone->sent_ = sent_;
    return clone;
  }

 private:
  // The recorded secrets that this client has sent, and so may be shown again.
  struct SentSecrets {
    std::map<std::string, std::string> originals;
    Substitutions hide;
    Substitutions reveal;
  };

  void Hide(Request& request) {
    RewriteSecrets(request, [&](const std::string& secret) {
      std::string pseudonym = Pseudonym(secret);
      if (!secrets_.contains(pseudonym)) return secret;
      sent_.originals[pseudonym] = secret;
      sent_.hide.Add(secret, pseudonym);
      // Other characters would need escaping to suit their place.
      if (PercentEncode(secret) == secret) sent_.reveal.Add(pseudonym, secret);
      return pseudonym;
    });
    sent_.hide.Apply(request.target);
    sent_.hide.ApplyToContent(request);
  }

  void Reveal(Response& response) const {
    RewriteSecrets(response, [&](const std::string& pseudonym) {
      const auto original = sent_.originals.find(pseudonym);
      return original == sent_.originals.end() ? pseudonym : original->second;
    });
    sent_.reveal.ApplyToContent(response);
  }

  std::unique_ptr<ModelSession> inner_;
  const std::set<std::string>& secrets_;
  SentSecrets sent_;
};

class TranslatedModel final : public Model {
 public:
  TranslatedModel(std::unique_ptr<Model> inner, std::set<std::string> secrets)
      : inner_(std::move(inner)), secrets_(std::move(secrets)) {}

  std::unique_ptr<ModelSession> Open(std::uint64_t seed) const override {
    return std::make_unique<TranslatedSession>(inner_->Open(seed), secrets_);
  }

 private:
  std::unique_ptr<Model> inner_;
  std::set<std::string> secrets_;
};

}  // namespace

void DetachFromHosts(std::vector<Session>& sessions) {
  for (Session& session : sessions) {
    for (Exchange& exchange : session.exchanges) {
      if (exchange.origin.empty()) continue;
      const Url origin = SplitUrl(exchange.origin);
      if (origin.authority.empty()) continue;
      Detach(exchange.request, origin);
      Detach(exchange.response, origin);
      EraseHeader(exchange.request.headers, "host");
    }
  }
}

std::unique_ptr<Model> Translated(std::unique_ptr<Model> model, std::set<std::string> secrets) {
  return std::make_unique<TranslatedModel>(std::move(model), std::move(secrets));
}

}  // namespace tracelore
