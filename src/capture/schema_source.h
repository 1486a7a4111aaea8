#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "net/upstream.h"
#include "traffic/rpc/schema.h"

namespace tracelore {

// The protobuf schema that was given, and what servers add to it by reflection. Thread-safe.
class SchemaSource {
 public:
  explicit SchemaSource(rpc::Schema given) : schema_(std::move(given)) {}

  rpc::Schema schema() const;
  // Runs `then` once the call's service is known, or its server has declined to describe it.
  void Await(Upstream& upstream, Loop& loop, const std::string& origin, const Request& call,
             Loop::Task then);

 private:
  struct Inquiry;

  void Ask(const std::shared_ptr<Inquiry>& inquiry, const std::string& name, bool is_symbol);
  void Hear(const std::shared_ptr<Inquiry>& inquiry, const Response& response);

  mutable std::mutex mutex_;
  rpc::Schema schema_;
  std::set<std::string> settled_;
};

}  // namespace tracelore
