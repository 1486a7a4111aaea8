#include "workflows/hosting.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdlib>
#include <mutex>
#include <random>
#include <set>

#include "base/input.h"
#include "report/traffic_report.h"
#include "workflows/child_process.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxWarnings = 20;

std::string DefaultAuthorityFolder() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state != 0)
    return std::string(state) + "/tracelore";
  const char* home = std::getenv("HOME");
  return fmt::format("{}/.local/state/tracelore", home != nullptr ? home : ".");
}

// Parallel tests open many connections.
void AllowMostFiles() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &files);
}

StatusOr<Response> AuthorityCertificate(TlsServer& tls) {
  ASSIGN_OR_RETURN(const std::string path, tls.AuthorityFile());
  ASSIGN_OR_RETURN(Input input, Input::Open(path));
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  return Response{200, {{"Content-Type", "application/x-pem-file"}}, std::string(text)};
}

std::vector<Field> Variables(const Hosting& hosting, const std::string& url,
                             const std::string& authority, const std::string& trusted) {
  std::vector<Field> variables = {
      {"TRACELORE_URL", url}, {"TRACELORE_CA", trusted}, {"TRACELORE_TOKEN", hosting.token}};
  const auto set = [&](const std::vector<std::string>& names, const std::string& value) {
    for (const std::string& name : names) variables.push_back({name, value});
  };
  set(hosting.url_variables, url);
  if (!hosting.is_commands_proxy) return variables;
  const std::string login =
      hosting.token.empty() ? "" : "tracelore:" + PercentEncode(hosting.token) + "@";
  set({"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"}, "http://" + login + authority);
  set({"NO_PROXY", "no_proxy"}, "");
  set({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
       "AWS_CA_BUNDLE"},
      trusted);
  set({"NODE_USE_ENV_PROXY"}, "1");
  return variables;
}

}  // namespace

AdminAccess Hosting::Access() const { return {token, !IsLoopback(server.host)}; }

StatusOr<int> Hosting::Run(const Handler& handler, const std::optional<std::string>& upstream,
                           const Remark& remark, std::ostream& out) {
  const AdminAccess access = Access();
  const bool lacks_token = access.is_exposed && token.empty();
  if (lacks_token && upstream == "")
    return BadInput("--host", "beyond loopback, anyone could use this proxy",
                    "give --token, or set TRACELORE_TOKEN");
  if (lacks_token) remark("warning: beyond loopback and without --token, the admin API is closed");
  if (upstream)
    server.proxy_token = lacks_token ? fmt::format("{}-{}-{}", std::random_device()(),
                                                   std::random_device()(), std::random_device()())
                                     : token;

  const bool needs_authority = !tls.authority_folder.empty() || is_commands_proxy ||
                               (announces_tls && tls.certificate.empty());
  if (tls.authority_folder.empty()) tls.authority_folder = DefaultAuthorityFolder();
  ASSIGN_OR_RETURN(server.tls, TlsServer::Create(tls, WithoutRepeats(remark)));
  ASSIGN_OR_RETURN(const std::string trusted,
                   needs_authority ? server.tls->AuthorityFile() : std::string());

  AllowMostFiles();
  CatchStopSignals();
  OutliveReaders();
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpServer> running,
                   HttpServer::Start(server, [&](Incoming& incoming, Responder reply) {
                     if (incoming.request.target != "/__admin/ca.pem" ||
                         !incoming.envelope.proxied_origin.empty())
                       return handler(incoming, std::move(reply));
                     const StatusOr<Response> certificate = AuthorityCertificate(*server.tls);
                     reply({Deliver(certificate.value_or(
                         Refusal(500, std::string(certificate.status().message()))))});
                   }));
  if (const std::string target = SplitUrl(upstream.value_or("")).authority;
      IsLoopback(HostOf(target)) && PortOf(target) == std::to_string(running->port()))
    return BadInput("--upstream", "this is the server's own address", "choose another --port");
  const std::string url =
      (announces_tls || !tls.certificate.empty() ? "https://" : "http://") + running->authority();
  ServerOptions second = server;
  second.port = second_port;
  const StatusOr<std::unique_ptr<HttpServer>> beside =
      second_port == 0 ? nullptr : HttpServer::Start(second, handler);
  if (!beside.ok()) remark("warning: " + std::string(beside.status().message()));
  if (on_bound) on_bound(url);
  out << "listening on " << url << '\n' << std::flush;
  out.clear();
  if (on_ready) on_ready(url);
  if (!command.empty())
    return RunChild(command, Variables(*this, url, running->authority(), trusted));
  if (!trusted.empty()) remark("for TLS, clients must trust " + trusted);
  if (ends_with_input) StopAtEndOfInput();
  WaitForStopSignal();
  if (on_stop) on_stop();
  return 0;
}

Remark WithoutRepeats(const Remark& remark) {
  const auto said = std::make_shared<std::pair<std::mutex, std::set<std::string>>>();
  return [remark, said](const std::string& line) {
    const std::lock_guard lock(said->first);
    if (said->second.size() < kMaxWarnings && said->second.insert(line).second)
      remark("warning: " + line);
  };
}

Status FinishRecorder(Recorder& recorder, const std::string& path, const Remark& remark) {
  ASSIGN_OR_RETURN(const Archive::Summary kept, recorder.Close());
  if (path.empty()) return OkStatus();
  remark(fmt::format(
      "recorded {} in {} to {}{}", Counted(static_cast<double>(kept.exchanges), "exchange"),
      Counted(static_cast<double>(kept.sessions), "session"), path,
      kept.unanswered == 0 ? "" : fmt::format(", and {} more without an answer", kept.unanswered)));
  if (kept.unchanged_files > 0)
    remark(fmt::format("left {} of {} unchanged, since only generated values differ",
                       kept.unchanged_files,
                       Counted(static_cast<double>(kept.files.size()), "file")));
  for (const std::string& line : Split(RedactedText(kept.redacted), "\n")) {
    if (!line.empty()) remark(line);
  }
  return OkStatus();
}

}  // namespace tracelore
