version: "3"

vars:
  # .ci/run reads this line.
  GOLANGCI_LINT: v2.15.0
  NFPM: v2.48.0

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

  fixture:
    desc: Make the newest store format's fixture again, with the built binary; never once that format is released
    cmd: go test ./cmd/e2e -count=1 -run TestEveryFormatsFixture -remake

  fuzz:
    desc: Run each fuzz test for TIME=15s, on everything or on the packages after --
    cmd: |
      failed=
      for package in $(go list {{.CLI_ARGS | default "./..."}}); do
        for name in $(cat "$(go list -f '{{"{{.Dir}}"}}' "$package")"/*.go | sed -n 's/^func \(Fuzz[A-Za-z0-9]*\)(.*/\1/p'); do
          echo "$package $name"
          go test "$package" -run '^$' -fuzz "^$name\$" -fuzztime {{.TIME | default "15s"}} -fuzzminimizetime 100x -parallel 1 || failed="$failed $name"
        done
      done
      [ -z "$failed" ] || { echo "Failed:$failed"; exit 1; }

  overload:
    desc: Flood the binary on loopback in each way that docs/operating/limits.md lists, under a memory cap; needs Linux
    cmd: go test ./cmd/e2e -tags trial -count 1 -v -run TestOverload

  soak:
    desc: Load the binary for TIME=10m, with restarts, disk faults and policy changes, and fail on a leak; needs Linux
    cmd: go test ./cmd/e2e -tags trial -count 1 -v -timeout 0 -run TestSoak -soak {{.TIME | default "10m"}}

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
    desc: Build archives, Debian packages and checksums in dist/; takes VERSION=v1.2.3 and TARGETS="linux/amd64 darwin/arm64"
    vars:
      RELEASE:
        sh: '{{if .VERSION}}echo {{shellQuote .VERSION}}{{else}}git describe --tags --always --dirty{{end}}'
      TARGETS: '{{.TARGETS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"}}'
    preconditions:
      - sh: '{{regexMatch "^[0-9A-Za-z][0-9A-Za-z.+-]*$" .RELEASE}}'
        msg: A version has only letters, digits, dots, plus signs and hyphens, as v1.2.3 does.
      - sh: '{{regexMatch "^( *(linux|darwin|windows)/(amd64|arm64)( +|$))+$" .TARGETS}}'
        msg: A target is linux, darwin or windows, then /amd64 or /arm64. Put spaces between targets.
    cmds:
      - rm -rf dist
      - for: {var: TARGETS}
        task: release-target
        vars: {RELEASE: "{{.RELEASE}}", GOOS: "{{dir .ITEM}}", GOARCH: "{{base .ITEM}}"}
      - rm -r dist/work
      - cd dist && sha256sum falaj_* > SHA256SUMS

  release-target:
    internal: true
    vars:
      NAME: falaj_{{.RELEASE}}_{{.GOOS}}_{{.GOARCH}}
      BINARY: dist/work/falaj{{if eq .GOOS "windows"}}.exe{{end}}
    cmds:
      - >-
        CGO_ENABLED=0 GOOS={{.GOOS}} GOARCH={{.GOARCH}}
        go build -trimpath -ldflags "-s -w -X main.release={{.RELEASE}}" -o {{.BINARY}} ./cmd/falaj
      - GOOS={{.GOOS}} bash cmd/deploy/notices.sh > dist/work/THIRD-PARTY.txt
      # git writes both formats, with the commit's time and nobody's user name. The last prefix is that of HEAD's files.
      - >-
        git -c tar.umask=022 archive -o dist/{{.NAME}}.{{if eq .GOOS "windows"}}zip{{else}}tar.gz{{end}}
        --prefix={{.NAME}}/completions/ --add-file=cmd/falaj/completions/falaj.{bash,zsh,fish}
        --prefix={{.NAME}}/ --add-file={{.BINARY}} --add-file=dist/work/THIRD-PARTY.txt
        HEAD LICENSE README.md CHANGELOG.md CONTRIBUTING.md docs cmd/deploy/proxies cmd/deploy/grafana-dashboard.json cmd/deploy/prometheus-rules.yaml
      - |
        if [ {{.GOOS}} = linux ]; then
          # In Debian's order, 1.2.3~rc.1 comes before 1.2.3, and 1.2.3+4.gabcdef0 after it.
          export DEB_VERSION=$(echo {{.RELEASE}} | sed -E 's/^v//; s/-([0-9]+)-g/+\1.g/; s/-/~/g; /^[0-9]+\./!s/^/0.0.0+/')
          export DEB_ARCH={{.GOARCH}} DEB_MAINTAINER="$(git log -1 --format='%cn <%ce>')" SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
          git log -1 --format="falaj ($DEB_VERSION) stable; urgency=medium%n%n  * Built from commit %h.%n%n -- %cn <%ce>  %cD" |
            gzip -9n > dist/work/changelog.gz
          go run github.com/goreleaser/nfpm/v2/cmd/nfpm@{{.NFPM}} package --config cmd/deploy/debian/nfpm.yaml --target dist/{{.NAME}}.deb
        fi
