# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  inkwise:
    build:
      args:
        EXTRAS: "[gpu]"
    image: inkwise:gpu
    environment:
      INKWISE_DEVICE: gpu
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
