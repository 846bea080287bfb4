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
      # Each rule names a layer of docs/architecture.md, and the layers before it, which may not import it.
      rules:
        types:
          files:
            - "!$test"
            - &algorithms "${base-path}/internal/{cells,hilbert,javatext,kdb,limit,measure,order,outline,planar,rect,reuse,rtree,sphere,tiles,wkbpoint}/**"
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/types, desc: &order "a layer imports only those before it in docs/architecture.md"}
            - {pkg: github.com/rhumb-geo/rhumb/internal/keys, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/refsys, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/spill, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/table, desc: *order}
        serde:
          files: ["!$test", *algorithms, &types "${base-path}/{types,internal/keys,internal/refsys,internal/spill,internal/table}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/serde, desc: *order}
        geos:
          files: ["!$test", *algorithms, *types, "${base-path}/serde/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/geos, desc: *order}
        registry:
          files: ["!$test", *algorithms, *types, "${base-path}/{serde,geos}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/registry, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/figures, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/geography, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/geosenv, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/overlay, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/relate, desc: *order}
        functions:
          files: ["!$test", *algorithms, *types, &registry "${base-path}/{serde,geos,registry,internal/figures,internal/geography,internal/geosenv,internal/overlay,internal/relate}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/functions, desc: *order}
        join:
          files: ["!$test", *algorithms, *types, *registry, "${base-path}/functions/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/join, desc: *order}
        columnar:
          files: ["!$test", *algorithms, *types, *registry, "${base-path}/{functions,join}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/columnar, desc: *order}
        host:
          files: ["!$test", *algorithms, *types, *registry, "${base-path}/{functions,join,columnar}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/internal/files, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/host, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/listing, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/present, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/presto, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/sql, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/svg, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/internal/textfile, desc: *order}
        front:
          files: ["!$test", *algorithms, *types, *registry, "${base-path}/{functions,join,columnar,internal}/**", "!${base-path}/internal/{pgo,soak}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb$, desc: *order}
        conformance:
          files: ["!$test", *algorithms, *types, *registry, "${base-path}/{functions,join,columnar,internal}/**", "${base-path}/*.go"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/conformance, desc: *order}
        testing:
          files: ["$all", "!$test"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/internal/geomtest, desc: &testing only tests import it}
            - {pkg: github.com/rhumb-geo/rhumb/internal/geostest, desc: *testing}
        programs:
          files: ["$all", "!$test", "!${base-path}/{cmd,examples}/**"]
          deny:
            - {pkg: github.com/rhumb-geo/rhumb/capi, desc: *order}
            - {pkg: github.com/rhumb-geo/rhumb/cli, desc: *order}
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/rhumb-geo/rhumb
