#include "standin/protocols/repertoire.h"

#include "traffic/redaction/redaction.h"
#include "traffic/rpc/sketch.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore {
namespace {

// Only the engine knows which requests are one operation.
Webhooks::Namer NamerOf(const Model& model) {
  return [&model](const Request& request) {
    return Heading(request, model.Open(1)->Respond({request, Time()}).operation);
  };
}

}  // namespace

std::string Heading(const Request& request, std::string_view operation) {
  if (!operation.empty()) return std::string(operation);
  const Request plain = WithoutSecrets({.target = std::string(request.path())});
  return request.method + " " + LikelyTemplate(plain.target);
}

Repertoire::Repertoire(const Protocols& protocols, const Model& model,
                       const std::string& webhook_secret)
    : reflected(rpc::Sketched(protocols.codec)),
      scripts(protocols.conversations.begin(), protocols.conversations.end()),
      webhooks(protocols.triggers, NamerOf(model), webhook_secret) {
  for (const Exchange& stream : protocols.streams)
    streams[NamerOf(model)(stream.request)].push_back(&stream);
}

}  // namespace tracelore
