# First: deno task compile release linux-x64
# Then:  docker build -t aat . && docker run --rm -v "$PWD:/project" aat run batch
FROM gcr.io/distroless/cc-debian13
ARG BINARY=release/aat-linux-x64
COPY --chmod=755 ${BINARY} /usr/local/bin/aat
WORKDIR /project
ENTRYPOINT ["/usr/local/bin/aat"]
