#include "traffic/abridged.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

// With less in long bodies, a dozen fits take a second or two.
constexpr std::size_t kMostLongBytes = 512 << 10;
// The answers of an API are mostly shorter. Catalogues, scripts and pictures are longer.
constexpr std::size_t kLongBody = 64 << 10;
// A usual page of a list stays whole, and so does a text that a person typed.
constexpr std::size_t kKeptItems = 100;
constexpr std::size_t kKeptBytes = 2048;

using AskedWords = std::set<std::string>;

AskedWords WordsOfTargets(const std::vector<Session>& sessions) {
  AskedWords words;
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges) {
      for (const absl::string_view word :
           absl::StrSplit(exchange.request.target, absl::ByAnyChar("/?&=")))
        words.emplace(word);
    }
  }
  words.erase("");
  return words;
}

void Abridge(Tree& tree, const AskedWords& asked) {
  if (tree.is_array() && tree.size() > kKeptItems) {
    const auto is_idle = [&](const Tree& item) {
      return std::ranges::none_of(item.items(),
                                  [&](const Tree& it) { return asked.contains(it.text()); });
    };
    std::vector<Tree>& items = tree.items();
    items.erase(std::remove_if(items.begin() + kKeptItems, items.end(), is_idle), items.end());
  }
  for (Tree& item : tree.items()) Abridge(item, asked);
  if (tree.text().size() > kKeptBytes)
    tree = Tree(tree.kind(), Abbreviated(tree.text(), kKeptBytes));
}

void Abridge(Response& response, const AskedWords& asked) {
  if (response.body.size() <= kLongBody) return;
  Body body = ParseBody(response.headers, response.body);
  Abridge(body.tree, asked);
  FormatBody(body.format, body.tree).swap(response.body);
}

}  // namespace

std::vector<Session> Abridged(const std::vector<Session>& sessions) {
  std::size_t bytes = 0;
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges)
      bytes += exchange.response.body.size() > kLongBody ? exchange.response.body.size() : 0;
  }
  if (bytes <= kMostLongBytes) return sessions;
  const AskedWords asked = WordsOfTargets(sessions);
  std::vector<Session> abridged;
  for (const Session& session : sessions) {
    for (Exchange& exchange : abridged.emplace_back(session).exchanges)
      Abridge(exchange.response, asked);
  }
  return abridged;
}

}  // namespace tracelore
