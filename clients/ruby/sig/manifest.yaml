dependencies:
  - name: date
  - name: net-http
  - name: uri
