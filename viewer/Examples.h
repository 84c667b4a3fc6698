#pragma once

#include <filesystem>
#include <string>

/// The scenes that are installed with the program.
namespace viewer {

std::filesystem::path examplesFolder();

/// Turns example:NAME into a path, and returns other names unchanged. Throws a Failure if there is no such example.
std::string resolveExample(const std::string& name);

/// To standard output.
void listExamples();

}  // namespace viewer
