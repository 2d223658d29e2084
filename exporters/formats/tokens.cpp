#include "exporters/formats/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <istream>
#include <utility>

#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr int end_of_file = std::char_traits<char>::eof();

bool is_mark(int c) {
  return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}' || c == ';' || c == '|' ||
         c == '=';
}
bool separates(int c) { return c == ',' || is_blank(static_cast<char>(c)); }

}  // namespace

// If one starts with `first`, which is taken already.
bool Tokens::skip_comment(int first) {
  if (comments_ == Comments::percent ? first == '%' : first == '/' && in_.sgetc() == '/') {
    for (int c = first; c != '\n' && c != '\r' && c != end_of_file;) c = get();
    return true;
  }
  if (comments_ == Comments::percent || first != '/' || in_.sgetc() != '*') return false;
  get();
  for (int before = 0, c = get(); before != '*' || c != '/'; before = std::exchange(c, get()))
    if (c == end_of_file) fail("a comment is never closed");
  return true;
}

void Tokens::advance() {
  constexpr std::size_t longest_token = 1 << 20;
  const auto keep = [&](int c) {
    text_ += static_cast<char>(c);
    if (text_.size() > longest_token) fail("a word is too long for this format");
  };
  text_.clear();
  int c = get();
  while (c != end_of_file && (separates(c) || skip_comment(c))) c = get();
  kind_ = c == end_of_file ? Kind::end : c == '"' ? Kind::string : is_mark(c) ? Kind::mark : Kind::word;
  if (kind_ == Kind::end) return;
  token_line_ = line_;
  if (kind_ == Kind::string) {
    for (c = get(); c != '"'; c = get()) {
      if (c == '\\' && in_.sgetc() == '"') c = get();
      if (c == end_of_file) fail("a quote is never closed");
      keep(c);
    }
    return;
  }
  keep(c);
  while (kind_ == Kind::word && (c = in_.sgetc()) != end_of_file && !separates(c) && !is_mark(c) &&
         c != '"' && !skip_comment(get()))
    keep(c);
}

void Tokens::fail_expecting(std::string_view what) const {
  fail(at_end() ? fmt::format("the file ends where {} should be", what)
                : fmt::format("expected {}, but found {}", what, excerpt(text_)));
}

void Tokens::expect(std::string_view token) {
  if (!take(token)) fail_expecting(excerpt(token));
}

std::string Tokens::rest_of_statement() {
  constexpr std::size_t longest_kept = 1 << 20;
  std::string text;
  for (; !at_end() && !is(";"); advance())
    if (text.size() < longest_kept) text.append(text.empty() ? "" : " ") += text_;
  expect(";");
  return text;
}

void Tokens::read_entries(TableReader& table) {
  for (; !is(";"); advance()) {
    if (kind_ != Kind::word && !is("(") && !is(")")) fail_expecting("a number or \";\"");
    if (kind_ == Kind::word) table.read(text_, SIZE_MAX);
    if (const std::string fault = table.take_fault(); !fault.empty()) fail(fault);
  }
  advance();
}

void require_bare_names(const Network& network, std::string_view format) {
  const auto require = [&](const std::string& name) {
    const auto is_plain = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_'); };
    if (name.empty() || !std::ranges::all_of(name, is_plain))
      throw InputError(fmt::format("{} cannot hold the name {}", format, excerpt(name)));
  };
  for (const Variable& variable : network.variables) {
    require(variable.name);
    std::ranges::for_each(variable.states, require);
  }
}

std::string plain_description(std::string_view meaning) {
  std::string text(meaning);
  for (char& c : text)
    if (is_control(c) || std::string_view("\"\\%/*(){}[];|=").find(c) != std::string_view::npos) c = '_';
  return text;
}

}  // namespace mallownet
