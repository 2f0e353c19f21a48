# Any Debian base with Python 3.14 or later will do.
ARG BASE=python:3.14-slim

FROM ${BASE} AS build
# "[gpu]" adds JAX's CUDA build, which brings its own CUDA libraries.
ARG EXTRAS=""
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
COPY model model
COPY static static
COPY training training
RUN python3 -m venv /opt/inkwise \
    && /opt/inkwise/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS}"

FROM ${BASE}
COPY --from=build /opt/inkwise /opt/inkwise
RUN useradd --uid 10001 --create-home inkwise \
    && install -d -o inkwise -m 700 /cache /data \
    && install -d -o inkwise /models
ENV PATH=/opt/inkwise/bin:$PATH \
    INKWISE_HOST=0.0.0.0 \
    INKWISE_PORT=8000 \
    INKWISE_MODELS=/models \
    INKWISE_CACHE=/cache \
    INKWISE_DATA_DIR=/data
USER 10001
WORKDIR /home/inkwise
EXPOSE 8000
# The empty ProxyHandler keeps the check away from any http_proxy that Docker passes in.
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
    CMD ["python3", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"INKWISE_PORT\"]}/readyz')"]
ENTRYPOINT ["inkwise"]
CMD ["serve"]
