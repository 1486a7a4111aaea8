#include "virtualize/state/store/scene.h"

#include "virtualize/state/store/store.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kMaxJoins = 4;

}  // namespace

bool Variable::starts_at_zero() const {
  const std::string& name = field->text;
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return section == Section::kOwn && role->text != "request" && role->text != "out" &&
         role->text != "each" &&
         std::ranges::any_of(
             std::array{"count.", "sum.", "made.", "changes.", "times.", "total.", "reads"},
             starts);
}

const Record* Scene::Find(Value role) const {
  const auto found = std::ranges::find(roles_, role, &Role::name);
  return found == roles_.end() ? nullptr : found->record;
}

std::vector<const Record*> Scene::RecordsOf(const std::vector<Value>& kinds) const {
  std::vector<const Record*> records;
  if (store_ == nullptr) return records;
  for (const Value kind : kinds) {
    for (const RecordId id : store_->history().OfKind(kind)) {
      const Record* record =
          focus_ != nullptr && focus_->id == id ? focus_ : store_->history().At(id, moment_);
      if (record == nullptr) break;
      records.push_back(record);
    }
  }
  if (kinds.size() > 1) std::ranges::sort(records, {}, &Record::id);
  return records;
}

void Scene::Cast(Value role, const Record* record) {
  const auto found = std::ranges::find(roles_, role, &Role::name);
  if (found != roles_.end()) roles_.erase(found);
  if (record != nullptr) roles_.push_back({role, record});
}

void Scene::Cast(Value role, Facts facts) {
  auto record = std::make_shared<Record>();
  record->Put(Section::kOwn, std::move(facts));
  Cast(role, record.get());
  owned_.push_back(std::move(record));
}

void Scene::Focus(Pool& pool, const Record* record) {
  const auto is_join = [](const Role& role) { return role.name->text.starts_with("it/"); };
  roles_.erase(std::remove_if(roles_.begin(), roles_.end(), is_join), roles_.end());
  Cast(pool.String("it"), record);
  focus_ = record;
  const std::size_t before = roles_.size();
  for (auto link = record->links.rbegin();
       link != record->links.rend() && roles_.size() < before + kMaxJoins; ++link) {
    const Value role = pool.String("it/" + link->name->text);
    if (Find(role) == nullptr) Cast(role, store_->history().At(link->target, moment_));
  }
}

Scene Scene::Inside(Pool& pool, const Record* record) const {
  Scene inner = *this;
  inner.Cast(pool.String("outer"), Find(pool.String("it")));
  inner.Cast(pool.String("was"), nullptr);
  inner.Focus(pool, record);
  return inner;
}

Scene Scene::Viewing(Pool& pool, const Record* record) const {
  Scene inner = *this;
  if (record != focus_) inner.Cast(pool.String("was"), nullptr);
  inner.Focus(pool, record);
  return inner;
}

Scene Scene::AtElement(Pool& pool, Value element, std::size_t index) const {
  Scene inner = *this;
  if (store_ == nullptr) return inner;
  Facts facts = ByShortName(pool, element);
  for (const auto& [name, value] : facts) {
    if (const Record* named = store_->Referent(name, value, moment_)) {
      inner.Cast(pool.String("each/" + Referent(name->text)), named);
    }
  }
  if (!element->is_container())
    inner.Cast(pool.String("each/record"), store_->Identify(pool, element, "", *this).record);
  facts.Set(pool.String("self"), element);
  facts.SetIfNew(pool.String("index"), pool.Number(static_cast<double>(index)));
  inner.Cast(pool.String("each"), std::move(facts));
  return inner;
}

}  // namespace tracelore::state
