#!/bin/sh
# Usage: unpack-chromium.sh FOLDER
# Unpacks Debian's headless Chromium, and the libraries that this machine lacks, without root.
set -eu
mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial"
cd "$1"

apt_here() {
  apt-get -qq -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o Debug::NoLocking=1 "$@"
}
apt_here update
# The shell reads files of chromium-common from its own folder, so an installed copy is no help.
apt_here install --download-only --no-install-recommends --reinstall \
  chromium-headless-shell chromium-common fonts-inter
for package in apt/archives/*.deb; do dpkg-deb --extract "$package" .; done
rm -r apt

cat > fonts.conf <<'END'
<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <include ignore_missing="yes">/etc/fonts/conf.d</include>
</fontconfig>
END

# Written last, so that a download that was cut short does not look installed.
cat > chromium <<'END'
#!/bin/sh
here=$(dirname "$0")
export FONTCONFIG_FILE="$here/fonts.conf"
# Every folder that holds a library, because some look for their helpers at an absolute path.
export LD_LIBRARY_PATH="$(find "$here" -name 'lib*.so*' -printf '%h\n' | sort -u | paste -sd:)"
exec "$here/usr/lib/chromium/chromium-headless-shell" "$@"
END
chmod +x chromium
