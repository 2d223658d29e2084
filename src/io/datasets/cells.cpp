#include "io/datasets/cells.hpp"

#include "io/problems/evidence.hpp"
#include "support/text.hpp"

namespace mallownet {

void Cells::add(std::string_view cell) {
  cell = trimmed(cell);
  for (std::size_t i = 0; i < cell.size(); ++i)
    if (!is_control(cell[i]))
      text_.push_back(cell[i]);
    else if (i > 0 && !is_control(cell[i - 1]))
      text_.push_back(' ');
  require_mention_count(static_cast<double>(bounds_.size()), source_);
  bounds_.push_back(static_cast<unsigned>(text_.size()));
}

void Cells::end_record(int line, bool has_quotes) {
  if (bounds_[closed_] == text_.size()) return bounds_.resize(closed_ + 1);
  Record& record = records_.emplace_back();
  record.line = line;
  record.has_quotes = has_quotes;
  record.size_ = static_cast<int>(bounds_.size() - 1 - closed_);
  closed_ = bounds_.size() - 1;
}

void Cells::finish() {
  const unsigned* bounds = bounds_.data();
  for (Record& record : records_) {
    record.text_ = text_.data();
    record.bounds_ = bounds;
    bounds += record.size_;
  }
}

}  // namespace mallownet
