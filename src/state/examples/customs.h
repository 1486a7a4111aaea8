#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "state/examples/digests.h"
#include "state/examples/world.h"

namespace tracelore::state::examples {

struct Example;

// The order in which a list shows the records that a session made.
enum class Order : std::uint8_t { kOldestFirst, kNewestFirst, kByKey };

// An array in the answers of an operation that shows records of the session.
struct Listing {
  struct Item {
    const Example* example;
    const Tree* node;
  };

  std::map<std::string, Item> items;  // One of each kind.
  Order order = Order::kOldestFirst;
};

// The credentials that a header or field takes.
struct Guard {
  absl::flat_hash_set<Hash> accepted;  // Those that the client brings.
  bool takes_issued = false;
  const Example* refusal = nullptr;  // Of one that the service does not know.
  const Example* refusal_of_none = nullptr;
};

// What all examples together show about a service, beside how it names records.
struct Customs {
  const Listing* FindListing(Hash variant, std::string_view array) const {
    const auto found = listings.find(HashOf(variant, array));
    return found == listings.end() ? nullptr : &found->second;
  }

  // By operation and the array's name, and again all of one operation.
  std::map<Hash, Listing> listings;
  absl::flat_hash_map<Hash, const Listing*> main_listings;
  // The member that leads to the next page, which a last page may lack; by variant.
  absl::flat_hash_map<Hash, std::string> next_tokens;
  // What each collection held before any write, by address and key.
  absl::flat_hash_map<std::string, std::vector<const Tree*>> stock;

  // By kind and member.
  absl::flat_hash_map<Hash, bool> is_shown_again;  // Of the members that were sent.
  absl::flat_hash_set<Hash> absent_unless_sent;
  absl::flat_hash_map<Hash, const Tree*> defaults;    // The commonest value where none was sent.
  absl::flat_hash_set<Hash> restarts_in_each_parent;  // Of numbers that are keys.

  // A member's name with a word that the service showed though no client had sent it.
  absl::flat_hash_set<Hash> constants;
  absl::flat_hash_set<Hash> member_names;  // That answers had before any client sent the word.
  // A request's field with a value that it had.
  absl::flat_hash_set<Hash> vocabulary;
  absl::flat_hash_set<Hash> sent_texts;
  absl::flat_hash_set<Hash>
      common_texts;  // That several sessions sent, or the service has of itself.
  absl::flat_hash_set<Hash> fixed_times;  // That a client sent, or that were there before.
  absl::flat_hash_set<Hash> shown_texts;  // With those whose digests were.
  // Operations with a header whose value selected the answer.
  absl::flat_hash_set<Hash> selectors;
  // By GuardOf().
  std::map<Hash, Guard> guards;
  // The 412s that a condition caused, by the name of its header.
  std::map<std::string_view, const Example*> unmet_conditions;
  Digests digests;
};

// A header guards the whole service, and a field only its operation.
inline Hash GuardOf(const Route& route, const Datum& datum) {
  return datum.part == Datum::Part::kBody ? HashOf(route.hash, datum.field) : datum.field;
}

// The examples must outlive the result.
Customs LearnCustoms(std::span<const Example> examples);

}  // namespace tracelore::state::examples
