#!/usr/bin/env python3
"""Writes seeds for the fuzz programs, in a folder for each format, and a dictionary for each program."""

import argparse
import bz2
import gzip
import io
import json
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = bytes(range(192))
LARGEST_SEED = 1 << 16

Seeds = Iterator[bytes]
# The struct code and the values at each offset.
Fields = dict[int, tuple[str, Sequence[object]]]


def case(files: dict[str, bytes], options: str = "") -> bytes:
    """As FileFuzzer.cpp takes them."""
    return options.encode() + b"".join(f"\n--- {name}\n".encode() + data for name, data in files.items())


def header(size: int, order: str, fields: Fields) -> bytes:
    data = bytearray(size)
    for offset, (code, values) in fields.items():
        struct.pack_into(order + code * len(values), data, offset, *values)
    return bytes(data)


def npy_of(code: str, shape: str, fortran: bool = False) -> bytes:
    text = f"{{'descr': '{code}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text + SAMPLES


def arrays() -> Seeds:
    for code in ("|b1", "<f2", ">i8", ">c8"):
        yield case({"a.npy": npy_of(code, "2, 3, 4")})
        yield case({"a.npy": npy_of(code, "2, 2, 1, 2, 3", fortran=True)}, "frame=1 components=3 gzip=1")
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", method) as archive:
            archive.writestr("a.npy", npy_of("<f4", "6, 8"))
            archive.writestr("b.npy", npy_of("<U4", "12,"))
        yield case({"a.npz": stream.getvalue()}, "array=a" if method else "")
    yield case({"a_2x3x4_uint16_be.raw": SAMPLES}, "frame=1")
    yield case({"a.bin": SAMPLES}, "type=6 width=2 height=3 offset=4 bigEndian=1 components=2")


def series() -> Seeds:
    image = npy_of("<f8", "4, 6")
    for pattern in ("", "s*.npy", "s%02d.npy"):
        yield case({"s01.npy": image, "s02.npy": image, "s04.npy": image}, f"open={pattern}")
    yield case({"z-1.5.npy": image, "z0.npy": image, "z1.5.npy": image, "notes": b"a"}, "open=")


def zarr() -> Seeds:
    def text(**members: object) -> bytes:
        return json.dumps(members, separators=(",", ":")).encode()

    def choice(name: str, **configuration: object) -> dict[str, object]:
        return {"name": name, "configuration": configuration}

    def array(kind: str, fill: object, *codecs: object) -> bytes:
        grid = choice("regular", chunk_shape=[2, 4, 6])
        described = {"data_type": kind, "fill_value": fill, "chunk_grid": grid, "chunk_key_encoding": "default"}
        return text(zarr_format=3, node_type="array", shape=[3, 5, 7], codecs=codecs, **described)

    # Each of the first two holds its bytes as they are.
    packed = {
        "zstd": b"\x28\xb5\x2f\xfd\x20\xc0\x01\x06\x00" + SAMPLES,
        "blosc": struct.pack("<4B3I", 2, 1, 2, 4, 192, 192, 208) + SAMPLES,
        "zlib": zlib.compress(SAMPLES),
    }
    for name, chunk in packed.items():
        old = {"compressor": {"id": name}, "dtype": ">i8", "order": "F", "fill_value": 3}
        files = {".zarray": text(zarr_format=2, shape=[2, 5, 4], chunks=[2, 4, 3], **old), "0.0.0": chunk}
        yield case(files | {".zattrs": text(scale_factor=2, _FillValue=3)})
        turned = array("float32", "0x7fc00000", choice("transpose", order=[2, 0, 1]), "bytes", name)
        yield case({"zarr.json": turned, "c/0/1/0": chunk})
    for checks in ([], ["crc32c"]):
        shards = choice("sharding_indexed", chunk_shape=[2, 4, 3], codecs=["bytes"], index_codecs=["bytes", *checks])
        shard = SAMPLES + struct.pack("<4q", 0, 192, -1, -1)
        yield case({"zarr.json": array("complex64", [1, "NaN"], shards), "c/0/0/0": shard})

    steps = [{"type": "scale", "scale": [1, 2, 3]}, {"type": "translation", "translation": [0, 1, 2]}]
    image = {
        "axes": [{"name": "c", "type": "channel"}, "y", {"name": "x", "type": "space", "unit": "nanometer"}],
        "datasets": [{"path": "0", "coordinateTransformations": steps}, {"path": "1"}],
    }
    ome = {"multiscales": [image], "omero": {"channels": [{"label": "a", "color": "FF0000"}] * 3}}
    own = {"matrix": [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0], "meaning": "COLORS", "palette": ["102030"]}
    group = text(zarr_format=3, node_type="group", attributes={"ome": ome, "InventorCuda": own})
    level = array("int32", 0, choice("bytes", endian="big"))
    files = {"zarr.json": group, "0/zarr.json": level, "1/zarr.json": level, "0/c/0/0/0": SAMPLES}
    yield case(files, "level=1 channel=2")
    yield case({"zarr.json": text(zarr_format=3)} | {f"a/{name}": data for name, data in files.items()}, "array=a")


