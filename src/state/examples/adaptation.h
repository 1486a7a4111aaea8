#pragma once

#include <optional>
#include <vector>

#include "state/examples/customs.h"
#include "state/examples/memory.h"
#include "state/examples/nearest.h"
#include "state/examples/renaming.h"

namespace tracelore::state::examples {

// Rewrites an example's answer for the live request and records. It is a three-way merge: a part
// that equals what the example's client sent, or what its record held, takes what stands there now.
// Anything else is kept, under the renaming.
class Adaptation {
 public:
  Adaptation(const Customs& customs, const Likeness& match, const Situation& live,
             const World& world, Memory& memory);

  Response Respond();

 private:
  // What the example had at a place, and what is there now.
  struct Source {
    const Tree* old;
    const Tree* now;
    bool is_sent;
  };
  using Sources = std::vector<Source>;
  // What a node of the answer is about.
  struct Context {
    Sources sources;
    const Record* old = nullptr;  // The record that it shows.
    const Record* now = nullptr;
    bool is_record = true;  // Or else a part of it.
  };

  // For one item of a list, which `model` shows as `old`.
  Adaptation(const Adaptation& outer, const Example& model, const Record& old, const Record& now);

  // In adaptation.cc.
  void EquateSentKeys();
  void PairRecords();
  std::string NextName(const std::string& old, bool keeps_it);
  void DrawFreshValues();
  std::string NextNumber(const std::string& name, const std::string& old) const;
  void Remember();
  Tree Headers(const Context& context);
  std::optional<std::string> StoredContent() const;
  std::string WithTimesMoved(std::string_view text, std::string_view name) const;
  std::string Format(const Tree& body) const;
  Tree Enveloped(const Tree& node, const Tree& core, const Context& context);
  Tree Borrowed(const Tree& core, const Context& context);

  // In merge.cc.
  Context ContextOf(const Record& old) const;
  Tree Make(const Tree& node, std::string_view name, Context context);
  std::optional<Tree> Taken(const Tree& node, const Context& context) const;
  static const Tree* SentWhole(const Tree& node, const Context& context);
  std::optional<Tree> NextVersion(const Tree& node, std::string_view name,
                                  const Context& context) const;
  Tree MakeArray(const Tree& node, std::string_view name, const Context& context);
  Tree MakeObject(const Tree& node, const Context& context);
  std::optional<std::string_view> OwnKey(const Context& context, const std::string& name,
                                         const Tree& value) const;
  std::string RenamedKey(const std::string& key, const Context& context) const;
  void AddNewMembers(const Tree& node, const Context& context, Tree& made) const;
  Tree MakeScalar(const Tree& node, std::string_view name, const Context& context);

  // In lists.cc.
  Tree OtherItems(const Tree& node, std::string_view name, bool is_collection,
                  std::vector<const Record*>& shown);
  std::optional<Tree> MakeList(const Tree& node, std::string_view name);
  std::vector<const Record*> Members(const Listing* listing, bool is_collection,
                                     const std::vector<const Record*>& shown);
  Tree MakeItem(const Record& record, const Tree& list, std::string_view name,
                const Listing* listing);
  Tree MakeOther(const Tree& item, std::string_view name, const Record* now);
  const Tree* SentList(std::string_view name) const;
  std::optional<Tree> ListOfSent(const Tree& node, std::string_view name, const Listing* listing);
  void AddStock(Tree& items) const;
  void NoteMemberCount();
  void Recount(Tree& node, std::string_view name) const;
  std::string Repaged(std::string link) const;

  const Customs& customs_;
  const Example& example_;
  const Situation& old_;
  const Situation& live_;
  const World& world_;
  Memory& memory_;
  Closeness closeness_;
  int depth_ = 0;                 // Of lists within the items of lists.
  const Record* made_ = nullptr;  // By the example.
  Tree old_fields_;               // The query and the body together.
  Tree live_fields_;
  Renaming renaming_;
  std::vector<std::pair<std::size_t, std::size_t>> counts_;  // That have changed, from and to.
  std::optional<bool> has_more_;
  std::size_t page_end_ = 0;  // How many records the page and those before it have.
  std::vector<std::pair<std::string_view, std::string_view>>
      numbers_;  // The keys of the new record.
};

}  // namespace tracelore::state::examples
