routes:
  - route:
      cluster: mcp
      hash_policy:
        - header: { header_name: mcp-session-id }
