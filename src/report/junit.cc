#include "report/junit.h"

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "base/text.h"

namespace tracelore {
namespace {

// XML has no way to write these two characters, nor most controls.
std::string ForXml(std::string_view text) {
  return ReplaceAll(ReplaceAll(Printable(text), "\uFFFE", "\\ufffe"), "\uFFFF", "\\uffff");
}

}  // namespace

std::string JunitXml(const std::string& command, const std::vector<JunitCase>& cases) {
  using enum JunitCase::Result;
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuite");
  suite.append_attribute("name") = ("tracelore " + command).c_str();
  suite.append_attribute("tests") = cases.size();
  suite.append_attribute("failures") = std::ranges::count(cases, kFailed, &JunitCase::result);
  suite.append_attribute("errors") = std::ranges::count(cases, kError, &JunitCase::result);
  for (const JunitCase& one : cases) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = command.c_str();
    test.append_attribute("name") = ForXml(one.name).c_str();
    if (one.result == kPassed) continue;
    pugi::xml_node flaw = test.append_child(one.result == kFailed ? "failure" : "error");
    flaw.append_attribute("message") = ForXml(one.message).c_str();
    std::string text;
    for (const std::string& line : one.details) text += ForXml(line) + "\n";
    flaw.text() = text.c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace tracelore
