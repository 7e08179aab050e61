version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - forbidigo
    - gocritic
    - godox
    - nilerr
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Ch(dir|mod|own|times)|CopyFS|Create.*|DirFS|L(chown|ink|stat)|Mkdir.*|Open.*|Read(Dir|File|link)|Remove.*|Rename|Stat|Symlink|Truncate|WriteFile)$
          msg: use internal/disk, which keeps a cluster's worker within its folder
        - pattern: ^(filepath\.(Glob|Walk.*)|ioutil\..*|syscall\.(Creat|Open.*)|zip\.OpenReader|parquet\.NewFileBufferPool|excelize\.(Open|New).*)$
          msg: this reaches files without internal/disk, which keeps a cluster's worker within its folder
    staticcheck:
      # The defaults, and math.Pow(x, 2) is allowed.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1005]
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Package disk itself, and code that no worker runs.
      - linters: [forbidigo]
        path: _test\.go$|^bench/|^internal/(disk|shared|vec/gen)/|^internal/cli/(map|merge)\.go$
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
