#!/usr/bin/env bash
# Prints the licences of all that the binary for $GOOS holds, which must go with every copy of it.
# It fails for a module that has none. Run it from the repository's root.
set -euo pipefail
shopt -s nullglob nocaseglob

# notice TITLE FOLDER
notice() {
  local file found=
  printf '\n======== %s\n' "$1"
  for file in "$2"/{licen[cs]e,copying,notice}*; do
    [[ -f $file ]] && echo && cat "$file" && found=yes
  done
  [[ $found ]] || { echo "$1 has no licence file" >&2; exit 1; }
}

echo "Falaj holds the work below. The source of each Go module, unchanged, is at the path and version named."
notice "The Go standard library" "$(go env GOROOT)"
notice "IBM Plex Sans Arabic" views/ui/assets/fonts
notice "Lucide icons" views/ui/icons
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/falaj | sort -u |
  while read -r module folder; do notice "$module" "$folder"; done
