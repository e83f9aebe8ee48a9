version: 2
project_name: kedge

before:
  hooks:
    - go run ./cmd/kedge man bin/man
    - mkdir -p bin/completions
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/kedge completion $shell >bin/completions/kedge.$shell; done'

builds:
  - &binary
    id: kedge
    binary: kedge
    main: ./cmd/kedge
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X kedge/cmd/kedge/internal/cli.version={{ .Version }}"]
  - { <<: *binary, id: kedge-capture, binary: kedge-capture, main: ./cmd/kedge-capture }
  - { <<: *binary, id: kedge-recall, binary: kedge-recall, main: ./cmd/kedge-recall }

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - docs/*
      - { src: bin/man/*, dst: man, strip_parent: true }
      - { src: bin/completions/*, dst: completions, strip_parent: true }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: 0.1.0-{{ .ShortCommit }}

changelog:
  disable: true
