import json
import math
import subprocess
import sys
import time
from pathlib import Path

import yaml

from benchmarks.processors import labels_on
from benchmarks.restarts import restart_under_load, start_nginx
from benchmarks.service import Process, Service, free_port
from polytag_app.service.problems import Kind
from polytag_app.service.resources import workers_that_fit
from tests.app.test_errors import problem
from tests.checks import PROSE

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def check(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_alert_rules(need):
    check(need("promtool"), "check", "config", DEPLOY / "prometheus/prometheus.yml")
    check("promtool", "test", "rules", DEPLOY / "prometheus/alerts.test.yml")


def test_prometheus_can_answer_every_dashboard_query(need, service, tmp_path):
    configuration = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    configuration["global"] = {"scrape_interval": "500ms"}
    configuration["rule_files"] = [str(DEPLOY / "prometheus/alerts.yml")]
    configuration["scrape_configs"][0]["static_configs"][0]["targets"] = [
        f"127.0.0.1:{service.port}"
    ]
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(configuration))
    panels = json.loads((DEPLOY / "grafana/dashboards/polytag.json").read_text())["panels"]
    queries = [t["expr"].replace("$__rate_interval", "1m") for p in panels for t in p["targets"]]
    assert len(queries) > 10

    port = free_port()
    command = [need("prometheus"), f"--web.listen-address=127.0.0.1:{port}"]
    command += [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}"]
    with Process(command, port, "/-/ready") as prometheus:

        def has_values(query):
            reply = prometheus.client.get("/api/v1/query", params={"query": query})
            values = [
                each["value"][1] for each in reply.raise_for_status().json()["data"]["result"]
            ]
            return values and all(math.isfinite(float(value)) for value in values)

        deadline = time.monotonic() + 90
        while queries and time.monotonic() < deadline:
            service.annotate(text=PROSE)
            queries = [query for query in queries if not has_values(query)]
            time.sleep(0.3)
    assert queries == []


def test_kubernetes_manifests_fit_the_schemas():
    program = Path(sys.executable).with_name("kubernetes-validate")
    output = check(program, "--strict", DEPLOY / "kubernetes/polytag.yml")
    assert output.count("passed for resource") == 4


def test_the_dockerfile_passes_hadolint(need):
    check(need("hadolint"), "Dockerfile")


def test_compose_publishes_on_loopback_only(need):
    command = need("docker-compose"), "--profile", "grafana", "config", "--format", "json"
    services = json.loads(check(*command))["services"]
    assert services.keys() == {"polytag", "prometheus", "grafana"}
    for service in services.values():
        assert service["read_only"]
        assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]


def test_restarts_behind_nginx_lose_no_request(need):
    need("nginx")
    assert restart_under_load(2).keys() == {200}


def test_nginx_sends_problems_and_keeps_the_callers_request_id(need, tmp_path):
    need("nginx")
    own = {"X-Request-ID": "0123456789abcdef"}
    with Service("--threads", 1) as service, start_nginx(tmp_path, [service.port] * 2) as nginx:
        ask = nginx.client.request
        assert ask("GET", "/ready", headers=own).headers["x-request-id"] == own["X-Request-ID"]
        replies = {
            Kind.BODY_TOO_LARGE: ask("POST", "/annotate", content=b" " * 9_000_000, headers=own),
            Kind.HEADERS_TOO_LARGE: ask("GET", "/ready", headers=own | {"X": "a" * 20_000}),
            Kind.MALFORMED_REQUEST: ask("GET", "/ready", headers=own | {"Host": "a/b"}),
            Kind.METHOD_NOT_ALLOWED: ask("TRACE", "/ready", headers=own),
            Kind.NOT_FOUND: ask("GET", "/.problems/500", headers=own),
        }
        service.process.terminate()
        service.process.wait(30)
        replies[Kind.UNAVAILABLE] = ask("GET", "/ready", headers=own)
    for kind, reply in replies.items():
        assert (*problem(reply)[:2], reply.json()["title"]) == (kind.status, kind.slug, kind.title)
    for kind in Kind.BODY_TOO_LARGE, Kind.UNAVAILABLE:
        assert replies[kind].headers["x-request-id"] == own["X-Request-ID"]


def test_the_pod_has_memory_for_a_worker_on_each_cpu():
    deployment = next(yaml.safe_load_all((DEPLOY / "kubernetes/polytag.yml").read_text()))
    limits = deployment["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]
    n_cpus, memory = int(limits["cpu"]), int(limits["memory"].removesuffix("Gi")) * 2**30
    assert workers_that_fit(n_cpus, memory) == n_cpus


def test_labels_are_the_same_on_an_older_processor(need):
    need("qemu-x86_64")
    lines = PROSE.splitlines()
    assert labels_on("Haswell", lines) == labels_on(None, lines)
