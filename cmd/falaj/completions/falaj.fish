# falaj completes its own command line. Where it offers nothing, fish offers file names.
function __falaj_offers
    set -lx COMP_LINE (commandline -cp | string collect)
    falaj | string match -r '.+'
end

complete -c falaj -f -n '__falaj_offers >/dev/null' -a '(__falaj_offers)'
