#include <fmt/core.h>

#include <filesystem>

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
constexpr const char* kAccessLog = "shop-access.log.gz";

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

Status ShowLocalize(const std::string& folder, const char* file, const std::string& question,
                    const Style& style, std::ostream& out) {
  out << style.Bold("Localize: " + question) << "\n$ tracelore localize " << file << "\n\n"
      << std::flush;

  // A settings file in the current folder is meant for other traces.
  ASSIGN_OR_RETURN(PreparedTraces traces, ExampleSources(folder, file).ReadTraces({}, "/dev/null"));
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, Diagnose(std::move(traces), {}));
  out << ReplaceAll(DiagnosisText(diagnosis, style), folder + "/", "") << '\n';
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

Status ShowNewRecord(HttpClient& client, const std::string& url, const Style& style,
                     std::ostream& out) {
  out << "No recording has this coupon, yet it can be created, changed and read back:\n";
  const Headers json = {{"Content-Type", "application/json"}};
  for (const Request& request : std::initializer_list<Request>{
           {"GET", "/coupons/spring"},
           {"POST", "/coupons", json, R"({"id":"spring","percent":15,"label":"Spring sale"})"},
           {"PATCH", "/coupons/spring", json, R"({"percent":20})"},
           {"GET", "/coupons/spring"}}) {
    ASSIGN_OR_RETURN(const Response response, client.Send(url, request));
    out << fmt::format("\n{}{}\n  {} ({})\n", style.Bold(request.method + " " + request.target),
                       request.body.empty() ? "" : " " + request.body, Printable(Shown(response)),
                       FindHeader(response.headers, kBasisHeader).value_or(""));
  }
  return OkStatus();
}

// Files that are there already stay as they are.
Status CopyExamples(const DemoCommand& command, std::ostream& out) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::create_directories(command.copy_to, error);
  for (const fs::path file :
       {kTraces, kAccessLog, kRecording, "tutorial/shop.py", "tutorial/shop.mjs"}) {
    const fs::path copy = fs::path(command.copy_to) / file.filename();
    const bool is_new = !error && fs::copy_file(command.examples / file, copy,
                                                fs::copy_options::skip_existing, error);
    if (error)
      return BadInput(copy.string(), "cannot be written (" + error.message() + ")",
                      "give --copy a folder that you may write to");
    out << Printable(copy.string()) << (is_new ? "\n" : " was there already\n");
  }
  return OkStatus();
}

Status ShowVirtualize(const DemoCommand& command, const Style& style, std::ostream& out) {
  out << style.Bold("Virtualize: a stand-in learned from recorded traffic")
      << "\n$ tracelore serve " << kRecording << "\n\n"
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
  out << fmt::format("Learned from {}, and listening on {}.\n",
                     Counted(static_cast<double>(recording.sessions.size()), "session"), url);
  RETURN_IF_ERROR(ShowNewRecord(client, url, style, out));

  std::size_t same = 0;
  for (Exchange exchange : unseen.exchanges) {
    SetHeader(exchange.request.headers, kSessionHeader, "unseen");
    ASSIGN_OR_RETURN(const Response response, client.Send(url, exchange.request));
    if (Shown(response) == Shown(exchange.response)) ++same;
  }
  out << fmt::format(
      "\nIn a recorded session that it has not seen, {} of {} had the real service's status and "
      "body.\n",
      same, Counted(static_cast<double>(unseen.exchanges.size()), "answer"));
  if (command.leaves_pages) return LeavePages(command, url, out);
  out << "\n`tracelore demo --pages` keeps both running, to look at in a browser.\n"
         "`tracelore demo --copy FOLDER` gives you these files.\n";
  return OkStatus();
}

}  // namespace

Status Run(DemoCommand& command, const Style& style, std::ostream& out) {
  if (!command.copy_to.empty()) return CopyExamples(command, out);
  RETURN_IF_ERROR(ShowLocalize(command.examples, kTraces, "which combinations make requests fail?",
                               style, out));
  RETURN_IF_ERROR(
      ShowLocalize(command.examples, kAccessLog, "what makes requests slow?", style, out));
  return ShowVirtualize(command, style, out);
}

}  // namespace tracelore
