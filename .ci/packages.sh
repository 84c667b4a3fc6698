# shellcheck shell=bash
# The Debian packages that the project needs, for ./run and .ci/run. The CUDA toolkit is optional, and not among them.

build_packages=(g++ cmake ninja-build pkg-config libcoin-dev libglew-dev libglfw3-dev libegl-dev libgl-dev libx11-dev
  libeigen3-dev libfftw3-dev libfmt-dev libopenblas0-openmp libcli11-dev nlohmann-json3-dev catch2 libegl-mesa0 libglx-mesa0 libgl1-mesa-dri
  libimgui-dev libfontconfig-dev libfreetype-dev fonts-dejavu-core
  libblosc-dev libbz2-dev libgdcm-dev libhdf5-dev libjpeg-dev libnifti2-dev libniftiio-dev libpng-dev libpugixml-dev libtiff-dev
  libzip-dev libzstd-dev zlib1g-dev)
test_packages=(xvfb xdotool libsoqt520-dev)

name_packages() {
  echo "InventorCuda needs these packages, as Debian names them: $*" >&2
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Without apt this names the packages once, and leaves it to CMake to find what is there.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    [[ -d $root/build ]] || name_packages "$@"
    return 0
  fi
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  # One unreachable source, of any the machine has, fails the update and need not fail the installation.
  "${as_root[@]}" apt-get update -qq || true
  if ! "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}"
    exit 1
  fi
} >&2
