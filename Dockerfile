# The hub. See docs/team.md.
FROM python:3.13-slim

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[hub]" \
    && useradd --system --create-home --home-dir /data hub

USER hub
ENV SCRUBJAY_HOME=/data
VOLUME /data
EXPOSE 41778
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:41778/health', timeout=10)"]
CMD ["scrubjay", "serve", "--host", "0.0.0.0"]
