#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace mallownet {

/// Dense and row-major; starts as zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), cells_(rows * columns) {}

  int rows() const { return static_cast<int>(rows_); }
  int columns() const { return static_cast<int>(columns_); }
  std::span<double> operator[](std::size_t row) { return cells().subspan(row * columns_, columns_); }
  std::span<const double> operator[](std::size_t row) const {
    return cells().subspan(row * columns_, columns_);
  }
  std::span<double> cells() { return cells_; }
  std::span<const double> cells() const { return cells_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> cells_;
};

}  // namespace mallownet
