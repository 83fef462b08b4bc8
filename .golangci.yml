version: "2"

run:
  relative-path-mode: gomod

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # A bufio.Writer keeps its first error for Flush, which is checked.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # avo is made to be dot-imported, so that a generator reads like assembly.
      - path: (^|/)(kernel|phase)/
        linters: [revive]
        text: dot-imports

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
