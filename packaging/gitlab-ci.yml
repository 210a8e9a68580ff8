# A job to copy into .gitlab-ci.yml. Set the CI/CD variable AUDIT_WHEEL to the URL or path of a Linux wheel.
mcp-migration-audit:
  stage: test
  image: python:3.13-slim
  script:
    - pip install "$AUDIT_WHEEL"
    - mcp-migration-audit check --report gitlab=gl-code-quality-report.json --report markdown=mcp-migration.md
  artifacts:
    when: always
    paths:
      - mcp-migration.md
    reports:
      codequality: gl-code-quality-report.json
