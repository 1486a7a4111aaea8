#include "targets.h"

#include <map>

#include "base/json.h"
#include "base/text.h"
#include "base/websocket.h"
#include "base/yaml.h"
#include "engines/engines.h"
#include "engines/overrides.h"
#include "localize/digest/digest_file.h"
#include "localize/methods.h"
#include "localize/settings.h"
#include "net/http1_syntax.h"
#include "openapi/contract_reader.h"
#include "report/diagnosis_report.h"
#include "report/rules_file.h"
#include "standin/stand_in.h"
#include "traces/formats/format.h"
#include "traces/stream/line_stream.h"
#include "traces/trace_reader.h"
#include "traffic/message/message.h"
#include "traffic/recording_reader.h"
#include "traffic/redaction/redaction.h"
#include "traffic/rpc/recorded_calls.h"
#include "traffic/rpc/reflection.h"
#include "traffic/rpc/sketch.h"
#include "watch/checkpoint.h"

namespace tracelore {
namespace {

// The sections of an input.
constexpr std::string_view kDivider = "\n=====\n";

Time FixedTime() { return Time(std::chrono::hours(500'000)); }

void Localize(StatusOr<PreparedTraces> traces) {
  if (!traces.ok()) return;
  const StatusOr<Diagnosis> diagnosis = Diagnose(*std::move(traces), {});
  if (diagnosis.ok()) PicturedDiagnosis(*diagnosis);
}

void ReadAsTraces(const std::string& bytes) {
  Input input = Input::FromText("input", bytes);
  TraceReader reader;
  if (!reader.Read(input).ok()) return;
  StatusOr<TraceData> data = reader.Finish();
  if (data.ok()) Localize(Prepare(*std::move(data), {.outlined = 2}));
}

void Tables(const std::string& bytes) {
  ReadAsTraces(bytes);
  LineStream lines("input", "", [](const Status& /*bad_line*/) {});
  for (const std::string& part :
       {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2), std::string()}) {
    if (!lines.Feed(part).ok()) return;
  }
}

void Spans(const std::string& bytes) {
  ReadAsTraces(bytes);
  TraceData data{.files = {{"input"}}};
  ReadOtlpRequest(bytes, "input", data).IgnoreError();
}

void AskEachOperation(const ApiDocument& document) {
  std::set<std::string> files;
  std::vector<std::string> warnings;
  const StatusOr<Tree> contract = ReadContract(document, files, warnings);
  if (!contract.ok()) return;
  const auto model = LoadModel({.engine = "state", .contracts = {*contract}});
  const std::unique_ptr<ModelSession> session = (*model)->Open(1);
  for (const Tree& operation : (*contract)["operations"].items()) {
    const std::string target = (*contract)["bases"].items()[0].text() + operation["path"].text();
    session->Respond({{operation["method"].text(), target, {}, R"({"size": 1})"}, FixedTime()});
  }
}

void Recordings(const std::string& bytes) {
  // No folder has this name, so no body file is found.
  Input input = Input::FromText("/nonexistent/mappings/input", bytes);
  Recording recording;
  if (!ReadRecording(input, recording).ok()) return;
  for (const ApiDocument& document : recording.documents) AskEachOperation(document);
  for (const Mapping& mapping : recording.mappings) {
    std::string flaw;
    std::mt19937_64 random(1);
    const Request request{"POST", "/a/1?q=x", {}, R"({"a": [1]})"};
    if (const auto stub = ReadStub(mapping, flaw); stub.ok()) {
      (*stub)->pattern.Matches({request, "http://localhost"});
      (*stub)->response.To({request, "http://localhost"}, FixedTime(), random);
    }
  }
  FinishRecording(recording);
  Redact(recording, {}).IgnoreError();
}

std::vector<Request> ParsedRequests(std::string bytes) {
  std::vector<Request> requests;
  const std::unique_ptr<Http1Parser> parser = Http1Parser::ForRequests(4096);
  for (parser->Begin(false); parser->Take(bytes).ok() && parser->message.is_whole;
       parser->Begin(false)) {
    if (parser->message.content.target.starts_with('/'))
      requests.push_back(parser->message.content);
  }
  return requests;
}

// A media type on the first line, and then the body.
void Messages(const std::string& bytes) {
  const std::size_t end = std::min(bytes.find('\n'), bytes.size());
  const Request request{"POST",
                        "/",
                        {{"Content-Type", bytes.substr(0, end)}},
                        bytes.substr(std::min(end + 1, bytes.size()))};
  RequestTree(WithoutSecrets(request), {});
  BuildResponse(200, ResponseTree({200, request.headers, request.body}, {}));
  ParsedRequests(bytes);
  std::string rest = bytes;
  const std::unique_ptr<Http1Parser> parser = Http1Parser::ForResponses(4096);
  parser->Begin(false);
  if (parser->Take(rest).ok()) parser->End();
}

// A media type on the first line, and then bytes for each reader of frames and messages.
void Frames(const std::string& bytes) {
  constexpr std::size_t kRoom = 1 << 16;
  const std::size_t end = std::min(bytes.find('\n'), bytes.size());
  const Headers type = {{"content-type", bytes.substr(0, end)}};
  const std::string body = bytes.substr(std::min(end + 1, bytes.size()));
  for (const bool is_server : {true, false}) WebSocketEnd(is_server, kRoom).Receive(body);
  rpc::Schema schema;
  schema.Add(body);
  rpc::Reflect(schema, body);
  rpc::FilesInAnswer(body);
  const Exchange exchange{"", {"POST", "/a.B/GetC", type, body}, {200, type, body}};
  Recording recording{{{"s", {exchange, exchange}}}};
  const rpc::Codec codec = rpc::Unify(schema, recording);
  rpc::Sketched(codec);
  for (const Exchange& plain : recording.sessions[0].exchanges) {
    rpc::Translator(codec, plain.request, rpc::Dialect::Of(type))
        .Wire(plain.response)
        .IgnoreError();
    const std::vector<Script> scripts = {Script(plain)};
    Conversation conversation({scripts.data()}, plain.request, FixedTime());
    conversation.Open();
    conversation.Hear(ParseJson(plain.response.body).value_or(body));
    conversation.End();
  }
}

// Each section is "METHOD TARGET", and then a JSON body.
void Ask(const ModelFile& file, std::span<const std::string> sections) {
  StatusOr<std::unique_ptr<Model>> model = LoadModel(file);
  if (!model.ok()) return;
  DescribeModel(file);
  StandIn stand_in(*std::move(model), {.clock = FixedTime});
  for (const std::string& section : sections) {
    const std::size_t end = std::min(section.find('\n'), section.size());
    for (Request& request :
         ParsedRequests(section.substr(0, end) +
                        " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n\r\n")) {
      request.body = section.substr(end);
      stand_in.Handle(request);
    }
  }
}

void Admin(const std::string& bytes) { Ask({.engine = "state"}, Split(bytes, kDivider)); }

// A model, its overrides, and requests.
void Models(const std::string& bytes) {
  const std::vector<std::string> sections = Split(bytes, kDivider);
  const StatusOr<ModelFile> file = ParseModelFile(sections[0], "model");
  if (!file.ok() || sections.size() < 2) return;
  Ask(WithOverrides(*file, sections[1], "overrides").value_or(*file),
      std::span(sections).subspan(2));
}

void Stored(const std::string& bytes) {
  if (IsDigestFile(bytes)) {
    Input input = Input::FromText("input", bytes);
    TraceDigest digest;
    if (!MergeDigests(input, digest).ok()) return;
    DigestText(digest);
    return Localize(PrepareDigest(digest, {}, "input"));
  }
  LocalizeOptions options;
  ApplySettings(bytes, "input", options).IgnoreError();
  if (const StatusOr<Tree> yaml = ParseYaml(bytes, "input"); yaml.ok()) {
    if (const StatusOr<KnownRules> rules = ReadRules(*yaml, "input"); rules.ok()) RulesFile(*rules);
  }
  TraceData data{.files = {{"input"}}};
  UnpackBatch(bytes, data);
  Knowledge knowledge;
  Position position;
  UnpackRules(bytes, knowledge);
  UnpackCheckpoint(bytes, knowledge, position);
}

}  // namespace

FuzzTarget FindFuzzTarget(std::string_view name) {
  static const std::map<std::string_view, FuzzTarget> targets = {
      {"tables", Tables}, {"spans", Spans},   {"recordings", Recordings}, {"messages", Messages},
      {"admin", Admin},   {"models", Models}, {"stored", Stored},         {"frames", Frames}};
  return targets.contains(name) ? targets.at(name) : nullptr;
}

}  // namespace tracelore
