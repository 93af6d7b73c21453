FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin leadscore && mkdir /data

# glibc, libgcc and the CA certificates, with no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/leadscore /usr/bin/leadscore
# Only SQLite writes files, and it writes them here. With PostgreSQL nothing has to be writable.
COPY --from=build --chown=65532:65532 /data /var/lib/leadscore
VOLUME /var/lib/leadscore
WORKDIR /var/lib/leadscore
USER 65532:65532
ENV AI_PLATFORM_LISTEN=0.0.0.0:8080 AI_PLATFORM_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["/usr/bin/leadscore"]
CMD ["serve"]
