#include "traffic/abridged.h"

#include "base/text.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

// A dozen fits of so many bytes take a few seconds.
constexpr std::size_t kMostWholeBytes = 4 << 20;
// The answers of an API are mostly shorter. Catalogues, scripts and pictures are longer.
constexpr std::size_t kLongBody = 64 << 10;
// A usual page of a list stays whole, and so does a text that a person typed.
constexpr std::size_t kKeptItems = 100;
constexpr std::size_t kKeptBytes = 2048;

void Abridge(Tree& tree) {
  if (tree.is_array() && tree.size() > kKeptItems) tree.items().resize(kKeptItems);
  for (Tree& item : tree.items()) Abridge(item);
  if (tree.text().size() > kKeptBytes)
    tree = Tree(tree.kind(), Abbreviated(tree.text(), kKeptBytes));
}

void Abridge(const Headers& headers, std::string& bytes) {
  if (bytes.size() <= kLongBody) return;
  Body body = ParseBody(headers, bytes);
  Abridge(body.tree);
  FormatBody(body.format, body.tree).swap(bytes);
}

}  // namespace

std::vector<Session> Abridged(const std::vector<Session>& sessions) {
  std::size_t bytes = 0;
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges) bytes += exchange.response.body.size();
  }
  if (bytes <= kMostWholeBytes) return sessions;
  std::vector<Session> abridged;
  for (const Session& session : sessions) {
    for (Exchange& exchange : abridged.emplace_back(session).exchanges)
      Abridge(exchange.response.headers, exchange.response.body);
  }
  return abridged;
}

}  // namespace tracelore
