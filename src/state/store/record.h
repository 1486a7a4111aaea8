#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "state/store/directory.h"
#include "state/values/facts.h"

namespace tracelore::state {

// A record keeps everything that its writes brought, by short name. Programs pick what matters.
enum class Section : std::uint8_t {
  kOwn,       // Bookkeeping; docs/models.md lists it.
  kSent,      // Request fields, merged over all writes.
  kFirst,     // Request fields at creation.
  kAnswered,  // Response fields, merged over all writes.
  kBorn,      // Response fields at creation.
  kShown,     // Response fields with a digit in them, as last displayed.
  kSince,     // The same, since the last write.
};
constexpr std::array<std::string_view, 7> kSectionNames = {"",     "sent",  "first", "answered",
                                                           "born", "shown", "since"};

// One version of a record.
struct Record {
  struct Link {
    Value name;
    RecordId target;
    // The numbers that stood beside the reference, such as the quantity in an order's line.
    SharedFacts amounts;

    bool operator==(const Link& other) const {
      return target == other.target && name == other.name;
    }
  };

  RecordId id = kNoRecord;
  Value kind = nullptr;
  bool alive = true;
  int moment = 0;    // When this version was made.
  int written = -1;  // The moment of the last write.
  std::vector<Link> links;
  std::array<SharedFacts, kSectionNames.size()> sections;

  const Facts& operator[](Section section) const {
    static const Facts none;
    const SharedFacts& facts = sections.at(static_cast<std::size_t>(section));
    return facts ? *facts : none;
  }
  void Put(Section section, Facts facts) {
    // Most sections of a record are empty, or the same as another.
    const auto* const same = std::ranges::find_if(
        sections, [&](const SharedFacts& other) { return other && *other == facts; });
    sections.at(static_cast<std::size_t>(section)) = facts.empty() ? nullptr
                                                     : same != sections.end()
                                                         ? *same
                                                         : Share(std::move(facts));
  }
  void Merge(Section section, const Facts& newer) { Put(section, (*this)[section].Updated(newer)); }
};

}  // namespace tracelore::state
