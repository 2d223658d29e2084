#pragma once

#include <cassert>
#include <memory>
#include <utility>
#include <vector>

#include "mallownet/resources.hpp"

namespace mallownet {

/// A first-in, first-out queue for each item, in chunks from one pool.
///
/// Picking an item keeps ideals in their order. So the k-th ideal to which it can be added leads to the k-th
/// from which it can be removed, and a queue joins the two with no index or hash table.
template <class S>
class EdgeQueues {
 public:
  EdgeQueues(int items, const Budget& budget) : budget_(budget), ends_(items) {
    for (Ends& ends : ends_) {
      ends.head = ends.tail = take();
      ends.read = ends.write = ends.head->values;
    }
  }

  void push(int bit, S value) {
    Ends& ends = ends_[bit];
    *ends.write++ = value;
    if (ends.write != std::end(ends.tail->values)) [[likely]]
      return;
    ends.tail = ends.tail->next = take();
    ends.write = ends.tail->values;
  }

  S pop(int bit) {
    Ends& ends = ends_[bit];
    assert(ends.read != ends.write);
    const S value = *ends.read++;
    if (ends.read != std::end(ends.head->values)) [[likely]]
      return value;
    Chunk* spent = std::exchange(ends.head, ends.head->next);
    spent->next = std::exchange(spare_, spent);
    ends.read = ends.head->values;
    return value;
  }

 private:
  struct Chunk {
    S values[255];
    Chunk* next;
  };
  struct Ends {
    S* read;
    S* write;
    Chunk* head;
    Chunk* tail;
  };

  [[gnu::noinline]] Chunk* take() {
    if (spare_) return std::exchange(spare_, spare_->next);
    budget_.require_memory(static_cast<double>(pool_.size() * sizeof(Chunk)));
    return pool_.emplace_back(std::make_unique_for_overwrite<Chunk>()).get();
  }

  const Budget& budget_;
  std::vector<Ends> ends_;
  std::vector<std::unique_ptr<Chunk>> pool_;
  Chunk* spare_ = nullptr;
};

}  // namespace mallownet
