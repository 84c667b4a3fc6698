"""OME-TIFF files that name other files, or themselves by another name."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

PAGES = np.arange(4 * 6 * 8, dtype="u1").reshape(4, 6, 8)


def write(path, contents, **options):
    xml = f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{contents}</OME>'
    tifffile.imwrite(path, PAGES, photometric="minisblack", description=xml, metadata=None, **options)
    return path


def image(name, file, first=0):
    return f"""<Image Name="{name}"><Pixels DimensionOrder="XYZCT" SizeC="1" SizeZ="1" SizeT="2">
        <TiffData IFD="{first}" PlaneCount="2"><UUID FileName="{file}">urn:uuid:0</UUID></TiffData></Pixels></Image>"""


def test_a_renamed_file_keeps_its_axes(ivcuda, tmp_path):
    path = write(tmp_path / "new.tif", image("a", "old.tif") + image("b", "old.tif", 2))
    assert_array_equal(ivcuda.read(path, array="b", frame=1), PAGES[3])


def test_a_file_for_each_position_gives_its_own(ivcuda, tmp_path):
    path = write(tmp_path / "b.tif", image("a", "a.tif") + image("b", "b.tif"))
    assert_array_equal(ivcuda.read(path, frame=1), PAGES[1])
    assert 'this is "b" of its images' in ivcuda.messages
    assert 'is in the file "a.tif"' in ivcuda.refusal(path, array="a")


@pytest.mark.parametrize("contents", ['<BinaryOnly MetadataFile="a.ome"/>', image("a", "a.tif") + image("b", "b.tif")])
def test_pages_that_nothing_places_get_a_notice(ivcuda, tmp_path, contents):
    assert_array_equal(ivcuda.read(write(tmp_path / "c.tif", contents)), PAGES)
    assert "read as slices" in ivcuda.messages


def test_a_resolution_of_zero_is_none(ivcuda, tmp_path):
    facts = ivcuda.info(write(tmp_path / "a.tif", "", resolution=((0, 1000), (0, 1000)), resolutionunit="centimeter"))
    assert (facts["axisUnits"], facts["matrix"][0][0]) == (["", "", ""], 1)
