worker:
  replicas: 3
