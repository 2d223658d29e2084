#include "plan/pieces.hpp"

#include <stdexcept>

#include "ranking/groups.hpp"

namespace mallownet {
namespace {

// The children of `piece`, which keeps only the evidence that they do not take.
std::vector<Piece> split_once(Piece& piece, Nesting nesting, const std::function<void(int)>& announce) {
  const int size = piece.model.size();
  Chain grades = piece.evidence.series();
  std::vector<Group> named = grades;
  std::vector<Group> items = grades;
  if (grades.size() == 1) {
    named.clear();
    items.clear();
    for (PieceItems& child : independent_items(piece.model, piece.evidence, nesting)) {
      named.push_back(std::move(child.named));
      items.push_back(std::move(child.items));
    }
    if (items.size() == 1 && std::ssize(items[0]) == size) return {};
  }

  const std::vector<int> child_of = group_of_each(size, named);
  auto chains = chains_by_part(piece.evidence, child_of, named.size());
  auto reports = reports_by_part(piece.evidence, child_of, named.size());
  std::vector<Piece> children;
  for (std::size_t c = 0; c < items.size(); ++c) {
    if (chains[c].empty() && reports[c].empty()) continue;
    if (announce) announce(static_cast<int>(items[c].size()));
    Piece child{piece.model.restricted_to(items[c]),
                order_over(items[c], std::move(chains[c]), std::move(reports[c]))};
    for (const Item item : items[c]) child.items.push_back(piece.items[item]);
    child.in_parent = std::move(items[c]);
    children.push_back(std::move(child));
  }
  piece.evidence = PartialOrder(size, {grades}, reports_across(piece.evidence, child_of));
  piece.grades = std::move(grades);
  return children;
}

Piece first_piece(const Model& model, const PartialOrder& evidence, Settled settled) {
  Piece piece{model.with_names(ItemNames(model.size())), evidence, {}, all_items(model.size())};
  if (evidence.reports().empty()) return piece;
  if (model.noise() == 0) {
    piece.evidence = evidence.made_certain();
    return piece;
  }
  if (settled == Settled::kept) return piece;
  piece.evidence = PartialOrder(model.size(), evidence.chains(), net_reports(evidence));
  piece.settled.all = count_of(evidence.reports());
  piece.settled.wrong = (piece.settled.all - count_of(piece.evidence.reports())) / 2;
  return piece;
}

}  // namespace

std::vector<Piece> split_into_pieces(const Model& model, const PartialOrder& evidence, Nesting nesting,
                                     const std::function<void(int)>& announce, Settled settled) {
  if (model.size() != evidence.size())
    throw std::invalid_argument("model and evidence differ in their items");
  if (model.is_mixture()) throw std::invalid_argument("a mixture splits one cluster at a time");
  std::vector<Piece> pieces;
  std::vector<Piece> waiting;  // Depth first, so that a piece is in order before those nested in it.
  waiting.push_back(first_piece(model, evidence, settled));
  while (!waiting.empty()) {
    pieces.push_back(std::move(waiting.back()));
    waiting.pop_back();
    std::vector<Piece> children = split_once(pieces.back(), nesting, announce);
    if (Piece& piece = pieces.back();
        settled == Settled::counted && !piece.needs_sweep() && !piece.evidence.reports().empty()) {
      const int size = piece.model.size();
      pieces.front().settled.wrong +=
          counts_under(piece.evidence.reports(), group_of_each(size, piece.grades)).wrong;
      piece.evidence = PartialOrder(size, {piece.grades});
    }
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      child->parent = static_cast<int>(pieces.size()) - 1;
      waiting.push_back(std::move(*child));
    }
  }
  return pieces;
}

}  // namespace mallownet
