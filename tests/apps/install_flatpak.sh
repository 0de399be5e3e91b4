#!/bin/sh
# Builds form.py into a real Flatpak, org.example.Form, and installs it for this user.
#
# No runtime can be fetched in a test, so this one is links to the host's libraries. The sandbox,
# its bus proxies and the exported entry are Flatpak's own.
set -eu
arch=$(flatpak --default-arch)
mkdir -p runtime/usr runtime/files app/files/bin app/export/share/applications
for folder in bin lib lib64 libexec sbin share; do ln -s "/run/host/usr/$folder" runtime/usr; done
mkdir runtime/usr/etc
cp -rL /etc/fonts runtime/usr/etc
printf '[Runtime]\nname=org.example.Host\n' >runtime/metadata

cp "$(dirname "$0")/form.py" app/files
printf '#!/bin/sh\nexec /usr/bin/python3 /app/form.py Sandboxed\n' >app/files/bin/form
chmod +x app/files/bin/form
printf '[Desktop Entry]\nType=Application\nName=Sandboxed form\nExec=form\n' \
    >app/export/share/applications/org.example.Form.desktop
cat >app/metadata <<METADATA
[Application]
name=org.example.Form
runtime=org.example.Host/$arch/master
command=form

[Context]
sockets=x11;wayland;
filesystems=host-os:ro;
METADATA

flatpak build-export --runtime repo runtime
flatpak build-export repo app
flatpak --user remote-add --no-gpg-verify local repo
flatpak --user install --noninteractive local org.example.Form
