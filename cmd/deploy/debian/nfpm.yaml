# `task release` runs nfpm on this from the repository's root, and sets the variables.
name: falaj
arch: ${DEB_ARCH}
version: ${DEB_VERSION}
version_schema: none
maintainer: ${DEB_MAINTAINER}
section: net
priority: optional
description: |
  API gateway that enforces limits for each tenant
  Falaj stands in front of an API and enforces rate, concurrency, payload and
  spending limits. Its console is in Arabic and English.
depends: [adduser]
recommends: [ca-certificates]
umask: 0o022
scripts:
  postinstall: cmd/deploy/debian/postinst
  preremove: cmd/deploy/debian/prerm
  postremove: cmd/deploy/debian/postrm
contents:
  - {src: dist/work/falaj, dst: /usr/bin/falaj, file_info: {mode: 0755}}
  - {src: cmd/deploy/debian/falaj.service, dst: /lib/systemd/system/falaj.service}
  - {src: cmd/deploy/debian/falaj.env, dst: /etc/falaj/falaj.env, type: config, file_info: {mode: 0600}}
  - {src: cmd/deploy/debian/policy.yaml, dst: /etc/falaj/policy.yaml, type: config}
  - {src: cmd/falaj/completions/falaj.bash, dst: /usr/share/bash-completion/completions/falaj}
  - {src: cmd/falaj/completions/falaj.zsh, dst: /usr/share/zsh/vendor-completions/_falaj}
  - {src: cmd/falaj/completions/falaj.fish, dst: /usr/share/fish/vendor_completions.d/falaj.fish}
  - {src: README.md, dst: /usr/share/doc/falaj/README.md}
  - {src: docs, dst: /usr/share/doc/falaj/docs, type: tree}
  # What the docs link to, where their links lead.
  - {src: CONTRIBUTING.md, dst: /usr/share/doc/falaj/CONTRIBUTING.md}
  - {src: ../../common-licenses/Apache-2.0, dst: /usr/share/doc/falaj/LICENSE, type: symlink}
  - {src: cmd/deploy/proxies, dst: /usr/share/doc/falaj/cmd/deploy/proxies, type: tree}
  - {src: cmd/deploy/grafana-dashboard.json, dst: /usr/share/doc/falaj/cmd/deploy/grafana-dashboard.json}
  - {src: cmd/deploy/prometheus-rules.yaml, dst: /usr/share/doc/falaj/cmd/deploy/prometheus-rules.yaml}
  - {src: dist/work/changelog.gz, dst: /usr/share/doc/falaj/changelog.gz}
  - {src: cmd/deploy/debian/copyright, dst: /usr/share/doc/falaj/copyright}
  - {src: dist/work/THIRD-PARTY.txt, dst: /usr/share/doc/falaj/THIRD-PARTY.txt}
  - {src: cmd/deploy/debian/lintian-overrides, dst: /usr/share/lintian/overrides/falaj}
