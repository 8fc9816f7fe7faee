# Two replicas of the hub on PostgreSQL, behind a proxy that gets its own certificate. See docs/team.md.
services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: hub
      POSTGRES_PASSWORD: ${HUB_PASSWORD:?Choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hub]
      interval: 5s
    restart: unless-stopped

  hub:
    build: .
    environment:
      SCRUBJAY_HUB_DATABASE: postgresql://hub@database/hub
      PGPASSWORD: ${HUB_PASSWORD}
    depends_on:
      database:
        condition: service_healthy
    deploy:
      replicas: 2
    restart: unless-stopped

  proxy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${HUB_DOMAIN:?Give the name that members will use}", --to, "hub:41778"]
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data
    depends_on:
      - hub
    restart: unless-stopped

volumes:
  database:
  certificates:
