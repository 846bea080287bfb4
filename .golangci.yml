version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The layers of docs/architecture.md, from the bottom. Each rule names a folder, and those below it, which may
      # not import it. A new package in one of the folders needs no entry here.
      rules:
        types:
          files: ["!$test", "${base-path}/internal/base/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/types, desc: &order "a layer imports only those below it in docs/architecture.md"}]
        algo:
          files: ["!$test", "${base-path}/{internal/base,types}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/algo, desc: *order}]
        native:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/native, desc: *order}]
        rows:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/rows, desc: *order}]
        serde:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/serde, desc: *order}]
        geos:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/geos, desc: *order}]
        registry:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/registry, desc: *order}]
        spatial:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/spatial, desc: *order}]
        functions:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/functions, desc: *order}]
        join:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial,functions}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/join, desc: *order}]
        format:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial,functions,join}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/format, desc: *order}]
        columnar:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial,functions,join,internal/format}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/columnar, desc: *order}]
        host:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial,functions,join,internal/format,columnar}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/host, desc: *order}]
        root:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial,functions,join,internal/format,columnar,internal/host}/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb$, desc: *order}]
        conformance:
          files: ["!$test", "${base-path}/{internal/base,types,internal/algo,internal/native,internal/rows,serde,geos,registry,internal/spatial,functions,join,internal/format,columnar,internal/host}/**", "${base-path}/*.go"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/conformance, desc: *order}]
        programs:
          files: ["$all", "!$test", "!${base-path}/{cmd,examples}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/capi, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/cli, desc: *order}
        dev:
          files: ["$all", "!$test", "!${base-path}/internal/dev/**"]
          deny: [{pkg: github.com/rhumb-geo/rhumb/internal/dev, desc: only tests and the build use it}]
  exclusions:
    presets:
      - std-error-handling
    rules:
      # cgo's own pointer checks compare 0 with 0.
      - {path: "internal/native/|capi/", linters: [gocritic], text: dupSubExpr}
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/rhumb-geo/rhumb
