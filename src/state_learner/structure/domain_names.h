#pragma once

#include <map>
#include <set>
#include <string>

#include "state_learner/structure/sites.h"

namespace tracelore::state {

// Gives each set of linked sites the name that a person would give its records. The first to ask
// gets the plainest name.
class DomainNames {
 public:
  DomainNames(Corpus& corpus, Sites& sites)
      : corpus_(corpus), sites_(sites), operations_(corpus.operations()) {}

  Value Of(SiteId member);

 private:
  // The noun of the operation that first brings keys of the domain. Empty if that has none.
  std::string MakerOf(SiteId root);
  // The last word of the field that holds the keys, if that is a word for a key: "name".
  std::string FieldOf(SiteId root);
  // The nearest noun on the way to the keys: "version" for versions.3._id, "city" for city.S.
  std::string HolderOf(SiteId root);
  // What answers call a key that paths do not introduce: "db" where db_name repeats it.
  std::string EchoOf(SiteId root);
  // A record is named after what it is, and not after its key: "queue" for QueueUrl. A second key
  // of such records keeps the name of its field.
  std::string FreeName(const std::string& stem, SiteId root, bool in_path);
  // Whether paths have further keys below this one.
  bool HoldsOthers(SiteId root);

  Corpus& corpus_;
  Sites& sites_;
  const std::vector<Operation>& operations_;
  std::map<SiteId, Value> names_;
  std::set<std::string> taken_;
};

}  // namespace tracelore::state
