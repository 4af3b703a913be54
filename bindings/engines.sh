# The parts of bindings/test that need an engine, or another platform.

# Opens a short match with the command, and sets `code`.
host_a_match() {
    printf '%s\n' 'physics = 2' 'seconds = 4' 'plane = [{}]' \
        'car = [{ model = "coupe", chase = 1 }, { model = "sedan", position = [9, 0, 0] }]' >"$scratch/match.toml"
    "$library/rewheel" host "$scratch/match.toml" --bind 127.0.0.1:0 --headless --json --silence 30 \
        >"$scratch/host.json" 2>"$scratch/host.log" </dev/null &
    host=$!
    eventually grep -q ' join ' "$scratch/host.log"
    code=$(awk '/ join / { print $NF; exit }' "$scratch/host.log")
}

# Runs a guest of that match, which must print the checksum that the host ends on.
ends_like_the_host() {
    local printed ending
    printed=$("$@") || fail "$* fails: $printed"
    wait "$host"
    ending=$(jq -er .checksum "$scratch/host.json")
    grep -q "$ending" <<<"$printed" || fail "the host ends on $ending, and the guest says: $printed"
}

# Checks an engine's declarations, which today's package has left in target, against those of each release.
keeps_released() {
    local released
    for released in bindings/release-*/"$1.txt"; do
        [ -s "$released" ] || fail "$released is missing"
        keeps "$released" "$released" "target/$1.txt"
    done
}

engine_cargo() {
    cargo "$2" --locked --quiet --manifest-path "bindings/$1/Cargo.toml" --target-dir target/engines "${@:3}"
}

