# From the repository's root: docker build -f docker/Dockerfile -t signrec .
FROM python:3.14-slim-trixie

# implicit's wheel uses the system's OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -r /var/lib/apt/lists/*

COPY . /tmp/signrec
RUN python -m venv /opt/signrec \
    && /opt/signrec/bin/pip install --no-cache-dir /tmp/signrec \
    && rm -r /tmp/signrec \
    && useradd --create-home --uid 1000 signrec \
    && install -d -o signrec -g signrec /data /files

# Saved models, and the cache of downloads and compiled kernels, outlive the container.
ENV PATH=/opt/signrec/bin:$PATH SIGNREC_HOME=/data XDG_CACHE_HOME=/data/cache
VOLUME /data

USER 1000
WORKDIR /files
ENTRYPOINT ["signrec"]
CMD ["--help"]
