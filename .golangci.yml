version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - godox
    - nilerr
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    staticcheck:
      # The defaults, and math.Pow(x, 2) is allowed.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1005]
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
