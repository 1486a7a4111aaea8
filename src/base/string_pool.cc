#include "base/string_pool.h"

#include <algorithm>
#include <utility>

#include "base/text_hash.h"

namespace tracelore {
namespace {

std::uint32_t HashOf(std::string_view text) { return static_cast<std::uint32_t>(HashOfText(text)); }

}  // namespace

StringPool::StringPool(const StringPool& other)
    : blocks_(other.blocks_), slots_(other.slots_), size_(other.size_) {
  if (!blocks_.empty()) blocks_.back().reserve(kBlock);
}

StringPool& StringPool::operator=(StringPool&& other) noexcept {
  blocks_ = std::exchange(other.blocks_, {});
  slots_ = std::exchange(other.slots_, {});
  size_ = std::exchange(other.size_, 0);
  return *this;
}

std::size_t StringPool::Place(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
    const Slot& slot = slots_[place];
    if (slot.id_plus_one == 0 || (slot.hash == hash && (*this)[slot.id_plus_one - 1] == text))
      return place;
  }
}

void StringPool::Grow() {
  const std::size_t size = std::max<std::size_t>(16, 2 * slots_.size());
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
    if (slot.id_plus_one == 0) continue;
    std::size_t place = slot.hash & (size - 1);
    while (slots_[place].id_plus_one != 0) place = (place + 1) & (size - 1);
    slots_[place] = slot;
  }
}

std::uint32_t StringPool::Add(std::string_view text) { return Add(text, HashOf(text)); }

std::vector<std::uint32_t> StringPool::AddAll(const StringPool& other, std::uint32_t first) {
  constexpr std::uint32_t kLookAhead = 8;
  std::vector<std::uint32_t> hashes(other.size() + 1 + kLookAhead);
  for (const Slot& slot : other.slots_) hashes[slot.id_plus_one] = slot.hash;
  std::vector<std::uint32_t> ids(other.size() - first);
  for (std::uint32_t id = first; id < other.size(); ++id) {
    ids[id - first] = Add(other[id], hashes[id + 1]);
    __builtin_prefetch(&slots_[hashes[id + 1 + kLookAhead] & (slots_.size() - 1)]);
  }
  return ids;
}

std::uint32_t StringPool::Add(std::string_view text, std::uint32_t hash) {
  if (2 * std::size_t{size_} >= slots_.size()) Grow();
  Slot& slot = slots_[Place(text, hash)];
  if (slot.id_plus_one == 0) {
    if (size_ % kBlock == 0) blocks_.emplace_back().reserve(kBlock);
    blocks_.back().emplace_back(text);
    slot = {hash, ++size_};
  }
  return slot.id_plus_one - 1;
}

void StringPool::Expect(std::string_view text) const {
  __builtin_prefetch(&slots_[HashOf(text) & (slots_.size() - 1)]);
}

void StringPool::FindAll(std::span<const std::string_view> texts,
                         std::span<std::uint32_t> found) const {
  if (slots_.empty()) return void(std::ranges::fill(found, 0));
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    found[i] = HashOf(texts[i]);
    __builtin_prefetch(&slots_[found[i] & mask]);
  }
  for (const std::uint32_t hash : found) {
    std::size_t place = hash & mask;
    while (slots_[place].id_plus_one != 0 && slots_[place].hash != hash) place = (place + 1) & mask;
    if (slots_[place].id_plus_one != 0) __builtin_prefetch(&(*this)[slots_[place].id_plus_one - 1]);
  }
  for (std::size_t i = 0; i < texts.size(); ++i)
    found[i] = slots_[Place(texts[i], found[i])].id_plus_one;
}

std::optional<std::uint32_t> StringPool::Find(std::string_view text) const {
  if (slots_.empty()) return std::nullopt;
  const Slot& slot = slots_[Place(text, HashOf(text))];
  return slot.id_plus_one == 0 ? std::nullopt : std::optional(slot.id_plus_one - 1);
}

}  // namespace tracelore
