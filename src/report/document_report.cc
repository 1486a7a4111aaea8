#include "report/document_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace tracelore {

Tree DocumentsJson(const std::vector<Tree>& contracts) {
  if (contracts.empty()) return {};
  std::size_t operations = 0;
  std::size_t recorded = 0;
  Tree disagreements = Tree::Array();
  for (const Tree& contract : contracts) {
    operations += contract["operations"].size();
    recorded += std::ranges::count_if(contract["operations"].items(),
                                      [](const Tree& it) { return !it["seen"].absent(); });
    for (const Tree& one : contract["disagreements"].items()) {
      // What one document lacks, another may have.
      const auto has_it = [&](const Tree& other) {
        return std::ranges::count(other["disagreements"].items(), one) > 0;
      };
      if (!one["text"].text().starts_with("is not in") ||
          (&contract == contracts.data() && std::ranges::all_of(contracts, has_it)))
        disagreements.Push(one);
    }
  }
  // Operations and statuses matter more than single fields.
  std::ranges::stable_partition(disagreements.items(), [](const Tree& it) {
    return !it["text"].text().starts_with("in its answer");
  });
  return Tree::Object({{"operations", Tree::Int(operations)},
                       {"recorded", Tree::Int(recorded)},
                       {"disagreements", disagreements}});
}

std::string DocumentsText(const Tree& json) {
  constexpr std::size_t kShown = 20;
  if (json.absent()) return "";
  std::string text = fmt::format(
      "\nOf {} in the OpenAPI document, {} were recorded. The others get guessed answers.\n",
      Counted(ParseNumber(json["operations"].text()).value_or(0), "operation"),
      json["recorded"].text());
  const std::vector<Tree>& all = json["disagreements"].items();
  if (!all.empty()) text += "The recordings disagree with it here, and win:\n";
  for (std::size_t i = 0; i < std::min(all.size(), kShown); ++i)
    text += "  " +
            Printable(fmt::format("{}: {} (x{})", all[i]["operation"].text(), all[i]["text"].text(),
                                  all[i]["count"].text())) +
            "\n";
  return all.size() > kShown
             ? text + fmt::format("  and {} more, which --format json lists\n", all.size() - kShown)
             : text;
}

}  // namespace tracelore
