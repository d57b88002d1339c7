version: "2"

run:
  build-tags: [trial]

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # An unchecked Close or Fprint is rarely a fault, and would bury the findings that are.
      - std-error-handling
    rules:
      # A test's helper names a value that is always the same, so that its calls read in full.
      - path: _test\.go
        linters: [unparam]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
