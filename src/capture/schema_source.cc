#include "capture/schema_source.h"

#include <algorithm>

#include "base/grpc_frames.h"
#include "base/limits.h"
#include "traffic/rpc/dialect.h"
#include "traffic/rpc/reflection.h"
#include "traffic/rpc/status.h"

namespace tracelore {
namespace {

// Most servers send a file's imports with it. The others are asked for one at a time.
constexpr std::size_t kMaxAskedFiles = 200;

}  // namespace

struct SchemaSource::Inquiry {
  Upstream& upstream;
  Loop& loop;
  std::string origin;
  Headers metadata;  // The call's, since reflection may need its credentials.
  std::string service;
  Loop::Task then;
  std::size_t version = 0;
  std::vector<std::string> files;
  std::set<std::string> asked;
};

rpc::Schema SchemaSource::schema() const {
  const std::lock_guard lock(mutex_);
  return schema_;
}

void SchemaSource::Await(Upstream& upstream, Loop& loop, const std::string& origin,
                         const Request& call, Loop::Task then) {
  const std::vector<std::string> steps = Split(call.path(), "/");
  std::unique_lock lock(mutex_);
  const bool is_settled = steps.size() < 3 || rpc::IsReflection(call.path()) ||
                          schema_.Find(call.path()) != nullptr ||
                          settled_.contains(steps.end()[-2]);
  lock.unlock();
  if (is_settled) return then();
  Headers metadata = call.headers;
  std::erase_if(metadata, [](const Field& header) { return header.name.starts_with("grpc-"); });
  SetHeader(metadata, "content-type", "application/grpc");
  Ask(std::make_shared<Inquiry>(
          Inquiry{upstream, loop, origin, metadata, steps.end()[-2], std::move(then)}),
      steps.end()[-2], true);
}

void SchemaSource::Ask(const std::shared_ptr<Inquiry>& inquiry, const std::string& name,
                       bool is_symbol) {
  const Request question{"POST", std::string(rpc::kReflectionPaths.at(inquiry->version)),
                         inquiry->metadata, Framed(rpc::AskForFile(name, is_symbol))};
  inquiry->upstream.Send(
      inquiry->loop, inquiry->origin, question, nullptr,
      [this, inquiry](StatusOr<Upstream::Result> result) {
        if (!result.ok()) return inquiry->then();
        Gather(std::move(result->body), limits::kMaxBodyBytes,
               [this, inquiry, response = result->response](const Piece& piece) mutable {
                 response.body += piece.bytes;
                 AddTrailers(piece.trailers, response.headers);
                 Hear(inquiry, response);
               });
      });
}

void SchemaSource::Hear(const std::shared_ptr<Inquiry>& inquiry, const Response& response) {
  const rpc::Outcome outcome =
      rpc::ReadOutcome({rpc::Dialect::Kind::kGrpc}, response, limits::kMaxBodyBytes)
          .value_or(rpc::Outcome());
  for (const std::string& answer : outcome.messages)
    std::ranges::move(rpc::FilesInAnswer(answer), std::back_inserter(inquiry->files));
  if (inquiry->files.empty() && ++inquiry->version < rpc::kReflectionPaths.size())
    return Ask(inquiry, inquiry->service, true);
  std::vector<std::string> lacking;
  const std::string set = rpc::SetOf(inquiry->files, lacking);
  for (const std::string& name : lacking) {
    if (inquiry->asked.size() < kMaxAskedFiles && inquiry->asked.insert(name).second)
      return Ask(inquiry, name, false);
  }
  {
    const std::lock_guard lock(mutex_);
    schema_.Add(set);
    // A later call may have the credentials that this one lacks.
    if (rpc::CodeIn(outcome.trailers) != absl::StatusCode::kUnauthenticated)
      settled_.insert(inquiry->service);
  }
  inquiry->then();
}

}  // namespace tracelore
