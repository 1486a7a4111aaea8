#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "learn/table.h"

// What the name of an attribute says about it. Span attributes are named SERVICE:KEY.
namespace tracelore {

// Empty if the name has no service.
std::string_view ServiceOf(std::string_view attribute);
std::string_view KeyOf(std::string_view attribute);

bool NamesVersion(std::string_view attribute);
// Feature flags are bindings too, so NamesVersion() includes them.
bool NamesFlag(std::string_view attribute);
bool NamesId(std::string_view attribute);
bool NamesTime(std::string_view attribute);
// Errors, durations and retries, which follow from a failure.
bool NamesEffect(std::string_view attribute);
// What a server notes of its answer: the size, the upstream's times, and how the connection ended.
bool NamesAnswer(std::string_view attribute);
// Ports of clients, threads and connections, which are others for each request.
bool NamesEphemeral(std::string_view attribute);
// Routes, operations and tenants: what was asked for, and by whom.
bool NamesRequest(std::string_view attribute);
// Statuses, results and responses: effects, unless they are a customer's or an order's.
bool NamesOutcome(std::string_view attribute);
// Those of them that a span returns, and that are not said to be someone's.
bool NamesOutput(std::string_view attribute);
// What a sampler leaves on the traces that it keeps.
bool NamesSampling(std::string_view attribute);
// Feature flags, policies and formats, which are chosen before a request runs.
bool NamesSetting(std::string_view attribute);
// Hosts, ports, processes and SDKs, which often change together with a version.
bool NamesPlumbing(std::string_view attribute);
// Pods, instances and upstream servers, of which any may serve a request.
bool NamesReplica(std::string_view attribute);
bool NamesClient(std::string_view attribute);
// A number under such a name is a length of time.
bool NamesDuration(std::string_view attribute);
// How surely the column identifies traces; 0 if not at all.
int TraceIdRank(std::string_view attribute);

// A pattern matches the whole name, or the key alone.
bool MatchesAny(std::string_view attribute, const std::vector<std::string>& patterns);
// An error for a plain name in `option` that matches no column.
Status CheckPatterns(const std::vector<std::string>& patterns, std::string_view option,
                     const Table& table);
// The column that a user means, or an error that names the nearest.
StatusOr<std::size_t> FindColumn(std::string_view name, std::string_view option,
                                 const Table& table);

}  // namespace tracelore
