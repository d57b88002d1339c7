version: "3"

vars:
  # .ci/run reads this line.
  GOLANGCI_LINT: v2.15.0

tasks:
  generate:
    desc: Generate the Go code of the templ files
    vars:
      # The generator must match the runtime. Running it by version keeps its modules out of go.mod.
      TEMPL:
        sh: go list -m github.com/a-h/templ | { read -r _ version; echo "$version"; }
    cmd: go run github.com/a-h/templ/cmd/templ@{{.TEMPL}} generate

  lint:
    desc: Run golangci-lint and go vet, on everything or on the packages after --
    cmds:
      - go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@{{.GOLANGCI_LINT}} run {{.CLI_ARGS | default "./..."}}
      - go vet {{.CLI_ARGS | default "./..."}}

  test:
    desc: Run the tests with the race detector, on everything or on the packages after --
    cmd: go test -race {{.CLI_ARGS | default "./..."}}

  typescript:
    desc: Lint, type-check and test the TypeScript client
    dir: web/client/typescript
    cmds:
      - npm install --prefer-offline --ignore-scripts --no-audit --no-fund
      - npm run lint
      - npm test

  bench:
    desc: Measure speed and memory beside other proxies; flags go after --
    cmd: go run ./cmd/falaj-bench {{.CLI_ARGS}}

  release:
    desc: Build static binaries and their checksums in dist/; VERSION=v1.2.3 overrides git's name for the commit
    vars:
      RELEASE:
        sh: '{{if .VERSION}}echo {{shellQuote .VERSION}}{{else}}git describe --tags --always --dirty{{end}}'
    cmds:
      - rm -rf dist
      - for:
          matrix:
            OS: [linux, darwin, windows]
            ARCH: [amd64, arm64]
        cmd: >-
          CGO_ENABLED=0 GOOS={{.ITEM.OS}} GOARCH={{.ITEM.ARCH}}
          go build -trimpath -ldflags "-s -w -X main.release={{.RELEASE}}"
          -o "dist/falaj_{{.RELEASE}}_{{.ITEM.OS}}_{{.ITEM.ARCH}}{{if eq .ITEM.OS "windows"}}.exe{{end}}" ./cmd/falaj
      - cd dist && sha256sum falaj_* > SHA256SUMS