lint_godot_scripts() {
    [ -x target/gdtoolkit/bin/gdlint ] || {
        need_packages python3-venv
        python3 -m venv target/gdtoolkit
        target/gdtoolkit/bin/pip install --quiet --disable-pip-version-check 'gdtoolkit==4.*'
    }
    local scripts=(bindings/godot/{addons/rewheel,demo,tests}/*.gd)
    target/gdtoolkit/bin/gdformat --check "${scripts[@]}"
    target/gdtoolkit/bin/gdlint "${scripts[@]}"
}

# Runs a check of run.gd, and prints all that it printed. Godot goes on after a script's error, so this looks for one.
godot_check() {
    local printed status=0
    printed=$(timeout 300 godot --headless --path "$scratch/demo" -s "$root/bindings/godot/tests/run.gd" -- "$@" 2>&1) || status=$?
    echo "$printed"
    if [ $status != 0 ] || grep -q 'SCRIPT ERROR\|panic' <<<"$printed" || { [ "$1" != mistakes ] && grep -q ERROR <<<"$printed"; }; then
        fail "the check $1 in Godot: $printed"
    fi
}

test_godot() {
    . bindings/godot/engine.sh
    need_godot
    lint_godot_scripts
    cargo fmt --check --manifest-path bindings/godot/Cargo.toml
    # With clippy in the compiler's place, one build does for both.
    RUSTC_WORKSPACE_WRAPPER=clippy-driver RUSTFLAGS="-D warnings" bindings/godot/build dev
    # As a user would: the zip is unpacked into a project, which the editor then imports.
    mkdir "$scratch/demo"
    cp bindings/godot/demo/*.* "$scratch/demo"
    python3 -m zipfile -e target/rewheel-godot.zip "$scratch/demo"
    local printed cause
    # With any extension, a first `--import` crashes as it ends: https://github.com/godotengine/godot/issues/111048
    printed=$(timeout 300 godot --headless --path "$scratch/demo" --editor --quit-after 500 --frame-delay 20 2>&1) ||
        fail "the editor's import: $printed"
    ! grep -q ERROR <<<"$printed" || fail "the editor's import: $printed"

    rm -f target/godot.txt
    timeout 300 godot --headless --path "$scratch/demo" -s "$root/bindings/godot/tests/declarations.gd" -- "$root/target/godot.txt"
    keeps_released godot

    godot_check checksum "$root/$scenario" "$scratch/run.rwr" | grep "checksum $checksum"
    "$library/rewheel" verify "$scratch/run.rwr" --against $scenario
    printed=$(godot_check scene "$scratch/exported")
    grep "$("$library/rewheel" run "$scratch/exported/scene.toml" --json | jq -r .checksum)" <<<"$printed" ||
        fail "the exported scene ends otherwise"
    godot_check nodes
    printed=$(godot_check mistakes)
    for cause in 'Rival: .*did you mean `sedan`' 'unknown variant `repare`' 'the recording cannot be used' 'code' 'only while'; do
        grep -q "ERROR: Rewheel: .*$cause" <<<"$printed" || fail "Godot's log lacks $cause: $printed"
    done
    godot_check match_with_rules
    host_a_match
    ends_like_the_host godot_check join "$code"
}

test_bevy_lints() {
    cargo fmt --check --manifest-path bindings/bevy/Cargo.toml
    engine_cargo bevy clippy --all-targets --features window -- -D warnings
}

test_bevy() {
    engine_cargo bevy test
    [ "$(engine_cargo bevy run --example checksum -- $scenario)" = "$checksum" ] || fail "Bevy does not end on $checksum"
    engine_cargo bevy build --example race
    host_a_match
    ends_like_the_host engine_cargo bevy run --example race -- "$code"
}

test_three() {
    need_web_package
    mkdir -p "$scratch/page/bindings" "$scratch/page/target/web"
    cp -r target/web/package "$scratch/page/target/web"
    git ls-files --cached --others --exclude-standard bindings/three | xargs cp --parents -t "$scratch/page"
    (
        cd "$scratch/page/bindings/three"
        npm install --silent --no-audit --no-fund
        npm run --silent check
        npm run --silent build
        REWHEEL=$scratch/rewheel CHROMIUM=$browser node --test --test-reporter spec tests/*.test.mjs
    )
}

# Prints the public members of the Unity package's components, one a line.
unity_declarations() (
    cd "$scratch"
    local type
    for type in $(monop -r:Rewheel.dll | grep '^Rewheel\.Unity\.'); do
        MONO_PATH=. monop -d -r:Rewheel.dll "$type" | awk -v type="$type" '
            { $1 = $1 }
            /^$|^[][}]/ { next }
            /^[gs]et;$/ { print type, property, $0; next }
            { sub(/,$/, ""); property = $0; print type, $0 }'
    done
)

# Unity runs C# on Mono. Unity itself is not here, so its package is only compiled, against declarations of its API.
test_mono() {
    need_program mono
    local compile=(csc -nologo -langversion:9 -unsafe -warnaserror -r:System.Numerics.dll)
    "${compile[@]}" -nullable:enable -out:"$scratch/Tests.exe" bindings/csharp/{Rewheel,Tests}/*.cs
    drives_like_the_command env LD_LIBRARY_PATH="$library" mono "$scratch/Tests.exe"

    bindings/unity/build dev
    tar -xzf target/rewheel-unity.tgz -C "$scratch"
    compile+=(-target:library -lib:"$scratch")
    "${compile[@]}" -out:"$scratch/Unity.dll" bindings/unity/declarations/*.cs
    "${compile[@]}" -out:"$scratch/Rewheel.dll" -r:Unity.dll -recurse:"$scratch/package/Runtime/*.cs"
    unity_declarations >target/unity.txt
    keeps_released unity
    "${compile[@]}" -out:"$scratch/Editor.dll" -r:Unity.dll -r:Rewheel.dll "$scratch"/package/Editor/*.cs
    "${compile[@]}" -out:"$scratch/iOS.dll" -r:Unity.dll -define:UNITY_IOS -recurse:"$scratch/package/Runtime/*.cs"
    monodis --moduleref "$scratch/iOS.dll" | grep -q __Internal || fail "on iOS, the calls do not go to __Internal"
}

test_wine() {
    . .ci/toolchain.sh
    need_packages gcc-mingw-w64-x86-64-win32 wine wine64
    local built=target/x86_64-pc-windows-gnu/cross windows=$scratch/windows compile=(x86_64-w64-mingw32-gcc -Ibindings/c/include) program
    cargo_for x86_64-pc-windows-gnu build --quiet --profile cross -p rewheel-tests -p rewheel-c --bin goldens --lib
    mkdir "$windows"
    cp $built/{goldens.exe,rewheel_c.dll} "$windows"
    "${compile[@]}" -shared bindings/c/tests/wine.c -ladvapi32 -o "$windows/bcryptprimitives.dll"
    for program in api drive guest; do
        "${compile[@]}" "bindings/c/tests/$program.c" "$windows/rewheel_c.dll" -static -lpthread -o "$windows/$program.exe"
    done
    (
        export WINEPREFIX=$scratch/wine WINEDEBUG=-all
        trap 'kill $(jobs -p) 2>/dev/null || true; wineserver --kill || true' EXIT
        wine "$windows/goldens.exe" ${GOLDENS_FLAGS:-}
        wine "$windows/api.exe"
        in_wine() { wine "$@" | tr -d '\r'; }
        drives_like_the_command in_wine "$windows/drive.exe"
        host_a_match
        ends_like_the_host wine "$windows/guest.exe" "$code"
    )
}
