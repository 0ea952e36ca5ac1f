# shellcheck shell=bash
# Shell functions that fetch what this machine's own packages lack, into folders under $cache. Source
# setup.sh first.
# shellcheck disable=SC2154

# fetch_conda NAME PACKAGE...: installs packages of conda-forge in $cache/NAME, unless that is done.
fetch_conda() {
  local folder=$cache/$1
  shift
  [[ ! -e $folder/.done ]] || return 0
  command -v micromamba > /dev/null || fail "install micromamba, which fetches these from conda-forge: $*"
  echo "Fetching from conda-forge: $*" >&2
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$folder" "$@" >&2 ||
    fail "micromamba could not install: $*"
  touch "$folder/.done"
}

# Runs apt-get or apt-cache on the package lists in the current folder, and not on the machine's.
fetch_apt() {
  "$1" -qq -o Dir::Etc::SourceList="$PWD/list" -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$PWD/lists" \
    -o Dir::Cache="$PWD" -o Dir::State::Status=/dev/null -o APT::Sandbox::User="$(id -un)" \
    -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" -o Acquire::Languages=none "${@:2}"
}

# fetch_debian NAME SUITE ARCHITECTURE PACKAGE...: unpacks packages of any Debian release in $cache/NAME,
# unless that is done. They come from the machine's own mirror. A kernel's name stands for its latest image.
fetch_debian() (
  folder=$cache/$1 suite=$2 architecture=$3
  shift 3
  [[ ! -e $folder/.done ]] || return 0
  echo "Fetching from Debian $suite: $*" >&2
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') ||
    fail "this machine has no mirror of Debian, from which to fetch: $*"
  mkdir -p "$folder" "$cache/lists-$suite-$architecture/lists/partial"
  cd "$cache/lists-$suite-$architecture" || exit
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" > list
  fetch_apt apt-get update >&2
  for package; do
    [[ $package != linux-image-* ]] ||
      package=$(fetch_apt apt-cache depends "$package" | grep -om 1 'linux-image-[0-9].*')
    fetch_apt apt-get download "$package" >&2 || fail "apt-get could not download $package"
  done
  for archive in *.deb; do
    # Of a kernel, only the image is needed.
    if [[ $archive == linux-image-* ]]; then
      dpkg-deb --fsys-tarfile "$archive" | tar -x -C "$folder" --wildcards './boot/vmlinuz*'
    else
      dpkg-deb --extract "$archive" "$folder"
    fi
    rm "$archive"
  done
  touch "$folder/.done"
)
