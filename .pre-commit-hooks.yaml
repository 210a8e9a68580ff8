# Both hooks audit the whole repository, since a finding in one file can depend on another. `files` is only the trigger.

- id: mcp-migration-audit
  name: mcp-migration-audit
  description: Finds what MCP 2026-07-28 breaks. Compiles the program once.
  entry: mcp-migration-audit check
  args: [--format, concise]
  # Not `rust`, for which pre-commit ignores Cargo.lock. maturin keeps to it.
  language: python
  pass_filenames: false
  files: &audited '(\.([cm]?[jt]s|[jt]sx|pyw?|rs|toml|json|lock|ya?ml|cfg|conf|nginx|tf|tfvars|hcl|bicep|template|tmpl|tpl|j2)|requirements.*\.txt|Caddyfile)$|sites-(available|enabled)/'

- id: mcp-migration-audit-system
  name: mcp-migration-audit
  description: Finds what MCP 2026-07-28 breaks. Runs the program that is on PATH.
  entry: mcp-migration-audit check
  args: [--format, concise]
  language: system
  pass_filenames: false
  files: *audited
