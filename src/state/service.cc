#include "state/service.h"

#include <set>

#include "base/hash.h"
#include "base/mix.h"
#include "base/text.h"
#include "state/program_session.h"
#include "traffic/control.h"
#include "traffic/session_lines.h"

namespace tracelore::state {
namespace {

bool IsEdited(const Node& root, const Views& views, std::set<std::string>& visited) {
  return AnyNode(root, [&](const Node& node) {
    const bool opens_view = node.form == Node::Form::kView && visited.insert(node.name).second;
    return node.edited || (opens_view && IsEdited(*views.at(node.name), views, visited));
  });
}

}  // namespace

std::string BulkDigest(const std::vector<std::string>& bulk) {
  std::string digests;
  for (const std::string& line : bulk) digests += Md5(Trim(line));
  return "md5-" + Md5(digests);
}

StatusOr<std::unique_ptr<Service>> Service::Load(const ModelFile& file) {
  if (file.program["recorded"].text() != BulkDigest(file.bulk)) {
    return BadInput(AtLine(file.name, file.bulk_line),
                    "the recorded exchanges from here on are damaged", "learn the model again");
  }
  auto service = std::make_unique<Service>();
  service->bulk_ = file.bulk;
  ASSIGN_OR_RETURN(service->program, ReadProgram(service->pool, file));
  CollectHeaderNames(file.program, service->headers);
  const Program& program = service->program;
  if (Scores scores = ReadScores(file.program["scores"]); !scores.empty()) {
    for (const auto& [name, own] : scores) service->total.Add(own.Total());
    for (const Operation& operation : program.schema.router.operations())
      service->scores.push_back(std::move(scores[operation.name()]));
  }
  const auto is_edited = [&](const NodePtr& node) {
    std::set<std::string> visited;
    return node != nullptr && IsEdited(*node, program.views, visited);
  };
  const auto has_edit = [&](const Outcomes& outcomes) {
    return std::ranges::any_of(outcomes, [&](const auto& entry) {
      return entry.second.edited || is_edited(entry.second.response);
    });
  };
  // An edit must win over the recording. These parts can show in any operation.
  const bool all_edited = has_edit(program.failures) ||
                          ModelFile::HasOverride(file.program["seeds"]) ||
                          ModelFile::HasOverride(file.program["derived"]) ||
                          ModelFile::HasOverride(file.program["references"]);
  for (std::size_t i = 0; i < program.behaviours.size(); ++i) {
    const Behaviour& behaviour = program.behaviours[i];
    service->has_programs |= behaviour.outcome != nullptr;
    service->has_all_programs &= behaviour.outcome != nullptr;
    service->examples_only_repeat &=
        behaviour.outcome != nullptr && behaviour.examples_up_to <= examples::Closeness::kRepeated;
    service->edited.push_back(all_edited ||
                              ModelFile::HasOverride(file.program["operations"].items()[i]) ||
                              is_edited(behaviour.outcome) || has_edit(behaviour.outcomes));
  }
  for (const std::string& line : file.bulk) {
    if (!Contains(line, kRepairHeader)) continue;
    service->salt += StableHash(line);
    service->examples_only_repeat = false;
  }
  if (service->has_programs)
    service->seeded.emplace(ProgramSession::Seeded(program, service->pool));
  service->recorded_exchanges = file.bulk.size();
  return service;
}

const Archive& Service::archive() const {
  std::call_once(read_, [&] {
    archive_ = std::make_unique<const Archive>(
        FromSessionLines(std::exchange(bulk_, {}), "", 1).value_or(std::vector<Session>()),
        program);
  });
  return *archive_;
}

}  // namespace tracelore::state