def nrrd() -> Seeds:
    start = b"NRRD0005\n# note\nkey:=value\ntype: short\nendian: big\ndimension: 4\nsizes: 2 3 4 4\n"
    places = (
        b"space: left-posterior-superior\nspace directions: none (1,0,0) (0,2,1) (0,0,3)\nspace origin: (1,2,3)\n",
        b"kinds: list domain space time\nspacings: nan 1 nan 2\naxis mins: 0 0 1 1\naxis maxs: 1 2 3 4\n"
        b"centers: cell node node cell\n",
    )
    bodies = {
        b"raw\nbyte skip: -1": SAMPLES,
        b"ascii": b"1 -2, 3\n" * 32,
        b"hex\nline skip: 1": b"\n" + SAMPLES.hex().encode(),
        b"gzip": gzip.compress(SAMPLES),
        b"bzip2": bz2.compress(SAMPLES),
    }
    for place in places:
        for encoding, body in bodies.items():
            yield case({"a.nrrd": start + place + b"encoding: " + encoding + b"\n\n" + body}, "frame=0")
    for names in (b"S1", b"s%01d 1 2 1", b"LIST\ns1\ns2\n"):
        yield case({"a.nhdr": start + b"encoding: raw\ndata file: " + names, "s1": SAMPLES, "s2": SAMPLES[:96]})
    row = b"NRRD0004\ntype: float\ndimension: 2\nsizes: 2 2\nkinds: complex domain\nspace directions: none (1,2)\n"
    yield case({"a.nrrd": row + b"encoding: text\n\n1 2 3 4e9\n"})


def nifti() -> Seeds:
    size = [5, 2, 2, 3, 2, 2, 1, 1]
    for order in "<>":
        for magic in (b"n+1", b"ni1", b""):
            form = [0.5, 0, 0, 1, 2, 3, 1, 0, 0, 4, 0, 2, 0, 5, 0, 0, 3, 6]
            fields: Fields = {0: ("i", [348]), 40: ("h", size), 70: ("h", [8, 32])}
            fields = {**fields, 76: ("f", [1] * 8 + [0, 2, 1]), 252: ("h", [1, order == "<"]), 256: ("f", form)}
            first = header(352, order, {**fields, 344: ("4s", [magic])})
            yield case({"a.nii": first + SAMPLES} if magic == b"n+1" else {"a.img": SAMPLES, "a.hdr": first})
        fields = {0: ("i", [540]), 4: ("4s", [b"n+2"]), 12: ("h", [16, 32]), 16: ("q", size)}
        second = header(544, order, {**fields, 104: ("d", [1] * 8), 344: ("i", [1, 1])})
        yield case({"a.nii.gz": second + SAMPLES}, "gzip=1 frame=1")


def mrc() -> Seeds:
    for order, mode in zip("<><><>", (0, 2, 3, 12, 16, 101)):
        start = header(
            1024,
            order,
            {
                0: ("i", [3, 4, 4, mode, 1, 2, 3, 3, 4, 2]),
                40: ("f", [3, 8, 6, 90, 80, 100]),
                64: ("i", [2, 1, 3]),
                88: ("i", [401 if mode == 2 else 1, 0]),
                196: ("f", [0, 0, mode]),
                208: ("4s", [b"MAP "]),
            },
        )
        yield case({"a.mrc": start + SAMPLES})


