#pragma once

#include <memory>

#include "net/http_server.h"
#include "virtualize/model_file.h"

namespace tracelore {

StatusOr<std::unique_ptr<HttpServer>> StartStandIn(const ModelFile& file, std::uint64_t seed,
                                                   const ServerOptions& options);

}  // namespace tracelore
