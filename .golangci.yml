version: "2"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, unparam, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests keep the deprecated names working.
      - { path: "_test\\.go$|^internal/testbox/", linters: [staticcheck], text: "^SA1019" }
  settings:
    misspell:
      mode: restricted
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: receiver-naming
        - name: var-naming
    staticcheck:
      # An error that suggests a spelling ends in a question mark.
      checks: [all, -ST1005, -ST1000, -QF1008]
    depguard:
      # Imports point down the table in docs/architecture.md. The compiler itself
      # keeps every other package out of cmd/kedge/internal.
      rules:
        hooks:
          files: ["${base-path}/hooks/**", "!$test"]
          deny:
            - { pkg: kedge/watcher }
            - { pkg: kedge/distiller, desc: a hook never calls a model }
            - { pkg: kedge/config$, desc: Viper is too slow to start; use config/lean }
            - { pkg: net/http, desc: a hook never uses the network }
        capture:
          files: ["${base-path}/hooks/*.go", "${base-path}/hooks/{capture,internal,plugin,transcript}/**", "${base-path}/vault/*.go", "${base-path}/vault/{catalog,queue}/**", "!$test"]
          deny:
            - { pkg: kedge/index, desc: kedge-capture must start quickly }
            - { pkg: kedge/vault/check, desc: kedge-capture must start quickly }
            - { pkg: kedge/vault/boundary, desc: kedge-capture must start quickly }
            - { pkg: github.com/tailscale/hujson, desc: "a host describes its settings, and hooks/install edits them" }
        distiller:
          files: ["${base-path}/distiller/**", "!$test"]
          deny: [{ pkg: kedge/watcher }, { pkg: kedge/hooks }]
        index:
          files: ["${base-path}/index/**", "!$test"]
          deny: [{ pkg: kedge/watcher }, { pkg: kedge/hooks }, { pkg: kedge/distiller }]
        pack:
          files: ["${base-path}/index/{pack,corpus}/**", "!$test"]
          deny: [{ pkg: kedge/index$ }, { pkg: github.com/blevesearch/bleve }]
        vault:
          files: ["${base-path}/vault/**", "!$test"]
          deny: [{ pkg: kedge/watcher }, { pkg: kedge/hooks }, { pkg: kedge/distiller }, { pkg: kedge/index }, { pkg: kedge/config$ }]
        config:
          files: ["${base-path}/config/**", "!$test"]
          deny: [{ pkg: kedge/watcher }, { pkg: kedge/hooks }, { pkg: kedge/distiller }, { pkg: kedge/index }, { pkg: kedge/vault }]
        policy:
          files: ["${base-path}/internal/{policy,concern}/**", "!$test"]
          deny: [{ pkg: kedge/watcher }, { pkg: kedge/hooks }, { pkg: kedge/distiller }, { pkg: kedge/index }, { pkg: kedge/vault/ }, { pkg: kedge/config$ }]
        leaves:
          files: ["${base-path}/internal/**", "!${base-path}/internal/{policy,concern,testbox}/**", "!$test"]
          deny: [{ pkg: kedge/watcher }, { pkg: kedge/hooks }, { pkg: kedge/distiller }, { pkg: kedge/index }, { pkg: kedge/vault }, { pkg: kedge/config }]
