# falaj completes its own command line. Where it offers nothing, bash offers file names.
complete -o default -C falaj falaj
