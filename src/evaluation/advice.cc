#include "evaluation/advice.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "traffic/message/message.h"

namespace tracelore {
namespace {

constexpr double kLowFidelity = 0.8;
// Lists further down, such as a record's attachments, are often empty for good.
constexpr int kListDepth = 3;

struct Coverage {
  std::size_t exchanges = 0;
  std::set<std::size_t> sessions;
  bool succeeded = false;
  bool failed = false;
  bool takes_body = false;
  std::map<std::string, std::size_t> longest_lists;
};

// RPC protocols report failures in the body.
bool Failed(const Interaction& interaction) {
  const auto reports_failure = [](const Tree& body) {
    return body["error"].size() + body["errors"].size() + body["fault"].size() > 0 ||
           body["error"].is_string();
  };
  return interaction.status() >= 400 || reports_failure(interaction.response["json"]) ||
         reports_failure(interaction.response["xmlrpc"]);
}

void NoteLists(const Tree& node, const std::string& path, int depth, Coverage& coverage) {
  if (node.is_array()) {
    std::size_t& longest = coverage.longest_lists[path];
    longest = std::max(longest, node.size());
  }
  // What has an id is a record, not the envelope of a list.
  if (depth == kListDepth || !node["id"].absent()) return;
  for (std::size_t i = 0; i < node.keys().size(); ++i) {
    NoteLists(node.items()[i], ChildPath(path, node.keys()[i]), depth + 1, coverage);
  }
}

std::vector<Coverage> CoverageOf(const RoutedTraffic& traffic) {
  std::vector<Coverage> all(traffic.operations().size());
  for (std::size_t session = 0; session < traffic.dialogues().size(); ++session) {
    const std::vector<Interaction>& dialogue = traffic.dialogues()[session];
    for (std::size_t step = 0; step < dialogue.size(); ++step) {
      const Interaction& interaction = dialogue[step];
      Coverage& coverage = all[traffic.OperationOf(session, step)];
      const bool failed = Failed(interaction);
      ++coverage.exchanges;
      coverage.sessions.insert(session);
      (failed ? coverage.failed : coverage.succeeded) = true;
      coverage.takes_body |= !interaction.exchange->request.body.empty();
      if (failed) continue;
      for (const char* format : {"json", "xml"}) {
        NoteLists(interaction.response[format], format, 0, coverage);
      }
    }
  }
  return all;
}

class Adviser {
 public:
  void AboutFidelity(const Evaluation& held_out) {
    Advice& advice = Open("low_fidelity", "More varied examples of what held-out sessions miss");
    for (const auto& [name, fidelity] : held_out.operations) {
      if (fidelity.exact_share() < kLowFidelity) advice.subjects.push_back(name);
    }
  }

  void AboutOperations(const RoutedTraffic& traffic) {
    const std::vector<Coverage> all = CoverageOf(traffic);
    const auto about = [&](const char* reason, const char* text, const auto& applies) {
      Advice& advice = Open(reason, text);
      for (std::size_t i = 0; i < all.size(); ++i) {
        const std::string& name = traffic.operations()[i];
        if (applies(all[i], Contains(name, "/{"))) advice.subjects.push_back(name);
      }
    };
    about("seen_once", "Again, with other values, what was seen only once",
          [](const Coverage& c, bool /*names_record*/) { return c.exchanges == 1; });
    about("one_session", "In another session, what only one session did",
          [&](const Coverage& c, bool /*names_record*/) {
            return c.exchanges > 1 && c.sessions.size() == 1 && traffic.sessions().size() > 1;
          });
    about("never_succeeded", "A success of what always failed",
          [](const Coverage& c, bool /*names_record*/) { return c.failed && !c.succeeded; });
    about("never_missing", "A request for a record that does not exist",
          [](const Coverage& c, bool names_record) { return names_record && !c.failed; });
    about("never_failed", "A request that is refused, such as one with an invalid body",
          [](const Coverage& c, bool /*names_record*/) { return c.takes_body && !c.failed; });

    Advice& lists = Open("short_list", "A list with two items or more, to show their order");
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const auto& [path, longest] : all[i].longest_lists) {
        if (longest < 2) lists.subjects.push_back(traffic.operations()[i] + " (" + path + ")");
      }
    }
  }

  void AboutKinds(const std::vector<ModelDescription::Kind>& kinds) {
    const auto about = [&](const char* reason, const char* text, auto operations) {
      Advice& advice = Open(reason, text);
      for (const ModelDescription::Kind& kind : kinds) {
        if (!kind.created_by.empty() && (kind.*operations).empty()) {
          advice.subjects.push_back(kind.name);
        }
      }
    };
    using Kind = ModelDescription::Kind;
    about("never_read", "Reading back a record of these kinds", &Kind::read_by);
    about("never_updated", "Updating a record of these kinds, if possible", &Kind::updated_by);
    about("never_deleted", "Deleting a record of these kinds, if possible", &Kind::deleted_by);
  }

  std::vector<Advice> Take() {
    std::erase_if(advice_, [](const Advice& advice) { return advice.subjects.empty(); });
    return std::move(advice_);
  }

 private:
  // The result dangles after the next call.
  Advice& Open(const char* reason, const char* text) {
    return advice_.emplace_back(Advice{reason, text});
  }

  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> Advise(const RoutedTraffic& traffic, const ModelDescription& model,
                           const Evaluation* held_out) {
  Adviser adviser;
  if (held_out != nullptr) adviser.AboutFidelity(*held_out);
  adviser.AboutOperations(traffic);
  adviser.AboutKinds(model.kinds);
  std::vector<Advice> advice = adviser.Take();
  if (traffic.sessions().size() == 1) {
    advice.insert(advice.begin(),
                  {"second_session", "A second session with other values, to tell what varies"});
  }
  return advice;
}

}  // namespace tracelore
