#pragma once

#include <string>
#include <vector>

#include "inventor_cuda/formats/hdf5/Requests.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

/// What the attributes of netCDF's CF conventions, of HDF5's dimension scales and of Fiji say of a data set.
namespace inventor_cuda::hdf5 {

struct Dimension {
  std::string name;
  DataSet scale;  ///< The coordinates. Their shape is empty if the dimension has none.
};

StoredType storedTypeOf(const DataSet& set);

/// The dimensions are in the file's order, slowest first. The axes are in the reverse order.
std::vector<StoredAxis> axesFor(const DataSet& set, const std::vector<Dimension>& dimensions, int components);

/// Sets the matrix and the world. `read` returns the values of a dimension scale.
void locate(StoredArray& stored, const DataSet& set, const std::vector<Dimension>& dimensions,
            const std::function<HostArray(const DataSet& scale)>& read, FileFacts& facts);

/// Applies the scale and the offset, and turns what is missing or not valid into NaN.
Source quantitiesOf(Source stored, const DataSet& set);

}  // namespace inventor_cuda::hdf5
