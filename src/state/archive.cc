#include "state/archive.h"

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "traffic/message/message.h"

namespace tracelore::state {
namespace {

std::vector<bool> KnownWriters(const Program& program) {
  std::vector<bool> changes;
  for (const OperationSchema& operation : program.schema.operations)
    changes.push_back(!operation.only_reads);
  return changes;
}

}  // namespace

Archive::Archive(std::vector<Session> sessions, const Program& program)
    : program_(program),
      sessions_(std::move(sessions)),
      routes_(program.schema.router, KnownWriters(program)) {
  // Of those with one time, the last counts as the newest.
  std::ranges::reverse(sessions_);
  std::ranges::stable_sort(sessions_, std::greater(),
                           [](const Session& session) { return session.exchanges.front().time; });
  for (const Session& session : sessions_) {
    for (const Exchange& exchange : session.exchanges) {
      for (const Field& header : exchange.response.headers)
        spellings_.try_emplace(Lower(header.name), header.name);
    }
  }
}

examples::Hash Archive::HashOfRequest(const Request& request, Tree tree,
                                      std::size_t operation) const {
  tree.Erase("headers");
  const auto asked = routes_.Read(request, std::move(tree), operation, Time());
  examples::Hash hash = operation;
  for (const examples::Datum& datum : asked->data) {
    if (datum.part != examples::Datum::Part::kHeader && !datum.is_per_call)
      hash = examples::HashOf(hash, datum.place, datum.text());
  }
  return hash;
}

bool Archive::Holds(const Request& request, Tree tree, std::size_t operation) const {
  std::call_once(hashed_, [&] {
    for (const Session& session : sessions_) {
      for (const Exchange& exchange : session.exchanges) {
        const Request& old = exchange.request;
        Tree parts = RequestTree(old, program_.repeated);
        if (const auto own = routes_.router().Route(old.method, PathSegments(old.path()), parts))
          requests_.insert(HashOfRequest(old, std::move(parts), *own));
      }
    }
  });
  return requests_.contains(HashOfRequest(request, std::move(tree), operation));
}

const NumberRanges& Archive::NumbersOf(std::size_t operation) const {
  std::call_once(ranged_, [&] {
    numbers_.resize(program_.schema.operations.size());
    for (const Session& session : sessions_) {
      for (const Exchange& exchange : session.exchanges) {
        const Request& old = exchange.request;
        Tree parts = RequestTree(old, program_.repeated);
        const auto own = routes_.router().Route(old.method, PathSegments(old.path()), parts);
        if (own && exchange.response.status < 400)
          numbers_[*own].Add(parts, ResponseTree(exchange.response, program_.repeated));
      }
    }
  });
  return numbers_[operation];
}

void Archive::Respell(Headers& headers) const {
  for (Field& header : headers) {
    if (const auto spelled = spellings_.find(Lower(header.name)); spelled != spellings_.end())
      header.name = spelled->second;
  }
}

const examples::Library& Archive::library() const {
  std::call_once(built_, [&] {
    library_ = std::make_unique<const examples::Library>(sessions_, routes_, program_.repeated);
  });
  return *library_;
}

}  // namespace tracelore::state
