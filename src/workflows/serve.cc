#include <fmt/core.h>

#include <filesystem>
#include <future>

#include "engines/engines.h"
#include "net/callback_sender.h"
#include "net/playback.h"
#include "standin/stand_in.h"
#include "workflows/commands.h"
#include "workflows/model_cache.h"
#include "workflows/model_card.h"
#include "workflows/overrides_file.h"
#include "workflows/repairs.h"

namespace tracelore {
namespace {

constexpr std::size_t kShownDoubts = 50;

Status AddStubs(std::vector<Mapping> mappings, const Sources& sources, ServeCommand& command) {
  for (Mapping& mapping : mappings) {
    if (Tree* const response = mapping.stub.Find("response");
        command.templates_all && response != nullptr && response->is_object() &&
        !IsGiven((*response)["transformers"]))
      response->Set("transformers", Tree::Strings({"response-template"}));
    std::string flaw;
    const StatusOr<std::shared_ptr<const Stub>> stub = ReadStub(mapping, flaw);
    stub.ok() ? PutStub(*stub, command.stand_in.stubs)
              : void(flaw = std::string(stub.status().message()));
    if (flaw.empty()) continue;
    Status refusal = BadInput(mapping.place, flaw, "change the mapping, or leave it out");
    if (!sources.IsFromFolder(mapping.place) || mappings.size() == 1) return refusal;
    command.remark(fmt::format("warning: {} {}", stub.ok() ? "answering 501 for" : "left out",
                               std::string(refusal.message())));
  }
  return OkStatus();
}

StatusOr<ModelFile> LearnThroughCache(ServeCommand& command) {
  Sources& sources = command.sources;
  ModelCache cache(command.options);
  const Sources listed = sources.Listed();
  const std::string fingerprint = listed.Fingerprint();
  std::vector<std::string> remarks;
  if (std::optional<ModelFile> model = cache.RecallReading(fingerprint, remarks)) {
    for (const std::string& line : remarks) sources.remark(line);
    return *std::move(model);
  }
  // It was opened before the fingerprint was taken, and may have been replaced since.
  if (!fingerprint.empty()) sources.CloseFirst();
  const Remark remark = sources.remark;
  sources.remark = [&](const std::string& line) { remark(remarks.emplace_back(line)); };
  StatusOr<Recording> recording = sources.ReadTraffic();
  sources.remark = remark;
  RETURN_IF_ERROR(recording.status());
  RETURN_IF_ERROR(AddStubs(recording->mappings, sources, command));
  command.options.contracts = sources.contracts();
  if (recording->mappings.empty() && !sources.HasMoreThanSessions())
    RETURN_IF_ERROR(sources.CheckUsable(*recording));
  // Only then do the listed files, as they were, say all that a later start needs.
  const bool is_whole_story = recording->mappings.empty() && recording->side_files.empty() &&
                              sources.contracts()->empty() && listed.Fingerprint() == fingerprint;
  ASSIGN_OR_RETURN(ModelFile model, cache.LearnOrRecall(std::move(recording->sessions)));
  model.protocols = sources.protocols().ToTree();
  if (is_whole_story) cache.NoteReading(fingerprint, model.protocols, remarks);
  return model;
}

StatusOr<ModelFile> ReadOrLearn(ServeCommand& command) {
  Sources& sources = command.sources;
  if (sources.paths.empty()) return ModelFile{.engine = command.options.engine};
  ASSIGN_OR_RETURN(std::optional<ModelFile> model, sources.ReadModel());
  if (model && command.overrides.empty()) command.overrides = FindOverrides(sources.paths.front());
  if (model) return *std::move(model);
  RETURN_IF_ERROR(ReadSettings(sources.settings, command.options));
  return LearnThroughCache(command);
}

void OfferRepairs(ServeCommand& command, const std::shared_ptr<const Sources>& recordings) {
  const auto learn = [&command](Sources& sources) -> StatusOr<std::shared_ptr<const Model>> {
    ASSIGN_OR_RETURN(Recording recording, sources.ReadTraffic());
    EngineOptions quiet = command.options;
    quiet.progress = nullptr;
    ASSIGN_OR_RETURN(ModelFile file,
                     ModelCache(quiet).LearnOrRecall(std::move(recording.sessions)));
    if (!command.overrides.empty()) {
      ASSIGN_OR_RETURN(file, WithOverridesFile(file, command.overrides));
    }
    return LoadModel(file);
  };
  command.stand_in.keep_repair = [=](Session repair) {
    return KeepRepair(std::move(repair), *recordings, learn);
  };
}

StatusOr<std::unique_ptr<StandIn>> MakeStandIn(ServeCommand& command) {
  const auto unread = std::make_shared<const Sources>(command.sources.Unread());
  ASSIGN_OR_RETURN(ModelFile file, ReadOrLearn(command));
  command.options.Announce("");
  if (!command.overrides.empty()) {
    ASSIGN_OR_RETURN(file, WithOverridesFile(file, command.overrides));
    command.remark("using the overrides in " + command.overrides);
  }
  StandInOptions& options = command.stand_in;
  if (!command.stubs.paths.empty()) {
    ASSIGN_OR_RETURN(const std::vector<Mapping> mappings, command.stubs.ReadMappings());
    RETURN_IF_ERROR(AddStubs(mappings, command.stubs, command));
  }
  if (!command.faults.source.place.empty()) {
    ASSIGN_OR_RETURN(options.faults, command.faults.Read(command.remark));
  }
  const bool was_learned_here = file.name == ModelFile().name && !file.program.absent();
  options.model_card =
      ModelCard(file, was_learned_here ? &command.sources : nullptr, command.options);
  if (was_learned_here && std::ranges::count(unread->paths, "-") == 0)
    OfferRepairs(command, unread);
  options.seed = command.options.seed;
  options.allows_other_origins |= file.allows_other_origins;
  options.max_body_bytes = command.hosting.server.limits.max_body_bytes;
  options.access = command.hosting.Access();
  StatusOr<Protocols> protocols = Protocols::From(file.protocols);
  if (!protocols.ok()) return file.Flaw({}, std::string(protocols.status().message()));
  ASSIGN_OR_RETURN(const rpc::Schema given, rpc::ReadSchema(command.sources.schemas));
  for (const std::string& set : given.Sets()) protocols->codec.schema.Add(set);
  options.protocols = std::make_shared<const Protocols>(*std::move(protocols));
  ASSIGN_OR_RETURN(std::unique_ptr<Model> model, LoadModel(file));
  auto stand_in = std::make_unique<StandIn>(std::move(model), options);
  if (const Status known = stand_in->CheckRecording(); !known.ok())
    return absl::NotFoundError("--recording: " + std::string(known.message()));
  return stand_in;
}

// Null if no request is passed on.
StatusOr<std::unique_ptr<Recorder>> MakeRecorder(ServeCommand& command) {
  RecorderOptions& options = command.recorder;
  options.archive.secrets = command.sources.secrets;
  options.schemas = command.sources.schemas;
  options.added_headers = {{std::string(kBasisHeader), "upstream"}};
  options.warn = WithoutRepeats(command.remark);
  command.stand_in.passes_on_direct = !options.upstream.empty();
  if (!command.stand_in.passes_on_direct && !command.stand_in.passes_on_proxied) {
    if (options.archive.path.empty()) return nullptr;
    return BadInput("--record", "no request would reach a real service",
                    "add --upstream URL, or --pass-through for a proxy's clients");
  }
  return Recorder::Create(options);
}

Delivery HandleOrRefuse(StandIn& stand_in, Incoming& incoming) {
  try {
    return stand_in.Handle(incoming.request, incoming.envelope);
  } catch (const std::exception& failure) {
    return Deliver(FailedOn(failure));
  }
}

void ReportDoubts(const Doubts& doubts, const Remark& remark) {
  std::size_t total = doubts.unlisted;
  for (const auto& [request, count] : doubts.listed) total += count;
  remark(fmt::format(
      "{}, {} guessed or unknown{}", Counted(static_cast<double>(doubts.requests), "request"),
      total == 0 ? "none" : Grouped(static_cast<double>(total)), total == 0 ? "" : ":"));
  std::size_t shown = 0;
  for (const auto& [request, count] : doubts.listed) {
    if (++shown > kShownDoubts) return remark(fmt::format("  and {} more", total));
    remark(fmt::format("  {}{}", request, count > 1 ? fmt::format(" (x{})", count) : ""));
    total -= count;
  }
}

// The folder's files are those of other tests, which may run at the same time.
Status RecordTests(ServeCommand& command, const Style& style, std::ostream& out) {
  const Sources& sources = command.sources;
  if (std::error_code missing;
      sources.paths.empty() || std::filesystem::is_regular_file(sources.paths.front(), missing))
    return BadInput("TRACELORE_RECORD", "each test is recorded to a file of its own",
                    "give the fixture a folder of recordings");
  if (!IsOneOf(SplitUrl(command.tests_upstream).scheme, {"http", "https"}))
    return BadInput("TRACELORE_RECORD", "this is no HTTP URL",
                    "set it to the address of the real service, such as http://localhost:3000");
  RecordCommand record{
      .recorder = command.recorder, .hosting = command.hosting, .remark = command.remark};
  record.recorder.upstream = command.tests_upstream;
  record.recorder.schemas = sources.schemas;
  record.recorder.only_hosts = sources.only_hosts;
  record.recorder.archive = {.path = (std::filesystem::path(sources.paths.front()) / "").string(),
                             .overwrites = true,
                             .secrets = sources.secrets,
                             .shares_folder = true};
  Status status = Run(record, style, out);
  command.exit_status = record.exit_status;
  return status;
}

}  // namespace

Status Run(ServeCommand& command, const Style& style, std::ostream& out) {
  if (command.is_fixture) {
    command.stand_in.forgets_ended_tests = true;
    if (!command.tests_upstream.empty()) return RecordTests(command, style, out);
    if (std::error_code missing; !command.sources.paths.empty() &&
                                 !std::filesystem::exists(command.sources.paths.front(), missing))
      return BadInput(command.sources.paths.front(), "there are no recordings yet",
                      "run the tests once with TRACELORE_RECORD set to the real service's URL");
  }
  if (command.sources.paths.empty() && command.stubs.paths.empty() &&
      command.recorder.upstream.empty())
    return BadInput("serve", "there is nothing to serve",
                    "give a model or recordings, or --stubs, or --upstream");
  ASSIGN_OR_RETURN(const std::unique_ptr<Recorder> recorder, MakeRecorder(command));
  ASSIGN_OR_RETURN(const std::unique_ptr<StandIn> stand_in, MakeStandIn(command));
  // Few stubs are proxies, and a client takes a while to load its authorities.
  const auto proxy = std::async(std::launch::deferred, [&] {
                       return Recorder::Create({.client = command.recorder.client,
                                                .added_headers = command.recorder.added_headers,
                                                .warn = command.recorder.warn});
                     }).share();
  CallbackSender webhooks(command.recorder.client, command.webhook_hosts,
                          WithoutRepeats(command.remark));
  command.hosting.server.is_duplex = [&](const Request& request) {
    return stand_in->IsDuplex(request);
  };
  const auto deliver = [&](Delivery delivery, Incoming& incoming, const Responder& reply) {
    if (delivery.sequel)
      webhooks.Send(*incoming.loop, std::move(delivery.sequel->callbacks), delivery.delay);
    if (delivery.response)
      return reply(Play(std::move(delivery), incoming, command.hosting.server.limits.idle_timeout));
    if (delivery.upstream.empty()) return recorder->Handle(incoming, reply);
    proxy.get().ok() ? (*proxy.get())->Handle(incoming, reply, delivery.upstream)
                     : reply({Deliver(Refusal(502, std::string(proxy.get().status().message())))});
  };
  const auto answer = [&](Incoming& incoming, const Responder& reply) {
    if (incoming.body || !stand_in->MayTakeLong(incoming.request))
      return deliver(stand_in->Handle(incoming.request, incoming.envelope), incoming, reply);
    const auto held =
        std::make_shared<std::pair<Incoming, Delivery>>(std::move(incoming), Delivery());
    held->first.loop->Aside(
        [&, held] { held->second = HandleOrRefuse(*stand_in, held->first); },
        [&, held, reply] { deliver(std::move(held->second), held->first, reply); });
  };
  const auto upstream = recorder ? std::optional(command.recorder.upstream) : std::nullopt;
  ASSIGN_OR_RETURN(command.exit_status, command.hosting.Run(answer, upstream, command.remark, out));
  if (const Doubts doubts = stand_in->doubts();
      !command.hosting.command.empty() || !doubts.listed.empty())
    ReportDoubts(doubts, command.remark);
  if (command.stand_in.faults) ReportInjections(*command.stand_in.faults, command.remark);
  return recorder ? FinishRecorder(*recorder, command.recorder.archive.path, command.remark)
                  : OkStatus();
}

}  // namespace tracelore
