# A dedicated server with one game in it. From the repository's root, after `scripts/build-web` if browsers are to join:
#
#     docker build --file deploy/Dockerfile --build-context game=PATH/TO/GAME --tag my-game .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/gaggle --no-default-features --root /built

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -r /var/lib/apt/lists \
    && install --directory --owner 10000 /data
COPY --from=build /built/bin/gaggle-server /usr/local/bin/
COPY --from=game . /game
USER 10000
# The keys, and the saves unless GAGGLE_SAVES names a database.
ENV HOME=/data XDG_DATA_HOME=/data
VOLUME /data
EXPOSE 7460/tcp 7460/udp
ENTRYPOINT ["gaggle-server", "/game", "--bind", "0.0.0.0:7460"]
