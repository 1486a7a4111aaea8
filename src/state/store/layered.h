#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <utility>
#include <vector>

// Containers whose copies share all that they held at Freeze(), and copy a part when it is edited.
// So a session costs nothing for the records that were there before it.
namespace tracelore::state {

template <typename Item>
class LayeredVector {
 public:
  std::size_t size() const { return frozen_size_ + added_.size(); }
  const Item& operator[](std::size_t index) const {
    if (index >= frozen_size_) return added_[index - frozen_size_];
    const auto edited = edited_.empty() ? edited_.end() : edited_.find(index);
    return edited != edited_.end() ? edited->second : (*frozen_)[index];
  }

  Item& Edit(std::size_t index) {
    if (index >= frozen_size_) return added_[index - frozen_size_];
    return edited_.try_emplace(index, (*frozen_)[index]).first->second;
  }
  Item& Add(Item item) { return added_.emplace_back(std::move(item)); }

  // Only once.
  void Freeze() {
    frozen_size_ = added_.size();
    frozen_ = std::make_shared<const std::vector<Item>>(std::exchange(added_, {}));
  }

 private:
  std::shared_ptr<const std::vector<Item>> frozen_;
  std::size_t frozen_size_ = 0;
  absl::node_hash_map<std::size_t, Item> edited_;
  std::vector<Item> added_;
};

template <typename Key, typename Item>
class LayeredMap {
 public:
  // An empty one if there is none.
  const Item& operator[](const Key& key) const {
    static const Item none{};
    if (const auto own = own_.find(key); own != own_.end()) return own->second;
    if (!frozen_) return none;
    const auto frozen = frozen_->find(key);
    return frozen != frozen_->end() ? frozen->second : none;
  }

  Item& Edit(const Key& key) {
    const auto [own, is_new] = own_.try_emplace(key);
    if (is_new && frozen_ && frozen_->contains(key)) own->second = frozen_->at(key);
    return own->second;
  }

  // Only once.
  void Freeze() {
    if (!own_.empty()) frozen_ = std::make_shared<const Map>(std::exchange(own_, {}));
  }

 private:
  using Map = absl::flat_hash_map<Key, Item>;

  std::shared_ptr<const Map> frozen_;
  Map own_;
};

}  // namespace tracelore::state
