#include <fmt/core.h>

#include "base/input.h"
#include "base/text.h"
#include "engines/engines.h"
#include "localize/methods.h"
#include "net/http_client.h"
#include "report/diagnosis_report.h"
#include "standin/stand_in.h"
#include "traffic/message/body.h"
#include "workflows/commands.h"
#include "workflows/model_card.h"

namespace tracelore {
namespace {

constexpr const char* kTraces = "shop-traces.jsonl.gz";
constexpr const char* kRecording = "shop-api.har.gz";
constexpr std::size_t kShownExchanges = 6;

Sources ExampleSources(const std::string& folder, const char* file) {
  Sources sources;
  sources.paths = {folder + "/" + file};
  return sources;
}

std::string OneLine(const Headers& headers, const std::string& bytes) {
  const Body body = ParseBody(headers, bytes);
  return FormatBody(body.format, body.tree);
}

std::string Shown(const Response& response) {
  return fmt::format("{} {}", response.status, OneLine(response.headers, response.body));
}

Status ShowLocalize(const std::string& folder, const Style& style, std::ostream& out) {
  out << style.Bold("Localize: which combinations make requests fail?")
      << "\n$ tracelore localize examples/" << kTraces << "\n\n"
      << std::flush;

  // A settings file in the current folder is meant for other traces.
  ASSIGN_OR_RETURN(PreparedTraces traces,
                   ExampleSources(folder, kTraces).ReadTraces({}, "/dev/null"));
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, Diagnose(std::move(traces), {}));
  out << DiagnosisText(diagnosis, style);
  return OkStatus();
}

// Sends the example to a watch, as exporters would.
Status SendTraces(const std::string& path, const std::string& url) {
  ASSIGN_OR_RETURN(Input input, Input::Open(path));
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  ASSIGN_OR_RETURN(HttpClient client, HttpClient::Create());
  for (const std::string& line : Split(Trim(text), "\n")) {
    ASSIGN_OR_RETURN(
        const Response response,
        client.Send(url, {"POST", "/v1/traces", {{"Content-Type", "application/json"}}, line}));
    if (response.status != 200) return absl::InternalError("the watch refused: " + response.body);
  }
  return OkStatus();
}

// Returns when a signal stops it.
Status LeavePages(const DemoCommand& command, const std::string& stand_in_url, std::ostream& out) {
  WatchCommand watch{.settings = "/dev/null", .remark = command.remark};
  watch.options.assembly.wait = std::chrono::seconds(2);
  watch.hosting.on_ready = [&](const std::string& url) {
    if (const Status sent = SendTraces(command.examples + "/" + kTraces, url); !sent.ok())
      command.remark("warning: " + std::string(sent.message()));
    out << fmt::format("\nFindings: {}/\nStand-in: {}/__admin\nCtrl-C stops both.\n", url,
                       stand_in_url)
        << std::flush;
  };
  std::ostream unheard(nullptr);
  return Run(watch, {}, unheard);
}

Status ShowVirtualize(const DemoCommand& command, const Style& style, std::ostream& out) {
  out << '\n'
      << style.Bold("Virtualize: a stand-in learned from recorded traffic")
      << "\n$ tracelore serve examples/" << kRecording << "\n\n"
      << std::flush;
  Sources sources = ExampleSources(command.examples, kRecording);
  ASSIGN_OR_RETURN(Recording recording, sources.ReadUsableTraffic());
  const Session unseen = std::move(recording.sessions.back());
  recording.sessions.pop_back();
  const EngineOptions options;
  ASSIGN_OR_RETURN(const ModelFile model, LearnModel(recording.sessions, options));
  ASSIGN_OR_RETURN(std::unique_ptr<Model> loaded, LoadModel(model));
  StandIn stand_in(std::move(loaded), {.model_card = ModelCard(model, &sources, options)});
  const auto answer = [&](Incoming& incoming, const Responder& reply) {
    reply({stand_in.Handle(incoming.request)});
  };
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpServer> server, HttpServer::Start({}, answer));
  ASSIGN_OR_RETURN(HttpClient client, HttpClient::Create());
  const std::string url = "http://" + server->authority();
  out << fmt::format(
      "Learned from {} with the {} engine, and listening on {}.\nThese requests are "
      "from a session that it has not seen:\n",
      Counted(static_cast<double>(recording.sessions.size()), "session"), model.engine, url);

  std::size_t same = 0;
  for (std::size_t i = 0; i < unseen.exchanges.size(); ++i) {
    const Request& request = unseen.exchanges[i].request;
    ASSIGN_OR_RETURN(const Response response, client.Send(url, request));
    const std::string real = Shown(unseen.exchanges[i].response);
    if (Shown(response) == real) ++same;
    if (i >= kShownExchanges) continue;
    out << fmt::format("\n{} {}\n  {}\n  {}\n", style.Bold(request.method + " " + request.target),
                       Printable(OneLine(request.headers, request.body)),
                       Printable(Abbreviated(Shown(response), 200)),
                       Shown(response) == real
                           ? "The real service answered the same."
                           : "The real service answered " + Printable(Abbreviated(real, 200)));
  }
  out << fmt::format("\n{} of the session's {} had the real service's status and body.\n", same,
                     Counted(static_cast<double>(unseen.exchanges.size()), "answer"));
  if (command.leaves_pages) return LeavePages(command, url, out);
  out << "\n`tracelore demo --pages` keeps both running, to look at in a browser.\n";
  return OkStatus();
}

}  // namespace

Status Run(DemoCommand& command, const Style& style, std::ostream& out) {
  RETURN_IF_ERROR(ShowLocalize(command.examples, style, out));
  return ShowVirtualize(command, style, out);
}

}  // namespace tracelore
