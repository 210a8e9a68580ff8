services:
  mcp:
    labels:
      - traefik.http.services.mcp.loadbalancer.sticky.cookie=true
