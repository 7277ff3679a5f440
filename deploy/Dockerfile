# From the repository's root:   docker build --file deploy/Dockerfile --tag ecotone:0.1.0 .

FROM node:20-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# Node builds the viewer's page, which is compiled into the binary.
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package ecotone
# Where npm fails, cargo only warns and leaves the page out. An image without it should not be made.
RUN ! grep . target/release/build/ecotone-viewer-*/out/problem.txt

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home ecotone \
    && install --directory --owner ecotone --group ecotone /runs
COPY --from=build /source/target/release/ecotone /usr/local/bin/ecotone
ENV ECOTONE_RUNS=/runs
# By number, so that Kubernetes can see that it is not root.
USER 10001:10001
WORKDIR /runs
EXPOSE 7420 7421 9420
ENTRYPOINT ["ecotone"]
CMD ["--help"]
