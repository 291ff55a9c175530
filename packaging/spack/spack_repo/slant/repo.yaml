repo:
  namespace: slant
  api: v2.0
