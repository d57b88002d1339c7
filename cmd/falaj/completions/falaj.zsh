#compdef falaj
# falaj completes its own command line. Where it offers nothing, zsh offers file names.

_falaj() {
  local -a offered
  offered=(${(f)"$(COMP_LINE="${words[1,CURRENT-1]} $PREFIX" falaj)"})
  compadd -a offered || _files
}

# From fpath, this file is the function's body. Sourced, it must register the function.
if [[ $funcstack[1] == _falaj ]]; then
  _falaj
else
  compdef _falaj falaj
fi
