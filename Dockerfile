# Any Debian-like image with Python 3.14 and its venv module will do.
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS build
RUN python3 -m venv /opt/polytag
ENV PATH=/opt/polytag/bin:$PATH
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE LICENSE-MODEL ./
COPY model model
COPY app app
COPY training training
RUN pip install --no-cache-dir --constraint requirements.lock . && pip uninstall --yes pip

FROM ${BASE}
COPY --from=build /opt/polytag /opt/polytag
ENV PATH=/opt/polytag/bin:$PATH \
    PYTHONDONTWRITEBYTECODE=1 \
    POLYTAG_HOST=0.0.0.0 \
    POLYTAG_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s \
    CMD ["python3", "-I", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['POLYTAG_PORT']), 4); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["polytag"]
CMD ["serve"]
