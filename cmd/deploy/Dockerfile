# From the repository's root: docker build -f cmd/deploy/Dockerfile -t falaj:local .
FROM golang:1.26 AS build
WORKDIR /src
RUN --mount=type=bind,target=. --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /falaj ./cmd/falaj

FROM alpine:3.22
COPY --from=build /falaj /usr/local/bin/falaj
RUN mkdir /data && chown 65532:65532 /data
USER 65532:65532
ENV FALAJ_DATA=/data
EXPOSE 8080
ENTRYPOINT ["falaj"]
CMD ["serve"]
