#!/bin/sh
# Installs the programs that `deno task test:real` needs, on Debian. Run it as root, with micromamba on PATH.
# conda-forge's programs go into $AAT_TOOLS (default: .tools in the repository), which every user must be able to
# reach, because Gitea runs as "nobody". What is installed already is left alone.
set -eu

debian_packages="curl git bsdutils util-linux fonts-dejavu-core"
debian_packages="$debian_packages python3-httpbin gunicorn etcd-server chromium tmux ffmpeg procps protobuf-compiler libprotobuf-dev libxml2-utils lua5.1 openssl zsh fish websocketd"
debian_packages="$debian_packages xvfb xdotool x11-utils scrot dbus at-spi2-core openbox zenity gtk-3-examples gtk-4-examples"
# Each is package:program.
conda_packages="gitea:gitea actionlint:actionlint kubernetes-server:kube-apiserver grpcurl:grpcurl"

tools=${AAT_TOOLS:-$(cd "$(dirname "$0")/.." && pwd)/.tools}

fail() {
  echo "$0: $1" >&2
  exit 1
}

missing=
for package in $debian_packages; do
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
done
if [ -n "$missing" ]; then
  [ "$(id -u)" = 0 ] || fail "run this as root, to install:$missing"
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends $missing
fi

missing=
for entry in $conda_packages; do
  [ -x "$tools/bin/${entry#*:}" ] || missing="$missing ${entry%:*}"
done
if [ -n "$missing" ]; then
  command -v micromamba >/dev/null || fail "put micromamba on PATH, to install:$missing"
  if [ -d "$tools/conda-meta" ]; then action=install; else action=create; fi
  umask 022
  micromamba "$action" -y -q -p "$tools" --override-channels -c conda-forge $missing
fi

# Postman's own runner, which imported collections are compared with.
if [ ! -x "$tools/bin/newman" ]; then
  npm install --global --silent --ignore-scripts --prefix "$tools" newman@6.2.2
fi

echo "The test programs are installed; conda-forge's are in $tools/bin."
