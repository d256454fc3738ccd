- name: Harbour
  file: harbour.yaml
  search_text: fintech analytics
