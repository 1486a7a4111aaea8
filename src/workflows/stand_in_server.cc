#include "workflows/stand_in_server.h"

#include "standin/stand_in.h"
#include "virtualize/engine.h"

namespace tracelore {

StatusOr<std::unique_ptr<HttpServer>> StartStandIn(const ModelFile& file, std::uint64_t seed,
                                                   const ServerOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Model> model, LoadModel(file));
  const auto stand_in = std::make_shared<StandIn>(std::move(model), StandInOptions{.seed = seed});
  return HttpServer::Start(options, [stand_in](const Request& request, const auto& reply) {
    reply({stand_in->Handle(request)});
  });
}

}  // namespace tracelore
