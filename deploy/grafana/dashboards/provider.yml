apiVersion: 1
providers:
  - name: polytag
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
