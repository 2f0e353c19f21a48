services:
  inkwise:
    build: .
    image: inkwise
    ports:
      # INKWISE_PUBLISH=0.0.0.0:8000 lets other machines in.
      - "${INKWISE_PUBLISH:-127.0.0.1:8000}:8000"
    volumes:
      - ./models:/models:ro
      - cache:/cache
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  cache:
