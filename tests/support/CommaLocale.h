#pragma once

#include <cstdlib>
#include <locale>
#include <string>

#include "tests/support/Process.h"

namespace test {

/// Makes a decimal comma the process's while it lives. The locale is compiled here, since few machines have de_DE.
class CommaLocale {
 public:
  CommaLocale() {
    const std::string characters = "<code_set_name> ASCII\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n";
    const std::string numbers =
        "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n";
    Process({"localedef", "-c", "-f", folder_.write("map", characters), "-i", folder_.write("source", numbers),
             folder_ / "comma"})
        .wait();
    setenv("LOCPATH", folder_.path().c_str(), 1);
    std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
  }
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }

 private:
  TempFolder folder_;
};

}  // namespace test
