#!/bin/sh
# Add this copy of LV-IDA Studio to your applications menu, and let it open .lvida files.
# Run it again after moving this folder. With --remove, it takes both away.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/lvida-studio.desktop
type=$data/mime/packages/lvida-studio.xml
icon=$data/icons/hicolor/256x256/apps/lvida-studio.png

case ${1:-} in
"")
    mkdir -p "${entry%/*}" "${type%/*}" "${icon%/*}"
    cat "$here/desktop/lvida-studio.xml" >"$type"
    cat "$here/desktop/lvida-studio.png" >"$icon"
    # A desktop entry escapes a path once as an argument, and again as a string.
    program=$(printf '%s' "$here/lvida-gui" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    {
        grep -v '^Exec=' "$here/desktop/lvida-studio.desktop"
        printf 'Exec="%s" %%F\n' "$program"
    } >"$entry"
    outcome="LV-IDA Studio is in your applications menu."
    ;;
--remove)
    rm -f "$entry" "$type" "$icon"
    outcome="LV-IDA Studio is no longer in your applications menu."
    ;;
*)
    echo "usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

if command -v update-mime-database >/dev/null && [ -d "${type%/*}" ]; then
    update-mime-database "$data/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "${entry%/*}" ]; then
    update-desktop-database "${entry%/*}"
fi
echo "$outcome"
