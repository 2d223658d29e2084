#include "mallownet/output_files.hpp"

#include "fixtures/test_folder.hpp"
#include "io/refusal.hpp"
#include "support/input_file.hpp"

namespace mallownet::testing {
namespace {

namespace fs = std::filesystem;
using Files = std::set<std::string>;

TEST_CASE("files appear only at the commit") {
  const TestFolder folder;
  folder.write("old", "before");
  OutputFiles files;
  files.create_folder(folder.path() / "a/b");
  CHECK(files.write(folder.path() / "old", "after") == 5);
  files.write(folder.path() / "a/b/new", "text");
  CHECK(folder.read("old") == "before");
  files.commit();
  CHECK(folder.files() == Files{"a", "a/b", "a/b/new", "old"});
  CHECK(folder.read("old") == "after");
}

TEST_CASE("a failure leaves the folder as it was") {
  const TestFolder folder;
  folder.write("old", "before");
  const auto fail_late = [&] {
    OutputFiles files;
    files.create_folder(folder.path() / "a/b");
    files.write(folder.path() / "old", "after");
    files.write(folder.path() / "a/b/new", [](std::ostream&) { throw LimitError("too large"); });
    files.commit();
  };
  check_refusal<LimitError>(fail_late, "too large");
  CHECK(folder.files() == Files{"old"});
  CHECK(folder.read("old") == "before");
}

TEST_CASE("an input is never replaced, under any of its names") {
  const TestFolder folder;
  const fs::path input = folder.write("input", "precious");
  fs::create_symlink(input, folder.path() / "soft");
  fs::create_hard_link(input, folder.path() / "hard");
  for (const auto* name : {"input", "./input", "soft", "hard"})
    check_refusal([&] { OutputFiles({input}).write(folder.path() / name, ""); }, "it is an input");
}

TEST_CASE("a replaced file keeps its links and permissions") {
  const TestFolder folder;
  const auto only_owner = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("private", "before"), only_owner);
  fs::create_symlink("private", folder.path() / "link");
  OutputFiles files;
  files.write(folder.path() / "link", "after");
  files.commit();
  CHECK(folder.read("private") == "after");
  CHECK(fs::status(folder.path() / "private").permissions() == only_owner);
}

TEST_CASE("a dangling link is followed, and a loop of links is refused") {
  const TestFolder folder;
  fs::create_symlink("new", folder.path() / "link");
  fs::create_symlink("loop", folder.path() / "loop");
  OutputFiles files;
  files.write(folder.path() / "link", "text");
  files.commit();
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(folder.read("new") == "text");
  check_refusal([&] { files.write(folder.path() / "loop", ""); }, "symbolic links");
}

TEST_CASE("reading stops at the size limit") {
  const TestFolder folder;
  CHECK(read_file(folder.write("five", "12345"), 5) == "12345");
  check_refusal<LimitError>([&] { read_file(folder.path() / "five", 4); }, "past the limit of 4 bytes");
  check_refusal([&] { read_file(folder.path()); }, "Is a directory");
}

}  // namespace
}  // namespace mallownet::testing