def segy() -> Seeds:
    for order, code, revision in ((">", 1, 0), ("<", 5, 2), (">", 7, 1), (">", 9, 2)):
        start = header(3600, order, {3216: ("h", [2000, 0, 2, 0, code]), 3500: ("b", [revision])})
        samples = SAMPLES[: 2 * {7: 3, 9: 8}.get(code, 4)]
        traces = (header(240, order, {188: ("i", [index // 2, index % 2])}) + samples for index in range(4))
        yield case({"a.sgy": start + b"".join(traces)}, "inlineByte=189")


def tiff_of(tags: dict[int, list[int]], block: bytes, text: str = "", pages: int = 1) -> bytes:
    """Every strip or tile of every page is the same block."""
    data = bytearray(b"II*\0\0\0\0\0" + block + bytes(len(block) % 2))
    count = 2 if tags.get(284) == [2] else 1
    offsets, sizes = (324, 325) if 322 in tags else (273, 279)
    tags = {256: [4], 257: [3], 258: [8], 262: [1], offsets: [8] * count, sizes: [len(block)] * count} | tags
    entries = {tag: (4, len(values), struct.pack(f"<{len(values)}I", *values)) for tag, values in tags.items()}
    entries[270] = (2, len(text) + 1, text.encode() + b"\0")
    entries[282] = (5, 1, struct.pack("<2I", 300, 7))
    if not text:
        entries[33550] = (12, 3, struct.pack("<3d", 2, 3, 0))
        entries[33922] = (12, 6, struct.pack("<6d", 0, 0, 0, 5, 6, 0))
        entries[34735] = (3, 8, struct.pack("<8H", 1, 1, 0, 1, 1025, 0, 1, 2))
        entries[34264 if count == 2 else 34265] = (12, 16, struct.pack("<16d", *[1, 0, 0, 0, 0] * 3, 1))
        entries[42113] = (2, 3, b"-9\0")
    directory = struct.pack("<H", len(entries))
    for tag, (kind, length, value) in sorted(entries.items()):
        directory += struct.pack(
            "<HHI4s", tag, kind, length, value if len(value) <= 4 else struct.pack("<I", len(data))
        )
        data += value if len(value) > 4 else b""
    struct.pack_into("<I", data, 4, len(data))
    for page in range(1, pages + 1):
        data += directory + struct.pack("<I", len(data) + len(directory) + 4 if page < pages else 0)
    return bytes(data)


def tiff() -> Seeds:
    ome = "<OME xmlns='openmicroscopy.org'><Pixels DimensionOrder='XYCZT' SizeC='2' SizeZ='2' SizeT='1' "
    for text in (
        "ImageJ=1\nimages=4\nchannels=2\nslices=2\nframes=1\nunit=um\nzunit=nm\nyunit=m\nspacing=2.5\n",
        ome + "PhysicalSizeX='1' PhysicalSizeY='2e1' PhysicalSizeZ='500' PhysicalSizeZUnit='nm'>",
        '{"shape": [2, 2, 3, 4], "axes": "TCYX", "truncated": true}',
    ):
        yield from (case({"a.tif": tiff_of({}, SAMPLES[:48], text, pages)}, "frame=0") for pages in (1, 4))
    tile = {322: [16], 323: [16]}
    for tags, block in (
        ({258: [12], 274: [6]}, SAMPLES),
        ({258: [24], 277: [2], 284: [2], 339: [2]}, SAMPLES),
        ({277: [6]}, SAMPLES),
        ({259: [32773], 278: [3]}, b"\xf5a"),
        ({258: [1], 259: [4]}, b"\xe0\0\x10\1"),
        ({256: [8], 257: [8], 259: [7]}, jpeg_of(1, 0xC0)),
        ({258: [16], 259: [8], 317: [2]} | tile, zlib.compress(bytes(512))),
        ({324: [0], 325: [0]} | tile, b""),
    ):
        yield case({"a.tif": tiff_of(tags, block, pages=2)})


def png_of(depth: int, color: int, interlace: int) -> bytes:
    chunks = (
        b"IHDR" + struct.pack(">2I5B", 3, 2, depth, color, 0, 0, interlace),
        b"PLTE" + SAMPLES[:6],
        b"tRNS\0",
        b"tEXta\0b",
        b"IDAT" + zlib.compress(bytes(200)),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(struct.pack(">I", len(chunk) - 4) + chunk + bytes(4) for chunk in chunks)


def jpeg_of(components: int, coding: int) -> bytes:
    """A grey picture of 8 x 8, in which every code is one zero bit."""
    numbers = range(1, components + 1)
    segments = (
        (0xE1, b"Exif\0\0II*\0" + struct.pack("<IHHHII", 8, 1, 274, 3, 1, 6)),
        (0xDB, b"\0" + b"\1" * 64),
        (coding, struct.pack(">BHHB", 8, 8, 8, components) + b"".join(bytes([n, 0x11, 0]) for n in numbers)),
        (0xC4, b"\0\1" + bytes(16) + b"\x10\1" + bytes(16)),
        (0xDA, bytes([components, *(b for n in numbers for b in (n, 0)), 0, 0 if coding == 0xC2 else 63, 0])),
    )
    body = b"".join(struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data for marker, data in segments)
    return b"\xff\xd8" + body + b"\0\xff\xd9"


def pictures() -> Seeds:
    yield from (case({"a.png": png_of(*form)}) for form in ((1, 3, 0), (16, 6, 1), (4, 0, 0), (8, 2, 0)))
    yield from (case({"a.jpg": jpeg_of(*form)}) for form in ((1, 0xC0), (3, 0xC2), (4, 0xC0), (3, 0xC9)))


def ply() -> Seeds:
    fields = "element vertex 3\nproperty float x\nproperty float y\nproperty uchar z\n"
    for faces in ("face", "tristrips"):
        rest = f" 1.0\n{fields}element {faces} 1\nproperty list uchar int vertex_indices\nend_header\n".encode()
        bodies = {b"ascii": b"1 2.5 3\n" * 3 + b"4 0 1 2 0\n"}
        for name, order in ((b"binary_little_endian", "<"), (b"binary_big_endian", ">")):
            bodies[name] = SAMPLES[:27] + struct.pack(order + "B4i", 4, 0, 1, 2, 0)
        for name, body in bodies.items():
            for options in ("", "array=indices", "array=z,x"):
                yield case({"a.ply": b"ply\nformat " + name + rest + body}, options)


def tables() -> Seeds:
    for text in (
        'Title\nid,"X (m)",y_mm,z,note\n,m,m,m,\n1,1.5,2,#N/A,"a\nb"\n2,"1,234.5",\u22124,5,c\nTotal,1,2,3,\nend\n',
        "E;N;H;red;green;blue\r\n1.234,5;2,5;3;0;128;255\r\n#4;5;6;1;2;3\r\n1 234;NA;1D3;1;2;3\r\n",
        "2\n1 2 3 7 0 0 1 10 20 30\n4 5 6 7 1 0 0 40 50 60\n",
        ",0,1\r0,1.0,2.0\r1,3.0,4.0\r",
        "% x\ty\tdepth\n1\t2\t3\n",
    ):
        for name, options in (("a.csv", ""), ("a.pts", "array=table decimalMark=2"), ("a", "array=colors")):
            yield case({name: text.encode()}, options)
        yield case({"a.txt": text.encode("utf-16")}, "gzip=1")
    grid = b"ncols 2\nnrows 2\nxllcorner 1\nyllcenter 2\ncellsize 0,5\ndy 2\nNODATA_value -3.4e38\n1 2\n3 -3.4e38\n"
    yield case({"a.asc": grid})


def surveys() -> Seeds:
    wkt = b'COMPD_CS["a",PROJCS["b",UNIT["metre",1],AUTHORITY["EPSG","25832"]],VERT_CS["c"]]'
    keys = struct.pack("<8H", 1, 1, 0, 1, 3072, 0, 1, 32632)
    for minor, form, number, body in ((2, 3, 34735, keys), (4, 7, 2112, wkt)):
        record = header(54, "<", {2: ("16s", [b"LASF_Projection"]), 18: ("H", [number, len(body)])}) + body
        fields: Fields = {
            0: ("4s", [b"LASF"]),
            24: ("B", [1, minor]),
            94: ("H", [375]),
            96: ("I", [375 + len(record), 1]),
            104: ("B", [form, 48]),
            107: ("I", [4]),
            131: ("d", [0.1] * 6),
        }
        for array in ("", "colors", "classification"):
            yield case({"a.las": header(375, "<", fields) + record + SAMPLES}, f"array={array}")


def meshes() -> Seeds:
    text = b"solid SPACE=LPS\nfacet normal 0 0 1\nouter loop\n"
    text += b"vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendsolid\n"
    obj = b"v 0 0 0 1 0 0\nv 2 0 0 0 1 0\nv 1 1 0 0 0 1\nv 0 3 0 1 1 1\nvt 0 1\nvn 0 0 1\n"
    obj += b"f 1/1/1 2/1/1 \\\n-2/1/1 4/1/1\n"
    for array in ("", "indices"):
        yield case({"a.stl": text}, f"array={array}")
        yield case({"a.stl": header(84, "<", {80: ("I", [3])}) + SAMPLES[:150]}, f"array={array}")
    yield from (case({"a.obj": obj}, f"array={array}") for array in ("normals", "colors", "texCoords", "indices"))


def metaimage() -> Seeds:
    start = b"ObjectType = Image\nNDims = 3\nDimSize = 4 3 2\nElementNumberOfChannels = 4\nElementType = MET_SHORT\n"
    start += b"TransformMatrix = 0 1 0 1 0 0 0 0 1\nOffset = 1 2 3\nElementSpacing = 1 2 3\n"
    yield case({"a.mha": start + b"ElementDataFile = LOCAL\n" + SAMPLES}, "channel=1")
    yield case({"a.mha": start + b"CompressedData = True\nElementDataFile = LOCAL\n" + zlib.compress(SAMPLES)})
    for names in (b"LIST\ns1\ns2\n", b"s%d 1 2"):
        yield case({"a.mhd": start + b"HeaderSize = -1\nElementDataFile = " + names, "s1": SAMPLES, "s2": SAMPLES})


def expression() -> Seeds:
    for text in (
        "p = a(1, -1).x * 2i; // note\nq = sample(b, x / 2, fy, nz) ** 3; p > 0 ? q : -q",
        "max(a, b[0], c.r) << 2 | ~d % 0x1f\0smoothstep(0, 1e3, t) && !u\0abs(tan(complex(v, pi)))",
        "sample(a, x + 0.5, 1e30, nan) + d(v, -inf, 2) / mix(a, b, 0.5f)",
    ):
        yield from (forms + text.encode() for forms in (b"\6\7\x20\x42\0", b"\x18\x16\x15\x11\x1d"))


def source() -> Seeds:
    body = "auto& v = A.at(x, y); /* { */\nif (B(1, 0).x > Gain) { out = C[index] + '\\''; } // \"a\"\n"
    function = (
        "#include <math.h>\n__global__ void __launch_bounds__(64, (2)) f(float* out,\nconst float* A, int nx = 1) {}\n"
        "__launch_bounds__(32) __global__ void g(float out[], int3 Shift);\n"
    )
    logs = (
        "user_source:2:5: error: 'ivc_array_A' was not declared in this scope\n",
        'prelude(9): error: no operator "=" matches\n  detected during instantiation at line 2 of user_source\n',
    )
    yield from (f"{text}\0{log}\0{entry}".encode() for text in (body, function) for log, entry in zip(logs, ("", "f")))


def module() -> Seeds:
    start = header(64, "<", {0: ("4s", [b"\x7fELF"]), 18: ("H", [190]), 40: ("Q", [64]), 58: ("H", [64, 1])})
    yield start + header(64, "<", {4: ("I", [1]), 24: ("Q", [8, 16])})
    yield struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 4) + b"body"
    yield b".version 8.0\n"


def dictionary(folder: str) -> str:
    """The words in the parsers' short strings."""
    sources = (path.read_text() for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp"))
    strings = {found for text in sources for found in re.findall(r'(?<!include )"([ !#-\[\]-~]*)"', text)}
    words = {word for text in strings for word in (text.split("|") if len(text) > 24 else [text])}
    extremes = {str(2**bits + step) for bits in (16, 31, 32, 63) for step in (-1, 0)} | {"1e308", "1e-307", "nan"}
    return "".join(f'"{word}"\n' for word in sorted(words | extremes) if 0 < len(word) <= 24)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--files", type=Path, help="a folder whose small data files become seeds too")
    arguments = parser.parse_args()
    formats = (arrays, series, zarr, nrrd, nifti, mrc, segy, tiff, pictures, ply, tables, surveys, meshes, metaimage)
    groups = {f"file/{make.__name__}": list(make()) for make in formats}
    groups |= {make.__name__: list(make()) for make in (expression, source, module)}
    if arguments.files:
        found = (path for path in arguments.files.rglob("*") if path.is_file() and path.stat().st_size <= LARGEST_SEED)
        groups["file/given"] = [case({path.name: path.read_bytes()}) for path in sorted(found)]
    for name, seeds in groups.items():
        (arguments.output / name).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (arguments.output / name / f"seed-{number}").write_bytes(seed)
    for name, folder in (
        ("file", "inventor_cuda/formats"),
        ("expression", "algorithms/calculator"),
        ("source", "algorithms/source"),
    ):
        (arguments.output / f"{name}.dict").write_text(dictionary(folder))


if __name__ == "__main__":
    main()
