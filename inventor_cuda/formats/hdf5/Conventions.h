#pragma once

#include <string>
#include <vector>

#include "inventor_cuda/formats/hdf5/Requests.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

/// What the attributes of netCDF's CF conventions, of HDF5's dimension scales and of Fiji say of a data set.
namespace inventor_cuda::hdf5 {

struct Dimension {
  std::string name;
  DataSet scale;  ///< It has no shape if the dimension has no coordinates.
};

StoredType storedTypeOf(const DataSet& set);

/// The dimensions are in the file's order, and so the axes in the reverse of theirs.
std::vector<StoredAxis> axesFor(const DataSet& set, const std::vector<Dimension>& dimensions, int components);

/// Sets the matrix and the world. `read` gives the quantities of a scale.
void locate(StoredArray& stored, const DataSet& set, const std::vector<Dimension>& dimensions,
            const std::function<HostArray(const DataSet& scale)>& read, FileFacts& facts);

/// Applies the scale and the offset, and turns what is missing or not valid into NaN.
Source quantitiesOf(Source stored, const DataSet& set);

}  // namespace inventor_cuda::hdf5
