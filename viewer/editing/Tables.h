#pragma once

#include <inventor_cuda/SoCudaRuler.h>

#include <memory>

#include "editing/SceneIndex.h"

/// Measurements as plain numbers. These functions evaluate nodes, and return null if that fails.
namespace viewer {

/// Null for an array that is no table.
std::shared_ptr<const Table> tableOf(SoCudaNode& array);

/// The values along the ruler, one sample apart, after the columns distance, x, y and z.
std::shared_ptr<const Table> profileAlong(const SoCudaRuler& ruler);

/// In the format of the name's extension. Throws a ReportedFailure.
void saveTable(const Table& table, const std::vector<std::size_t>& rows, const std::string& filename);

}  // namespace viewer
