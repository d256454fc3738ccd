name: Harbour
source: https://harbour.example.com
domain: design
absorbed_at: 2026-01-15
absorbed_by: designer
description: A calm dashboard with one accent colour.
confidence: 0.8
tags: [dark, minimal]
tokens:
  colors:
    primary: "#635bff"
    surface: rgb(18, 18, 24)
  spacing: [4, 8, 16]
patterns:
  - name: Sticky sidebar
    note: Navigation stays while the table scrolls.
