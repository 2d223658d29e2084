// Both directions keep their own stack or none, so a tree may be as deep as it has leaves.
#include "mallownet/problem_keys.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "io/scanner.hpp"
#include "mallownet/names.hpp"
#include "mallownet/problem_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::string_view label_ends = "(),:;[]\r\n";

class TreeParser {
 public:
  TreeParser(const Passage& passage, Thetas thetas) : scanner_(passage), thetas_(thetas) {}

  Model parse() {
    do {
      open_nodes();
      read_leaf();
      close_nodes();
    } while (start_right_child());
    scanner_.take(';');
    skip_blanks_and_comments();
    if (!scanner_.at_end())
      scanner_.fail("text after the end of the tree; put the whole tree in parentheses");
    return Model::tree(std::move(nodes_)).with_names({std::move(names_), scanner_.place(0)});
  }

 private:
  struct OpenNode {
    std::size_t position;
    Item first;
    int index = Model::leaf;  // Known once its comma is read.
  };

  void skip_blanks_and_comments() {
    for (scanner_.skip(" \t\r\n"); scanner_.take('['); scanner_.skip(" \t\r\n")) {
      const std::size_t start = scanner_.position() - 1;
      scanner_.bare_word("]");
      if (!scanner_.take(']')) scanner_.fail("this [ is never closed", start);
    }
  }

  void open_nodes() {
    for (skip_blanks_and_comments(); scanner_.take('('); skip_blanks_and_comments()) {
      open_.push_back({scanner_.position() - 1, int_size(names_)});
      require_item_count((nodes_.size() + open_.size()) / 2.0, "tree");
    }
  }

  void read_leaf() {
    const std::size_t start = scanner_.position();
    if (names_.emplace_back(scanner_.name(label_ends)).empty()) scanner_.fail("expected an item", start);
    end_label();
  }

  void end_label() {
    skip_blanks_and_comments();
    if (thetas_ == Thetas::optional && scanner_.take(':')) {
      const std::size_t start = scanner_.position();
      if (!to_number(scanner_.bare_word(label_ends)))
        scanner_.fail("expected a branch length; quote a name that has a colon", start);
      skip_blanks_and_comments();
    }
    if (scanner_.peek() == ':')
      scanner_.fail(
          "a branch length has no meaning here; write theta as in (a,b)0.5, and quote a name that has a "
          "colon");
  }

  void close_nodes() {
    for (; !open_.empty() && scanner_.take(')'); open_.pop_back()) {
      const OpenNode& node = open_.back();
      if (node.index == Model::leaf)
        scanner_.fail("the tree is not binary: this node has one child; remove its parentheses",
                      node.position);
      nodes_[node.index] = {node.first, int_size(names_) - 1, read_theta()};
    }
  }

  double read_theta() {
    const std::size_t start = scanner_.position() - 1;
    skip_blanks_and_comments();
    const std::string label = scanner_.name(label_ends);
    end_label();
    const auto theta = to_number(label);
    if (thetas_ == Thetas::optional && !(theta > 0 && theta <= max_theta)) return 0;
    if (!theta) scanner_.fail("expected this node's theta, as in (a,b)0.5", start);
    if (*theta < 0)
      scanner_.fail(fmt::format("theta is negative; swap the node's two children and write {}", -*theta),
                    start);
    if (*theta > max_theta) scanner_.fail(fmt::format("theta can be at most {}", max_theta), start);
    return *theta + 0.0;  // -0 + 0 is 0.
  }

  bool start_right_child() {
    if (open_.empty()) return false;
    OpenNode& node = open_.back();
    if (scanner_.at_end() || scanner_.peek() == ';') scanner_.fail("this ( is never closed", node.position);
    if (!scanner_.take(',')) scanner_.fail("expected a comma or ); quote a name that has brackets");
    if (node.index != Model::leaf)
      scanner_.fail(
          "the tree is not binary: this node has more than two children; nest them, as in ((a,b)0.5,c)0.5",
          node.position);
    node.index = int_size(nodes_);
    nodes_.emplace_back();
    return true;
  }

  Scanner scanner_;
  Thetas thetas_;
  std::vector<std::string> names_;
  std::vector<Model::Node> nodes_;
  std::vector<OpenNode> open_;
};

// Other Newick readers turn a bare underscore into a space, so that is quoted too.
std::string leaf_label(const std::string& name) {
  if (name.find_first_of("(),:;[]'\" _") == std::string::npos) return name;
  return '\'' + boost::replace_all_copy(name, "'", "''") + '\'';
}

}  // namespace

Model parse_tree(const Passage& newick, Thetas thetas) { return TreeParser(newick, thetas).parse(); }

std::string format_tree(const Model& model) {
  const std::vector<std::string> names = model.names().all();
  std::vector<std::size_t> opening(names.size());
  std::vector<std::string> closing(names.size());
  for (const int k : model.bottom_up()) {
    const Model::Node& node = model.node(k);
    ++opening[node.first];
    closing[node.last] += fmt::format("){}", node.theta);
  }
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i)
    text.append(i > 0, ',').append(opening[i], '(').append(leaf_label(names[i])).append(closing[i]);
  return text += ';';
}

}  // namespace mallownet
