# Gives `need_godot`, which puts Godot on the path as `godot`. One that is there already is used as it is.
#
# Debian has Godot 4 only in sid. Its packages are unpacked into target/godot, apart from the system's, and started with
# sid's own loader.
need_godot() {
    local home=$PWD/target/godot
    PATH=$PATH:$home/bin
    command -v godot >/dev/null && return
    local mirror
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' | grep -m1 '/debian/$') ||
        fail "there is no godot on the path, and no Debian mirror to get one from"
    mkdir -p "$home"/{apt/lists/partial,apt/cache/archives/partial,root,bin}
    touch "$home/apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$home/apt/sources.list"
    local apt=(apt-get -qq -o "Dir::State::lists=$home/apt/lists" -o "Dir::State::status=$home/apt/status"
        -o "Dir::Cache=$home/apt/cache" -o "Dir::Etc::sourcelist=$home/apt/sources.list" -o Dir::Etc::sourceparts=-
        -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" install -y --download-only --no-install-recommends godot libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 \
        libx11-6 libxcursor1 libxext6 libxi6 libxinerama1 libxrandr2 libxrender1 libxkbcommon0 libfontconfig1
    local package libraries
    for package in "$home"/apt/cache/archives/*.deb; do
        dpkg -x "$package" "$home/root"
    done
    rm -r "$home/apt"
    libraries=$home/root/usr/lib/$(cc -print-multiarch)
    cat >"$home/bin/godot" <<END
#!/bin/sh
export LIBGL_DRIVERS_PATH=$libraries/dri
exec $(echo "$libraries"/ld-linux*.so.*) --library-path $libraries:$libraries/pulseaudio $(echo "$home"/root/usr/*/godot*) "\$@"
END
    chmod +x "$home/bin/godot"
}
