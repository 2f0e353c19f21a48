x-inkwise: &inkwise
  build: .
  image: inkwise
  volumes:
    - ./models:/models:ro
    - data:/data # saved samples, and the models that are trained here
    - cache:/cache
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  inkwise:
    <<: *inkwise
    ports:
      # INKWISE_PUBLISH=0.0.0.0:8000 lets other machines in.
      - "${INKWISE_PUBLISH:-127.0.0.1:8000}:8000"
    environment: [INKWISE_TOKEN, INKWISE_API_KEY]
    restart: unless-stopped
    stop_grace_period: 30s

  # docker compose run --rm train cnn --out /data/models/mine.safetensors
  train:
    <<: *inkwise
    profiles: [train]
    entrypoint: [inkwise, train]
    command: [--help]
    healthcheck: { disable: true }

volumes:
  cache:
  data:
